// results.json. It is serialised as a lazy sequence of strings, since it can reach hundreds of megabytes.
import { uniqBy } from 'es-toolkit';
import { type Annotations, getColumnAnnotations } from '../dataset/annotations.ts';
import type { DataRecord } from '../dataset/record.ts';
import { computeRecalls } from '../evaluate/confusion.ts';
import { rankByScore, reorderByAnnotations, toDisplayScore } from '../evaluate/ranking.ts';
import { findIndices, range } from '../math/arrays.ts';
import { getColumn, getRow } from '../math/matrix.ts';
import { evaluateCategories } from '../pipeline/jobs/category-metrics.ts';
import { isCourseRecipe } from '../pipeline/presets.ts';
import { isZeroShotRecipe } from '../pipeline/presets/pretrained.ts';
import { getOutputKeys, isJobRun, type JobRun, type Run, type SimilarResult } from '../pipeline/run.ts';
import { listFilledColumns } from './filled-results.ts';
import { getProvenance } from './provenance.ts';

export const RESULTS_VERSION = 2;

type JsonChunks = Iterable<string>;
/** Pairs, not an object, so that any text can be a name. */
type JsonFields = Iterable<readonly [name: string, value: JsonChunks]>;

const serialiseValue = (value: unknown): JsonChunks => [JSON.stringify(value)];

function* serialiseArray(values: Iterable<unknown>): JsonChunks {
  let separator = '';
  yield '[';
  for (const value of values) {
    yield separator + JSON.stringify(value);
    separator = ',';
  }
  yield ']';
}

function* serialiseObject(fields: JsonFields): JsonChunks {
  let separator = '';
  yield '{';
  for (const [name, value] of fields) {
    yield `${separator}${JSON.stringify(name)}:`;
    yield* value;
    separator = ',\n';
  }
  yield '}';
}

/** An entry for each image of each record in `rowIndices`. An image that several records share is listed once, with the first. */
function* listImageEntries<Fields>(
  records: readonly DataRecord[],
  rowIndices: readonly number[],
  getFields: (rowIndex: number, rank: number) => Fields,
) {
  const listedPaths = new Set<string>();
  for (const [rank, rowIndex] of rowIndices.entries()) {
    const { id, images } = records[rowIndex];
    for (const path of images) {
      if (listedPaths.has(path)) continue;
      listedPaths.add(path);
      yield { path, record: id === path ? undefined : id, ...getFields(rowIndex, rank) };
    }
  }
}

/** `runs` describe one dataset, with a different job each. `annotations` are that dataset's current ones. */
export function serialiseResults(runs: readonly Run[], annotations?: Annotations): Iterable<string> {
  return serialiseObject(listFields(runs, annotations));
}

function* listFields(runs: readonly Run[], annotations?: Annotations): JsonFields {
  const { model, applied, records, dataset, skipped } =
    runs.find(({ result }) => result.job === 'categories') ?? runs[0];
  const items = listImageEntries(records, range(records.length), (rowIndex) => {
    const { text, label, split } = records[rowIndex];
    // Scripts expect `split` to be `train` or `test`.
    return split === 'validation' ? { text, label, validation: true } : { text, label, split };
  });
  yield ['version', serialiseValue(RESULTS_VERSION)];
  yield ['recipe', serialiseValue(model.recipe)];
  yield ['recipes', serialiseValue(runs.map((run) => run.model.recipe))];
  yield ['provenance', serialiseValue(runs.map(getProvenance))];
  const pretrainedModels = runs.flatMap((run) => run.pretrainedModels ?? []);
  yield ['pretrainedModels', serialiseValue(uniqBy(pretrainedModels, ({ id, backend }) => `${id} ${backend}`))];
  yield ['applied', serialiseValue(applied)];
  yield ['notices', serialiseValue([...new Set(runs.flatMap(({ notices }) => notices))])];
  yield ['timings', serialiseValue(runs.flatMap(({ timings }) => timings))];
  yield ['items', serialiseArray([...items].sort((a, b) => (a.path < b.path ? -1 : 1)))];
  yield ['skipped', serialiseArray([...dataset.skipped, ...skipped].map(({ path, reason }) => ({ path, reason })))];
  for (const run of runs) {
    if (isJobRun(run, 'categories')) yield* listCategoryFields(run);
    if (run.result.job === 'similar') yield ['neighbours', serialiseObject(listNeighbourFields(run, run.result))];
    if (isJobRun(run, 'fill')) yield ['filled', serialiseObject(listFilledFields(run, annotations))];
  }
  const rankedRuns = runs.filter(hasRankings);
  if (rankedRuns.length > 0) yield ['rankings', serialiseObject(listRankingFields(rankedRuns))];
}

