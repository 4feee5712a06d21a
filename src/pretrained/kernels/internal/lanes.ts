// Loaded from memory, because constants would be rebuilt on every iteration.
const EXP2_CONSTANTS = memory.data<f32>([12582912, 1, 0.6931242, 0.24022202, 0.05590642, 0.00967101, -100], 16);

/** 2^x, with a relative error below 1e-5. `x` is at most 100. */
export function computeExp2(exponent: v128): v128 {
  const x = f32x4.pmax(exponent, v128.load32_splat(EXP2_CONSTANTS, 24));
  const magic = v128.load32_splat(EXP2_CONSTANTS);
  const rounded = f32x4.add(x, magic);
  const r = f32x4.sub(x, f32x4.sub(rounded, magic));
  let series = f32x4.add(f32x4.mul(r, v128.load32_splat(EXP2_CONSTANTS, 20)), v128.load32_splat(EXP2_CONSTANTS, 16));
  series = f32x4.add(f32x4.mul(series, r), v128.load32_splat(EXP2_CONSTANTS, 12));
  series = f32x4.add(f32x4.mul(series, r), v128.load32_splat(EXP2_CONSTANTS, 8));
  series = f32x4.add(f32x4.mul(series, r), v128.load32_splat(EXP2_CONSTANTS, 4));
  return i32x4.add(series, i32x4.shl(rounded, 23));
}

/** Rounds factor x the four floats at `address` to integers. Adding 1.5 x 2^23 is cheaper than a checked conversion. */
function loadRounded(address: usize, factor: v128): v128 {
  const magic = v128.load32_splat(EXP2_CONSTANTS);
  return i32x4.sub(f32x4.add(f32x4.mul(v128.load(address), factor), magic), magic);
}

/** As `loadRounded`, for eight floats, as 16-bit integers. */
export function loadWords(address: usize, factor: v128): v128 {
  return i16x8.narrow_i32x4_s(
    inline.always(loadRounded(address, factor)),
    inline.always(loadRounded(address + 16, factor)),
  );
}

export function findMaxLane(values: v128): f32 {
  const pairs = f32x4.pmax(values, v128.shuffle<f32>(values, values, 2, 3, 0, 1));
  return max(f32x4.extract_lane(pairs, 0), f32x4.extract_lane(pairs, 1));
}
