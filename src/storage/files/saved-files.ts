// Project and model files. A file that is newer, or damaged in any part, is rejected as a whole.
import { sumBy } from 'es-toolkit';
import type { FileBytes } from '../../dataset/record.ts';
import { splitIntoChunks } from '../../math/arrays.ts';
import type { Model, TaskOptions } from '../../pipeline/run.ts';
import type { Documents } from '../documents.ts';
import { migrateDocuments, migrateModelFile } from '../migrations/version-1.ts';
import { createPacks, type Pack, READ_BATCH_SIZE } from '../pack.ts';
import type { ProjectContents } from '../project-storage.ts';
import {
  type Archive,
  type ArchiveEntry,
  decodeCbor,
  encodeCbor,
  readArchive,
  UnsupportedFileError,
  writeArchive,
} from './archive.ts';
import { packListSchema, parseDocuments } from './project-schema.ts';
import { modelsSchema } from './run-schema.ts';

export type SavedFile = ({ format: 'project' } & ProjectContents) | { format: 'model'; models: Model[] };

export interface ProjectFileRequest {
  readonly documents: Documents;
  /** By dataset id. */
  readonly imagePaths: ReadonlyMap<string, readonly string[]>;
}

export interface ProjectFileOptions extends TaskOptions {
  readonly readImages: (datasetId: string, paths: readonly string[]) => Promise<FileBytes[]>;
}

/** Holds several models where one Run did several jobs. */
export async function writeModelFile({ models }: { models: readonly Model[] }): Promise<Blob> {
  validateBeforeWriting(() => modelsSchema.parse(models));
  return writeArchive('model', [['models.cbor', encodeCbor(models)]]);
}

/** Images that cannot be read are omitted, and counted in `missingImageCount`. */
export async function writeProjectFile(
  { documents, imagePaths }: ProjectFileRequest,
  { readImages, onProgress, signal }: ProjectFileOptions,
): Promise<{ blob: Blob; missingImageCount: number }> {
  validateBeforeWriting(() => parseDocuments(documents));
  const total = sumBy([...imagePaths.values()], (paths) => paths.length);
  let done = 0;
  let missingImageCount = 0;

  async function* readFiles(datasetId: string, paths: readonly string[]) {
    for (const batch of splitIntoChunks(paths, READ_BATCH_SIZE)) {
      signal?.throwIfAborted();
      for (const [index, file] of (await readImages(datasetId, batch)).entries()) {
        if (file instanceof ArrayBuffer) yield [batch[index], file] as const;
        else missingImageCount++;
      }
      onProgress?.({ stage: 'Packing images', done: (done += batch.length), total });
    }
  }

  async function* generateEntries(): AsyncGenerator<ArchiveEntry> {
    for (const [name, document] of documents) yield [`documents/${name}.cbor`, encodeCbor(document)];
    const packList: object[] = [];
    for (const [datasetId, datasetPaths] of imagePaths) {
      for await (const { paths, ends, blob } of createPacks(readFiles(datasetId, datasetPaths))) {
        const entry = `images/${packList.length}.pack`;
        packList.push({ entry, collection: datasetId, paths, ends });
        yield [entry, blob];
      }
    }
    yield ['images.cbor', encodeCbor(packList)];
  }

  const blob = await writeArchive('project', generateEntries());
  return { blob, missingImageCount };
}

/** A file that could not be opened again must never be mistaken for a backup. */
function validateBeforeWriting(validate: () => unknown): void {
  try {
    validate();
  } catch (cause) {
    throw new Error('A run or model holds values that could not be read back. Remove that run and try again.', {
      cause,
    });
  }
}

/** The message of any error is for the user. */
export async function readSavedFile({ file }: { file: Blob }, { onProgress }: TaskOptions = {}): Promise<SavedFile> {
  try {
    const archive = await readArchive(file, (done) => onProgress?.({ stage: 'Checking', done, total: file.size }));
    if (archive.format === 'project') return { format: 'project', ...(await readProject(archive)) };
    const models = await decodeCbor(getEntry(archive, 'models.cbor'));
    return { format: 'model', models: modelsSchema.parse(archive.version === 1 ? migrateModelFile(models) : models) };
  } catch (cause) {
    if (cause instanceof UnsupportedFileError) throw cause;
    throw new Error('It is damaged or cut short, so none of it was opened. Copy or save it again.', { cause });
  }
}

async function readProject(archive: Archive): Promise<ProjectContents> {
  const prefix = archive.version === 1 ? 'records/' : 'documents/';
  const documents = new Map<string, unknown>();
  for (const [name, blob] of archive.entries) {
    if (name.startsWith(prefix)) documents.set(name.slice(prefix.length, -'.cbor'.length), await decodeCbor(blob));
  }
  const packs = new Map<string, Pack[]>();
  const packList = packListSchema.parse(await decodeCbor(getEntry(archive, 'images.cbor')));
  for (const { entry, collection: datasetId, paths, ends } of packList) {
    const blob = getEntry(archive, entry);
    if (ends.at(-1) !== blob.size) {
      throw new Error(`Invalid size of archive entry ${entry}: expected ${ends.at(-1)} bytes, got ${blob.size}.`);
    }
    packs.set(datasetId, [...(packs.get(datasetId) ?? []), { paths, ends, blob }]);
  }
  return { documents: parseDocuments(archive.version === 1 ? migrateDocuments(documents) : documents), packs };
}

function getEntry({ entries }: Archive, name: string): Blob {
  const blob = entries.get(name);
  if (!blob) throw new Error(`Archive entry ${name} is missing.`);
  return blob;
}
