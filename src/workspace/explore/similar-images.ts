// "More like this": a shortlist from the vectors that a run already has, reranked by the `similar` recipe's features.
import type { Dataset } from '../../dataset/dataset.ts';
import type { InputFile } from '../../dataset/import-dataset.ts';
import { findRecordIndex } from '../../dataset/record.ts';
import { takeElements } from '../../math/arrays.ts';
import type { Matches, SimilarityQuery } from '../../pipeline/explore/similarity-search.ts';
import { listPretrainedModels } from '../../pipeline/presets/pretrained.ts';
import { isTextExtractor, type Model, type Run, type TaskOptions } from '../../pipeline/run.ts';
import type { SimilarityMethod } from '../../services/queries.ts';
import { callEngine } from '../engine-calls.ts';
import { readDataset } from '../importing.ts';
import { getRecipeForJob } from '../recipes.ts';
import type { WorkspaceContext, WorkspaceCore } from '../store.ts';
import type { ScopeRuns } from './scope.ts';

const SHORTLIST_SIZE = 200;

/** A row of the run, or the result of `readPhoto`. */
type Example = number | Dataset;

/** The selected run with the richest image vectors for this revision. It must have the record `recordId`, if given. */
export function findShortlistRun({ dataset, categories, fill, attributes }: ScopeRuns, recordId?: string) {
  return [categories, fill, attributes].find(
    (run): run is NonNullable<typeof run> =>
      run?.dataset.revision === dataset.revision &&
      !run.model.extractors.every(isTextExtractor) &&
      (recordId === undefined || findRecordIndex(run.records, recordId) >= 0),
  );
}

/** The neighbours of `row` that a `similar` run already holds. */
export function getStoredNeighbours({ result }: Run, row: number): Matches | undefined {
  if (result.job !== 'similar') return undefined;
  const [order, similarities] = [result.neighbours, result.similarities].map((values) => [
    ...values.subarray(row * result.count, (row + 1) * result.count),
  ]);
  return { order, similarities };
}

/** A dataset of the one image in `file`. */
export async function readPhoto(context: WorkspaceContext, file: InputFile): Promise<Dataset> {
  const dataset = await readDataset(context, [file]);
  return { ...dataset, records: dataset.records.slice(0, 1) };
}

/** Without what was learnt, which is large and takes long to send to the engine. */
const toFeatureModel = ({ recipe, extractors }: Pick<Model, 'recipe' | 'extractors'>): Model => ({
  recipe,
  extractors,
  targets: [],
  outputs: [],
});

/** Indices in `query` and in the result are rows of `run`. The engine keeps the index of a run that has an `id`. */
export function findSimilar(
  core: WorkspaceCore,
  { id, dataset, model, recordIndices }: Pick<Run, 'dataset' | 'model' | 'recordIndices'> & { id?: string },
  { method, ...query }: SimilarityQuery & { method?: SimilarityMethod },
  options: TaskOptions = {},
): Promise<Matches> {
  const run = { model: toFeatureModel(model), recordIndices };
  return callEngine(core, dataset, options, (request, engineOptions) =>
    core.platform.engine.findSimilar({ ...request, key: id, run, query, method }, engineOptions),
  );
}

async function extractPhotoFeatures(context: WorkspaceContext, photo: Dataset, model: Model, options?: TaskOptions) {
  await context.pretrained.requireModels(listPretrainedModels(model.recipe), options ?? {});
  return callEngine(context, photo, {}, (request, engineOptions) =>
    context.platform.engine.extractFeatures({ ...request, model: toFeatureModel(model) }, engineOptions),
  );
}

/** The rows of `run` that are nearest by its own vectors. It reads no image of the collection. */
export async function findShortlist(context: WorkspaceContext, run: Run, example: Example, options?: TaskOptions) {
  const like = typeof example === 'number' ? example : await extractPhotoFeatures(context, example, run.model, options);
  const method = run.result.job === 'similar' ? 'model' : 'shortlist';
  return findSimilar(context, run, { like, count: SHORTLIST_SIZE, method }, options);
}

async function fitSimilarModel(context: WorkspaceContext, { dataset, recordIndices }: Run, options: TaskOptions) {
  const recipe = getRecipeForJob(context.getProject(), 'similar');
  await context.persistence.requireImages(dataset, options);
  await context.pretrained.requireModels(listPretrainedModels(recipe), options);
  const extractors = await callEngine(context, dataset, options, (request, engineOptions) =>
    context.platform.engine.fitFeatures({ ...request, recipe, recordIndices }, engineOptions),
  );
  return toFeatureModel({ recipe, extractors });
}

/** Orders the rows `shortlist` of `run` by the `similar` recipe's features, which are extracted for them alone. */
export async function rerankShortlist(
  context: WorkspaceContext,
  run: Run,
  example: Example,
  shortlist: readonly number[],
  options: TaskOptions = {},
): Promise<Matches> {
  const fitted = run.result.job === 'similar' ? run.model : await fitSimilarModel(context, run, options);
  // The images may be too small or too plain for any vocabulary.
  const model = fitted.extractors.length > 0 ? fitted : run.model;
  if (shortlist.length === 0) return { order: [], similarities: [] };
  const rows = typeof example === 'number' ? [example, ...shortlist] : shortlist;
  const like = typeof example === 'number' ? 0 : await extractPhotoFeatures(context, example, model, options);
  const subset = { dataset: run.dataset, model, recordIndices: Int32Array.from(takeElements(run.recordIndices, rows)) };
  const method = model.recipe.job === 'similar' && model.recipe.rerank ? 'reranked' : 'model';
  const { order, similarities } = await findSimilar(
    context,
    subset,
    { like, count: shortlist.length, method },
    options,
  );
  return { order: takeElements(rows, order), similarities };
}
