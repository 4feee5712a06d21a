// The interface of a learner, and the functions that learners share.
import type { z } from 'zod';
import { formatInteger } from '../dataset/limits.ts';
import { argMax, argMaxFloats, findIndices, range, splitIntoChunks, sum, takeElements } from '../math/arrays.ts';
import { createZeroMatrix, getRow, getRows, type Matrix, putRows, takeRows } from '../math/matrix.ts';
import { computeWeightedSums } from '../math/products.ts';
import type { Random } from '../math/random.ts';
import {
  BYTE_ZERO,
  type ByteVectors,
  type Features,
  getFeatureWidth,
  getRowCount,
  type Row,
  takeFeatureRows,
} from '../math/vectors.ts';
import type { Descriptions } from './descriptions.ts';

/** A learner's training data. An output is a class or a term. */
export interface Examples {
  readonly features: Features;
  /** One for each of `features`, for the tuning grids. */
  readonly featureNames?: readonly string[];
  /**
   * examples x outputs: above 0 is positive, below 0 is negative, 0 is unknown. Labels and weak labels have a magnitude
   * of at most 1, and annotations of `ANNOTATED`. Learners that do not weight their examples read only the sign.
   */
  readonly targets: Matrix;
  /** Near-duplicates share a group id, which validation never splits. */
  readonly groups: Int32Array;
  /** Has the same features and outputs. Learners tune on it where it is large enough, and never train on it. */
  readonly validation?: Examples;
  /** For the zero-shot learner: the outputs' names, as classifiers of one feature, and its mean over all the data. */
  readonly descriptions?: Descriptions & { readonly feature: number; readonly centre: Float32Array };
}

export const ANNOTATED = 2;

/** A grid of settings that was evaluated, for display. */
export interface Tuning {
  /** The output that it was tuned for; absent where one choice serves all. */
  readonly output?: number;
  readonly metric: string;
  readonly rows: TuningAxis;
  readonly columns: TuningAxis;
  /** rows x columns, each from 0 to 1. */
  readonly values: readonly (readonly number[])[];
  readonly chosen: readonly [row: number, column: number];
  /** How `chosen` was selected, as a sentence for the user. */
  readonly rule?: string;
  /** Present where the grid was scored on the validation set, and not on held-out training examples. */
  readonly source?: 'validation';
}

interface TuningAxis {
  readonly name: string;
  readonly values: readonly (number | string)[];
}

export interface Fitted<Model> {
  /** Plain data (objects, arrays, typed arrays, finite numbers, strings), so that it can be saved. */
  readonly model: Model;
  readonly tunings?: readonly Tuning[];
  /**
   * examples x outputs, on the scale of `score`: scores by models that were neither trained nor tuned on the example's
   * group. NaN where a learner that samples its examples trained on no row of that group.
   */
  readonly outOfFoldScores?: Matrix;
  /** Returns the fit on a subset of the features, where the learner can derive it without refitting. */
  readonly selectFeatures?: (featureIndices: readonly number[]) => Fitted<Model>;
}

/** Returns the dot product of every row with every row. */
export type MultiplyRows = (vectors: ByteVectors) => Promise<Matrix>;

export interface Learner<Schema extends z.ZodObject, Model> {
  /** Has a literal `kind`, and a default, title and help for each setting. */
  readonly settings: Schema;
  /** With `log-odds`, the sigmoid of a score is a probability. A `margin` only ranks. */
  readonly scale: ScoreScale;
  /** It uses targets of 0 as weak negatives, and samples a large training set itself. See `prepareWeakExamples`. */
  readonly supportsWeakLabels?: boolean;
  /** Optional before `fit`: caches products that `fit` needs, so that other threads can compute them. It changes no result. */
  prepare?(examples: Examples, multiplyRows: MultiplyRows): Promise<void>;
  /** Throws a user-facing error if it does not support the features. */
  fit(examples: Examples, settings: z.output<Schema>, random: Random): Fitted<Model>;
  /** rows x outputs, all finite; higher is more likely. A row's scores do not depend on the other rows. */
  score(model: Model, features: Features): Matrix;
}

export type ScoreScale = 'log-odds' | 'margin';

/** The validation set is kept whole. */
export function takeExamples({ features, targets, groups, ...rest }: Examples, rows: readonly number[]): Examples {
  return {
    ...rest,
    features: takeFeatureRows(features, rows),
    targets: takeRows(targets, rows),
    groups: Int32Array.from(takeElements(groups, rows)),
  };
}

/** A smaller validation set is a noisier guide than folds of the training set. */
const MIN_VALIDATION_EXAMPLE_COUNT = 30;
const MIN_VALIDATION_COUNT_PER_SIGN = 3;

