// Decides which cells of the user's table an export changes or adds, whatever the file's format.
import { normaliseLabel } from '../../dataset/labels.ts';
import { foldCase } from '../../dataset/paths.ts';
import { makeNamesUnique } from '../../dataset/tables/column-names.ts';
import { parseCell } from '../../dataset/tables/columns.ts';
import { removePredictions } from '../../dataset/tables/exported-columns.ts';
import type { Table } from '../../dataset/tables/table.ts';
import type { Cell } from '../csv.ts';

export interface FilledCell {
  /** Empty where a person cleared the cell. */
  readonly value: string;
  readonly source: 'given' | 'reviewed' | 'predicted' | 'mined';
  readonly confidence?: number;
}

export interface FilledColumn {
  readonly name: string;
  /** By record id. A record without an entry has a gap. */
  readonly cells: ReadonlyMap<string, FilledCell>;
}

export interface CellEdit {
  readonly value: Cell;
  /** A value that the sheet did not have. */
  readonly isFilled?: boolean;
}

export interface TableEdits {
  readonly table: Table;
  /** The table's own columns, then the added ones. */
  readonly columns: readonly string[];
  /** By the row's position in the file, then by column index. Every row that has a record is listed, as is the header. */
  readonly rows: ReadonlyMap<number, ReadonlyMap<number, CellEdit>>;
}

/** For each row, whether it only adds to an earlier row of its record, as a shop's rows of further images do. */
function findContinuationRows({ rows }: Table, recordIds: readonly (string | undefined)[]): boolean[] {
  const firstRows = new Map<string | undefined, readonly string[]>();
  return rows.map((row, rowIndex) => {
    const firstRow = firstRows.get(recordIds[rowIndex]);
    if (!firstRow) firstRows.set(recordIds[rowIndex], row);
    return firstRow?.some((cell, columnIndex) => cell && !row[columnIndex]) ?? false;
  });
}

/** Source and confidence columns of an earlier export are updated whether or not `addsSourceColumns` is set. */
export function planEdits(
  table: Table,
  recordIds: readonly (string | undefined)[],
  filledColumns: readonly FilledColumn[],
  addsSourceColumns: boolean,
): TableEdits {
  const columns = [...table.columns];
  const { rows: givenRows, exportedColumns = [] } = removePredictions(table);
  const addColumn = (name: string) => columns.push(makeNamesUnique([name], columns)[0]) - 1;
  const findColumn = (name: string) => columns.findIndex((column) => foldCase(column) === foldCase(name));
  const valueIndices = filledColumns.map(({ name }) => (findColumn(name) < 0 ? addColumn(name) : findColumn(name)));
  const [sourceIndices, confidenceIndices]: (number | undefined)[][] = [[], []];
  for (const { name } of filledColumns) {
    const [sourceIndex, confidenceIndex] = [`${name} source`, `${name} confidence`].map((added) => {
      const exported = exportedColumns.find((column) => foldCase(column).replace(/ \d+$/, '') === foldCase(added));
      if (exported) return columns.indexOf(exported);
      return addsSourceColumns ? addColumn(added) : undefined;
    });
    sourceIndices.push(sourceIndex);
    confidenceIndices.push(confidenceIndex);
  }

  const rows = new Map<number, Map<number, CellEdit>>();
  const header = columns.map((value, index) => [index, { value }] as const).slice(table.columns.length);
  if (table.headerPosition !== undefined) rows.set(table.headerPosition, new Map(header));
  const isContinuation = findContinuationRows(table, recordIds);
  recordIds.forEach((recordId, rowIndex) => {
    if (recordId === undefined) return;
    const row = table.rows[rowIndex];
    const edits = new Map<number, CellEdit>();
    const setCell = (index: number | undefined, value: Cell, isFilled?: boolean) => {
      if (index !== undefined && String(value ?? '') !== (row[index] ?? '')) edits.set(index, { value, isFilled });
    };
    filledColumns.forEach(({ cells }, index) => {
      const [valueIndex, sourceIndex, confidenceIndex] = [valueIndices, sourceIndices, confidenceIndices].map(
        (indices) => indices[index],
      ) as [number, number?, number?];
      const givenValue = parseCell(givenRows[rowIndex][valueIndex]);
      const cell = isContinuation[rowIndex] && !givenValue ? undefined : cells.get(recordId);
      if (givenValue && cell?.source !== 'reviewed') {
        // An earlier export may have recorded that it was reviewed.
        if (sourceIndex !== undefined && !row[sourceIndex]) setCell(sourceIndex, 'given');
        return;
      }
      // A placeholder such as "n/a" stays where nothing takes its place. An earlier prediction does not.
      const ownValue = parseCell(row[valueIndex]);
      const value = cell?.value ?? '';
      if (normaliseLabel(value) !== normaliseLabel(ownValue)) setCell(valueIndex, value, value !== '');
      setCell(sourceIndex, cell?.source);
      setCell(confidenceIndex, cell?.confidence === undefined ? undefined : Number(cell.confidence.toFixed(3)));
    });
    rows.set(table.positions[rowIndex], edits);
  });
  return { table, columns, rows };
}
