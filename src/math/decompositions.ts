import { EigenvalueDecomposition, Matrix as Float64Matrix } from 'ml-matrix';
import { range } from './arrays.ts';
import { stackRows, type Matrix } from './matrix.ts';
import { withKernels } from './simd.ts';

interface Eigenvectors {
  /** Descending. */
  readonly values: Float32Array;
  /** One per row, with unit norm. */
  readonly vectors: Matrix;
}

export function computeTopEigenvectors(symmetric: Matrix, count: number): Eigenvectors {
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(
    Float64Matrix.from1DArray(symmetric.rows, symmetric.cols, symmetric.data),
    { assumeSymmetric: true },
  );
  const order = range(symmetric.rows)
    .sort((a, b) => realEigenvalues[b] - realEigenvalues[a])
    .slice(0, count);
  return {
    values: Float32Array.from(order, (index) => Math.max(realEigenvalues[index], 0)),
    vectors: stackRows(
      order.map((index) => eigenvectorMatrix.getColumn(index)),
      symmetric.cols,
    ),
  };
}

/** The lower triangular R with R' R = (matrix + ridge I)^-1, for a positive semi-definite `matrix` and `ridge` > 0. */
export function computeWhitener(matrix: Matrix, ridge: number): Matrix {
  return withKernels((kernels, memory) => {
    const out = kernels.allocateZeros(matrix.data.byteLength);
    kernels.invertCholesky(memory.put(matrix.data), matrix.rows, ridge, out);
    return { ...matrix, data: memory.view(Float32Array, out, matrix.data.length).slice() };
  });
}
