// What comes back from Fill in: the user's sheet, a new one, or the images in directories. All match the screen.
import type { Dataset } from '../../dataset/dataset.ts';
import type { FilledCell, FilledColumn } from '../../formats/filled-table/plan-edits.ts';
import { delay } from 'es-toolkit';
import { getAnnotations, getExclusions } from '../annotating.ts';
import type { ExportedFile } from '../exports.ts';
import type { WorkspaceCore } from '../store.ts';
import { runTask } from '../tasks.ts';
import { type ColumnView, type FillRun, getColumnViews } from './cells.ts';

/** For the unsure, and for "none of these". */
export const UNSORTED_DIRECTORY = '_unsorted';

const getViews = (core: WorkspaceCore, run: FillRun) =>
  getColumnViews(run, getAnnotations(core.getProject(), run.dataset));

function toFilledColumn({ records }: Dataset, view: ColumnView): FilledColumn {
  const cells = new Map<string, FilledCell>();
  records.forEach(({ id }, recordIndex) => {
    const cell = view.getCell(recordIndex);
    if (cell.state === 'filled') cells.set(id, { value: cell.value, source: cell.source, confidence: cell.confidence });
    else if (cell.state !== 'empty')
      cells.set(id, { value: cell.value, source: cell.state === 'given' ? 'given' : 'reviewed' });
  });
  return { name: view.result.column, cells };
}

/** The files of the tables that can be filled in place. */
export function listSheetPaths({ table, tables }: Dataset): string[] {
  return [...new Set([...(table?.rowRecordIds.keys() ?? [])].map((index) => tables[index].path))];
}

export interface SheetExportOptions {
  /** One of `listSheetPaths`. Without it, the result is a new CSV file with a row for each record. */
  readonly path?: string;
  readonly addsSourceColumns?: boolean;
}

export function exportSheet(
  core: WorkspaceCore,
  run: FillRun,
  options: SheetExportOptions = {},
): Promise<ExportedFile> {
  const { path, addsSourceColumns = true } = options;
  const { name, tables, table, records } = run.dataset;
  const views = getViews(core, run);
  return runTask(core, async (taskOptions) => {
    taskOptions.onProgress({ stage: 'Writing the sheet', done: 0, total: 0 });
    const columns: FilledColumn[] = [];
    for (const view of views) {
      columns.push(toFilledColumn(run.dataset, view));
      await delay(0, taskOptions);
    }
    const { files } = core.platform;
    if (path !== undefined)
      return files.writeFilledTable(
        { dataset: { name, tables, table }, path, columns, addsSourceColumns },
        taskOptions,
      );
    const exclusions = getExclusions(getAnnotations(core.getProject(), run.dataset));
    const rows = records.filter(({ id }) => !exclusions.has(id)).map(({ id, images }) => ({ id, images }));
    const blob = await files.writeFilledCsv({ records: rows, columns, addsSourceColumns }, taskOptions);
    return { name: `${name}-filled.csv`, blob };
  });
}

export function listSortedImages(core: WorkspaceCore, run: FillRun, column: string) {
  const view = getViews(core, run).find(({ result }) => result.column === column);
  if (!view) throw new Error(`Run ${run.number} has no column "${column}".`);
  const spellings = new Map(
    [...view.listByValue()].flatMap(([value, indices]) => indices.map((index) => [index, value])),
  );
  return run.dataset.records.flatMap(({ images }, recordIndex) =>
    view.isExcluded(recordIndex)
      ? []
      : images.map((path) => ({ path, directory: spellings.get(recordIndex) ?? UNSORTED_DIRECTORY })),
  );
}

const loadClassDirectories = () => import('../../formats/class-directories.ts');
const getSortedName = (run: FillRun, column: string) => `${run.dataset.name} by ${column}`;

export function exportClassDirectories(core: WorkspaceCore, run: FillRun, column: string): Promise<ExportedFile> {
  const images = listSortedImages(core, run, column);
  return runTask(core, async (options) => ({
    name: `${getSortedName(run, column)}.zip`,
    blob: await (await loadClassDirectories()).zipImages(run.dataset.files, images, options),
  }));
}

/** Copies the images into a new directory inside `parent`, and returns its name. Nothing in `parent` is overwritten. */
export function writeClassDirectories(
  core: WorkspaceCore,
  run: FillRun,
  column: string,
  parent: FileSystemDirectoryHandle,
): Promise<string> {
  const images = listSortedImages(core, run, column);
  const destination = { parent, name: getSortedName(run, column) };
  return runTask(core, async (options) =>
    (await loadClassDirectories()).writeImages(run.dataset.files, images, destination, options),
  );
}
