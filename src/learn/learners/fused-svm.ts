/**
 * Linear SVMs on each feature separately, combined by cross-validated weights (stacking, Wolpert 1992). An
 * uninformative feature gets no weight. A row without text is scored by second weights, fitted without the text.
 * Each fold's out-of-fold scores use a cost and weights that were chosen without it. With many classes, a
 * closed-form discriminant replaces each feature's SVMs.
 */
import { z } from 'zod';
import { argMax, range, splitIntoChunks, sum, takeElements } from '../../math/arrays.ts';
import { createZeroMatrix, type Matrix, putRows } from '../../math/matrix.ts';
import { takeFeatureRows, type Vectors } from '../../math/vectors.ts';
import {
  describeTuningRule,
  type Fitted,
  getClassIndices,
  getFeatureNames,
  type Learner,
  scoreInBatches,
  selectValidationSet,
  type Tuning,
} from '../learner.ts';
import { fitDiscriminantFeature } from '../discriminant/discriminant-fit.ts';
import { computeDiscriminantMargins, type Discriminant } from '../discriminant/discriminant.ts';
import { computeMargins, type Hyperplanes } from '../svm/dual-descent.ts';
import { type FeatureFit, findExampleRows, fitFeature, type TuningMode } from '../svm/feature-fit.ts';
import { fitFusions, fuseMargins, type Fusions, takeFeatures, type TrainingData } from '../svm/feature-fusion.ts';
import { createNestedFolds, type NestedFolds } from '../svm/nested-folds.ts';
import { MAX_GRAM_SIZE, prepareSampleGram } from '../svm/gram.ts';

/** An inner split omits two folds. */
const MIN_FOLD_COUNT = 3;
const MANY_CLASS_COUNT = 50;
/** Of the mean class. */
const MAX_SMALL_CLASS_SIZE = 30;
const MAX_SVM_CLASS_COUNT = 300;
/** With fewer groups to hold out, tuning adds more variance than it removes bias. */
const MIN_NESTED_GROUP_COUNT = 20;
/** Limits the rows x classes that are scored at a time. */
const MAX_BATCH_MARGIN_COUNT = 500_000;

const settings = z
  .object({
    kind: z.literal('fused-svm'),
    costs: z.array(z.number().positive()).min(1).max(12).default([1, 8]).meta({
      title: 'Values of C',
      description:
        'Each feature gets the one that cross-validates best. Lower values forgive wrong labels. Hundreds of classes need none.',
    }),
    folds: z.int().min(2).max(10).default(5).meta({
      title: 'Folds',
      description:
        'Parts that the training images are cut into for cross-validation. At least 3 are used, and with many classes often only 3.',
    }),
    balance: z.number().min(0).max(1).default(0.5).meta({
      title: 'Class balance',
      description: 'At 0 every image counts the same; at 1 every class does, however rare.',
    }),
  })
  .meta({
    title: 'Fused linear SVMs',
    description: 'A linear SVM for each feature, weighted by validation into calibrated probabilities.',
  });

type FeatureModel = Hyperplanes | Discriminant;

interface FusedSvmModel extends Fusions {
  /** For each feature. */
  readonly hyperplanes: readonly FeatureModel[];
}

const getBatchSize = (classCount: number) => Math.ceil(MAX_BATCH_MARGIN_COUNT / classCount);

function combineFits(data: TrainingData, fits: readonly FeatureFit<FeatureModel>[]): Fitted<FusedSvmModel> {
  const { classes, classWeights, outerSplits } = data.folds;
  const outOfFoldScores = createZeroMatrix(classes.length, classWeights.length);
  outerSplits.forEach(({ testRows }, fold) => {
    const margins = fits.map(({ nestedMargins, outerMargins }) => nestedMargins?.[fold].outer ?? outerMargins[fold]);
    const fusions = fitFusions(data, fits, fold);
    for (const indices of splitIntoChunks(range(testRows.length), getBatchSize(classWeights.length))) {
      const rows = takeElements(testRows, indices);
      const batchMargins = margins.map((getMargins) => getMargins(indices));
      putRows(outOfFoldScores, rows, fuseMargins(fusions, takeFeatureRows(data.features, rows), batchMargins));
    }
  });
  return {
    model: { hyperplanes: fits.map(({ model }) => model), ...fitFusions(data, fits) },
    outOfFoldScores,
    selectFeatures: (featureIndices) =>
      combineFits(takeFeatures(data, featureIndices), takeElements(fits, featureIndices)),
  };
}

/**
 * Every fold costs one SVM for each class. More folds give a rare class nothing more to train on, and on thousands of
 * examples they hardly change the model.
 */
