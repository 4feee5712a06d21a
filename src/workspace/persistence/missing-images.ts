// Images that have no stored copy and cannot be read. They come back from the user's files or the sample's generator.
import type { Dataset } from '../../dataset/dataset.ts';
import { findChangedImages, importDataset, type InputFile } from '../../dataset/import-dataset.ts';
import { formatCount } from '../../dataset/limits.ts';
import type { ImageSource } from '../../dataset/record.ts';
import { splitIntoChunks } from '../../math/arrays.ts';
import type { TaskOptions } from '../../pipeline/run.ts';
import { getDatasets } from '../../storage/documents.ts';
import type { ImageCopies } from '../../storage/image-copies.ts';
import { READ_BATCH_SIZE } from '../../storage/pack.ts';
import type { WorkspaceCore } from '../store.ts';
import type { ProjectAutosaver } from './autosaver.ts';

export interface MissingImages {
  readonly dataset: Dataset;
  readonly count: number;
  /** The user chose to continue without them. */
  readonly isIgnored: boolean;
  /** Of the dropped directory that the dataset was made from, where the browser could store them. */
  readonly handles?: readonly FileSystemHandle[];
}

/** The number of images that are copied at once after an import, so that the directory can be recognised later. */
const REFERENCE_IMAGE_COUNT = 16;
const MAX_COMPARED_IMAGES = 256;

/** At most `count` evenly spaced elements. */
function takeEvenly(paths: readonly string[], count: number): string[] {
  const step = Math.ceil(paths.length / count);
  return paths.filter((_, index) => index % step === 0);
}

export async function copyReferenceImages({ images, files }: Dataset, copies: ImageCopies): Promise<void> {
  if (!copies.isCopying) return;
  const uncopiedPaths = images.filter((path) => !copies.has(path));
  await copies.copy(files, takeEvenly(uncopiedPaths, REFERENCE_IMAGE_COUNT));
  copies.startWriting();
}

/** Whether `path` is a generated image, rather than one that the user added to the sample. */
function isSampleImage({ sample, groundTruth }: Dataset, path: string): boolean {
  return sample !== undefined && groundTruth?.values.has(path) === true;
}

export function createImageRecovery(
  { platform, store, getProject, updateProject }: WorkspaceCore,
  getAutosaver: (projectId: string) => ProjectAutosaver,
  onChange: () => void,
) {
  const regenerations = new WeakMap<ImageCopies, Promise<void>>();
  const getCopies = ({ id }: Dataset, projectId = getProject().id) => getAutosaver(projectId).getCopies(id);

  /** Those that the user must supply, which excludes the sample's. */
  function getMissingPaths(dataset: Dataset, includesIgnored = false): string[] {
    const ignoredPaths = new Set(includesIgnored ? [] : getProject().ignoredImages.get(dataset.id));
    return [...getCopies(dataset).missingPaths].filter(
      (path) => !ignoredPaths.has(path) && !isSampleImage(dataset, path),
    );
  }

  /** Of the open project. Its own dataset comes first, and ignored images come last. */
  function findMissingImages(): MissingImages | undefined {
    const candidates = [false, true].flatMap((isIgnored) =>
      getDatasets(getProject()).map((dataset) => ({
        dataset,
        count: getMissingPaths(dataset, isIgnored).length,
        isIgnored,
        handles: getAutosaver(getProject().id).storedHandles?.get(dataset.id),
      })),
    );
    return candidates.find(({ count }) => count > 0);
  }

  /** New `files` objects make the views that showed no image read it again, and make the autosaver copy it. */
  function renewFiles(projectId: string): void {
    const { project } = store.getState();
    if (project?.id !== projectId) return;
    const renewed = new Map<string, Dataset>();
    for (const { dataset } of [...project.runs, project]) {
      renewed.set(dataset.revision, {
        ...dataset,
        files: getAutosaver(projectId).wrapSource(dataset.id, dataset.files),
      });
    }
    updateProject({
      dataset: renewed.get(project.dataset.revision),
      runs: project.runs.map((run) => ({ ...run, dataset: renewed.get(run.dataset.revision)! })),
    });
  }

  /** Regenerates the missing images of the sample, if `dataset` has any. Concurrent callers share the work. */
  async function restoreSample(dataset: Dataset, projectId = getProject().id): Promise<void> {
    const copies = getCopies(dataset, projectId);
    if (![...copies.missingPaths].some((path) => isSampleImage(dataset, path))) return;
    async function regenerateSample(): Promise<void> {
      for (const { path, bytes } of (await platform.generateSample(dataset.sample!)).files) {
        if (!copies.missingPaths.delete(path)) continue;
        copies.suppliedReaders.set(path, () => Promise.resolve(bytes.slice().buffer));
      }
      renewFiles(projectId);
    }
    const regeneration = regenerations.get(copies) ?? regenerateSample().finally(() => regenerations.delete(copies));
    regenerations.set(copies, regeneration);
    await regeneration;
  }

  return {
    findMissingImages,
    restoreSample,

    /** Throws while `dataset` has missing images that the user has not chosen to continue without. */
    async requireImages(dataset: Dataset, { signal }: TaskOptions = {}): Promise<void> {
      await restoreSample(dataset);
      signal?.throwIfAborted();
      const paths = getMissingPaths(dataset);
      if (paths.length === 0) return;
      // A read error may have been transient.
      for (const batch of splitIntoChunks(paths, READ_BATCH_SIZE)) await dataset.files.read(batch);
      signal?.throwIfAborted();
      onChange();
      const count = getMissingPaths(dataset).length;
      if (count === 0) return;
      throw new Error(
        `${dataset.name} lacks ${formatCount(count, 'image')}. Find the folder again, or choose to go on without them.`,
      );
    },

    /** Takes the images of `missingImages` from `files`. Throws unless these are that dataset's files. */
    async supplyImages(files: InputFile[], options: TaskOptions = {}): Promise<void> {
      const { id } = getProject();
      const dataset = findMissingImages()?.dataset;
      if (!dataset) return;
      const copies = getCopies(dataset);
      await supplyMissingImages(
        dataset,
        copies,
        await importDataset(platform.files.importFiles, files, options),
        options,
      );
      renewFiles(id);
    },

    /** Lets runs skip the images of `missingImages`. */
    ignoreMissingImages(): void {
      const dataset = findMissingImages()?.dataset;
      if (!dataset) return;
      updateProject({
        ignoredImages: new Map(getProject().ignoredImages).set(dataset.id, getMissingPaths(dataset, true)),
      });
    },

    /** Stores the handles of the dropped directory that the open project was made from. */
    async saveHandles(handles: readonly FileSystemHandle[]): Promise<void> {
      const { id, dataset } = getProject();
      await platform.storage?.writeHandles(id, dataset.id, handles);
    },
  };
}

