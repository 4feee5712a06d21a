// Bilinear doubling and a Gaussian blur as one polyphase filter on the original pixels, with a third of the products.
//
// The two samples within a pixel have mirrored weights, so they share a symmetric sum S and an antisymmetric sum A:
//
//   S = sum over k of s[k] (x[k] + x[-k])     A = sum over k of a[k] (x[k] - x[-k])     samples = S - A, S + A
import { multiplyQ15 } from '../shared/lanes';
import { allocate } from '../shared/memory';
import { evaluateGaussian } from './blur';
import { allocateLine, BLOCK_BYTES, Plane, storeInterleaved } from './plane';

/** A tap holds s and a in every lane, then the addresses of x[-k] and x[k]. */
const TAP_BYTES = 48;

/** The weight of the pixel `offset` ahead in a pixel's second sample. Doubling spreads it as (1, 3, 3, 1). */
function computePixelWeight(offset: i32, sigma: f32): f32 {
  const distance: f32 = 2 * f32(offset);
  const outer = evaluateGaussian(distance - 2, sigma) + evaluateGaussian(distance + 1, sigma);
  return outer + 3 * (evaluateGaussian(distance - 1, sigma) + evaluateGaussian(distance, sigma));
}

/** Reflects `index` into 0 .. size - 1 about the image's edges, so the outermost pixels repeat. */
function reflectAboutEdges(index: i32, size: i32): i32 {
  while (u32(index) >= u32(size)) index = index < 0 ? -1 - index : 2 * size - 1 - index;
  return index;
}

function addSum(sums: v128, before: v128, after: v128, weight: v128): v128 {
  return i16x8.add(sums, multiplyQ15(i16x8.add(after, before), weight));
}

function addDifference(sums: v128, before: v128, after: v128, weight: v128): v128 {
  return i16x8.add(sums, multiplyQ15(i16x8.sub(after, before), weight));
}

/** Stores the two phases in the rows `first` and `second`, or interleaved in `first`. */
function storePhases(isInterleaved: bool, first: usize, second: usize, x: i32, sum: v128, difference: v128): void {
  if (isInterleaved) {
    inline.always(storeInterleaved(first + x * 2, i16x8.sub(sum, difference), i16x8.add(sum, difference)));
  } else {
    v128.store(first + x, i16x8.sub(sum, difference));
    v128.store(second + x, i16x8.add(sum, difference));
  }
}

function convolve(
  isInterleaved: bool,
  taps: usize,
  radius: i32,
  centre: usize,
  byteCount: i32,
  first: usize,
  second: usize,
): void {
  const last = taps + radius * TAP_BYTES;
  for (let x = 0; x < byteCount; x += BLOCK_BYTES) {
    let sum0 = multiplyQ15(v128.load(centre + x), v128.load(taps));
    let sum1 = multiplyQ15(v128.load(centre + x, 16), v128.load(taps));
    let sum2 = multiplyQ15(v128.load(centre + x, 32), v128.load(taps));
    let sum3 = multiplyQ15(v128.load(centre + x, 48), v128.load(taps));
    let difference0 = i16x8.splat(0);
    let difference1 = difference0;
    let difference2 = difference0;
    let difference3 = difference0;
    let tap = taps;
    do {
      tap += TAP_BYTES;
      const symmetric = v128.load(tap);
      const antisymmetric = v128.load(tap, 16);
      const beforeAddress = load<usize>(tap, 32) + x;
      const afterAddress = load<usize>(tap, 36) + x;
      let before = v128.load(beforeAddress);
      let after = v128.load(afterAddress);
      sum0 = inline.always(addSum(sum0, before, after, symmetric));
      difference0 = inline.always(addDifference(difference0, before, after, antisymmetric));
      before = v128.load(beforeAddress, 16);
      after = v128.load(afterAddress, 16);
      sum1 = inline.always(addSum(sum1, before, after, symmetric));
      difference1 = inline.always(addDifference(difference1, before, after, antisymmetric));
      before = v128.load(beforeAddress, 32);
      after = v128.load(afterAddress, 32);
      sum2 = inline.always(addSum(sum2, before, after, symmetric));
      difference2 = inline.always(addDifference(difference2, before, after, antisymmetric));
      before = v128.load(beforeAddress, 48);
      after = v128.load(afterAddress, 48);
      sum3 = inline.always(addSum(sum3, before, after, symmetric));
      difference3 = inline.always(addDifference(difference3, before, after, antisymmetric));
    } while (tap < last);
    inline.always(storePhases(isInterleaved, first, second, x, sum0, difference0));
    inline.always(storePhases(isInterleaved, first, second, x + 16, sum1, difference1));
    inline.always(storePhases(isInterleaved, first, second, x + 32, sum2, difference2));
    inline.always(storePhases(isInterleaved, first, second, x + 48, sum3, difference3));
  }
}

