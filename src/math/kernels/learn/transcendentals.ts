// The exponential and the logarithm of four 32-bit floats.

/** Keeps probabilities, and the products of their square roots, above the denormal range. */
const MIN_EXPONENT: f32 = -50;
/** Adding it rounds a number, and leaves the integer in the low bits. */
const ROUNDING_BIAS: f32 = 12582912;

export function multiplyAdd(a: v128, b: v128, addend: f32): v128 {
  return f32x4.add(f32x4.mul(a, b), f32x4.splat(addend));
}

/** e^x = 2^k e^r, for x <= 0, with a relative error near 1e-6. */
export function exponentiateLanes(exponents: v128): v128 {
  const x = f32x4.pmax(exponents, f32x4.splat(MIN_EXPONENT));
  const rounded = multiplyAdd(x, f32x4.splat(Mathf.LOG2E), ROUNDING_BIAS);
  const r = f32x4.sub(x, f32x4.mul(f32x4.sub(rounded, f32x4.splat(ROUNDING_BIAS)), f32x4.splat(Mathf.LN2)));
  let series = multiplyAdd(r, f32x4.splat(1 / 720.0), 1 / 120.0);
  series = multiplyAdd(multiplyAdd(series, r, 1 / 24.0), r, 1 / 6.0);
  series = multiplyAdd(multiplyAdd(multiplyAdd(series, r, 0.5), r, 1), r, 1);
  return i32x4.add(series, i32x4.shl(rounded, 23));
}

/** ln(2^k m) = k ln 2 + 2 artanh((m - 1) / (m + 1)), for m within a factor of sqrt(2) of 1. */
export function computeLogLanes(values: v128): v128 {
  const k = i32x4.shr_s(i32x4.sub(values, f32x4.splat(Mathf.SQRT1_2)), 23);
  const m = i32x4.sub(values, i32x4.shl(k, 23));
  const z = f32x4.div(f32x4.sub(m, f32x4.splat(1)), f32x4.add(m, f32x4.splat(1)));
  const square = f32x4.mul(z, z);
  const series = multiplyAdd(multiplyAdd(multiplyAdd(square, f32x4.splat(2 / 7.0), 0.4), square, 2 / 3.0), square, 2);
  return f32x4.add(f32x4.mul(z, series), f32x4.mul(f32x4.convert_i32x4_s(k), f32x4.splat(Mathf.LN2)));
}
