// V8 rebuilds a vector constant from an integer register at each use, in three instructions. So inner loops load theirs:
// `v128.load32_splat(memory.data<f32>([value]))` is one.

export function sumLanes(values: v128): f32 {
  const pairs = f32x4.add(values, v128.shuffle<f32>(values, values, 2, 3, 0, 1));
  return f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1);
}

/** Rounds floats of magnitude below 2^22 to integers. Adding 1.5 x 2^23 is cheaper than a checked conversion. */
export function roundLanes(values: v128): v128 {
  const magic = v128.load32_splat(memory.data<f32>([12582912]));
  return i32x4.sub(f32x4.add(values, magic), magic);
}

/** Converts 16 floats to bytes, rounded and clamped to 0 .. 255. */
export function toBytes(a: v128, b: v128, c: v128, d: v128): v128 {
  return i8x16.narrow_i16x8_u(
    i16x8.narrow_i32x4_s(roundLanes(a), roundLanes(b)),
    i16x8.narrow_i32x4_s(roundLanes(c), roundLanes(d)),
  );
}

/** Loads four bytes as floats. */
export function loadBytes(address: usize): v128 {
  return f32x4.convert_i32x4_s(i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(v128.load32_zero(address))));
}

/** target += factor x source, over a multiple of four floats. */
export function addScaled(target: usize, source: usize, factor: f32, count: i32): void {
  const factors = f32x4.splat(factor);
  const end = target + count * 4;
  for (; target + 64 <= end; target += 64, source += 64) {
    v128.store(target, f32x4.add(v128.load(target), f32x4.mul(factors, v128.load(source))));
    v128.store(target, f32x4.add(v128.load(target, 16), f32x4.mul(factors, v128.load(source, 16))), 16);
    v128.store(target, f32x4.add(v128.load(target, 32), f32x4.mul(factors, v128.load(source, 32))), 32);
    v128.store(target, f32x4.add(v128.load(target, 48), f32x4.mul(factors, v128.load(source, 48))), 48);
  }
  for (; target < end; target += 16, source += 16) {
    v128.store(target, f32x4.add(v128.load(target), f32x4.mul(factors, v128.load(source))));
  }
}

/** The two instructions differ only on -32768 x -32768, and no `weight` is -32768. */
export function multiplyQ15(values: v128, weight: v128): v128 {
  return ASC_FEATURE_RELAXED_SIMD ? i16x8.relaxed_q15mulr_s(values, weight) : i16x8.q15mulr_sat_s(values, weight);
}
