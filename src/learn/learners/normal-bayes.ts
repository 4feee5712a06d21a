/**
 * A Gaussian with a full covariance for each class; the highest density wins. Shrinkage follows Friedman, 1989:
 *
 *   covariance = (1 - a) class's own + a ((1 - b) pooled + b x mean variance x identity)
 */
import { z } from 'zod';
import { formatInteger } from '../../dataset/limits.ts';
import { createFolds } from '../../dataset/folds.ts';
import { argMax, findIndices, mean, range, sum } from '../../math/arrays.ts';
import { stackRows, type Matrix, getRow, getRows, transpose, createZeroMatrix } from '../../math/matrix.ts';
import { addMatrixInPlace } from '../../math/products.ts';
import type { Random } from '../../math/random.ts';
import { multiplyTransposed } from '../../math/tensors.ts';
import { type Features, takeFeatureRows, toMatrix, getFeatureWidth } from '../../math/vectors.ts';
import {
  type Shrinkage,
  type Gaussian,
  fitGaussian,
  computeLogDensities,
  type Moments,
  computeMoments,
  computeScatterMatrix,
  computePreciseWhitener,
} from '../gaussian.ts';
import {
  describeTuningRule,
  getClassIndices,
  type Examples,
  findBestCell,
  type Learner,
  scoreInBatches,
  selectValidationSet,
  takeExamples,
  type Tuning,
} from '../learner.ts';
import { areOutputsExclusive, computeMemberships, computePosteriorLogOdds } from '../posterior.ts';

const MAX_DIMENSIONS = 1024;
/** OpenCV's NormalBayesClassifier clamps its eigenvalues to this minimum. */
const NO_SHRINKAGE: Shrinkage = { covarianceWeight: 1, identityWeight: 0, minVariance: 2 ** -23 };
/** a and b above, strongest first, so that a tie goes to the safer choice. */
const SHARED_FRACTIONS = [1, 0.9, 0.7, 0.5, 0.3, 0.1];
const IDENTITY_FRACTIONS = [0.9, 0.5, 0.1];
const FOLD_COUNT = 3;
const MAX_TUNING_EXAMPLE_COUNT = 3000;
const SCORING_BATCH_SIZE = 2048;
/** The log density of a class without examples. */
const EMPTY_CLASS_LOG_DENSITY = -1e30;

const settings = z
  .object({
    kind: z.literal('normal-bayes'),
    shrinkage: z.enum(['tuned', 'none']).default('tuned').meta({
      title: 'Shrinkage',
      description:
        'Blends each covariance with a shared one, by an amount chosen on the training images. None is the textbook classifier.',
    }),
  })
  .meta({ title: 'Normal Bayes', description: 'One Gaussian for each class, in up to 1,024 dimensions.' });

interface Gaussians {
  /** Turns the shared covariance into the identity. */
  readonly whitener?: Matrix;
  /** Null for a class without examples. */
  readonly classes: readonly (Gaussian | null)[];
  readonly exclusive: boolean;
}

interface NormalBayesModel extends Gaussians {
  readonly shrinkage: Shrinkage;
}

const createShrinkage = (sharedFraction: number): Shrinkage => ({
  covarianceWeight: 1 - sharedFraction,
  identityWeight: sharedFraction,
  minVariance: 0,
});

function computeClassMoments({ features, targets }: Examples, exclusive: boolean): Moments[] {
  const members = getRows(transpose(computeMemberships(targets, exclusive))).map((column) =>
    findIndices(column, Boolean),
  );
  return members.map((rowIndices) => computeMoments(takeFeatureRows(features, rowIndices)));
}

function computePooledCovariance(classes: readonly Moments[]): Matrix {
  const degreesOfFreedom = classes.map(({ count }) => Math.max(count - 1, 0));
  const pooled = createZeroMatrix(classes[0].mean.length, classes[0].mean.length);
  classes.forEach(({ factor }, label) =>
    addMatrixInPlace(pooled, computeScatterMatrix(factor), degreesOfFreedom[label] / (sum(degreesOfFreedom) || 1)),
  );
  return pooled;
}

function computeSharedWhitener(pooled: Matrix, identityFraction: number): Matrix {
  const variance = mean(range(pooled.rows).map((axis) => getRow(pooled, axis)[axis])) || 1;
  const shared = addMatrixInPlace(createZeroMatrix(pooled.rows, pooled.cols), pooled, 1 - identityFraction);
  getRows(shared).forEach((row, axis) => (row[axis] += identityFraction * variance));
  return computePreciseWhitener(shared);
}

function fitGaussians(moments: readonly Moments[], exclusive: boolean, whitener?: Matrix): Gaussians {
  const classes = moments.map((classMoment) => (classMoment.count > 0 ? fitGaussian(classMoment, whitener) : null));
  return { ...(whitener && { whitener }), classes, exclusive };
}

