// The `filled` field of results.json.
import type { Annotations } from '../dataset/annotations.ts';
import type { Dataset } from '../dataset/dataset.ts';
import { type ColumnView, createColumnViews } from '../pipeline/fill/cells.ts';
import type { JobRun } from '../pipeline/run.ts';

interface RowLocation {
  readonly table?: string;
  /** As a spreadsheet numbers it. */
  readonly row?: number;
}

/** By record id: the first row of each record that has one. */
function locateRows({ table, tables }: Dataset): Map<string, RowLocation> {
  const locations = new Map<string, RowLocation>();
  for (const [tableIndex, recordIds] of table?.rowRecordIds ?? []) {
    const { path, positions } = tables[tableIndex];
    recordIds.forEach((recordId, rowIndex) => {
      if (recordId !== undefined && !locations.has(recordId))
        locations.set(recordId, { table: path, row: positions[rowIndex] + 1 });
    });
  }
  return locations;
}

function* listCells(view: ColumnView, { records }: Dataset, locations: ReadonlyMap<string, RowLocation>) {
  for (const [recordIndex, { id, images }] of records.entries()) {
    const cell = view.getCell(recordIndex);
    if (!cell.value || cell.state === 'given' || view.getGivenValue(recordIndex)) continue;
    const { confidence, source } = cell.state === 'filled' ? cell : { confidence: 1, source: 'reviewed' };
    const [path] = images;
    const record = id === path ? undefined : id;
    yield { ...locations.get(id), path, record, value: cell.value, confidence: Number(confidence.toFixed(4)), source };
  }
}

/** For each column: its name, the fields that describe it, and the gaps that got a value, as a lazy sequence. */
export function listFilledColumns(run: JobRun<'fill'>, annotations: Annotations) {
  const locations = locateRows(run.dataset);
  return createColumnViews(run, annotations).map((view) => {
    const { estimate } = view.summarise();
    const fields = {
      estimate: estimate?.precision ?? null,
      interval: estimate ? [estimate.low, estimate.high] : null,
      reason: view.result.reason ?? null,
    };
    return { name: view.result.column, fields, cells: listCells(view, run.dataset, locations) };
  });
}
