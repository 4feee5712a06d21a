// Search by meaning: embedding a dataset for it, and scoring the phrases of a query.
import type { Dataset } from '../../dataset/dataset.ts';
import type { Condition } from '../../pipeline/explore/query.ts';
import { listPretrainedModels, TEXT_MODEL_ID } from '../../pipeline/presets/pretrained.ts';
import type { TaskOptions } from '../../pipeline/run.ts';
import { callEngine } from '../engine-calls.ts';
import { getSelectedRuns } from '../history.ts';
import type { OpenProject, WorkspaceContext } from '../store.ts';
import { runTask } from '../tasks.ts';

/** Whether the project's settings, or a selected run, use the model that search by meaning needs. */
export function usesTextModel(project: OpenProject): boolean {
  const runModelIds = listPretrainedModels(...getSelectedRuns(project).map(({ model }) => model.recipe));
  return [...project.pretrainedModelIds, ...runModelIds].includes(TEXT_MODEL_ID);
}

/** Whether a run has embedded the images of `dataset` with the text model. */
export function hasEmbeddedRun({ runs }: OpenProject, { revision }: Dataset): boolean {
  return runs.some(
    (run) => run.dataset.revision === revision && run.pretrainedModels?.some(({ id }) => id === TEXT_MODEL_ID),
  );
}

export function listMeaningPhrases(conditions: readonly Condition[]): string[] {
  return [...new Set(conditions.flatMap(({ kind, name }) => (kind === 'meaning' ? name : [])))];
}

/** By phrase, the log-odds that each record of `dataset` shows it. */
export async function scoreMeaning(
  context: WorkspaceContext,
  dataset: Dataset,
  phrases: readonly string[],
  options: TaskOptions = {},
): Promise<Map<string, Float32Array>> {
  await context.pretrained.requireModels([TEXT_MODEL_ID], options);
  const scores = await callEngine(context, dataset, options, (request, engineOptions) =>
    context.platform.engine.scoreMeaning({ ...request, phrases }, engineOptions),
  );
  return new Map(phrases.map((phrase, index) => [phrase, scores[index]]));
}

/** Embeds the images that no run has, as the project's task. `scoreMeaning` then answers at once. */
export function indexMeaning(context: WorkspaceContext, dataset: Dataset): Promise<void> {
  return runTask(context, async (options) => {
    await context.persistence.requireImages(dataset, options);
    await scoreMeaning(context, dataset, [], options);
    context.updateProject({ meaningRevision: dataset.revision });
  });
}
