// Labels and splits from the names of directories and files.
import { memoize } from 'es-toolkit';
import { LIMITS } from '../limits.ts';
import { foldCase, getDirectory, getFileName, removeExtension } from '../paths.ts';
import type { Split } from '../record.ts';
import { splitColumnName } from '../tables/column-names.ts';

export type LabelSource = 'directories' | 'file names';
type Partition = Split | 'validation';

/** The arrays are indexed like the paths that they were read from. */
export interface DirectoryLayout {
  readonly labels: readonly (string | undefined)[];
  /** Empty where the directories define no split. */
  readonly splits: readonly (Split | undefined)[];
  readonly labelSource?: LabelSource;
  /** The labels are guessed from the prefixes of file names, which may mean something else. */
  readonly isTentative?: boolean;
}

/** The group and class start with a letter, unlike the parts of a camera's `IMG_20240101_120000_1`. */
const COURSE_FILE_NAME = /^img_(\p{L}[^_]*)_(\p{L}.*)_\d+$/iu;

/** `cat.12`, `Bengal_7` or `rain (3)`. */
const NUMBERED_FILE_NAME = /^(\p{L}[\p{L}\p{M} _-]*?[\p{L}\p{M}])[ ._-]*\(?\d+\)?$/u;
/** What cameras, programs and people call any image. */
const GENERIC_PREFIX =
  /^(img|image|imagen|pic|picture|photo|foto|bild|scan|screenshot|frame|file|untitled|download|item|product|sku|train|test|val|front|back|side|mask)s?$/i;
const MIN_FILES_PER_PREFIX = 5;

const ROLE_PATTERNS = {
  train: /^(train|training|entrainement|entrenamiento|treino|训练集?|訓練|学習)$/,
  test: /^(test|testing|teste|prueba|测试集?|テスト)$/,
  validation: /^(val|valid|validation|dev|eval|validacion|验证集?|検証)$/,
  unlabelled:
    /^(un(labell?|sort|categori[sz]|classifi|tagg)ed|(no|to)(label|sort|predict)|pred|predict|inference|unsortiert|未分[类類])$/,
};
type DirectoryRole = keyof typeof ROLE_PATTERNS;
const ROLES = Object.keys(ROLE_PATTERNS) as DirectoryRole[];
const FILLER_WORD = /(dataset|set|data|images|imgs|photos|split)$/;

/** `seg_train` has the role `train` and the qualifier `seg`. `Training Set` and `train2017` have no qualifier. */
function parseRole(name: string): { role: DirectoryRole; qualifier: string } | undefined {
  const words = splitColumnName(name).flatMap((word) => word.replace(FILLER_WORD, '') || []);
  for (const role of ROLES) {
    const pattern = ROLE_PATTERNS[role];
    if (pattern.test(words.join(''))) return { role, qualifier: '' };
    if (words.some((word) => pattern.test(word)))
      return { role, qualifier: words.filter((word) => !pattern.test(word)).join(' ') };
  }
  return undefined;
}

export function parsePartition(text: string): Partition | undefined {
  const { role, qualifier } = parseRole(text) ?? {};
  return qualifier || role === 'unlabelled' ? undefined : role;
}

/** A qualifier must recur with another role, so that `bullet_train` and `test_tube` stay classes. */
function findRoles(names: readonly string[]) {
  const parsed = names.flatMap((name) => {
    const parts = parseRole(name);
    return parts ? { name, ...parts } : [];
  });
  const byQualifier = Map.groupBy(parsed, ({ qualifier }) => qualifier);
  const isPaired = ({ role, qualifier }: (typeof parsed)[number]) =>
    !qualifier || byQualifier.get(qualifier)?.some((other) => other.role !== role);
  return new Map(parsed.filter(isPaired).map((entry) => [entry.name, entry]));
}

/** Validation images never train. They are the test set where there is no other. */
export function toSplit(partition: Partition | undefined, hasTestSet: boolean): Split | undefined {
  if (partition !== 'validation') return partition;
  return hasTestSet ? 'validation' : 'test';
}

