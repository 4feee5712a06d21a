// The steps that fit one output's kernel SVM: split, evaluate each cost, and calibrate probabilities.
import { createFolds, assignStratifiedPartitions } from '../../dataset/folds.ts';
import { findIndices, takeElements } from '../../math/arrays.ts';
import type { Matrix } from '../../math/matrix.ts';
import type { Random } from '../../math/random.ts';
import { fitSigmoid, type Sigmoid } from '../platt.ts';
import { type BinaryProblem, computeDecisionValues, type DualSolution, solveDual } from './smo.ts';

const PLATT_FOLD_COUNT = 5;

interface HoldOutSplit {
  readonly train: BinaryProblem;
  readonly test: BinaryProblem;
}

/** The examples whose target is known. */
export function createBinaryProblem(targets: Float32Array): BinaryProblem {
  const members = Int32Array.from(findIndices(targets, (target) => target !== 0));
  return { members, signs: Float64Array.from(members, (member) => Math.sign(targets[member])) };
}

function takeSubproblem({ members, signs }: BinaryProblem, indices: readonly number[]): BinaryProblem {
  return {
    members: Int32Array.from(takeElements(members, indices)),
    signs: Float64Array.from(takeElements(signs, indices)),
  };
}

const getMemberGroups = ({ members }: BinaryProblem, groups: Int32Array) => members.map((member) => groups[member]);

export function createHoldOutSplit(
  problem: BinaryProblem,
  groups: Int32Array,
  testFraction: number,
  random: Random,
): HoldOutSplit {
  const partitions = assignStratifiedPartitions(
    problem.signs,
    getMemberGroups(problem, groups),
    [1 - testFraction, testFraction],
    random,
  );
  const [train, test] = [0, 1].map((requested) => findIndices(partitions, (partition) => partition === requested));
  return { train: takeSubproblem(problem, train), test: takeSubproblem(problem, test) };
}

/** The accuracy on the held-out examples for each of the ascending costs. `test` indexes the rows of `testKernel`. */
export function computeAccuraciesByCost(
  gram: Matrix,
  { train, test }: HoldOutSplit,
  costs: readonly number[],
  testKernel: Matrix,
): number[] {
  let solution: DualSolution | undefined;
  return costs.map((cost) => {
    solution = solveDual(gram, train, cost, solution);
    const decisions = computeDecisionValues(testKernel, train, solution, test.members);
    const correctDecisions = decisions.filter((decision, index) => decision > 0 === test.signs[index] > 0);
    return correctDecisions.length / (decisions.length || 1);
  });
}

/** As LIBSVM's `-b 1`, but the folds are stratified and keep near-duplicates together. */
export function fitProbabilities(
  gram: Matrix,
  problem: BinaryProblem,
  cost: number,
  groups: Int32Array,
  random: Random,
): Sigmoid {
  const decisions = new Float64Array(problem.members.length);
  for (const fold of createFolds(problem.signs, getMemberGroups(problem, groups), PLATT_FOLD_COUNT, random)) {
    const train = takeSubproblem(problem, fold.train);
    const foldDecisions = computeDecisionValues(
      gram,
      train,
      solveDual(gram, train, cost),
      takeSubproblem(problem, fold.test).members,
    );
    fold.test.forEach((memberIndex, index) => (decisions[memberIndex] = foldDecisions[index]));
  }
  return fitSigmoid(decisions, problem.signs);
}
