// The engine worker's methods: running recipes, applying models, and queries about finished runs.
import { type Annotations, NO_ANNOTATIONS } from '../dataset/annotations.ts';
import { createContentHasher } from '../dataset/content-hash.ts';
import { applyModels } from '../pipeline/apply-models.ts';
import { type CacheStore, createCache, createTemporaryCache } from '../pipeline/cache.ts';
import type { EngineDataset, EngineOptions, EngineRequest, PipelineContext, Pool } from '../pipeline/context.ts';
import { createEncoders, readMissingModel } from '../pipeline/encoders.ts';
import { removeExcludedRecords } from '../pipeline/exclusions.ts';
import { type ExtractorRegistry, EXTRACTORS } from '../pipeline/extractors/registry.ts';
import { listPretrainedModels } from '../pipeline/presets/pretrained.ts';
import type { PredictionsRequest } from '../pipeline/predictions-run.ts';
import { predictRecords } from '../pipeline/predict-records.ts';
import { type JobRequest, type OnOutcome, runJobs } from '../pipeline/run-jobs.ts';
import { type Model, type RunData, validateTrainedModels } from '../pipeline/run.ts';
import { createStageClock } from '../pipeline/stage-clock.ts';
import type { ModelReader } from '../pretrained/encoder.ts';
import { createQueryService } from './queries.ts';

export type { EngineDataset, EngineOptions, EngineRequest };

const EMPTY_DATASET: EngineDataset = { id: '', revision: '', columns: [], labelColumn: '', records: [] };

interface EngineSettings {
  readonly pool: Pool;
  readonly cacheStore?: CacheStore;
  /** The pool's workers must have the same. */
  readonly registry?: ExtractorRegistry;
  readonly readModel?: ModelReader;
}

export type Engine = ReturnType<typeof createEngine>;

export function createEngine({
  pool,
  cacheStore,
  registry = EXTRACTORS,
  readModel = readMissingModel,
}: EngineSettings) {
  const sharedCache = createCache(cacheStore);
  const encoders = createEncoders(readModel);

  async function withContext<Result>(
    { projectId, dataset = EMPTY_DATASET }: Partial<EngineRequest>,
    options: EngineOptions,
    task: (context: PipelineContext) => Promise<Result>,
    isRun = false,
  ): Promise<Result> {
    const hashContent = await createContentHasher();
    const cache =
      projectId === undefined ? createTemporaryCache(hashContent) : sharedCache.open(projectId, hashContent);
    const { readImages, signal } = options;
    const clock = createStageClock(options);
    const callState = { transientErrors: new Map(), retainedInputs: new Map() };
    return task({ dataset, registry, pool, encoders, cache, clock, readImages, signal, ...callState }).finally(() =>
      cache.close(isRun),
    );
  }

  const { clearIndexes, ...queries } = createQueryService(withContext);

  return {
    ...queries,

    predict: ({ dataset, models }: { dataset: EngineDataset; models: readonly Model[] }, options: EngineOptions) =>
      withContext({ dataset }, options, (context) => predictRecords(context, models)),

    /** A job's failure is its outcome, and the other jobs continue. All jobs must have the same exclusions. */
    async run(
      request: EngineRequest & { readonly jobs: readonly JobRequest[] },
      options: EngineOptions & { readonly onOutcome: OnOutcome },
    ): Promise<void> {
      clearIndexes();
      const { projectId, jobs } = request;
      const { dataset, restoreIndices } = removeExcludedRecords(
        request.dataset,
        jobs.at(0)?.annotations ?? NO_ANNOTATIONS,
      );
      const onOutcome: OnOutcome = (jobIndex, outcome) =>
        options.onOutcome(jobIndex, 'error' in outcome ? outcome : restoreIndices(outcome));
      await withContext({ projectId, dataset }, options, (context) => runJobs(context, jobs, onOutcome), true);
    },

    async apply(
      {
        projectId,
        dataset,
        models,
        annotations,
      }: EngineRequest & { models: readonly Model[]; annotations: Annotations },
      options: EngineOptions,
    ): Promise<RunData[]> {
      validateTrainedModels(models);
      const { dataset: included, restoreIndices } = removeExcludedRecords(dataset, annotations);
      // Only embeddings are costly enough to cache.
      const isCached = listPretrainedModels(...models.map(({ recipe }) => recipe)).length > 0;
      const runs = await withContext(
        { dataset: included, projectId: isCached ? projectId : undefined },
        options,
        (context) => applyModels(context, models, annotations),
      );
      return runs.map(restoreIndices);
    },

    async openPredictions(request: EngineRequest & PredictionsRequest, options: EngineOptions): Promise<RunData> {
      const { createPredictionsRun } = await import('../pipeline/predictions-run.ts');
      const { dataset, restoreIndices } = removeExcludedRecords(request.dataset, request.annotations);
      return restoreIndices(
        await withContext({ ...request, dataset }, options, (context) => createPredictionsRun(context, request)),
      );
    },
  };
}
