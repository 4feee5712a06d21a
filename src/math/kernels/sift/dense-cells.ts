// Dense SIFT's first stage: one pass over the pixels that pools their gradients into cells of eight orientations.
//
// A gradient is decomposed along the nearest axis and the nearest diagonal, which approximates interpolating its angle
// and needs only 16-bit integers. Vertically, a triangular filter is the second difference of a second-order running
// sum. That sum may overflow as long as the filtered value fits: 255 x binSize^2 does up to a size of 16.
import { allocate, allocateZeros } from '../shared/memory';

/**
 * Writes twice the gradient: central differences, one-sided at the borders. Each eight pixels have a vector of x and one
 * of y components, `blockStride` bytes after those of the previous eight.
 */
function differentiateRow(grey: usize, width: i32, height: i32, y: i32, blockStride: i32, gradients: usize): void {
  const row = grey + y * width;
  const above = y > 0 ? row - width : row;
  const below = y < height - 1 ? row + width : row;
  for (let x = 0, block = gradients; x < width; x += 8, block += blockStride) {
    v128.store(block, i16x8.sub(v128.load8x8_u(row + x + 1), v128.load8x8_u(row + x - 1)));
    v128.store(block, i16x8.sub(v128.load8x8_u(below + x), v128.load8x8_u(above + x)), 16);
  }
  const last = width - 1;
  store<i16>(gradients, computeOneSidedDifference(row + 1, row));
  store<i16>(
    gradients + (last >> 3) * blockStride + (last & 7) * 2,
    computeOneSidedDifference(row + last, row + last - 1),
  );
  if (above != row && below != row) return;
  for (let x = 0, block = gradients; x < width; x += 8, block += blockStride) {
    const doubled = i16x8.shl(v128.load(block, 16), 1);
    v128.store(block, i16x8.min_s(i16x8.max_s(doubled, i16x8.splat(-255)), i16x8.splat(255)), 16);
  }
}

function computeOneSidedDifference(after: usize, before: usize): i32 {
  return min(max(2 * (<i32>load<u8>(after) - <i32>load<u8>(before)), -255), 255);
}

/**
 * Adds the rows of eight pixels from `gradients` to `end` to the running sums of the four axes, or of the four
 * diagonals, clockwise from the east. The sums hold a vector for each of the eight orientations.
 */
function accumulateBlock(
  isDiagonal: bool,
  gradients: usize,
  end: usize,
  firstSums: usize,
  previousSecondSums: usize,
  secondSums: usize,
): void {
  let first0 = v128.load(firstSums);
  let first1 = v128.load(firstSums, 32);
  let first2 = v128.load(firstSums, 64);
  let first3 = v128.load(firstSums, 96);
  let second0 = v128.load(previousSecondSums);
  let second1 = v128.load(previousSecondSums, 32);
  let second2 = v128.load(previousSecondSums, 64);
  let second3 = v128.load(previousSecondSums, 96);
  do {
    const absX = i16x8.abs(v128.load(gradients));
    const absY = i16x8.abs(v128.load(gradients, 16));
    const east = i16x8.max_s(v128.load(gradients), i16x8.splat(0));
    const south = i16x8.max_s(v128.load(gradients, 16), i16x8.splat(0));
    const west = i16x8.sub(absX, east);
    const north = i16x8.sub(absY, south);
    first0 = i16x8.add(first0, isDiagonal ? i16x8.min_s(east, south) : i16x8.sub_sat_u(east, absY));
    first1 = i16x8.add(first1, isDiagonal ? i16x8.min_s(west, south) : i16x8.sub_sat_u(south, absX));
    first2 = i16x8.add(first2, isDiagonal ? i16x8.min_s(west, north) : i16x8.sub_sat_u(west, absY));
    first3 = i16x8.add(first3, isDiagonal ? i16x8.min_s(east, north) : i16x8.sub_sat_u(north, absX));
    second0 = i16x8.add(second0, first0);
    second1 = i16x8.add(second1, first1);
    second2 = i16x8.add(second2, first2);
    second3 = i16x8.add(second3, first3);
    gradients += 32;
  } while (gradients < end);
  storeAlternate(firstSums, first0, first1, first2, first3);
  storeAlternate(secondSums, second0, second1, second2, second3);
}

function storeAlternate(target: usize, a: v128, b: v128, c: v128, d: v128): void {
  v128.store(target, a);
  v128.store(target, b, 32);
  v128.store(target, c, 64);
  v128.store(target, d, 96);
}

/** Adds a band of rows to the sums, a column of blocks at a time, so that the sums stay in registers. */
function accumulateBand(
  gradients: usize,
  width: i32,
  blockStride: i32,
  firstSums: usize,
  previousSecondSums: usize,
  secondSums: usize,
): void {
  for (let x = 0; x < width; x += 8, firstSums += 128, previousSecondSums += 128, secondSums += 128) {
    const end = gradients + blockStride;
    inline.always(accumulateBlock(false, gradients, end, firstSums, previousSecondSums, secondSums));
    inline.always(accumulateBlock(true, gradients, end, firstSums + 16, previousSecondSums + 16, secondSums + 16));
    gradients = end;
  }
}

