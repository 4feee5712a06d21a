import { expect, test } from 'vitest';
import { mean, range } from '../math/arrays.ts';
import { createZeroMatrix } from '../math/matrix.ts';
import { createRandom } from '../math/random.ts';
import { takeFeatureRows } from '../math/vectors.ts';
import { createClusterExamples, toDenseVectors } from '../testing/examples.ts';
import { takeExamples } from './learner.ts';
import { computeResiduals } from './novelty-residuals.ts';
import { fitAndScoreNovelty, fitNoveltyDetector, NOVELTY_THRESHOLD, scoreNovelty } from './novelty.ts';

const createExamples = (centreSeed, seed, size) =>
  createClusterExamples(centreSeed, seed, { classSizes: [size, size, size], separation: 1.5 });
const fitDetector = ({ features, groups }) => fitNoveltyDetector(features, groups, createRandom(1));
const computeFlaggedFraction = (detector, features) =>
  mean(scoreNovelty(detector, features).map((score) => Number(score > NOVELTY_THRESHOLD)));
const [unseen, unrelated] = [createExamples(1, 2, 300), createExamples(2, 3, 50)];

test.each([40, 300])('with %d examples per class, flags unrelated rows and few unseen ones', (size) => {
  const detector = structuredClone(fitDetector(createExamples(1, 1, size)));
  expect(computeFlaggedFraction(detector, unseen.features)).toBeLessThan(0.02);
  expect(computeFlaggedFraction(detector, unrelated.features)).toBeGreaterThan(0.95);
});

test('with 5 examples per class, flags few unseen rows, and scores unrelated ones higher', () => {
  const detector = fitDetector(createExamples(1, 1, 5));
  expect(computeFlaggedFraction(detector, unseen.features)).toBeLessThan(0.02);
  expect(mean(scoreNovelty(detector, unrelated.features))).toBeGreaterThan(
    mean(scoreNovelty(detector, unseen.features)),
  );
});

test('duplicates in the training set change nothing', () => {
  const examples = createExamples(1, 1, 30);
  const duplicated = takeExamples(
    examples,
    range(450).map((row) => row % 90),
  );
  expect(fitDetector(duplicated)).toEqual(fitDetector(examples));
});

test('a row with one empty feature is flagged, and a row without an image scores 0', () => {
  const detector = fitDetector(createExamples(1, 1, 5));
  const emptyFeatures = unseen.features.map(({ width }) => toDenseVectors(createZeroMatrix(1, width)));
  const [firstFeature] = takeFeatureRows(unseen.features, [0]);
  expect(scoreNovelty(detector, [firstFeature, emptyFeatures[1]])[0]).toBeGreaterThan(0.9);
  expect([...scoreNovelty(detector, emptyFeatures)]).toEqual([0]);
});

test('identical training images accept their like and flag others', () => {
  const { features } = takeExamples(
    unseen,
    range(20).map(() => 0),
  );
  const detector = fitDetector({ features, groups: Int32Array.from(range(20)) });
  expect(computeFlaggedFraction(detector, features)).toBe(0);
  expect(computeFlaggedFraction(detector, unrelated.features)).toBe(1);
});

test('its size is bounded, and there is none for too few images', () => {
  const { features } = fitDetector(createClusterExamples(1, 1, { classSizes: [600], separation: 1, widths: [5000] }));
  expect(features[0].references.rows.length * features[0].references.width).toBeLessThan(3e6);
  expect(fitDetector(createExamples(1, 1, 1))).toBeUndefined();
});

test('fitting and scoring through requests gives the same detector and novelties', async () => {
  const examples = createExamples(1, 1, 180);
  const input = { imageFeatures: examples.features, groups: examples.groups, scoredFeatures: unrelated.features };
  const result = await fitAndScoreNovelty(input, createRandom(1), async (request) => computeResiduals(request));
  const detector = fitDetector(examples);
  expect(JSON.stringify(result.detector)).toBe(JSON.stringify(detector));
  expect(result.novelties).toEqual(scoreNovelty(detector, unrelated.features));
});
