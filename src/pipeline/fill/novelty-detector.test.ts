import { expect, test } from 'vitest';
import { NOVELTY_THRESHOLD, scoreNovelty } from '../../learn/novelty.ts';
import { mean } from '../../math/arrays.ts';
import { createClusterExamples } from '../../testing/examples.ts';
import { fitFillNoveltyDetector } from './novelty-detector.ts';

const createFeatures = (centreSeed, seed) =>
  createClusterExamples(centreSeed, seed, { classSizes: [100, 100, 100], separation: 3 }).features;
const [training, unseen, unrelated] = [createFeatures(1, 1), createFeatures(1, 2), createFeatures(2, 3)];
const groups = Int32Array.from(training[0].rows.keys());
const computeFlaggedFraction = (detector, features) =>
  mean(scoreNovelty(detector, features).map((score) => Number(score > NOVELTY_THRESHOLD)));

test('rare colours among the examples do not change the threshold of the other features', () => {
  const rareColours = training[0].rows.map((row, index) =>
    index % 50 ? row : row.map((_, bin) => +(bin === index / 50)),
  );
  const detector = fitFillNoveltyDetector([{ ...training[0], rows: rareColours }, training[1]], 0, groups, 1);
  expect(detector.threshold).toBe(fitFillNoveltyDetector([training[1]], -1, groups, 1).threshold);
  expect(computeFlaggedFraction(detector, unseen)).toBeLessThan(0.03);
  expect(computeFlaggedFraction(detector, [unseen[0], unrelated[1]])).toBeGreaterThan(0.9);
});

test('a colour that no example has is flagged', () => {
  const detector = fitFillNoveltyDetector(training, 0, groups, 1);
  expect(computeFlaggedFraction(detector, [unrelated[0], unseen[1]])).toBeGreaterThan(0.9);
});
