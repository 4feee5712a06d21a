// Newton's method for the penalised likelihood of a softmax over weighted margins and class biases.
import { solve } from 'ml-matrix';
import { range, roundUp, sum } from '../../math/arrays.ts';
import { createZeroMatrix, type Matrix } from '../../math/matrix.ts';
import { addMatrixInPlace } from '../../math/products.ts';
import { withKernels } from '../../math/simd.ts';

const MAX_STEPS = 25;
const RELATIVE_TOLERANCE = 1e-3;
export const MIN_WEIGHT = 1e-3;
/** Marks a held-out example whose class had no other. Any class with at most one training group counts as correct. */
export const UNSEEN_CLASS = -1;

export interface Fusion {
  readonly weights: readonly number[];
  readonly biases: readonly number[];
}

interface Objective {
  /** For each weight, examples x classes. The last holds the log of each class's count of training groups. */
  readonly margins: readonly Matrix[];
  readonly classes: readonly number[];
  readonly exampleWeights: readonly number[];
  /** Gaussian priors. Those of the biases have a mean of 0. */
  readonly weightMeans: readonly number[];
  readonly weightPrecisions: readonly number[];
  readonly biasPrecisions: readonly number[];
}

/** rows x classes, up to a constant in each row. */
export function computeFusedLogits({ weights, biases }: Fusion, margins: readonly Matrix[]): Matrix {
  const logits = createZeroMatrix(margins[0].rows, biases.length);
  const biasRow = Float32Array.from(biases);
  for (let row = 0; row < logits.rows; row++) logits.data.set(biasRow, row * logits.cols);
  return margins.reduce(
    (total, featureMargins, feature) => addMatrixInPlace(total, featureMargins, weights[feature]),
    logits,
  );
}

type ComputeDerivatives = (fusion: Fusion) => ReturnType<typeof readDerivatives>;

/** Four examples share each vector: groups x classes x weights x 4. */
function interleaveMargins(margins: readonly Matrix[], target: Float32Array): void {
  const stride = margins.length * 4;
  for (let feature = 0; feature < margins.length; feature++) {
    const { rows, cols, data } = margins[feature];
    for (let row = 0; row < rows; row++) {
      const start = (row >> 2) * cols * stride + feature * 4 + (row & 3);
      for (let col = 0; col < cols; col++) target[start + col * stride] = data[row * cols + col];
    }
  }
}

/** Splits the output of the kernel `computeSoftmaxDerivatives`. */
function readDerivatives(lanes: Float32Array, weightCount: number, classCount: number) {
  let offset = 0;
  const readSums = (count: number) =>
    range(count).map(() => lanes[offset++] + lanes[offset++] + lanes[offset++] + lanes[offset++]);
  return {
    loss: readSums(1)[0],
    gradient: readSums(weightCount),
    lowerHessian: range(weightCount).map((row) => readSums(row + 1)),
    biasGradient: readSums(classCount),
    biasHessian: readSums(classCount),
  };
}

/** Calls `callback` with the derivatives of the negative log-likelihood, while the examples are in the kernels' memory. */
function withLikelihood<Result>(
  { margins, classes, exampleWeights }: Objective,
  callback: (computeDerivatives: ComputeDerivatives) => Result,
): Result {
  const [weightCount, classCount, paddedCount] = [margins.length, margins[0].cols, roundUp(classes.length, 4)];
  const laneCount = 4 * (1 + weightCount + (weightCount * (weightCount + 1)) / 2 + 2 * classCount);
  return withKernels((kernels, memory) => {
    const marginAddress = kernels.allocateZeros(paddedCount * classCount * weightCount * 4);
    interleaveMargins(margins, memory.view(Float32Array, marginAddress, paddedCount * classCount * weightCount));
    const classAddress = memory.put(Int32Array.from(classes), paddedCount * 4);
    const weightAddress = memory.put(Float32Array.from(exampleWeights), paddedCount * 4);
    return callback(({ weights, biases }) => {
      const out = kernels.allocateZeros(laneCount * 4);
      kernels.computeSoftmaxDerivatives(
        marginAddress,
        classAddress,
        weightAddress,
        paddedCount,
        classCount,
        weightCount,
        memory.put(Float32Array.from(weights)),
        memory.put(Float32Array.from(biases)),
        out,
      );
      return readDerivatives(memory.view(Float32Array, out, laneCount), weightCount, classCount);
    });
  });
}

/** The objective and its Newton step, with the full Hessian for the weights and its diagonal for the biases. */
function evaluateFusion(fusion: Fusion, objective: Objective, computeDerivatives: ComputeDerivatives) {
  const { exampleWeights, weightMeans, weightPrecisions, biasPrecisions } = objective;
  const { weights, biases } = fusion;
  const { loss, gradient: lossGradient, lowerHessian, biasGradient, biasHessian } = computeDerivatives(fusion);
  const weightOffsets = weights.map((weight, feature) => weight - weightMeans[feature]);
  const gradient = weightOffsets.map((offset, feature) => lossGradient[feature] + weightPrecisions[feature] * offset);
  const hessian = weights.map((_, row) =>
    weights.map(
      (_, column) =>
        lowerHessian[Math.max(row, column)][Math.min(row, column)] + Number(row === column) * weightPrecisions[row],
    ),
  );
  const penalty =
    sum(weightOffsets.map((offset, feature) => weightPrecisions[feature] * offset ** 2)) +
    sum(biases.map((bias, output) => biasPrecisions[output] * bias ** 2));
  // A weight at an active lower bound is excluded from the step.
  for (const feature of range(weights.length)) {
    if (weights[feature] <= MIN_WEIGHT && gradient[feature] > 0) hessian[feature][feature] = Number.MAX_SAFE_INTEGER;
  }
  return {
    fusion,
    value: loss + penalty / 2,
    likelihood: Math.exp(-loss / (sum(exampleWeights) || 1)),
    weightSteps: solve(
      hessian,
      gradient.map((derivative) => [derivative]),
    ).getColumn(0),
    biasSteps: biasPrecisions.map(
      (precision, output) => (biasGradient[output] + precision * biases[output]) / (biasHessian[output] + precision),
    ),
  };
}

function runNewtonSteps(evaluate: (fusion: Fusion) => ReturnType<typeof evaluateFusion>, start: Fusion) {
  let best = evaluate(start);
  for (let step = 0, stepSize = 1; step < MAX_STEPS; step++) {
    const { fusion, weightSteps, biasSteps, value } = best;
    const weights = fusion.weights.map((weight, index) =>
      Math.max(weight - stepSize * weightSteps[index], Math.min(weight, MIN_WEIGHT)),
    );
    const biases = fusion.biases.map((bias, output) => bias - stepSize * biasSteps[output]);
    const next = evaluate({ weights, biases });
    if (next.value < value) best = next;
    if (Math.abs(next.value - value) <= RELATIVE_TOLERANCE * value) break;
    stepSize = best === next ? 1 : stepSize / 2;
  }
  return best;
}

export function minimiseObjective(objective: Objective, start: Fusion) {
  return withLikelihood(objective, (computeDerivatives) =>
    runNewtonSteps((fusion) => evaluateFusion(fusion, objective, computeDerivatives), start),
  );
}
