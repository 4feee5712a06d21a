/**
 * One feature's classifier for many classes, in closed form. A class's margin has two parts:
 * - linear discriminant analysis on the leading principal directions, which compares a row with every class;
 * - the row's product with the unit direction of the class's mean outside that subspace. Only a shortlist of the classes
 *   that the first part ranks highest get it, and the others get its expected value of 0.
 */
import { dotFloats, range, roundUp } from '../../math/arrays.ts';
import { multiplyFloatRows } from '../../math/float-products.ts';
import { createZeroMatrix, getRow, getRows, type Matrix, stackRows } from '../../math/matrix.ts';
import { addMatrixInPlace, computeSquaredNorms, projectFeatures } from '../../math/products.ts';
import { createRowCache } from '../../math/row-cache.ts';
import { computeSelectedProducts } from '../../math/selected-products.ts';
import type { ByteVectors, DenseVectors, Vectors } from '../../math/vectors.ts';
import type { Hyperplanes } from '../svm/dual-descent.ts';
import { computeCentredMeans } from '../../math/row-means.ts';
import { type ClassRows, fitGaussianClasses } from './gaussian-classes.ts';
import { projectOnSubspace, type Subspace } from './subspace.ts';

const SHORTLIST_LENGTH = 32;
/** Of a mean's squared norm. A smaller part outside the subspace is mostly rounding error. */
const MIN_RESIDUAL_FRACTION = 0.005;

/** The parameters of the classes, each with a row or an entry for each class. Plain data. */
export interface ClassModel {
  /** Over the subspace's coordinates. */
  readonly hyperplanes: Hyperplanes;
  /** Minus the mean of all rows. */
  readonly means: DenseVectors | ByteVectors;
  readonly meanCoordinates: Matrix;
  /** The products of `means` with the mean of all rows. */
  readonly centreProducts: Float32Array;
  /** One over the norm of the mean outside the subspace. */
  readonly residualScales: Float32Array;
}

export type PartWeights = readonly [subspace: number, residual: number];

/** Plain data. */
export interface Discriminant extends ClassModel {
  readonly subspace: Subspace;
  readonly partWeights: PartWeights;
}

/** What the margins of one row are computed from. It is far smaller than they are. */
export interface ComparedRow {
  readonly coordinates: Float32Array;
  readonly shortlist: Int32Array;
  /** For each class of `shortlist`. */
  readonly residuals: Float32Array;
}

/** `coordinates` has a row for each of `vectors`, whose mean is `centre`. */
export function fitClassModel(
  { vectors, centre, coordinates }: { vectors: Vectors; centre: Float32Array; coordinates: readonly Float32Array[] },
  classes: readonly ClassRows[],
): ClassModel {
  const { hyperplanes, means: meanCoordinates } = fitGaussianClasses(coordinates, classes, coordinates[0].length);
  const means = computeCentredMeans(
    vectors,
    classes.map(({ rows }) => rows),
    centre,
  );
  const residualScales = computeSquaredNorms([means]).map((squaredNorm, output) => {
    const row = getRow(meanCoordinates, output);
    const residual = squaredNorm - dotFloats(row, row);
    return residual > MIN_RESIDUAL_FRACTION * squaredNorm ? residual ** -0.5 : 0;
  });
  const centreProducts = projectFeatures([means], stackRows([centre])).data;
  return { hyperplanes, means, meanCoordinates, centreProducts, residualScales };
}

function computeSubspaceMargins(
  { weights, biases }: Hyperplanes,
  coordinates: readonly Float32Array[],
  factor = 1,
): Matrix {
  const scaledWeights = addMatrixInPlace(createZeroMatrix(weights.rows, weights.cols), weights, factor);
  const offsets = biases.map((bias) => factor * bias);
  return multiplyFloatRows(coordinates, getRows(scaledWeights), weights.cols, { offsets });
}

/** Fills `heap` with the indices of the largest `values`, as a binary min-heap. */
function selectLargest(values: Float32Array, heap: Int32Array): void {
  const { length } = heap;
  for (let index = 0; index < length; index++) heap[index] = index;
  for (let node = length >> 1; node > 0; node--) siftDown(values, heap, node - 1, heap[node - 1]);
  for (let index = length; index < values.length; index++)
    if (values[index] > values[heap[0]]) siftDown(values, heap, 0, index);
}

function siftDown(values: Float32Array, heap: Int32Array, node: number, index: number): void {
  for (let child = 2 * node + 1; child < heap.length; node = child, child = 2 * node + 1) {
    if (child + 1 < heap.length) child += Number(values[heap[child + 1]] < values[heap[child]]);
    if (values[heap[child]] >= values[index]) break;
    heap[node] = heap[child];
  }
  heap[node] = index;
}

/** `coordinates` are those of `vectors`. */
export function compareRows(model: ClassModel, vectors: Vectors, coordinates: readonly Float32Array[]): ComparedRow[] {
  const { hyperplanes, means, meanCoordinates, centreProducts, residualScales } = model;
  const length = Math.min(SHORTLIST_LENGTH, means.rows.length);
  const count = roundUp(length, 4);
  const indices = new Int32Array(coordinates.length * count);
  const shortlists = getRows(computeSubspaceMargins(hyperplanes, coordinates)).map((margins, row) => {
    const shortlist = indices.subarray(row * count, row * count + length);
    selectLargest(margins, shortlist);
    return shortlist;
  });
  const products = computeSelectedProducts(vectors, means, { count, indices });
  const toDense = (rows: readonly Float32Array[]) => ({ kind: 'dense', width: meanCoordinates.cols, rows }) as const;
  const subspaceProducts = computeSelectedProducts(toDense(coordinates), toDense(getRows(meanCoordinates)), {
    count,
    indices,
  });
  for (let pair = 0; pair < indices.length; pair++) {
    const residual = products.data[pair] - centreProducts[indices[pair]] - subspaceProducts.data[pair];
    products.data[pair] = residual * residualScales[indices[pair]];
  }
  return range(coordinates.length).map((row) => ({
    coordinates: coordinates[row],
    shortlist: shortlists[row],
    residuals: getRow(products, row).subarray(0, length),
  }));
}

/** rows x classes */
export function combineParts(
  hyperplanes: Hyperplanes,
  rows: readonly ComparedRow[],
  [subspaceWeight, residualWeight]: PartWeights,
): Matrix {
  const margins =
    subspaceWeight === 0
      ? createZeroMatrix(rows.length, hyperplanes.biases.length)
      : computeSubspaceMargins(
          hyperplanes,
          rows.map(({ coordinates }) => coordinates),
          subspaceWeight,
        );
  const { data, cols } = margins;
  rows.forEach(({ shortlist, residuals }, row) => {
    for (let index = 0; index < shortlist.length; index++)
      data[row * cols + shortlist[index]] += residualWeight * residuals[index];
  });
  return margins;
}

/** The comparisons of a run, such as its images alone, score the same rows with the same discriminants. */
const comparedRowCaches = new WeakMap<Discriminant, ReturnType<typeof createRowCache<ComparedRow[]>>>();

/** rows x classes */
export function computeDiscriminantMargins(discriminant: Discriminant, vectors: Vectors): Matrix {
  const cache = comparedRowCaches.get(discriminant) ?? createRowCache<ComparedRow[]>();
  comparedRowCaches.set(discriminant, cache);
  const rows = cache.getOrCompute(vectors.rows, () =>
    compareRows(discriminant, vectors, projectOnSubspace(discriminant.subspace, vectors)),
  );
  return combineParts(discriminant.hyperplanes, rows, discriminant.partWeights);
}
