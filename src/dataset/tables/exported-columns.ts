// What must not train: a model's predictions, such as those in a sheet that Fill in exported, and a manifest's history.
import { findIndices } from '../../math/arrays.ts';
import { foldCase } from '../paths.ts';
import { isManifest, MANIFEST_HISTORY_COLUMNS } from './manifest.ts';
import type { Table } from './table.ts';

export const PREDICTION_NAME = /^(y[ _]?|model[ _]?)?pred(s|ict(ed|ions?))?([ _]?(label|class|category))?$/i;

const SOURCE_CELL = /^(given|reviewed|predicted|mined|)$/i;
const MODEL_SOURCE = /^(predicted|mined)$/i;
/** A second export numbers its columns where the first one's are still there. */
const SOURCE_NAME = /^(.+) source( \d+)?$/i;

const cache = new WeakMap<Table, Table>();

/**
 * Returns `table` with the cells that a model filled emptied, and likewise its `<column> source`, `<column> confidence`
 * and version 1's `<column> value` columns, which it lists in `exportedColumns`. A column of predictions and
 * a manifest's history are emptied and listed too.
 */
export function removePredictions(table: Table): Table & { readonly exportedColumns?: readonly string[] } {
  const result = cache.get(table) ?? maskPredictions(table);
  cache.set(table, result);
  return result;
}

function maskPredictions(table: Table) {
  const columns = [...table.columns];
  const findIndex = (name: string) => columns.findIndex((column) => foldCase(column) === foldCase(name));
  const exports = table.columns.flatMap((name, sourceIndex) => {
    const [, column, suffix = ''] = SOURCE_NAME.exec(name) ?? [];
    // `Leather source` may be a column of the user's own.
    if (!column || !table.rows.every((row) => SOURCE_CELL.test(row[sourceIndex] ?? ''))) return [];
    const valueIndex = findIndex(`${column} value${suffix}`);
    if (findIndex(column) < 0 && valueIndex >= 0) columns.push(column);
    const columnIndex = findIndex(column);
    return columnIndex < 0 ? [] : { columnIndex, sourceIndex, valueIndex };
  });
  const confidenceIndices = columns.flatMap((name, index) => {
    const column = /^(.+) confidence( \d+)?$/i.exec(name)?.[1];
    return column && findIndex(column) >= 0 && table.rows.every((row) => !/\p{L}/u.test(row[index] ?? '')) ? index : [];
  });
  const emptiedIndices = [
    ...confidenceIndices,
    ...findIndices(table.columns, (name) => PREDICTION_NAME.test(name)),
    ...(isManifest(table) ? MANIFEST_HISTORY_COLUMNS.map(findIndex) : []),
    ...exports.flatMap(({ sourceIndex, valueIndex }) => [sourceIndex, valueIndex]),
  ].filter((index) => index >= 0);
  if (emptiedIndices.length === 0) return table;

  const rows = table.rows.map((row) => {
    const cells = columns.map((_, index) => (index < table.columns.length ? (row[index] ?? '') : ''));
    for (const { columnIndex, sourceIndex, valueIndex } of exports) {
      const isPredicted = MODEL_SOURCE.test(cells[sourceIndex]);
      // Version 1 left the user's own column as it was.
      if (valueIndex >= 0) cells[columnIndex] ||= isPredicted ? '' : cells[valueIndex];
      else if (isPredicted) cells[columnIndex] = '';
    }
    for (const index of emptiedIndices) cells[index] = '';
    return cells;
  });
  return { ...table, columns, rows, exportedColumns: emptiedIndices.map((index) => columns[index]) };
}