function scoreShrinkages(
  { whitener, classes, exclusive }: Gaussians,
  features: Features,
  shrinkages: readonly Shrinkage[],
): Matrix[] {
  const points = whitener ? multiplyTransposed(toMatrix(features), whitener) : toMatrix(features);
  const emptyClassDensities = shrinkages.map(() => new Float32Array(points.rows).fill(EMPTY_CLASS_LOG_DENSITY));
  const byClass = classes.map((gaussian) =>
    gaussian ? computeLogDensities(gaussian, points, shrinkages) : emptyClassDensities,
  );
  return shrinkages.map((_, index) =>
    computePosteriorLogOdds(transpose(stackRows(byClass.map((densities) => densities[index]))), exclusive),
  );
}

/** Over the examples where the outputs are exclusive, and otherwise over the known targets. */
function computeAccuracy(scores: Matrix, targets: Matrix, exclusive: boolean): number {
  const outcomes = exclusive
    ? getRows(scores).map((row, rowIndex) => getRow(targets, rowIndex)[argMax(row)])
    : Array.from(targets.data, (target, index) => target * (scores.data[index] > 0 ? 1 : -1));
  return outcomes.filter((outcome) => outcome > 0).length / (outcomes.filter(Boolean).length || 1);
}

function createExampleFolds(allExamples: Examples, random: Random): { train: Examples; test: Examples }[] {
  const examples = takeExamples(allExamples, random.shuffle(range(allExamples.targets.rows), MAX_TUNING_EXAMPLE_COUNT));
  return createFolds(getClassIndices(examples.targets), examples.groups, FOLD_COUNT, random).map(({ train, test }) => ({
    train: takeExamples(examples, train),
    test: takeExamples(examples, test),
  }));
}

function tuneShrinkage(examples: Examples, exclusive: boolean, random: Random): Tuning {
  const validation = selectValidationSet(examples, MAX_TUNING_EXAMPLE_COUNT);
  const folds = validation ? [{ train: examples, test: validation }] : createExampleFolds(examples, random);
  const values = SHARED_FRACTIONS.map(() => IDENTITY_FRACTIONS.map(() => 0));
  for (const { train, test } of folds) {
    const moments = computeClassMoments(train, exclusive);
    const pooled = computePooledCovariance(moments);
    const { features, targets } = test;
    IDENTITY_FRACTIONS.forEach((fraction, column) => {
      const gaussians = fitGaussians(moments, exclusive, computeSharedWhitener(pooled, fraction));
      scoreShrinkages(gaussians, features, SHARED_FRACTIONS.map(createShrinkage)).forEach((scores, row) => {
        values[row][column] += computeAccuracy(scores, targets, exclusive) / folds.length;
      });
    });
  }
  return {
    metric: validation ? 'Validation accuracy' : 'Cross-validated accuracy',
    rows: { name: 'Shrinkage', values: SHARED_FRACTIONS },
    columns: { name: 'Identity share', values: IDENTITY_FRACTIONS },
    values,
    chosen: findBestCell(values),
    ...describeTuningRule(
      validation !== undefined,
      (data) =>
        `The highest accuracy on ${data} wins. A tie goes to the most shrinkage, then the largest identity share.`,
    ),
  };
}

export const normalBayes: Learner<typeof settings, NormalBayesModel> = {
  settings,
  scale: 'log-odds',

  fit(examples, { shrinkage }, random) {
    const width = getFeatureWidth(examples.features);
    if (width === 0 || width > MAX_DIMENSIONS) {
      throw new Error(
        `Normal Bayes estimates a covariance for every pair of dimensions, so it takes from 1 to 1,024, and these features ` +
          `have ${formatInteger(width)}. Choose fewer features or a smaller vocabulary, or use the linear SVM.`,
      );
    }
    const exclusive = areOutputsExclusive(examples.targets);
    const moments = computeClassMoments(examples, exclusive);
    if (shrinkage === 'none') return { model: { ...fitGaussians(moments, exclusive), shrinkage: NO_SHRINKAGE } };
    const tuning = tuneShrinkage(examples, exclusive, random);
    const [row, column] = tuning.chosen;
    const gaussians = fitGaussians(
      moments,
      exclusive,
      computeSharedWhitener(computePooledCovariance(moments), IDENTITY_FRACTIONS[column]),
    );
    return { model: { ...gaussians, shrinkage: createShrinkage(SHARED_FRACTIONS[row]) }, tunings: [tuning] };
  },

  score: (model, features) =>
    scoreInBatches(
      features,
      model.classes.length / (model.exclusive ? 1 : 2),
      SCORING_BATCH_SIZE,
      (batch) => scoreShrinkages(model, batch, [model.shrinkage])[0],
    ),
};
