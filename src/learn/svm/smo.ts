/**
 * The SVM dual by sequential minimal optimisation with second-order working sets (Fan, Chen and Lin, 2005),
 * in rounds over the examples that still violate the optimality conditions (Joachims, 1999).
 * With b_i = y_i alpha_i:
 *
 *   minimise (1/2) sum b_i b_j K_ij - sum y_i b_i   subject to   sum b_i = 0,  0 <= y_i b_i <= C
 */
import { rankByScore } from '../../evaluate/ranking.ts';
import { findIndices, roundUp } from '../../math/arrays.ts';
import { getRow, type Matrix } from '../../math/matrix.ts';
import { withKernels } from '../../math/simd.ts';

/** LIBSVM's stopping gap. */
const GAP_TOLERANCE = 1e-3;
/** Its Gram matrix takes 17 MB. With much smaller working sets, the rounds undo each other's progress. */
const MAX_WORKING_SET_SIZE = 2048;
/** The fraction of the gap at which a round stops when its working set holds only some of the violators. */
const REMAINING_GAP_FRACTION = 0.3;
const MAX_STEPS_PER_MEMBER = 50;
/** Only badly scaled features reach this limit, and their solution has long stopped changing any label. */
const MAX_STEPS_PER_EXAMPLE = 2000;

/** A subset of the examples of a Gram matrix. */
export interface BinaryProblem {
  readonly members: Int32Array;
  /** 1 or -1 for each member. */
  readonly signs: Float64Array;
}

export interface DualSolution {
  /** b, for each member. */
  readonly coefficients: Float64Array;
  /** y_i - sum b_j K_ij: the objective's negative gradient. */
  readonly residuals: Float64Array;
  /** Minus LIBSVM's rho. */
  readonly bias: number;
}

/** Each array has an entry for each of the `members`, which are examples of a Gram matrix. */
interface DualState {
  readonly members: Int32Array;
  readonly coefficients: Float64Array;
  readonly residuals: Float64Array;
  readonly lower: Float64Array;
  readonly upper: Float64Array;
}

interface WorkingSet {
  readonly indices: readonly number[];
  /** Of the relevant residuals. Subtracting it preserves their differences in 32 bits. */
  readonly midpoint: number;
  /** The gap at which to stop. */
  readonly tolerance: number;
}

function createInitialState({ members, signs }: BinaryProblem, cost: number): DualState {
  const [coefficients, lower, upper] = [0, 1, 2].map(() => new Float64Array(signs.length));
  for (let index = 0; index < signs.length; index++) (signs[index] > 0 ? upper : lower)[index] = signs[index] * cost;
  return { members, coefficients, residuals: signs.slice(), lower, upper };
}

/** Sets an initial `state` to the best multiple of an earlier solution that stays within the bounds. */
function applyWarmStart(
  state: DualState,
  { coefficients, residuals }: DualSolution,
  signs: Float64Array,
  cost: number,
): void {
  let [linearTerm, residualTerm, maxAbsCoefficient] = [0, 0, 0];
  for (let index = 0; index < signs.length; index++) {
    linearTerm += signs[index] * coefficients[index];
    residualTerm += residuals[index] * coefficients[index];
    maxAbsCoefficient = Math.max(maxAbsCoefficient, Math.abs(coefficients[index]));
  }
  const factor =
    maxAbsCoefficient &&
    Math.min(cost / maxAbsCoefficient, linearTerm > residualTerm ? linearTerm / (linearTerm - residualTerm) : Infinity);
  for (let index = 0; index < signs.length; index++) {
    const scaled = factor * coefficients[index];
    // Rounding must not leave a coefficient just inside its bound, where it would count as free.
    state.coefficients[index] = Math.abs(scaled) > cost * (1 - 1e-12) ? signs[index] * cost : scaled;
    state.residuals[index] -= factor * (signs[index] - residuals[index]);
  }
}

/** The mean residual of the free examples or, without any, the midpoint of the range that the bounded ones allow. */
function computeBias({ coefficients, residuals, lower, upper }: DualState): number {
  let [minBias, maxBias, total, freeCount] = [-Infinity, Infinity, 0, 0];
  for (let index = 0; index < residuals.length; index++) {
    if (coefficients[index] <= lower[index]) minBias = Math.max(minBias, residuals[index]);
    else if (coefficients[index] >= upper[index]) maxBias = Math.min(maxBias, residuals[index]);
    else {
      total += residuals[index];
      freeCount++;
    }
  }
  if (freeCount > 0) return total / freeCount;
  // With one class only, one bound is infinite.
  const finiteBounds = [minBias, maxBias].filter(Number.isFinite);
  return finiteBounds.reduce((midpoint, bound) => midpoint + bound / finiteBounds.length, 0);
}

