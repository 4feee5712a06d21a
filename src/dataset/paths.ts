// Paths are relative and use `/`.

export const getFileName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

/** Includes the trailing slash. Empty for a file in the root. */
export const getDirectory = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1);

export function removeExtension(path: string): string {
  const dotIndex = path.lastIndexOf('.');
  return dotIndex > path.lastIndexOf('/') + 1 ? path.slice(0, dotIndex) : path;
}

export const getExtension = (path: string): string => path.slice(removeExtension(path).length + 1).toLowerCase();

/** Returns equal keys for names that differ only in letter case or Unicode normal form. */
export const foldCase = (name: string): string => name.normalize('NFC').toLowerCase();

/** Accepts either slash, and removes any drive, root or `..` by which `path` could escape its directory. */
export function sanitisePath(path: string): string {
  return path
    .replace(/^[a-z]:(?=[\\/])/i, '')
    .split(/[\\/]/)
    .filter((segment) => !/^\.{0,2}$/.test(segment))
    .join('/');
}

/** The top-level directory of all `paths`, with its trailing slash. Empty if they share none. */
export function findCommonRootDirectory(paths: readonly string[]): string {
  const root = paths[0]?.slice(0, paths[0].indexOf('/') + 1) ?? '';
  return paths.every((path) => path.startsWith(root)) ? root : '';
}
