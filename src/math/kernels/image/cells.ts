// Averages an image over a coarse grid, with each cell's roughness: the mean difference of adjacent pixels in it.
import { allocate } from '../shared/memory';

function computeAbsDifference(a: v128, b: v128): v128 {
  return i8x16.sub(i8x16.max_u(a, b), i8x16.min_u(a, b));
}

/** Adds sixteen bytes to sixteen 16-bit sums. */
function accumulateBytes(sums: usize, bytes: v128): void {
  v128.store(sums, i16x8.add(v128.load(sums), i16x8.extend_low_i8x16_u(bytes)));
  v128.store(sums, i16x8.add(v128.load(sums, 16), i16x8.extend_high_i8x16_u(bytes)), 16);
}

/** Sums each channel over the pixel columns from `start` up to `end`. */
function sumColumns(sums: usize, start: i32, end: i32): v128 {
  let channels = i32x4.splat(0);
  for (let x = start; x < end; x++) channels = i32x4.add(channels, v128.load16x4_u(sums + x * 8));
  return f32x4.convert_i32x4_s(channels);
}

/**
 * Writes five planes of columns x rows floats, all from 0 to 255: lightness, red against green, yellow against blue
 * (both signed), opacity and roughness. A cell may be at most 256 pixels high.
 */
export function averageCells(rgba: usize, width: i32, height: i32, columns: i32, rows: i32, out: usize): void {
  const stride = width * 4;
  const planeBytes = columns * rows * 4;
  const colours = allocate(stride * 2);
  const differences = allocate(stride * 2);
  for (let row = 0; row < rows; row++) {
    const top = (row * height) / rows;
    const bottom = max(top + 1, ((row + 1) * height) / rows);
    memory.fill(colours, 0, stride * 2);
    memory.fill(differences, 0, stride * 2);
    for (let y = top; y < bottom; y++) {
      const pixelRow = rgba + y * stride;
      const above = y > 0 ? pixelRow - stride : pixelRow;
      // The first four pixels have no left neighbours to load.
      for (let offset = 0; offset < stride; offset += 16) {
        const pixels = v128.load(pixelRow + offset);
        const horizontalDifference = computeAbsDifference(pixels, v128.load(pixelRow + max(0, offset - 4)));
        accumulateBytes(colours + offset * 2, pixels);
        accumulateBytes(
          differences + offset * 2,
          i8x16.avgr_u(horizontalDifference, computeAbsDifference(pixels, v128.load(above + offset))),
        );
      }
    }
    for (let column = 0; column < columns; column++, out += 4) {
      const left = (column * width) / columns;
      const right = max(left + 1, ((column + 1) * width) / columns);
      const area = f32((right - left) * (bottom - top));
      const mean = f32x4.div(inline.always(sumColumns(colours, left, right)), f32x4.splat(area));
      const red = f32x4.extract_lane(mean, 0);
      const green = f32x4.extract_lane(mean, 1);
      const blue = f32x4.extract_lane(mean, 2);
      store<f32>(out, 0.299 * red + 0.587 * green + 0.114 * blue);
      store<f32>(out + planeBytes, red - green);
      store<f32>(out + planeBytes * 2, (red + green) / 2 - blue);
      store<f32>(out + planeBytes * 3, f32x4.extract_lane(mean, 3));
      store<f32>(
        out + planeBytes * 4,
        f32x4.extract_lane(inline.always(sumColumns(differences, left, right)), 1) / area,
      );
    }
  }
}
