import type { DataRecord } from '../dataset/record.ts';
import { mean, range, sum } from '../math/arrays.ts';
import { computeEffectiveSize, computeWilsonInterval, type Interval } from './interval.ts';

/** Each record's label as an index into `classes`, or -1 where it has none of them. */
export function encodeLabels(records: readonly Pick<DataRecord, 'label'>[], classes: readonly string[]): Int32Array {
  const indices = new Map<string | undefined, number>(classes.map((name, index) => [name, index]));
  return new Int32Array(records.map(({ label }) => indices.get(label) ?? -1));
}

/** How the evaluated rows depend on each other. */
export interface SampleDesign {
  /** By row. By default, each row is a group of its own. */
  readonly groups?: ArrayLike<number>;
  /** Some of the predictions are out of fold. */
  readonly isCrossValidated?: boolean;
}

/**
 * Each fold's test rows train the other folds, so their errors are correlated, and a binomial interval is too narrow
 * (Bates, Hastie and Tibshirani 2024). On small sets with random labels, it covers 92% of the time without this factor.
 */
export const CROSS_VALIDATION_VARIANCE_FACTOR = 1.25;
/** Of the largest class's size to the smallest's. */
const MIN_IMBALANCE_RATIO = 3;

/** Classes of size 0 are ignored. */
export function isImbalanced(classSizes: readonly number[]): boolean {
  const sizes = classSizes.filter(Boolean);
  return sizes.length > 1 && Math.max(...sizes) >= MIN_IMBALANCE_RATIO * Math.min(...sizes);
}

/** The number of `rows` in each class. */
export function countClasses(groundTruth: ArrayLike<number>, rows: readonly number[], classCount: number): number[] {
  const counts = range(classCount).fill(0);
  for (const row of rows) if (groundTruth[row] >= 0) counts[groundTruth[row]]++;
  return counts;
}

function computeInterval(
  proportion: number,
  rows: readonly number[],
  { groups, isCrossValidated }: SampleDesign,
  getWeight?: (row: number) => number,
): Interval {
  const size =
    computeEffectiveSize(rows, groups, getWeight) / (isCrossValidated ? CROSS_VALIDATION_VARIANCE_FACTOR : 1);
  return computeWilsonInterval(proportion * size, size);
}

/** `results.json` has these properties under the same names. */
export interface Accuracy {
  /** What `accuracy` and `interval` measure. */
  readonly metric: 'accuracy' | 'balanced-accuracy';
  readonly accuracy: number;
  readonly interval: Interval;
  readonly right: number;
  readonly total: number;
  readonly groupCount: number;
  /** `right` / `total` */
  readonly plainAccuracy: number;
  /** The mean recall of the classes that were evaluated. */
  readonly balancedAccuracy: number;
  /** The mean F1 of the classes that are among the labels or the predictions, as in scikit-learn. */
  readonly macroF1: number;
}

/** The harmonic mean of precision and recall. It is 0 if nothing is right, and NaN if the class never occurs. */
const computeF1 = (right: number, support: number, predictedCount: number) => (2 * right) / (support + predictedCount);

/** For each true class among `evaluated`: its rows, the fraction of them that are right, and its interval. */
export function computeRecalls(
  groundTruth: Int32Array,
  predicted: Int32Array,
  evaluated: readonly number[],
  design: SampleDesign = {},
) {
  const recalls = Array.from(
    Map.groupBy(evaluated, (row) => groundTruth[row]),
    ([classIndex, rows]) => {
      const right = rows.filter((row) => classIndex >= 0 && predicted[row] === classIndex).length;
      const recall = right / rows.length;
      return [classIndex, { rows, right, recall, interval: computeInterval(recall, rows, design) }] as const;
    },
  );
  return new Map(recalls);
}

/** A record whose true class is not an output of the model counts as an error. */
export function computeAccuracy(
  groundTruth: Int32Array,
  predicted: Int32Array,
  evaluated: readonly number[],
  design: SampleDesign = {},
  metric: Accuracy['metric'] = 'accuracy',
): Accuracy {
  const recallsByClass = computeRecalls(groundTruth, predicted, evaluated, design);
  const recalls = [...recallsByClass.values()];
  const [right, total] = [sum(recalls.map((entry) => entry.right)), evaluated.length];
  const [plainAccuracy, balancedAccuracy] = [right / total, mean(recalls.map(({ recall }) => recall))];
  const groupCount = new Set(evaluated.map((row) => design.groups?.[row] ?? row)).size;
  const rowsByPrediction = Map.groupBy(evaluated, (row) => predicted[row]);
  const f1Scores = [...new Set([...recallsByClass.keys(), ...rowsByPrediction.keys()])]
    .filter((classIndex) => classIndex >= 0)
    .map((classIndex) => {
      const entry = recallsByClass.get(classIndex);
      return computeF1(entry?.right ?? 0, entry?.rows.length ?? 0, rowsByPrediction.get(classIndex)?.length ?? 0);
    });
  const common = { metric, right, total, groupCount, plainAccuracy, balancedAccuracy, macroF1: mean(f1Scores) };
  if (metric === 'accuracy' || total === 0)
    return { ...common, accuracy: plainAccuracy, interval: computeInterval(plainAccuracy, evaluated, design) };

  // The pooled interval is too narrow where one rare class holds all the errors, and the combination of the classes'
  // own intervals (Zou and Donner 2008) where there are many tiny classes. Each end is the wider of the two.
  const getWeight = (row: number) => 1 / (recallsByClass.get(groundTruth[row])?.rows.length ?? 1);
  const pooled = computeInterval(balancedAccuracy, evaluated, design, getWeight);
  const combineMargins = (end: keyof Interval) =>
    Math.hypot(...recalls.map(({ recall, interval }) => interval[end] - recall)) / recalls.length;
  const interval = {
    low: Math.min(pooled.low, balancedAccuracy - combineMargins('low')),
    high: Math.max(pooled.high, balancedAccuracy + combineMargins('high')),
  };
  return { ...common, accuracy: balancedAccuracy, interval };
}

/** counts[true class][predicted class] */
type ConfusionMatrix = readonly Int32Array[];

export function computeConfusionMatrix(
  groundTruth: Int32Array,
  predicted: Int32Array,
  evaluated: readonly number[],
  classCount: number,
): ConfusionMatrix {
  const counts = range(classCount).map(() => new Int32Array(classCount));
  for (const index of evaluated)
    if (groundTruth[index] >= 0 && predicted[index] >= 0) counts[groundTruth[index]][predicted[index]]++;
  return counts;
}

interface ClassMetrics {
  /** The number of records whose true class it is. */
  readonly support: number;
  /** NaN where no record was predicted as the class. */
  readonly precision: number;
  /** NaN where `support` is 0. */
  readonly recall: number;
  readonly f1: number;
}

export function computeClassMetrics(confusion: ConfusionMatrix): ClassMetrics[] {
  const predictedCounts = new Int32Array(confusion.length);
  for (const row of confusion)
    for (let column = 0; column < row.length; column++) predictedCounts[column] += row[column];
  return confusion.map((row, index) => {
    const [support, predictedCount] = [sum(row), predictedCounts[index]];
    return {
      support,
      precision: row[index] / predictedCount,
      recall: row[index] / support,
      f1: computeF1(row[index], support, predictedCount),
    };
  });
}
