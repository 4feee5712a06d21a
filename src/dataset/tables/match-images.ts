// Finds the images that a table's cell names: by path, file name, stem, or the last segments of a URL.
import { areElementsIdentical } from '../../math/arrays.ts';
import { getFileKind } from '../file-kinds.ts';
import { foldCase, getDirectory, getFileName, removeExtension, sanitisePath } from '../paths.ts';
import { getTableName, type ColumnSelection, type Table, type UnmatchedRow } from './table.ts';

interface ImageMatch {
  readonly images: readonly string[];
  /** The cell has an image's extension, so the match is not a coincidence. */
  readonly hasExtension?: boolean;
  /** The cell matches images in several directories, so `images` is empty. */
  readonly isAmbiguous?: boolean;
  /** The cell matches only without an upload's prefix. */
  readonly isApproximate?: boolean;
}

/** Resolves `cell` relative to the directory of `table` first. Other cells of its `row` may name the directory. */
export type ImageMatcher = (
  cell: string,
  table: Pick<Table, 'path' | 'imageAliases'>,
  row?: readonly string[],
) => ImageMatch;

const NO_MATCH: ImageMatch = { images: [] };
const MAX_NAME_LENGTH = 2_000;
const MAX_LIST_LENGTH = 50_000;
/** A hash, UUID or timestamp that an upload puts before a file's name. */
const UPLOAD_PREFIX = /^[\da-f]{6,}((-[\da-f]{4}){3}-[\da-f]{12})?[-_]+(?=.)/;
/** What follows a file name or a URL in a list of them. */
const LIST_SEPARATOR =
  /(?<=\.(?:jpe?g|png|webp|gif|avif|bmp|tiff?|heic)['"]?)(?:\s*[,;|\n]|\s+(?=\S+\.\w{3,4}\b))|[\s,;|](?=['"]?https?:\/\/)/i;

/** `LIST_SEPARATOR` is slow, since it looks behind at every character, and it matches only in a cell that has this. */
const LIST_HINT = /\.(?:jpe?g|png|webp|gif|avif|bmp|tiff?|heic).|:\/\//is;

const matchers = new WeakMap<readonly string[], ImageMatcher>();

/** Indexes each array of `images` once, however many tables are read. */
export function getImageMatcher(images: readonly string[]): ImageMatcher {
  const matcher = matchers.get(images) ?? createImageMatcher(images);
  matchers.set(images, matcher);
  return matcher;
}

/** Matches each cell of column `name`. A prefix is removed only where most of the column needs that. */
export function matchColumn(table: Table, name: string, images: readonly string[]): ImageMatch[] {
  const matchImages = getImageMatcher(images);
  const columnIndex = table.columns.indexOf(name);
  const matches = table.rows.map((cells) => matchImages(cells[columnIndex] ?? '', table, cells));
  const found = matches.filter((match) => match.images.length > 0);
  const hasPrefixes = found.filter((match) => match.isApproximate).length > found.length / 2;
  return hasPrefixes ? matches : matches.map((match) => (match.isApproximate ? NO_MATCH : match));
}

/** Returns the images of each row, `undefined` for a malformed one, and by index the rows that have no image. */
export function matchRows(
  table: Table,
  { image = '', otherImages = [] }: Pick<ColumnSelection, 'image' | 'otherImages'>,
  images: readonly string[],
) {
  const [mainMatches, ...otherMatches] = [image, ...otherImages].map((name) => matchColumn(table, name, images));
  const columnIndex = table.columns.indexOf(image);
  const unmatchedRows = new Map<number, UnmatchedRow>();
  const rowImages = table.rows.map((cells, rowIndex) => {
    const value = cells[columnIndex] ?? '';
    // An unquoted delimiter has shifted the cells, so none of them can be trusted.
    const isMalformed = table.format === 'csv' && cells.slice(table.columns.length).some(Boolean);
    const match = mainMatches[rowIndex];
    const otherPaths = otherMatches.flatMap((matches) => matches[rowIndex].images);
    const paths = otherPaths.length > 0 ? [...new Set([...match.images, ...otherPaths])] : match.images;
    if (paths.length > 0 && !isMalformed) return paths;
    let reason = value ? 'No image has this name.' : 'The image cell is empty.';
    if (match.isAmbiguous) reason = 'Several images have this name. Add the folder to it.';
    if (isMalformed) reason = 'The row has more cells than the header. Put quotation marks around its text.';
    unmatchedRows.set(rowIndex, { table: getTableName(table), row: table.positions[rowIndex] + 1, value, reason });
    return isMalformed ? undefined : paths;
  });
  return { rowImages, unmatchedRows };
}

/** Spreadsheets drop an id's leading zeros, and data frames append `.0`. */
const normaliseNumber = (stem: string) => stem.replace(/(?<=^|\/)0*(\d+)(\.0+)?$/, '$1');

function createImageMatcher(images: readonly string[]): ImageMatcher {
  const paths = new Set(images);
  const directoryNames = new Set(images.flatMap((path) => foldCase(getDirectory(path)).split('/')));
  const singletons = images.map((path) => [path]);
  const stems = images.map((path) => foldCase(removeExtension(path)));
  const numbers = stems.map(normaliseNumber);
  const nameIndex = indexSuffixes(images.map(foldCase), singletons);
  const stemIndex = indexSuffixes(stems, singletons);
  const numberIndex = areElementsIdentical(numbers, stems) ? stemIndex : indexSuffixes(numbers, singletons);

  /** Whether `value` ends in the name or stem of some image. Most cells do not, and this rejects them cheaply. */
  function endsInImageName(value: string): boolean {
    const name = foldCase(getFileName(value));
    return nameIndex.has(name) || stemIndex.has(name) || numberIndex.has(normaliseNumber(name));
  }

  /** Drops leading directories of `key` until the rest matches, but `cats/1.jpg` never matches `dogs/1.jpg`. */
  function findPaths(index: Map<string, string[]>, key: string, directory: string): readonly string[] | undefined {
    const relativeMatches = directory && index.get(foldCase(directory) + key);
    if (relativeMatches) return relativeMatches;
    const segments = key.split('/');
    for (let start = 0; start < segments.length; start++) {
      const matches = index.get(segments.slice(start).join('/'));
      if (!matches) continue;
      const droppedName = segments[start - 1];
      const isConsistent = (path: string) =>
        `/${foldCase(path)}`.includes(`/${droppedName}/`) || path.split('/').length === segments.length - start;
      return directoryNames.has(droppedName) && !matches.some(isConsistent) ? undefined : matches;
    }
    return undefined;
  }

  let unprefixedIndex: Map<string, string[]> | undefined;
  /** Either the cell or the file may have the prefix. */
  function matchWithoutPrefix(name: string): ImageMatch {
    unprefixedIndex ??= Map.groupBy(images, (path) => foldCase(getFileName(path)).replace(UPLOAD_PREFIX, ''));
    const matches = nameIndex.get(name.replace(UPLOAD_PREFIX, '')) ?? unprefixedIndex.get(name) ?? [];
    // The same name in another directory has been rejected already.
    const isMatch = matches.length === 1 && !nameIndex.has(name);
    return isMatch ? { images: matches, hasExtension: true, isApproximate: true } : NO_MATCH;
  }

  function matchPath(value: string, directory: string, row: readonly string[]): ImageMatch {
    const hasExtension = getFileKind(value) === 'image';
    if (!hasExtension && !endsInImageName(value)) return NO_MATCH;
    const exactPath = [directory + value, value].find((path) => paths.has(path));
    if (exactPath) return { images: [exactPath], hasExtension };
    const key = foldCase(value);
    const stem = hasExtension ? removeExtension(key) : key;
    const matches =
      findPaths(nameIndex, key, directory) ??
      findPaths(stemIndex, stem, directory) ??
      findPaths(numberIndex, normaliseNumber(stem), directory);
    if (!matches) return hasExtension ? matchWithoutPrefix(getFileName(key)) : NO_MATCH;
    // A stem matches every format in which one photo was saved.
    if (matches.every((path) => removeExtension(path) === removeExtension(matches[0])))
      return { images: matches, hasExtension };
    const hasSameCase = (path: string) =>
      [getFileName(path), removeExtension(getFileName(path))].includes(getFileName(value));
    const sameCaseMatches = matches.length === 2 ? matches.filter(hasSameCase) : [];
    if (sameCaseMatches.length === 1) return { images: sameCaseMatches, hasExtension };
    const hints = row.filter((cell) => cell && cell !== value && directoryNames.has(foldCase(cell)));
    const prefixes = [...hints, ...(hints.length === 2 ? [hints.join('/'), hints.toReversed().join('/')] : [])];
    const hintedPaths = new Set(prefixes.flatMap((prefix) => matchPath(`${prefix}/${value}`, directory, []).images));
    return hintedPaths.size === 1
      ? { images: [...hintedPaths], hasExtension }
      : { images: [], hasExtension, isAmbiguous: true };
  }

  return (cell, { path: tablePath, imageAliases }, row = []) => {
    if (!cell || cell.length > MAX_LIST_LENGTH) return NO_MATCH;
    const matchValue = (value: string) => {
      if (value.length > MAX_NAME_LENGTH) return NO_MATCH;
      const match = matchPath(extractPath(value.trim()), getDirectory(tablePath), row);
      return imageAliases ? { ...match, images: match.images.map((path) => imageAliases.get(path) ?? path) } : match;
    };
    // Data frames write a list as `['a.jpg', 'b.jpg']`.
    const list = /^\[\s*['"].*['"]\s*\]$/s.test(cell) ? cell.slice(1, -1) : cell;
    const values = !LIST_HINT.test(cell) || paths.has(cell) ? [cell] : list.split(LIST_SEPARATOR);
    if (values.length === 1 && list === cell) return matchValue(cell);
    // A description may mention a file.
    if (values.length > 1 && !/\.\w{3,4}\b|:\/\//.test(values[0])) return NO_MATCH;
    const matches = values.map((value) => matchValue(value.replace(/^[\s'"]+|[\s'",;|]+$/g, '')));
    const isApproximate = matches.every((match) => match.isApproximate || match.images.length === 0);
    const exactMatches = matches.filter((match) => isApproximate || !match.isApproximate);
    return { images: [...new Set(exactMatches.flatMap((match) => match.images))], hasExtension: true, isApproximate };
  };
}

/**
 * Indexes each image by its key and by every suffix of that key that starts after a slash.
 * `singletons` holds each image's path in an array, which the indexes share until a suffix has a second image.
 */
function indexSuffixes(keys: readonly string[], singletons: readonly string[][]): Map<string, string[]> {
  const index = new Map<string, string[]>();
  keys.forEach((key, imageIndex) => {
    let start = 0;
    do {
      const suffix = key.slice(start);
      const paths = index.get(suffix);
      if (paths && paths.length > 1) paths.push(singletons[imageIndex][0]);
      else index.set(suffix, paths?.concat(singletons[imageIndex]) ?? singletons[imageIndex]);
      start = key.indexOf('/', start) + 1;
    } while (start > 0);
  });
  return index;
}

function extractPath(value: string): string {
  // Spreadsheets preserve leading zeros as `'007` or `="007"`.
  // Caption files number an image's rows as `a.jpg#0`.
  const unquoted = value.replace(/^'(?=[\d=+@-])|^="(.*)"$|(?<=\.\w{3,4})#\d+$/, '$1');
  if (!/^([a-z][a-z\d+.-]+:)?\/\//i.test(unquoted)) return /[\\/]/.test(unquoted) ? sanitisePath(unquoted) : unquoted;
  const url = unquoted.replace(/[?#].*/s, '');
  try {
    return sanitisePath(decodeURIComponent(url));
  } catch {
    return sanitisePath(url);
  }
}
