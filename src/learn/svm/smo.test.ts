import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { sum } from '../../math/arrays.ts';
import { getColumn } from '../../math/matrix.ts';
import { createHistogramExamples } from '../../testing/examples.ts';
import { computePairwiseSums, computeShiftedKernel } from '../kernel-functions.ts';
import { createBinaryProblem } from './binary-svm.ts';
import { computeDecisionValues, solveDual } from './smo.ts';

function expectOptimal(seed, count, cost, warmStartCost, gamma = 10) {
  const { features, targets } = createHistogramExamples(seed, { count, contrast: 0.5 });
  const gram = computeShiftedKernel('rbf', computePairwiseSums('rbf', features, features), gamma);
  const problem = createBinaryProblem(getColumn(targets, 0));
  const solution = solveDual(gram, problem, cost, warmStartCost ? solveDual(gram, problem, warmStartCost) : undefined);
  expect(sum(solution.coefficients)).toBeCloseTo(0, 8);
  computeDecisionValues(gram, problem, solution, problem.members).forEach((decision, index) => {
    const [alpha, margin] = [solution.coefficients[index], decision].map((value) => value * problem.signs[index]);
    expect(alpha >= 0 && alpha <= cost).toBe(true);
    if (alpha < cost) expect(margin).toBeGreaterThan(1 - 1.1e-3);
    if (alpha > 0) expect(margin).toBeLessThan(1 + 1.1e-3);
  });
}

it('meets the optimality conditions, from a cold start or from the solution for another cost', async () => {
  const costs = fc.constantFrom(0.01, 1, 100, 10_000);
  await fc.assert(
    fc.property(
      fc.nat(),
      fc.integer({ min: 6, max: 60 }),
      costs,
      fc.option(costs),
      (seed, count, cost, warmStartCost) => expectOptimal(seed, count, cost, warmStartCost),
    ),
  );
});

it.each([10, 1000])('meets them with more examples than one working set holds, at a gamma of %d', (gamma) => {
  expectOptimal(1, 2500, 10, undefined, gamma);
});
