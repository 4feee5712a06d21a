// Labels that no cell spells out: one-hot columns, indexes into a list of classes, and lists separated by spaces.
import { getFileName } from '../paths.ts';
import { getNameHints, hasAnyHint, makeNamesUnique } from './column-names.ts';
import {
  DEFAULT_LABEL_COLUMN,
  parseCell,
  replaceCell,
  SAMPLE_SIZE,
  sampleEvenly,
  type ColumnProfile,
} from './columns.ts';
import type { ColumnSelection, Table } from './table.ts';

export const TRUE_CELL = /^(1(\.0+)?|true|yes|y|x)$/i;
export const FALSE_CELL = /^(-1|0(\.0+)?|false|no|n|)$/i;
const INTEGER = /^\d+$/;
export const CLASS_LIST_NAME = /class|label|categor|names?\b|synset/i;

/** Yes-or-no columns are one label if nearly every row says yes once. Unrelated flags do not. */
export function guessOneHotColumns(table: Table, profiles: readonly ColumnProfile[]): string[] | undefined {
  const names = profiles
    .filter(({ sample }) => sample.every((cell) => TRUE_CELL.test(cell) || FALSE_CELL.test(cell)))
    // A flag that is set in every row is not a class.
    .filter(
      ({ sample, filledCount }) => filledCount < table.rows.length || !sample.every((cell) => TRUE_CELL.test(cell)),
    )
    .map(({ name }) => name);
  const indices = names.map((name) => table.columns.indexOf(name));
  const rows = sampleEvenly(table.rows, SAMPLE_SIZE).filter((row) => indices.some((index) => row[index]));
  const hotCounts = rows.map((row) => indices.filter((index) => TRUE_CELL.test(row[index] ?? '')).length);
  const getFraction = (count: number) => hotCounts.filter((hotCount) => hotCount === count).length / rows.length;
  const isLabel = getFraction(1) >= 0.95 || (names.length > 2 && getFraction(0) <= 0.05 && getFraction(1) >= 0.5);
  return names.length > 1 && isLabel ? names : undefined;
}

/** Returns the class name of each index, if one of `tables` is a list of classes that has all `labels`. */
export function findClassList(tables: readonly Table[], labels: readonly string[]) {
  const indices = [...new Set(labels)].flatMap(splitIndices);
  if (indices.length === 0 || !indices.every((index) => INTEGER.test(index))) return undefined;
  for (const table of tables) {
    const listed = table.classNames ?? readClassList(table);
    if (!listed) continue;
    // Labels that run from 1 to the length of a list count from 1.
    const isOneBased =
      listed.has('0') && !listed.has(`${listed.size}`) && indices.includes(`${listed.size}`) && !indices.includes('0');
    const names = isOneBased ? new Map([...listed].map(([index, name]) => [`${Number(index) + 1}`, name])) : listed;
    if (!indices.every((index) => names.has(index))) continue;
    const getName = (label: string) =>
      splitIndices(label)
        .map((index) => names.get(index))
        .join('; ');
    return { table, getName };
  }
  return undefined;
}

const splitIndices = (label: string) => label.split(/[\s,;|]+/).map((index) => index.replace(/^0*(\d+)(\.0+)?$/, '$1'));

function readClassList({ path, sheet = '', columns, rows, headerPosition }: Table): Map<string, string> | undefined {
  const hasClassColumn = columns.some((name) => hasAnyHint(getNameHints(name), 'label', 'category'));
  if (!hasClassColumn && !CLASS_LIST_NAME.test(`${getFileName(path)} ${sheet}`)) return undefined;
  // A list without a header has lost its first row to one.
  const isHeaderData = headerPosition !== undefined && columns.every((name) => getNameHints(name).size === 0);
  const entries =
    isHeaderData && (columns.length === 1 || columns.some((name) => INTEGER.test(name))) ? [columns, ...rows] : rows;
  const uniqueColumns = columns
    .map((_, index) => entries.map((row) => row[index] ?? ''))
    .filter((cells) => cells.every(Boolean) && new Set(cells).size === cells.length);
  const indices = uniqueColumns.find((cells) => cells.every((cell) => INTEGER.test(cell)));
  const names = uniqueColumns.find((cells) => cells.every((cell) => /\p{L}/u.test(cell) && !/\.\w{3,4}$/.test(cell)));
  if (!names || (!indices && columns.length > 1)) return undefined;
  return new Map(names.map((name, position) => [`${Number(indices?.[position] ?? position)}`, name]));
}

/** Returns `tables` with each label spelt out in one column, the name of that column, and the list of classes used. */
export function deriveLabels(
  tables: readonly Table[],
  { label, oneHot }: ColumnSelection,
  classLists: readonly Table[],
) {
  if (label === undefined) {
    if (!oneHot?.length) return { tables };
    const name = makeNamesUnique(
      [DEFAULT_LABEL_COLUMN],
      tables.flatMap(({ columns }) => columns),
    )[0];
    return { tables: tables.map((table) => appendOneHotLabel(table, oneHot, name)), label: name };
  }
  const readLabels = ({ columns, rows }: Table) => {
    const labelIndex = columns.indexOf(label);
    return rows.map((row) => parseCell(row[labelIndex]));
  };
  const labels = [...new Set(tables.flatMap(readLabels))].filter(Boolean);
  const classList = findClassList(classLists, labels);
  const convert =
    classList?.getName ?? (areSpaceSeparated(label, labels) && ((cell: string) => cell.replace(/ +/g, '; ')));
  if (!convert) return { tables, label };
  const convertTable = (table: Table): Table => {
    const labelIndex = table.columns.indexOf(label);
    const rows = readLabels(table).map((cell, index) =>
      cell ? replaceCell(table.rows[index], labelIndex, convert(cell)) : table.rows[index],
    );
    return { ...table, rows };
  };
  return { tables: tables.map(convertTable), label, classList: classList?.table };
}

function appendOneHotLabel(table: Table, oneHot: readonly string[], name: string): Table {
  const classColumns = table.columns.flatMap((column, index) =>
    oneHot.includes(column) && parseCell(column) ? index : [],
  );
  const rows = table.rows.map((row) => {
    const classes = classColumns
      .filter((index) => TRUE_CELL.test(row[index] ?? ''))
      .map((index) => table.columns[index]);
    return replaceCell(row, table.columns.length, classes.join('; '));
  });
  return { ...table, columns: [...table.columns, name], rows };
}

/** `scab rust` lists two labels if the column's name is a plural, and the words recur in other combinations. */
function areSpaceSeparated(name: string, labels: readonly string[]): boolean {
  if (!/(labels|classes|ids)$/i.test(name) || labels.some((label) => /[,;|>]/.test(label))) return false;
  return new Set(labels.flatMap((label) => label.split(/ +/))).size < labels.length;
}
