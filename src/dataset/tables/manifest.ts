// The manifest of an exported data set. Its columns are known, so an import guesses nothing.
import { findIndices, takeElements } from '../../math/arrays.ts';
import { parsePartition, type DirectoryLayout } from '../import/directory-layout.ts';
import { matchColumn } from './match-images.ts';
import type { ColumnSelection, Table } from './table.ts';

/** The columns that every manifest starts with. Those of the user's own table follow. */
export const MANIFEST_COLUMNS = [
  'path',
  'content_hash',
  'original_label',
  'label',
  'label_source',
  'split',
  'duplicate_group',
  'exclusion_reason',
  'original_path',
  'record',
  'product',
  'text',
] as const;

/** It lies outside the splits, where a loader would take it for a class. */
export const UNLABELLED_DIRECTORY = 'unlabelled';

export type ManifestColumn = (typeof MANIFEST_COLUMNS)[number];

const MANIFEST_SELECTION: ColumnSelection = {
  image: 'path',
  key: 'record',
  parent: 'product',
  label: 'label',
  text: ['text'],
};

/** Nothing may learn from these: an original label would give away the current one. */
export const MANIFEST_HISTORY_COLUMNS = MANIFEST_COLUMNS.filter(
  (name) => !Object.values(MANIFEST_SELECTION).flat().includes(name),
);

export const isManifest = ({ columns }: Pick<Table, 'columns'>): boolean =>
  MANIFEST_COLUMNS.every((name, index) => columns[index] === name);

const getCell = (row: readonly string[], name: ManifestColumn) => row[MANIFEST_COLUMNS.indexOf(name)] ?? '';

export function getManifestSelection({ rows }: Table): ColumnSelection {
  return rows.some((row) => getCell(row, 'text')) ? MANIFEST_SELECTION : { ...MANIFEST_SELECTION, text: [] };
}

/** Removes the apostrophe that keeps a spreadsheet from evaluating a cell that we wrote. */
export const unescapeFormula = (cell: string): string => cell.replace(/^'(?=\s*[=+\-@＝＋－＠])/, '');

/** A manifest without the rows of its excluded records. Any other table is returned as it is. */
export function removeExcludedRows(table: Table): Table {
  if (!isManifest(table)) return table;
  const rowIndices = findIndices(table.rows, (row) => !getCell(row, 'exclusion_reason'));
  return {
    ...table,
    rows: takeElements(table.rows, rowIndices).map((row) => row.map(unescapeFormula)),
    positions: takeElements(table.positions, rowIndices),
  };
}

/** A record with several labels has no class directory. */
const getClassName = (row: readonly string[]) =>
  getCell(row, 'path').startsWith(`${UNLABELLED_DIRECTORY}/`) ? undefined : getCell(row, 'label') || undefined;

/**
 * `layout` with the label and the split that a manifest gives each image that it lists. A directory's name is only an
 * approximation: `AC/DC` is written as `AC_DC`, and data without a split goes into `train`.
 */
export function applyManifests(
  layout: DirectoryLayout,
  tables: readonly Table[],
  images: readonly string[],
): DirectoryLayout {
  const rowsByImage = new Map(
    tables
      .filter(isManifest)
      .flatMap((table) =>
        matchColumn(table, 'path', images).flatMap((match, rowIndex) =>
          match.images.map((path) => [path, table.rows[rowIndex]] as const),
        ),
      ),
  );
  if (rowsByImage.size === 0) return layout;
  const rows = images.map((path) => rowsByImage.get(path));
  return {
    labels: rows.map((row, index) => (row ? getClassName(row) : layout.labels[index])),
    splits: rows.map((row, index) => (row ? parsePartition(getCell(row, 'split')) : layout.splits[index])),
    labelSource: 'directories',
  };
}
