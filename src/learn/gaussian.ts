/**
 * A Gaussian stored as the few axes that its examples span. Every other direction has one common variance.
 *
 *   log density = -(1/2) (sum (axis_j . d)^2 / variance_j + |rest of d|^2 / common + log determinant),  d = x - mean
 */
import { splitIntoChunks, dot, findIndices, range } from '../math/arrays.ts';
import { stackRows, type Matrix, getRow, getRows, takeRows, transpose, createZeroMatrix } from '../math/matrix.ts';
import { computeTopEigenvectors } from '../math/decompositions.ts';
import { addMatrixInPlace } from '../math/products.ts';
import { multiplyMatrices, multiplyTransposed } from '../math/tensors.ts';
import { getRowCount, type Features, takeFeatureRows, toMatrix, getFeatureWidth } from '../math/vectors.ts';
import { computeFeatureSums } from './learner.ts';

/** Relative to the largest eigenvalue. Below it, 32-bit products cannot distinguish an eigenvalue from zero. */
const EIGENVALUE_TOLERANCE = 1e-6;
const ROW_BATCH_SIZE = 2048;

export interface Moments {
  readonly count: number;
  readonly mean: Float32Array;
  /** F, where the covariance with divisor n - 1 is F'F. It has no more rows than columns. */
  readonly factor: Matrix;
}

export interface Gaussian {
  readonly mean: Float32Array;
  /** One per row, orthonormal. */
  readonly axes: Matrix;
  readonly variances: Float32Array;
}

/** `covarianceWeight` x the sample covariance + `identityWeight` x the identity, with `minVariance` as lower bound. */
export interface Shrinkage {
  readonly covarianceWeight: number;
  readonly identityWeight: number;
  readonly minVariance: number;
}

function centreRows({ rows, cols, data }: Matrix, mean: Float32Array, factor = 1): Matrix {
  const result = createZeroMatrix(rows, cols);
  for (let row = 0, index = 0; row < rows; row++) {
    for (let col = 0; col < cols; col++, index++) result.data[index] = factor * (data[index] - mean[col]);
  }
  return result;
}

function scaleRows(matrix: Matrix, factors: Float32Array): Matrix {
  const rows = getRows(matrix).map((row, index) => row.map((value) => value * factors[index]));
  return stackRows(rows, matrix.cols);
}

export const computeScatterMatrix = (matrix: Matrix) => multiplyMatrices(transpose(matrix), matrix);

export function computeMoments(features: Features): Moments {
  const [count, width] = [getRowCount(features), getFeatureWidth(features)];
  const mean = computeFeatureSums(features, {
    rows: count,
    cols: 1,
    data: new Float32Array(count).fill(1 / count),
  }).data;
  const computeDeviations = (batch: Features) =>
    centreRows(toMatrix(batch), mean, 1 / Math.sqrt(Math.max(count - 1, 1)));
  if (count <= width) return { count, mean, factor: computeDeviations(features) };
  const covariance = createZeroMatrix(width, width);
  for (const rowIndices of splitIntoChunks(range(count), ROW_BATCH_SIZE))
    addMatrixInPlace(covariance, computeScatterMatrix(computeDeviations(takeFeatureRows(features, rowIndices))));
  const { values, vectors } = computeTopEigenvectors(covariance, width);
  return { count, mean, factor: scaleRows(vectors, values.map(Math.sqrt)) };
}

/** The Gaussian of `whitener` x over the examples x. F F' has the eigenvalues of F'F, and is smaller. */
export function fitGaussian({ mean, factor }: Moments, whitener?: Matrix): Gaussian {
  const whiten = (matrix: Matrix) => (whitener ? multiplyTransposed(matrix, whitener) : matrix);
  const centre = whiten(stackRows([mean])).data;
  if (factor.rows === 0) return { mean: centre, axes: factor, variances: new Float32Array() };
  const whitenedFactor = whiten(factor);
  const { values, vectors } = computeTopEigenvectors(
    multiplyTransposed(whitenedFactor, whitenedFactor),
    whitenedFactor.rows,
  );
  const significantAxes = findIndices(values, (value) => value > EIGENVALUE_TOLERANCE * values[0]);
  const variances = values.slice(0, significantAxes.length);
  const inverseNorms = variances.map((variance) => 1 / Math.sqrt(variance));
  return {
    mean: centre,
    axes: scaleRows(multiplyMatrices(takeRows(vectors, significantAxes), whitenedFactor), inverseNorms),
    variances,
  };
}

/** shrinkages x points, up to a constant. The shrinkages share the projection, which is most of the work. */
export function computeLogDensities(
  { mean, axes, variances }: Gaussian,
  points: Matrix,
  shrinkages: readonly Shrinkage[],
): Float32Array[] {
  const deviations = centreRows(points, mean);
  const squaredNorms = getRows(deviations).map((deviation) => dot(deviation, deviation));
  const squaredProjections = multiplyTransposed(deviations, axes);
  for (let index = 0; index < squaredProjections.data.length; index++) squaredProjections.data[index] **= 2;
  const remainingAxisCount = axes.cols - axes.rows;
  return shrinkages.map(({ covarianceWeight, identityWeight, minVariance }) => {
    const commonVariance = Math.max(identityWeight, minVariance);
    const axisVariances = Array.from(variances, (variance) =>
      Math.max(covarianceWeight * variance + identityWeight, minVariance),
    );
    const logDeterminant = axisVariances.reduce(
      (total, variance) => total + Math.log(variance),
      remainingAxisCount * Math.log(commonVariance),
    );
    const commonPrecision = remainingAxisCount > 0 ? 1 / commonVariance : 0;
    const axisPrecisions = Float64Array.from(axisVariances, (variance) => 1 / variance - commonPrecision);
    return Float32Array.from(
      squaredNorms,
      (squaredNorm, index) =>
        -(commonPrecision * squaredNorm + dot(axisPrecisions, getRow(squaredProjections, index)) + logDeterminant) / 2,
    );
  });
}

/** The inverse of the Cholesky factor, which turns `covariance` into the identity. In 64 bits, with no ridge. */
export function computePreciseWhitener(covariance: Matrix): Matrix {
  const size = covariance.rows;
  const lower = range(size).map(() => new Float64Array(size));
  const inverse = range(size).map(() => new Float64Array(size));
  for (let row = 0; row < size; row++) {
    const [lowerRow, inverseRow] = [lower[row], inverse[row]];
    inverseRow[row] = 1;
    for (let col = 0; col <= row; col++) {
      const [pivotRow, pivotInverseRow] = [lower[col], inverse[col]];
      let remainder = covariance.data[row * size + col];
      for (let index = 0; index < col; index++) remainder -= lowerRow[index] * pivotRow[index];
      lowerRow[col] = col < row ? remainder / pivotRow[col] : Math.sqrt(remainder);
      if (col < row)
        for (let index = 0; index <= col; index++) inverseRow[index] -= lowerRow[col] * pivotInverseRow[index];
    }
    for (let index = 0; index <= row; index++) inverseRow[index] /= lowerRow[row];
  }
  return stackRows(inverse);
}
