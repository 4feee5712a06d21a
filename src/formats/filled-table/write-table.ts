// The user's own file, in its own format, with its gaps filled in place.
import type { Dataset } from '../../dataset/dataset.ts';
import { getExtension, getFileName, removeExtension } from '../../dataset/paths.ts';
import type { DataRecord } from '../../dataset/record.ts';
import { makeNamesUnique } from '../../dataset/tables/column-names.ts';
import type { Table } from '../../dataset/tables/table.ts';
import { range } from '../../math/arrays.ts';
import type { TaskOptions } from '../../pipeline/run.ts';
import { writeCsv } from '../csv.ts';
import { sanitiseFileName, writeZip } from '../zip.ts';
import { editCsv, editJson } from './edit-text.ts';
import { editWorkbook } from './edit-workbook.ts';
import { type FilledColumn, planEdits, type TableEdits } from './plan-edits.ts';

interface FilledRequest {
  readonly columns: readonly FilledColumn[];
  /** Adds `<column> source` and `<column> confidence`. */
  readonly addsSourceColumns: boolean;
}

export interface FilledTableRequest extends FilledRequest {
  readonly dataset: Pick<Dataset, 'name' | 'tables' | 'table'>;
  /** The table file to write. By default every one that was read, in a ZIP if there are several. */
  readonly path?: string;
}

export interface FilledCsvRequest extends FilledRequest {
  readonly records: readonly Pick<DataRecord, 'id' | 'images'>[];
}

function writeNewCsv({ table, columns, rows }: TableEdits): Blob {
  return writeCsv([
    columns,
    ...table.rows.map((row, rowIndex) => {
      const edits = rows.get(table.positions[rowIndex]);
      return columns.map((_, index) => (edits?.has(index) ? edits.get(index)?.value : row[index]));
    }),
  ]);
}

/** A new table with a row for each record. It has a column of ids only if the image paths do not identify the rows. */
export function writeFilledCsv(
  { records, columns, addsSourceColumns }: FilledCsvRequest,
  _options?: TaskOptions,
): Blob {
  const hasIds = records.some(({ id, images }) => id !== images[0]);
  const filledNames = columns.map(({ name }) => name);
  const table: Table = {
    ...{ path: '', format: 'csv', bytes: new Uint8Array(), positions: range(records.length) },
    columns: makeNamesUnique(hasIds ? ['image', 'record'] : ['image'], filledNames),
    rows: records.map(({ id, images }) => (hasIds ? [images.join('; '), id] : [images.join('; ')])),
  };
  const recordIds = records.map(({ id }) => id);
  return writeNewCsv(planEdits(table, recordIds, columns, addsSourceColumns));
}

async function editFile(sheets: readonly TableEdits[]): Promise<{ path: string; content: Blob }> {
  const [edits] = sheets;
  const { path, format, isAssembled } = edits.table;
  if (isAssembled) return { path: `${removeExtension(path)}.csv`, content: writeNewCsv(edits) };
  if (format === 'excel') return { path, content: await editWorkbook(sheets) };
  return { path, content: format === 'csv' ? editCsv(edits) : editJson(edits) };
}

/** Each row gets the cells of its own record. */
export async function writeFilledTable(
  request: FilledTableRequest,
  _options?: TaskOptions,
): Promise<{ name: string; blob: Blob }> {
  const { dataset, columns, addsSourceColumns } = request;
  const sheets = [...(dataset.table?.rowRecordIds ?? [])]
    .filter(([index]) => request.path === undefined || dataset.tables[index].path === request.path)
    .map(([index, recordIds]) => planEdits(dataset.tables[index], recordIds, columns, addsSourceColumns));
  if (sheets.length === 0) throw new Error(`${dataset.name} was not read from a table. Export a new CSV file instead.`);

  const files = await Promise.all(Array.from(Map.groupBy(sheets, ({ table }) => table.path).values(), editFile));
  if (files.length > 1) return { name: sanitiseFileName(`${dataset.name}-filled.zip`), blob: await writeZip(files) };
  const [{ path, content }] = files;
  return {
    name: sanitiseFileName(`${removeExtension(getFileName(path))}-filled.${getExtension(path)}`),
    blob: content,
  };
}
