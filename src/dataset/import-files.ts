// The worker's half of an import: from the user's files to a dataset without its id and its image bytes.
import { buildRecords } from './build-records.ts';
import type { Inventory, RecordSet } from './dataset.ts';
import type { EmbeddingFile } from './embeddings/embeddings.ts';
import { getFileKind, type FileKind } from './file-kinds.ts';
import { resolvePathCollisions } from './import/path-collisions.ts';
import { readInventory, type ReadFiles } from './import/read-inventory.ts';
import type { PackedFile } from './packed-files.ts';
import { findCommonRootDirectory, getDirectory, getFileName } from './paths.ts';
import type { FileBytes, ProgressOptions, SkippedFile } from './record.ts';
import { readStoredFiles, type StoredFile } from './stored-files.ts';
import type { ImportChoices, TableSelection } from './tables/table.ts';

interface EarlierDataset extends Inventory {
  readonly name: string;
  /** Present only if the user made it. */
  readonly selection?: Required<Pick<TableSelection, 'table' | 'columns'>>;
  readonly choices: ImportChoices;
}

/** The files stay with the caller, and are identified by their index in `paths`. */
export interface ImportRequest {
  readonly paths: readonly string[];
  readonly archives: ReadonlyMap<number, Blob>;
  /** The dataset that the files are added to. */
  readonly earlier?: EarlierDataset;
}

export interface ImportOptions extends ProgressOptions {
  /** A file that is requested without `maxBytes` is text, and is not requested again. */
  readonly readInputs: (indices: readonly number[], maxBytes?: number) => Promise<FileBytes[]>;
  /** Reads images of `earlier`, to compare them with added files that have their paths. */
  readonly readEarlierImages: (paths: readonly string[]) => Promise<FileBytes[]>;
}

/** An index into the request's `paths`, or a file that was extracted from an archive. */
export type FileLocation = number | StoredFile;

export interface ImportResult extends Inventory, RecordSet {
  readonly name: string;
  readonly addedEmbeddings: readonly EmbeddingFile[];
  /** By path, for each new image. */
  readonly locations: ReadonlyMap<string, FileLocation>;
}

const EMPTY_INVENTORY: Inventory = {
  images: [],
  originalPaths: new Map(),
  descriptions: new Map(),
  tables: [],
  skipped: [],
};

export async function importFiles(request: ImportRequest, options: ImportOptions): Promise<ImportResult> {
  const { earlier } = request;
  const inputs = await listInputs(request, options);
  const paths = [...inputs.locations.keys()];
  const root = earlier ? findAddedRoot(paths, earlier) : findCommonRootDirectory(paths);
  const removeRoot = (path: string) => (path.startsWith(root) ? path.slice(root.length) : path);
  const locations = new Map([...inputs.locations].map(([path, location]) => [removeRoot(path), location]));
  const readFiles = createFileReader(locations, options);

  const base = earlier ?? EMPTY_INVENTORY;
  const collisions = await resolvePathCollisions(locations, base, readFiles, options);
  const contents = await readInventory(
    [...locations.keys()],
    readFiles,
    { ...base, originalPaths: collisions.originalPaths },
    collisions.imageAliases,
    options,
  );
  const skipped = [
    ...inputs.skipped.map((file) => ({ ...file, path: removeRoot(file.path) })),
    ...collisions.skipped,
    ...contents.skipped,
  ];
  const inventory = { ...contents, skipped };
  if (inventory.images.length === 0) throw new Error(explainMissingImages(inventory));

  const recordSet = buildRecords(inventory, {
    ...earlier?.choices,
    // Earlier tables keep their indices. One that was switched off must not hide an added one.
    ...((earlier?.selection?.columns.image || earlier?.tables.length === inventory.tables.length) &&
      earlier?.selection),
  });
  const images = new Set(inventory.images);
  return {
    ...inventory,
    ...recordSet,
    notices: [...recordSet.notices, ...collisions.notices],
    name: earlier?.name ?? getDatasetName(paths),
    locations: new Map([...locations].filter(([path]) => images.has(path))),
  };
}

