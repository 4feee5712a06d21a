import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { argMax, mean, range, sigmoid } from '../../math/arrays.ts';
import { getRows } from '../../math/matrix.ts';
import { computeExampleAccuracy, createClusterExamples, fitWith } from '../../testing/examples.ts';
import { fusedSvm } from './fused-svm.ts';
import { nearestNeighbours } from './nearest-neighbours.ts';

const DRAW_COUNT = 4;
/** About two standard errors of the difference between the two learners' accuracies. */
const TOLERANCE = 0.02;

/** Means over several draws, on a test set with equally many examples of each class. */
function compareLearners(classSizes, separation, seed) {
  const results = range(DRAW_COUNT).map((draw) => {
    const options = { separation, widths: [200, 60] };
    const train = createClusterExamples(seed + draw, 2 * draw, { ...options, classSizes });
    const testSizes = classSizes.map(() => Math.ceil(200 / classSizes.length));
    const unseen = createClusterExamples(seed + draw, 2 * draw + 1, { ...options, classSizes: testSizes });
    const scores = fusedSvm.score(fitWith(fusedSvm, train).model, unseen.features);
    const baseline = fitWith(nearestNeighbours, train, { neighbours: 1 }).model;
    return [
      computeExampleAccuracy(scores, unseen),
      computeExampleAccuracy(nearestNeighbours.score(baseline, unseen.features), unseen),
      mean(getRows(scores).map((row) => sigmoid(row[argMax(row)]))),
    ];
  });
  const [accuracy, baselineAccuracy, confidence] = range(3).map((index) =>
    mean(results.map((result) => result[index])),
  );
  return { accuracy, baselineAccuracy, confidence };
}

const separationArbitrary = fc.constantFrom(0.25, 0.35, 0.5);

test('accuracy grows from one example per class, and is never below nearest neighbour', async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 2, max: 20 }), separationArbitrary, fc.nat(1e6), (classCount, separation, seed) => {
      let previousAccuracy = 0;
      for (const size of [1, 2, 3, 6]) {
        const { accuracy, baselineAccuracy } = compareLearners(
          range(classCount).map(() => size),
          separation,
          seed,
        );
        expect(accuracy).toBeGreaterThan(Math.max(baselineAccuracy, previousAccuracy) - TOLERANCE);
        previousAccuracy = accuracy;
      }
    }),
    { seed: 18, numRuns: 5, endOnFailure: true },
  );
}, 60_000);

test('accuracy is not below nearest neighbour where only some classes are tiny', async () => {
  const classSizesArbitrary = fc.array(fc.constantFrom(1, 1, 2, 3, 10, 30), { minLength: 2, maxLength: 8 });
  await fc.assert(
    fc.property(classSizesArbitrary, separationArbitrary, fc.nat(1e6), (classSizes, separation, seed) => {
      const { accuracy, baselineAccuracy } = compareLearners(classSizes, separation, seed);
      expect(accuracy).toBeGreaterThan(baselineAccuracy - TOLERANCE);
    }),
    { seed: 18, numRuns: 10, endOnFailure: true },
  );
}, 60_000);

test('one example in each of 100 classes gives nearest neighbour’s accuracy, with probabilities to match', () => {
  const { accuracy, baselineAccuracy, confidence } = compareLearners(
    range(100).map(() => 1),
    0.5,
    1,
  );
  expect(baselineAccuracy).toBeGreaterThan(0.5);
  expect(accuracy).toBeGreaterThan(baselineAccuracy - TOLERANCE);
  expect(confidence).toBeGreaterThan(0.2);
  expect(confidence).toBeLessThan(accuracy + 0.1);
}, 60_000);
