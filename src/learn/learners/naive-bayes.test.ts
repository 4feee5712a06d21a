import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { sigmoid, sum } from '../../math/arrays.ts';
import { stackRows, getRows } from '../../math/matrix.ts';
import { toDenseVectors, fitWith, createHistogramExamples, createLabelledExamples } from '../../testing/examples.ts';
import { naiveBayes } from './naive-bayes.ts';

const createCountFeatures = (...rows) => [toDenseVectors(stackRows(rows))];
const examples = createLabelledExamples(
  [
    [3, 0],
    [1, 2],
    [0, 2],
  ],
  [0, 0, 1],
  2,
);

it('applies Laplace smoothing and ignores the sizes of the classes', () => {
  const [singleWordScores, emptyRowScores] = getRows(
    naiveBayes.score(fitWith(naiveBayes, examples).model, createCountFeatures([1, 0], [0, 0])),
  );
  expect(singleWordScores[0]).toBeCloseTo(Math.log(5 / 8 / (1 / 4)), 5);
  expect(emptyRowScores.map(sigmoid)).toEqual(Float32Array.of(0.5, 0.5));
});

it('still ranks rows whose probabilities all round to 1', () => {
  const [lowerScores, higherScores] = getRows(
    naiveBayes.score(fitWith(naiveBayes, examples).model, createCountFeatures([5000, 0], [5001, 0])),
  );
  expect(higherScores[0]).toBeGreaterThan(lowerScores[0]);
  expect(higherScores[1]).toBeLessThan(lowerScores[1]);
});

it('gives exclusive classes probabilities that sum to 1', async () => {
  await fc.assert(
    fc.property(fc.nat(), fc.integer({ min: 2, max: 6 }), (seed, classes) => {
      const randomExamples = createHistogramExamples(seed, { classes, count: 20 });
      const scores = naiveBayes.score(fitWith(naiveBayes, randomExamples).model, randomExamples.features);
      for (const row of getRows(scores)) expect(sum(row.map(sigmoid))).toBeCloseTo(1, 5);
    }),
  );
});

it('compares each term with its own negatives where terms are not exclusive', () => {
  const targets = stackRows([
    [1, 1],
    [1, 0],
    [-1, -1],
  ]);
  const scores = naiveBayes.score(fitWith(naiveBayes, { ...examples, targets }).model, createCountFeatures([1, 0]));
  expect(scores.data[0]).toBeCloseTo(Math.log(5 / 8 / (1 / 4)), 5);
  expect(scores.data[1]).toBeCloseTo(Math.log(4 / 5 / (1 / 4)), 5);
});

it('rejects negative values, and names an alternative learner', () => {
  expect(() => fitWith(naiveBayes, createLabelledExamples([[1], [-1]], [0, 1], 2))).toThrow(
    /negative values.*linear SVM/,
  );
});
