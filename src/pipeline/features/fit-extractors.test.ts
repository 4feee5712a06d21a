import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { findNearestWords, packWords } from '../../learn/clustering/nearest-word.ts';
import { createClusteredDescriptors } from '../../testing/images.ts';
import { createPooledFindNearest } from './fit-extractors.ts';

test('any number of workers finds the words that one does', async () => {
  const { values, depth } = createClusteredDescriptors(1, { count: 400, noise: 200 });
  const words = packWords({ rows: 400, cols: depth, data: Float32Array.from(values) });
  await fc.assert(
    fc.property(fc.integer({ min: 2, max: 12 }), fc.integer({ min: 1, max: 90 }), async (size, count) => {
      const points = createClusteredDescriptors(count, { count, noise: 200 });
      let callCount = 0;
      const pool = {
        size,
        findNearestWords: (request) => (callCount++, findNearestWords(request.inputs, request.words)),
      };
      expect(await createPooledFindNearest(pool)(points, words)).toEqual(findNearestWords(points, words));
      expect(callCount).toBe(size);
    }),
  );
});
