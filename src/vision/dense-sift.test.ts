import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { dot, range, sum } from '../math/arrays.ts';
import { paintImage, drawStripes } from '../testing/images.ts';
import { denseSift } from './dense-sift.ts';
import { toGrey } from './image.ts';

const computeDescriptors = (image, overrides = {}) =>
  denseSift.describe(image, denseSift.settings.parse({ kind: 'dense-sift', ...overrides }));
const normalise = (values) => values.map((value) => value / Math.sqrt(dot(values, values)));

function computeReferenceDescriptor({ width, height, grey }, left, top, bin, { root, fast }) {
  const clamp = (value, size) => Math.min(Math.max(value, 0), size - 1);
  const differentiate = (index, size, read) =>
    Math.min(
      Math.max(
        (read(clamp(index + 1, size)) - read(clamp(index - 1, size))) / (index > 0 && index < size - 1 ? 2 : 1),
        -127.5,
      ),
      127.5,
    );
  const taps = range(2 * bin - 1).map((tap) => tap - bin + 1);
  const sumWindow = (cell) =>
    fast
      ? [0.85 ** 2, 1, 1, 0.85 ** 2][cell]
      : sum(taps.map((tap) => Math.exp(-0.5 * ((tap - bin * (cell - 1.5)) / (2 * bin)) ** 2)));
  const values = new Array(128).fill(0);
  for (const cell of range(16)) {
    for (const [u, v] of taps.flatMap((u) => taps.map((v) => [u, v]))) {
      const [x, y] = [clamp(left + (cell % 4) * bin + u, width), clamp(top + (cell >> 2) * bin + v, height)];
      const [dx, dy] = [
        differentiate(x, width, (index) => grey[y * width + index]),
        differentiate(y, height, (index) => grey[index * width + x]),
      ];
      const octant = Math.floor((Math.atan2(dy, dx) / Math.PI) * 4 + 8) % 8;
      const [axis, diagonal] = octant % 2 ? [(octant + 1) % 8, octant] : [octant, octant + 1];
      const weight = (bin - Math.abs(u)) * (bin - Math.abs(v)) * sumWindow(cell % 4) * sumWindow(cell >> 2);
      values[cell * 8 + axis] += weight * Math.abs(Math.abs(dx) - Math.abs(dy));
      values[cell * 8 + diagonal] += weight * Math.SQRT2 * Math.min(Math.abs(dx), Math.abs(dy));
    }
  }
  const unit = normalise(values);
  const clipped = unit.map((value) => Math.min(value, 0.2));
  // The fast mode's roots are not normalised again after clipping.
  if (fast) return clipped.map((value) => Math.sqrt(value / sum(unit)));
  return normalise(root ? clipped.map(Math.sqrt) : clipped);
}

test('matches the reference implementation in the first and last frame, at any bin size and step', async () => {
  await fc.assert(
    fc.property(
      fc.integer({ min: 2, max: 16 }),
      fc.integer({ min: 2, max: 9 }),
      fc.integer({ min: 49, max: 60 }),
      fc.nat(),
      fc.constantFrom([false, false], [true, false], [true, true]),
      (binSize, step, side, seed, [root, fast]) => {
        const image = drawStripes(seed, seed, side);
        const { count, values } = computeDescriptors(image, { binSize, step, root, fast });
        const frameColumns = Math.floor((side - 1 - 3 * binSize) / step) + 1;
        expect(count).toBe(frameColumns ** 2);
        for (const frame of [0, count - 1]) {
          const expected = computeReferenceDescriptor(
            toGrey(image),
            (frame % frameColumns) * step,
            Math.floor(frame / frameColumns) * step,
            binSize,
            { root, fast },
          );
          const errors = expected.map((value, index) =>
            Math.abs(Math.min(512 * value, 255) - values[frame * 128 + index]),
          );
          expect(Math.max(...errors)).toBeLessThan(1.01);
        }
      },
    ),
  );
});

test('centres the first frame 1.5 bins from the corner', () => {
  expect([...computeDescriptors(drawStripes(0, 1, 32)).frames.subarray(0, 3)]).toEqual([6.5 / 32, 6.5 / 32, 0.5]);
});

test('returns zeros for a blank image, or no descriptors with minContrast', () => {
  const blank = paintImage(40, 30, () => 200);
  expect(computeDescriptors(blank).count).toBe(12);
  expect(sum(computeDescriptors(blank).values)).toBe(0);
  expect(computeDescriptors(blank, { minContrast: 0.01, root: true }).count).toBe(0);
  expect(sum(computeDescriptors(blank, { root: true, fast: true }).values)).toBe(0);
  expect(computeDescriptors(blank, { minContrast: 0.01, root: true, fast: true }).count).toBe(0);
});

test('returns no descriptors for an image smaller than a patch', () => {
  expect(
    computeDescriptors(
      paintImage(1, 1, () => 9),
      { scales: 4, zoom: 2 },
    ).count,
  ).toBe(0);
  expect(computeDescriptors(paintImage(500, 12, (x) => x)).count).toBe(0);
});

test('describes larger patches at each further scale', () => {
  const { frames } = computeDescriptors(drawStripes(1, 1, 64), { scales: 3 });
  expect([...new Set(frames.filter((_, index) => index % 3 === 2))].map((side) => Math.round(side * 64))).toEqual([
    16, 23, 32,
  ]);
});

test.each([{}, { root: true, fast: true }])(
  'with mirror and %o, gives a patch and its mirror image the same descriptor',
  (mode) => {
    const shade = (x, y) => 5 * x + ((x * y * y) % 17) * 4;
    const [original, mirrored] = [shade, (x, y) => shade(12 - x, y)].map((shader) => paintImage(13, 13, shader));
    expect(computeDescriptors(mirrored, mode).values).not.toEqual(computeDescriptors(original, mode).values);
    expect(computeDescriptors(mirrored, { ...mode, mirror: true }).values).toEqual(
      computeDescriptors(original, mode).values,
    );
    expect(computeDescriptors(original, { ...mode, mirror: true }).values).toEqual(
      computeDescriptors(original, mode).values,
    );
  },
);
