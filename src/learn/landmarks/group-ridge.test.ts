import { expect, test } from 'vitest';
import { dot, range, takeElements } from '../../math/arrays.ts';
import { getRow, stackRows } from '../../math/matrix.ts';
import { createRandom } from '../../math/random.ts';
import { fitGroupRidge } from './group-ridge.ts';
import { fitRidges } from './ridge.ts';

test('a held-out score equals that of a fit without the row’s group, also for a row that does not train', () => {
  const random = createRandom(1);
  const points = stackRows(range(30).map(() => range(8).map(() => random.float())));
  const groups = range(30).map((row) => (row < 29 ? row % 16 : 99));
  const rows = range(25);
  const [weights, values] = [rows.map(() => 0.5 + 3 * random.float()), rows.map(() => random.float())];
  const { heldOutScores } = fitGroupRidge(points, { rows, weights }, groups, stackRows([values]), 0.3);
  for (const row of range(29)) {
    const otherRows = rows.filter((other) => groups[other] !== groups[row]);
    const design = { rows: otherRows, weights: takeElements(weights, otherRows) };
    const [{ coefficients }] = fitRidges(points, 8, design, stackRows([takeElements(values, otherRows)]), [0.3]);
    expect(heldOutScores.data[row]).toBeCloseTo(dot(getRow(points, row), coefficients.data), 3);
  }
  expect(heldOutScores.data[29]).toBeNaN();
});
