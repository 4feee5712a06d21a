import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { toDenseVectors, toSparseVectors } from '../testing/examples.ts';
import { dot, range } from './arrays.ts';
import { multiplyByteRows, multiplyByteRowsInParts, sumPackedByteProducts, toByteRow } from './byte-products.ts';
import { multiplyFloatRows } from './float-products.ts';
import { getRows, stackRows } from './matrix.ts';
import { createRandom } from './random.ts';
import { computeMeanRow } from './row-means.ts';
import { computeSelectedProducts } from './selected-products.ts';
import { toMatrix } from './vectors.ts';

function createMatrix(seed, rowCount, width) {
  const random = createRandom(seed);
  return stackRows(
    range(rowCount).map(() => range(width).map(() => random.float() - 0.5)),
    width,
  );
}
const toByteVectors = (matrix) => ({ kind: 'bytes', width: matrix.cols, rows: getRows(matrix).map(toByteRow) });
const computeMaxError = (actual, expected) =>
  Math.max(0, ...expected.map((value, index) => Math.abs(actual[index] - value)));
const multiplyPairs = (a, b) => a.flatMap((row) => b.map((other) => dot(row, other)));
const size = fc.integer({ min: 1, max: 70 });

test('float products match the reference: general with offsets, symmetric and triangular', async () => {
  await fc.assert(
    fc.property(size, size, (rowCount, width) => {
      const [a, square] = [getRows(createMatrix(1, rowCount, width)), getRows(createMatrix(2, width, width))];
      const triangle = square.map((row, index) => row.slice().fill(0, index + 1));
      const [offsets] = a;
      const offsetProducts = multiplyPairs(a, square).map((product, index) => product + offsets[index % width]);
      expect(computeMaxError(multiplyFloatRows(a, square, width, { offsets }).data, offsetProducts)).toBeLessThan(1e-4);
      expect(computeMaxError(multiplyFloatRows(a, a, width).data, multiplyPairs(a, a))).toBeLessThan(1e-4);
      const { data } = multiplyFloatRows(a, triangle, width, { isLowerTriangular: true });
      expect(computeMaxError(data, multiplyPairs(a, triangle))).toBeLessThan(1e-4);
    }),
    { seed: 1, numRuns: 12 },
  );
});

test.each([1, 2, 3, 7])('a Gram matrix in %d parts equals the whole one exactly', async (partCount) => {
  const vectors = toByteVectors(createMatrix(1, 27, 80));
  const gram = await multiplyByteRowsInParts(vectors, partCount, async (part) => sumPackedByteProducts(part));
  expect(gram).toEqual(multiplyByteRows(vectors.rows, vectors.rows, vectors.width));
});

test.each([
  ['dense', toDenseVectors, toDenseVectors, 301],
  ['sparse', toSparseVectors, toDenseVectors, 50],
  ['byte', toByteVectors, toByteVectors, 1072],
])('selected products and means of %s vectors match the reference', (_, convertRows, convertColumns, width) => {
  const [a, b] = [convertRows(createMatrix(1, 3, width)), convertColumns(createMatrix(2, 11, width))];
  const [aRows, bRows] = [a, b].map((vectors) => getRows(toMatrix([vectors])));
  const indices = range(3 * 8).map((pair) => (pair * 7) % 11);
  const { data } = computeSelectedProducts(a, b, { count: 8, indices: Int32Array.from(indices) });
  expect(
    computeMaxError(
      data,
      indices.map((column, pair) => dot(aRows[pair >> 3], bRows[column])),
    ),
  ).toBeLessThan(1e-4);
  const expectedMean = range(width).map((column) => (aRows[0][column] + aRows[2][column]) / 2);
  expect(computeMaxError(computeMeanRow(a, [0, 2]), expectedMean)).toBeLessThan(1e-6);
});
