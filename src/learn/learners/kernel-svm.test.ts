import { expect, it } from 'vitest';
import { range } from '../../math/arrays.ts';
import {
  computeExampleAccuracy,
  fitWith,
  createHistogramExamples,
  createLabelledExamples,
} from '../../testing/examples.ts';
import { KERNELS } from '../kernel-functions.ts';
import { kernelSvm } from './kernel-svm.ts';

it.each(KERNELS)('learns histograms with the %s kernel', (kernel) => {
  const { model } = fitWith(kernelSvm, createHistogramExamples(1), { kernel });
  const testExamples = createHistogramExamples(2);
  expect(computeExampleAccuracy(kernelSvm.score(model, testExamples.features), testExamples)).toBeGreaterThan(0.85);
});

it('breaks ties by the smallest C, then the smallest gamma, in whatever order they are given', () => {
  const separableExamples = createLabelledExamples(
    range(40).map((rowIndex) => [rowIndex % 2, rowIndex / 1000]),
    range(40).map((rowIndex) => rowIndex % 2),
    2,
  );
  const { model, tunings } = fitWith(kernelSvm, separableExamples, { c: [100, 10], gamma: [2, 1] });
  expect(tunings[0].values.flat()).toEqual([1, 1, 1, 1]);
  expect(model.machines[0]).toMatchObject({ cost: 10, gamma: 1 });
});

it('gives each probability to its own class, whichever class comes first', () => {
  for (const labels of [range(20).map((rowIndex) => rowIndex % 2), range(20).map((rowIndex) => 1 - (rowIndex % 2))]) {
    const examples = createLabelledExamples(
      labels.map((label, rowIndex) => [label + rowIndex / 100]),
      labels,
      2,
    );
    const scores = kernelSvm.score(fitWith(kernelSvm, examples).model, examples.features);
    expect(scores.data.map(Math.sign)).toEqual(examples.targets.data);
  }
});

it('rejects more examples than it can compare, and names a learner that takes them', () => {
  const examples = createHistogramExamples(1, { count: 5001, width: 2 });
  expect(() => fitWith(kernelSvm, examples)).toThrow(/up to 5,000.*5,001.*linear SVM/);
});

it('rejects signed features for a histogram kernel', () => {
  const signedExamples = createLabelledExamples([[1], [-1]], [0, 1], 2);
  expect(() => fitWith(kernelSvm, signedExamples, { kernel: 'chi-squared' })).toThrow(/negative values.*RBF/);
});
