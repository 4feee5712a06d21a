import { expect, test } from 'vitest';
import { PRESETS } from '../presets.ts';
import { selectShortlistFeatures } from './shortlist-features.ts';

const toExtractors = (features) => features.map((settings) => ({ settings }));
const counts = { kind: 'dense', width: 2, rows: [Float32Array.of(4, 9)] };

test('beside Fisher vectors, of which the whole-image region is taken, text and coarse features are left out', () => {
  const { features } = PRESETS.classify.recipe;
  const fisher = { kind: 'bytes', width: 8, rows: [{ bytes: Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8), scale: 3 }] };
  const vectors = features.map((settings) => ('encoding' in settings ? fisher : counts));
  const selected = selectShortlistFeatures(vectors, toExtractors(features));
  expect(selected).toHaveLength(features.filter((settings) => 'encoding' in settings).length);
  expect(selected[0]).toEqual({ kind: 'bytes', width: 2, rows: [{ bytes: Uint8Array.of(1, 2), scale: 3 }] });
});

test.each([
  ['colour-svm', [2, 3]],
  ['scenes-bow', [2, 3]],
  ['normal-bayes', [4, 9]],
])('the histograms of %s are square-rooted once', (id, expected) => {
  const [{ rows }] = selectShortlistFeatures([counts], toExtractors(PRESETS[id].recipe.features));
  expect([...rows[0]]).toEqual(expected);
});
