// Downsamples an image to a small grid by exact area averages, so that every size of it gives the same grid.
import { allocate } from '../shared/memory';

/** Returns the fraction of the pixel at `index` that lies between `start` and `end`. */
function computeOverlap(index: i32, start: f32, end: f32): f32 {
  return min(f32(index + 1), end) - max(f32(index), start);
}

/** Averages the rows between `top` and `bottom` into one of 16-bit channels, in 256ths of a level. */
function averageRows(rgba: usize, width: i32, top: f32, bottom: f32, height: i32, rowSums: usize): void {
  memory.fill(rowSums, 0, width * 8 + 32);
  // Weights are differences of a rounded running total, so they sum to exactly 256.
  let previousTotal = 0;
  for (let y = i32(top); y < height && f32(y) < bottom; y++) {
    const total = i32(nearest(((min(f32(y + 1), bottom) - top) / (bottom - top)) * 256));
    const weight = i16x8.splat(i16(total - previousTotal));
    previousTotal = total;
    const row = rgba + y * width * 4;
    for (let x = 0; x < width * 4; x += 16) {
      const sums = rowSums + x * 2;
      v128.store(sums, i16x8.add(v128.load(sums), i16x8.mul(v128.load8x8_u(row + x), weight)));
      v128.store(sums, i16x8.add(v128.load(sums, 16), i16x8.mul(v128.load8x8_u(row + x, 8), weight)), 16);
    }
  }
}

/** Stores `gridSize` x `gridSize` blocks of four floats: the means of red, green, blue and alpha. */
export function computeBlockMeans(rgba: usize, width: i32, height: i32, gridSize: i32, means: usize): void {
  const rowSums = allocate(width * 8);
  const blockWidth = f32(width) / f32(gridSize);
  const blockHeight = f32(height) / f32(gridSize);
  for (let row = 0; row < gridSize; row++) {
    averageRows(rgba, width, f32(row) * blockHeight, f32(row + 1) * blockHeight, height, rowSums);
    for (let column = 0; column < gridSize; column++) {
      const left = f32(column) * blockWidth;
      const right = left + blockWidth;
      let sum = f32x4.splat(0);
      for (let x = i32(left); x < width && f32(x) < right; x++) {
        const channels = f32x4.convert_i32x4_s(v128.load16x4_u(rowSums + x * 8));
        sum = f32x4.add(sum, f32x4.mul(channels, f32x4.splat(computeOverlap(x, left, right))));
      }
      v128.store(means + (row * gridSize + column) * 16, f32x4.div(sum, f32x4.splat(blockWidth * 256)));
    }
  }
}
