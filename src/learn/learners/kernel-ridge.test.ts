import { expect, test } from 'vitest';
import { computeAveragePrecision, rankByScore } from '../../evaluate/ranking.ts';
import { mean, range, sigmoid } from '../../math/arrays.ts';
import { getColumn, stackRows } from '../../math/matrix.ts';
import { createRandom } from '../../math/random.ts';
import { takeFeatureRows } from '../../math/vectors.ts';
import { toDenseVectors, fitWith } from '../../testing/examples.ts';
import { ANNOTATED } from '../learner.ts';
import { kernelRidge } from './kernel-ridge.ts';

const ROW_INDICES = range(500);
const featureRandom = createRandom(1);
/** Term 0 is visible only in the first feature and term 1 only in the second. */
const hasTerm = (rowIndex, term) => (term === 0 ? rowIndex % 4 === 0 : rowIndex % 5 === 0);
const features = [0, 1].map((term) =>
  toDenseVectors(
    stackRows(
      ROW_INDICES.map((rowIndex) =>
        range(6).map((axis) => featureRandom.float() + (axis < 2 && hasTerm(rowIndex, term) ? 0.7 : 0)),
      ),
    ),
  ),
);

function fitAndScore(getTarget, overrides = {}) {
  const random = createRandom(2);
  const targets = stackRows(ROW_INDICES.map((rowIndex) => [0, 1].map((term) => getTarget(rowIndex, term, random))));
  const fitted = fitWith(
    kernelRidge,
    { features, featureNames: ['colour', 'texture'], targets, groups: Int32Array.from(ROW_INDICES) },
    { landmarks: 64, ...overrides },
  );
  const scores = kernelRidge.score(fitted.model, features);
  const computePrecision = (term) =>
    computeAveragePrecision(rankByScore(getColumn(scores, term)).map((rowIndex) => hasTerm(rowIndex, term)));
  return { ...fitted, scores, minAveragePrecision: Math.min(computePrecision(0), computePrecision(1)) };
}
const getTrueTarget = (rowIndex, term) => (hasTerm(rowIndex, term) ? 1 : -1);

test('selects and names the informative feature as dominant for each term', () => {
  expect(fitAndScore(getTrueTarget).tunings.map(({ rows, chosen }) => rows.values[chosen[0]])).toEqual([
    'colour',
    'texture',
  ]);
});

test('ranks well with a quarter of the labels flipped', () => {
  expect(
    fitAndScore((rowIndex, term, random) => getTrueTarget(rowIndex, term) * (random.float() < 0.25 ? -1 : 1))
      .minAveragePrecision,
  ).toBeGreaterThan(0.85);
});

test('learns from a few positives among unlabelled rows', () => {
  expect(
    fitAndScore((rowIndex, term, random) => Number(hasTerm(rowIndex, term) && random.float() < 0.25))
      .minAveragePrecision,
  ).toBeGreaterThan(0.85);
});

test('learns from positive annotations alone', () => {
  expect(
    fitAndScore((rowIndex, term) => (rowIndex < 40 && hasTerm(rowIndex, term) ? ANNOTATED : 0)).minAveragePrecision,
  ).toBeGreaterThan(0.8);
});

test('an annotation outweighs a weak label', () => {
  const computeMeanProbability = (negativeTarget) =>
    mean(
      getColumn(
        fitAndScore((rowIndex, term) =>
          rowIndex < 100 && hasTerm(rowIndex, term) ? negativeTarget : getTrueTarget(rowIndex, term),
        ).scores,
        0,
      )
        .filter((_, rowIndex) => rowIndex < 100 && hasTerm(rowIndex, 0))
        .map(sigmoid),
    );
  expect(computeMeanProbability(-ANNOTATED)).toBeLessThan(computeMeanProbability(-1) - 0.05);
});

test('scores are log-odds whose mean probability is the fraction of positives', () => {
  expect(mean(getColumn(fitAndScore(getTrueTarget).scores, 0).map(sigmoid))).toBeCloseTo(0.25, 1);
});

test('a row’s scores do not depend on the other rows', () => {
  const { model, scores } = fitAndScore(getTrueTarget);
  expect(kernelRidge.score(model, takeFeatureRows(features, [7])).data[1]).toBeCloseTo(getColumn(scores, 1)[7], 3);
});

test('identical rows give finite scores', () => {
  const identicalFeatures = [toDenseVectors(stackRows(range(6).map(() => [1, 2])))];
  const examples = {
    features: identicalFeatures,
    targets: stackRows([[1], [1], [0], [0], [-1], [0]]),
    groups: Int32Array.from(range(6)),
  };
  expect(kernelRidge.score(fitWith(kernelRidge, examples).model, identicalFeatures).data.every(Number.isFinite)).toBe(
    true,
  );
});
