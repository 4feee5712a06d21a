import * as fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { argMax, dot, range } from '../../math/arrays.ts';
import { createRandom } from '../../math/random.ts';
import { startKernelBuild } from '../../testing/start-math.ts';
import { findNearestWords, packColumns } from './nearest-word.ts';

afterAll(() => startKernelBuild('plain'));

describe.each(['plain', 'relaxed'])('the %s build', (build) => {
  test('finds the largest exact product, on both sides of what 16 bits can sum', async () => {
    await startKernelBuild(build);
    // With four halved values of at most 128, the sum of products still fits in 16 bits.
    const maxValues = fc.constantFrom(60, 128, 130, 255);
    await fc.assert(
      fc.property(fc.nat(), maxValues, fc.constantFrom(8, 24, 128), fc.nat(40), (seed, maxValue, depth, count) => {
        const random = createRandom(seed);
        const values = Uint8Array.from(range(count * depth), () =>
          random.below(4) ? maxValue : random.below(maxValue),
        );
        const words = range(11).map(() => range(depth).map(() => [-128, -128, 127][random.below(3)]));
        const packed = packColumns(Int8Array.from(words.flat()), depth, new Int32Array(words.length));
        const expected = range(count).map((point) => {
          const halved = values.slice(point * depth, (point + 1) * depth).map((value) => value >> 1);
          return argMax(words.map((word) => dot(halved, word)));
        });
        expect([...findNearestWords({ count, depth, values }, packed)]).toEqual(expected);
      }),
    );
  });

  test('finds the largest exact product of short columns, on both sides of what a 16-bit lane can sum', async () => {
    await startKernelBuild(build);
    const amplitudes = fc.integer({ min: 1, max: 127 });
    const depths = fc.constantFrom(16, 48, 128);
    await fc.assert(
      fc.property(fc.nat(), amplitudes, fc.integer({ min: 1, max: 60 }), depths, (seed, amplitude, weight, depth) => {
        const random = createRandom(seed);
        const words = range(11).map(() => range(depth).map(() => (random.below(2) ? weight : -weight)));
        // A point that is parallel to a word reaches the bound on their product.
        const points = range(37).map((point) =>
          words[point % 11].map((value) => 128 + Math.sign(value) * Math.round((amplitude * point) / 36)),
        );
        const packed = packColumns(Int8Array.from(words.flat()), depth, new Int32Array(words.length));
        const expected = points.map((point) =>
          argMax(
            words.map((word) =>
              dot(
                point.map((value) => value >> 1),
                word,
              ),
            ),
          ),
        );
        const values = Uint8Array.from(points.flat());
        expect([...findNearestWords({ count: points.length, depth, values }, packed)]).toEqual(expected);
      }),
    );
  });
});
