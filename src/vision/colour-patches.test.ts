import { expect, test } from 'vitest';
import { paintImage } from '../testing/images.ts';
import { colourPatches } from './colour-patches.ts';

const computeDescriptors = (image) => colourPatches.describe(image, { kind: 'colour-patches', cells: 8 });

test('records each cell’s lightness, chroma and contrast', () => {
  const { count, values } = computeDescriptors(
    paintImage(32, 16, (x, y) => (x < 4 ? [255, 0, 0] : x < 8 ? [0, 0, 255] : (y % 2) * 200)),
  );
  expect(count).toBe(5);
  const [red, blue, striped] = [0, 4, 8].map((index) => [...values.subarray(index, index + 4)]);
  expect(red).toEqual([42, 255, 230, 0]);
  expect(blue).toEqual([42, 128, 0, 0]);
  expect(striped).toEqual([50, 128, 128, 100]);
});

test('returns no descriptors for a tiny image', () => {
  expect(computeDescriptors(paintImage(3, 1, () => 0)).count).toBe(0);
});
