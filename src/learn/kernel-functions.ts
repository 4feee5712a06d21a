/**
 * Kernels in two steps, so that the costly one is shared by every gamma (Zhang, Marszalek, Lazebnik and Schmid, 2007).
 *
 *   rbf           exp(-gamma sum (x - y)^2)              linear        sum x y
 *   chi-squared   exp(-gamma sum (x - y)^2 / (x + y))    intersection  sum min(x, y)
 */
import { splitIntoChunks, range, roundUp, sum } from '../math/arrays.ts';
import { computeExponentials } from '../math/exponentials.ts';
import { stackRows, type Matrix, getRow, getRows, transpose, createZeroMatrix } from '../math/matrix.ts';
import { computeDotProducts, computeSquaredNorms } from '../math/products.ts';
import { withKernels } from '../math/simd.ts';
import { getRowCount, type Features, takeFeatureRows, toMatrix, getFeatureWidth } from '../math/vectors.ts';

export const KERNELS = ['rbf', 'linear', 'chi-squared', 'intersection'] as const;
export type Kernel = (typeof KERNELS)[number];

export const hasGamma = (kernel: Kernel) => kernel === 'rbf' || kernel === 'chi-squared';
export const isHistogramKernel = (kernel: Kernel) => kernel === 'chi-squared' || kernel === 'intersection';

/** Rows of the second operand that stay in the CPU cache while the first is streamed. */
const PANEL_SIZE = 64;
const MAX_BLOCK_FLOATS = 1 << 22;

function* iterateBlocks(features: Features, blockSize: number): Generator<[firstRow: number, block: Matrix]> {
  for (const rowIndices of splitIntoChunks(range(getRowCount(features)), blockSize))
    yield [rowIndices[0], toMatrix(takeFeatureRows(features, rowIndices))];
}

function computeOverlaps(a: Features, b: Features, isHarmonic: boolean): Matrix {
  const result = createZeroMatrix(getRowCount(a), getRowCount(b));
  for (const [firstRow, { rows, cols: binCount, data }] of iterateBlocks(
    a,
    Math.ceil(MAX_BLOCK_FLOATS / (getFeatureWidth(a) + PANEL_SIZE)),
  )) {
    withKernels((kernels, memory) => {
      const histograms = memory.put(data);
      const panel = kernels.allocate(4 * binCount * PANEL_SIZE);
      const output = kernels.allocate(4 * rows * PANEL_SIZE);
      for (const [firstColumn, block] of iterateBlocks(b, PANEL_SIZE)) {
        const columnCount = roundUp(block.rows, 4);
        const padded = stackRows([...getRows(block), ...range(columnCount - block.rows).map(() => [])], binCount);
        memory.view(Float32Array, panel, binCount * columnCount).set(transpose(padded).data);
        const sums = memory.view(Float32Array, output, rows * columnCount).fill(0);
        kernels.addHistogramKernelSums(histograms, rows, binCount, panel, columnCount, isHarmonic, output);
        for (let row = 0; row < rows; row++) {
          getRow(result, firstRow + row).set(
            sums.subarray(row * columnCount, row * columnCount + block.rows),
            firstColumn,
          );
        }
      }
    });
  }
  return result;
}

function computeRowSums(features: Features): Float32Array {
  const result = new Float32Array(getRowCount(features));
  for (const [firstRow, block] of iterateBlocks(features, PANEL_SIZE)) result.set(getRows(block).map(sum), firstRow);
  return result;
}

/** In place: rowTerms(x) + columnTerms(y) - factor x crossTerms(x, y). */
function convertToDistances(
  crossTerms: Matrix,
  factor: number,
  rowTerms: Float32Array,
  columnTerms: Float32Array,
): Matrix {
  const { rows, cols, data } = crossTerms;
  for (let row = 0, index = 0; row < rows; row++) {
    for (let col = 0; col < cols; col++, index++) {
      const distance = rowTerms[row] + columnTerms[col] - factor * data[index];
      data[index] = distance > 0 ? distance : 0;
    }
  }
  return crossTerms;
}

/** The kernel's sum for every row of `a` with every row of `b`: a distance where it has a gamma, else the kernel. */
export function computePairwiseSums(kernel: Kernel, a: Features, b: Features): Matrix {
  switch (kernel) {
    case 'rbf':
      return convertToDistances(computeDotProducts(a, b), 2, computeSquaredNorms(a), computeSquaredNorms(b));
    case 'linear':
      return computeDotProducts(a, b);
    case 'chi-squared':
      return convertToDistances(computeOverlaps(a, b, true), 4, computeRowSums(a), computeRowSums(b));
    case 'intersection':
      return computeOverlaps(a, b, false);
  }
}

/**
 * The kernel from its pairwise `sums`, minus 1 where it is an exponential. An SVM with a bias is invariant to the
 * constant, and without it 32 bits keep the differences that a small gamma leaves.
 */
export function computeShiftedKernel(kernel: Kernel, sums: Matrix, gamma: number): Matrix {
  if (!hasGamma(kernel)) return sums;
  const shifted = createZeroMatrix(sums.rows, sums.cols);
  computeExponentials(sums.data, -gamma, 1, shifted.data);
  return shifted;
}
