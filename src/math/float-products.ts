// Products of float rows as a SIMD kernel. Unlike tfjs, it skips the half of a symmetric or triangular product.
import { roundUp } from './arrays.ts';
import { createZeroMatrix, type Matrix, mirrorLowerTriangle } from './matrix.ts';
import { withKernels } from './simd.ts';

const ROW_BATCH_SIZE = 64;

/**
 * Computes the dot product of every row of `a` with every row of `b`. If `a === b`, only one triangle is computed.
 * With `isLowerTriangular`, row i of `b` must be 0 after column i. `offsets` has an addend for each row of `b`.
 */
export function multiplyFloatRows(
  a: readonly Float32Array[],
  b: readonly Float32Array[],
  width: number,
  {
    isLowerTriangular = false,
    offsets = new Float32Array(),
  }: { isLowerTriangular?: boolean; offsets?: Float32Array } = {},
): Matrix {
  const result = createZeroMatrix(a.length, b.length);
  withKernels((kernels, memory) => {
    const paddedColumnCount = roundUp(b.length, 8);
    const packed = kernels.allocate(paddedColumnCount * width * 4);
    const offsetAddress = memory.put(offsets, paddedColumnCount * 4);
    const stagingAddress = kernels.allocateZeros(ROW_BATCH_SIZE * width * 4);
    const out = kernels.allocate(ROW_BATCH_SIZE * paddedColumnCount * 4);
    const staging = memory.view(Float32Array, stagingAddress, ROW_BATCH_SIZE * width);
    const products = memory.view(Float32Array, out, ROW_BATCH_SIZE * paddedColumnCount);
    function stageBatch(rows: readonly Float32Array[], start: number): number {
      const rowCount = Math.min(ROW_BATCH_SIZE, rows.length - start);
      for (let index = 0; index < rowCount; index++) staging.set(rows[start + index], index * width);
      return rowCount;
    }
    for (let start = 0; start < b.length; start += ROW_BATCH_SIZE)
      kernels.packFloatColumns(stagingAddress, roundUp(stageBatch(b, start), 8), width, packed + start * width * 4);
    for (let start = 0; start < a.length; start += ROW_BATCH_SIZE) {
      const rowCount = stageBatch(a, start);
      const columnCount = a === b ? start + rowCount : b.length;
      const stride = roundUp(columnCount, 8);
      kernels.multiplyFloats(stagingAddress, rowCount, packed, stride, width, isLowerTriangular, offsetAddress, out);
      for (let index = 0; index < rowCount; index++)
        result.data.set(products.subarray(index * stride, index * stride + columnCount), (start + index) * b.length);
    }
  });
  return a === b ? mirrorLowerTriangle(result) : result;
}