/** Whether one output's validation targets hold enough positives and negatives to tune on. */
export function canTuneOnOutput(targets: ArrayLike<number>): boolean {
  const counts = [1, -1].map((sign) => findIndices(targets, (target) => Math.sign(target) === sign).length);
  return sum(counts) >= MIN_VALIDATION_EXAMPLE_COUNT && Math.min(...counts) >= MIN_VALIDATION_COUNT_PER_SIGN;
}

/** At most `maxRowCount` evenly spaced rows of the validation set. It draws no random number, so nothing else moves. */
export function sampleValidationSet({ validation }: Examples, maxRowCount: number): Examples | undefined {
  if (!validation?.targets.rows) return undefined;
  const rowCount = Math.min(validation.targets.rows, maxRowCount);
  return takeExamples(
    validation,
    range(rowCount).map((index) => Math.floor((index * validation.targets.rows) / rowCount)),
  );
}

/** For a learner that makes one choice for all outputs: the validation set, if it is large enough and covers most. */
export function selectValidationSet(examples: Examples, maxRowCount: number): Examples | undefined {
  const validation = sampleValidationSet(examples, maxRowCount);
  if (!validation) return undefined;
  const { targets } = validation;
  const knownRows = getRows(targets).filter((row) => row.some((target) => target !== 0));
  const coveredOutputs = range(targets.cols).filter((output) => knownRows.some((row) => row[output] > 0));
  return knownRows.length >= MIN_VALIDATION_EXAMPLE_COUNT && coveredOutputs.length > targets.cols / 2
    ? validation
    : undefined;
}

/** `formatRule` gets the name of the data that the grid was scored on. */
export function describeTuningRule(
  isValidation: boolean,
  formatRule: (data: string) => string,
): Pick<Tuning, 'rule' | 'source'> {
  return isValidation
    ? { rule: formatRule('the validation set'), source: 'validation' }
    : { rule: formatRule('held-out training images') };
}

/** For each example, the index of its largest positive target, or -1 where it has none. */
export function getClassIndices(targets: Matrix): Int32Array {
  return Int32Array.from(getRows(targets), (row) => {
    const best = argMaxFloats(row);
    return row[best] > 0 ? best : -1;
  });
}

export function getFeatureNames({ features, featureNames }: Examples): readonly string[] {
  return featureNames ?? features.map((_, index) => `Feature ${index + 1}`);
}

/** The first maximum of a tuning grid, in row-major order. */
export function findBestCell(values: Tuning['values']): Tuning['chosen'] {
  const best = argMax(values.flat());
  return [Math.floor(best / values[0].length), best % values[0].length];
}

/** rows x `outputCount`. Batching bounds the memory of the intermediate matrices in `scoreBatch`. */
export function scoreInBatches(
  features: Features,
  outputCount: number,
  batchSize: number,
  scoreBatch: (batch: Features) => Matrix,
): Matrix {
  const scores = createZeroMatrix(getRowCount(features), outputCount);
  for (const rows of splitIntoChunks(range(scores.rows), batchSize))
    putRows(scores, rows, scoreBatch(takeFeatureRows(features, rows)));
  return scores;
}

/** outputs x the features' width: `computeWeightedSums` of every feature, concatenated. */
export function computeFeatureSums(features: Features, coefficients: Matrix): Matrix {
  const sums = createZeroMatrix(coefficients.cols, getFeatureWidth(features));
  let offset = 0;
  for (const vectors of features) {
    getRows(computeWeightedSums(vectors, coefficients)).forEach((row, output) => getRow(sums, output).set(row, offset));
    offset += vectors.width;
  }
  return sums;
}

function hasNegatives(row: Row): boolean {
  if ('bytes' in row) return row.scale !== 0 && row.bytes.some((byte) => byte < BYTE_ZERO);
  const values = 'indices' in row ? row.values : row;
  for (let index = 0; index < values.length; index++) if (values[index] < 0) return true;
  return false;
}

/** Throws if `features` has a negative value, for a learner that treats them as counts. */
export function validateNonNegativeFeatures(features: Features, learnerName: string, alternative: string): void {
  if (features.some(({ rows }) => rows.some(hasNegatives))) {
    throw new Error(
      `${learnerName} needs counts or histograms, but these features have negative values, as Fisher and VLAD vectors do. ` +
        `Choose a histogram encoding, or use ${alternative}.`,
    );
  }
}

/** Throws above `maxExampleCount`, for a learner whose cost is quadratic in `exampleCount`. */
export function validateExampleCount(exampleCount: number, maxExampleCount: number, learnerName: string): void {
  if (exampleCount > maxExampleCount) {
    throw new Error(
      `${learnerName} compares images pair by pair, so it takes up to ${formatInteger(maxExampleCount)} training images, and here ` +
        `are ${formatInteger(exampleCount)}. Choose the linear SVM or the default learner, which take any number.`,
    );
  }
}
