import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { sum } from '../../math/arrays.ts';
import { stackRows } from '../../math/matrix.ts';
import { createClusteredDescriptors } from '../../testing/images.ts';
import { histogram, scaleCounts } from './histogram.ts';

const words = stackRows([new Array(16).fill(0), new Array(16).fill(200)]);
const encode = (descriptors, levels) =>
  histogram.createEncoder({ words }, histogram.settings.parse({ kind: 'histogram', levels }))(descriptors);

test('counts a descriptor for its word in its cell of each level', () => {
  const descriptor = {
    count: 1,
    depth: 16,
    values: new Uint8Array(16).fill(190),
    frames: Float32Array.of(0.9, 0.3, 0.1),
  };
  expect([...encode(descriptor, 1)]).toEqual([0, 1]);
  const nonZeroBins = [...encode(descriptor, 3).entries()].filter(([, count]) => count > 0);
  expect(nonZeroBins).toEqual([
    [1, 0.25],
    [(1 + 1) * 2 + 1, 0.25],
    [(5 + 7) * 2 + 1, 0.5],
  ]);
});

test('the pyramid’s weights sum to 1 per descriptor', async () => {
  await fc.assert(
    fc.property(fc.nat(), fc.nat(70), fc.integer({ min: 1, max: 4 }), (seed, count, levels) => {
      expect(sum(encode(createClusteredDescriptors(seed, { count, depth: 16 }), levels))).toBe(count);
    }),
  );
});

test.each([
  ['none', [9, 16, 0]],
  ['l1', [0.36, 0.64, 0]],
  ['l2', [9 / Math.hypot(9, 16), 16 / Math.hypot(9, 16), 0]],
  ['square-root', [0.6, 0.8, 0]],
])('scales by %s, and leaves an empty histogram empty', (scaling, expected) => {
  expect(scaleCounts(Float32Array.of(9, 16, 0), scaling)).toEqual(Float32Array.from(expected));
  expect(scaleCounts(new Float32Array(2), scaling)).toEqual(new Float32Array(2));
});
