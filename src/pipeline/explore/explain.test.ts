import { describe, expect, test } from 'vitest';
import { argMax, range, sum } from '../../math/arrays.ts';
import { getColumn, getRow } from '../../math/matrix.ts';
import { decodeInNode } from '../../testing/decode.ts';
import { createInlineEngine, createTestOptions, createTestRequest, runRecipe } from '../../testing/inline-engine.ts';
import { paintImage, drawStripes, toPng } from '../../testing/images.ts';
import { EXTRACTORS } from '../extractors/registry.ts';
import { PRESETS } from '../presets.ts';
import { parseRecipe } from '../recipe.ts';
import { explainPrediction } from './explain.ts';
import { inspectImage } from './inspect.ts';

const SIDE = 96;
const CLASSES = { level: [Math.PI / 2, [1, 0.2, 0.2]], upright: [0, [0.2, 0.2, 1]] };

/** One class's tinted stripes on the left, and another's on the right. */
function drawHalves(left, right, seed) {
  const sides = [left, right].map((label) => [drawStripes(CLASSES[label][0], seed, SIDE), CLASSES[label][1]]);
  return paintImage(SIDE, SIDE, (x, y) => {
    const [{ rgba }, tint] = sides[x < SIDE / 2 ? 0 : 1];
    const isMargin = Math.min(x, y, SIDE - 1 - x, SIDE - 1 - y) < 2;
    return isMargin ? 255 : tint.map((fraction) => fraction * rgba[(y * SIDE + x) * 4]);
  });
}

const files = new Map();
const records = Object.keys(CLASSES).flatMap((label, index) =>
  range(12).map((number) => {
    files.set(`${label}/${number}.png`, toPng(drawHalves(label, label, 50 * index + number)));
    return { id: `${label}/${number}.png`, label, text: `fine ${label} stripes` };
  }),
);
const train = (features, learner) =>
  runRecipe(
    createInlineEngine(),
    createTestRequest(records),
    createTestOptions((path) => files.get(path)),
    {
      recipe: parseRecipe({ ...PRESETS.classify.recipe, features, learner }),
    },
  );
const explain = (model, image, text?) => explainPrediction({ registry: EXTRACTORS }, model, image, text);
const WORDS = { kind: 'dense-sift', step: 4, encoding: { kind: 'histogram', words: 12, scaling: 'none' } };
const FISHER = {
  kind: 'dense-sift',
  step: 4,
  encoding: { kind: 'fisher', words: 8, dimensions: 16, regions: 'whole' },
};
const TEXT = { kind: 'text', weighting: 'counts' };

describe.each([
  ['visual words and Naive Bayes', WORDS, { kind: 'naive-bayes' }],
  ['Fisher vectors and fused SVMs', FISHER, { kind: 'fused-svm' }],
  ['a colour histogram and a linear SVM', { kind: 'hsv', bins: 4 }, { kind: 'linear-svm' }],
])('with %s', (_, feature, learner) => {
  const trainModel = () => train([feature], learner);

  test('the half that shows a class counts for it, and the other half against', async () => {
    const { heatmap } = await explain((await trainModel()).model, drawHalves('level', 'upright', 999));
    const forLevel = getColumn(heatmap.effects, 0);
    const sumHalf = (isLeft) =>
      sum(forLevel.filter((_, cell) => cell % heatmap.columns < heatmap.columns / 2 === isLeft));
    expect(sumHalf(true)).toBeGreaterThan(0);
    expect(sumHalf(false)).toBeLessThan(0);
  });

  test('the scores that are explained are those of the run', async () => {
    const { model, records, result } = await trainModel();
    const [row] = result.evaluated;
    const { scores } = await explain(model, decodeInNode(files.get(records[row].images[0])));
    getRow(result.scores, row).forEach((score, output) => expect(scores[output]).toBeCloseTo(score, 2));
  });
});

test('under Naive Bayes, a word’s effect is its count times its log-likelihood ratio', async () => {
  const { model } = await train([TEXT], { kind: 'naive-bayes' });
  const { words, wordEffects, heatmap } = await explain(
    model,
    drawHalves('level', 'level', 1),
    'Level, level; upright fine zebra',
  );
  const effects = Object.fromEntries(words.map((word, index) => [word, getRow(wordEffects, index)[0]]));
  // Each class has 8 training texts, so its own word has a smoothed count of 9 against 1.
  expect(effects).toEqual({
    level: expect.closeTo(2 * Math.log(9), 3),
    upright: expect.closeTo(-Math.log(9), 3),
    fine: expect.closeTo(0, 3),
  });
  expect(heatmap).toBeUndefined();
});

test('gives the scores of the image alone', async () => {
  const { model } = await train([WORDS, TEXT], { kind: 'naive-bayes' });
  const { scores, withoutText } = await explain(model, drawHalves('level', 'level', 7), 'upright '.repeat(5000));
  expect([argMax(scores), argMax(withoutText)]).toEqual([1, 0]);
});

test('a one-pixel image without text has finite effects and no words', async () => {
  const { model } = await train([FISHER, { kind: 'colour' }, TEXT], { kind: 'fused-svm' });
  const { words, heatmap } = await explain(
    model,
    paintImage(1, 1, () => 0),
  );
  expect(words).toEqual([]);
  expect(heatmap.effects.data.every(Number.isFinite)).toBe(true);
});

test('the colour histogram gives each colour its fraction, greys first', () => {
  const { colours } = inspectImage(
    paintImage(40, 40, (x) => (x < 10 ? [0, 0, 255] : 255)),
    [],
  );
  expect(colours).toEqual([
    { hue: 0.05, saturation: 0, value: 0.95, fraction: 0.75 },
    { hue: 0.65, saturation: 0.95, value: 0.95, fraction: 0.25 },
  ]);
});

test('a blob has a keypoint index its centre', () => {
  const blob = paintImage(64, 64, (x, y) => 255 * Math.exp(-((x - 16) ** 2 + (y - 40) ** 2) / 32));
  expect([...inspectImage(blob, []).keypoints.subarray(0, 2)]).toEqual([
    expect.closeTo(0.26, 1),
    expect.closeTo(0.63, 1),
  ]);
});
