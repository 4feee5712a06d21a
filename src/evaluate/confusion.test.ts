import { expect, it } from 'vitest';
import { mean, range } from '../math/arrays.ts';
import { createRandom } from '../math/random.ts';
import { computeAccuracy, computeClassMetrics, encodeLabels, computeConfusionMatrix } from './confusion.ts';
import { computeWilsonInterval } from './interval.ts';

const groundTruth = Int32Array.of(0, 0, 0, 1, 1, 0);
const predicted = Int32Array.of(0, 0, 1, 1, 1, 1);
const evaluated = [0, 1, 2, 3, 4];

it('counts only the evaluated records, with true classes as rows', () => {
  expect(computeConfusionMatrix(groundTruth, predicted, evaluated, 2).map((row) => [...row])).toEqual([
    [2, 1],
    [0, 2],
  ]);
  expect(computeAccuracy(groundTruth, predicted, evaluated)).toMatchObject({ right: 4, total: 5, accuracy: 0.8 });
});

it('takes precision down a column and recall along a row, and gives neither for an absent class', () => {
  expect(computeClassMetrics(computeConfusionMatrix(groundTruth, predicted, evaluated, 3))).toEqual([
    { support: 3, precision: 1, recall: 2 / 3, f1: 0.8 },
    { support: 2, precision: 2 / 3, recall: 1, f1: 0.8 },
    { support: 0, precision: NaN, recall: NaN, f1: NaN },
  ]);
});

it('never counts an unknown class without a prediction as correct', () => {
  const unknown = encodeLabels([{ label: 'constructor' }, {}], ['hobo']);
  expect([...unknown]).toEqual([-1, -1]);
  expect(computeAccuracy(unknown, Int32Array.of(-1, -1), [0, 1]).right).toBe(0);
});

it('counts a group once in the interval', () => {
  const zeros = new Int32Array(60);
  const groups = range(60).map((row) => row % 20);
  expect(computeAccuracy(zeros, zeros, range(60), { groups })).toMatchObject({
    total: 60,
    groupCount: 20,
    interval: computeWilsonInterval(20, 20),
  });
});

it('gives the balanced accuracy an interval that reflects its smallest class', () => {
  const classes = Int32Array.from(range(151), (row) => Number(row === 0));
  const { accuracy, interval } = computeAccuracy(classes, classes, range(151), {}, 'balanced-accuracy');
  expect(accuracy).toBe(1);
  // One right answer of one leaves a recall of 0.21 possible.
  expect(interval.low).toBeLessThanOrEqual((1 + computeWilsonInterval(1, 1).low) / 2);
});

it.each([
  { sizes: [150, 5], recalls: [0.99, 0.58] },
  { sizes: [40, 12, 4], recalls: [0.9, 0.7, 0.8] },
  { sizes: range(50).fill(2), recalls: range(50).fill(0.5) },
])('covers the true balanced accuracy of $sizes.length classes at least 93% of the time', ({ sizes, recalls }) => {
  const random = createRandom(1);
  const classes = Int32Array.from(sizes.flatMap((size, classIndex) => range(size).fill(classIndex)));
  const covered = range(1000).filter(() => {
    const predictions = classes.map((classIndex) => (random.float() < recalls[classIndex] ? classIndex : -1));
    const { low, high } = computeAccuracy(
      classes,
      predictions,
      range(classes.length),
      {},
      'balanced-accuracy',
    ).interval;
    return low <= mean(recalls) && mean(recalls) <= high;
  });
  expect(covered.length).toBeGreaterThanOrEqual(930);
});

it('averages F1 over the classes that are labels or predictions', () => {
  // Class 2 is only predicted, and so has an F1 of 0.
  const { macroF1 } = computeAccuracy(Int32Array.of(0, 0, 1, 1), Int32Array.of(0, 2, 1, 1), [0, 1, 2, 3]);
  expect(macroF1).toBeCloseTo((2 / 3 + 1 + 0) / 3, 12);
});
