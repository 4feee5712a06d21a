// The dot products of each row with a few rows of its own choice, for where all pairs would be too many.
import { roundUp } from './arrays.ts';
import { createZeroMatrix, type Matrix } from './matrix.ts';
import { withKernels } from './simd.ts';
import { BYTE_ZERO, type ByteVectors, type DenseVectors, type SparseVectors, type Vectors } from './vectors.ts';

/** One slice of a thousand rows stays in the CPU's second cache. */
const SLICE_BYTE_COUNT = 1024;

/** For each row, `count` indices of other rows. */
export interface Selections {
  /** A multiple of 4. */
  readonly count: number;
  readonly indices: Int32Array;
}

function multiplySparseRow(indices: Uint32Array, values: Float32Array, column: Float32Array): number {
  let total = 0;
  for (let entry = 0; entry < indices.length; entry++) total += values[entry] * column[indices[entry]];
  return total;
}

function multiplySparseRows(
  { rows }: SparseVectors,
  b: DenseVectors,
  { count, indices: selected }: Selections,
): Matrix {
  const result = createZeroMatrix(rows.length, count);
  rows.forEach(({ indices, values }, row) => {
    for (let pair = row * count; pair < (row + 1) * count; pair++)
      result.data[pair] = multiplySparseRow(indices, values, b.rows[selected[pair]]);
  });
  return result;
}

function listRowBytes({ rows }: DenseVectors | ByteVectors): Uint8Array[] {
  return rows.map((row) => ('bytes' in row ? row.bytes : new Uint8Array(row.buffer, row.byteOffset, row.byteLength)));
}

const getScale = (row: DenseVectors['rows'][number] | ByteVectors['rows'][number]) => ('scale' in row ? row.scale : 1);

/** Returns the rows of `a` x `selections.count`. `b` holds bytes if `a` does, and is otherwise dense. */
export function computeSelectedProducts(a: Vectors, b: DenseVectors | ByteVectors, selections: Selections): Matrix {
  if (a.kind === 'sparse') return multiplySparseRows(a, b as DenseVectors, selections);
  const { count, indices } = selections;
  const isBytes = a.kind === 'bytes';
  const [aRows, bRows, byteWidth] = [listRowBytes(a), listRowBytes(b), a.width * (isBytes ? 1 : 4)];
  const result = createZeroMatrix(aRows.length, count);
  withKernels((kernels, memory) => {
    const indexAddress = memory.put(indices);
    const out = kernels.allocateZeros(indices.length * 8);
    const rowSums = kernels.allocateZeros(aRows.length * 4);
    const slices = kernels.allocate((bRows.length + 1) * SLICE_BYTE_COUNT);
    const staging = memory.view(Uint8Array, slices, (bRows.length + 1) * SLICE_BYTE_COUNT);
    const addProducts = isBytes ? kernels.addSelectedByteProducts : kernels.addSelectedFloatProducts;
    for (let start = 0; start < byteWidth; start += SLICE_BYTE_COUNT) {
      const length = Math.min(SLICE_BYTE_COUNT, byteWidth - start);
      const stride = roundUp(length, 16);
      if (stride > length) staging.fill(0);
      const stageRow = (bytes: Uint8Array, index: number) =>
        staging.set(bytes.subarray(start, start + length), index * stride);
      bRows.forEach(stageRow);
      const rowAddress = slices + bRows.length * stride;
      aRows.forEach((bytes, row) => {
        stageRow(bytes, bRows.length);
        if (isBytes) kernels.centreBytes(rowAddress, 1, length, BYTE_ZERO, rowSums + row * 4);
        addProducts(rowAddress, slices, stride, indexAddress + row * count * 4, count, out + row * count * 8);
      });
    }
    // The bytes of `b` are not centred, which adds BYTE_ZERO x the row's sum to each product.
    const [products, sums] = [
      memory.view(Float64Array, out, indices.length),
      memory.view(Int32Array, rowSums, aRows.length),
    ];
    const scales = Float64Array.from(b.rows, getScale);
    a.rows.forEach((row, rowIndex) => {
      const [scale, zeroOffset] = [getScale(row), sums[rowIndex] * BYTE_ZERO];
      for (let pair = rowIndex * count; pair < (rowIndex + 1) * count; pair++)
        result.data[pair] = (products[pair] - zeroOffset) * scale * scales[indices[pair]];
    });
  });
  return result;
}
