// Downsamples RGBA by area averaging.
import { allocate } from '../shared/memory';
import { loadBytes, roundLanes } from '../shared/lanes';

/** Returns the fraction of the pixel at `index` that lies between `start` and `end`. */
function computeOverlap(index: i32, start: f64, end: f64): f32 {
  return <f32>(min(end, index + 1) - max(start, index));
}

/** Returns 16 bytes per output column: its first and last source column, and the fraction of each that it covers. */
export function computeColumnSpans(width: i32, newWidth: i32): usize {
  const spans = allocate(16 * newWidth);
  const step = <f64>width / newWidth;
  for (let column = 0; column < newWidth; column++) {
    const left = column * step;
    const right = min(left + step, width);
    const last = <i32>ceil(right) - 1;
    store<i32>(spans + 16 * column, <i32>left);
    store<i32>(spans + 16 * column, last, 4);
    store<f32>(spans + 16 * column, computeOverlap(<i32>left, left, right), 8);
    store<f32>(spans + 16 * column, last > <i32>left ? computeOverlap(last, left, right) : 0, 12);
  }
  return spans;
}

/** Writes the output `row` that covers `rows` from `top` to `bottom`. `sums` is scratch memory for a row of floats. */
export function downsampleRow(
  rows: usize,
  width: i32,
  top: f64,
  bottom: f64,
  spans: usize,
  newWidth: i32,
  row: usize,
  sums: usize,
): void {
  const inverseArea = <f32>(newWidth / (width * (bottom - top)));
  memory.fill(sums, 0, 16 * width);
  for (let y = <i32>top; y < bottom; y++) {
    const weight = f32x4.splat(computeOverlap(y, top, bottom) * inverseArea);
    const sourceRow = rows + 4 * y * width;
    for (let x = 0; x < width; x++) {
      v128.store(sums + 16 * x, f32x4.add(v128.load(sums + 16 * x), f32x4.mul(loadBytes(sourceRow + 4 * x), weight)));
    }
  }
  for (let column = 0; column < newWidth; column++, spans += 16) {
    const first = sums + 16 * load<i32>(spans);
    const last = sums + 16 * load<i32>(spans, 4);
    let mean = f32x4.add(
      f32x4.mul(v128.load(first), v128.load32_splat(spans, 8)),
      f32x4.mul(v128.load(last), v128.load32_splat(spans, 12)),
    );
    for (let address = first + 16; address < last; address += 16) mean = f32x4.add(mean, v128.load(address));
    const words = i16x8.narrow_i32x4_s(roundLanes(mean), mean);
    v128.store32_lane(row + 4 * column, i8x16.narrow_i16x8_u(words, words), 0);
  }
}
