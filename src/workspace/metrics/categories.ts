// The metrics and rankings of a categories run.
import type { Split } from '../../dataset/record.ts';
import { computeClassMetrics, computeConfusionMatrix, computeRecalls } from '../../evaluate/confusion.ts';
import { rankByScore } from '../../evaluate/ranking.ts';
import { argMax, findIndices } from '../../math/arrays.ts';
import { evaluateCategories } from '../../pipeline/jobs/category-metrics.ts';
import type { JobRun, Variant } from '../../pipeline/run.ts';

export { compareNaturally } from '../../dataset/labels.ts';
export { METRIC_NAMES } from '../../pipeline/jobs/category-metrics.ts';

/** What stands in for the predicted class of an image that is out of distribution. */
export const NOVEL_CLASS_NAME = 'None of these';

export type CategoryMetrics = ReturnType<typeof computeCategoryMetrics>;
export type VariantMetrics = CategoryMetrics['variants'][number];

const metricsByRun = new WeakMap<JobRun<'categories'>, CategoryMetrics>();

/** Computed once for each run. */
export function getCategoryMetrics(run: JobRun<'categories'>): CategoryMetrics {
  const metrics = metricsByRun.get(run) ?? computeCategoryMetrics(run);
  metricsByRun.set(run, metrics);
  return metrics;
}

function computeCategoryMetrics(run: JobRun<'categories'>) {
  const { records, model, result, applied, duplicates } = run;
  const { evaluated } = result;
  const classes = model.outputs;
  const { groundTruth, metric, design, accuracies, splits } = evaluateCategories(run);
  const variants = result.variants.map((variant, index) => {
    const confusion = computeConfusionMatrix(groundTruth, variant.predicted, evaluated, classes.length);
    const recalls = computeRecalls(groundTruth, variant.predicted, evaluated, design);
    const classMetrics = computeClassMetrics(confusion).map((metrics, classIndex) => ({
      ...metrics,
      /** Of the recall. Absent where `support` is 0. */
      interval: recalls.get(classIndex)?.interval,
    }));
    return {
      ...variant,
      ...accuracies[index],
      scores: index === 0 ? result.scores : variant.scores,
      confusion,
      classMetrics,
    };
  });
  const supports = variants[0].classMetrics.map(({ support }) => support);
  const evaluatedClassCount = supports.filter(Boolean).length;
  const majorityClass = argMax(supports);
  const evaluatedRows = new Set(evaluated);
  const isTrainingRow = (row: number) => records[row].split === 'train' && records[row].label !== undefined;
  const isTestedRow = (row: number) => records[row].split !== 'train' && evaluatedRows.has(row);
  return {
    classes,
    groundTruth,
    /** What every `accuracy` and `interval` here measures. */
    metric,
    /** Some of the evaluated rows are training rows, scored out of fold. */
    isCrossValidated: design.isCrossValidated,
    variants,
    /** The first variant's accuracy on each split that has labels. That of `train` is cross-validated. */
    splits,
    evaluatedClassCount,
    majorityClass,
    /** What always predicting `majorityClass` would score. */
    majorityAccuracy: metric === 'accuracy' ? supports[majorityClass] / evaluated.length : 1 / evaluatedClassCount,
    /** The rows that have a prediction and no label. */
    unlabelled: findIndices(records, ({ label }, row) => label === undefined && variants[0].predicted[row] >= 0),
    /** The rows that are out of distribution. */
    novel: findIndices(result.isNovel ?? [], Boolean),
    /** Groups of near-duplicates of which one member trained and another counts in the test metric. */
    leakingDuplicates: applied ? [] : duplicates.filter((rows) => rows.some(isTrainingRow) && rows.some(isTestedRow)),
  };
}

/** The predictions of one variant. Without `scores`, they are ranked by those of the run's own model. */
type Predictions = Pick<Variant, 'predicted' | 'scores'>;

/** Sorts `rows` by the score of their predicted class, highest first. */
function rankByConfidence(
  { result }: JobRun<'categories'>,
  rows: readonly number[],
  { predicted, scores = result.scores }: Predictions = result.variants[0],
): number[] {
  const { data, cols } = scores;
  return rankByScore(
    new Float32Array(predicted).map((output, row) => data[row * cols + output]),
    rows,
  );
}

export interface PredictionFilter {
  readonly trueClass?: string;
  readonly predictedClass?: string;
  /** By default, the evaluated rows. */
  readonly subset?: 'unlabelled' | 'wrong' | 'novel';
  /** Instead of the evaluated rows, the scored rows of this split. */
  readonly split?: Split;
}

/** The matching rows, the most confident first. */
export function findPredictions(
  run: JobRun<'categories'>,
  { trueClass, predictedClass, subset, split }: PredictionFilter,
  predictions: Predictions = run.result.variants[0],
): number[] {
  const { classes, groundTruth, unlabelled, novel } = getCategoryMetrics(run);
  const { predicted } = predictions;
  const { evaluated, scoredRows, isNovel } = run.result;
  const labelledRows = split ? (scoredRows?.[split] ?? []) : evaluated;
  const rows = (subset === 'unlabelled' ? unlabelled : subset === 'novel' ? novel : labelledRows).filter(
    (row) =>
      (trueClass === undefined || classes[groundTruth[row]] === trueClass) &&
      (predictedClass === undefined ||
        (classes[predicted[row]] === predictedClass && !(subset === 'unlabelled' && isNovel?.[row]))) &&
      (subset !== 'wrong' || groundTruth[row] !== predicted[row]),
  );
  return rankByConfidence(run, rows, predictions);
}
