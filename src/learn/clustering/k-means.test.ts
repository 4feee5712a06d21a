import * as fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { argMax, mean, range, sum } from '../../math/arrays.ts';
import { stackRows, getRows } from '../../math/matrix.ts';
import { createRandom } from '../../math/random.ts';
import { createClusteredDescriptors } from '../../testing/images.ts';
import { startKernelBuild } from '../../testing/start-math.ts';
import { fitKMeans } from './k-means.ts';
import { findNearestWords, packWords } from './nearest-word.ts';

afterAll(() => startKernelBuild('plain'));

const computeSquaredDistances = (words, { values, depth }, point) =>
  getRows(words).map((word) => sum(word.map((value, index) => (value - values[point * depth + index]) ** 2)));

test('puts a word at the mean of each well-separated cluster', async () => {
  await fc.assert(
    fc.property(fc.nat(), async (seed) => {
      const sample = createClusteredDescriptors(seed, { noise: 2 });
      const words = await fitKMeans(sample, 8, createRandom(seed));
      // Noise of 0, 1 or 2 has a variance of 2/3 in each of 32 dimensions.
      expect(
        sum(range(sample.count).map((point) => Math.min(...computeSquaredDistances(words, sample, point)))) /
          sample.count,
      ).toBeLessThan(22);
    }),
    { numRuns: 10 },
  );
});

test('converges even without well-separated clusters', async () => {
  const sample = createClusteredDescriptors(1, { count: 2000, depth: 16, clusters: 1, noise: 200 });
  const points = range(sample.count);
  const computeInertia = (words) =>
    sum(points.map((point) => Math.min(...computeSquaredDistances(words, sample, point))));
  const words = await fitKMeans(sample, 10, createRandom(1));
  const members = Map.groupBy(points, (point) =>
    argMax(computeSquaredDistances(words, sample, point).map((distance) => -distance)),
  );
  const means = [...members.values()].map((clusterPoints) =>
    range(16).map((index) => mean(clusterPoints.map((point) => sample.values[point * 16 + index]))),
  );
  expect(computeInertia(stackRows(means)) / computeInertia(words)).toBeGreaterThan(0.997);
});

test('is not biased by the norm of a word', () => {
  const words = stackRows([100, 201].map((level) => range(16).map(() => level)));
  const values = Uint8Array.from(range(32), (index) => (index < 16 ? 149 : 152));
  expect([...findNearestWords({ count: 2, depth: 16, values }, packWords(words))]).toEqual([0, 1]);
});

test('leaves no word empty, even with few distinct descriptors', async () => {
  await fc.assert(
    fc.property(
      fc.nat(),
      fc.integer({ min: 1, max: 40 }),
      fc.constantFrom(0, 1, 60),
      async (seed, wordCount, noise) => {
        const sample = createClusteredDescriptors(seed, { count: 150, noise });
        const words = await fitKMeans(sample, wordCount, createRandom(seed));
        expect(new Set(findNearestWords(sample, packWords(words))).size).toBe(words.rows);
        if (noise !== 1) expect(words.rows).toBe(noise === 0 ? Math.min(wordCount, 8) : wordCount);
      },
    ),
  );
});

test('finds words almost as near as an exact search does, and the same ones in both builds', async () => {
  const sample = createClusteredDescriptors(3, { count: 333, depth: 128, noise: 200 });
  const words = await fitKMeans(
    createClusteredDescriptors(3, { count: 2000, depth: 128, noise: 200 }),
    37,
    createRandom(1),
  );
  const nearestWords = findNearestWords(sample, packWords(words));
  const distances = range(sample.count).map((point) => computeSquaredDistances(words, sample, point));
  expect(
    sum(distances.map((row, point) => row[nearestWords[point]])) / sum(distances.map((row) => Math.min(...row))),
  ).toBeLessThan(1.0005);
  await startKernelBuild('relaxed');
  expect(findNearestWords(sample, packWords(words))).toEqual(nearestWords);
});
