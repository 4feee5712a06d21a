import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { range } from '../math/arrays.ts';
import { hsv } from './hsv.ts';

function extractHistogram(colours, bins = 10, storedGrey = false) {
  const rgba = Uint8Array.from(colours.flatMap((colour) => [...colour, 255]));
  return hsv.extract({ width: colours.length, height: 1, rgba, storedGrey }, { kind: 'hsv', bins });
}

function computeReferenceHistogram(colours, bins) {
  const computeBin = (numerator, denominator) =>
    denominator ? Math.min(Math.floor((numerator * bins) / denominator), bins - 1) : 0;
  const counts = new Float32Array(bins ** 3);
  for (const [r, g, b] of colours) {
    const value = Math.max(r, g, b);
    const chroma = value - Math.min(r, g, b);
    const hue = value === r ? g - b : value === g ? 2 * chroma + b - r : 4 * chroma + r - g;
    counts[
      (computeBin(hue < 0 ? hue + 6 * chroma : hue, 6 * chroma) * bins + computeBin(chroma, value)) * bins +
        computeBin(value, 255)
    ]++;
  }
  return counts.map((count) => count / colours.length);
}

test.each([
  ['black', [0, 0, 0], 0],
  ['white, whose value is exactly 1', [255, 255, 255], 9],
  ['pure red, whose saturation is exactly 1', [255, 0, 0], 99],
  ['cyan, on the edge of a hue bin', [0, 255, 255], 599],
  ['a value of exactly 0.2', [51, 51, 51], 2],
  ['a value just under 0.2', [50, 50, 50], 1],
  ['a saturation of exactly 0.3', [100, 70, 70], 33],
  ['the last hue before red', [255, 0, 1], 999],
])('bins %s', (_, colour, cell) => {
  expect(extractHistogram([colour])[cell]).toBe(1);
});

test('matches the reference implementation on runs of any colour and length', async () => {
  const runs = fc.array(fc.tuple(fc.tuple(fc.nat(255), fc.nat(255), fc.nat(255)), fc.nat(14)), { minLength: 1 });
  await fc.assert(
    fc.property(runs, fc.integer({ min: 2, max: 16 }), (colourRuns, bins) => {
      const colours = colourRuns.flatMap(([colour, repeats]) => Array(repeats + 1).fill(colour));
      expect(extractHistogram(colours, bins)).toEqual(computeReferenceHistogram(colours, bins));
    }),
  );
});

test('matches the reference implementation on a grid of colours that is full of bin edges', () => {
  const levels = range(52).map((step) => step * 5);
  const colours = levels.flatMap((r) => levels.flatMap((g) => levels.map((b) => [r, g, b])));
  expect(extractHistogram(colours)).toEqual(computeReferenceHistogram(colours, 10));
});

test('gives a file stored as grey all zeros', () => {
  expect(extractHistogram([[9, 9, 9]], 10, true)).toEqual(new Float32Array(1000));
});
