// Opens a table of another model's predictions as a run. The labels stay as they are.
import { LIMITS } from '../dataset/limits.ts';
import type { Run } from '../pipeline/run.ts';
import { getAnnotations, selectTrainingAnnotations } from './annotating.ts';
import { callEngine } from './engine-calls.ts';
import { addRun, getSelectedDataset } from './history.ts';
import type { WorkspaceContext } from './store.ts';
import { runTask } from './tasks.ts';

/** The new run describes the selected dataset, and is selected alone. */
export function openPredictions(context: WorkspaceContext, table: File): Promise<Run> {
  const project = context.getProject();
  const dataset = getSelectedDataset(project);
  const annotations = selectTrainingAnnotations(getAnnotations(project, dataset));
  return runTask(context, async (options) => {
    options.onProgress({ stage: 'Reading the table', done: 0, total: 0 });
    const file = { name: table.name, bytes: new Uint8Array(await table.slice(0, LIMITS.tableBytes + 1).arrayBuffer()) };
    await context.persistence.requireImages(dataset, options);
    const data = await callEngine(context, dataset, options, (request, engineOptions) =>
      context.platform.engine.openPredictions({ ...request, file, annotations }, engineOptions),
    );
    return addRun(context, data, { dataset, isAutomatic: false }, []);
  });
}
