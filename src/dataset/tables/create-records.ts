// From groups of rows to records: conflicts between their sources, labels, text and splits.
import { memoize, uniqBy } from 'es-toolkit';
import { findIndices } from '../../math/arrays.ts';
import type { Inventory, RecordSet } from '../dataset.ts';
import { parsePartition, toSplit, type DirectoryLayout } from '../import/directory-layout.ts';
import { toPlainText } from '../import/plain-text.ts';
import { normaliseLabel } from '../labels.ts';
import { formatCountNotice, LIMITS } from '../limits.ts';
import { getCellValues, type Column, type DataRecord } from '../record.ts';
import { getNameHints, hasAnyHint, TARGET_HINTS } from './column-names.ts';
import { mergeCells, parseCell, replaceCell } from './columns.ts';
import { getKey, type RecordPart, type RowGroup, type SourceRow } from './merge-rows.ts';
import { getConflictId, type ColumnSelection, type Conflict, type ImportChoices } from './table.ts';

interface RecordContext extends Pick<RecordSet, 'columns' | 'labelColumn'> {
  readonly selection: ColumnSelection;
  readonly choices: ImportChoices;
  readonly inventory: Inventory;
  readonly directoryLayout: DirectoryLayout;
}

/** A group with one value in each column. */
interface Draft extends Pick<DataRecord, 'id' | 'images' | 'cells' | 'key'> {
  readonly rows: readonly SourceRow[];
  /** The index of the first image in the inventory, or -1. */
  readonly imageIndex: number;
}

export function createRecords(groups: readonly RowGroup[], context: RecordContext) {
  const { columns, labelColumn, selection, inventory, directoryLayout } = context;
  const labelIndex = columns.findIndex(({ name }) => name === labelColumn);
  const textIndices = selection.text
    .map((name) => columns.findIndex((column) => column.name === name && column.role === 'text'))
    .filter((index) => index >= 0);
  const { drafts, conflicts, hasTableLabels, isTableClass } = resolveGroups(groups, labelIndex, context);
  const isLabelList = memoize((cell?: string) => {
    const values = getCellValues(cell, { ...columns[labelIndex], isMultiLabel: true });
    return values.length > 1 && values.every(isTableClass);
  });
  const { conflictingImages, getPartitionName } = reconcileSharedImages(drafts, labelIndex);

  const getPartition = memoize(parsePartition);
  const partitions = new Set(drafts.map((draft) => draft.images.length > 0 && getPartition(getPartitionName(draft))));
  const hasTestSet = partitions.has('test');
  const hasTableSplit = selection.split || (partitions.has('train') && (hasTestSet || partitions.has('validation')));

  const unknownSplitImages: string[] = [];
  const oversizedTextImages: string[] = [];
  const records = drafts.map((draft): DataRecord => {
    const { id, images, key, rows, imageIndex } = draft;
    const isConflicting = !key && images.some((path) => conflictingImages.has(path));
    const cells = isConflicting ? replaceCell(draft.cells, labelIndex) : draft.cells;
    // A record with several labels has no single class, unless a class directory has that very name.
    const hasSeveralLabels = isLabelList(cells[labelIndex]) && directoryLayout.labels[imageIndex] !== cells[labelIndex];
    const label = hasSeveralLabels ? undefined : cells[labelIndex] || undefined;

    const textCells = rows.flatMap((row) => textIndices.map((index) => parseCell(row.cells[index])));
    const usableCells = textCells.filter((cell) => cell.length <= LIMITS.descriptionBytes);
    if (usableCells.length < textCells.length) oversizedTextImages.push(images[0] ?? id);
    const descriptions = images.map((path) => inventory.descriptions.get(path) ?? '');
    const text = joinTexts([...descriptions, ...usableCells.map(toPlainText)]);

    const partitionName = getPartitionName(draft);
    if (partitionName && !getPartition(partitionName)) unknownSplitImages.push(...images);
    const split = hasTableSplit ? toSplit(getPartition(partitionName), hasTestSet) : directoryLayout.splits[imageIndex];
    return { id, images, cells, key, text, label, split };
  });

  const notices = [
    formatCountNotice('Left unlabelled, as their rows give different labels', [...conflictingImages].sort()),
    formatCountNotice(
      `In no split, as “${selection.split}” says neither train, test nor validation`,
      [...new Set(unknownSplitImages)].sort(),
    ),
    formatCountNotice(
      `Text over the limit of ${LIMITS.descriptionBytes / 1e6} MB was left out`,
      oversizedTextImages.sort(),
    ),
  ].flat();
  return { records: records.sort(compareRecords), notices, conflicts, hasTableLabels };
}

