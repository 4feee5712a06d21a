import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { range } from '../math/arrays.ts';
import { createRandom } from '../math/random.ts';
import { compareRankings } from './bootstrap.ts';
import { compareAccuracies, computeMcNemarPValue, isSignificant } from './paired.ts';
import { computeAveragePrecision, rankByScore } from './ranking.ts';

const compareChanges = (changes, design?, getWeight?) =>
  compareAccuracies(range(changes.length), (row) => changes[row], design, getWeight);
const createChanges = (winCount, lossCount, total) =>
  range(total).map((row) => (row < winCount ? 1 : row < winCount + lossCount ? -1 : 0));

test('2 wins against 17 losses is significant, with the Bonett-Price interval', () => {
  const comparison = compareChanges(createChanges(2, 17, 998));
  expect(comparison.pValue).toBeCloseTo((2 * (1 + 19 + 171)) / 2 ** 19, 12);
  expect(comparison.difference).toBeCloseTo(-15 / 998, 12);
  const [wins, losses] = [3 / 1000, 18 / 1000];
  const halfWidth = 1.959964 * Math.sqrt((wins + losses - (wins - losses) ** 2) / 1000);
  expect(comparison.interval.low).toBeCloseTo(wins - losses - halfWidth, 12);
  expect(comparison.interval.high).toBeCloseTo(wins - losses + halfWidth, 12);
  expect(isSignificant(comparison)).toBe(true);
});

test('no change gives p = 1, and large counts do not underflow', () => {
  expect(compareChanges(createChanges(0, 0, 50))).toMatchObject({ difference: 0, pValue: 1 });
  expect(computeMcNemarPValue(20_000, 20_000)).toBeCloseTo(1, 6);
  expect(computeMcNemarPValue(20_196, 19_804)).toBeCloseTo(0.05, 2);
});

test('copies of a record within its group add no evidence, and swapping the runs flips the sign', async () => {
  const changeLists = fc.array(fc.constantFrom(-1, 0, 1), { minLength: 1, maxLength: 40 });
  await fc.assert(
    fc.property(changeLists, fc.integer({ min: 2, max: 5 }), (changes, copyCount) => {
      const expected = compareChanges(changes);
      const groups = range(changes.length * copyCount).map((row) => row % changes.length);
      const actual = compareChanges(
        groups.map((group) => -changes[group]),
        { groups },
      );
      expect(actual.pValue).toBeCloseTo(expected.pValue, 10);
      expect(actual.interval.low).toBeCloseTo(-expected.interval.high, 10);
    }),
    { seed: 1 },
  );
});

test('three changes in a rare class are no evidence, however much they weigh', () => {
  const comparison = compareChanges(createChanges(3, 0, 303), {}, (row) => (row < 3 ? 1 / 3 : 1 / 300));
  expect(comparison.difference).toBeCloseTo(0.5);
  expect(isSignificant(comparison)).toBe(false);
});

test('equally good classifiers differ significantly in at most 5% of samples with unequal groups', () => {
  const random = createRandom(1);
  const comparisons = range(400).map(() => {
    const groups = range(80).flatMap((group) => Array(1 + random.below(6) ** 2).fill(group));
    const groupChanges = range(80).map(() => [-1, 0, 0, 1][random.below(4)]);
    return compareChanges(
      groups.map((group) => groupChanges[group]),
      { groups },
    );
  });
  expect(comparisons.filter(isSignificant).length).toBeLessThanOrEqual(20);
  expect(comparisons.filter(({ interval }) => interval.low < 0 && interval.high > 0).length).toBeGreaterThan(360);
});

function createRanking(signal, seed, copyCount = 1) {
  const random = createRandom(seed);
  const isRelevant = (row) => row % 4 === 0;
  const order = rankByScore(range(120).map((row) => signal * Number(isRelevant(row)) + random.float()));
  const groups = order.flatMap((row) => Array(copyCount).fill(row));
  return { groups, relevance: groups.map(isRelevant) };
}

test('the bootstrap finds a better ranking, and no difference between equal ones', async () => {
  const [weak, strong] = [createRanking(0.1, 1), createRanking(0.8, 2)];
  const { difference, byPair } = await compareRankings([
    [weak, strong],
    [weak, weak],
  ]);
  const expected = computeAveragePrecision(strong.relevance) - computeAveragePrecision(weak.relevance);
  expect(difference).toBeCloseTo(expected / 2, 12);
  expect(byPair.map(isSignificant)).toEqual([true, false]);
  expect(byPair[1]).toEqual({ difference: 0, interval: { low: 0, high: 0 }, pValue: 1 });
});

test('the bootstrap resamples groups, so copies do not narrow its interval', async () => {
  const computeWidth = async (copyCount) => {
    const { interval } = await compareRankings([[createRanking(0.3, 1, copyCount), createRanking(0.3, 2, copyCount)]]);
    return interval.high - interval.low;
  };
  expect((await computeWidth(9)) / (await computeWidth(1))).toBeCloseTo(1, 1);
});
