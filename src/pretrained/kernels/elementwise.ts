// Layer normalisation, GELU and sums. Every width and count is a multiple of eight floats.
import { addScaled, sumLanes } from '../../math/kernels/shared/lanes';
import { computeExp2 } from './internal/lanes';

/** -2 sqrt(2 / pi) log2(e), that times 0.044715, the largest exponent, and 1. */
const GELU_CONSTANTS = memory.data<f32>([-2.3022082, -0.10294324, 60, 1], 16);

export function normaliseRows(
  rows: usize,
  rowCount: i32,
  width: i32,
  gain: usize,
  bias: usize,
  epsilon: f32,
  out: usize,
): void {
  const stride = width * 4;
  for (let row = 0; row < rowCount; row++, rows += stride, out += stride) {
    let sums = f32x4.splat(0);
    for (let offset = 0; offset < stride; offset += 32) {
      sums = f32x4.add(sums, f32x4.add(v128.load(rows + offset), v128.load(rows + offset, 16)));
    }
    const mean = f32x4.splat(sumLanes(sums) / <f32>width);
    sums = f32x4.splat(0);
    for (let offset = 0; offset < stride; offset += 32) {
      const first = f32x4.sub(v128.load(rows + offset), mean);
      const second = f32x4.sub(v128.load(rows + offset, 16), mean);
      sums = f32x4.add(sums, f32x4.add(f32x4.mul(first, first), f32x4.mul(second, second)));
    }
    const factor = f32x4.splat(1 / sqrt(sumLanes(sums) / <f32>width + epsilon));
    for (let offset = 0; offset < stride; offset += 16) {
      const standardised = f32x4.mul(f32x4.sub(v128.load(rows + offset), mean), factor);
      v128.store(out + offset, f32x4.add(f32x4.mul(standardised, v128.load(gain + offset)), v128.load(bias + offset)));
    }
  }
}

/** The tanh form, in place. It is within 0.0005 of the erf form, which is far below the quantisation error. */
export function applyGelu(values: usize, count: i32): void {
  const linear = v128.load32_splat(GELU_CONSTANTS);
  const cubic = v128.load32_splat(GELU_CONSTANTS, 4);
  const maxExponent = v128.load32_splat(GELU_CONSTANTS, 8);
  const ones = v128.load32_splat(GELU_CONSTANTS, 12);
  for (const end = values + count * 4; values < end; values += 16) {
    const x = v128.load(values);
    const exponent = f32x4.mul(x, f32x4.add(linear, f32x4.mul(cubic, f32x4.mul(x, x))));
    v128.store(values, f32x4.div(x, f32x4.add(ones, inline.always(computeExp2(f32x4.pmin(exponent, maxExponent))))));
  }
}

/** target += source. */
export function addFloats(target: usize, source: usize, count: i32): void {
  addScaled(target, source, 1, count);
}

/** Multiplies each row by `factors`, in place. */
export function scaleColumns(rows: usize, rowCount: i32, width: i32, factors: usize): void {
  for (let row = 0; row < rowCount; row++) {
    for (let offset = 0; offset < width * 4; offset += 16, rows += 16) {
      v128.store(rows, f32x4.mul(v128.load(rows), v128.load(factors + offset)));
    }
  }
}
