// A data set as `split/class/file`, which torchvision's ImageFolder and Hugging Face's imagefolder read, with a manifest.
import { memoize } from 'es-toolkit';
import { createContentHasher } from '../dataset/content-hash.ts';
import { detectImageFormat, type ImageFormat } from '../dataset/file-kinds.ts';
import { getExtension, getFileName } from '../dataset/paths.ts';
import type { DataRecord, ImageSource } from '../dataset/record.ts';
import { groupByKeys } from '../dataset/split.ts';
import { makeNamesUnique } from '../dataset/tables/column-names.ts';
import { MANIFEST_COLUMNS, type ManifestColumn, UNLABELLED_DIRECTORY } from '../dataset/tables/manifest.ts';
import { range, splitIntoChunks } from '../math/arrays.ts';
import type { TaskOptions } from '../pipeline/run.ts';
import { type Cell, streamCsv } from './csv.ts';
import { createNameAllocator, writeZip, type ZipEntry } from './zip.ts';

/** A record with its current label and split. */
export interface ArchivedRecord extends Omit<DataRecord, 'cells'> {
  /** The manifest's `label`, which may list several values where the record has no single class. */
  readonly labelCell: string;
  readonly originalLabel: string;
  readonly labelSource: string;
  readonly exclusionReason?: string;
}

export interface ArchiveContents {
  readonly files: ImageSource;
  readonly records: readonly ArchivedRecord[];
  /** Groups of indices into `records`, which may overlap. Records with identical files are grouped as well. */
  readonly duplicates: readonly (readonly number[])[];
  readonly otherColumns: readonly { readonly name: string; readonly getCell: (recordIndex: number) => string }[];
}

interface ArchivedImage {
  readonly recordIndex: number;
  readonly originalPath: string;
  /** Absent for an excluded record. */
  readonly path?: string;
  readonly contentHash?: string;
}

const READ_BATCH_SIZE = 32;
/** For labelled records in no split, where others have one. */
const UNASSIGNED_DIRECTORY = 'unassigned';
/** The loaders select files by these extensions. */
const EXTENSIONS: Partial<Record<ImageFormat, string[]>> = { jpeg: ['jpg', 'jpeg'], tiff: ['tif', 'tiff'] };
const STANDARD_EXTENSION = /^(jpe?g|png|bmp|tiff?|webp)$/;

