// A matrix product of 16-bit integers. Every depth and count is a multiple of eight.
import { loadWords } from './lanes';

export function convertToWords(values: usize, count: i32, factor: f32, words: usize): void {
  const factors = f32x4.splat(factor);
  for (const end = values + count * 4; values < end; values += 32, words += 16) {
    v128.store(words, inline.always(loadWords(values, factors)));
  }
}

/** Converts a column of the right factor. Columns are interleaved in panels of eight, two words at a time. */
export function packColumn(values: usize, depth: i32, factor: f32, column: i32, panels: usize): void {
  const factors = f32x4.splat(factor);
  let target = panels + (column & ~7) * depth * 2 + (column & 7) * 4;
  for (const end = values + depth * 4; values < end; values += 32, target += 128) {
    const words = inline.always(loadWords(values, factors));
    v128.store32_lane(target, words, 0);
    v128.store32_lane(target, words, 1, 32);
    v128.store32_lane(target, words, 2, 64);
    v128.store32_lane(target, words, 3, 96);
  }
}

function storeScaled(out: usize, scale: v128, left: v128, right: v128): void {
  v128.store(out, f32x4.mul(f32x4.convert_i32x4_s(left), scale));
  v128.store(out, f32x4.mul(f32x4.convert_i32x4_s(right), scale), 16);
}

/** Multiplies four rows of `depth` words by `columnCount` packed columns, and stores floats. */
export function multiplyWords(
  rows: usize,
  depth: i32,
  panel: usize,
  columnCount: i32,
  scale: f32,
  out: usize,
  stride: i32,
): void {
  const rowBytes = depth * 2;
  for (const outEnd = out + columnCount * 4; out < outEnd; out += 32) {
    let left0 = i32x4.splat(0);
    let right0 = left0;
    let left1 = left0;
    let right1 = left0;
    let left2 = left0;
    let right2 = left0;
    let left3 = left0;
    let right3 = left0;
    let row = rows;
    const end = rows + rowBytes;
    do {
      const left = v128.load(panel);
      const right = v128.load(panel, 16);
      let words = v128.load32_splat(row);
      left0 = i32x4.add(left0, i32x4.dot_i16x8_s(left, words));
      right0 = i32x4.add(right0, i32x4.dot_i16x8_s(right, words));
      words = v128.load32_splat(row + rowBytes);
      left1 = i32x4.add(left1, i32x4.dot_i16x8_s(left, words));
      right1 = i32x4.add(right1, i32x4.dot_i16x8_s(right, words));
      words = v128.load32_splat(row + rowBytes * 2);
      left2 = i32x4.add(left2, i32x4.dot_i16x8_s(left, words));
      right2 = i32x4.add(right2, i32x4.dot_i16x8_s(right, words));
      words = v128.load32_splat(row + rowBytes * 3);
      left3 = i32x4.add(left3, i32x4.dot_i16x8_s(left, words));
      right3 = i32x4.add(right3, i32x4.dot_i16x8_s(right, words));
      row += 4;
      panel += 32;
    } while (row < end);
    const scales = f32x4.splat(scale);
    inline.always(storeScaled(out, scales, left0, right0));
    inline.always(storeScaled(out + stride, scales, left1, right1));
    inline.always(storeScaled(out + stride * 2, scales, left2, right2));
    inline.always(storeScaled(out + stride * 3, scales, left3, right3));
  }
}
