// Added files whose paths the dataset has already. A path always refers to the same bytes, so a changed file gets a new one.
import { hashFiles } from '../content-hash.ts';
import type { Inventory } from '../dataset.ts';
import { formatCountNotice, LIMITS } from '../limits.ts';
import { foldCase, removeExtension } from '../paths.ts';
import type { FileBytes, ProgressOptions, SkippedFile } from '../record.ts';
import type { ReadFiles } from './read-inventory.ts';

interface Collisions {
  /** Those of the earlier inventory, and those of this import. */
  readonly originalPaths: ReadonlyMap<string, string>;
  /** By original path, the image that the tables and descriptions of this import mean by it. */
  readonly imageAliases: ReadonlyMap<string, string>;
  readonly skipped: readonly SkippedFile[];
  readonly notices: readonly string[];
}

/** Removes from `addedFiles` the images that `earlier` has, and moves those with other content to a free path. */
export async function resolvePathCollisions<Location>(
  addedFiles: Map<string, Location>,
  earlier: Inventory,
  readFiles: ReadFiles,
  options: ProgressOptions & { readonly readEarlierImages: (paths: readonly string[]) => Promise<FileBytes[]> },
): Promise<Collisions> {
  const originalPaths = new Map(earlier.originalPaths);
  // Numbers rise with each version, so the latest version of a path sorts last.
  const renamedPaths = [...originalPaths.keys()].sort((a, b) => a.length - b.length || (a < b ? -1 : 1));
  const imageAliases = new Map(renamedPaths.map((path) => [originalPaths.get(path) ?? path, path]));
  const paths = earlier.images.filter((path) => addedFiles.has(path));
  if (paths.length === 0) return { originalPaths, imageAliases, skipped: [], notices: [] };

  const renamedByOriginal = Map.groupBy(renamedPaths, (path) => originalPaths.get(path));
  const getVersions = (path: string) => [path, ...(renamedByOriginal.get(path) ?? [])];
  const earlierPaths = [...new Set(paths.flatMap(getVersions))];
  const [addedHashes, earlierHashes] = await Promise.all([
    // Without `maxBytes`, the caller would release each file after reading it.
    hashFiles((batch) => readFiles(batch, LIMITS.entryBytes), paths, options),
    hashFiles(options.readEarlierImages, earlierPaths, { signal: options.signal }),
  ]);
  const earlierHashByPath = new Map(earlierPaths.map((path, index) => [path, earlierHashes[index]]));
  // A free path has a free stem too, so that it pairs with no other image's description.
  const usedStems = new Set([...earlier.images, ...addedFiles.keys()].map((path) => foldCase(removeExtension(path))));

  const skipped: SkippedFile[] = [];
  const changedPaths: string[] = [];
  const unverifiedPaths: string[] = [];
  paths.forEach((path, index) => {
    const [hash, location] = [addedHashes[index], addedFiles.get(path) as Location];
    addedFiles.delete(path);
    if (typeof hash !== 'string') return void skipped.push(hash);
    let imagePath = getVersions(path).find((version) => earlierHashByPath.get(version) === hash);
    if (!imagePath) {
      imagePath = findFreePath(path, usedStems);
      addedFiles.set(imagePath, location);
      originalPaths.set(imagePath, path);
      const isVerified = getVersions(path).every((version) => typeof earlierHashByPath.get(version) === 'string');
      (isVerified ? changedPaths : unverifiedPaths).push(imagePath);
    }
    if (imagePath === path) imageAliases.delete(path);
    else imageAliases.set(path, imagePath);
  });
  const notices = [
    formatCountNotice('Added under a new name, as a different image has the same path', changedPaths),
    formatCountNotice(
      'Added under a new name, as the image with the same path could not be read to compare them',
      unverifiedPaths,
    ),
  ].flat();
  return { originalPaths, imageAliases, skipped, notices };
}

export function findFreePath(path: string, usedStems: ReadonlySet<string>): string {
  const stem = removeExtension(path);
  let version = 2;
  while (usedStems.has(foldCase(`${stem} (${version})`))) version++;
  return `${stem} (${version})${path.slice(stem.length)}`;
}
