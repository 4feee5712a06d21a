import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { argMax, findIndices, mean, range, sigmoid, sum } from '../../math/arrays.ts';
import { getColumn, getRows, stackRows } from '../../math/matrix.ts';
import { computeExampleAccuracy, createClusterExamples, fitWith } from '../../testing/examples.ts';
import { getClassIndices } from '../learner.ts';
import { fusedSvm } from './fused-svm.ts';
import { kernelRidge } from './kernel-ridge.ts';

/** Many small features give tuning many opportunities to overfit. */
const widths = [12, 12, 12, 12, 12];

function computeBalancedAccuracy(scores, { targets }) {
  const classes = getClassIndices(targets);
  const predictions = getRows(scores).map(argMax);
  const recalls = [...Map.groupBy(range(classes.length), (row) => classes[row]).values()].map((rows) =>
    mean(rows.map((row) => Number(predictions[row] === classes[row]))),
  );
  return mean(recalls);
}

/** The area under the ROC curve. */
function computeAuc(scores, targets) {
  const [positives, negatives] = [1, -1].map((sign) => scores.filter((_, row) => Math.sign(targets[row]) === sign));
  return mean(positives.map((positive) => mean(negatives.map((negative) => (1 + Math.sign(positive - negative)) / 2))));
}

/** Fails if the mean of `values` is more than 3.5 standard errors from `expected`. */
function expectUnbiased(values, expected) {
  const centre = mean(values);
  const standardError = Math.sqrt(mean(values.map((value) => (value - centre) ** 2)) / (values.length - 1));
  expect(Math.abs(centre - expected)).toBeLessThanOrEqual(3.5 * standardError + 0.002);
}

test('the fused SVM scores random labels at chance, at any size, class count, imbalance and grouping', async () => {
  const classSizesArbitrary = fc.array(fc.integer({ min: 2, max: 25 }), { minLength: 2, maxLength: 6 });
  await fc.assert(
    fc.property(classSizesArbitrary, fc.integer({ min: 1, max: 3 }), fc.nat(1e6), (classSizes, maxGroupSize, seed) => {
      const accuracies = range(Math.ceil(800 / sum(classSizes))).map((trial) => {
        const examples = createClusterExamples(1, seed + trial, { classSizes, separation: 0, widths, maxGroupSize });
        const { outOfFoldScores, selectFeatures } = fitWith(fusedSvm, examples);
        const scores = trial % 2 === 0 ? outOfFoldScores : selectFeatures([0, 1, 2]).outOfFoldScores;
        return computeBalancedAccuracy(scores, examples);
      });
      expectUnbiased(accuracies, 1 / classSizes.length);
    }),
    {
      seed: 18,
      numRuns: 8,
      endOnFailure: true,
      examples: [
        [[5, 5], 1, 0],
        [[15, 15], 1, 0],
        [[2, 9], 2, 0],
      ],
    },
  );
}, 60_000);

test('a class with one group is never predicted for that group, and its scores are finite', () => {
  const examples = createClusterExamples(1, 1, { classSizes: [1, 20, 20], separation: 1, maxGroupSize: 3 });
  const { outOfFoldScores } = fitWith(fusedSvm, examples);
  expect(outOfFoldScores.data.every(Number.isFinite)).toBe(true);
  const rows = findIndices(getClassIndices(examples.targets), (output) => output === 0);
  expect(Math.max(...rows.map((row) => getColumn(outOfFoldScores, 0)[row]))).toBeLessThan(-10);
});

test('out-of-fold probabilities are calibrated where most classes are rare', () => {
  const classSizes = range(40).map((rank) => Math.max(Math.round(120 / (rank + 1) ** 1.2), 1));
  const gaps = range(4).map((seed) => {
    const examples = createClusterExamples(seed, seed, { classSizes, separation: 0.35 });
    const { outOfFoldScores } = fitWith(fusedSvm, examples, { balance: 0 });
    const confidence = mean(getRows(outOfFoldScores).map((row) => sigmoid(row[argMax(row)])));
    return confidence - computeExampleAccuracy(outOfFoldScores, examples);
  });
  expect(Math.abs(mean(gaps))).toBeLessThan(0.05);
});

test('kernel ridge ranks random labels at chance, at any size, imbalance and grouping', async () => {
  const classSizesArbitrary = fc.tuple(fc.integer({ min: 3, max: 20 }), fc.integer({ min: 5, max: 60 }));
  await fc.assert(
    fc.property(classSizesArbitrary, fc.integer({ min: 1, max: 3 }), fc.nat(1e6), (classSizes, maxGroupSize, seed) => {
      const areas = range(40).map((trial) => {
        const examples = createClusterExamples(1, seed + trial, { classSizes, separation: 0, widths, maxGroupSize });
        // The second output differs within a group, so that several of its rows train.
        const targets = stackRows(getRows(examples.targets).map(([target], row) => [target, row % 2 ? 1 : -1]));
        const { outOfFoldScores } = fitWith(kernelRidge, { ...examples, targets });
        return computeAuc(getColumn(outOfFoldScores, 0), getColumn(targets, 0));
      });
      expectUnbiased(areas, 0.5);
    }),
    { seed: 18, numRuns: 5, endOnFailure: true },
  );
}, 60_000);

test('kernel ridge’s out-of-fold scores match those of unseen examples, in ranking and in scale', () => {
  const options = { classSizes: [100, 300], separation: 0.2, maxGroupSize: 2 };
  const [train, unseen] = [1, 2].map((seed) => createClusterExamples(1, seed, options));
  const { model, outOfFoldScores } = fitWith(kernelRidge, train);
  const summariseScores = (scores, { targets }) => {
    const [column, targetColumn] = [getColumn(scores, 0), getColumn(targets, 0)];
    return [computeAuc(column, targetColumn), mean(column.filter((_, row) => targetColumn[row] > 0).map(sigmoid))];
  };
  const expected = summariseScores(kernelRidge.score(model, unseen.features), unseen);
  expect(expected[0]).toBeGreaterThan(0.7);
  summariseScores(outOfFoldScores, train).forEach((value, index) =>
    expect(Math.abs(value - expected[index])).toBeLessThan(0.06),
  );
});

test('kernel ridge gives NaN for the rows of groups that it did not train on', () => {
  const examples = createClusterExamples(1, 1, { classSizes: [100, 100], separation: 1 });
  const { outOfFoldScores } = fitWith(kernelRidge, examples, { maxExamples: 120 });
  expect(getColumn(outOfFoldScores, 0).filter(Number.isNaN)).toHaveLength(80);
});
