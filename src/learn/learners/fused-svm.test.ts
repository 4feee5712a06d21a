import { expect, test } from 'vitest';
import { argMax, findIndices, mean, range, sigmoid, sum } from '../../math/arrays.ts';
import { stackRows, getRow, getRows } from '../../math/matrix.ts';
import { createRandom } from '../../math/random.ts';
import { toMatrix } from '../../math/vectors.ts';
import {
  computeExampleAccuracy,
  toSparseVectors,
  toDenseVectors,
  fitWith,
  createHistogramExamples,
  createLabelledExamples,
} from '../../testing/examples.ts';
import { takeExamples } from '../learner.ts';
import { fusedSvm } from './fused-svm.ts';

const createOverlappingExamples = (seed, count) => createHistogramExamples(seed, { count, contrast: 0.6 });

function createExamplesWithText(seed, count, contrast, hasText = () => true) {
  const examples = createOverlappingExamples(seed, count);
  const text = getRows(toMatrix(createHistogramExamples(seed + 50, { count, contrast }).features));
  const rows = text.map((row, rowIndex) => row.map((value) => (hasText(rowIndex) ? value : 0)));
  return { ...examples, features: [...examples.features, toSparseVectors(stackRows(rows))] };
}

test.each([600, 4000])(
  'its probabilities are calibrated, and its out-of-fold accuracy unbiased, on %d examples',
  (count) => {
    const [train, testExamples] = [createOverlappingExamples(1, count), createOverlappingExamples(2, 3000)];
    const { model, outOfFoldScores: heldOutScores } = fitWith(fusedSvm, train);
    const scores = fusedSvm.score(model, testExamples.features);
    const accuracy = computeExampleAccuracy(scores, testExamples);
    expect(accuracy).toBeGreaterThan(0.62);
    expect(Math.abs(mean(getRows(scores).map((row) => sigmoid(row[argMax(row)]))) - accuracy)).toBeLessThan(0.04);
    expect(Math.abs(computeExampleAccuracy(heldOutScores, train) - accuracy)).toBeLessThan(0.05);
    expect(sum(getRow(scores, 0).map(sigmoid))).toBeCloseTo(1, 4);
  },
);

test('informative text raises the accuracy, and random text does not lower it', () => {
  const computeTextGain = (contrast) => {
    const { model, selectFeatures } = fitWith(fusedSvm, createExamplesWithText(1, 600, contrast));
    const testExamples = createExamplesWithText(2, 3000, contrast);
    return (
      computeExampleAccuracy(fusedSvm.score(model, testExamples.features), testExamples) -
      computeExampleAccuracy(fusedSvm.score(selectFeatures([0]).model, [testExamples.features[0]]), testExamples)
    );
  };
  expect(computeTextGain(0.6)).toBeGreaterThan(0.08);
  expect(computeTextGain(0)).toBeGreaterThan(-0.01);
});

test('a row without text gets the scores of the image features alone', () => {
  const { model, selectFeatures } = fitWith(
    fusedSvm,
    createExamplesWithText(1, 300, 5, (rowIndex) => rowIndex % 4 > 0),
  );
  const { features } = createExamplesWithText(2, 30, 5, () => false);
  expect(fusedSvm.score(model, features)).toEqual(fusedSvm.score(selectFeatures([0]).model, [features[0]]));
});

test('duplicates of an example do not leak into its out-of-fold score', () => {
  const random = createRandom(1);
  const originals = range(80).map(() => range(200).map(() => random.float() - 0.5));
  const originalIndices = range(320).map((rowIndex) => rowIndex % 80);
  const examples = {
    ...createLabelledExamples(
      originalIndices.map((index) => originals[index]),
      originalIndices.map((index) => index % 2),
      2,
    ),
    groups: Int32Array.from(originalIndices),
  };
  expect(computeExampleAccuracy(fitWith(fusedSvm, examples).outOfFoldScores, examples)).toBeLessThan(0.65);
});

test('names each tuning grid after its feature', () => {
  const { tunings } = fitWith(fusedSvm, { ...createExamplesWithText(1, 60, 1), featureNames: ['colour', 'words'] });
  expect(tunings.map(({ rows }) => rows.values)).toEqual([['colour'], ['words']]);
});

test('balance raises the recall of a rare class', () => {
  const train = takeExamples(
    createOverlappingExamples(1, 900),
    findIndices(range(900), (rowIndex) => rowIndex % 3 > 0 || rowIndex < 60),
  );
  const testExamples = takeExamples(
    createOverlappingExamples(2, 900),
    findIndices(range(900), (rowIndex) => rowIndex % 3 === 0),
  );
  const computeRecall = (balance) =>
    computeExampleAccuracy(
      fusedSvm.score(fitWith(fusedSvm, train, { balance }).model, testExamples.features),
      testExamples,
    );
  expect(computeRecall(0.5)).toBeGreaterThan(computeRecall(0) + 0.1);
  expect(computeRecall(1)).toBeGreaterThan(0.5);
});

test('one example per class separates the classes, with moderate probabilities', () => {
  const examples = createLabelledExamples(
    [
      [1, 0],
      [0, 1],
    ],
    [0, 1],
    2,
  );
  const scores = fusedSvm.score(fitWith(fusedSvm, examples).model, [
    toDenseVectors(
      stackRows([
        [0.9, 0.1],
        [0.2, 0.8],
      ]),
    ),
  ]);
  expect(getRows(scores).map(argMax)).toEqual([0, 1]);
  expect(sigmoid(scores.data[0])).toBeLessThan(0.95);
});
