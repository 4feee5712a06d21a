// Feature rows for other tools. Rows are converted one at a time, since all of them may not fit in memory.
import { roundUp } from '../math/arrays.ts';
import { type Features, getFeatureWidth, takeFeatureRows, toMatrix } from '../math/vectors.ts';

const NPY_MAGIC = [0x93, ...new TextEncoder().encode('NUMPY'), 1, 0];
const NPY_PREAMBLE_BYTES = NPY_MAGIC.length + 2;
const NPY_ALIGNMENT = 64;

export function getDenseRow(features: Features, rowIndex: number): Float32Array<ArrayBuffer> {
  return toMatrix(takeFeatureRows(features, [rowIndex])).data as Float32Array<ArrayBuffer>;
}

/** Nine significant digits parse back to the same 32-bit float. */
export function formatFloat(value: number): string {
  return String(Number(value.toPrecision(9)));
}

/**
 * NumPy's .npy format, version 1.0: a magic string, the header's length, a Python dictionary, then rows x width
 * 32-bit floats. WebAssembly hosts are little-endian.
 */
export function* serialiseNpy(features: Features, rowIndices: readonly number[]): Generator<Uint8Array<ArrayBuffer>> {
  const dictionary = `{'descr': '<f4', 'fortran_order': False, 'shape': (${rowIndices.length}, ${getFeatureWidth(features)}), }`;
  const length = roundUp(NPY_PREAMBLE_BYTES + dictionary.length + 1, NPY_ALIGNMENT) - NPY_PREAMBLE_BYTES;
  yield Uint8Array.of(...NPY_MAGIC, length & 0xff, length >> 8);
  yield new TextEncoder().encode(`${dictionary.padEnd(length - 1)}\n`);
  for (const rowIndex of rowIndices) {
    const row = getDenseRow(features, rowIndex);
    yield new Uint8Array(row.buffer, row.byteOffset, row.byteLength);
  }
}
