// Writes the parts of image files that the encoders among our dependencies cannot.

/** The primaries in XYZ under D50, as their ICC profiles give them, and the curve's parameters. */
const SRGB_CURVE = [2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045];
const COLOUR_SPACES = {
  srgb: { curve: SRGB_CURVE, xyz: [0.43607, 0.22249, 0.01392, 0.38515, 0.71687, 0.09708, 0.14307, 0.06061, 0.7141] },
  p3: { curve: SRGB_CURVE, xyz: [0.51512, 0.2412, -0.00105, 0.29198, 0.69225, 0.04189, 0.1571, 0.06657, 0.78407] },
  adobe: { curve: [2.19922], xyz: [0.60974, 0.31111, 0.01947, 0.20528, 0.62567, 0.06087, 0.14919, 0.06322, 0.74457] },
  prophoto: { curve: [1.8], xyz: [0.79767, 0.28804, 0, 0.13519, 0.71188, 0, 0.03134, 0.00009, 0.82491] },
};

export function createIccProfile(name: keyof typeof COLOUR_SPACES): Buffer {
  const { curve, xyz } = COLOUR_SPACES[name];
  const profile = Buffer.alloc(320);
  const writeFixed = (values: number[], offset: number) =>
    values.forEach((value, index) => profile.writeInt32BE(Math.round(65_536 * value), offset + 4 * index));
  profile.write('mntrRGB XYZ ', 12);
  profile.writeUInt32BE(6, 128);
  ['rXYZ', 'gXYZ', 'bXYZ', 'rTRC', 'gTRC', 'bTRC'].forEach((tag, index) => {
    profile.write(tag, 132 + 12 * index);
    profile.writeUInt32BE(204 + 20 * Math.min(index, 3), 136 + 12 * index);
    if (index < 3) writeFixed(xyz.slice(3 * index, 3 * index + 3), 212 + 20 * index);
  });
  profile.write('para', 264);
  profile.writeUInt16BE(curve.length === 1 ? 0 : 3, 272);
  writeFixed(curve, 276);
  return profile;
}

export function addJpegProfile(jpeg: Buffer, profile: Buffer): Buffer {
  const segment = Buffer.from('\xff\xe2\0\0ICC_PROFILE\0\x01\x01', 'latin1');
  segment.writeUInt16BE(16 + profile.length, 2);
  return Buffer.concat([jpeg.subarray(0, 2), segment, profile, jpeg.subarray(2)]);
}

/** Little-endian, with each page's single strip before its tags. All values are LONG, and `tags` is by tag number. */
export function createTiff(pages: { tags: Record<number, number[]>; data: Uint8Array }[], isBig = false): Buffer {
  const wordBytes = isBig ? 8 : 4;
  const encode = (value: number, byteCount: number) =>
    Buffer.from(BigUint64Array.of(BigInt(value)).buffer, 0, byteCount);
  let file = Buffer.from(isBig ? 'II+\0\x08\0\0\0' : 'II*\0', 'latin1');
  const append = (...parts: Uint8Array[]) => {
    const offset = file.length;
    file = Buffer.concat([file, ...parts]);
    return offset;
  };
  let linkOffset = append(encode(0, wordBytes));
  for (const { tags, data } of pages) {
    const entries = Object.entries({ 273: [append(data)], 279: [data.length], ...tags }).map(([tag, values]) => {
      const bytes = Buffer.concat(values.map((value) => encode(value, 4)));
      const field = bytes.length <= wordBytes ? Buffer.concat([bytes], wordBytes) : encode(append(bytes), wordBytes);
      return Buffer.concat([encode(Number(tag), 2), encode(4, 2), encode(values.length, wordBytes), field]);
    });
    const pageOffset = append(encode(entries.length, isBig ? 8 : 2), ...entries);
    file.set(encode(pageOffset, wordBytes), linkOffset);
    linkOffset = append(encode(0, wordBytes));
  }
  return file;
}
