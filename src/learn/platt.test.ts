import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { dot, range, sigmoid, sum } from '../math/arrays.ts';
import { createRandom } from '../math/random.ts';
import { fitSigmoid } from './platt.ts';

const signs = Float64Array.from(range(40), (index) => (index < 10 ? 1 : -1));

it("maximises the likelihood of Platt's targets, at any scale of the decisions", async () => {
  await fc.assert(
    fc.property(fc.nat(), fc.constantFrom(1e-5, 1, 100), (seed, scale) => {
      const random = createRandom(seed);
      const noisy = signs.map((sign) => sign + 3 * random.float());
      const decisions = noisy.map((value) => scale * value - 1);
      const { slope, offset } = fitSigmoid(decisions, signs);
      const errors = decisions.map(
        (decision, index) => sigmoid(slope * decision + offset) - (signs[index] > 0 ? 11 / 12 : 1 / 32),
      );
      expect(sum(errors)).toBeCloseTo(0, 3);
      expect(dot(errors, noisy)).toBeCloseTo(0, 3);
    }),
  );
});

it('falls back to the prior instead of inverting the ranking', () => {
  const { slope, offset } = fitSigmoid(
    signs.map((sign) => -sign),
    signs,
  );
  expect(slope).toBeGreaterThan(0);
  for (const decision of [-1, 1]) expect(sigmoid(slope * decision + offset)).toBeCloseTo(0.25, 1);
});
