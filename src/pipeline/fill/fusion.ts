/**
 * Weighs the sources' out-of-fold margins by penalised likelihood (stacking), then calibrates the likeliest choice.
 *
 *   P(choice) = softmax(sum over sources of weight x margin),  weights >= 0
 *
 * Unlike the fused SVM's, it has no parameter for each class, so it cannot learn a rare value from its own example.
 */
import { solve } from 'ml-matrix';
import { dot, findIndices, range, sigmoid, sum } from '../../math/arrays.ts';
import { getRow, type Matrix } from '../../math/matrix.ts';
import { withKernels } from '../../math/simd.ts';
import type { Margins } from './margins.ts';
import { POSTERIOR_SIZE, type Posteriors } from './model.ts';

const MAX_STEPS = 20;
/** Of the Gaussian prior on each weight. */
const WEIGHT_PRECISION = 0.25;
/** For each of `getCovariates`. */
const CALIBRATION_PRIORS = [
  { mean: 1, precision: 8, lowerBound: 0.05 },
  { mean: 0, precision: 4, lowerBound: -Infinity },
  { mean: 0, precision: 2, lowerBound: -Infinity },
];
const MIN_FREQUENCY = 0.01;
const MAX_LOG_ODDS = 12;

interface Derivatives {
  readonly loss: number;
  readonly gradient: number[];
  readonly hessian: number[][];
}

/** Minimises a convex loss plus a Gaussian prior by Newton's method, with each parameter at or above its bound. */
function minimiseLoss(
  evaluate: (parameters: readonly number[]) => Derivatives,
  priors: readonly { mean: number; precision: number; lowerBound: number }[],
): number[] {
  function takeStep(parameters: number[]) {
    const { loss, gradient, hessian } = evaluate(parameters);
    const penalties = priors.map(({ mean, precision, lowerBound }, index) => {
      gradient[index] += precision * (parameters[index] - mean);
      const isAtBound = parameters[index] <= lowerBound && gradient[index] > 0;
      hessian[index][index] += isAtBound ? 1e12 : precision;
      return (precision * (parameters[index] - mean) ** 2) / 2;
    });
    const steps = solve(
      hessian,
      gradient.map((derivative) => [derivative]),
    ).getColumn(0);
    return { parameters, objective: loss + sum(penalties), steps };
  }
  let best = takeStep(priors.map(({ mean }) => mean));
  for (let step = 0, stepSize = 1; step < MAX_STEPS; step++) {
    const { parameters, steps, objective } = best;
    const next = takeStep(
      parameters.map((value, index) => Math.max(value - stepSize * steps[index], priors[index].lowerBound)),
    );
    if (next.objective < objective) best = next;
    if (Math.abs(next.objective - objective) < 0.02) break;
    stepSize = best === next ? 1 : stepSize / 2;
  }
  return best.parameters;
}

/** rows x slots: the softmax of the weighted margins. A source whose weight is 0 is not computed. */
export function computeProbabilities(
  { offsets, computeSource }: Pick<Margins, 'offsets' | 'computeSource'>,
  weights: readonly number[],
): Matrix {
  const { rows, cols, data } = offsets;
  const sourceIndices = findIndices(weights, Boolean);
  const matrices = sourceIndices.map(computeSource);
  return withKernels((kernels, memory) => {
    const [logits, staging] = [memory.put(data), kernels.allocate(data.byteLength)];
    matrices.forEach((matrix, index) => {
      memory.view(Float32Array, staging, data.length).set(matrix.data);
      kernels.addScaledFloats(logits, staging, weights[sourceIndices[index]], data.length);
    });
    kernels.applyRowSoftmax(logits, rows, cols);
    return { rows, cols, data: memory.view(Float32Array, logits, data.length).slice() };
  });
}

/** A source whose prior weight is 0 is not used. `trueSlots` is indexed like the margins' rows. */
export function fitWeights(
  { offsets, computeSource }: Pick<Margins, 'offsets' | 'computeSource'>,
  priorWeights: readonly number[],
  rowIndices: readonly number[],
  trueSlots: readonly number[],
): number[] {
  const sourceIndices = findIndices(priorWeights, Boolean);
  const matrices = [offsets, ...sourceIndices.map(computeSource)];
  const [rowCount, sourceCount, slotCount] = [rowIndices.length, sourceIndices.length, offsets.cols];
  const priors = sourceIndices.map((source) => ({
    mean: priorWeights[source],
    precision: WEIGHT_PRECISION,
    lowerBound: 0,
  }));
  const weights = withKernels((kernels, memory) => {
    const slots = memory.put(Int32Array.from(rowIndices, (rowIndex) => trueSlots[rowIndex]));
    const margins = kernels.allocate(rowCount * matrices.length * slotCount * 4);
    const staging = memory.view(Float32Array, margins, rowCount * matrices.length * slotCount);
    rowIndices.forEach((rowIndex, row) =>
      matrices.forEach((matrix, index) =>
        staging.set(getRow(matrix, rowIndex), (row * matrices.length + index) * slotCount),
      ),
    );
    function evaluate(parameters: readonly number[]): Derivatives {
      const [gradient, hessian] = [sourceCount, sourceCount ** 2].map((count) => kernels.allocateZeros(count * 8));
      const address = memory.put(Float32Array.from(parameters));
      const loss = kernels.addFusionDerivatives(
        margins,
        slots,
        rowCount,
        sourceCount,
        slotCount,
        address,
        gradient,
        hessian,
      );
      const moments = memory.view(Float64Array, hessian, sourceCount ** 2);
      return {
        loss,
        gradient: [...memory.view(Float64Array, gradient, sourceCount)],
        hessian: parameters.map((_, a) =>
          parameters.map((_, b) => moments[Math.max(a, b) * sourceCount + Math.min(a, b)]),
        ),
      };
    }
    return minimiseLoss(evaluate, priors);
  });
  return priorWeights.map((_, source) => weights[sourceIndices.indexOf(source)] ?? 0);
}

