import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { computeExponentials } from './exponentials.ts';

const distances = fc.float32Array({ min: 0, max: 1000, noNaN: true, maxLength: 40 });
const rates = fc.double({ min: 1e-9, max: 1e9, noNaN: true });

test.each([
  [0, Math.exp],
  [1, Math.expm1],
])(
  'with subtrahend %d, matches the reference function to rounding error, even for tiny results',
  async (subtrahend, reference) => {
    await fc.assert(
      fc.property(distances, rates, (values, rate) => {
        const results = new Float32Array(values.length);
        computeExponentials(values, -rate, subtrahend, results);
        values.forEach((value, index) => {
          const expected = reference(-rate * value);
          expect(Math.abs(results[index] - expected)).toBeLessThanOrEqual(7e-8 * Math.abs(expected) + 2e-45);
        });
      }),
      { numRuns: 300 },
    );
  },
);

test('works in place on a long array of odd length', () => {
  const values = Float32Array.from({ length: 20_001 }, (_, index) => index / 1000);
  const expected = values.map((value) => Math.exp(-value));
  computeExponentials(values, -1, 0, values);
  expect(values.filter((value, index) => Math.abs(value / expected[index] - 1) > 2e-7)).toHaveLength(0);
});
