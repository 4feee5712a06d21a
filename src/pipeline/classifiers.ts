// The learners, and fitting and scoring with whichever one a recipe names.
import type { z } from 'zod';
import { createFolds } from '../dataset/folds.ts';
import { type Examples, type Fitted, getClassIndices, type Learner, takeExamples } from '../learn/learner.ts';
import { fusedSvm } from '../learn/learners/fused-svm.ts';
import { kernelRidge } from '../learn/learners/kernel-ridge.ts';
import { kernelSvm } from '../learn/learners/kernel-svm.ts';
import { linearSvm } from '../learn/learners/linear-svm.ts';
import { naiveBayes } from '../learn/learners/naive-bayes.ts';
import { nearestNeighbours } from '../learn/learners/nearest-neighbours.ts';
import { normalBayes } from '../learn/learners/normal-bayes.ts';
import { zeroShot } from '../learn/learners/zero-shot.ts';
import { sum } from '../math/arrays.ts';
import { createZeroMatrix, getRow, getRows, type Matrix, putRows } from '../math/matrix.ts';
import { createRandom } from '../math/random.ts';
import { type Features, getRowCount, takeFeatureRows } from '../math/vectors.ts';
import { createSettingsUnion, findByKind } from './settings-union.ts';

const LEARNERS = [fusedSvm, kernelRidge, linearSvm, kernelSvm, naiveBayes, normalBayes, nearestNeighbours, zeroShot];
const FOLD_COUNT = 5;

export const learnerSettings = createSettingsUnion(LEARNERS).meta({
  title: 'Learner',
  description: 'What learns the labels from the features.',
});
export type LearnerSettings = z.output<typeof learnerSettings>;

type LearnerClassifier<L> =
  L extends Learner<infer Schema, infer Model>
    ? { readonly kind: z.output<Schema>['kind']; readonly model: Model }
    : never;

/** A fitted model with the name of its learner. A run that was opened from a table of predictions has `none`. */
export type Classifier = LearnerClassifier<(typeof LEARNERS)[number]> | { readonly kind: 'none'; readonly model: null };

export function getLearner({ kind }: { readonly kind: string }): Learner<z.ZodObject, unknown> {
  return findByKind(LEARNERS, kind);
}

export function fitClassifier(examples: Examples, settings: LearnerSettings, seed: number): Fitted<Classifier> {
  const addKind = ({ model, selectFeatures, ...rest }: Fitted<unknown>): Fitted<Classifier> => ({
    ...rest,
    model: { kind: settings.kind, model } as Classifier,
    selectFeatures: selectFeatures && ((featureIndices) => addKind(selectFeatures(featureIndices))),
  });
  return addKind(getLearner(settings).fit(examples, settings, createRandom(seed)));
}

export function scoreClassifier(classifier: Classifier, features: Features): Matrix {
  return getLearner(classifier).score(classifier.model, features);
}

export function concatenateColumns(matrices: readonly Matrix[], rowCount: number): Matrix {
  const result = createZeroMatrix(rowCount, sum(matrices.map(({ cols }) => cols)));
  let offset = 0;
  for (const matrix of matrices) {
    getRows(matrix).forEach((row, rowIndex) => getRow(result, rowIndex).set(row, offset));
    offset += matrix.cols;
  }
  return result;
}

/** rows x the outputs of all `targets`. */
export function scoreModel(
  { targets }: { readonly targets: readonly { readonly classifier: Classifier }[] },
  features: Features,
): Matrix {
  const scores = targets.map(({ classifier }) => scoreClassifier(classifier, features));
  return concatenateColumns(scores, getRowCount(features));
}

/** examples x outputs: the scores of each example's `features`, from a model that saw no member of its group. */
export function crossValidate(
  examples: Examples,
  learner: LearnerSettings,
  seed: number,
  features = examples.features,
): Matrix {
  const { targets, groups } = examples;
  const scores = createZeroMatrix(targets.rows, targets.cols);
  for (const { train, test } of createFolds(getClassIndices(targets), groups, FOLD_COUNT, createRandom(seed))) {
    const { model } = fitClassifier(takeExamples(examples, train), learner, seed);
    putRows(scores, test, scoreClassifier(model, takeFeatureRows(features, test)));
  }
  return scores;
}
