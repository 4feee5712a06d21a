// Converts class log-likelihoods to log-odds, for the learners that model each class separately.
import { argMaxFloats } from '../math/arrays.ts';
import { type Matrix, getRows } from '../math/matrix.ts';

/** Below this p, two terms of the series of log(1 - p) are exact in 32 bits. */
const MAX_SERIES_PROBABILITY = 0.005;

/** Whether each example is positive for one output and negative for the rest, or unknown for all. */
export function areOutputsExclusive(targets: Matrix): boolean {
  const countSigns = (row: Float32Array, sign: number) => row.filter((target) => Math.sign(target) === sign).length;
  return (
    targets.cols > 1 &&
    getRows(targets).every(
      (row) => countSigns(row, 0) === row.length || (countSigns(row, 1) === 1 && countSigns(row, 0) === 0),
    )
  );
}

/**
 * examples x classes: 1 where the example belongs to the class. Exclusive outputs are the classes themselves.
 * Otherwise each output has two classes, its positives and its negatives.
 */
export function computeMemberships(targets: Matrix, exclusive: boolean): Matrix {
  if (exclusive) return { ...targets, data: targets.data.map((target) => Number(target > 0)) };
  const data = new Float32Array(2 * targets.data.length);
  targets.data.forEach((target, index) => {
    if (target !== 0) data[2 * index + Number(target < 0)] = 1;
  });
  return { rows: targets.rows, cols: 2 * targets.cols, data };
}

/** In place: l_k - log sum_{j != k} exp l_j. No probability is formed, so those near 1 still rank distinctly. */
function convertToLogOdds(row: Float32Array, exponentials: Float64Array): void {
  const bestIndex = argMaxFloats(row);
  const largest = row[bestIndex];
  row[bestIndex] = -Infinity;
  const secondLargest = row[argMaxFloats(row)];
  let restSum = 0;
  for (let index = 0; index < row.length; index++)
    restSum += exponentials[index] = Math.exp(row[index] - secondLargest);
  const secondRelativeToLargest = Math.exp(secondLargest - largest);
  const total = 1 + restSum * secondRelativeToLargest;
  const logNormaliser = largest + Math.log(total);
  for (let index = 0; index < row.length; index++) {
    const probability = (exponentials[index] * secondRelativeToLargest) / total;
    row[index] -=
      logNormaliser +
      (probability < MAX_SERIES_PROBABILITY ? -probability * (1 + probability / 2) : Math.log1p(-probability));
  }
  row[bestIndex] = largest - secondLargest - Math.log(restSum);
}

/** rows x outputs, with a uniform prior. `logLikelihoods` (the classes of `computeMemberships`) may be overwritten. */
export function computePosteriorLogOdds(logLikelihoods: Matrix, exclusive: boolean): Matrix {
  const { rows, cols, data } = logLikelihoods;
  if (exclusive) {
    const exponentials = new Float64Array(cols);
    for (const row of getRows(logLikelihoods)) convertToLogOdds(row, exponentials);
    return logLikelihoods;
  }
  const logOdds = new Float32Array(data.length / 2).map((_, index) => data[2 * index] - data[2 * index + 1]);
  return { rows, cols: cols / 2, data: logOdds };
}
