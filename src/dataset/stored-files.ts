import pMap from 'p-map';
import { UNREADABLE_REASON } from './file-kinds.ts';
import type { FileBytes, ImageSource } from './record.ts';
import { getPackedBlob, type PackedFile, readPackedFiles } from './packed-files.ts';
import { UnreadableFile } from './unreadable-file.ts';

/** A file outside a browser. It is opened for each read. */
export interface DiskFile {
  readonly path: string;
  read(maxBytes?: number): ArrayBuffer;
  openBlob(): Promise<Blob>;
}

export type StoredFile = File | PackedFile | DiskFile | Uint8Array;

/** A higher value is no faster, and a lower one leaves the browser's file thread idle. */
const READ_CONCURRENCY = 250;
/** The originals are a fallback if their copies are cleared, but the browser spends 8 kB on each `File`. */
const MAX_FALLBACK_FILES = 10_000;
/** A larger image file is judged by its header before it is read. */
const LARGE_FILE_BYTES = 32_000_000;

const isPacked = (file?: StoredFile): file is PackedFile => file !== undefined && 'pack' in file;
export const isDiskFile = (file: object): file is DiskFile => 'openBlob' in file;
const isBatched = (file?: StoredFile): boolean => isPacked(file) && file.end - file.start <= LARGE_FILE_BYTES;

const readLargeImage = async (file: Blob) => (await import('./images/read-large-image.ts')).readLargeImage(file);

/** Asking for a file's size costs as much as reading a small one, so the size is taken from the read's progress. */
function readImageFile(file: File): Promise<ArrayBuffer> {
  if (typeof FileReader === 'undefined' || file instanceof UnreadableFile)
    return file.size > LARGE_FILE_BYTES ? readLargeImage(file) : file.arrayBuffer();
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onprogress = ({ total }) => {
      if (total <= LARGE_FILE_BYTES) return;
      resolve(readLargeImage(file));
      reader.abort();
    };
    reader.onload = () => resolve(reader.result as ArrayBuffer);
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`, { cause: reader.error }));
    reader.readAsArrayBuffer(file);
  });
}

async function readBytes(file: StoredFile, maxBytes?: number): Promise<ArrayBuffer> {
  // `slice` would not copy a Node `Buffer`.
  if (file instanceof Uint8Array) return new Uint8Array(file.subarray(0, maxBytes)).buffer;
  if (isDiskFile(file)) return file.read(maxBytes);
  const blob = isPacked(file) ? getPackedBlob(file) : file;
  return (maxBytes ? blob.slice(0, maxBytes) : blob).arrayBuffer();
}

async function readImageBytes(file: StoredFile): Promise<ArrayBuffer> {
  if (isPacked(file)) return readLargeImage(getPackedBlob(file));
  if (isDiskFile(file)) {
    const bytes = file.read(LARGE_FILE_BYTES + 1);
    return bytes.byteLength > LARGE_FILE_BYTES ? readLargeImage(await file.openBlob()) : bytes;
  }
  return file instanceof Uint8Array ? readBytes(file) : readImageFile(file);
}

/** `readSingle` reads each file that is not a small part of a pack. */
export async function readStoredFiles(
  stored: ReadonlyMap<string, StoredFile>,
  paths: readonly string[],
  maxBytes?: number,
  readSingle = (file: StoredFile) => readBytes(file, maxBytes),
): Promise<FileBytes[]> {
  const files = paths.map((path) => stored.get(path));
  const truncate = (file: PackedFile) => ({ ...file, end: Math.min(file.end, file.start + (maxBytes ?? Infinity)) });
  // A browser's errors say nothing that would help.
  const tryRead = (file: StoredFile, path: string) =>
    readSingle(file).catch(({ message }: Error) =>
      isDiskFile(file) ? { path, reason: `The file could not be read (${message}).` } : undefined,
    );
  const [batched, single] = await Promise.all([
    readPackedFiles(files.filter(isPacked).filter(isBatched).map(truncate)),
    pMap(files, (file, index) => (!file || isBatched(file) ? undefined : tryRead(file, paths[index])), {
      concurrency: READ_CONCURRENCY,
    }),
  ]);
  batched.reverse();
  return files.map(
    (file, index) =>
      (isBatched(file) ? batched.pop() : single[index]) ?? { path: paths[index], reason: UNREADABLE_REASON },
  );
}

/** Reads from `stored`, and any other path from `earlier`, the source of the previous revision. */
export function createImageSource(stored: Map<string, StoredFile>, earlier?: ImageSource): ImageSource {
  // All or none: a few retained files would pin the memory pages of the released ones.
  const keepsFallbacks = stored.size <= MAX_FALLBACK_FILES;
  function release(paths: readonly string[]): void {
    if (!keepsFallbacks) for (const path of paths) stored.delete(path);
  }
  const readImages = (paths: readonly string[]) => readStoredFiles(stored, paths, undefined, readImageBytes);
  if (!earlier) return { read: readImages, release };
  return {
    release,
    async read(paths) {
      // Computed first, because files may be released during the read.
      const isAdded = paths.map((path) => stored.has(path));
      const [previous, added] = await Promise.all([
        earlier.read(paths.filter((_, index) => !isAdded[index])),
        readImages(paths.filter((_, index) => isAdded[index])),
      ]);
      return isAdded.flatMap((isNew) => (isNew ? added : previous).shift() ?? []);
    },
  };
}
