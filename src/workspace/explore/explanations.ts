// Why a model scored one record as it did, and what it makes of one photo.
import { NO_ANNOTATIONS } from '../../dataset/annotations.ts';
import type { Dataset } from '../../dataset/dataset.ts';
import { selectImageEmbeddings } from '../../dataset/embeddings/embeddings.ts';
import type { InputFile } from '../../dataset/import-dataset.ts';
import { rankByScore } from '../../evaluate/ranking.ts';
import { findIndices } from '../../math/arrays.ts';
import { getRow } from '../../math/matrix.ts';
import { listPretrainedModels } from '../../pipeline/presets/pretrained.ts';
import type { Recipe } from '../../pipeline/recipe.ts';
import { getOutputKeys, isJobRun, type ScoredRun, type TaskOptions } from '../../pipeline/run.ts';
import { callEngine, getEngineOptions } from '../engine-calls.ts';
import { getSelectedRuns } from '../history.ts';
import { readDataset } from '../importing.ts';
import { createWeakLabelLookup } from '../metrics/rankings.ts';
import type { WorkspaceContext, WorkspaceCore } from '../store.ts';
import { findSimilar } from './similar-images.ts';

/** The score that one output of a run gave to one of its rows. */
export interface Prediction {
  readonly run: ScoredRun;
  readonly row: number;
  readonly output: number;
  readonly name: string;
}

const MAX_EXPLAINED_CLASSES = 5;
const DEFAULT_INSPECTION_SETTINGS: Pick<Recipe, 'maxSide' | 'features'> = { maxSide: 640, features: [] };

/** The highest score first: every attribute, or the best classes and the record's own. */
export function listPredictions(run: ScoredRun, row: number): Prediction[] {
  const { records, model, result } = run;
  const labelOutput = model.outputs.indexOf(records[row].label ?? '');
  const scores = getRow(result.scores, row);
  return rankByScore(scores.map((score, output) => (Number.isNaN(score) ? Number(output === labelOutput) : score)))
    .filter((output, rank) => result.job === 'attributes' || rank < MAX_EXPLAINED_CLASSES || output === labelOutput)
    .map((output) => ({ run, row, output, name: model.outputs[output] }));
}

/** Looks up the label that a row had in training, as far as it concerns the prediction's output. */
export function createTrainingLabelLookup({ run, output, name }: Prediction): (row: number) => string | undefined {
  const { records, model, annotations } = run;
  if (!isJobRun(run, 'attributes')) return (row) => (records[row].split === 'train' ? records[row].label : undefined);
  const { column, value } = getOutputKeys(model)[output];
  const relevance = annotations.get(column)?.relevance.get(value);
  const getWeakLabel = createWeakLabelLookup(run, output);
  return (row) => {
    const isPositive = relevance?.get(records[row].id) ?? getWeakLabel(row);
    return isPositive === undefined ? undefined : isPositive ? name : `not ${name}`;
  };
}

export function findNearestExamples(core: WorkspaceCore, prediction: Prediction, count: number, options?: TaskOptions) {
  const { run, row } = prediction;
  const getTrainingLabel = createTrainingLabelLookup(prediction);
  const among = findIndices(run.records, (_, other) => getTrainingLabel(other));
  return findSimilar(core, run, { like: row, among, count }, options);
}

/** Explains the image at `path`, by default the record's first. */
export async function explainRecord(
  core: WorkspaceCore,
  { dataset, records, model }: ScoredRun,
  row: number,
  path?: string,
) {
  await core.pretrained.requireModels(listPretrainedModels(model.recipe));
  const imageIndex = Math.max(0, records[row].images.indexOf(path ?? ''));
  const embeddings = selectImageEmbeddings(dataset.embeddings ?? [], records[row].images);
  return core.platform.engine.explain(
    { model, record: records[row], imageIndex, embeddings },
    getEngineOptions(dataset),
  );
}

/** The colours and keypoints of an image, as `recipe` would compute them. */
export function inspectImage(
  core: WorkspaceCore,
  dataset: Dataset,
  path: string,
  { maxSide, features } = DEFAULT_INSPECTION_SETTINGS,
) {
  return core.platform.engine.inspect({ path, maxSide, features }, getEngineOptions(dataset));
}

/** Scores one file with the selected runs' models. Changes no state. */
export async function scorePhoto(context: WorkspaceContext, file: InputFile) {
  const models = getSelectedRuns(context.getProject()).flatMap(({ model }) => (model.targets.length > 0 ? model : []));
  await context.pretrained.requireModels(listPretrainedModels(...models.map(({ recipe }) => recipe)));
  const dataset = await readDataset(context, [file]);
  const runs = await callEngine(context, dataset, {}, (request, engineOptions) =>
    context.platform.engine.apply({ ...request, models, annotations: NO_ANNOTATIONS }, engineOptions),
  );
  return { dataset, runs };
}