/** By path in `dataset`, the path of the same file in `supplied`. */
function matchPaths(dataset: Dataset, supplied: Dataset): Map<string, string> {
  // Where several images had one path, the directory holds the last of them.
  const pathsByOriginal = new Map([
    ...dataset.images.map((path) => [path, path] as const),
    ...[...dataset.originalPaths].map(([path, originalPath]) => [originalPath, path] as const),
  ]);
  const suppliedPaths = new Map<string, string>();
  for (const suppliedPath of supplied.images) {
    // A directory that was added to a dataset may have kept its name as a prefix.
    const path = pathsByOriginal.get(`${supplied.name}/${suppliedPath}`) ?? pathsByOriginal.get(suppliedPath);
    if (path) suppliedPaths.set(path, suppliedPath);
  }
  return suppliedPaths;
}

/**
 * Makes the missing images of `dataset` readable from `supplied`. Throws unless that holds some of them and agrees
 * with the images that have a copy, or, where none has, with the descriptions.
 */
async function supplyMissingImages(
  dataset: Dataset,
  copies: ImageCopies,
  supplied: Dataset,
  options?: TaskOptions,
): Promise<void> {
  const advice = `Choose the folder that ${dataset.name} was made from.`;
  const suppliedPaths = matchPaths(dataset, supplied);
  const matchedPaths = [...suppliedPaths.keys()];
  const foundPaths = matchedPaths.filter((path) => copies.missingPaths.has(path));
  if (foundPaths.length === 0) throw new Error(`${supplied.name} holds none of them. ${advice}`);

  const files: ImageSource = { read: (paths) => supplied.files.read(paths.map((path) => suppliedPaths.get(path)!)) };
  const copiedPaths = matchedPaths.filter((path) => copies.has(path));
  const hasOtherDescription = (path: string) =>
    dataset.descriptions.get(path) !== supplied.descriptions.get(suppliedPaths.get(path)!);
  const changedPaths =
    copiedPaths.length > 0
      ? await findChangedImages(dataset.files, files, takeEvenly(copiedPaths, MAX_COMPARED_IMAGES), options)
      : matchedPaths.filter(hasOtherDescription);
  if (changedPaths.length > 0) {
    const count = formatCount(changedPaths.length, 'file');
    throw new Error(`${supplied.name} differs from the project in ${count}, such as ${changedPaths[0]}. ${advice}`);
  }

  for (const path of foundPaths) {
    copies.missingPaths.delete(path);
    copies.suppliedReaders.set(path, async () => (await files.read([path]))[0]);
  }
}
