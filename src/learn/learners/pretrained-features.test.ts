// How the learners use a pretrained model's embeddings, on Gaussian clusters that stand in for them.
import { describe, expect, test } from 'vitest';
import { argMax, mean, normaliseVector, range, sigmoid, sum } from '../../math/arrays.ts';
import { getRows, stackRows } from '../../math/matrix.ts';
import { createRandom } from '../../math/random.ts';
import { fusedSvm } from './fused-svm.ts';
import { kernelRidge } from './kernel-ridge.ts';
import { zeroShot } from './zero-shot.ts';

const [CLASS_COUNT, WIDTH, TEST_COUNT] = [4, 32, 200];

/** Row `index` has class `index % CLASS_COUNT`, whose coordinate is raised by `signal`. */
function drawVectors(rowCount, signal, seed, isPretrained = false) {
  const random = createRandom(seed);
  const drawValue = () => random.float() + random.float() - 1;
  const rows = range(rowCount).map((index) =>
    normaliseVector(
      Float32Array.from(range(WIDTH), (column) => drawValue() + (column === index % CLASS_COUNT ? signal : 0)),
    ),
  );
  return { kind: 'dense', width: WIDTH, rows, isPretrained };
}

/** `drawFeatures(rowCount, seed)` gives the features of the training or the test set. */
function measureAccuracy(learner, exampleCount, drawFeatures, descriptions) {
  const accuracies = range(3).map((trial) => {
    const targets = range(exampleCount).map((row) =>
      range(CLASS_COUNT).map((output) => (output === row % CLASS_COUNT ? 1 : -1)),
    );
    const examples = {
      features: drawFeatures(exampleCount, 10 * trial + 10),
      targets: stackRows(targets, CLASS_COUNT),
      groups: Int32Array.from(range(exampleCount)),
      descriptions,
    };
    const settings = learner.settings.parse({ kind: learner.settings.shape.kind.value });
    const { model } = learner.fit(examples, settings, createRandom(trial));
    const scores = learner.score(model, drawFeatures(TEST_COUNT, 1));
    return mean(getRows(scores).map((row, index) => Number(argMax(row) === index % CLASS_COUNT)));
  });
  return mean(accuracies);
}

describe.each([
  ['the fused SVM', fusedSvm],
  ['kernel ridge', kernelRidge],
])('%s', (_, learner) => {
  const drawOwn = (signal) => (rowCount, seed) => range(3).map((index) => drawVectors(rowCount, signal, seed + index));
  const drawPretrained = (signal) => (rowCount, seed) => [drawVectors(rowCount, signal, seed + 5, true)];

  test.each([
    { exampleCount: 40, ownSignal: 0, pretrainedSignal: 1.5 },
    { exampleCount: 40, ownSignal: 1, pretrainedSignal: 0 },
    { exampleCount: 4, ownSignal: 0.5, pretrainedSignal: 2.5 },
  ])('is about as accurate as the better features alone: %j', ({ exampleCount, ownSignal, pretrainedSignal }) => {
    const parts = [drawOwn(ownSignal), drawPretrained(pretrainedSignal)];
    const bestAccuracy = Math.max(...parts.map((draw) => measureAccuracy(learner, exampleCount, draw)));
    const drawBoth = (rowCount, seed) => parts.flatMap((draw) => draw(rowCount, seed));
    expect(measureAccuracy(learner, exampleCount, drawBoth)).toBeGreaterThan(bestAccuracy - 0.04);
  });
});

describe('the zero-shot learner', () => {
  // Each description also responds to the next class, so examples have something to correct.
  const weights = range(CLASS_COUNT).map((output) =>
    range(WIDTH).map((column) => (column === output ? 8 : column === (output + 1) % CLASS_COUNT ? 5 : 0)),
  );
  const background = { weights: stackRows([new Float32Array(WIDTH)]), margin: 0, minLogit: 0 };
  const descriptions = { weights: stackRows(weights), background, feature: 0, centre: new Float32Array(WIDTH) };
  const drawFeatures = (rowCount, seed) => [drawVectors(rowCount, 2, seed, true)];

  test('starts from the descriptions, and improves with examples without a step down', () => {
    const [none, one, few, many] = [0, 1, 8, 80].map((count) =>
      measureAccuracy(zeroShot, count, drawFeatures, descriptions),
    );
    expect(none).toBeGreaterThan(0.7);
    expect(Math.min(one, few)).toBeGreaterThan(none - 0.02);
    expect(many).toBeGreaterThan(none + 0.05);
  });

  test('leaves most of the probability to "none of these" where no description fits', () => {
    const examples = {
      features: drawFeatures(0, 1),
      targets: stackRows([], CLASS_COUNT),
      groups: new Int32Array(),
      descriptions,
    };
    const { model } = zeroShot.fit(examples, {}, createRandom(1));
    const unrelated = normaliseVector(Float32Array.from(range(WIDTH), (column) => (column < CLASS_COUNT ? -1 : 0)));
    const { data } = zeroShot.score(model, [{ kind: 'dense', width: WIDTH, rows: [unrelated] }]);
    expect(sum(data.map(sigmoid))).toBeLessThan(0.5);
  });
});
