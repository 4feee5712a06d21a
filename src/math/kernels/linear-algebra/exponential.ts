/**
 * The exponential in 64 bits, with a relative error near 1e-11, so it nearly always rounds to the nearest 32-bit float.
 *
 *   e^x = 2^k (1 + p(r)),  x = k ln 2 + r,  p = the first terms of the series of e^r - 1
 */
const TERMS: f64[] = [1, 1 / 2.0, 1 / 6.0, 1 / 24.0, 1 / 120.0, 1 / 720.0, 1 / 5040.0, 1 / 40320.0, 1 / 362880.0];
/** Adding it rounds a number, and leaves the integer in the low bits. */
const ROUNDING_BIAS: f64 = 6755399441055744;
/** e^x underflows in 32 bits well above this. */
const MIN_EXPONENT: f64 = -700;

/** Computes e^(factor x) - subtrahend in place, for an even `count` of floats. No exponent may be above 0. */
export function exponentiateFloats(values: usize, count: i32, factor: f64, subtrahend: f64): void {
  // Loaded from memory, because constants would be rebuilt on every iteration.
  const terms = TERMS.dataStart;
  for (const end = values + count * 4; values < end; values += 8) {
    const exponent = f64x2.mul(f64x2.promote_low_f32x4(v128.load64_zero(values)), f64x2.splat(factor));
    const x = f64x2.pmax(exponent, f64x2.splat(MIN_EXPONENT));
    const rounded = f64x2.add(f64x2.mul(x, f64x2.splat(Math.LOG2E)), f64x2.splat(ROUNDING_BIAS));
    const r = f64x2.sub(x, f64x2.mul(f64x2.sub(rounded, f64x2.splat(ROUNDING_BIAS)), f64x2.splat(Math.LN2)));
    const square = f64x2.mul(r, r);
    let series = v128.load64_splat(terms, 64);
    series = inline.always(addTwoTerms(series, r, square, terms + 48));
    series = inline.always(addTwoTerms(series, r, square, terms + 32));
    series = inline.always(addTwoTerms(series, r, square, terms + 16));
    series = inline.always(addTwoTerms(series, r, square, terms));
    const power = i64x2.add(i64x2.shl(rounded, 52), f64x2.splat(1));
    // With `subtrahend` at 1 and a small x, the first term is exactly 0, so nothing cancels.
    const result = f64x2.add(f64x2.sub(power, f64x2.splat(subtrahend)), f64x2.mul(power, f64x2.mul(series, r)));
    v128.store64_lane(values, f32x4.demote_f64x2_zero(result), 0);
  }
}

function addTwoTerms(series: v128, r: v128, square: v128, terms: usize): v128 {
  const pair = f64x2.add(v128.load64_splat(terms), f64x2.mul(v128.load64_splat(terms, 8), r));
  return f64x2.add(pair, f64x2.mul(series, square));
}
