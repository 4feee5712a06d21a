// Image files concatenated in one blob. A browser's overhead for each blob exceeds the size of a small image.
import { type PackedFile, readPackedFiles } from '../dataset/packed-files.ts';
import type { FileBytes, ImageSource } from '../dataset/record.ts';
import { findIndices, takeElements } from '../math/arrays.ts';

export const PACK_BYTES = 4 * 2 ** 20;
/** The number of files to request at a time when reading a whole dataset. */
export const READ_BATCH_SIZE = 32;

export interface Pack {
  readonly paths: readonly string[];
  /** The end offset of each file, which is the start offset of the next. */
  readonly ends: readonly number[];
  readonly blob: Blob;
}

type NamedBytes = readonly [path: string, bytes: ArrayBuffer];

export async function* createPacks(files: Iterable<NamedBytes> | AsyncIterable<NamedBytes>): AsyncGenerator<Pack> {
  const paths: string[] = [];
  const ends: number[] = [];
  const contents: ArrayBuffer[] = [];
  const takePack = () => ({ paths: paths.splice(0), ends: ends.splice(0), blob: new Blob(contents.splice(0)) });
  for await (const [path, bytes] of files) {
    const end = (ends.at(-1) ?? 0) + bytes.byteLength;
    paths.push(path);
    ends.push(end);
    contents.push(bytes);
    if (end >= PACK_BYTES) yield takePack();
  }
  if (paths.length > 0) yield takePack();
}

/** Fills the undefined elements of `files`, which is indexed like `paths`, from `fallback`. */
export async function readRemainingFiles(
  paths: readonly string[],
  files: (FileBytes | undefined)[],
  fallback: ImageSource,
): Promise<FileBytes[]> {
  const indices = findIndices(files, (file) => !file);
  const remainingFiles = indices.length > 0 ? await fallback.read(takeElements(paths, indices)) : [];
  remainingFiles.forEach((file, index) => (files[indices[index]] = file));
  return files as FileBytes[];
}

/** Replaces the user's directory after the tab that imported it has closed. */
export const NO_FILES: ImageSource = {
  read: (paths) =>
    Promise.resolve(paths.map((path) => ({ path, reason: 'The saved project holds no copy of this image.' }))),
};

/** An image source that reads from packs. */
export class PackIndex implements ImageSource {
  readonly #files = new Map<string, PackedFile>();

  constructor(packs: readonly Pack[] = []) {
    for (const pack of packs) this.add(pack);
  }

  add({ paths, ends, blob }: Pack): void {
    paths.forEach((path, index) =>
      this.#files.set(path, { pack: blob, start: ends[index - 1] ?? 0, end: ends[index] }),
    );
  }

  has(path: string): boolean {
    return this.#files.has(path);
  }

  /** Requests from `fallback` the files that no pack can supply. */
  async read(paths: readonly string[], fallback = NO_FILES): Promise<FileBytes[]> {
    const packedFiles = paths.map((path) => this.#files.get(path));
    const contents = (await readPackedFiles(packedFiles.filter((file) => file !== undefined))).reverse();
    return readRemainingFiles(
      paths,
      packedFiles.map((file) => file && contents.pop()),
      fallback,
    );
  }
}
