import { expect, test } from 'vitest';
import { range } from '../math/arrays.ts';
import { stackRows } from '../math/matrix.ts';
import { createRandom } from '../math/random.ts';
import { createHistogramExamples } from '../testing/examples.ts';
import { ANNOTATED } from './learner.ts';
import { kernelRidge } from './learners/kernel-ridge.ts';
import { kernelSvm } from './learners/kernel-svm.ts';
import { prepareWeakExamples, sampleTrainingRows } from './sampling.ts';

test('near-duplicates with equal targets are sampled once', () => {
  const examples = { targets: stackRows([[1], [1], [-1], [1]]), groups: Int32Array.of(0, 0, 0, 3) };
  expect(sampleTrainingRows(examples, 10, createRandom(1))).toHaveLength(3);
});

test('a sample keeps every annotation and a rare term’s examples', () => {
  const targets = stackRows(range(5000).map((row) => [row % 2 ? 1 : -1, row < 10 ? 1 : row < 15 ? -ANNOTATED : 0]));
  const rows = sampleTrainingRows({ targets, groups: Int32Array.from(range(5000)) }, 200, createRandom(1));
  expect(rows).toHaveLength(200);
  expect(rows).toEqual(expect.arrayContaining(range(15)));
});

const weakExamples = {
  ...createHistogramExamples(1, { count: 3500, width: 3 }),
  featureNames: ['colour'],
  targets: stackRows(range(3500).map((row) => [row < 100 ? 1 : 0])),
};

test('a learner that supports weak labels gets every example unchanged', () => {
  expect(prepareWeakExamples(weakExamples, kernelRidge, createRandom(1))).toBe(weakExamples);
});

test('any other learner gets 3,000 examples, with every positive, and unlabelled rows as negatives', () => {
  const { targets, featureNames } = prepareWeakExamples(weakExamples, kernelSvm, createRandom(1));
  const countTargets = (value) => targets.data.filter((target) => target === value).length;
  expect([targets.rows, countTargets(1), countTargets(-1)]).toEqual([3000, 100, 2900]);
  expect(featureNames).toEqual(['colour']);
});
