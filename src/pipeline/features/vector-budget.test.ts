import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { computeFisherWidth } from '../../learn/encodings/fisher.ts';
import { sum } from '../../math/arrays.ts';
import { PRESETS } from '../presets.ts';
import { fitVectorBudget } from './vector-budget.ts';

test('the vectors of any allowed dataset fit in memory', async () => {
  await fc.assert(
    fc.property(
      fc.constantFrom('classify', 'classify-best', 'similar'),
      fc.integer({ min: 1, max: 200_000 }),
      (id, imageCount) => {
        const features = fitVectorBudget(PRESETS[id].recipe.features, imageCount);
        const bytes = imageCount * sum(features.map(({ encoding }) => (encoding ? computeFisherWidth(encoding) : 0)));
        expect(bytes).toBeLessThanOrEqual(Math.max(960e6, imageCount * 10_240));
      },
    ),
  );
});

test('a few thousand images keep their full vectors', () => {
  const { features } = PRESETS['classify-best'].recipe;
  expect(fitVectorBudget(features, 4500)).toBe(features);
});

test('histograms that cannot fit are rejected', () => {
  const [feature] = PRESETS['scenes-bow'].recipe.features;
  const features = [{ ...feature, encoding: { ...feature.encoding, words: 10_000, levels: 3 } }];
  expect(() => fitVectorBudget(features, 5000)).toThrow(/4\.2 GB/);
});
