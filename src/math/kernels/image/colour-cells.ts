import { toBytes } from '../shared/lanes';

/** Writes four bytes for each square cell: its mean lightness, red against green, yellow against blue, and contrast. */
export function computeColourCells(rgba: usize, width: i32, cellSize: i32, columns: i32, rows: i32, out: usize): void {
  const inverseArea = f32x4.splat(<f32>1 / <f32>(cellSize * cellSize));
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++, out += 4) {
      let sums = i32x4.splat(0);
      let squares = sums;
      for (let y = 0; y < cellSize; y++) {
        const pixelRow = rgba + ((row * cellSize + y) * width + column * cellSize) * 4;
        for (let x = 0; x < cellSize; x++) {
          const pixel = i32x4.extend_low_i16x8_u(v128.load8x8_u(pixelRow + x * 4));
          sums = i32x4.add(sums, pixel);
          squares = i32x4.add(squares, i32x4.dot_i16x8_s(pixel, pixel));
        }
      }
      const means = f32x4.mul(f32x4.convert_i32x4_s(sums), inverseArea);
      const variances = f32x4.sub(f32x4.mul(f32x4.convert_i32x4_s(squares), inverseArea), f32x4.mul(means, means));
      const red = f32x4.extract_lane(means, 0);
      const green = f32x4.extract_lane(means, 1);
      const blue = f32x4.extract_lane(means, 2);
      const contrast = sqrt(sqrt(max<f32>(f32x4.extract_lane(variances, 1), 0)));
      const cell = f32x4(
        (red + green + blue) / 6,
        compandOpponent(red - green),
        compandOpponent((red + green) / 2 - blue),
        contrast * 10,
      );
      v128.store32_lane(out, toBytes(cell, cell, cell, cell), 0);
    }
  }
}

/** Maps a channel difference to a byte centred on 128, expanding the low chroma that most photos have. */
function compandOpponent(difference: f32): f32 {
  return (difference * 170) / (abs(difference) + 85) + 128;
}
