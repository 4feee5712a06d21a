import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { sum } from '../math/arrays.ts';
import { stackRows, getRows } from '../math/matrix.ts';
import { toSparseVectors, toDenseVectors } from '../testing/examples.ts';
import { computePairwiseSums, KERNELS } from './kernel-functions.ts';

const TERMS = {
  rbf: (x, y) => (x - y) ** 2,
  linear: (x, y) => x * y,
  'chi-squared': (x, y) => (x + y ? (x - y) ** 2 / (x + y) : 0),
  intersection: Math.min,
};
const histograms = fc.array(fc.array(fc.nat(3), { minLength: 7, maxLength: 7 }), {
  minLength: 1,
  maxLength: 80,
  size: 'max',
});
const toMixedFeatures = (rows) => [
  toDenseVectors(stackRows(rows.map((row) => row.slice(0, 4)))),
  toSparseVectors(stackRows(rows.map((row) => row.slice(4)))),
];

it.each(KERNELS)('gives the %s sums of the definition, over dense and sparse parts', async (kernel) => {
  await fc.assert(
    fc.property(histograms, histograms, (a, b) =>
      getRows(computePairwiseSums(kernel, toMixedFeatures(a), toMixedFeatures(b))).forEach((row, i) => {
        const errors = b.map((other, j) => Math.abs(row[j] - sum(other.map((y, bin) => TERMS[kernel](a[i][bin], y)))));
        expect(Math.max(...errors)).toBeLessThan(1e-4);
      }),
    ),
  );
});
