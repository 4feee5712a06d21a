import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseSweepValues, suggestSweepValues } from './sweep-values.ts';

it.each(['50, 0.5, 1000', '1e3 50 .5', '50,0.5,1000', ' 50; 0.5; 1000; 50, '])('parses "%s"', (text) => {
  expect(parseSweepValues(text)).toEqual([0.5, 50, 1000]);
});

it.each([
  ['500, 1,000', /between thousands/],
  ['500,1,000', /between thousands/],
  ['0,5', /full stop/],
  ['1,5 2,5', /full stop/],
  ['5, many', /“many” is not a number/],
  ['5, 5', /from 2 to 12/],
])('rejects "%s"', (text, message) => {
  expect(() => parseSweepValues(text)).toThrow(message);
});

it('suggests values within the bounds, the current one among them, that parse back as they are', async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 2, max: 500 }), fc.constantFrom('integer', 'number'), (value, type) => {
      const values = suggestSweepValues(value, { type, minimum: 2, maximum: 500 });
      expect(values).toContain(value);
      expect(values.every((each) => each >= 2 && each <= 500)).toBe(true);
      expect(parseSweepValues(values.join(', '))).toEqual(values);
    }),
  );
});
