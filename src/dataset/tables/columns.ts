// The contents and roles of a table's columns.
import { memoize } from 'es-toolkit';
import { mean, sum } from '../../math/arrays.ts';
import type { RecordSet } from '../dataset.ts';
import { normaliseLabel } from '../labels.ts';
import { LIMITS } from '../limits.ts';
import { foldCase } from '../paths.ts';
import { getCellValues, type Column } from '../record.ts';
import { getNameHints, hasAnyHint, isGeneratedName, makeNamesUnique, TARGET_HINTS } from './column-names.ts';
import type { ColumnSelection, Table } from './table.ts';

/** The column that holds the labels from directory or file names. */
export const DEFAULT_LABEL_COLUMN = 'category';
export const SAMPLE_SIZE = 1_000;
/** Larger than `LIMITS.classes`, so that a column with too many values shows it. */
const TARGET_SAMPLE_SIZE = 5_000;
/** A numeric column with more values is a measurement, such as a price. */
const MAX_NUMERIC_VALUES = 10;
const MIN_LIST_FRACTION = 0.05;

const MISSING_VALUE = /^(#?n\/a|null|nan|[-–—]|un(categori[sz]|labell?|classifi)ed)$/i;

/** Returns an empty string for the spellings of a missing value. */
export const parseCell = (cell = ''): string => (MISSING_VALUE.test(cell) || cell === 'NA' ? '' : cell);

/** The cells of column `name` that are not missing, in row order. */
export function getFilledCells({ columns, rows }: Table, name: string): string[] {
  const columnIndex = columns.indexOf(name);
  return columnIndex < 0 ? [] : rows.map((row) => parseCell(row[columnIndex])).filter(Boolean);
}

/** At most `size` of `values`, evenly spaced. */
export const sampleEvenly = <T>(values: readonly T[], size: number): T[] =>
  values.filter((_, index) => index % Math.ceil(values.length / size) === 0);

export const computeFraction = (cells: readonly string[], predicate: (cell: string) => unknown): number =>
  mean(cells.map((cell) => (predicate(cell) ? 1 : 0)));

export type ColumnProfile = ReturnType<typeof profileColumn>;

export function profileColumn(name: string, filledCells: readonly string[]) {
  const sample = sampleEvenly(filledCells, SAMPLE_SIZE);
  const counts = new Map<string, number>();
  for (const cell of filledCells.map(foldCase)) counts.set(cell, (counts.get(cell) ?? 0) + 1);
  return {
    name,
    sample,
    hints: getNameHints(name),
    filledCount: filledCells.length,
    distinctCount: counts.size,
    /** The count of the most frequent value. */
    modeCount: [...counts.values()].reduce((maxCount, count) => Math.max(maxCount, count), 0),
    isNumeric: computeFraction(sample, (cell) => !/\p{L}{2}|\p{Lo}/u.test(cell) && /\d/.test(cell)) > 0.9,
    isUrl: computeFraction(sample, (cell) => /^\w+:\/\/\S+$/.test(cell)) > 0.5,
    isFileName:
      computeFraction(sample, (cell) => /\.(jpe?g|png|webp|gif|avif|bmp|tiff?|heic)(\?\S*)?$/i.test(cell)) > 0.5,
    // Three words, or a run of a script that has no spaces.
    isProse: computeFraction(sample, (cell) => /\p{L}\S*\s+\S+\s+\S*\p{L}|\p{Lo}{6}/u.test(cell)) >= 0.4,
  };
}

/**
 * Whether column `name` numbers the rows: distinct integers, in any order and with few gaps, from 0 or 1.
 * Under a generic name they may start anywhere, as in a second file that continues the first.
 */
export function isRowNumberColumn(table: Table, name: string): boolean {
  const cells = getFilledCells(table, name);
  if (!cells.every((cell) => /^\d+$/.test(cell)) || new Set(cells).size < cells.length) return false;
  const numbers = Float64Array.from(cells, Number).sort();
  const hasGenericName = /^(id|column \d+|index|row|unnamed: 0|#)$/i.test(name);
  return numbers[numbers.length - 1] - numbers[0] < 2 * numbers.length && (numbers[0] <= 1 || hasGenericName);
}

/** The union of the columns of `tables`, with their roles. Adds a label column if `selection` has none. */
export function buildColumns(
  tables: readonly Table[],
  selection: ColumnSelection,
  ignoredNames: readonly string[] = [],
): Pick<RecordSet, 'columns' | 'labelColumn'> {
  const names = [...new Set(tables.flatMap((table) => table.columns))];
  const rowCount = sum(tables.map(({ rows }) => rows.length));
  const labelColumn = selection.label ?? makeNamesUnique([DEFAULT_LABEL_COLUMN], names)[0];
  const columns = [...new Set([...names, labelColumn])].map((name): Column => {
    const getCells = () => tables.flatMap((table) => getFilledCells(table, name));
    if (name === labelColumn) {
      const isMultiLabel = hasValueLists(sampleEvenly(getCells(), TARGET_SAMPLE_SIZE).map(foldCase));
      return isMultiLabel ? { name, role: 'target', isMultiLabel } : { name, role: 'target' };
    }
    if (name === selection.image || selection.otherImages?.includes(name)) return { name, role: 'image' };
    if (selection.text.includes(name)) return { name, role: 'text' };
    if (name === selection.split) return { name, role: 'split' };
    if (name === selection.key || name === selection.parent || ignoredNames.includes(name))
      return { name, role: 'ignored' };
    const filledCells = getCells();
    return classifyColumn(name, sampleEvenly(filledCells, TARGET_SAMPLE_SIZE), filledCells.length / rowCount);
  });
  return { columns, labelColumn };
}

/** A column is a target if it has a limited set of repeating values, however few of its cells are filled, or no value yet. */
function classifyColumn(name: string, filledCells: readonly string[], filledFraction: number): Column {
  const { hints, isNumeric, isProse, isUrl, isFileName, sample } = profileColumn(name, filledCells);
  const hasTargetName = hasAnyHint(hints, ...TARGET_HINTS);
  const hasOtherName = hasAnyHint(hints, 'id', 'image', 'text', 'measure');
  if (isUrl || isFileName || (hasOtherName && !hasTargetName)) return { name, role: 'ignored' };
  if (filledCells.length === 0) return { name, role: hints.has('id') || isGeneratedName(name) ? 'ignored' : 'target' };

  const cells = filledCells.map(memoize(normaliseLabel));
  const isMultiLabel = !isNumeric && hasValueLists(cells);
  const values = cells.flatMap((cell) => getCellValues(cell, { name, role: 'target', isMultiLabel }));
  const groups = [...Map.groupBy(values, (value) => value).values()];
  const isRepeating = groups.filter((group) => group.length === 1).length <= values.length / 2;
  // Codes such as `B12` are not measurements.
  const isMeasurement = isNumeric && !hasTargetName && computeFraction(sample, (cell) => /^\P{L}/u.test(cell)) > 0.5;
  const maxValueCount = isMeasurement ? MAX_NUMERIC_VALUES : LIMITS.classes;
  // A sparse column may have too few cells for any value to repeat, so its name counts too.
  const isTarget =
    (groups.length >= 2 || filledFraction < (hasTargetName ? 1 : 0.5)) &&
    groups.length <= maxValueCount &&
    (isRepeating || (hasTargetName && !isProse));
  if (!isTarget) return { name, role: 'ignored' };
  return isMultiLabel ? { name, role: 'target', isMultiLabel } : { name, role: 'target' };
}

/** `leather; suede` is a list if its values occur alone or in other lists. `Bags, Cases` beside `Bags, Totes` is one value. */
function hasValueLists(cells: readonly string[]): boolean {
  const splitCell = (cell: string) => getCellValues(cell, { name: '', role: 'target', isMultiLabel: true });
  const distinctCells = new Set(cells);
  const lists = [...distinctCells].map(splitCell);
  const occurrences = Map.groupBy(lists.flat(), (value) => value);
  const listedValues = lists.filter((list) => list.length > 1).flat();
  return (
    computeFraction(cells, (cell) => splitCell(cell).length > 1) >= MIN_LIST_FRACTION &&
    (computeFraction(listedValues, (value) => distinctCells.has(value)) >= 0.5 ||
      computeFraction(listedValues, (value) => occurrences.get(value)?.[1]) >= 0.75)
  );
}

/**
 * Returns the rows of `table` indexed like `columns`, with the missing values of targets as empty cells.
 * A row that needs no change is returned itself, so that a record and its table share one array.
 */
export function alignRows(table: Table, columns: readonly Column[]): (readonly string[])[] {
  const sourceIndices = columns.map(({ name }) => table.columns.indexOf(name));
  const isAligned = table.columns.every((name, index) => columns[index].name === name);
  const readCell = (cell: string, index: number) => (columns[index].role === 'target' ? parseCell(cell) : cell);
  return table.rows.map((row) =>
    isAligned && row.length <= table.columns.length && row.every((cell, index) => readCell(cell, index) === cell)
      ? row
      : sourceIndices.map((sourceIndex, index) => readCell(row[sourceIndex] ?? '', index)),
  );
}

/** Returns `cells` with `value` at `columnIndex`. Copies them only if that changes them. */
export function replaceCell(cells: readonly string[], columnIndex: number, value = ''): readonly string[] {
  if ((cells[columnIndex] ?? '') === value) return cells;
  const copy = cells.concat(Array<string>(Math.max(0, columnIndex + 1 - cells.length)).fill(''));
  copy[columnIndex] = value;
  return copy;
}

/** For each column, the cell of `first`, or that of `second` where it is missing. */
export function mergeCells(first: readonly string[], second: readonly string[]): readonly string[] {
  const longer = first.length < second.length ? second : first;
  return longer.map((_, index) => parseCell(first[index]) || second[index] || first[index] || '');
}