/** Drops junk files and extracts archives. */
async function listInputs({ paths, archives }: ImportRequest, { signal, onProgress }: ProgressOptions) {
  const locations = new Map<string, FileLocation>();
  const skipped: SkippedFile[] = [];
  paths.forEach((path, index) => {
    if (archives.has(index) || getFileKind(path) === 'junk') return;
    // Loose files from several directories, as a search window gives them, may share a name.
    if (locations.has(path))
      skipped.push({ path, reason: 'A second file with this name was left out. Drop their folders.' });
    else locations.set(path, index);
  });
  if (archives.size === 0) return { locations, skipped };

  const { mergeUnpackedFiles, unpackArchive } = await import('./archives/unpack.ts');
  const extracted = { files: new Map<string, PackedFile>(), skipped };
  let fileCount = 0;
  const onFile = () => ++fileCount % 100 === 1 && onProgress?.({ stage: 'Unpacking', done: fileCount, total: 0 });
  for (const [index, archive] of [...archives].sort(([a], [b]) => (paths[a] < paths[b] ? -1 : 1))) {
    signal?.throwIfAborted();
    const contents = await unpackArchive(paths[index], archive, onFile);
    const directory = getDirectory(paths[index]);
    const removeArchiveRoot = (path: string) => directory + path.slice(path.indexOf('/', directory.length) + 1);
    const isListed = (path: string) => locations.has(path) || locations.has(removeArchiveRoot(path));
    if (contents.files.size > 0 && [...contents.files.keys()].every(isListed)) {
      skipped.push({ path: paths[index], reason: 'Its files lie unpacked beside it, and those were read.' });
    } else mergeUnpackedFiles(extracted, contents);
  }
  for (const [path, file] of extracted.files) {
    if (locations.has(path)) skipped.push({ path, reason: 'The copy in an archive was left out for the file itself.' });
    else locations.set(path, file);
  }
  return { locations, skipped };
}

function getDatasetName(paths: readonly string[]): string {
  const roots = [...new Set(paths.map((path) => path.slice(0, Math.max(0, path.indexOf('/')))))].filter(Boolean).sort();
  if (roots.length === 0) return paths.length === 1 ? getFileName(paths[0]) : 'Loose files';
  return roots.length > 3 ? `${roots[0]} and ${roots.length - 1} more` : roots.join(', ');
}

/**
 * Returns the prefix to remove from added `paths`. A directory is merged into the dataset's root if it has the dataset's
 * name, has only subdirectories of images, has no images, or has images and a table as the root does. Otherwise it keeps its name, which may be a class or `test`.
 */
function findAddedRoot(paths: readonly string[], { name, images, tables }: EarlierDataset): string {
  const root = findCommonRootDirectory(paths);
  const isSubdirectory =
    /^(train|test|val|valid|validation)\/$/i.test(root) || images.some((path) => path.startsWith(root));
  const hasFile = (kind: FileKind) => paths.some((path) => getDirectory(path) === root && getFileKind(path) === kind);
  const isNextBatch = hasFile('table') && tables.length > 0 && images.some((path) => !getDirectory(path));
  return root === `${name}/` || (!isSubdirectory && (isNextBatch || !hasFile('image'))) ? root : '';
}

function createFileReader(locations: ReadonlyMap<string, FileLocation>, options: ImportOptions): ReadFiles {
  return async (paths, maxBytes) => {
    options.signal?.throwIfAborted();
    const indices: number[] = [];
    const extracted = new Map<string, StoredFile>();
    for (const path of paths) {
      const location = locations.get(path);
      if (typeof location === 'number') indices.push(location);
      else if (location) extracted.set(path, location);
    }
    const inputBytes = (await options.readInputs(indices, maxBytes)).values();
    const extractedBytes = (await readStoredFiles(extracted, [...extracted.keys()], maxBytes)).values();
    return paths.map((path) => {
      const bytes = (extracted.has(path) ? extractedBytes : inputBytes).next().value as FileBytes;
      return 'reason' in bytes ? { ...bytes, path } : bytes;
    });
  };
}

function explainMissingImages({ skipped, tables }: Inventory): string {
  if (skipped.length > 0) return `No images were found. ${skipped[0].path}: ${skipped[0].reason}`;
  if (tables.length > 0) return `No images came with ${tables[0].path}. Drop the table together with its images.`;
  return 'No images were found. Choose a folder or archive that holds JPEG, PNG, WebP, AVIF, GIF, BMP, TIFF or HEIC files.';
}
