import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { mean } from '../math/arrays.ts';
import {
  computeAveragePrecision,
  computeMeanAveragePrecision,
  computePrecisionAtRank,
  computePrecisionCurve,
  hasEnoughAnnotations,
  reorderByAnnotations,
} from './ranking.ts';

const computePrecisionAtEachRank = (hits) =>
  hits.map((_, rank) => hits.slice(0, rank + 1).filter(Boolean).length / (rank + 1));

it('skips unannotated records, and runs only from the first annotated rank to the last', () => {
  expect(computePrecisionCurve([undefined, true, undefined, false, undefined])).toEqual([
    { k: 2, relevantCount: 1, annotatedCount: 1 },
    { k: 3, relevantCount: 1, annotatedCount: 1 },
    { k: 4, relevantCount: 1, annotatedCount: 2 },
  ]);
  expect(computePrecisionCurve([undefined])).toEqual([]);
});

it('is the plain precision at k where every record is annotated', async () => {
  await fc.assert(
    fc.property(fc.array(fc.boolean()), (hits) => {
      const precisions = computePrecisionCurve(hits).map((point) => point.relevantCount / point.annotatedCount);
      expect(precisions).toEqual(computePrecisionAtEachRank(hits));
    }),
  );
});

it('gives a partly annotated ranking the average precision of its annotated records', async () => {
  await fc.assert(
    fc.property(fc.array(fc.constantFrom(true, false, undefined)), (ranking) => {
      const hits = ranking.filter((isRelevant) => isRelevant !== undefined);
      const expected = mean(computePrecisionAtEachRank(hits).filter((_, rank) => hits[rank]));
      expect(computeAveragePrecision(ranking)).toBe(expected);
    }),
  );
});

it('leaves a ranking without an average precision out of the mean, and names the others', () => {
  expect(computeAveragePrecision([false, undefined])).toBeNaN();
  const rankings = Object.entries({ red: 1, gold: NaN, blue: 0.5 }).map(([name, averagePrecision]) => ({
    name,
    averagePrecision,
  }));
  expect(computeMeanAveragePrecision(rankings)).toEqual({ value: 0.75, names: ['red', 'blue'] });
  expect(computeMeanAveragePrecision([rankings[1]])).toEqual({ value: NaN, names: [] });
});

it('needs ten annotations with three positives and a negative, and chosen ones must cover the top', () => {
  const parse = (text) => Array.from(text, (letter) => ({ y: true, n: false })[letter]);
  const isEnough = (text, isSample = false) => hasEnoughAnnotations(parse(text), isSample);
  expect(isEnough('yyynnnnnnn')).toBe(true);
  expect(['y', 'yyynnnnnn', 'yynnnnnnnn', 'yyyyyyyyyy'].map((text) => isEnough(text, true))).not.toContain(true);
  const belowTop = `${'-'.repeat(16)}yyynnnnnnn`;
  expect([isEnough(belowTop), isEnough(belowTop, true)]).toEqual([false, true]);
});

it('gives a precision at k only where half of those ranks are annotated', () => {
  const ranking = [true, false, true, true, undefined, true, ...Array.from({ length: 14 })];
  expect([10, 20, 50].map((k) => computePrecisionAtRank(ranking, k))).toEqual([0.8, NaN, NaN]);
});

it('moves annotated positives to the start and negatives to the end, in ranking order', () => {
  expect(reorderByAnnotations([4, 3, 2, 1, 0], (index) => [true, true, undefined, false, false][index])).toEqual([
    1, 0, 2, 4, 3,
  ]);
});
