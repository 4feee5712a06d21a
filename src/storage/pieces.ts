// The database and `postMessage` clone a value synchronously, which blocks the page. So a large value is split.
import { splitIntoChunks } from '../math/arrays.ts';

export const PIECE_ENTRIES = 4000;
export const PIECE_FLOATS = 1 << 20;

type Key = string | number;
/** A part of a `Float32Array` of `length` floats. */
interface FloatRange {
  readonly length: number;
  readonly offset: number;
  readonly values: Float32Array;
}
/** Further entries of the array or map at the path `keys` in the first piece. */
type Continuation = readonly [...keys: Key[], entries: unknown[] | FloatRange];

/** Moves the long `Float32Array`s that are reached through plain objects alone, such as a run's scores, to `continuations`. */
function extractFloats(part: unknown, keys: readonly Key[], continuations: Continuation[]): unknown {
  if (part instanceof Float32Array && keys.length > 0 && part.length > PIECE_FLOATS) {
    for (let offset = 0; offset < part.length; offset += PIECE_FLOATS)
      continuations.push([
        ...keys,
        { length: part.length, offset, values: part.subarray(offset, offset + PIECE_FLOATS) },
      ]);
    return new Float32Array();
  }
  if (part?.constructor !== Object) return part;
  const previousCount = continuations.length;
  const entries = Object.entries(part).map(([key, child]) => [
    key,
    extractFloats(child, [...keys, key], continuations),
  ]);
  return continuations.length > previousCount ? Object.fromEntries(entries) : part;
}

/**
 * Returns `value` with its long arrays and maps emptied, then their entries. It searches `depth` levels deep for those
 * that are not typed arrays. Pass each piece through `copyPiece` before it is cloned.
 */
export function toPieces(value: unknown, depth = 1): unknown[] {
  const continuations: Continuation[] = [];
  function extractEntries(part: unknown, keys: readonly Key[]): unknown {
    const isArray = Array.isArray(part);
    const isMap = part instanceof Map;
    if (keys.length > 0 && (isArray ? part.length : isMap ? part.size : 0) > PIECE_ENTRIES) {
      for (const entries of splitIntoChunks([...(part as Iterable<unknown>)], PIECE_ENTRIES))
        continuations.push([...keys, entries]);
      return isArray ? [] : new Map();
    }
    if (keys.length === depth) return part;
    const visitEntry = ([key, child]: [Key, unknown]) => [key, extractEntries(child, [...keys, key])] as const;
    if (part?.constructor === Object) return Object.fromEntries(Object.entries(part).map(visitEntry));
    if (keys.length === 0) return part;
    if (isArray) return part.map((child, index) => extractEntries(child, [...keys, index]));
    return isMap ? new Map([...(part as Map<Key, unknown>)].map(visitEntry)) : part;
  }
  return [extractEntries(extractFloats(value, [], continuations), []), ...continuations];
}

/** Cloning a view would clone its whole buffer. Copying one piece at a time keeps the copies from accumulating. */
export function copyPiece(piece: unknown): unknown {
  const range = Array.isArray(piece) ? (piece.at(-1) as Partial<FloatRange> | undefined) : undefined;
  if (!(range?.values instanceof Float32Array)) return piece;
  return (piece as unknown[]).with(-1, { ...range, values: range.values.slice() });
}

function getPart(value: unknown, keys: readonly Key[]): unknown {
  return keys.reduce((part, key) => (part instanceof Map ? part.get(key) : (part as Record<Key, unknown>)[key]), value);
}

/** Appends the entries of a later `piece` to `first`, which it mutates. */
export function addPiece(first: unknown, piece: unknown): void {
  const continuation = piece as Continuation;
  const [keys, entries] = [continuation.slice(0, -1) as Key[], continuation.at(-1) as unknown[] | FloatRange];
  if (!Array.isArray(entries)) {
    const [parent, key] = [getPart(first, keys.slice(0, -1)) as Record<Key, Float32Array>, keys[keys.length - 1]];
    if (entries.offset === 0) parent[key] = new Float32Array(entries.length);
    return parent[key].set(entries.values, entries.offset);
  }
  const container = getPart(first, keys);
  if (container instanceof Map) for (const entry of entries as [unknown, unknown][]) container.set(...entry);
  else (container as unknown[]).push(...entries);
}

export function fromPieces([first, ...continuations]: readonly unknown[]): unknown {
  for (const piece of continuations) addPiece(first, piece);
  return first;
}