/** Returns undefined once the gap has closed. An example at an active bound is in no violating pair. */
function selectWorkingSet({ coefficients, residuals, lower, upper }: DualState): WorkingSet | undefined {
  let [maxResidual, minResidual] = [-Infinity, Infinity];
  for (let index = 0; index < residuals.length; index++) {
    if (coefficients[index] < upper[index]) maxResidual = Math.max(maxResidual, residuals[index]);
    if (coefficients[index] > lower[index]) minResidual = Math.min(minResidual, residuals[index]);
  }
  const [gap, midpoint] = [maxResidual - minResidual, (maxResidual + minResidual) / 2];
  if (!(gap >= GAP_TOLERANCE)) return undefined;
  const canIncrease = (index: number) => coefficients[index] < upper[index];
  const canDecrease = (index: number) => coefficients[index] > lower[index];
  const indices = findIndices(
    residuals,
    (residual, index) =>
      (canIncrease(index) && residual > minResidual) || (canDecrease(index) && residual < maxResidual),
  );
  // Slightly below the tolerance, so that rounding cannot leave the gap open.
  const finalTolerance = 0.9 * GAP_TOLERANCE;
  if (indices.length <= MAX_WORKING_SET_SIZE) return { indices, midpoint, tolerance: finalTolerance };
  const ranked = rankByScore(residuals, indices);
  const worstViolators = [
    ...ranked.filter(canIncrease).slice(0, MAX_WORKING_SET_SIZE / 2),
    ...ranked.filter(canDecrease).slice(-MAX_WORKING_SET_SIZE / 2),
  ];
  return {
    indices: [...new Set(worstViolators)].sort((a, b) => a - b),
    midpoint,
    tolerance: Math.max(finalTolerance, REMAINING_GAP_FRACTION * gap),
  };
}

function copyGram({ cols, data }: Matrix, examples: Int32Array, target: Float32Array, stride: number): void {
  for (let row = 0; row < examples.length; row++) {
    const [sourceOffset, targetOffset] = [examples[row] * cols, row * stride];
    for (let index = 0; index < examples.length; index++)
      target[targetOffset + index] = data[sourceOffset + examples[index]];
  }
}

function setCoefficient(
  { cols, data }: Matrix,
  { members, coefficients, residuals }: DualState,
  memberIndex: number,
  value: number,
): void {
  const [change, rowOffset] = [value - coefficients[memberIndex], members[memberIndex] * cols];
  coefficients[memberIndex] = value;
  if (change !== 0)
    for (let index = 0; index < members.length; index++) residuals[index] -= change * data[rowOffset + members[index]];
}

/** One round, with the other examples fixed. Updates `state`, its residuals in 64 bits, and returns the step count. */
function solveWorkingSet(gram: Matrix, state: DualState, { indices, midpoint, tolerance }: WorkingSet): number {
  const paddedCount = roundUp(indices.length, 4);
  return withKernels((kernels, memory) => {
    const [products, residuals, boxes] = [4 * paddedCount * paddedCount, 4 * paddedCount, 24 * paddedCount].map(
      (bytes) => kernels.allocateZeros(bytes),
    );
    const examples = new Int32Array(indices.length);
    const [residualView, boxView] = [
      memory.view(Float32Array, residuals, paddedCount),
      memory.view(Float64Array, boxes, 3 * paddedCount),
    ];
    indices.forEach((memberIndex, index) => {
      examples[index] = state.members[memberIndex];
      residualView[index] = state.residuals[memberIndex] - midpoint;
      boxView[3 * index] = state.coefficients[memberIndex];
      boxView[3 * index + 1] = state.lower[memberIndex];
      boxView[3 * index + 2] = state.upper[memberIndex];
    });
    copyGram(gram, examples, memory.view(Float32Array, products, paddedCount * paddedCount), paddedCount);
    const stepCount = kernels.runSmoSteps(
      products,
      paddedCount,
      residuals,
      boxes,
      tolerance,
      MAX_STEPS_PER_MEMBER * paddedCount,
    );
    const solvedBoxes = memory.view(Float64Array, boxes, 3 * paddedCount);
    indices.forEach((memberIndex, index) => setCoefficient(gram, state, memberIndex, solvedBoxes[3 * index]));
    return stepCount;
  });
}

/** `warmStart` is a solution of the same problem at another cost, and saves most of the steps. */
export function solveDual(gram: Matrix, problem: BinaryProblem, cost: number, warmStart?: DualSolution): DualSolution {
  const state = createInitialState(problem, cost);
  if (warmStart) applyWarmStart(state, warmStart, problem.signs, cost);
  for (let remainingSteps = MAX_STEPS_PER_EXAMPLE * state.members.length; remainingSteps > 0;) {
    const workingSet = selectWorkingSet(state);
    if (!workingSet) break;
    remainingSteps -= Math.max(solveWorkingSet(gram, state, workingSet), workingSet.indices.length);
  }
  return { coefficients: state.coefficients, residuals: state.residuals, bias: computeBias(state) };
}

/** sum b_j K(example, j) + bias, for examples of the same Gram matrix. */
export function computeDecisionValues(
  gram: Matrix,
  { members }: BinaryProblem,
  solution: DualSolution,
  examples: Int32Array,
) {
  const { coefficients, bias } = solution;
  const supportIndices = findIndices(coefficients, Boolean);
  return Float64Array.from(examples, (example) => {
    const row = getRow(gram, example);
    let decision = bias;
    for (const index of supportIndices) decision += coefficients[index] * row[members[index]];
    return decision;
  });
}