/** Hugging Face's loader skips names that start with a dot or with two underscores. */
const toVisibleName = (name: string) => name.replace(/^[\s._<>:"/\\|?*]+/, '_');

function getExportedName(path: string, bytes: Uint8Array): string {
  const [name, extension, format] = [toVisibleName(getFileName(path)), getExtension(path), detectImageFormat(bytes)];
  if (!format || STANDARD_EXTENSION.test(extension) || extension === format) return name;
  return `${name}.${EXTENSIONS[format]?.[0] ?? format}`;
}

function createDirectoryLookup(records: readonly ArchivedRecord[]): (record: ArchivedRecord) => string {
  const allocateName = createNameAllocator();
  const getClassName = memoize((label: string) => allocateName(toVisibleName(label)));
  const defaultSplit = records.some(({ split }) => split) ? UNASSIGNED_DIRECTORY : 'train';
  return ({ label, split = defaultSplit }) =>
    label === undefined ? UNLABELLED_DIRECTORY : `${split}/${getClassName(label)}`;
}

/** By record: the number of its group, from 1, if it has a duplicate. */
function numberDuplicateGroups({ records, duplicates }: ArchiveContents, images: readonly ArchivedImage[]) {
  const keys = records.map((): unknown[] => []);
  duplicates.forEach((members, groupIndex) => members.forEach((recordIndex) => keys[recordIndex].push(groupIndex)));
  // A later image, such as a size chart, may be common to unrelated products.
  for (const { recordIndex, originalPath, contentHash } of images)
    if (contentHash && originalPath === records[recordIndex].images[0]) keys[recordIndex].push(contentHash);
  const roots = groupByKeys(keys);
  const groups = [...Map.groupBy(range(records.length), (recordIndex) => roots[recordIndex]).values()];
  return new Map(
    groups
      .filter(({ length }) => length > 1)
      .flatMap((members, index) => members.map((member) => [member, index + 1] as const)),
  );
}

/** A row for each image of each record, and one for a record without an image. */
function* listManifestRows(contents: ArchiveContents, images: readonly ArchivedImage[]): Generator<Cell[]> {
  const { records, otherColumns } = contents;
  const groupNumbers = numberDuplicateGroups(contents, images);
  yield [
    ...MANIFEST_COLUMNS,
    ...makeNamesUnique(
      otherColumns.map(({ name }) => name),
      MANIFEST_COLUMNS,
    ),
  ];
  let imageIndex = 0;
  for (const [recordIndex, record] of records.entries()) {
    const recordImages = images.slice(imageIndex, (imageIndex += record.images.length));
    for (const image of recordImages.length > 0 ? recordImages : [undefined]) {
      const cells: Record<ManifestColumn, Cell> = {
        path: image?.path,
        content_hash: image?.contentHash,
        original_label: record.originalLabel,
        label: record.labelCell,
        label_source: record.labelSource,
        split: record.split,
        duplicate_group: groupNumbers.get(recordIndex),
        exclusion_reason: record.exclusionReason,
        original_path: image?.originalPath,
        record: record.id,
        product: record.key === record.id ? undefined : record.key,
        text: record.text,
      };
      yield [
        ...MANIFEST_COLUMNS.map((name) => cells[name]),
        ...otherColumns.map(({ getCell }) => getCell(recordIndex)),
      ];
    }
  }
}

async function* listEntries(contents: ArchiveContents, options: TaskOptions): AsyncGenerator<ZipEntry> {
  const { files, records } = contents;
  const hashContent = await createContentHasher();
  const getDirectory = createDirectoryLookup(records);
  const getNameAllocator = memoize((_directory: string) => createNameAllocator());
  const sources = records.flatMap(({ images }, recordIndex) =>
    images.map((originalPath) => ({ recordIndex, originalPath })),
  );
  /** By directory and original path. Records that share an image and a directory share its copy. */
  const writtenPaths = new Map<string, string>();
  const images: ArchivedImage[] = [];
  for (const batch of splitIntoChunks(sources, READ_BATCH_SIZE)) {
    options.signal?.throwIfAborted();
    for (const [index, file] of (await files.read(batch.map(({ originalPath }) => originalPath))).entries()) {
      const source = batch[index];
      const record = records[source.recordIndex];
      if (record.exclusionReason !== undefined) {
        images.push({ ...source, contentHash: 'reason' in file ? undefined : hashContent(file) });
        continue;
      }
      if ('reason' in file)
        throw new Error(`${file.path} cannot be exported. ${file.reason} Add it again, or exclude its record.`);
      const [directory, content] = [getDirectory(record), new Uint8Array(file)];
      const copyKey = `${directory}/${source.originalPath}`;
      const writtenPath = writtenPaths.get(copyKey);
      const path =
        writtenPath ?? `${directory}/${getNameAllocator(directory)(getExportedName(source.originalPath, content))}`;
      writtenPaths.set(copyKey, path);
      images.push({ ...source, path, contentHash: hashContent(content) });
      if (!writtenPath) yield { path, content };
    }
    options.onProgress?.({ stage: 'Packing images', done: images.length, total: sources.length });
  }
  yield { path: 'manifest.csv', content: await streamCsv(listManifestRows(contents, images), options, images.length) };
}

/** Images are read a batch at a time and copied unchanged. Throws if an included one can no longer be read. */
export function zipDataset(contents: ArchiveContents, options: TaskOptions = {}): Promise<Blob> {
  return writeZip(listEntries(contents, options));
}
