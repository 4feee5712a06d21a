import { createXXHash128 } from 'hash-wasm';
import { splitIntoChunks } from '../math/arrays.ts';
import type { FileBytes, ProgressOptions, SkippedFile } from './record.ts';

/** Bounds the memory that file contents take. */
const HASH_BATCH_SIZE = 32;

/** Returns a function from bytes to their xxHash128, in hexadecimal. `crypto.subtle` is missing over plain HTTP. */
export async function createContentHasher(): Promise<(bytes: ArrayBuffer | Uint8Array) => string> {
  const hasher = await createXXHash128();
  return (bytes) =>
    hasher
      .init()
      .update(bytes instanceof Uint8Array ? bytes : new Uint8Array(bytes))
      .digest();
}

/** Returns, for each of `paths`, the hash of its content or the reason why it could not be read. */
export async function hashFiles(
  readFiles: (paths: readonly string[]) => Promise<FileBytes[]>,
  paths: readonly string[],
  { signal, onProgress }: ProgressOptions = {},
): Promise<(string | SkippedFile)[]> {
  const hashContent = await createContentHasher();
  const hashes: (string | SkippedFile)[] = [];
  for (const batch of splitIntoChunks(paths, HASH_BATCH_SIZE)) {
    signal?.throwIfAborted();
    for (const bytes of await readFiles(batch)) hashes.push('reason' in bytes ? bytes : hashContent(bytes));
    onProgress?.({ stage: 'Comparing images', done: hashes.length, total: paths.length });
  }
  return hashes;
}

/** FNV-1a, 32 bits. Synchronous, for callers that handle collisions. */
export function computeChecksum(bytes: Uint8Array): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < bytes.length; index++) hash = Math.imul(hash ^ bytes[index], 0x01000193);
  return hash >>> 0;
}
