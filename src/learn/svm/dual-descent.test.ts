import { expect, test } from 'vitest';
import { dot, range, sum } from '../../math/arrays.ts';
import { getColumn, stackRows, getRow } from '../../math/matrix.ts';
import { createRandom } from '../../math/random.ts';
import { createHistogramExamples } from '../../testing/examples.ts';
import {
  createDualState,
  runCoordinateDescent,
  computeHyperplanes,
  computeMargins,
  solveInBlocks,
} from './dual-descent.ts';
import { computeGram } from './gram.ts';

function solveProblem(count) {
  const {
    features: [vectors],
    targets,
  } = createHistogramExamples(1, { count, contrast: 1 });
  const costs = getColumn(targets, 0).map((sign, example) => (example % 7 ? 0.3 * sign : 0));
  const gram = computeGram(vectors);
  const state = createDualState(1, count);
  runCoordinateDescent(gram, stackRows([costs]), state, createRandom(1));
  const computeObjective = (hyperplanes) => {
    const margins = computeMargins(hyperplanes, [vectors]).data;
    const losses = costs.map(
      (cost, example) => Math.abs(cost) * Math.max(0, 1 - Math.sign(cost) * margins[example]) ** 2,
    );
    const { scale, centre, squaredBiasFeature } = gram.kernel;
    const [weights, [bias]] = [hyperplanes.weights.data, hyperplanes.biases];
    return (dot(weights, weights) / scale + (bias + dot(weights, centre)) ** 2 / squaredBiasFeature) / 2 + sum(losses);
  };
  return {
    vectors,
    costs,
    gram,
    state,
    computeObjective,
    hyperplanes: computeHyperplanes(vectors, gram, state.coefficients),
  };
}

test.each([200, 600])('closes the duality gap on %d examples, and excludes those of zero cost', (count) => {
  const { vectors, costs, state, computeObjective, hyperplanes } = solveProblem(count);
  const [coefficients, margins] = [getRow(state.coefficients, 0), getRow(state.margins, 0)];
  const dual =
    sum(coefficients.map((value, index) => value && Math.abs(value) - value ** 2 / (4 * Math.abs(costs[index])))) -
    dot(coefficients, margins) / 2;
  expect(computeObjective(hyperplanes) / dual).toBeCloseTo(1, 2);
  expect(
    range(count).filter(
      (index) => coefficients[index] * Math.sign(costs[index]) < 0 || (costs[index] === 0 && coefficients[index] !== 0),
    ),
  ).toEqual([]);
  computeMargins(hyperplanes, [vectors]).data.forEach((margin, index) => expect(margin).toBeCloseTo(margins[index], 3));
});

test('solving in blocks approaches the optimum of the full problem', () => {
  const { vectors, costs, gram, computeObjective, hyperplanes } = solveProblem(1800);
  const blockHyperplanes = solveInBlocks(
    vectors,
    { kernel: gram.kernel, problemCount: 1 },
    (block) => stackRows([block.map((example) => costs[example])]),
    createRandom(1),
  );
  expect(computeObjective(blockHyperplanes) / computeObjective(hyperplanes)).toBeLessThan(1.05);
});
