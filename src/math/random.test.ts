import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { mean, range } from './arrays.ts';
import { createRandom } from './random.ts';

test('shuffle returns a permutation, and is deterministic for a seed', async () => {
  await fc.assert(
    fc.property(fc.nat(), fc.nat(50), (seed, count) => {
      const shuffled = createRandom(seed).shuffle(range(count));
      expect(shuffled.toSorted((a, b) => a - b)).toEqual(range(count));
      expect(createRandom(seed).shuffle(range(count), 3)).toEqual(shuffled.slice(0, 3));
    }),
  );
});

test('the first outputs of consecutive seeds and streams are uniform', () => {
  expect(mean(range(2000).map((seed) => createRandom(seed).float()))).toBeCloseTo(0.5, 1);
  expect(mean(range(2000).map((stream) => createRandom(1, stream).below(2)))).toBeCloseTo(0.5, 1);
});
