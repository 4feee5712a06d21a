import * as fc from 'fast-check';
import jpeg from 'jpeg-js';
import { expect, test } from 'vitest';
import { mean, range } from '../math/arrays.ts';
import { drawBlobs, drawUniformImage } from '../testing/images.ts';
import { decodeInNode } from '../testing/decode.ts';
import { areNearDuplicates, computeFingerprint } from './fingerprint.ts';
import { toGrey } from './image.ts';

const original = drawBlobs(1, 160);

test('holds the mean luma of each block', () => {
  const { grey } = toGrey(original);
  const fingerprint = computeFingerprint(original);
  for (const block of range(256)) {
    const corner = (block >> 4) * 1600 + (block & 15) * 10;
    const levels = range(100).map((pixel) => grey[corner + Math.floor(pixel / 10) * 160 + (pixel % 10)]);
    expect(Math.abs(fingerprint[block] - mean(levels))).toBeLessThan(1);
  }
});

test('gives a uniform image its own level at any size, down to one pixel', async () => {
  const side = fc.integer({ min: 1, max: 300 });
  await fc.assert(
    fc.property(fc.nat(255), side, side, (level, width, height) => {
      expect(new Set(computeFingerprint(drawUniformImage(level, width, height)).subarray(0, 256))).toEqual(
        new Set([level]),
      );
    }),
  );
});

test.each([
  ['re-encoded', decodeInNode(jpeg.encode({ ...original, data: original.rgba }, 40).data)],
  ['smaller', drawBlobs(1, 61)],
  ['larger', drawBlobs(1, 333)],
  ['brighter', drawBlobs(1, 160, 160, { brightnessOffset: 12 })],
])('detects a %s near-duplicate', (_, copy) => {
  expect(areNearDuplicates(computeFingerprint(original), computeFingerprint(copy))).toBe(true);
});

test.each([
  ['another scene', drawBlobs(2, 160)],
  ['another colour', { ...original, rgba: original.rgba.map((level, index) => (index % 4 === 2 ? level / 2 : level)) }],
  ['a changed detail', { ...original, rgba: original.rgba.slice().fill(0, 51_200, 51_300).fill(0, 51_840, 53_000) }],
])('rejects %s', (_, other) => {
  expect(areNearDuplicates(computeFingerprint(original), computeFingerprint(other))).toBe(false);
});

test('distinguishes blank images by level and aspect ratio', () => {
  const white = computeFingerprint(drawUniformImage(255, 40));
  expect(areNearDuplicates(white, computeFingerprint(drawUniformImage(254, 90)))).toBe(true);
  expect(areNearDuplicates(white, computeFingerprint(drawUniformImage(0, 40)))).toBe(false);
  expect(areNearDuplicates(white, computeFingerprint(drawUniformImage(255, 40, 80)))).toBe(false);
});
