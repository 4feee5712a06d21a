// Adds the products of four adjacent bytes to each 32-bit lane. Every build and mode gives the same integers.

/** How many products are summed in 16 bits before widening. `Direct` accumulates in 32 bits. */
export const enum AccumulationMode {
  Direct,
  Pairs,
  Quads,
}

/** Loaded from memory, because a constant would be rebuilt on every iteration. */
export const ONES = memory.data<i16>([1, 1, 1, 1, 1, 1, 1, 1], 16);

/** Four values with at most this sum, multiplied by signed bytes, fit in 16 bits. */
const MAX_QUAD_SUM: i16 = 256;

/** An x86 without VNNI emulates the 32-bit dot product in five instructions, and saturates on 8-bit operands. */
export function isDotProductEmulated(): bool {
  if (!ASC_FEATURE_RELAXED_SIMD) return false;
  const probeSum = i32x4.relaxed_dot_i8x16_i7x16_add_s(i8x16.splat(127), i8x16.splat(-1), i32x4.splat(0));
  return i32x4.extract_lane(probeSum, 0) == 2 * <i32>i16.MAX_VALUE;
}

export function selectAccumulationMode(sevenBit: usize, byteCount: i32): AccumulationMode {
  if (!ASC_FEATURE_RELAXED_SIMD) return AccumulationMode.Direct;
  if (!isDotProductEmulated()) return AccumulationMode.Direct;
  const byteOnes = v128.load32_splat(memory.data<i32>([0x01010101]));
  let maxQuads = i16x8.splat(0);
  for (let offset = 0; offset < byteCount; offset += 16) {
    const pairs = i16x8.relaxed_dot_i8x16_i7x16_s(byteOnes, v128.load(sevenBit + offset));
    maxQuads = i16x8.max_s(maxQuads, i16x8.add(pairs, i64x2.shr_u(pairs, 32)));
  }
  const canOverflow = v128.any_true(i16x8.gt_s(maxQuads, i16x8.splat(MAX_QUAD_SUM)));
  return canOverflow ? AccumulationMode.Pairs : AccumulationMode.Quads;
}

export function addProducts(mode: AccumulationMode, ones: v128, signed: v128, sevenBit: v128, sums: v128): v128 {
  if (ASC_FEATURE_RELAXED_SIMD) {
    if (mode == AccumulationMode.Direct) return i32x4.relaxed_dot_i8x16_i7x16_add_s(signed, sevenBit, sums);
    return i32x4.add(sums, i32x4.dot_i16x8_s(i16x8.relaxed_dot_i8x16_i7x16_s(signed, sevenBit), ones));
  }
  const even = i32x4.dot_i16x8_s(i16x8.shr_s(i16x8.shl(signed, 8), 8), v128.and(sevenBit, i16x8.splat(0xff)));
  const odd = i32x4.dot_i16x8_s(i16x8.shr_s(signed, 8), i16x8.shr_u(sevenBit, 8));
  return i32x4.add(sums, i32x4.add(even, odd));
}

/** Accumulates two consecutive groups of four bytes, for `AccumulationMode.Quads`. */
export function addTwoProducts(ones: v128, panelHalf: usize, row: usize, sums: v128): v128 {
  if (!ASC_FEATURE_RELAXED_SIMD) return unreachable();
  const first = i16x8.relaxed_dot_i8x16_i7x16_s(v128.load(panelHalf), v128.load32_splat(row));
  const second = i16x8.relaxed_dot_i8x16_i7x16_s(v128.load(panelHalf, 32), v128.load32_splat(row, 4));
  return i32x4.add(sums, i32x4.dot_i16x8_s(i16x8.add(first, second), ones));
}
