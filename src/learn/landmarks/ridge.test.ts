import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { dot, range, sum } from '../../math/arrays.ts';
import { stackRows, getRow, getRows, transpose } from '../../math/matrix.ts';
import { createRandom } from '../../math/random.ts';
import { multiplyMatrices, multiplyTransposed } from '../../math/tensors.ts';
import { computeWhitener } from '../../math/decompositions.ts';
import { fitRidges } from './ridge.ts';

const createRandomMatrix = (rows, cols, random) =>
  stackRows(range(rows).map(() => range(cols).map(() => random.float() - 0.5)));

test('a whitener turns its matrix, ridge added, into the identity', async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 23 }), fc.nat(), (size, seed) => {
      const points = createRandomMatrix(size, 6, createRandom(seed));
      const matrix = multiplyTransposed(points, points);
      const whitener = computeWhitener(matrix, 0.1);
      getRows(matrix).forEach((row, index) => (row[index] += 0.1));
      const { data } = multiplyMatrices(multiplyMatrices(whitener, matrix), transpose(whitener));
      expect(Math.max(...data.map((value, index) => Math.abs(value - Number(index % (size + 1) === 0))))).toBeLessThan(
        1e-4,
      );
    }),
  );
});

test('a held-out prediction equals that of a fit without the example', () => {
  const random = createRandom(1);
  const points = createRandomMatrix(30, 5, random);
  const rows = range(30);
  const weights = rows.map(() => 0.5 + 3 * random.float());
  const values = rows.map(() => random.float());
  // The left-out example has the mean target, so that both fits have the same centre.
  values[0] = dot(values.slice(1), weights.slice(1)) / sum(weights.slice(1));
  const [fullFit] = fitRidges(points, 5, { rows, weights }, stackRows([values]), [0.3]);
  const [leaveOneOutFit] = fitRidges(
    points,
    5,
    { rows: rows.slice(1), weights: weights.slice(1) },
    stackRows([values.slice(1)]),
    [0.3],
  );
  expect(fullFit.heldOutScores.data[0]).toBeCloseTo(dot(getRow(points, 0), leaveOneOutFit.coefficients.data), 5);
});

test('an example of weight 2 counts as two of weight 1', () => {
  const points = createRandomMatrix(6, 3, createRandom(3));
  const fit = (rows, weights) =>
    fitRidges(points, 3, { rows, weights }, stackRows([rows.map((row) => row % 2)]), [0.3])[0].coefficients.data;
  const expected = fit([0, 0, 1, 2, 3, 4, 5], [1, 1, 1, 1, 1, 1, 1]);
  expect([...fit(range(6), [2, 1, 1, 1, 1, 1])]).toEqual([...expected].map((value) => expect.closeTo(value, 4)));
});

test('a held-out prediction is independent of the example’s own target', () => {
  const random = createRandom(2);
  const points = createRandomMatrix(12, 5, random);
  const design = { rows: range(12), weights: range(12).map((row) => 1 + (row % 3)) };
  // The last example has no features, so its target can offset the change and keep the mean constant.
  getRow(points, 11).fill(0);
  const values = range(12).map(() => random.float());
  const changed = values.with(0, values[0] + 3).with(11, values[11] - 1);
  const [{ heldOutScores }] = fitRidges(points, 5, design, stackRows([values, changed]), [0.3]);
  expect(getRow(heldOutScores, 1)[0]).toBeCloseTo(getRow(heldOutScores, 0)[0], 4);
});
