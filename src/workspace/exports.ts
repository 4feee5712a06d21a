// Files for other tools. Each is a function of the runs that it is given.
import { delay } from 'es-toolkit';
import type { TableRows } from '../formats/csv.ts';
import type { ExchangeKind } from '../formats/exchange-files.ts';
import { serialiseResults } from '../formats/results.ts';
import type { Run, TaskOptions } from '../pipeline/run.ts';
import { DEFAULT_SAMPLE_SETTINGS } from '../sample/sample-files.ts';
import { getAnnotations } from './annotating.ts';
import { callEngine } from './engine-calls.ts';
import { getSelectedRuns } from './history.ts';
import type { WorkspaceCore } from './store.ts';

export interface ExportedFile {
  readonly name: string;
  readonly blob: Blob;
}

const TIME_SLICE_MS = 30;

/** Collects parts that are slow to produce, and yields to the event loop in between. */
export async function collectBlob(parts: Iterable<string>, type: string): Promise<Blob> {
  const slices: Blob[] = [];
  // Joined, because Node spends microseconds on each part of a blob.
  const pending: string[] = [];
  let sliceEnd = performance.now() + TIME_SLICE_MS;
  for (const part of parts) {
    pending.push(part);
    if (performance.now() < sliceEnd) continue;
    slices.push(new Blob([pending.splice(0).join('')]));
    await delay(0);
    sliceEnd = performance.now() + TIME_SLICE_MS;
  }
  return new Blob([...slices, pending.join('')], { type });
}

export async function exportCsv(rows: TableRows, options?: TaskOptions, rowCount?: number): Promise<Blob> {
  return (await import('../formats/csv.ts')).streamCsv(rows, options, rowCount);
}

export async function exportResults(
  core: WorkspaceCore,
  runs = getSelectedRuns(core.getProject()),
): Promise<ExportedFile> {
  if (runs.length === 0) throw new Error('There are no results to export: no run is selected.');
  const parts = serialiseResults(runs, getAnnotations(core.getProject(), runs[0].dataset));
  return { name: 'results.json', blob: await collectBlob(parts, 'application/json') };
}

/** The engine writes the ZIP, since the features are too large to bring to this thread. */
export function exportFeatures(core: WorkspaceCore, run: Run, kind: ExchangeKind, options: TaskOptions = {}) {
  const { dataset, records: _records, ...data } = run;
  return callEngine(core, dataset, options, (request, engineOptions) =>
    core.platform.engine.exportFeatures({ ...request, kind, run: data }, engineOptions),
  );
}

export async function exportSample({ platform }: WorkspaceCore): Promise<ExportedFile> {
  const [{ writeZip }, { files }] = await Promise.all([
    import('../formats/zip.ts'),
    platform.generateSample(DEFAULT_SAMPLE_SETTINGS),
  ]);
  const entries = files.map(({ path, bytes }) => ({ path: `sample-bags/${path}`, content: bytes }));
  return { name: 'sample-bags.zip', blob: await writeZip(entries) };
}
