import { getFileKind, isOutOfMemoryError, UNREADABLE_REASON } from '../file-kinds.ts';
import type { SkippedFile } from '../record.ts';
import { validateImageCount, LimitError, LIMITS, formatInteger } from '../limits.ts';
import { sanitisePath, getDirectory, getFileName, findCommonRootDirectory } from '../paths.ts';
import { getPackedBlob, type PackedFile } from '../packed-files.ts';
import { ArchiveError, readTarEntries, type ArchiveEntry } from './entries.ts';
import { decompressGzip } from './gzip.ts';
import { readZipEntries } from './zip-entries.ts';

export interface Unpacked {
  readonly files: Map<string, PackedFile>;
  readonly skipped: SkippedFile[];
}

/** The remaining limits of one archive and those nested in it. */
interface Budget {
  bytes: number;
  entries: number;
  images: number;
  readonly onFile?: () => void;
}

/** The browser keeps large blobs on disk, and one for many files saves an inter-process call per file. */
const MAX_PACK_BYTES = 16_000_000;
const DAMAGED_MESSAGE = 'The archive is damaged or cut short. Download or pack it again.';

/** Unpacks an archive beside its `path`, into its own root directory or else one named after it. */
export function unpackArchive(path: string, archive: Blob, onFile?: () => void): Promise<Unpacked> {
  const bytes = Math.min(LIMITS.unpackedBytes, LIMITS.freeUnpackedBytes + LIMITS.unpackedRatio * archive.size);
  return unpackAtDepth(path, archive, 1, { bytes, entries: LIMITS.archiveEntries, images: 0, onFile });
}

async function unpackAtDepth(path: string, archive: Blob, depth: number, budget: Budget): Promise<Unpacked> {
  const result: Unpacked = { files: new Map(), skipped: [] };
  let contents: Unpacked;
  try {
    if (depth > LIMITS.archiveDepth) {
      throw new ArchiveError(`Archives may be nested ${LIMITS.archiveDepth} deep. Unpack the outer one first.`);
    }
    contents = await readContents(path, archive, budget);
  } catch (error) {
    if (error instanceof LimitError) throw error;
    return { ...result, skipped: [{ path, reason: describeArchiveError(error) }] };
  }

  const ownDirectory = `${getFileName(path).replace(/(\.tar)?\.\w+$/i, '')}/`;
  const directory = getDirectory(path) + (findCommonRootDirectory([...contents.files.keys()]) ? '' : ownDirectory);
  for (const skippedFile of contents.skipped)
    result.skipped.push({ ...skippedFile, path: directory + skippedFile.path });
  for (const [name, file] of contents.files)
    if (getFileKind(name) !== 'archive') result.files.set(directory + name, file);
  for (const [name, file] of contents.files) {
    if (getFileKind(name) === 'archive')
      mergeUnpackedFiles(result, await unpackAtDepth(directory + name, getPackedBlob(file), depth + 1, budget));
  }
  return result;
}

function describeArchiveError(error: unknown): string {
  if (error instanceof ArchiveError) return error.message;
  if (isOutOfMemoryError(error)) return 'The browser ran out of memory for it. Unpack it, and choose the folder.';
  const isUnreadable = error instanceof DOMException && ['NotReadableError', 'NotFoundError'].includes(error.name);
  return isUnreadable ? UNREADABLE_REASON : DAMAGED_MESSAGE;
}

/** A blob for which the browser has no room is created without an error, and fails only when it is read. */
async function validatePack(pack: Blob, archivePath: string): Promise<void> {
  try {
    await pack.slice(-1).arrayBuffer();
  } catch (cause) {
    throw new LimitError(
      `The browser has no room for the files of ${archivePath}: the disk is full, or this is a private window, ` +
        'which holds about 2 GB. Unpack the archive yourself, and choose the folder.',
      { cause },
    );
  }
}

/** A file whose path is already in `target` is listed as skipped. */
export function mergeUnpackedFiles(target: Unpacked, { files, skipped }: Unpacked): void {
  for (const skippedFile of skipped) target.skipped.push(skippedFile);
  for (const [path, file] of files) {
    if (target.files.has(path)) target.skipped.push(describePathCollision(path));
    else target.files.set(path, file);
  }
}

const describePathCollision = (path: string) => ({
  path,
  reason: 'A second file with this path was left out. Rename it to use it.',
});

const isImportable = (path: string) => !['junk', 'other'].includes(getFileKind(path));

/** The format is detected from the content. If the archive has a central directory, `onList` first gets all entries. */
async function* readArchiveEntries(
  archive: Blob,
  onList: (entries: ArchiveEntry[]) => void,
): AsyncGenerator<ArchiveEntry> {
  const signature = String.fromCharCode(...new Uint8Array(await archive.slice(0, 2).arrayBuffer()));
  if (signature === 'PK') {
    const entries = await readZipEntries(archive);
    onList(entries);
    yield* entries;
  } else {
    yield* readTarEntries(signature === '\x1f\x8b' ? decompressGzip(archive) : archive.stream());
  }
}

async function readContents(path: string, archive: Blob, budget: Budget): Promise<Unpacked> {
  const contents: Unpacked = { files: new Map(), skipped: [] };
  let pack = new Map<string, Uint8Array<ArrayBuffer>>();
  let packBytes = 0;
  const links = new Map<string, string>();
  const flushPack = async () => {
    const blob = new Blob([...pack.values()]);
    await validatePack(blob, path);
    let end = 0;
    for (const [name, { length }] of pack) contents.files.set(name, { pack: blob, start: end, end: (end += length) });
    [pack, packBytes] = [new Map<string, Uint8Array<ArrayBuffer>>(), 0];
  };
  const validateEntries = (entries: ArchiveEntry[]) => {
    const budgetCopy = { ...budget };
    for (const entry of entries) chargeBudget(budgetCopy, entry, path);
  };

  for await (const entry of readArchiveEntries(archive, validateEntries)) {
    chargeBudget(budget, entry, path);
    const name = sanitisePath(entry.path);
    if (!name || !isImportable(name)) continue;
    if (entry.linkTarget) {
      links.set(name, sanitisePath(entry.linkTarget));
      continue;
    }
    if (pack.has(name) || contents.files.has(name)) {
      contents.skipped.push(describePathCollision(name));
      continue;
    }
    pack.set(name, await entry.read());
    packBytes += entry.size;
    if (packBytes > MAX_PACK_BYTES) await flushPack();
    budget.onFile?.();
  }
  await flushPack();
  for (const [name, target] of links) {
    const file = contents.files.get(target);
    if (file && !contents.files.has(name)) contents.files.set(name, file);
  }
  return contents;
}

function chargeBudget(budget: Budget, { path, size }: ArchiveEntry, archive: string): void {
  const createError = (reason: string) =>
    new LimitError(`${archive} ${reason}. Unpack it yourself, and choose the folder.`);
  if (getFileKind(path) === 'image') validateImageCount(++budget.images);
  if (--budget.entries < 0)
    throw createError(`holds more than ${formatInteger(LIMITS.archiveEntries)} files, which is the limit`);
  if (size > LIMITS.entryBytes && isImportable(path))
    throw createError(`holds a file over the limit of ${LIMITS.entryBytes / 1e9} GB`);
  budget.bytes -= size;
  if (budget.bytes < 0) {
    throw createError(
      `unpacks to over the limit of ${LIMITS.unpackedRatio} times its size or ${LIMITS.unpackedBytes / 1e9} GB`,
    );
  }
}
