// Record identity: which rows form one record, and what its id is.
import { computeChecksum } from '../content-hash.ts';
import { normaliseLabel } from '../labels.ts';
import { mergeCells, parseCell } from './columns.ts';

/** A well-formed row, or an image that no row names. */
export interface SourceRow {
  /** Indexed like the dataset's `columns`. */
  readonly cells: readonly string[];
  readonly images: readonly string[];
  readonly key?: string;
  /** The key of the product of which this row is a complete variant. */
  readonly parentKey?: string;
  /** The row adds an image or a variant to the row with the same key, and leaves the product's own cells empty. */
  readonly isContinuation?: boolean;
  /** The split cell, or the part of the table's name that names a split. */
  readonly partitionName: string;
}

/** What one table, or the directory names, say about a record. */
export interface RecordPart {
  readonly source: string;
  /** For each column, the first filled cell of `rows`. */
  cells: readonly string[];
  readonly rows: SourceRow[];
}

/** The rows of one record. */
export interface RowGroup {
  id: string;
  /** Oldest first. */
  readonly parts: RecordPart[];
}

interface SourceTable {
  readonly source: string;
  readonly rows: readonly SourceRow[];
}

/** Of the groups that share an id, a row is compared with a few, which keeps the time linear. */
const MAX_MERGE_CANDIDATES = 20;

/**
 * Returns the group of each row. Rows of one table that share a key, or without one a first image, are grouped unless
 * their cells at `comparedIndices` conflict. A later table's rows join the earlier group of their product regardless.
 * A row without key or image is recognised in a later table by its cells at `identifyingIndices`.
 */
export function mergeRows(
  tables: readonly SourceTable[],
  comparedIndices: readonly number[],
  identifyingIndices: readonly number[],
): Map<SourceRow, RowGroup> {
  const groupByRow = new Map<SourceRow, RowGroup>();
  const groups: RowGroup[] = [];
  for (const table of tables) {
    const claimGroup = createGroupFinder(groups, comparedIndices, identifyingIndices);
    for (const part of groupRows(table, comparedIndices)) {
      const [{ key, images, cells }] = part.rows;
      let group = claimGroup(part);
      if (!group) groups.push((group = { id: images.at(0) ?? hashContent(cells), parts: [] }));
      if (key && !getKey(group)) group.id = key;
      group.parts.push(part);
      for (const row of part.rows) groupByRow.set(row, group);
    }
  }
  makeIdsUnique(groups);
  return groupByRow;
}

export const getKey = ({ parts }: RowGroup): string | undefined => parts.find(({ rows }) => rows[0].key)?.rows[0].key;
const joinCells = (cells: readonly string[]) => cells.map(parseCell).filter(Boolean).join('\n');
const hashContent = (cells: readonly string[]) =>
  `row-${computeChecksum(new TextEncoder().encode(joinCells(cells)))
    .toString(16)
    .padStart(8, '0')}`;

function appendTo<T>(lists: Map<string, T[]>, key: string, value: T): void {
  if (!lists.get(key)?.push(value)) lists.set(key, [value]);
}

function groupRows({ source, rows }: SourceTable, comparedIndices: readonly number[]): RecordPart[] {
  const parts: RecordPart[] = [];
  const [partsByKey, partsByImage, partsByContent] = [0, 1, 2].map(() => new Map<string, RecordPart[]>());
  // A variant may be listed before its parent.
  for (const row of rows.toSorted((a, b) => Number(a.isContinuation ?? false) - Number(b.isContinuation ?? false))) {
    const { key, images, cells } = row;
    const identity = key ?? images.at(0);
    // A row without key or image has only its content to identify it, and merges only with exact copies.
    const lookupKey = identity ?? joinCells(cells);
    const lookup = key ? partsByKey : identity ? partsByImage : partsByContent;
    const candidates = lookup.get(lookupKey)?.slice(-MAX_MERGE_CANDIDATES) ?? [];
    const match =
      candidates.findLast((part) => canMerge(part, row, comparedIndices)) ??
      candidates.find((part) => row.isContinuation && !part.rows[0].isContinuation && canMerge(part, row, []));
    if (match) {
      match.rows.push(row);
      match.cells = mergeCells(match.cells, cells);
    } else {
      parts.push({ source, cells, rows: [row] });
      appendTo(lookup, lookupKey, parts[parts.length - 1]);
    }
  }
  return parts;
}

/** Returns a function that finds the product of a later table's `part` among `groups`, each at most once. */
function createGroupFinder(
  groups: readonly RowGroup[],
  comparedIndices: readonly number[],
  identifyingIndices: readonly number[],
) {
  const [byKey, byImage, byContent] = [0, 1, 2].map(() => new Map<string, RowGroup[]>());
  const getContent = ({ cells }: RecordPart) => joinCells(identifyingIndices.map((index) => cells[index]));
  for (const group of groups) {
    const key = getKey(group);
    if (key) appendTo(byKey, key, group);
    for (const part of group.parts) appendTo(byContent, getContent(part), group);
    for (const path of new Set(group.parts.flatMap(({ rows }) => rows.flatMap(({ images }) => images.slice(0, 1)))))
      appendTo(byImage, path, group);
  }
  byContent.delete('');
  const claimed = new Set<RowGroup>();

  return (part: RecordPart): RowGroup | undefined => {
    if (groups.length === 0) return undefined;
    const [{ key, images, partitionName }] = part.rows;
    const sameKey = key === undefined ? undefined : byKey.get(key);
    const queue = sameKey ?? byImage.get(images[0]) ?? byContent.get(getContent(part)) ?? [];
    while (claimed.has(queue[0])) queue.shift();
    const row = { cells: part.cells, images, partitionName };
    const candidates = queue.slice(0, MAX_MERGE_CANDIDATES).filter((group) => {
      // Equal content identifies a row only if its image is missing, now or then.
      const isSameImage =
        byImage.get(images[0]) === queue || images.length === 0 || group.parts[0].rows[0].images.length === 0;
      return (
        !claimed.has(group) &&
        (sameKey || (isSameImage && !(key && getKey(group)))) &&
        canMerge(group.parts[0], row, [])
      );
    });
    const match = candidates.find((group) => canMerge(group.parts[0], row, comparedIndices)) ?? candidates.at(0);
    if (match) claimed.add(match);
    return match;
  };
}

function canMerge({ cells, rows }: RecordPart, row: SourceRow, comparedIndices: readonly number[]): boolean {
  const areCompatible = (a = '', b = '') =>
    a === b || !parseCell(a) || !parseCell(b) || normaliseLabel(a) === normaliseLabel(b);
  return (
    areCompatible(rows[0].partitionName, row.partitionName) &&
    comparedIndices.every((index) => areCompatible(cells[index], row.cells[index]))
  );
}

/** The first group keeps its id. Later ones get ` #2`, ` #3` and so on, skipping any that is another group's own id. */
function makeIdsUnique(groups: readonly RowGroup[]): void {
  const lastSuffixById = new Map(groups.map(({ id }) => [id, 0]));
  for (const group of groups) {
    let suffix = (lastSuffixById.get(group.id) ?? 0) + 1;
    while (suffix > 1 && lastSuffixById.has(`${group.id} #${suffix}`)) suffix++;
    lastSuffixById.set(group.id, suffix);
    if (suffix > 1) group.id += ` #${suffix}`;
  }
}
