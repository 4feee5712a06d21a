// The page's half of an import. It keeps the files, which it can read more cheaply than a worker, and parses nothing.
import { delay } from 'es-toolkit';
import type { Dataset, Inventory } from './dataset.ts';
import { mergeEmbeddingFiles } from './embeddings/embeddings.ts';
import { getFileKind } from './file-kinds.ts';
import type { FileLocation, ImportOptions, ImportRequest, ImportResult } from './import-files.ts';
import { createRandomId } from './random-id.ts';
import type { ImageSource, ProgressOptions } from './record.ts';
import { createImageSource, type DiskFile, isDiskFile, readStoredFiles, type StoredFile } from './stored-files.ts';

/** Generated files are plain bytes, because each `File` costs a round trip to another process. */
export type InputFile = File | DiskFile | { readonly path: string; readonly bytes: Uint8Array };

const RELEASED_FILE: InputFile = { path: '', bytes: new Uint8Array() };
const YIELD_INTERVAL = 10_000;

export const getInputPath = (file: InputFile): string =>
  file instanceof File ? file.webkitRelativePath || file.name : file.path;
export const getStoredFile = (file: InputFile): StoredFile =>
  file instanceof File || isDiskFile(file) ? file : file.bytes;

/**
 * Creates a dataset from `files`, or a new revision of `earlier` with them added.
 * Empties `files`, because the browser spends 8 kB on each `File` for as long as it is referenced.
 */
export async function importDataset(
  importFiles: (request: ImportRequest, options: ImportOptions) => Promise<ImportResult>,
  files: InputFile[],
  { signal, onProgress }: ProgressOptions = {},
  earlier?: Dataset,
): Promise<Dataset> {
  const paths: string[] = [];
  const archiveIndices: number[] = [];
  await forEachYielding(files, (file, index) => {
    const path = getInputPath(file);
    paths.push(path);
    // The regular expression is cheaper than `getFileKind`, and rejects nearly every file.
    if (/(zip|tar|gz)$/i.test(path) && getFileKind(path) === 'archive') archiveIndices.push(index);
  });
  const archives = new Map<number, Blob>();
  for (const index of archiveIndices) archives.set(index, await openBlob(files[index]));
  const locateFile = (location: FileLocation) =>
    typeof location === 'number' ? getStoredFile(files[location]) : location;
  const readInputs: ImportOptions['readInputs'] = (indices, maxBytes) => {
    const requested = new Map(indices.map((index) => [paths[index], locateFile(index)]));
    if (maxBytes === undefined) for (const index of indices) files[index] = RELEASED_FILE;
    return readStoredFiles(requested, [...requested.keys()], maxBytes);
  };
  const { locations, addedEmbeddings, ...contents } = await importFiles(
    { paths, archives, earlier: earlier && describeEarlierDataset(earlier) },
    { signal, onProgress, readInputs, readEarlierImages: async (requested) => earlier?.files.read(requested) ?? [] },
  );
  const storedFiles = new Map<string, StoredFile>();
  await forEachYielding(locations, ([path, location]) => storedFiles.set(path, locateFile(location)));
  signal?.throwIfAborted();
  files.length = 0;
  const embeddings = mergeEmbeddingFiles(earlier?.embeddings ?? [], addedEmbeddings);
  return {
    ...contents,
    id: earlier?.id ?? createRandomId(),
    revision: createRandomId(),
    sample: earlier?.sample,
    groundTruth: earlier?.groundTruth,
    ...(embeddings.length > 0 && { embeddings }),
    files: createImageSource(storedFiles, earlier?.files),
  };
}

export async function openBlob(file: InputFile): Promise<Blob> {
  if (file instanceof File) return file;
  return isDiskFile(file) ? file.openBlob() : new Blob([file.bytes as BlobPart]);
}

function describeEarlierDataset(earlier: Dataset): ImportRequest['earlier'] {
  const { name, table, choices, records } = earlier;
  const hasTableLabels = table?.columns.image && (table.columns.label ?? table.columns.oneHot);
  const hasDirectoryLabels = !hasTableLabels && records.some(({ label }) => label);
  return {
    ...getInventory(earlier),
    name,
    selection: table?.chosen ? { table: table.table, columns: table.columns } : undefined,
    choices: { ...choices, keepsDirectoryLabels: choices?.keepsDirectoryLabels ?? (hasDirectoryLabels || undefined) },
  };
}

/** Copies only the fields of `Inventory`, so that a dataset's records and `files` are not sent to a worker. */
export function getInventory({
  images,
  originalPaths,
  descriptions,
  tables,
  skipped,
  unusedFiles,
}: Inventory): Inventory {
  return { images, originalPaths, descriptions, tables, skipped, unusedFiles };
}

/** Returns the `paths` whose bytes differ between the two sources, or that either source cannot read. */
export async function findChangedImages(
  first: ImageSource,
  second: ImageSource,
  paths: readonly string[],
  options?: ProgressOptions,
): Promise<string[]> {
  const { hashFiles } = await import('./content-hash.ts');
  const [firstHashes, secondHashes] = await Promise.all([
    hashFiles((batch) => first.read(batch), paths, options),
    hashFiles((batch) => second.read(batch), paths, { signal: options?.signal }),
  ]);
  return paths.filter(
    (_, index) => typeof firstHashes[index] !== 'string' || firstHashes[index] !== secondHashes[index],
  );
}

/** Yields to the event loop at intervals, so that the page stays responsive. */
async function forEachYielding<T>(values: Iterable<T>, visit: (value: T, index: number) => void): Promise<void> {
  let index = 0;
  for (const value of values) {
    visit(value, index++);
    if (index % YIELD_INTERVAL === 0) await delay(0);
  }
}
