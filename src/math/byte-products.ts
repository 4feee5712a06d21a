// Products of long byte vectors. They run as SIMD kernels, which are six times faster than tfjs on floats.
import { findIndices, splitIntoChunks, range, roundUp } from './arrays.ts';
import { detachBuffer } from './buffer-pool.ts';
import { type Matrix, getRow, getRows, takeRows, mirrorLowerTriangle } from './matrix.ts';
import { withKernels } from './simd.ts';
import { BYTE_ZERO, type ByteRow, type ByteVectors } from './vectors.ts';

/** Rows are multiplied in slices, so that the data fits the CPU cache and the kernels' memory stays small. */
const SLICE_WIDTH = 2048;
const ROW_BATCH_SIZE = 128;
const MAX_FEW_COLUMN_COUNT = 24;
const TILE_ROW_COUNT = 32;

/** `address` holds `length` floats, a multiple of 16. */
export function quantiseHeapRow(address: number, length: number): ByteRow {
  return withKernels((kernels, memory) => {
    const scale = kernels.computeMaxAbs(address, length) / (BYTE_ZERO - 1);
    const bytes = kernels.allocate(length);
    kernels.quantiseFloats(address, length, scale && 1 / scale, BYTE_ZERO, bytes);
    return { bytes: memory.view(Uint8Array, bytes, length).slice(), scale };
  });
}

export function toByteRow(values: Float32Array): ByteRow {
  return withKernels((_, memory) => quantiseHeapRow(memory.put(values), values.length));
}

/** The squared norm of the centred bytes, whose count is a multiple of 16. */
export function sumSquaredBytes(bytes: Uint8Array): number {
  return withKernels((kernels, memory) => kernels.sumSquaredBytes(memory.put(bytes), bytes.length, BYTE_ZERO));
}

/**
 * a x b: the exact dot products of the rows' centred bytes, without their scales. If `a === b`, the entries above the
 * diagonal are 0.
 */
function sumByteProducts(a: readonly Uint8Array[], b: readonly Uint8Array[], width: number): Int32Array {
  const isSymmetric = a === b;
  // With few columns, reading `a` takes longer than multiplying it, and long slices are read faster.
  const elongation = b.length <= MAX_FEW_COLUMN_COUNT ? 8 : 1;
  const [sliceWidth, batchSize] = [Math.min(SLICE_WIDTH * elongation, width), ROW_BATCH_SIZE / elongation];
  const result = new Int32Array(a.length * b.length);
  withKernels((kernels, memory) => {
    const paddedColumnCount = roundUp(b.length, 8);
    const batches = splitIntoChunks(range(a.length), batchSize).map((rows) => {
      const columns = isSymmetric ? roundUp(rows[0] + rows.length, 8) : paddedColumnCount;
      return { rows, columns, sums: kernels.allocateZeros(roundUp(rows.length, 4) * columns * 4) };
    });
    const stagingLength = Math.max(paddedColumnCount, batchSize) * sliceWidth;
    const slices = kernels.allocateZeros(stagingLength);
    const packed = kernels.allocateZeros(paddedColumnCount * sliceWidth);
    const columnSums = kernels.allocateZeros(paddedColumnCount * 4);
    const staging = memory.view(Uint8Array, slices, stagingLength);
    for (let start = 0; start < width; start += sliceWidth) {
      const depth = Math.min(sliceWidth, width - start);
      const stageRow = (bytes: Uint8Array, index: number) =>
        staging.set(bytes.subarray(start, start + depth), index * depth);
      b.forEach(stageRow);
      kernels.centreBytes(slices, b.length, depth, BYTE_ZERO, columnSums);
      kernels.packColumns(slices, b.length, depth, packed);
      for (const { rows, columns, sums } of batches) {
        rows.forEach((row, index) => stageRow(a[row], index));
        kernels.addSevenBitProducts(slices, rows.length, packed, columns, depth, sums);
      }
    }
    // The rows of `a` are not centred, which adds BYTE_ZERO x the column's sum to each product.
    const zeroOffsets = memory.view(Int32Array, columnSums, b.length).map((total) => total * BYTE_ZERO);
    for (const { rows, columns, sums } of batches) {
      rows.forEach((row, index) => {
        const products = memory.view(Int32Array, sums + index * columns * 4, isSymmetric ? row + 1 : b.length);
        subtractIntegers(products, zeroOffsets, result, row * b.length);
      });
    }
  });
  return result;
}

function subtractIntegers(minuends: Int32Array, subtrahends: Int32Array, target: Int32Array, offset: number): void {
  for (let index = 0; index < minuends.length; index++) target[offset + index] = minuends[index] - subtrahends[index];
}

/** Converts the result of `sumByteProducts` to floats, in its own buffer. */
function scaleByteProducts(sums: Int32Array, a: readonly ByteRow[], b: readonly ByteRow[]): Matrix {
  const result = { rows: a.length, cols: b.length, data: new Float32Array(sums.buffer, sums.byteOffset, sums.length) };
  const { data, cols } = result;
  const scales = Float64Array.from(b, ({ scale }) => scale);
  for (let row = 0; row < a.length; row++) {
    const { scale } = a[row];
    for (let column = 0, end = a === b ? row + 1 : cols; column < end; column++)
      data[row * cols + column] = sums[row * cols + column] * scale * scales[column];
  }
  return a === b ? mirrorLowerTriangle(result) : result;
}

