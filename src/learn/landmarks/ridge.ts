/**
 * Weighted ridge regression, with each example's leave-one-out prediction in closed form (Allen 1974).
 *
 *   w = (X' W X + ridge I)^-1 X' W y,   held out = (fitted - h y) / (1 - h),   h = the example's leverage
 */
import { dot, dotFloats, sum } from '../../math/arrays.ts';
import { multiplyFloatRows } from '../../math/float-products.ts';
import { type Matrix, getRow, getRows, transpose, createZeroMatrix } from '../../math/matrix.ts';
import { multiplyMatrices, multiplyTransposed } from '../../math/tensors.ts';
import { computeWhitener } from '../../math/decompositions.ts';

/** The training rows, and the weight of each. */
export interface Design {
  readonly rows: readonly number[];
  readonly weights: readonly number[];
}

interface RidgeFit {
  /** outputs x columns */
  readonly coefficients: Matrix;
  /** outputs x the design's rows, minus each output's weighted mean. */
  readonly heldOutScores: Matrix;
}

/** Computes `matrix` times its transpose. */
export function computeRowGram(matrix: Matrix): Matrix {
  const rows = getRows(matrix);
  return multiplyFloatRows(rows, rows, matrix.cols);
}

/** Multiplies each row of `matrix` by the lower triangular `whitener`. */
export function whitenRows(matrix: Matrix, whitener: Matrix): Matrix {
  return multiplyFloatRows(getRows(matrix), getRows(whitener), matrix.cols, { isLowerTriangular: true });
}

/** The design's rows and its centred targets, each multiplied by the square root of the row's weight. */
export function weightDesign(coordinates: Matrix, width: number, { rows, weights }: Design, targets: Matrix) {
  const sqrtWeights = weights.map(Math.sqrt);
  const scaled = createZeroMatrix(rows.length, Math.min(width, coordinates.cols));
  getRows(scaled).forEach((row, index) => {
    const source = getRow(coordinates, rows[index]);
    for (let column = 0; column < row.length; column++) row[column] = sqrtWeights[index] * source[column];
  });
  const scaledTargets = createZeroMatrix(targets.rows, targets.cols);
  const totalWeight = sum(weights);
  getRows(targets).forEach((values, output) => {
    const weightedMean = dot(values, weights) / totalWeight;
    getRow(scaledTargets, output).set(values.map((value, index) => sqrtWeights[index] * (value - weightedMean)));
  });
  return { sqrtWeights, scaled, scaledTargets };
}

/**
 * Fits `targets`, which is outputs x the design's rows, once for each ridge. Only the first `width` columns of
 * `coordinates` are used. All outputs share the costly steps.
 */
export function fitRidges(
  coordinates: Matrix,
  width: number,
  design: Design,
  targets: Matrix,
  ridges: readonly number[],
): RidgeFit[] {
  const { sqrtWeights, scaled, scaledTargets } = weightDesign(coordinates, width, design, targets);
  const columns = transpose(scaled);
  const gram = computeRowGram(columns);
  const moments = multiplyMatrices(scaledTargets, scaled);

  return ridges.map((ridge) => {
    const whitener = computeWhitener(gram, ridge);
    const leverages = getRows(whitenRows(scaled, whitener)).map((row) => Math.min(dotFloats(row, row), 0.999));
    const coefficients = multiplyMatrices(multiplyTransposed(moments, whitener), whitener);
    const heldOutScores = multiplyMatrices(coefficients, columns);
    getRows(heldOutScores).forEach((fitted, output) => {
      const outputTargets = getRow(scaledTargets, output);
      for (let index = 0; index < fitted.length; index++) {
        fitted[index] =
          (fitted[index] - leverages[index] * outputTargets[index]) / ((1 - leverages[index]) * sqrtWeights[index]);
      }
    });
    return { coefficients, heldOutScores };
  });
}
