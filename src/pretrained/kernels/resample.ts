/** The weights are in fixed point, as Pillow's are, so that every pixel rounds the same way. */
const FRACTION_BITS = 22;

/**
 * Resamples each RGBA row to `size` pixels, and writes it as a column, so that two calls resize an image.
 * Pixel i is the sum of `tapCount` pixels from `starts[i]`, weighted by row i of `weights`.
 */
export function resampleRows(
  source: usize,
  width: i32,
  height: i32,
  starts: usize,
  weights: usize,
  tapCount: i32,
  size: i32,
  target: usize,
): void {
  for (let row = 0; row < height; row++, source += width * 4) {
    let weight = weights;
    for (let column = 0; column < size; column++) {
      let sums = i32x4.splat(1 << (FRACTION_BITS - 1));
      let pixel = source + load<i32>(starts + column * 4) * 4;
      for (const end = pixel + tapCount * 4; pixel < end; pixel += 4, weight += 4) {
        const channels = i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(v128.load32_zero(pixel)));
        sums = i32x4.add(sums, i32x4.mul(channels, v128.load32_splat(weight)));
      }
      sums = i32x4.shr_s(sums, FRACTION_BITS);
      const words = i16x8.narrow_i32x4_s(sums, sums);
      v128.store32_lane(target + (column * height + row) * 4, i8x16.narrow_i16x8_u(words, words), 0);
    }
  }
}