/** Merges each group's parts and its directory label. Where they conflict, the user's choice holds, or else the first. */
function resolveGroups(groups: readonly RowGroup[], labelIndex: number, context: RecordContext) {
  const { columns, choices, inventory, directoryLayout } = context;
  const imageIndexByPath = new Map(inventory.images.map((path, index) => [path, index]));
  // Prices and stock change weekly, and nothing learns from them.
  const comparedIndices = findIndices(
    columns,
    ({ name, role }) =>
      role === 'target' || role === 'text' || (role === 'ignored' && hasAnyHint(getNameHints(name), ...TARGET_HINTS)),
  );
  const getLabelKey = memoize(normaliseLabel);
  const tableLabels = groups.flatMap(({ parts }) => parts.map(({ cells }) => cells[labelIndex] ?? ''));
  const tableClasses = new Set(
    [...new Set(tableLabels)].flatMap((cell) => getCellValues(cell, columns[labelIndex])).map(getLabelKey),
  );
  const isTableClass = (label: string) => tableClasses.has(getLabelKey(label));
  const directoryClasses = [...new Set(directoryLayout.labels)].filter((label) => label !== undefined);
  // Directories with other names than the table's classes are batches, and contradict nothing.
  const areSameClasses = directoryClasses.filter(isTableClass).length >= directoryClasses.length / 2;
  const directorySource = `the ${directoryLayout.labelSource === 'file names' ? 'file' : 'folder'} names`;
  const conflicts: Conflict[] = [];

  const drafts = groups.map((group): Draft => {
    let parts = group.parts;
    const [firstRow, ...otherRows] = parts.flatMap((part) => part.rows);
    const images =
      otherRows.length > 0 ? [...new Set([firstRow, ...otherRows].flatMap((row) => row.images))] : firstRow.images;
    const imageIndex = imageIndexByPath.get(images[0]) ?? -1;
    const label = directoryLayout.labels[imageIndex];
    const hasTableLabel = parts.some(({ cells }) => cells[labelIndex]);
    if (
      label &&
      (tableClasses.size === 0 ||
        choices.keepsDirectoryLabels ||
        isTableClass(label) ||
        (areSameClasses && hasTableLabel))
    ) {
      const part = { source: directorySource, cells: replaceCell([], labelIndex, label), rows: [] };
      parts = choices.keepsDirectoryLabels ? [part, ...parts] : [...parts, part];
    }
    for (const columnIndex of parts.length > 1 ? comparedIndices : []) {
      const resolved = resolveColumn(group.id, parts, columns[columnIndex], columnIndex, choices);
      if (resolved) conflicts.push(resolved.conflict);
      parts = resolved?.parts ?? parts;
    }
    const rows = parts.flatMap((part) => part.rows);
    const cells = parts.map((part) => part.cells).reduce(mergeCells);
    return {
      id: group.id,
      images,
      cells,
      key: rows.find((row) => row.parentKey)?.parentKey ?? getKey(group),
      rows,
      imageIndex,
    };
  });
  return { drafts, conflicts, isTableClass, hasTableLabels: tableClasses.size > 0 };
}

/** If `parts` give `column` different values, returns the conflict, and the parts with only the chosen value. */
function resolveColumn(
  recordId: string,
  parts: RecordPart[],
  column: Column,
  columnIndex: number,
  { resolutions }: ImportChoices,
) {
  const given = parts
    .map(({ source, cells }) => ({ source, value: parseCell(cells[columnIndex]) }))
    .filter(({ value }) => value);
  if (given.every(({ value }) => value === given[0].value)) return undefined;
  const getValueKey = (cell: string) => getCellValues(cell, column).map(normaliseLabel).sort().join('\n');
  const options = uniqBy(given, ({ value }) => getValueKey(value));
  if (options.length < 2) return undefined;

  const resolution = resolutions?.get(getConflictId({ recordId, column: column.name }));
  const chosenIndex = Math.max(
    0,
    options.findIndex(({ value }) => value === resolution?.value),
  );
  const isResolved = options[chosenIndex].value === resolution?.value && resolution.optionCount === options.length;
  const emptyCell = <T extends { cells: readonly string[] }>(row: T) => ({
    ...row,
    cells: replaceCell(row.cells, columnIndex),
  });
  return {
    conflict: { recordId, column: column.name, options, chosenIndex, isResolved },
    parts: parts.map((part) =>
      part.cells[columnIndex] === options[chosenIndex].value
        ? part
        : { ...emptyCell(part), rows: part.rows.map(emptyCell) },
    ),
  };
}

/**
 * Without a key, a record stands for its first image. Rows that give that image different labels contradict each other,
 * and rows that put it in different splits would leak it, so its first row decides the split.
 * An image that is first in no row, such as a size chart, may be shared freely.
 */
function reconcileSharedImages(drafts: readonly Draft[], labelIndex: number) {
  const keylessDrafts = drafts.filter(({ key, images }) => !key && images.length > 0);
  const firstDraftByImage = new Map(keylessDrafts.toReversed().map((draft) => [draft.images[0], draft]));
  const labelByImage = new Map<string, string>();
  const conflictingImages = new Set<string>();
  const getLabelKey = memoize(normaliseLabel);
  for (const { images, cells } of keylessDrafts.filter((draft) => draft.cells[labelIndex])) {
    const label = getLabelKey(cells[labelIndex]);
    for (const path of images) {
      if (firstDraftByImage.has(path) && (labelByImage.get(path) ?? label) !== label) conflictingImages.add(path);
      labelByImage.set(path, label);
    }
  }
  const getPartitionName = ({ key, images, rows }: Draft) => {
    const sourceRows = key ? rows : (firstDraftByImage.get(images[0])?.rows ?? rows);
    return sourceRows.find((row) => row.partitionName)?.partitionName ?? '';
  };
  return { conflictingImages, getPartitionName };
}

/** Each text ends a sentence, so that no phrase spans two columns. */
function joinTexts(texts: string[]): string | undefined {
  const parts = [...new Set(texts)].filter(Boolean);
  return (
    parts.map((text, index) => (index === parts.length - 1 || /[.!?;。]$/.test(text) ? text : `${text}.`)).join(' ') ||
    undefined
  );
}

function compareRecords(a: DataRecord, b: DataRecord): number {
  if (a.images[0] === b.images[0]) return a.id < b.id ? -1 : 1;
  return b.images.length === 0 || a.images[0] < b.images[0] ? -1 : 1;
}
