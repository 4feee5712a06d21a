import { expect, test } from 'vitest';
import { range, sum } from '../../math/arrays.ts';
import { createInlineEngine, createTestOptions, createTestRequest, runRecipe } from '../../testing/inline-engine.ts';
import { drawStripes, toPng } from '../../testing/images.ts';
import { parseRecipe } from '../recipe.ts';
import { rankDiscriminativeTextWords } from './discriminative-words.ts';

test('a class’s most discriminative visual word shows patches from that class, each from a different image', async () => {
  // A word shows nine patches, so a class needs more images than that.
  const files = new Map(
    range(24).map((index) => [`${index + 10}.png`, toPng(drawStripes(index < 12 ? 0 : Math.PI / 2, index))]),
  );
  files.set('broken.png', Uint8Array.of(0x89));
  const paths = [...files.keys()];
  const options = createTestOptions((path) => files.get(path));
  const features = [{ kind: 'dense-sift', encoding: { kind: 'histogram', words: 8 } }];
  const recipe = parseRecipe({ id: 'similar', job: 'similar', features });
  const engine = createInlineEngine();
  const { model } = await runRecipe(engine, createTestRequest(paths.map((id) => ({ id }))), options, { recipe });
  const groups = [range(12), range(24).slice(12)];

  const request = { paths, extractor: model.extractors[0], maxSide: recipe.maxSide, seed: recipe.seed, groups };
  const { words, discriminative } = await engine.collectVisualWords(request, options);

  expect(sum(words.map(({ frequency }) => frequency))).toBeCloseTo(24 / 25);
  groups.forEach((members, group) => {
    const sources = words[discriminative[group][0].word].patches.map(({ imageIndex }) => imageIndex);
    expect(sources.length).toBeGreaterThan(4);
    expect(new Set(sources).size).toBe(sources.length);
    expect(members).toEqual(expect.arrayContaining(sources));
  });
});

test('discriminative text words are those of one group, not those of all or those repeated in one text', () => {
  const texts = ['the clasp', 'the clasp', 'the clasp gem gem gem gem gem', 'the strap', 'the strap', 'the clasp'];
  const [first, second, none] = rankDiscriminativeTextWords(texts, [[0, 1, 2], [3, 4, 5], []]);
  expect(first.map(({ word }) => word)).toEqual(['clasp', 'gem']);
  expect(first[0]).toEqual({ word: 'clasp', inside: 1, outside: 1 / 3 });
  expect([second.map(({ word }) => word), none]).toEqual([['strap'], []]);
});
