// The dot products of one row with a few selected columns. `byteCount`, the length of each, is a multiple of 16.
import { addProducts, AccumulationMode, ONES } from '../shared/dot-products';
import { loadBytes, sumLanes } from '../shared/lanes';

function sumIntegerLanes(lanes: v128): i32 {
  const pairs = i32x4.add(lanes, v128.shuffle<i32>(lanes, lanes, 2, 3, 0, 1));
  return i32x4.extract_lane(pairs, 0) + i32x4.extract_lane(pairs, 1);
}

function addToDouble(address: usize, addend: f64): void {
  store<f64>(address, load<f64>(address) + addend);
}

/**
 * Adds the products of a signed `row` with the 7-bit columns at `indices` to the doubles in `out`. `indexCount` is a
 * multiple of 4.
 */
export function addSelectedByteProducts(
  row: usize,
  columns: usize,
  byteCount: i32,
  indices: usize,
  indexCount: i32,
  out: usize,
): void {
  const ones = v128.load(ONES);
  for (const end = indices + indexCount * 4; indices < end; indices += 16, out += 32) {
    const column0 = columns + load<i32>(indices) * byteCount;
    const column1 = columns + load<i32>(indices, 4) * byteCount;
    const column2 = columns + load<i32>(indices, 8) * byteCount;
    const column3 = columns + load<i32>(indices, 12) * byteCount;
    let sums0 = i32x4.splat(0);
    let sums1 = sums0;
    let sums2 = sums0;
    let sums3 = sums0;
    for (let offset = 0; offset < byteCount; offset += 16) {
      const signed = v128.load(row + offset);
      sums0 = inline.always(addProducts(AccumulationMode.Pairs, ones, signed, v128.load(column0 + offset), sums0));
      sums1 = inline.always(addProducts(AccumulationMode.Pairs, ones, signed, v128.load(column1 + offset), sums1));
      sums2 = inline.always(addProducts(AccumulationMode.Pairs, ones, signed, v128.load(column2 + offset), sums2));
      sums3 = inline.always(addProducts(AccumulationMode.Pairs, ones, signed, v128.load(column3 + offset), sums3));
    }
    addToDouble(out, sumIntegerLanes(sums0));
    addToDouble(out + 8, sumIntegerLanes(sums1));
    addToDouble(out + 16, sumIntegerLanes(sums2));
    addToDouble(out + 24, sumIntegerLanes(sums3));
  }
}

/** `addSelectedByteProducts` for a row and columns of floats. */
export function addSelectedFloatProducts(
  row: usize,
  columns: usize,
  byteCount: i32,
  indices: usize,
  indexCount: i32,
  out: usize,
): void {
  for (let index = 0; index < indexCount; index++) {
    const column = columns + load<i32>(indices + index * 4) * byteCount;
    let sums = f32x4.splat(0);
    for (let offset = 0; offset < byteCount; offset += 16)
      sums = f32x4.add(sums, f32x4.mul(v128.load(row + offset), v128.load(column + offset)));
    addToDouble(out + index * 8, sumLanes(sums));
  }
}

/** target += factor x (bytes - zero), for a `count` that is a multiple of 4. */
export function addScaledBytes(target: usize, bytes: usize, count: i32, zero: f32, factor: f32): void {
  const zeros = f32x4.splat(zero);
  const factors = f32x4.splat(factor);
  for (const end = bytes + count; bytes < end; bytes += 4, target += 16)
    v128.store(target, f32x4.add(v128.load(target), f32x4.mul(factors, f32x4.sub(loadBytes(bytes), zeros))));
}