class DoublingFilter {
  readonly radius: i32;
  private readonly taps: usize;

  /** `sigma` is in samples of the doubled image. Like `blurPlane`, it is truncated at 3.5 standard deviations. */
  constructor(sigma: f32) {
    const radius = i32(ceil(1.75 * sqrt(sigma * sigma + 0.75) - 0.75));
    const taps = allocate((radius + 1) * TAP_BYTES);
    this.radius = radius;
    this.taps = taps;
    let total: f32 = 0;
    for (let offset = -radius; offset <= radius; offset++) total += computePixelWeight(offset, sigma);
    // The centre tap absorbs the rounding error: brightness must not drift between layers.
    let centre = 1 << 15;
    for (let tap = 1; tap <= radius; tap++) {
      const after = (computePixelWeight(tap, sigma) * 16384) / total;
      const before = (computePixelWeight(-tap, sigma) * 16384) / total;
      v128.store(taps + tap * TAP_BYTES, i16x8.splat(i16(nearest(after + before))));
      v128.store(taps + tap * TAP_BYTES, i16x8.splat(i16(nearest(after - before))), 16);
      centre -= 2 * i32(nearest(after + before));
    }
    v128.store(taps, i16x8.splat(i16(centre)));
  }

  setTapSources(tap: i32, before: usize, after: usize): void {
    store<usize>(this.taps + tap * TAP_BYTES, before, 32);
    store<usize>(this.taps + tap * TAP_BYTES, after, 36);
  }

  filterRow(line: usize, byteCount: i32, target: usize): void {
    const taps = this.taps;
    const radius = this.radius;
    inline.always(convolve(true, taps, radius, line, byteCount, target, 0));
  }

  /** Writes two consecutive rows of `stride` bytes. */
  filterColumns(centre: usize, stride: i32, target: usize): void {
    const taps = this.taps;
    const radius = this.radius;
    inline.always(convolve(false, taps, radius, centre, stride, target, target + stride));
  }
}

/** Converts a row of bytes to samples, with `margin` more on either side. */
function loadLine(row: usize, width: i32, margin: i32, line: usize): void {
  for (let x = 0; x < width; x += 8)
    v128.store(line + x * 2, i16x8.shl(i16x8.sub(v128.load8x8_u(row + x), i16x8.splat(128)), 7));
  for (let step = 0; step < margin; step++) {
    store<i16>(line - 2 - step * 2, (load<u8>(row + inline.always(reflectAboutEdges(step, width))) - 128) << 7);
    const mirrored = inline.always(reflectAboutEdges(width + step, width));
    store<i16>(line + (width + step) * 2, (load<u8>(row + mirrored) - 128) << 7);
  }
}

/** Equals `blurPlane(upsampleGrey(grey, width, height), sigma)`, except for rounding and at the borders. */
export function upsampleAndBlurGrey(grey: usize, width: i32, height: i32, sigma: f32): Plane {
  const target = new Plane(width * 2, height * 2);
  const horizontal = new DoublingFilter(sigma);
  const vertical = new DoublingFilter(sigma);
  const radius = horizontal.radius;
  const line = allocateLine(width, radius);
  for (let tap = 1; tap <= radius; tap++) horizontal.setTapSources(tap, line - tap * 2, line + tap * 2);
  // A ring buffer of rows that are doubled horizontally, from `radius` above the current one to `radius` below.
  const ringMask = (1 << (32 - clz(2 * radius))) - 1;
  const ring = new Plane(width * 2 + BLOCK_BYTES, ringMask + 1);
  for (let y = -2 * radius; y < height; y++) {
    loadLine(grey + reflectAboutEdges(y + radius, height) * width, width, radius, line);
    horizontal.filterRow(line, width * 2, ring.getAddress(0, (y + radius) & ringMask));
    if (y < 0) continue;
    for (let tap = 1; tap <= radius; tap++)
      vertical.setTapSources(tap, ring.getAddress(0, (y - tap) & ringMask), ring.getAddress(0, (y + tap) & ringMask));
    vertical.filterColumns(ring.getAddress(0, y & ringMask), target.stride, target.getAddress(0, 2 * y));
  }
  return target;
}
