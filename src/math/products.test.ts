import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { toSparseVectors, toDenseVectors } from '../testing/examples.ts';
import { dot } from './arrays.ts';
import { toByteRow } from './byte-products.ts';
import { getRows, transpose, createZeroMatrix } from './matrix.ts';
import { computeDotProducts, projectFeatures, computeSquaredNorms, computeWeightedSums } from './products.ts';
import { createRandom } from './random.ts';
import { multiplyTransposed } from './tensors.ts';
import { isMostlyZero } from './sparse-products.ts';
import { toMatrix } from './vectors.ts';

const KINDS = {
  dense: toDenseVectors,
  sparse: toSparseVectors,
  bytes: (matrix) => ({ kind: 'bytes', width: matrix.cols, rows: getRows(matrix).map(toByteRow) }),
};

function createRandomMatrix(rows, cols, seed) {
  const random = createRandom(seed);
  return {
    rows,
    cols,
    data: createZeroMatrix(rows, cols).data.map(() => (random.below(3) ? random.float() - 0.3 : 0)),
  };
}

const computeReferenceProducts = (a, b) => getRows(a).flatMap((row) => getRows(b).map((other) => dot(row, other)));

function expectClose(actual, expected, relativeTolerance) {
  expect(actual.length).toBe(expected.length);
  const computeMaxAbs = (values) => values.reduce((maximum, value) => Math.max(maximum, Math.abs(value)), 0);
  expect(computeMaxAbs(expected.map((value, index) => value - actual[index]))).toBeLessThanOrEqual(
    relativeTolerance * Math.max(computeMaxAbs(expected), 1),
  );
}

describe.each(Object.entries(KINDS))('%s vectors', (kind, toVectors) => {
  const shapes = fc.tuple(
    fc.constantFrom(1, 5, 131),
    fc.integer({ min: 1, max: 11 }),
    fc.constantFrom(16, 80, 2064),
    fc.nat(),
  );

  test('match the reference dot products, norms and weighted sums', async () => {
    await fc.assert(
      fc.property(shapes, ([rows, otherRowCount, width, seed]) => {
        const [a, b] = [
          [toVectors(createRandomMatrix(rows, width, seed))],
          [toVectors(createRandomMatrix(otherRowCount, width, seed + 1))],
        ];
        expectClose(computeDotProducts(a, b).data, computeReferenceProducts(toMatrix(a), toMatrix(b)), 1e-4);
        expectClose(computeDotProducts(a, a).data, computeReferenceProducts(toMatrix(a), toMatrix(a)), 1e-4);
        expectClose(
          computeSquaredNorms(a),
          getRows(toMatrix(a)).map((row) => dot(row, row)),
          1e-4,
        );
        const coefficients = createRandomMatrix(rows, otherRowCount, seed + 2);
        expectClose(
          computeWeightedSums(a[0], coefficients).data,
          computeReferenceProducts(transpose(coefficients), transpose(toMatrix(a))),
          1e-4,
        );
      }),
      { numRuns: 15 },
    );
  });

  test('project correctly when concatenated with another feature', () => {
    const features = [toDenseVectors(createRandomMatrix(9, 5, 1)), toVectors(createRandomMatrix(9, 64, 2))];
    const weights = createRandomMatrix(3, 69, 3);
    expectClose(
      projectFeatures(features, weights).data,
      computeReferenceProducts(toMatrix(features), weights),
      kind === 'bytes' ? 0.01 : 1e-5,
    );
  });
});

test('a byte row is within half a quantisation step of its floats', () => {
  const floats = createRandomMatrix(1, 48, 4);
  expectClose(toMatrix([KINDS.bytes(floats)]).data, [...floats.data], 0.5 / 63);
});

test('the mostly zero product is bit-identical to the dense product', async () => {
  await fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 40 }),
      fc.integer({ min: 30, max: 300 }),
      fc.nat(),
      (outputCount, width, seed) => {
        const [dense, weights] = [createRandomMatrix(6, width, seed), createRandomMatrix(outputCount, width, seed + 1)];
        const mostlyZero = { ...dense, data: dense.data.map((value, index) => (index % 7 ? 0 : value)) };
        expect(isMostlyZero(toDenseVectors(mostlyZero))).toBe(true);
        // A row's scores must not depend on which implementation the other rows of its batch select.
        expect(projectFeatures([toDenseVectors(mostlyZero)], weights)).toEqual(multiplyTransposed(mostlyZero, weights));
      },
    ),
  );
});
