import { expect, test } from 'vitest';
import { dot, mean, range } from '../../math/arrays.ts';
import { stackRows, getRows } from '../../math/matrix.ts';
import { computeDotProducts } from '../../math/products.ts';
import { createRandom } from '../../math/random.ts';
import { takeVectors, toMatrix } from '../../math/vectors.ts';
import { toDenseVectors } from '../../testing/examples.ts';
import { createClusteredDescriptors } from '../../testing/images.ts';
import { embedFeatures, fitCentres } from './embedding.ts';
import { buildNeighbourGraph } from './neighbour-graph.ts';

function createEmbedding(count, options) {
  const { values, depth } = createClusteredDescriptors(1, { count, ...options });
  const features = [toDenseVectors({ rows: count, cols: depth, data: Float32Array.from(values) })];
  return embedFeatures(features, fitCentres(features));
}

function computeRecall(vectors, rowIndices) {
  const { neighbours } = buildNeighbourGraph(vectors, 5, createRandom(1));
  const rows = getRows(toMatrix([vectors]));
  return mean(
    rowIndices.flatMap((rowIndex) => {
      const cosines = rows.map((row, neighbour) => (neighbour === rowIndex ? -2 : dot(row, rows[rowIndex])));
      const fifthLargest = cosines.toSorted((a, b) => b - a)[4];
      return [...neighbours.subarray(rowIndex * 5, rowIndex * 5 + 5)].map((neighbour) =>
        Number(cosines[neighbour] >= fifthLargest - 1e-6),
      );
    }),
  );
}

test('is exact in a small collection', () => {
  expect(computeRecall(createEmbedding(200, { noise: 100 }), range(200))).toBe(1);
});

test('finds most true neighbours in a large one', () => {
  expect(computeRecall(createEmbedding(6000, { clusters: 300, noise: 100 }), range(100))).toBeGreaterThan(0.95);
});

test('gives thousands of duplicates distinct neighbours, at a cosine of 1', () => {
  const { neighbours, similarities } = buildNeighbourGraph(
    createEmbedding(5100, { clusters: 1, noise: 0 }),
    3,
    createRandom(1),
  );
  expect(
    range(5100).every(
      (rowIndex) => new Set([rowIndex, ...neighbours.subarray(rowIndex * 3, rowIndex * 3 + 3)]).size === 4,
    ),
  ).toBe(true);
  expect(similarities.every((cosine) => Math.abs(cosine - 1) < 1e-5)).toBe(true);
});

test('gives each feature equal weight, whatever its scale', () => {
  const features = [
    toDenseVectors(
      stackRows([
        [900, 0],
        [900, 0],
      ]),
    ),
    toDenseVectors(
      stackRows([
        [1, 0],
        [0, 1],
      ]),
    ),
  ];
  const { count, similarities } = buildNeighbourGraph(
    embedFeatures(features, [new Float32Array(2), new Float32Array(2)]),
    20,
    createRandom(1),
  );
  expect(count).toBe(1);
  expect(similarities[0]).toBeCloseTo(0.5, 5);
});

test.each([100, 5001])(
  'reranking %i rows reorders each row’s neighbours by their cosine about the local mean',
  (rowCount) => {
    const vectors = createEmbedding(rowCount, { clusters: 10, noise: 100 });
    const [plain, reranked] = [false, true].map((rerank) =>
      buildNeighbourGraph(vectors, 5, createRandom(1), { rerank }),
    );
    const neighbours = [...reranked.neighbours.subarray(0, 5)];
    expect(neighbours.toSorted()).toEqual([...plain.neighbours.subarray(0, 5)].toSorted());
    const local = [takeVectors(vectors, [0, ...neighbours])];
    const centred = [embedFeatures(local, fitCentres(local))];
    const expected = computeDotProducts(centred, centred).data.subarray(1, 6);
    const similarities = [...reranked.similarities.subarray(0, 5)];
    expect(similarities).toEqual(Array.from(expected, (cosine) => expect.closeTo(cosine, 1)));
    expect(similarities).toEqual(similarities.toSorted((a, b) => b - a));
  },
);