function selectFoldCount({ classes, classCount }: { classes: Int32Array; classCount: number }, requestedCount: number) {
  const classSizes = new Int32Array(classCount);
  for (const output of classes) if (output >= 0) classSizes[output]++;
  const isLongTailed = classCount > MANY_CLASS_COUNT && classSizes.sort()[classCount >> 1] <= MIN_FOLD_COUNT;
  const isCostly =
    classCount > MANY_CLASS_COUNT && sum(classSizes) > MAX_GRAM_SIZE && !needsClosedForm(classes, classCount);
  return isLongTailed || isCostly ? MIN_FOLD_COUNT : Math.max(requestedCount, MIN_FOLD_COUNT);
}

/**
 * The SVMs take time in proportion to examples x classes, for every fold. Discriminants are as accurate on small classes,
 * but less so on large ones, which tend to have several modes.
 */
function needsClosedForm(classes: Int32Array, classCount: number): boolean {
  const exampleCount = classes.filter((output) => output >= 0).length;
  const hasSmallClasses = classCount > MANY_CLASS_COUNT && exampleCount <= MAX_SMALL_CLASS_SIZE * classCount;
  return exampleCount > MAX_GRAM_SIZE && (hasSmallClasses || classCount > MAX_SVM_CLASS_COUNT);
}

function computeFeatureMargins(model: FeatureModel, vectors: Vectors): Matrix {
  return 'subspace' in model ? computeDiscriminantMargins(model, vectors) : computeMargins(model, [vectors]);
}

function selectTuningMode({ classes, fullSplit: { groupCounts } }: NestedFolds): TuningMode {
  if (classes.filter((output) => output >= 0).length > MAX_GRAM_SIZE) return 'sampled';
  // A class of one or two groups leaves too little for both the training and the test rows of an inner split.
  return sum(groupCounts.filter((count) => count > 2)) < MIN_NESTED_GROUP_COUNT ? 'fixed' : 'nested';
}

export const fusedSvm: Learner<typeof settings, FusedSvmModel> = {
  settings,
  scale: 'log-odds',

  async prepare({ features, targets }, multiplyRows) {
    const classes = getClassIndices(targets);
    if (needsClosedForm(classes, targets.cols)) return;
    // One at a time, because the pool gets a copy of the vectors.
    for (const vectors of features) await prepareSampleGram(vectors, findExampleRows(vectors, classes), multiplyRows);
  },

  fit(examples, { costs, folds: foldCount, balance }, random) {
    const { features, targets, groups } = examples;
    if (targets.cols < 2)
      throw new Error(
        `Fused linear SVMs choose between two or more classes, but got ${targets.cols}. Add one, or pick another learner.`,
      );
    const problem = { classes: getClassIndices(targets), groups, classCount: targets.cols };
    const folds = createNestedFolds(problem, selectFoldCount(problem, foldCount), balance, random);
    const validationSet = selectValidationSet(examples, MAX_GRAM_SIZE);
    const validation = validationSet && {
      features: validationSet.features,
      classes: getClassIndices(validationSet.targets),
    };
    const mode = validation ? 'validation' : selectTuningMode(folds);
    const isClosedForm = needsClosedForm(problem.classes, targets.cols);
    const fits = features.map((vectors, feature) => {
      const featureValidation = validation && { vectors: validation.features[feature], classes: validation.classes };
      const options = { folds, costs, mode, validation: featureValidation };
      return isClosedForm ? fitDiscriminantFeature(vectors, options) : fitFeature(vectors, options, random);
    });
    const tunings = fits.map(({ likelihoods }, feature): Tuning => ({
      metric: 'Typical probability of the true class',
      rows: { name: 'Feature', values: [getFeatureNames(examples)[feature]] },
      columns: { name: 'C', values: costs },
      values: [likelihoods],
      chosen: [0, argMax(likelihoods)],
      ...describeTuningRule(
        mode === 'validation',
        (data) => `Each feature takes the C with the highest score on ${data}. A tie goes to the first listed.`,
      ),
    }));
    return {
      ...combineFits({ features, folds, mode, validation }, fits),
      tunings: mode === 'fixed' || isClosedForm ? [] : tunings,
    };
  },

  score(model, features) {
    const classCount = model.fusionWithText.biases.length;
    return scoreInBatches(features, classCount, getBatchSize(classCount), (batch) => {
      const margins = batch.map((vectors, feature) => computeFeatureMargins(model.hyperplanes[feature], vectors));
      return fuseMargins(model, batch, margins);
    });
  },
};