/** `requestedSource` is the user's choice. */
export function readDirectoryLayout(paths: readonly string[], requestedSource?: LabelSource | 'none'): DirectoryLayout {
  // The images of a directory share one array.
  const splitDirectory = memoize((directory: string) => directory.split('/').slice(0, -1));
  const allDirectories = paths.map((path) => splitDirectory(getDirectory(path)));
  const roles = findRoles([...new Set([...new Set(allDirectories)].flat())]);
  const { directories, splits } = extractSplitDirectories(allDirectories, roles);
  if (requestedSource === 'none') return { labels: [], splits };

  const isSetAside = allDirectories.map((names) => names.some((name) => roles.get(name)?.role === 'unlabelled'));
  const isUnlabelled = isSetAside.includes(false) ? isSetAside : [];
  const classes =
    requestedSource === 'file names'
      ? []
      : findClassDirectories(
          directories.map((names, index) => (isUnlabelled[index] ? [] : names)),
          splits,
        );
  if (requestedSource === 'directories') return { labels: classes, splits, labelSource: requestedSource };

  const needsLabel = (index: number) => !isUnlabelled[index] && splits[index] !== 'test';
  // Course files outside any class directory show that the directories are only batches.
  const areBatches = paths.some((path, index) => !classes[index] && needsLabel(index) && parseCourseLabel(path));
  const nameLabels = paths.map((path, index) =>
    isUnlabelled[index] ? undefined : parseCourseLabel(path, areBatches ? undefined : classes[index]),
  );
  const labelSource = nameLabels.some(Boolean) ? 'file names' : classes.some(Boolean) ? 'directories' : undefined;
  if (labelSource) return { labels: nameLabels.map((label, index) => label ?? classes[index]), splits, labelSource };

  const labels = paths.map((path, index) => (isUnlabelled[index] ? undefined : parsePrefixLabel(path)));
  if (!requestedSource && !arePrefixesClasses(labels.filter((_, index) => needsLabel(index))))
    return { labels: [], splits };
  return { labels, splits, labelSource: 'file names', isTentative: !requestedSource };
}

function parsePrefixLabel(path: string): string | undefined {
  const prefix = NUMBERED_FILE_NAME.exec(removeExtension(getFileName(path)))?.[1];
  return prefix && !GENERIC_PREFIX.test(prefix) ? prefix : undefined;
}

/** Nearly every file must have a prefix that several share. `DSC` and `AB` are codes. */
function arePrefixesClasses(labels: readonly (string | undefined)[]): boolean {
  const words = labels.filter((label) => label !== undefined && !/^[A-Z_-]{2,5}$/.test(label));
  const classCount = new Set(words).size;
  const isCommon = words.length >= 0.9 * labels.length && words.length >= MIN_FILES_PER_PREFIX * classCount;
  return isCommon && classCount >= 2 && classCount <= LIMITS.classes;
}

/** Takes each image's directory names, and replaces the one that names its split by its qualifier, if any. */
function extractSplitDirectories(
  directories: string[][],
  roles: ReturnType<typeof findRoles>,
): { directories: string[][]; splits: (Split | undefined)[] } {
  const getPartition = (name: string) => {
    const role = roles.get(name)?.role;
    return role === 'unlabelled' ? undefined : role;
  };
  const depths = directories.map((names) => names.findIndex(getPartition));
  const partitions = directories.map((names, index) => getPartition(names[depths[index]]));
  const trainSubdirectories = new Set(
    directories.map((names, index) => partitions[index] === 'train' && names[depths[index] + 1]),
  );
  const hasClasses = [...trainSubdirectories].filter(Boolean).length > 1;
  // A `train/` without subdirectories, next to `bus/` and `car/`, is a class.
  const isSplit =
    partitions.includes('train') && partitions.some((partition) => partition !== 'train' && (partition || hasClasses));
  if (!isSplit) return { directories, splits: [] };
  const hasTestSet = partitions.includes('test');
  return {
    directories: directories.map((names, index) =>
      names.flatMap((name, depth) => (depth === depths[index] ? roles.get(name)?.qualifier || [] : name)),
    ),
    splits: partitions.map((partition) => toSplit(partition, hasTestSet)),
  };
}

/** The classes are the first level at which the training images' directories differ. */
function findClassDirectories(directories: string[][], splits: (Split | undefined)[]): (string | undefined)[] {
  const training = splits.length > 0 ? directories.filter((_, index) => splits[index] === 'train') : directories;
  for (let depth = 0; ; depth++) {
    const collectNames = (subset: string[][]) =>
      new Set([...new Set(subset)].flatMap((names) => names.slice(depth, depth + 1).map(foldCase)));
    const classes = collectNames(training);
    if (classes.size === 0) return [];
    if (classes.size === 1) continue;
    // One directory that holds all other images, such as `test/images/`, is not a class.
    const otherNames = collectNames(directories.filter((_, index) => splits.length > 0 && splits[index] !== 'train'));
    const isClass = (name?: string) => name !== undefined && (otherNames.size > 1 || classes.has(foldCase(name)));
    return directories.map((names) => (isClass(names[depth]) ? names[depth] : undefined));
  }
}

/** Returns nothing for a course file in a `directory` with an unrelated name, because that directory is its label. */
function parseCourseLabel(path: string, directory?: string): string | undefined {
  const [, group, label] = COURSE_FILE_NAME.exec(removeExtension(getFileName(path))) ?? [];
  if (!label || directory === undefined) return label;
  return [group, `${group}_${label}`].some((name) => foldCase(name) === foldCase(directory)) ? label : undefined;
}
