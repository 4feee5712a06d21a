// Writes the ZIP files that the user downloads, and makes names safe for them.
import { BlobReader, Uint8ArrayReader, ZipWriter } from '@zip.js/zip.js/lib/zip-core-native.js';
import filenamify from 'filenamify/browser';
import { foldCase, removeExtension, sanitisePath } from '../dataset/paths.ts';

export interface ZipEntry {
  readonly path: string;
  readonly content: Blob | string | Uint8Array | ReadableStream<Uint8Array>;
}

/** Fits the 255 bytes that file systems allow, at up to 3 bytes a character. */
const MAX_NAME_LENGTH = 80;
const MAX_PART_BYTES = 16_000_000;
const MAX_PART_CHUNKS = 4000;

/** A file or directory name that is valid on every system, and has no path separator. */
export function sanitiseFileName(text: string): string {
  return filenamify(text.normalize('NFC').trim(), { replacement: '_', maxLength: MAX_NAME_LENGTH }) || '_';
}

/** Returns a function that gives a safe name on each call, unique even on a case-insensitive file system. */
export function createNameAllocator(): (text: string) => string {
  const lastSuffixes = new Map<string, number>();
  return (text) => {
    const requested = sanitiseFileName(text);
    const stem = removeExtension(requested);
    let [name, suffix] = [requested, lastSuffixes.get(foldCase(requested)) ?? 1];
    while (lastSuffixes.has(foldCase(name))) name = `${stem} (${++suffix})${requested.slice(stem.length)}`;
    lastSuffixes.set(foldCase(name), 1).set(foldCase(requested), suffix);
    return name;
  };
}

/** A distinct safe name for each distinct text. */
export function allocateFileNames(texts: Iterable<string>): Map<string, string> {
  const allocateName = createNameAllocator();
  return new Map([...new Set(texts)].map((text) => [text, allocateName(text)]));
}

function createReader(content: ZipEntry['content']) {
  if (content instanceof ReadableStream) return content;
  if (content instanceof Blob) return new BlobReader(content);
  return new Uint8ArrayReader(typeof content === 'string' ? new TextEncoder().encode(content) : content);
}

/** Streams into blobs, which the browser may keep on disk. By default nothing is compressed, which is many times faster. */
export async function writeZip(
  entries: Iterable<ZipEntry> | AsyncIterable<ZipEntry>,
  { level = 0, type = 'application/zip' } = {},
): Promise<Blob> {
  const parts: Blob[] = [];
  let pending: Uint8Array<ArrayBuffer>[] = [];
  let pendingBytes = 0;
  const write = async (chunk: Uint8Array<ArrayBuffer>) => {
    pending.push(chunk);
    pendingBytes += chunk.length;
    if (pendingBytes < MAX_PART_BYTES && pending.length < MAX_PART_CHUNKS) return;
    parts.push(new Blob(pending));
    [pending, pendingBytes] = [[], 0];
    // Yields to the event loop, so that the page can render.
    await new Promise((resolve) => setTimeout(resolve));
  };
  const writer = new ZipWriter(new WritableStream({ write }), {
    level,
    extendedTimestamp: false,
    useWebWorkers: false,
  });
  for await (const { path, content } of entries) await writer.add(sanitisePath(path), createReader(content));
  await writer.close();
  return new Blob([...parts, ...pending], { type });
}
