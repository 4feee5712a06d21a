interface NpyOptions {
  readonly dtype?: string;
  readonly isFortranOrder?: boolean;
  readonly shape?: readonly number[];
}

/** What `numpy.save` writes for `rows`. A `dtype` that is no float type gets 8-byte floats. */
export function encodeNpy(rows: readonly (readonly number[])[], options: NpyOptions = {}): Uint8Array {
  const { dtype = '<f4', isFortranOrder = false, shape = [rows.length, rows[0].length] } = options;
  const header = `{'descr': '${dtype}', 'fortran_order': ${isFortranOrder ? 'True' : 'False'}, 'shape': (${shape.join(', ')}), }`;
  const values = isFortranOrder ? rows[0].flatMap((_, column) => rows.map((row) => row[column])) : rows.flat();
  const itemSize = Number(dtype[2] ?? 8);
  const view = new DataView(new ArrayBuffer(values.length * itemSize));
  const setter = itemSize === 2 ? 'setFloat16' : itemSize === 4 ? 'setFloat32' : 'setFloat64';
  values.forEach((value, index) => view[setter](index * itemSize, value, !dtype.startsWith('>')));
  const preamble = Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header.padEnd(117)}\n`, 'latin1');
  return new Uint8Array(Buffer.concat([preamble, new Uint8Array(view.buffer)]));
}
