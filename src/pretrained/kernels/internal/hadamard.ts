// A randomised Hadamard transform of 128 values, which spreads an outlier over all of them (QuaRot: Ashkboos et al., 2024).
// Applied to both factors, it multiplies their dot product by 128.
export const HADAMARD_SIZE = 128;

/** Without random signs, the values' mean would become an outlier. */
const SIGNS = memory.data(HADAMARD_SIZE * 4, 16);
for (let index = 0, state: u32 = 1; index < HADAMARD_SIZE; index++) {
  state = state * 1664525 + 1013904223;
  store<f32>(SIGNS + index * 4, state >> 31 ? -1 : 1);
}

function transformSixteen(source: usize, signs: usize, target: usize): void {
  const x0 = f32x4.mul(v128.load(source), v128.load(signs));
  const x1 = f32x4.mul(v128.load(source, 16), v128.load(signs, 16));
  const x2 = f32x4.mul(v128.load(source, 32), v128.load(signs, 32));
  const x3 = f32x4.mul(v128.load(source, 48), v128.load(signs, 48));
  inline.always(storeButterflies(target, 16, x0, x1, x2, x3));
  const y0 = v128.load(target);
  const y1 = v128.load(target, 16);
  const y2 = v128.load(target, 32);
  const y3 = v128.load(target, 48);
  const low01 = v128.shuffle<f32>(y0, y1, 0, 4, 1, 5);
  const low23 = v128.shuffle<f32>(y2, y3, 0, 4, 1, 5);
  const high01 = v128.shuffle<f32>(y0, y1, 2, 6, 3, 7);
  const high23 = v128.shuffle<f32>(y2, y3, 2, 6, 3, 7);
  const z0 = v128.shuffle<f64>(low01, low23, 0, 2);
  const z1 = v128.shuffle<f64>(low01, low23, 1, 3);
  const z2 = v128.shuffle<f64>(high01, high23, 0, 2);
  const z3 = v128.shuffle<f64>(high01, high23, 1, 3);
  inline.always(storeButterflies(target, 16, z0, z1, z2, z3));
}

/** Stores the four-point transform of each lane, `stride` bytes apart. */
function storeButterflies(target: usize, stride: usize, a: v128, b: v128, c: v128, d: v128): void {
  const firstSum = f32x4.add(a, b);
  const firstDifference = f32x4.sub(a, b);
  const secondSum = f32x4.add(c, d);
  const secondDifference = f32x4.sub(c, d);
  v128.store(target, f32x4.add(firstSum, secondSum));
  v128.store(target + stride, f32x4.add(firstDifference, secondDifference));
  v128.store(target + stride * 2, f32x4.sub(firstSum, secondSum));
  v128.store(target + stride * 3, f32x4.sub(firstDifference, secondDifference));
}

/** An eight-point transform of the vectors that are 64 bytes apart. */
function transformEight(values: usize): void {
  const x0 = v128.load(values);
  const x1 = v128.load(values, 64);
  const x2 = v128.load(values, 128);
  const x3 = v128.load(values, 192);
  const x4 = v128.load(values, 256);
  const x5 = v128.load(values, 320);
  const x6 = v128.load(values, 384);
  const x7 = v128.load(values, 448);
  inline.always(
    storeButterflies(values, 64, f32x4.add(x0, x4), f32x4.add(x1, x5), f32x4.add(x2, x6), f32x4.add(x3, x7)),
  );
  inline.always(
    storeButterflies(values + 256, 64, f32x4.sub(x0, x4), f32x4.sub(x1, x5), f32x4.sub(x2, x6), f32x4.sub(x3, x7)),
  );
}

/** Transforms each block of `count` floats, a multiple of `HADAMARD_SIZE`. `source` may be `target`. */
export function rotateRow(source: usize, count: i32, target: usize): void {
  for (const end = source + count * 4; source < end; source += 512, target += 512) {
    for (let offset = 0; offset < 512; offset += 64)
      inline.always(transformSixteen(source + offset, SIGNS + offset, target + offset));
    for (let offset = 0; offset < 64; offset += 16) inline.always(transformEight(target + offset));
  }
}
