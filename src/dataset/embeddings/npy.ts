// Reads a matrix of floats in NumPy's .npy format: a magic string, a Python dictionary, then the values.
import type { Matrix } from '../../math/matrix.ts';
import { formatInteger } from '../limits.ts';

const MAGIC = '\x93NUMPY';
const VERSION_OFFSET = MAGIC.length;
const LENGTH_OFFSET = VERSION_OFFSET + 2;

/** IEEE 754 binary16. `DataView.getFloat16` is newer than the supported browsers. */
function decodeFloat16(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 0x1f, (bits & 0x3ff) / 1024];
  if (exponent === 0x1f && fraction > 0) return NaN;
  const magnitude =
    exponent === 0x1f ? Infinity : (Number(exponent > 0) + fraction) * 2 ** (Math.max(exponent, 1) - 15);
  return bits & 0x8000 ? -magnitude : magnitude;
}

function createValueReader(view: DataView, itemSize: number, isLittleEndian: boolean): (index: number) => number {
  if (itemSize === 8) return (index) => view.getFloat64(8 * index, isLittleEndian);
  if (itemSize === 4) return (index) => view.getFloat32(4 * index, isLittleEndian);
  const values = Float32Array.from({ length: 2 ** 16 }, (_, bits) => decodeFloat16(bits));
  return (index) => values[view.getUint16(2 * index, isLittleEndian)];
}

function parseHeader(buffer: ArrayBuffer) {
  const bytes = new Uint8Array(buffer);
  if (bytes.length < LENGTH_OFFSET + 4 || String.fromCharCode(...bytes.subarray(0, MAGIC.length)) !== MAGIC)
    throw new Error('It is not a .npy file. Write it with numpy.save.');
  const view = new DataView(buffer);
  const [start, length] =
    bytes[VERSION_OFFSET] === 1
      ? [LENGTH_OFFSET + 2, view.getUint16(LENGTH_OFFSET, true)]
      : [LENGTH_OFFSET + 4, view.getUint32(LENGTH_OFFSET, true)];
  const header = new TextDecoder().decode(bytes.subarray(start, start + length));
  const shape = /'shape':\s*\(([\d\s,L]*)\)/.exec(header)?.[1];
  if (shape === undefined || start + length > bytes.length) throw new Error('Its header is damaged or truncated.');
  return {
    dtype: /'descr':\s*'([^']{1,20})'/.exec(header)?.[1] ?? 'structured',
    isFortranOrder: /'fortran_order':\s*True/.test(header),
    shape: shape.match(/\d+/g)?.map(Number) ?? [],
    dataOffset: start + length,
  };
}

/** Reads float16, float32 or float64, in either byte order and memory order. An error gives the cause, without the file's name. */
export function parseNpy(buffer: ArrayBuffer): Matrix {
  const { dtype, isFortranOrder, shape, dataOffset } = parseHeader(buffer);
  if (/^.O/.test(dtype))
    throw new Error('It is an object array, which is pickled. Save numpy.stack(rows).astype("float32") instead.');
  if (!/^[<>]f[248]$/.test(dtype)) throw new Error(`Expected dtype float16, float32 or float64, got ${dtype}.`);
  if (shape.length !== 2 || shape.includes(0))
    throw new Error(`Expected shape (images, dimensions), got (${shape.join(', ')}).`);
  const [rows, cols] = shape;
  const itemSize = Number(dtype[2]);
  const view = new DataView(buffer, dataOffset);
  if (view.byteLength < rows * cols * itemSize) {
    throw new Error(
      `It is truncated: shape (${rows}, ${cols}) needs ${formatInteger(rows * cols * itemSize)} bytes, got ${formatInteger(view.byteLength)}.`,
    );
  }

  const readValue = createValueReader(view, itemSize, dtype.startsWith('<'));
  const data = new Float32Array(rows * cols);
  for (let row = 0, index = 0; row < rows; row++) {
    for (let column = 0; column < cols; column++, index++) {
      const value = readValue(isFortranOrder ? column * rows + row : index);
      data[index] = value;
      if (!Number.isFinite(data[index]))
        throw new Error(`Expected finite float32 values, got ${value} at index [${row}, ${column}].`);
    }
  }
  return { rows, cols, data };
}
