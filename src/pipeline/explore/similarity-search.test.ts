import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { embedFeatures, fitCentres } from '../../learn/neighbours/embedding.ts';
import { range } from '../../math/arrays.ts';
import { toByteRow } from '../../math/byte-products.ts';
import { computeDotProducts } from '../../math/products.ts';
import { createRandom } from '../../math/random.ts';
import { takeFeatureRows } from '../../math/vectors.ts';
import { encodeTexts } from '../../text/lexicon.ts';
import { createSimilarityIndex, findRerankedMatches } from './similarity-search.ts';

const WORDS = ['a', 'b', 'c', 'd'];

function createFeatures(seed, count = 20) {
  const random = createRandom(seed);
  const createRows = (width) => range(count).map(() => Float32Array.from(range(width), () => random.float()));
  const texts = range(count).map(() => random.shuffle(WORDS, random.below(4)).join(' '));
  return [
    { kind: 'dense', width: 24, rows: createRows(24) },
    { kind: 'bytes', width: 64, rows: createRows(64).map(toByteRow) },
    encodeTexts({ words: WORDS }, texts),
  ];
}

test('agrees with the embedding that the neighbours come from', async () => {
  const expectAgreement = (seed, like) => {
    const features = createFeatures(seed);
    const embedded = [embedFeatures(features, fitCentres(features))];
    const cosines = computeDotProducts(embedded, takeFeatureRows(embedded, [like])).data;
    const { order, similarities } = createSimilarityIndex(features)({ like, count: 100 });
    expect(order.toSorted()).toEqual(
      range(20)
        .filter((row) => row !== like)
        .toSorted(),
    );
    expect(similarities).toEqual(similarities.toSorted((a, b) => b - a));
    order.forEach((row, rank) => expect(Math.abs(similarities[rank] - cosines[row])).toBeLessThan(0.04));
  };
  await fc.assert(fc.property(fc.nat(), fc.nat(19), expectAgreement), { numRuns: 20 });
});

test('an outside image finds its duplicate first', () => {
  const features = createFeatures(1);
  const { order, similarities } = createSimilarityIndex(features)({ like: takeFeatureRows(features, [7]), count: 3 });
  expect([order[0], order.length, similarities[0]]).toEqual([7, 3, expect.closeTo(1, 4)]);
});

test('searches only the rows in `among`', () => {
  expect(createSimilarityIndex(createFeatures(2))({ like: 4, count: 5, among: [3, 4, 9] }).order.toSorted()).toEqual([
    3, 9,
  ]);
});

test('reranking discounts what the query’s cluster shares, and a duplicate stays at 1', () => {
  const [{ width, rows }] = createFeatures(3, 120);
  const clustered = rows.map((row, index) => row.map((value) => value + (index < 60 ? 1 : 0)));
  const features = [{ kind: 'dense', width, rows: [...clustered, clustered[0]] }];
  const query = { like: 0, count: 5 };
  const [plain, reranked] = [createSimilarityIndex(features)(query), findRerankedMatches(features, query)];
  expect([reranked.order[0], reranked.similarities[0]]).toEqual([120, expect.closeTo(1, 3)]);
  expect(reranked.order.slice(1).every((row) => row < 60)).toBe(true);
  expect(reranked.similarities[1]).toBeLessThan(plain.similarities[1]);
});
