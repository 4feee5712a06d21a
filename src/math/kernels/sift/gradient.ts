// Gradients four at a time, and the Gaussian window that weights them.
import { evaluateGaussian } from './blur';

export function computeMagnitude(dx: v128, dy: v128): v128 {
  return f32x4.sqrt(f32x4.add(f32x4.mul(dx, dx), f32x4.mul(dy, dy)));
}

/** atan2(dy, dx) in turns, from -1/2 to 1/2, within a tenth of a degree. The gradients are integers. */
export function computeOrientation(dx: v128, dy: v128): v128 {
  const absX = f32x4.abs(dx);
  const absY = f32x4.abs(dy);
  // The angle in the first quadrant is an eighth of a turn plus the arctangent of this ratio, which lies in -1 .. 1.
  const ratio = f32x4.div(
    f32x4.sub(absY, absX),
    f32x4.pmax(f32x4.add(absY, absX), v128.load32_splat(memory.data<f32>([1]))),
  );
  const square = f32x4.mul(ratio, ratio);
  let series = f32x4.add(
    f32x4.mul(square, v128.load32_splat(memory.data<f32>([0.012627]))),
    v128.load32_splat(memory.data<f32>([-0.045946])),
  );
  series = f32x4.add(f32x4.mul(square, series), v128.load32_splat(memory.data<f32>([0.158416])));
  const belowQuarter = f32x4.sub(v128.load32_splat(memory.data<f32>([0.125])), f32x4.mul(series, ratio));
  const sign = v128.load32_splat(memory.data<u32>([0x80000000]));
  const upperHalf = f32x4.sub(v128.load32_splat(memory.data<f32>([0.25])), v128.xor(belowQuarter, v128.and(dx, sign)));
  return v128.xor(upperHalf, v128.and(dy, sign));
}

/**
 * Stores a Gaussian at `first`, `first` + `step` and so on, by a recurrence: the ratio of successive values is
 * geometric.
 */
export function fillGaussianWindow(target: usize, count: i32, first: f32, step: f32, sigma: f32): void {
  let value = evaluateGaussian(first, sigma);
  let ratio = evaluateGaussian(first + step, sigma) / value;
  const ratioDecay = evaluateGaussian(step * Mathf.SQRT2, sigma);
  for (let index = 0; index < count; index++) {
    store<f32>(target + index * 4, value);
    value *= ratio;
    ratio *= ratioDecay;
  }
}
