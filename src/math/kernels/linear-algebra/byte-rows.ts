// Conversions of long vectors between floats and bytes. Every `count` is a multiple of 16.
import { addScaled, loadBytes, toBytes } from '../shared/lanes';

/** This many columns of 32 rows, as floats, stay in the CPU's first cache. */
const TILE_WIDTH = 128;

export function addScaledFloats(target: usize, source: usize, factor: f32, count: i32): void {
  addScaled(target, source, factor, count);
}

export function computeMaxAbs(values: usize, count: i32): f32 {
  let maxima = f32x4.splat(0);
  for (let offset = 0; offset < count * 4; offset += 16)
    maxima = f32x4.pmax(maxima, f32x4.abs(v128.load(values + offset)));
  maxima = f32x4.pmax(maxima, v128.shuffle<f32>(maxima, maxima, 2, 3, 0, 1));
  return max(f32x4.extract_lane(maxima, 0), f32x4.extract_lane(maxima, 1));
}

function loadRescaled(values: usize, index: i32, factor: v128, zero: v128): v128 {
  return f32x4.add(f32x4.mul(v128.load(values + index * 4), factor), zero);
}

/** bytes = values x factor + zero */
export function quantiseFloats(values: usize, count: i32, factor: f32, zero: f32, bytes: usize): void {
  const factors = f32x4.splat(factor);
  const zeros = f32x4.splat(zero);
  for (let index = 0; index < count; index += 16) {
    v128.store(
      bytes + index,
      toBytes(
        loadRescaled(values, index, factors, zeros),
        loadRescaled(values, index + 4, factors, zeros),
        loadRescaled(values, index + 8, factors, zeros),
        loadRescaled(values, index + 12, factors, zeros),
      ),
    );
  }
}

/** Subtracts `zero` from `rowCount` rows of bytes in place, making them signed, and adds each row's sum to `sums`. */
export function centreBytes(bytes: usize, rowCount: i32, count: i32, zero: u8, sums: usize): void {
  for (let row = 0; row < rowCount; row++, sums += 4) {
    let total = i32x4.splat(0);
    for (const end = bytes + count; bytes < end; bytes += 16) {
      const signed = i8x16.sub(v128.load(bytes), i8x16.splat(zero));
      v128.store(bytes, signed);
      total = i32x4.add(total, i32x4.extadd_pairwise_i16x8_s(i16x8.extadd_pairwise_i8x16_s(signed)));
    }
    total = i32x4.add(total, v128.shuffle<i32>(total, total, 2, 3, 0, 1));
    store<i32>(sums, load<i32>(sums) + i32x4.extract_lane(total, 0) + i32x4.extract_lane(total, 1));
  }
}

/** The sum of (byte - zero)^2, for bytes below 128. */
export function sumSquaredBytes(bytes: usize, count: i32, zero: u8): i32 {
  let total = i32x4.splat(0);
  for (const end = bytes + count; bytes < end; bytes += 16) {
    const signed = i8x16.sub(v128.load(bytes), i8x16.splat(zero));
    const low = i16x8.extend_low_i8x16_s(signed);
    const high = i16x8.extend_high_i8x16_s(signed);
    total = i32x4.add(total, i32x4.add(i32x4.dot_i16x8_s(low, low), i32x4.dot_i16x8_s(high, high)));
  }
  total = i32x4.add(total, v128.shuffle<i32>(total, total, 2, 3, 0, 1));
  return i32x4.extract_lane(total, 0) + i32x4.extract_lane(total, 1);
}

function addTerm(sums: v128, factor: v128, source: usize): v128 {
  return f32x4.add(sums, f32x4.mul(factor, v128.load(source)));
}

/** Adds each term, a factor and the address of a tile's row, to `TILE_WIDTH` sums. */
function addTerms(terms: usize, end: usize, sums: usize): void {
  for (let offset = 0; offset < TILE_WIDTH * 4; offset += 64) {
    let first = v128.load(sums + offset);
    let second = v128.load(sums + offset, 16);
    let third = v128.load(sums + offset, 32);
    let fourth = v128.load(sums + offset, 48);
    for (let term = terms; term < end; term += 8) {
      const factor = v128.load32_splat(term);
      const source = load<u32>(term, 4) + offset;
      first = addTerm(first, factor, source);
      second = addTerm(second, factor, source + 16);
      third = addTerm(third, factor, source + 32);
      fourth = addTerm(fourth, factor, source + 48);
    }
    v128.store(sums + offset, first);
    v128.store(sums + offset, second, 16);
    v128.store(sums + offset, third, 32);
    v128.store(sums + offset, fourth, 48);
  }
}

/**
 * sums[output] += factors[row, output] x (bytes[row] - zero), for the first `count` columns. The rows of `bytes` and of
 * `sums` have `stride` entries, a multiple of `TILE_WIDTH`. `scratch` holds a tile and the terms.
 */
export function addByteRows(
  bytes: usize,
  rowCount: i32,
  count: i32,
  stride: i32,
  zero: f32,
  factors: usize,
  outputCount: i32,
  scratch: usize,
  sums: usize,
): void {
  const tile = scratch;
  const ends = tile + rowCount * TILE_WIDTH * 4;
  const terms = ends + outputCount * 4;
  let end = terms;
  for (let output = 0; output < outputCount; output++) {
    for (let row = 0; row < rowCount; row++) {
      const factor = load<f32>(factors + (row * outputCount + output) * 4);
      store<f32>(end, factor);
      store<u32>(end, tile + row * TILE_WIDTH * 4, 4);
      end += i32(factor != 0) * 8;
    }
    store<u32>(ends + output * 4, end);
  }
  for (let start = 0; start < count; start += TILE_WIDTH) {
    for (let row = 0; row < rowCount; row++) {
      const source = bytes + row * stride + start;
      const target = tile + row * TILE_WIDTH * 4;
      for (let index = 0; index < TILE_WIDTH; index += 4)
        v128.store(target + index * 4, f32x4.sub(loadBytes(source + index), f32x4.splat(zero)));
    }
    let first = terms;
    for (let output = 0; output < outputCount; output++, first = end) {
      end = load<u32>(ends + output * 4);
      if (end > first) addTerms(first, end, sums + (output * stride + start) * 4);
    }
  }
}