function toLogOdds(probability: number): number {
  return Math.max(Math.min(Math.log(probability / Math.max(1 - probability, 0)), MAX_LOG_ODDS), -MAX_LOG_ODDS);
}

/** For each choice, the log of its frequency relative to that of a typical example's choice. */
export function computeLogFrequencies(exampleCounts: Float32Array): Float32Array {
  const total = sum(exampleCounts) || 1;
  const logFrequencies = exampleCounts.map((count) => Math.log(count / total + MIN_FREQUENCY));
  const typical = dot(logFrequencies, exampleCounts) / total;
  return logFrequencies.map((logFrequency) => logFrequency - typical);
}

/** What a row's confidence depends on. At equal log-odds, a common value is often more reliable than a rare one. */
function getCovariates(
  { choices, probabilities }: Posteriors,
  rowIndex: number,
  logFrequencies: Float32Array,
): number[] {
  const start = rowIndex * POSTERIOR_SIZE;
  return [toLogOdds(probabilities[start]), logFrequencies[choices[start]], 1];
}

/** Platt scaling of each row's likeliest choice, with a prior at the identity. */
export function fitCalibration(
  posteriors: Posteriors,
  trueChoices: Int32Array,
  logFrequencies: Float32Array,
): number[] {
  const rows = range(trueChoices.length).map((rowIndex) => getCovariates(posteriors, rowIndex, logFrequencies));
  function evaluate(coefficients: readonly number[]): Derivatives {
    const gradient = coefficients.map(() => 0);
    const hessian = coefficients.map(() => [...gradient]);
    let loss = 0;
    rows.forEach((covariates, rowIndex) => {
      const isCorrect = posteriors.choices[rowIndex * POSTERIOR_SIZE] === trueChoices[rowIndex];
      const confidence = sigmoid(dot(coefficients, covariates));
      loss -= Math.log((isCorrect ? confidence : 1 - confidence) + 1e-300);
      covariates.forEach((x, a) => {
        gradient[a] += (confidence - Number(isCorrect)) * x;
        covariates.forEach((y, b) => (hessian[a][b] += confidence * (1 - confidence) * x * y));
      });
    });
    return { loss, gradient, hessian };
  }
  return minimiseLoss(evaluate, CALIBRATION_PRIORS);
}

export function createPosteriors(rowCount: number): Posteriors {
  return {
    choices: new Int32Array(rowCount * POSTERIOR_SIZE).fill(-1),
    probabilities: new Float32Array(rowCount * POSTERIOR_SIZE),
    namedRanks: new Uint8Array(rowCount),
  };
}

/** Stores the likeliest of a row's slots as row `rowIndex`. `isNamed` tells whether the row's text names a choice. */
export function putPosterior(
  { choices, probabilities, namedRanks }: Posteriors,
  rowIndex: number,
  slotProbabilities: Float32Array,
  getChoice: (slot: number) => number,
  isNamed: (choice: number) => boolean,
): void {
  const start = rowIndex * POSTERIOR_SIZE;
  for (let slot = 0; slot < slotProbabilities.length; slot++) {
    const probability = slotProbabilities[slot];
    let offset = start + POSTERIOR_SIZE - 1;
    const choice = probability > probabilities[offset] ? getChoice(slot) : -1;
    if (choice < 0) continue;
    for (; offset > start && probability > probabilities[offset - 1]; offset--) {
      choices[offset] = choices[offset - 1];
      probabilities[offset] = probabilities[offset - 1];
    }
    choices[offset] = choice;
    probabilities[offset] = probability;
  }
  for (let rank = 0; rank < POSTERIOR_SIZE && choices[start + rank] >= 0; rank++)
    if (isNamed(choices[start + rank])) namedRanks[rowIndex] |= 1 << rank;
}

/** In place. The other choices share what the likeliest leaves, and none overtakes it. */
export function calibratePosterior(
  posteriors: Posteriors,
  rowIndex: number,
  calibration: readonly number[],
  logFrequencies: Float32Array,
): void {
  const row = posteriors.probabilities.subarray(rowIndex * POSTERIOR_SIZE, (rowIndex + 1) * POSTERIOR_SIZE);
  const confidence = sigmoid(dot(calibration, getCovariates(posteriors, rowIndex, logFrequencies)));
  const factor = (1 - confidence) / sigmoid(-toLogOdds(row[0]));
  for (let rank = 0; rank < row.length; rank++)
    row[rank] = rank === 0 ? confidence : Math.min(row[rank] * factor, confidence);
}
