import { allocate, allocateZeros } from '../shared/memory';

/** Subtracted from a blended row, because the dot product reads signed integers. */
const SIGN_BIAS = 32768;

/** Interpolates four pixels, each from a pair of values in `line` and a pair of `weights`. */
function blendPairs(line: usize, starts: usize, weights: usize): v128 {
  let pairs = v128.load32_zero(line + load<i32>(starts));
  pairs = v128.load32_lane(line + load<i32>(starts, 4), pairs, 1);
  pairs = v128.load32_lane(line + load<i32>(starts, 8), pairs, 2);
  pairs = v128.load32_lane(line + load<i32>(starts, 12), pairs, 3);
  const rounding = v128.load32_splat(memory.data<i32>([256 * SIGN_BIAS + 32768]));
  return i32x4.shr_u(i32x4.add(i32x4.dot_i16x8_s(pairs, v128.load(weights)), rounding), 16);
}

/** Bilinear, which is alias-free enough down to about two thirds of the size. */
export function resizeGrey(source: usize, width: i32, height: i32, target: usize, newWidth: i32, newHeight: i32): void {
  const line = allocate(width * 2 + 2);
  const starts = allocateZeros(newWidth * 4);
  const weights = allocate(newWidth * 4);
  for (let x = 0; x < newWidth; x++) {
    const position = computeSourcePosition(x, width, newWidth);
    store<i32>(starts + x * 4, (position >> 8) * 2);
    store<u16>(weights + x * 4, 256 - (position & 255));
    store<u16>(weights + x * 4, position & 255, 2);
  }
  for (let y = 0; y < newHeight; y++, target += newWidth) {
    const position = computeSourcePosition(y, height, newHeight);
    const upper = source + (position >> 8) * width;
    const lower = source + min((position >> 8) + 1, height - 1) * width;
    const lowerWeight = i16x8.splat(<i16>(position & 255));
    const upperWeight = i16x8.sub(i16x8.splat(256), lowerWeight);
    for (let x = 0; x < width; x += 8) {
      const blend = i16x8.add(
        i16x8.mul(v128.load8x8_u(upper + x), upperWeight),
        i16x8.mul(v128.load8x8_u(lower + x), lowerWeight),
      );
      v128.store(line + x * 2, i16x8.sub(blend, i16x8.splat(<i16>SIGN_BIAS)));
    }
    for (let x = 0; x < newWidth; x += 8) {
      const words = i16x8.narrow_i32x4_s(
        inline.always(blendPairs(line, starts + x * 4, weights + x * 4)),
        inline.always(blendPairs(line, starts + x * 4 + 16, weights + x * 4 + 16)),
      );
      v128.store64_lane(target + x, i8x16.narrow_i16x8_u(words, words), 0);
    }
  }
}

/** In 256ths of a pixel, with the two images' edges aligned. */
function computeSourcePosition(index: i32, size: i32, newSize: i32): i32 {
  return min(max(<i32>(((<f64>index + 0.5) * <f64>size * 256) / <f64>newSize) - 128, 0), (size - 1) * 256);
}
