/**
 * Linear discriminant analysis. With the pooled covariance whitened, the class means have a Gaussian prior of variance b.
 * The mean m of n groups then predicts
 *
 *   x ~ N(k m, (1 + k / n) I),  k = b / (b + 1 / n)
 *
 * which keeps a class of one example from losing to every large one. |x|^2 is replaced by its mean, so the margins are linear.
 */
import { dotFloats, mean, range, sum } from '../../math/arrays.ts';
import { computeWhitener } from '../../math/decompositions.ts';
import { multiplyFloatRows } from '../../math/float-products.ts';
import { createZeroMatrix, getRow, getRows, type Matrix, transpose } from '../../math/matrix.ts';
import type { Hyperplanes } from '../svm/dual-descent.ts';

/** Added to the covariance's diagonal, relative to its mean. */
const RIDGE = 0.03;
const MIN_PRIOR_VARIANCE = 0.01;
/** Rows are evenly sampled for the covariance above this count. */
const MAX_COVARIANCE_ROW_COUNT = 8000;

export interface ClassRows {
  readonly rows: readonly number[];
  readonly groupCount: number;
}

/** The pooled covariance, shrunk towards a multiple of the identity as if by one group for each dimension. */
function computeCovarianceWhitener(
  coordinates: readonly Float32Array[],
  classes: readonly ClassRows[],
  means: Matrix,
): Matrix {
  const dimensionCount = means.cols;
  const allRows = classes.flatMap(({ rows }, output) => rows.map((row) => ({ row, output })));
  const stride = Math.ceil(allRows.length / MAX_COVARIANCE_ROW_COUNT);
  const sample = allRows.filter((_, index) => index % stride === 0);
  const deviations = createZeroMatrix(sample.length, dimensionCount);
  sample.forEach(({ row, output }, index) => {
    const [values, start, meanStart] = [coordinates[row], index * dimensionCount, output * dimensionCount];
    for (let column = 0; column < dimensionCount; column++)
      deviations.data[start + column] = values[column] - means.data[meanStart + column];
  });
  const columns = getRows(transpose(deviations));
  const covariance = multiplyFloatRows(columns, columns, sample.length);
  const groupCount = sum(classes.map((entry) => entry.groupCount));
  const weight = groupCount - classes.filter(({ rows }) => rows.length > 0).length + dimensionCount;
  covariance.data.set(covariance.data.map((total) => (total * groupCount) / (sample.length || 1) / weight));
  const totalVariance = mean(sample.map(({ row }) => dotFloats(coordinates[row], coordinates[row]))) / dimensionCount;
  const meanVariance = mean(range(dimensionCount).map((index) => covariance.data[index * (dimensionCount + 1)]));
  return computeWhitener(covariance, RIDGE * meanVariance + (totalVariance * dimensionCount) / weight || 1);
}

/** `coordinates` are centred. Returns the hyperplanes, and the classes' means. */
export function fitGaussianClasses(
  coordinates: readonly Float32Array[],
  classes: readonly ClassRows[],
  dimensionCount: number,
): { hyperplanes: Hyperplanes; means: Matrix } {
  const means = createZeroMatrix(classes.length, dimensionCount);
  classes.forEach(({ rows }, output) => {
    const target = getRow(means, output);
    for (const row of rows)
      for (let column = 0; column < dimensionCount; column++) target[column] += coordinates[row][column] / rows.length;
  });
  const whitener = computeCovarianceWhitener(coordinates, classes, means);
  const whitenedMeans = getRows(multiplyFloatRows(getRows(means), getRows(whitener), dimensionCount));
  const squaredNorms = whitenedMeans.map((row) => dotFloats(row, row));
  const priorVariances = classes.flatMap(({ groupCount }, output) =>
    groupCount > 0 ? squaredNorms[output] / dimensionCount - 1 / groupCount : [],
  );
  const priorVariance = Math.max(mean(priorVariances) || 0, MIN_PRIOR_VARIANCE);

  const weights = multiplyFloatRows(whitenedMeans, getRows(transpose(whitener)), dimensionCount);
  const biases = Float32Array.from(classes, ({ groupCount }, output) => {
    const variance = 1 + priorVariance / (priorVariance * groupCount + 1);
    const shrinkage = (variance - 1) * groupCount;
    const row = getRow(weights, output);
    for (let column = 0; column < dimensionCount; column++) row[column] *= shrinkage / variance;
    const squaredDistance = dimensionCount * (1 + priorVariance) + shrinkage ** 2 * squaredNorms[output];
    return -(squaredDistance / variance + dimensionCount * Math.log(variance)) / 2;
  });
  const meanBias = mean(biases);
  return { hyperplanes: { weights, biases: biases.map((bias) => bias - meanBias) }, means };
}