/** Rankings for hundreds of classes would dominate the file's size, so `classify` lists them only once applied. */
function hasRankings({ result, model, applied }: Run): boolean {
  return (
    result.job === 'attributes' ||
    (result.job === 'categories' && (applied || isCourseRecipe(model.recipe) || isZeroShotRecipe(model.recipe)))
  );
}

/** Every record of an applied run, and otherwise those outside the training set. */
function findListedRows({ records, applied }: Run): number[] {
  return findIndices(records, ({ split }) => applied || split !== 'train');
}

function* listCategoryFields(run: JobRun<'categories'>): JsonFields {
  const { records, model } = run;
  const { scores, scale, variants, evaluated, isNovel } = run.result;
  const [{ predicted }] = variants;
  const bestScores = Float32Array.from(predicted, (outputIndex, rowIndex) => getRow(scores, rowIndex)[outputIndex]);
  const scoredRows = findListedRows(run).filter((rowIndex) => predicted[rowIndex] >= 0);
  const predictions = listImageEntries(records, rankByScore(bestScores, scoredRows), (rowIndex) => ({
    label: model.outputs[predicted[rowIndex]],
    score: toDisplayScore(bestScores[rowIndex], scale),
    outOfDistribution: isNovel && isNovel[rowIndex] === 1,
  }));
  yield ['predictions', serialiseArray(predictions)];

  if (evaluated.length === 0) return;
  const { groundTruth, design, accuracies, splits } = evaluateCategories(run);
  const recalls = computeRecalls(groundTruth, predicted, evaluated, design);
  const classes = model.outputs.flatMap((label, classIndex) => {
    const entry = recalls.get(classIndex);
    return entry
      ? { label, right: entry.right, total: entry.rows.length, recall: entry.recall, interval: entry.interval }
      : [];
  });
  const evaluation = {
    on: design.isCrossValidated ? 'cross-validation' : 'test',
    variants: variants.map(({ name, meanRank }, index) => ({ name, ...accuracies[index], meanRank })),
    splits,
    classes,
  };
  yield ['evaluation', serialiseValue(evaluation)];
}

function* listRankingFields(runs: readonly Run[]): JsonFields {
  const listedNames = new Set<string>();
  // Attributes come first: where a term and a class share a name, the term keeps it.
  for (const run of runs.toSorted((a, b) => a.result.job.localeCompare(b.result.job))) {
    const { result, model, records, annotations } = run;
    if (!('scores' in result)) continue;
    const rankedRows = result.job === 'attributes' ? result.ranked : findListedRows(run);
    for (const [outputIndex, { column, value }] of getOutputKeys(model).entries()) {
      const name = model.outputs[outputIndex];
      if (listedNames.has(name)) continue;
      listedNames.add(name);
      const scores = getColumn(result.scores, outputIndex);
      const relevance = getColumnAnnotations(annotations, column).relevance.get(value);
      const getRelevance = (rowIndex: number) =>
        result.job === 'attributes' ? relevance?.get(records[rowIndex].id) : undefined;
      const ranking = reorderByAnnotations(rankByScore(scores, rankedRows), getRelevance);
      const entries = listImageEntries(records, ranking, (rowIndex) => ({
        score: toDisplayScore(scores[rowIndex], result.scale),
        mark: getRelevance(rowIndex),
      }));
      yield [name, serialiseArray(entries)];
    }
  }
}

function* listFilledFields(run: JobRun<'fill'>, annotations = run.annotations): JsonFields {
  for (const { name, fields, cells } of listFilledColumns(run, annotations)) {
    const values = Object.entries(fields).map(([key, value]) => [key, serialiseValue(value)] as const);
    yield [name, serialiseObject([...values, ['cells', serialiseArray(cells)]])];
  }
}

function* listNeighbourFields({ records }: Run, { count, neighbours, similarities }: SimilarResult): JsonFields {
  const images = listImageEntries(records, range(records.length), (rowIndex) => ({ offset: rowIndex * count }));
  for (const { path, offset } of images) {
    const rowIndices = [...neighbours.subarray(offset, offset + count)];
    const entries = listImageEntries(records, rowIndices, (_, rank) => ({ score: similarities[offset + rank] }));
    // A record that shares this image would make it its own neighbour.
    yield [path, serialiseValue([...entries].filter((entry) => entry.path !== path))];
  }
}
