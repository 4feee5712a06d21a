import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { computeWilsonInterval } from './interval.ts';

it('ends where the observed proportion is 1.96 standard errors away, as it is defined', () => {
  const { low, high } = computeWilsonInterval(81, 263);
  for (const end of [low, high]) {
    expect(Math.abs(81 / 263 - end) / Math.sqrt((end * (1 - end)) / 263)).toBeCloseTo(1.96, 3);
  }
  expect(low).toBeLessThan(high);
});

it('contains the observed proportion and stays within 0 and 1', async () => {
  await fc.assert(
    fc.property(fc.nat(500), fc.integer({ min: 1, max: 500 }), (draw, trials) => {
      const successes = draw % (trials + 1);
      const { low, high } = computeWilsonInterval(successes, trials);
      return low >= 0 && low <= successes / trials + 1e-12 && high >= successes / trials - 1e-12 && high <= 1;
    }),
  );
});

it('spans 0 to 1 without trials', () => {
  expect(computeWilsonInterval(0, 0)).toEqual({ low: 0, high: 1 });
});
