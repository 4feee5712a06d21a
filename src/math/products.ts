// Products of feature vectors, dispatched to the fastest implementation for each kind of row.
import { splitIntoChunks, dotFloats, range } from './arrays.ts';
import { multiplyByteRows, sumSquaredBytes, toByteRow, addWeightedByteSums } from './byte-products.ts';
import { multiplyFloatRows } from './float-products.ts';
import { stackRows, type Matrix, getRows, takeRows, transpose, createZeroMatrix } from './matrix.ts';
import {
  isMostlyZero,
  projectMostlyZero,
  multiplySparse,
  computeSparseProducts,
  addWeightedSparseSums,
} from './sparse-products.ts';
import { multiplyMatrices } from './tensors.ts';
import { getRowCount, type Features, type Row, takeVectors, toMatrix, type Vectors } from './vectors.ts';

/** Limits each call to tfjs, so that a large dataset streams through it. */
const MAX_CHUNK_FLOATS = 1 << 21;

function splitRowIndices(vectors: Vectors): number[][] {
  return splitIntoChunks(range(vectors.rows.length), Math.max(32, Math.floor(MAX_CHUNK_FLOATS / (vectors.width || 1))));
}

function projectVectors(vectors: Vectors, weights: Matrix): Matrix {
  if (vectors.kind === 'sparse') return multiplySparse(vectors, transpose(weights));
  // Quantising the weights too adds no more error than the rows already have.
  if (vectors.kind === 'bytes') return multiplyByteRows(vectors.rows, getRows(weights).map(toByteRow), vectors.width);
  if (isMostlyZero(vectors)) return projectMostlyZero(vectors, weights);
  return multiplyFloatRows(vectors.rows, getRows(weights), vectors.width);
}

function addScaledFloats(target: Float32Array, addends: Float32Array, factor: number): void {
  for (let index = 0; index < target.length; index++) target[index] += factor * addends[index];
}

export function addMatrixInPlace(target: Matrix, addend: Matrix, factor = 1): Matrix {
  addScaledFloats(target.data, addend.data, factor);
  return target;
}

/** Returns rows x outputs: each row's dot product with each row of `weights`, which is outputs x the features' width. */
export function projectFeatures(features: Features, weights: Matrix): Matrix {
  let end = 0;
  return features
    .map((vectors) => {
      end += vectors.width;
      const rows = getRows(weights).map((row) => row.subarray(end - vectors.width, end));
      return projectVectors(vectors, features.length === 1 ? weights : stackRows(rows, vectors.width));
    })
    .reduce((total, part) => addMatrixInPlace(total, part));
}

/** Returns outputs x width: the sums of the rows, weighted by each column of `coefficients` (rows x outputs). */
export function computeWeightedSums(vectors: Vectors, coefficients: Matrix): Matrix {
  return addWeightedSums(createZeroMatrix(coefficients.cols, vectors.width), vectors, coefficients);
}

/** Adds `computeWeightedSums` to `result` in place. */
export function addWeightedSums(result: Matrix, vectors: Vectors, coefficients: Matrix): Matrix {
  if (vectors.kind === 'sparse') return addWeightedSparseSums(result, vectors, coefficients);
  if (vectors.kind === 'bytes') return addWeightedByteSums(result, vectors, coefficients);
  for (const rowIndices of splitRowIndices(vectors)) {
    addMatrixInPlace(
      result,
      multiplyMatrices(transpose(takeRows(coefficients, rowIndices)), toMatrix([takeVectors(vectors, rowIndices)])),
    );
  }
  return result;
}

function computeVectorProducts(a: Vectors, b: Vectors): Matrix {
  if (a.kind === 'bytes' && b.kind === 'bytes') return multiplyByteRows(a.rows, b.rows, a.width);
  if (a.kind === 'sparse' && b.kind === 'sparse') return computeSparseProducts(a, b);
  return projectVectors(a, toMatrix([b]));
}

/** Computes the dot product of every row of `a` with every row of `b`, over the same features. */
export function computeDotProducts(a: Features, b: Features): Matrix {
  return a
    .map((vectors, featureIndex) => computeVectorProducts(vectors, b[featureIndex]))
    .reduce((total, part) => addMatrixInPlace(total, part));
}

function computeSquaredNorm(row: Row): number {
  if (row instanceof Float32Array) return dotFloats(row, row);
  if ('values' in row) return dotFloats(row.values, row.values);
  return sumSquaredBytes(row.bytes) * row.scale ** 2;
}

export function computeSquaredNorms(features: Features): Float32Array {
  const norms = new Float32Array(getRowCount(features));
  for (const { rows } of features) rows.forEach((row, rowIndex) => (norms[rowIndex] += computeSquaredNorm(row)));
  return norms;
}
