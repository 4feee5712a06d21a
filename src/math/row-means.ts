// Means of groups of rows, in time proportional to the rows rather than to rows x groups.
import { quantiseHeapRow } from './byte-products.ts';
import { withKernels } from './simd.ts';
import { BYTE_ZERO, type ByteVectors, type DenseVectors, type Vectors } from './vectors.ts';

function addRows(vectors: Exclude<Vectors, ByteVectors>, rowIndices: readonly number[], target: Float32Array) {
  const factor = 1 / rowIndices.length;
  for (const rowIndex of rowIndices) {
    const row = vectors.rows[rowIndex];
    if (row instanceof Float32Array)
      for (let index = 0; index < row.length; index++) target[index] += factor * row[index];
    else row.indices.forEach((index, entry) => (target[index] += factor * row.values[entry]));
  }
  return target;
}

/** Calls `read` with the address of `start` plus the mean of the rows. */
function readByteMean<Result>(
  { rows, width }: ByteVectors,
  rowIndices: readonly number[],
  start: Float32Array,
  read: (address: number, values: Float32Array) => Result,
): Result {
  return withKernels((kernels, memory) => {
    const [sums, bytes] = [memory.put(start), kernels.allocate(width)];
    const staging = memory.view(Uint8Array, bytes, width);
    for (const rowIndex of rowIndices) {
      staging.set(rows[rowIndex].bytes);
      kernels.addScaledBytes(sums, bytes, width, BYTE_ZERO, rows[rowIndex].scale / rowIndices.length);
    }
    return read(sums, memory.view(Float32Array, sums, width));
  });
}

export function computeMeanRow(vectors: Vectors, rowIndices: readonly number[]): Float32Array {
  const zeros = new Float32Array(vectors.width);
  return vectors.kind === 'bytes'
    ? readByteMean(vectors, rowIndices, zeros, (_, values) => values.slice())
    : addRows(vectors, rowIndices, zeros);
}

/** Each class's mean minus `centre`, or zeros for a class without rows. Byte vectors give byte vectors. */
export function computeCentredMeans(
  vectors: Vectors,
  rowsByClass: readonly (readonly number[])[],
  centre: Float32Array,
): DenseVectors | ByteVectors {
  const { width } = vectors;
  const [negatedCentre, zeros] = [centre.map((value) => -value), new Float32Array(width)];
  const getStart = (rows: readonly number[]) => (rows.length > 0 ? negatedCentre : zeros);
  if (vectors.kind !== 'bytes')
    return { kind: 'dense', width, rows: rowsByClass.map((rows) => addRows(vectors, rows, getStart(rows).slice())) };
  const quantise = (address: number) => quantiseHeapRow(address, width);
  return {
    kind: 'bytes',
    width,
    rows: rowsByClass.map((rows) => readByteMean(vectors, rows, getStart(rows), quantise)),
  };
}
