/**
 * The linear SVM in the primal, by Newton's method with conjugate gradients and an exact line search (Chapelle, 2007).
 *
 *   minimise (1/2) sum max(0, 1 - y (w.x + b))^2 + (lambda/2) |w|^2
 *
 * A Newton step is a ridge regression on the examples inside the margin. Centring them takes the free bias out of it.
 */
import { dot } from '../../math/arrays.ts';

/** The tolerated distance from the optimum, relative to the objective. */
const TOLERANCE = 1e-5;
/** Conjugate gradients stop once the gradient's norm has decreased by this factor. */
const FORCING_TERM = 0.3;
const MAX_NEWTON_STEPS = 200;
const MAX_CONJUGATE_STEPS = 100;

export interface Hyperplane {
  readonly weights: Float64Array;
  readonly bias: number;
}

/**
 * A solver never sees the examples X. It yields a vector and is sent a product, alternately X'v and Xv,
 * so that one pass over the examples can serve the solvers of all outputs.
 */
export type Solver<Result = Hyperplane> = Generator<Float64Array, Result, Float32Array>;

/** A point or a direction: weights, bias, and the w.x + b that they give each example. */
interface Iterate {
  readonly weights: Float64Array;
  readonly outputs: Float64Array;
  bias: number;
}

function addScaled(target: Float64Array, addend: ArrayLike<number>, factor: number): void {
  for (let index = 0; index < target.length; index++) target[index] += factor * addend[index];
}

const createZeroIterate = (width: number, exampleCount: number): Iterate => ({
  weights: new Float64Array(width),
  outputs: new Float64Array(exampleCount),
  bias: 0,
});

function findMarginViolators(signs: Float32Array, outputs: Float64Array): number[] {
  const violators = [];
  for (let index = 0; index < signs.length; index++)
    if (signs[index] !== 0 && signs[index] * outputs[index] < 1) violators.push(index);
  return violators;
}

function computeSubsetMean(values: ArrayLike<number>, indices: readonly number[]): number {
  let total = 0;
  for (const index of indices) total += values[index];
  return total / (indices.length || 1);
}

/** The step, and an upper bound on the objective's decrease. */
function* computeNewtonStep(
  signs: Float32Array,
  current: Iterate,
  lambda: number,
): Solver<[step: Iterate, maxDecrease: number]> {
  const violators = findMarginViolators(signs, current.outputs);
  const step = createZeroIterate(current.weights.length, signs.length);
  const errors = new Float64Array(signs.length);
  for (const index of violators) errors[index] = signs[index] - current.outputs[index];
  const meanError = computeSubsetMean(errors, violators);
  for (const index of violators) errors[index] -= meanError;
  step.bias = meanError;
  step.outputs.fill(meanError);

  const direction = new Float64Array(current.weights.length);
  const negativeGradient = new Float64Array(current.weights.length);
  let [initialSquaredNorm, previousSquaredNorm] = [0, Infinity];
  for (let iteration = 0; iteration < MAX_CONJUGATE_STEPS; iteration++) {
    const lossTerm = yield errors;
    for (let index = 0; index < lossTerm.length; index++)
      negativeGradient[index] = lossTerm[index] - lambda * (current.weights[index] + step.weights[index]);
    const squaredNorm = dot(negativeGradient, negativeGradient);
    if (iteration === 0) initialSquaredNorm = squaredNorm;
    for (let index = 0; index < lossTerm.length; index++)
      direction[index] = negativeGradient[index] + (squaredNorm / previousSquaredNorm) * direction[index];
    previousSquaredNorm = squaredNorm;

    const outputChange = yield direction;
    const meanChange = computeSubsetMean(outputChange, violators);
    let curvature = lambda * dot(direction, direction);
    for (const index of violators) curvature += (outputChange[index] - meanChange) ** 2;
    if (curvature === 0) break;
    const stepSize = dot(negativeGradient, direction) / curvature;
    addScaled(step.weights, direction, stepSize);
    step.bias -= stepSize * meanChange;
    for (let index = 0; index < outputChange.length; index++)
      step.outputs[index] += stepSize * (outputChange[index] - meanChange);
    for (const index of violators) errors[index] -= stepSize * (outputChange[index] - meanChange);
    if (squaredNorm <= FORCING_TERM ** 2 * initialSquaredNorm) break;
  }
  return [step, initialSquaredNorm / (2 * lambda) + (violators.length * meanError ** 2) / 2];
}

/** The objective is piecewise quadratic along the step, so Newton's method in one variable ends at its minimum. */
function searchStepSize(signs: Float32Array, current: Iterate, step: Iterate, lambda: number): number {
  const [penaltySlope, penaltyCurvature] = [
    lambda * dot(current.weights, step.weights),
    lambda * dot(step.weights, step.weights),
  ];
  let [stepSize, low, high] = [1, 0, Infinity];
  for (let iteration = 0; iteration < 30; iteration++) {
    let [slope, curvature] = [penaltySlope + stepSize * penaltyCurvature, penaltyCurvature];
    for (let index = 0; index < signs.length; index++) {
      const error = current.outputs[index] + stepSize * step.outputs[index] - signs[index];
      if (signs[index] * error >= 0) continue;
      slope += error * step.outputs[index];
      curvature += step.outputs[index] ** 2;
    }
    if (Math.abs(slope) <= 1e-4 * stepSize * curvature) break;
    if (slope < 0) low = stepSize;
    else high = stepSize;
    const next = stepSize - slope / curvature;
    stepSize = next > low && next < high ? next : (low + high) / 2;
  }
  return stepSize;
}

function computeObjective(signs: Float32Array, { weights, outputs }: Iterate, lambda: number): number {
  let total = lambda * dot(weights, weights);
  for (const index of findMarginViolators(signs, outputs)) total += (signs[index] - outputs[index]) ** 2;
  return total / 2;
}

/** `signs` holds 1, -1, or 0 for an example to ignore. */
export function* solvePrimal(signs: Float32Array, width: number, lambda: number): Solver {
  const current = createZeroIterate(width, signs.length);
  let objective = computeObjective(signs, current, lambda);
  for (let iteration = 0; iteration < MAX_NEWTON_STEPS; iteration++) {
    const [step, maxDecrease] = yield* computeNewtonStep(signs, current, lambda);
    const stepSize = searchStepSize(signs, current, step, lambda);
    addScaled(current.weights, step.weights, stepSize);
    addScaled(current.outputs, step.outputs, stepSize);
    current.bias += stepSize * step.bias;
    const previousObjective = objective;
    objective = computeObjective(signs, current, lambda);
    // The second test ends a search that 32-bit products can improve no further.
    if (maxDecrease <= TOLERANCE * objective || previousObjective - objective <= 1e-2 * TOLERANCE * objective) break;
  }
  return current;
}
