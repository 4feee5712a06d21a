// The leading principal directions of a feature, by subspace iteration on the Gram matrix of a sample. It uses no label.
import { dotFloats, mean, range, splitIntoChunks } from '../../math/arrays.ts';
import { computeWhitener } from '../../math/decompositions.ts';
import { multiplyFloatRows } from '../../math/float-products.ts';
import { createZeroMatrix, getRows, type Matrix, transpose } from '../../math/matrix.ts';
import { computeDotProducts, computeWeightedSums, projectFeatures } from '../../math/products.ts';
import { createRandom } from '../../math/random.ts';
import { multiplyMatrices } from '../../math/tensors.ts';
import { takeVectors, type Vectors } from '../../math/vectors.ts';

const SAMPLE_ROWS_PER_DIMENSION = 8;
const ITERATION_COUNT = 2;
/** Added to the unit diagonal, for rows that are linearly dependent. */
const ORTHONORMAL_RIDGE = 1e-4;
/** Bounds the kernels' memory. */
const BATCH_SIZE = 2048;

export interface Subspace {
  /** Directions x width, orthonormal. */
  readonly basis: Matrix;
  /** The coordinates of the mean vector. */
  readonly origin: Float32Array;
}

/** In place. */
function centreRows(matrix: Matrix): Matrix {
  for (const row of getRows(matrix)) {
    const centre = mean(row);
    for (let index = 0; index < row.length; index++) row[index] -= centre;
  }
  return matrix;
}

/** Overwrites `matrix`. */
function orthonormaliseRows(matrix: Matrix): Matrix {
  const rows = getRows(matrix);
  for (const row of rows) {
    const norm = Math.sqrt(dotFloats(row, row)) || 1;
    for (let index = 0; index < row.length; index++) row[index] /= norm;
  }
  return multiplyMatrices(computeWhitener(multiplyFloatRows(rows, rows, matrix.cols), ORTHONORMAL_RIDGE), matrix);
}

/** `centre` is the mean of `vectors`. */
export function fitSubspace(vectors: Vectors, centre: Float32Array, maxDimensionCount: number): Subspace {
  const random = createRandom(0);
  const sample = takeVectors(
    vectors,
    random.shuffle(range(vectors.rows.length), SAMPLE_ROWS_PER_DIMENSION * maxDimensionCount),
  );
  const gramRows = getRows(computeDotProducts([sample], [sample]));
  // Each direction is a weighted sum of the sample. Weights that sum to 0 leave out the mean.
  let weights = createZeroMatrix(Math.min(maxDimensionCount, vectors.width), gramRows.length);
  weights.data.set(weights.data.map(() => random.float()));
  for (let iteration = 0; iteration < ITERATION_COUNT; iteration++) {
    const products = multiplyFloatRows(getRows(centreRows(weights)), gramRows, gramRows.length);
    weights = orthonormaliseRows(centreRows(products));
  }
  const basis = orthonormaliseRows(computeWeightedSums(sample, transpose(centreRows(weights))));
  return { basis, origin: Float32Array.from(getRows(basis), (direction) => dotFloats(direction, centre)) };
}

/** Each row's coordinates. */
export function projectOnSubspace({ basis, origin }: Subspace, vectors: Vectors): Float32Array[] {
  const coordinates = splitIntoChunks(range(vectors.rows.length), BATCH_SIZE).flatMap((batch) =>
    getRows(projectFeatures([takeVectors(vectors, batch)], basis)),
  );
  for (const row of coordinates) for (let index = 0; index < row.length; index++) row[index] -= origin[index];
  return coordinates;
}