/** Computes the dot product of every row of `a` with every row of `b`. If `a === b`, only one triangle is computed. */
export function multiplyByteRows(a: readonly ByteRow[], b: readonly ByteRow[], width: number): Matrix {
  const aBytes = a.map(({ bytes }) => bytes);
  return scaleByteProducts(sumByteProducts(aBytes, a === b ? aBytes : b.map(({ bytes }) => bytes), width), a, b);
}

/** `rowCount` rows of `width` bytes in one buffer, which can be transferred. */
export interface PackedByteRows {
  readonly bytes: Uint8Array;
  readonly rowCount: number;
  readonly width: number;
}

export function unpackByteRows({ bytes, rowCount, width }: PackedByteRows): Uint8Array[] {
  return range(rowCount).map((row) => bytes.subarray(row * width, (row + 1) * width));
}

/** `sumByteProducts` of the rows with each other. */
export function sumPackedByteProducts(packedRows: PackedByteRows): Int32Array {
  const rows = unpackByteRows(packedRows);
  return sumByteProducts(rows, rows, packedRows.width);
}

/** Equals `multiplyByteRows(rows, rows, width)` for any `partCount`. Each call of `sumPart` gets a range of columns. */
export async function multiplyByteRowsInParts(
  { rows, width }: ByteVectors,
  partCount: number,
  sumPart: (part: PackedByteRows) => Promise<Int32Array>,
): Promise<Matrix> {
  const maxPartWidth = roundUp(width / partCount, 16);
  const [sums, ...otherSums] = await Promise.all(
    range(Math.ceil(width / maxPartWidth)).map((part) => {
      const start = part * maxPartWidth;
      const partWidth = Math.min(maxPartWidth, width - start);
      const bytes = new Uint8Array(rows.length * partWidth);
      rows.forEach((row, index) => bytes.set(row.bytes.subarray(start, start + partWidth), index * partWidth));
      return sumPart({ bytes, rowCount: rows.length, width: partWidth });
    }),
  );
  for (const addends of otherSums) {
    for (let index = 0; index < sums.length; index++) sums[index] += addends[index];
    detachBuffer(addends.buffer);
  }
  return scaleByteProducts(sums, rows, rows);
}

/** Adds to `result`, which is outputs x width. Zero coefficients, of which an SVM has many, are skipped. */
export function addWeightedByteSums(result: Matrix, { rows, width }: ByteVectors, coefficients: Matrix): Matrix {
  const outputCount = coefficients.cols;
  const usedRows = findIndices(getRows(coefficients), (row) => row.some(Boolean));
  const factors = takeRows(coefficients, usedRows).data;
  usedRows.forEach((row, usedIndex) => {
    const { scale } = rows[row];
    for (let index = usedIndex * outputCount; index < (usedIndex + 1) * outputCount; index++) factors[index] *= scale;
  });
  for (let start = 0; start < width; start += SLICE_WIDTH) {
    const depth = Math.min(SLICE_WIDTH, width - start);
    withKernels((kernels, memory) => {
      const bytes = kernels.allocate(TILE_ROW_COUNT * SLICE_WIDTH);
      const sums = kernels.allocateZeros(outputCount * SLICE_WIDTH * 4);
      const tileFactors = kernels.allocate(TILE_ROW_COUNT * outputCount * 4);
      const scratch = kernels.allocate(TILE_ROW_COUNT * (SLICE_WIDTH + (outputCount + 1) * 12));
      const staging = memory.view(Uint8Array, bytes, TILE_ROW_COUNT * SLICE_WIDTH);
      const factorStaging = memory.view(Float32Array, tileFactors, TILE_ROW_COUNT * outputCount);
      for (const output of range(outputCount))
        memory
          .view(Float32Array, sums + output * SLICE_WIDTH * 4, depth)
          .set(getRow(result, output).subarray(start, start + depth));
      for (let first = 0; first < usedRows.length; first += TILE_ROW_COUNT) {
        const tileRows = usedRows.slice(first, first + TILE_ROW_COUNT);
        tileRows.forEach((row, index) =>
          staging.set(rows[row].bytes.subarray(start, start + depth), index * SLICE_WIDTH),
        );
        factorStaging.set(factors.subarray(first * outputCount, (first + TILE_ROW_COUNT) * outputCount));
        kernels.addByteRows(
          bytes,
          tileRows.length,
          depth,
          SLICE_WIDTH,
          BYTE_ZERO,
          tileFactors,
          outputCount,
          scratch,
          sums,
        );
      }
      for (const output of range(outputCount))
        getRow(result, output).set(memory.view(Float32Array, sums + output * SLICE_WIDTH * 4, depth), start);
    });
  }
  return result;
}
