// Assigns records to the training or the test split.
import { partition } from 'es-toolkit';
import { findIndices, range } from '../math/arrays.ts';
import { type ColumnAnnotations, getLabel } from './annotations.ts';
import { getFileName, removeExtension } from './paths.ts';
import type { DataRecord } from './record.ts';

/** FNV-1a, then MurmurHash3's finaliser, so that strings which differ in one digit get unrelated hashes. */
export function hashString(text: string, seed: number): number {
  let hash = Math.imul(seed + 1, 0x9e3779b1);
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) >>> 0;
}

/** A pseudorandom order that an added value does not disturb. Prefix the keys to make two orders independent. */
export function sortByHash<Value>(values: readonly Value[], getKey: (value: Value) => string, seed: number): Value[] {
  const hashes = Uint32Array.from(values, (value) => hashString(getKey(value), seed));
  return range(values.length)
    .sort((a, b) => hashes[a] - hashes[b])
    .map((index) => values[index]);
}

/** Joins the rows that share a key, transitively (union-find). Returns the first row of each row's group. */
export function groupByKeys(keysByRow: readonly (readonly unknown[])[]): Int32Array {
  const parents = Int32Array.from(range(keysByRow.length));
  function findRoot(rowIndex: number): number {
    let root = rowIndex;
    while (parents[root] !== root) root = parents[root] = parents[parents[root]];
    return root;
  }
  const rowsByKey = new Map<unknown, number>();
  keysByRow.forEach((keys, rowIndex) => {
    for (const key of keys) {
      const roots = [findRoot(rowIndex), findRoot(rowsByKey.get(key) ?? rowIndex)];
      parents[Math.max(...roots)] = Math.min(...roots);
      rowsByKey.set(key, rowIndex);
    }
  });
  return parents.map((_, rowIndex) => findRoot(rowIndex));
}

export function hasGivenSplit(records: readonly DataRecord[]): boolean {
  return records.some(({ split }) => split !== undefined);
}

export function needsSplit({ label, split }: DataRecord): boolean {
  return label !== undefined && split === undefined;
}

/** By the last number in the first image's file name. Returns undefined if that leaves no test set or a class untrained. */
export function splitByNumber(records: readonly DataRecord[], lastTrainingNumber: number): DataRecord[] | undefined {
  const splitRecords = records.map((record): DataRecord => {
    const fileName = removeExtension(getFileName(record.images.at(0) ?? ''));
    const digits = fileName.match(/\d+/g)?.at(-1);
    if (!needsSplit(record) || digits === undefined) return record;
    return { ...record, split: Number(digits) <= lastTrainingNumber ? 'train' : 'test' };
  });
  const trainableLabels = new Set(splitRecords.filter(({ split }) => split !== 'test').map(({ label }) => label));
  const testRecords = splitRecords.filter(({ split }) => split === 'test');
  return testRecords.length > 0 && testRecords.every(({ label }) => trainableLabels.has(label))
    ? splitRecords
    : undefined;
}

/** The number of records that train whatever the groups turn out to be, so that a vocabulary need not wait for those. */
export const RESERVED_RECORD_COUNT = 300;
/** With fewer records to split, the reserved ones could touch most of the groups. */
const MIN_RESERVING_RECORD_COUNT = 4 * RESERVED_RECORD_COUNT;

const getSplitId = ({ key, id }: DataRecord) => key ?? id;
const getSplitKey = (record: DataRecord) => `split ${getSplitId(record)}`;

/** The records that `splitStratified` would hold out last. Empty for a small dataset. */
export function reserveTrainingRecords(records: readonly DataRecord[], splitSeed: number): DataRecord[] {
  const unsplitRecords = records.filter(needsSplit);
  if (unsplitRecords.length < MIN_RESERVING_RECORD_COUNT) return [];
  return sortByHash(unsplitRecords, getSplitKey, splitSeed).slice(-RESERVED_RECORD_COUNT);
}

/**
 * Splits the labelled records that have no split yet. In each class, the groups are ordered by a hash of their id, and
 * the first `testFraction` of them are held out. So a new group moves at most one other group. A class with fewer than
 * `minGroupCount` groups is not split: all of it trains. The groups of `reservedRecords` come last.
 */
export function splitStratified(
  records: readonly DataRecord[],
  groups: ArrayLike<number>,
  testFraction: number,
  splitSeed: number,
  minGroupCount = 2,
  reservedRecords: readonly DataRecord[] = [],
): DataRecord[] {
  const getId = (rowIndex: number) => getSplitId(records[rowIndex]);
  // A group takes its id and its class from the member with the smallest id.
  const sortedRows = findIndices(records, needsSplit).sort(
    (a, b) => Number(getId(a) > getId(b)) - Number(getId(a) < getId(b)),
  );
  const allGroups = [...Map.groupBy(sortedRows, (rowIndex) => groups[rowIndex]).values()];
  const reserved = new Set(reservedRecords);
  const orderedGroups = partition(
    sortByHash(allGroups, ([firstRow]) => getSplitKey(records[firstRow]), splitSeed),
    (rows) => !rows.some((rowIndex) => reserved.has(records[rowIndex])),
  ).flat();
  const splitRecords = [...records];
  for (const classGroups of Map.groupBy(orderedGroups, ([firstRow]) => records[firstRow].label).values()) {
    // A class that is split is both trained on and tested.
    const isSplit = testFraction > 0 && classGroups.length >= minGroupCount;
    const requestedCount = isSplit ? Math.max(Math.round(testFraction * classGroups.length), 1) : 0;
    const testCount = Math.min(requestedCount, classGroups.length - 1);
    classGroups.forEach((rows, rank) => {
      for (const rowIndex of rows)
        splitRecords[rowIndex] = { ...records[rowIndex], split: rank < testCount ? 'test' : 'train' };
    });
  }
  return splitRecords;
}

/** A label that is added to an unlabelled record trains. A corrected label stays in its split. */
export function applyLabelEdits(records: readonly DataRecord[], labels: ColumnAnnotations['labels']): DataRecord[] {
  return records.map((record) => {
    if (!labels.has(record.id)) return record;
    const label = getLabel(record, labels);
    if (label === undefined) return { ...record, label, split: record.split === 'train' ? undefined : record.split };
    return { ...record, label, split: record.label === undefined ? 'train' : (record.split ?? 'train') };
  });
}