function computeSecondDifference(top: usize, middle: usize, bottom: usize, offset: i32): v128 {
  return i16x8.sub(
    i16x8.add(v128.load(top + offset), v128.load(bottom + offset)),
    i16x8.shl(v128.load(middle + offset), 1),
  );
}

/** Transposes four orientations of eight pixels into one vector of 32-bit sums per pixel, 32 bytes apart. */
function storeTransposed(a: v128, b: v128, c: v128, d: v128, out: usize): void {
  storeFourPixels(i16x8.shuffle(a, b, 0, 8, 1, 9, 2, 10, 3, 11), i16x8.shuffle(c, d, 0, 8, 1, 9, 2, 10, 3, 11), out);
  storeFourPixels(
    i16x8.shuffle(a, b, 4, 12, 5, 13, 6, 14, 7, 15),
    i16x8.shuffle(c, d, 4, 12, 5, 13, 6, 14, 7, 15),
    out + 128,
  );
}

function storeFourPixels(firstPairs: v128, secondPairs: v128, out: usize): void {
  const left = i32x4.shuffle(firstPairs, secondPairs, 0, 4, 1, 5);
  const right = i32x4.shuffle(firstPairs, secondPairs, 2, 6, 3, 7);
  v128.store(out, i32x4.extend_low_i16x8_u(left));
  v128.store(out, i32x4.extend_high_i16x8_u(left), 32);
  v128.store(out, i32x4.extend_low_i16x8_u(right), 64);
  v128.store(out, i32x4.extend_high_i16x8_u(right), 96);
}

/** Pools four orientations along x with a triangular filter, as a sum of box filters. Edge pixels are replicated. */
function poolHorizontally(pixels: usize, width: i32, binSize: i32, spacing: i32, columns: i32, cells: usize): void {
  const last = pixels + (width - 1) * 32;
  for (let radius = 32; radius < binSize * 32; radius += 32) {
    v128.store(pixels - radius, v128.load(pixels));
    v128.store(last + radius, v128.load(last));
  }
  const normaliser = f32x4.splat(<f32>0.5 / <f32>(binSize * binSize * binSize * binSize));
  const scales = f32x4.mul(normaliser, f32x4(1, Mathf.SQRT2, 1, Mathf.SQRT2));
  for (let column = 0; column < columns; column++, pixels += spacing * 32) {
    let box = v128.load(pixels);
    let triangle = box;
    for (let radius = 32; radius < binSize * 32; radius += 32) {
      box = i32x4.add(box, i32x4.add(v128.load(pixels - radius), v128.load(pixels + radius)));
      triangle = i32x4.add(triangle, box);
    }
    v128.store(cells + column * 32, f32x4.mul(f32x4.convert_i32x4_s(triangle), scales));
  }
}

/**
 * Returns `rows` x `columns` x 8 floats: the mean gradient under a triangular filter of radius `binSize`, sampled every
 * `spacing` pixels.
 */
export function poolCells(
  grey: usize,
  width: i32,
  height: i32,
  binSize: i32,
  spacing: i32,
  columns: i32,
  rows: i32,
): usize {
  const cells = allocate(rows * columns * 32);
  const blockStride = spacing * 32;
  const gradients = allocate(((width + 7) >> 3) * blockStride);
  const pixels = allocate((width + 2 * binSize + 8) * 32) + binSize * 32;
  const sumBytes = ((width + 7) & ~7) * 16;
  const firstSums = allocateZeros(sumBytes);
  // A ring buffer holds the second-order sum at every `spacing` rows, over the support of the filter.
  const radius = binSize / spacing;
  const ringSize = 2 * radius + 1;
  const secondSums = allocateZeros(ringSize * sumBytes);
  for (let band = 1, y = -binSize; band < rows + 2 * radius; band++) {
    const bottom = secondSums + (band % ringSize) * sumBytes;
    for (let bandRow = 0; bandRow < spacing; bandRow++, y++)
      differentiateRow(grey, width, height, min(max(y, 0), height - 1), blockStride, gradients + bandRow * 32);
    accumulateBand(gradients, width, blockStride, firstSums, secondSums + ((band - 1) % ringSize) * sumBytes, bottom);
    const row = band - 2 * radius;
    if (row < 0) continue;
    const top = secondSums + (row % ringSize) * sumBytes;
    const middle = secondSums + ((row + radius) % ringSize) * sumBytes;
    for (let offset = 0; offset < sumBytes; offset += 64) {
      const a = computeSecondDifference(top, middle, bottom, offset);
      const b = computeSecondDifference(top, middle, bottom, offset + 16);
      const c = computeSecondDifference(top, middle, bottom, offset + 32);
      const d = computeSecondDifference(top, middle, bottom, offset + 48);
      inline.always(storeTransposed(a, b, c, d, pixels + (offset >> 7) * 256 + ((offset & 64) >> 2)));
    }
    for (let halfOffset = 0; halfOffset < 32; halfOffset += 16)
      poolHorizontally(pixels + halfOffset, width, binSize, spacing, columns, cells + row * columns * 32 + halfOffset);
  }
  return cells;
}
