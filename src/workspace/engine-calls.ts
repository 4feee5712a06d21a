// Gives an engine call its dataset, its cache namespace and its way to read images.
import type { Dataset } from '../dataset/dataset.ts';
import { listPretrainedModels } from '../pipeline/presets/pretrained.ts';
import type { Run, RunData, TaskOptions } from '../pipeline/run.ts';
import type { Engine, EngineDataset, EngineOptions, EngineRequest } from '../services/engine.ts';
import { createRun } from './history.ts';
import type { WorkspaceCore } from './store.ts';

export type JobRequest = Parameters<Engine['run']>[0]['jobs'][number];

export function getEngineOptions({ files }: Pick<Dataset, 'files'>, options: TaskOptions = {}): EngineOptions {
  return { ...options, readImages: (paths) => files.read(paths) };
}

/** Rejects if the signal was aborted meanwhile, so that callers may then change the state. */
export async function callEngine<Result>(
  { getProject }: WorkspaceCore,
  dataset: Dataset,
  options: TaskOptions,
  call: (request: EngineRequest, options: EngineOptions) => Promise<Result>,
): Promise<Result> {
  options.signal?.throwIfAborted();
  const { id, revision, columns, labelColumn, records, embeddings } = dataset;
  const engineDataset: EngineDataset = { id, revision, columns, labelColumn, records, embeddings };
  const result = await call({ projectId: getProject().id, dataset: engineDataset }, getEngineOptions(dataset, options));
  options.signal?.throwIfAborted();
  return result;
}

/** Computes a run without adding it to the project. */
export async function computeRun(
  core: WorkspaceCore,
  dataset: Dataset,
  job: JobRequest,
  options: TaskOptions,
  engine = core.platform.engine,
): Promise<Run> {
  await core.pretrained.requireModels(listPretrainedModels(job.recipe), options);
  const outcomes: (RunData | { error: string })[] = [];
  await callEngine(core, dataset, options, (request, engineOptions) =>
    engine.run(
      { ...request, jobs: [job] },
      { ...engineOptions, onOutcome: (_, outcome) => void outcomes.push(outcome) },
    ),
  );
  const [outcome] = outcomes;
  if ('error' in outcome) throw new Error(outcome.error);
  return createRun(outcome, { dataset, isAutomatic: false });
}
