// Products of sparse and mostly zero vectors, in time proportional to their non-zero entries.
import { roundUp } from './arrays.ts';
import { type Matrix, getRow, transposeInto, createZeroMatrix } from './matrix.ts';
import { withKernels } from './simd.ts';
import type { DenseVectors, SparseRow, SparseVectors } from './vectors.ts';

/** Adds two entries at a time, which halves the stores. */
function addRowProducts(sums: Float32Array, { indices, values }: SparseRow, columns: Float32Array): void {
  const { length } = sums;
  for (let entry = 0; entry < indices.length; entry += 2) {
    const next = Math.min(entry + 1, indices.length - 1);
    const firstStart = indices[entry] * length;
    const secondStart = indices[next] * length;
    const first = values[entry];
    const second = next > entry ? values[next] : 0;
    for (let output = 0; output < length; output++)
      sums[output] =
        Math.fround(sums[output] + first * columns[firstStart + output]) + second * columns[secondStart + output];
  }
}

/** rows x outputs, for a matrix of width x outputs. */
export function multiplySparse({ rows }: SparseVectors, { data, cols }: Matrix): Matrix {
  const result = createZeroMatrix(rows.length, cols);
  rows.forEach((row, rowIndex) => addRowProducts(getRow(result, rowIndex), row, data));
  return result;
}

/** Adds to `result`, which is outputs x width, for `coefficients` of rows x outputs. */
export function addWeightedSparseSums(result: Matrix, { rows, width }: SparseVectors, coefficients: Matrix): Matrix {
  rows.forEach(({ indices, values }, rowIndex) => {
    getRow(coefficients, rowIndex).forEach((coefficient, output) => {
      if (coefficient === 0) return;
      for (let entry = 0; entry < indices.length; entry++)
        result.data[output * width + indices[entry]] += coefficient * values[entry];
    });
  });
  return result;
}

/** Computes the dot product of every row of `a` with every row of `b`, through an inverted index of `b`. */
export function computeSparseProducts(a: SparseVectors, b: SparseVectors): Matrix {
  const starts = new Int32Array(b.width + 1);
  for (const { indices } of b.rows) for (const index of indices) starts[index + 1]++;
  for (let index = 0; index < b.width; index++) starts[index + 1] += starts[index];
  const postingRows = new Int32Array(starts[b.width]);
  const postingValues = new Float32Array(postingRows.length);
  const nextPosting = starts.slice();
  b.rows.forEach(({ indices, values }, row) => {
    indices.forEach((index, entry) => {
      postingRows[nextPosting[index]] = row;
      postingValues[nextPosting[index]++] = values[entry];
    });
  });

  const result = createZeroMatrix(a.rows.length, b.rows.length);
  a.rows.forEach(({ indices, values }, row) => {
    const sums = getRow(result, row);
    indices.forEach((index, entry) => {
      const value = values[entry];
      for (let posting = starts[index], end = starts[index + 1]; posting < end; posting++)
        sums[postingRows[posting]] += value * postingValues[posting];
    });
  });
  return result;
}

const MAX_DENSITY = 0.4;
const SAMPLED_ROW_COUNT = 16;

export function isMostlyZero({ rows, width }: DenseVectors): boolean {
  const step = Math.ceil(rows.length / SAMPLED_ROW_COUNT);
  let [nonZeroCount, sampledCount] = [0, 0];
  for (let row = 0; row < rows.length; row += step, sampledCount += width)
    for (let index = 0; index < width; index++) nonZeroCount += Number(rows[row][index] !== 0);
  return nonZeroCount < MAX_DENSITY * sampledCount;
}

/**
 * Returns rows x outputs, for `weights` of outputs x width. Skipping zeros is faster than tfjs, with identical sums.
 */
export function projectMostlyZero({ rows, width }: DenseVectors, weights: Matrix): Matrix {
  const result = createZeroMatrix(rows.length, weights.rows);
  const columns = roundUp(weights.rows, 16);
  withKernels((kernels, memory) => {
    const matrix = kernels.allocateZeros(width * columns * 4);
    const [row, terms, out] = [width * 4, width * 8, columns * 4].map((bytes) => kernels.allocate(bytes));
    transposeInto(memory.view(Float32Array, matrix, width * columns), columns, weights);
    const [staging, sums] = [memory.view(Float32Array, row, width), memory.view(Float32Array, out, weights.rows)];
    rows.forEach((values, rowIndex) => {
      staging.set(values);
      kernels.multiplyMostlyZeroRow(row, width, matrix, columns, terms, out);
      getRow(result, rowIndex).set(sums);
    });
  });
  return result;
}
