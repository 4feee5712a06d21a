// Every bin is the floor of a ratio of small integers, which one float division gets exactly right.
import { roundLanes } from '../shared/lanes';

function extractChannel(pixels: v128, shift: i32): v128 {
  return f32x4.convert_i32x4_s(v128.and(i32x4.shr_u(pixels, shift), i32x4.splat(0xff)));
}

/** Returns the bin of numerator / denominator. A ratio of 1 is in the last bin, and 0 / 0 in the first. */
function computeBin(numerator: v128, denominator: v128, bins: v128): v128 {
  const one = f32x4.splat(1);
  return f32x4.pmin(
    f32x4.floor(f32x4.div(f32x4.mul(numerator, bins), f32x4.pmax(denominator, one))),
    f32x4.sub(bins, one),
  );
}

/** Returns the histogram cell indices of four pixels. */
function computeCellIndices(pixels: v128, bins: v128): v128 {
  const red = inline.always(extractChannel(pixels, 0));
  const green = inline.always(extractChannel(pixels, 8));
  const blue = inline.always(extractChannel(pixels, 16));
  const value = f32x4.pmax(red, f32x4.pmax(green, blue));
  const chroma = f32x4.sub(value, f32x4.pmin(red, f32x4.pmin(green, blue)));

  // Hue is measured on a circle of circumference 6 x chroma.
  const thirdOfCircle = f32x4.add(chroma, chroma);
  const circle = f32x4.mul(chroma, f32x4.splat(6));
  const nearRed = f32x4.add(f32x4.sub(green, blue), v128.and(circle, f32x4.lt(green, blue)));
  const nearGreen = f32x4.add(f32x4.sub(blue, red), thirdOfCircle);
  const nearBlue = f32x4.add(f32x4.sub(red, green), f32x4.sub(circle, thirdOfCircle));
  const hue = v128.bitselect(
    nearRed,
    v128.bitselect(nearGreen, nearBlue, f32x4.eq(value, green)),
    f32x4.eq(value, red),
  );

  let cell = inline.always(computeBin(hue, circle, bins));
  cell = f32x4.add(f32x4.mul(cell, bins), inline.always(computeBin(chroma, value, bins)));
  cell = f32x4.add(f32x4.mul(cell, bins), inline.always(computeBin(value, f32x4.splat(255), bins)));
  return roundLanes(cell);
}

function addCount(counts: usize, cell: i32, count: i32): void {
  store<i32>(counts + cell * 4, load<i32>(counts + cell * 4) + count);
}

/** Adds `count` pixels to `counts`: bins x bins x bins integers, by hue, then saturation, then value. */
export function accumulateHsvHistogram(rgba: usize, count: i32, bins: i32, counts: usize): void {
  const binCount = f32x4.splat(f32(bins));
  let pixel = 0;
  while (pixel < count) {
    // A uniform background repeats the same four pixels, so they are converted once.
    const isFullVector = pixel + 4 <= count;
    const pixels = v128.load(rgba + pixel * 4);
    const first = pixel;
    pixel += isFullVector ? 4 : 1;
    while (pixel + 4 <= count && i32x4.all_true(i32x4.eq(pixels, v128.load(rgba + pixel * 4)))) pixel += 4;

    const cells = inline.always(computeCellIndices(pixels, binCount));
    const repeats = (pixel - first + 3) >> 2;
    addCount(counts, i32x4.extract_lane(cells, 0), repeats);
    if (!isFullVector) continue;
    addCount(counts, i32x4.extract_lane(cells, 1), repeats);
    addCount(counts, i32x4.extract_lane(cells, 2), repeats);
    addCount(counts, i32x4.extract_lane(cells, 3), repeats);
  }
}
