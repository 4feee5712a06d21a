import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { range } from '../../math/arrays.ts';
import { stackRows, getRow, getRows } from '../../math/matrix.ts';
import { createRandom } from '../../math/random.ts';
import { takeFeatureRows, toMatrix } from '../../math/vectors.ts';
import {
  computeExampleAccuracy,
  toSparseVectors,
  toDenseVectors,
  fitWith,
  createHistogramExamples,
  createLabelledExamples,
} from '../../testing/examples.ts';
import { takeExamples } from '../learner.ts';
import { prepareWeakExamples } from '../sampling.ts';
import { fusedSvm } from './fused-svm.ts';
import { kernelRidge } from './kernel-ridge.ts';
import { kernelSvm } from './kernel-svm.ts';
import { linearSvm } from './linear-svm.ts';
import { naiveBayes } from './naive-bayes.ts';
import { nearestNeighbours } from './nearest-neighbours.ts';
import { normalBayes } from './normal-bayes.ts';

const LEARNERS = [
  ['Naive Bayes', naiveBayes, {}],
  ['the kernel SVM', kernelSvm, { c: [10], gamma: [1, 10] }],
  ['the chi-squared SVM', kernelSvm, { kernel: 'chi-squared', c: [10], gamma: [1] }],
  ['the linear SVM', linearSvm, {}],
  ['normal Bayes', normalBayes, {}],
  ['normal Bayes without shrinkage', normalBayes, { shrinkage: 'none' }],
  ['nearest neighbours', nearestNeighbours, {}],
  ['kernel ridge', kernelRidge, {}],
  ['the fused SVM', fusedSvm, {}],
];

/** These weight each feature separately, so splitting a feature in two changes their model. */
const PER_FEATURE_LEARNERS = [kernelRidge, fusedSvm];

describe.each(LEARNERS)('%s', (_, learner, settings) => {
  const examples = createHistogramExamples(1, { count: 150 });
  const testExamples = createHistogramExamples(2);
  const fitAndScore = (trainingExamples, features = testExamples.features) =>
    learner.score(fitWith(learner, trainingExamples, settings).model, features);
  const expectClose = (a, b) =>
    a.forEach((value, index) => expect(Math.abs(value - b[index])).toBeLessThan(0.02 * (1 + Math.abs(value))));

  it('classifies examples that it has not seen', () => {
    expect(computeExampleAccuracy(fitAndScore(examples), testExamples)).toBeGreaterThan(0.8);
  });

  it('scores a row the same alone as in a batch, and from a copy of the model', () => {
    const { model } = fitWith(learner, examples, settings);
    const singleRowScores = learner.score(structuredClone(model), takeFeatureRows(testExamples.features, [7]));
    expectClose(singleRowScores.data, getRow(learner.score(model, testExamples.features), 7));
  });

  it('learns the same from sparse as from dense vectors', () => {
    const splitFeatures = (features, toSecondHalf) => {
      const takeHalf = (start) => stackRows(getRows(toMatrix(features)).map((row) => row.subarray(start, start + 6)));
      return [toDenseVectors(takeHalf(0)), toSecondHalf(takeHalf(6))];
    };
    const scoreHalves = (toSecondHalf) =>
      fitAndScore(
        { ...examples, features: splitFeatures(examples.features, toSecondHalf) },
        splitFeatures(testExamples.features, toSecondHalf),
      );
    const expected = PER_FEATURE_LEARNERS.includes(learner) ? scoreHalves(toDenseVectors) : fitAndScore(examples);
    expectClose(scoreHalves(toSparseVectors).data, expected.data);
  });

  it('learns from a few positives among unlabelled examples, after prepareWeakExamples', () => {
    const large = createHistogramExamples(3, { count: 300 });
    const targets = stackRows(
      getRows(large.targets).map((row, rowIndex) => row.map((target) => Number(target > 0 && rowIndex < 210))),
    );
    const scores = fitAndScore(prepareWeakExamples({ ...large, targets }, learner, createRandom(1)));
    expect(computeExampleAccuracy(scores, testExamples)).toBeGreaterThan(0.7);
  });

  if (!learner.supportsWeakLabels) {
    it('learns nothing from examples whose targets are unknown', () => {
      const targets = stackRows(getRows(examples.targets).map((row, rowIndex) => (rowIndex < 60 ? row : [0, 0, 0])));
      const zeroedRows = getRows(toMatrix(examples.features)).map((row, rowIndex) => (rowIndex < 60 ? row : []));
      // The fused SVM's random folds depend on the example count, so its reference keeps the rows, as zeros.
      const referenceExamples =
        learner === fusedSvm
          ? { ...examples, targets, features: [toDenseVectors(stackRows(zeroedRows))] }
          : takeExamples(examples, range(60));
      expectClose(fitAndScore({ ...examples, targets }).data, fitAndScore(referenceExamples).data);
    });
  }

  it('gives finite scores on any tiny problem, with empty rows, duplicates and missing classes', async () => {
    const exampleArbitrary = fc.record({
      row: fc.array(fc.nat(2), { minLength: 3, maxLength: 3 }),
      label: fc.nat(2),
      targets: fc.array(fc.constantFrom(-1, 0, 0.5, 2), { minLength: 3, maxLength: 3 }),
    });
    await fc.assert(
      fc.property(fc.array(exampleArbitrary, { minLength: 1, maxLength: 8 }), fc.boolean(), (samples, isExclusive) => {
        const labelledExamples = createLabelledExamples(
          samples.map(({ row }) => row),
          samples.map(({ label }) => label),
          3,
        );
        const trainingExamples = isExclusive
          ? labelledExamples
          : { ...labelledExamples, targets: stackRows(samples.map(({ targets }) => targets)) };
        const scores = fitAndScore(trainingExamples, trainingExamples.features);
        expect(scores).toMatchObject({ rows: samples.length, cols: 3 });
        expect(scores.data.every(Number.isFinite)).toBe(true);
      }),
    );
  });
});
