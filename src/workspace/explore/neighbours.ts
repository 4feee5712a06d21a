// The neighbour run, which compares the whole collection, and its map.
import type { Dataset } from '../../dataset/dataset.ts';
import { alignRecords } from '../../dataset/record.ts';
import { NO_ANNOTATIONS } from '../../dataset/annotations.ts';
import type { MapLayout } from '../../pipeline/explore/map-layout.ts';
import type { JobRun, TaskOptions } from '../../pipeline/run.ts';
import { getAnnotations, selectTrainingAnnotations } from '../annotating.ts';
import { computeRun } from '../engine-calls.ts';
import { getSelectedRun } from '../history.ts';
import { getRecipeForJob } from '../recipes.ts';
import type { OpenProject, WorkspaceContext, WorkspaceCore } from '../store.ts';
import { runTask } from '../tasks.ts';

/** The selected `similar` run, else the one that `findNeighbours` computed, if it describes this revision. */
export function getNeighbourRun(project: OpenProject, { revision }: Dataset): JobRun<'similar'> | undefined {
  return [getSelectedRun(project, 'similar'), project.neighbourRun].find((run) => run?.dataset.revision === revision);
}

/** Leaves the project's runs and downloads as they are. */
export function findNeighbours(context: WorkspaceContext, dataset: Dataset): Promise<void> {
  const project = context.getProject();
  // Excluded records stay searchable, except with embeddings, which may have no row for them.
  const annotations = dataset.embeddings ? selectTrainingAnnotations(getAnnotations(project, dataset)) : NO_ANNOTATIONS;
  const job = { recipe: getRecipeForJob(project, 'similar'), annotations };
  return runTask(context, async (options) => {
    await context.persistence.requireImages(dataset, options);
    const run = await computeRun(context, dataset, job, options);
    context.updateProject({ neighbourRun: run as JobRun<'similar'> });
  });
}

/** Positions by record index in `run.dataset`. NaN for a record without a readable image. */
export async function layOutMap(
  { platform }: WorkspaceCore,
  { dataset, records, model, result }: JobRun<'similar'>,
  options: TaskOptions = {},
): Promise<MapLayout> {
  const { x, y } = await platform.backgroundEngine.layOutMap({ graph: result, seed: model.recipe.seed }, options);
  const rows = new Float32Array(alignRecords(dataset.records, records));
  return { x: rows.map((row) => x[row] ?? NaN), y: rows.map((row) => y[row] ?? NaN) };
}
