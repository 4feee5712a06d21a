import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitIntoChunks } from '../../math/arrays.ts';
import { takeRows } from '../../math/matrix.ts';
import { createRandom } from '../../math/random.ts';
import { createClusteredDescriptors } from '../../testing/images.ts';
import { takeDescriptors } from '../../vision/descriptors.ts';
import { findNearestWords, packWords } from './nearest-word.ts';
import { findNeighbourWords, reassignPoints } from './neighbour-words.ts';

test('assigns each point as a full search of its previous word’s neighbours does', async () => {
  await fc.assert(
    fc.property(fc.nat(), fc.integer({ min: 8, max: 150 }), async (seed, wordCount) => {
      const points = createClusteredDescriptors(seed, { count: 100, noise: 200 });
      const { values, depth } = createClusteredDescriptors(seed + 1, { count: wordCount, noise: 200 });
      const words = { rows: wordCount, cols: depth, data: new Float32Array(values) };
      const neighbours = findNeighbourWords(words, packWords(words));
      const rows = splitIntoChunks([...neighbours.indices], neighbours.neighbourCount);
      expect(rows.map(([nearestWord]) => nearestWord)).toEqual([...rows.keys()]);

      const random = createRandom(seed);
      const previous = new Int32Array(points.count).map(() => random.below(3) * (wordCount >> 2));
      const expected = previous.map((word, point) => {
        const [neighbour] = findNearestWords(takeDescriptors(points, [point]), packWords(takeRows(words, rows[word])));
        return rows[word][neighbour];
      });
      expect(reassignPoints(points, previous, packWords(words), neighbours)).toEqual(expected);
    }),
    { numRuns: 10 },
  );
});
