// Dense SIFT's second stage: gathers 4 x 4 cells for each frame and normalises them to bytes.
import { sumLanes, toBytes } from '../shared/lanes';
import { convertCellsToRoots, describeRootFrame } from './root-descriptors';

const CLIP_THRESHOLD: f32 = 0.2;
const CELL_BYTES = 32;
const VALUES = memory.data(128 * 4, 16);

/** Copies the weighted cells to `VALUES` and returns their L2 norm. */
function gatherCells(firstCell: usize, columnStride: i32, rowStride: i32, weights: usize): f32 {
  let lowSquares = f32x4.splat(0);
  let highSquares = lowSquares;
  for (let cell = 0; cell < 16; cell++) {
    const source = firstCell + (cell >> 2) * rowStride + (cell & 3) * columnStride;
    const weight = v128.load32_splat(weights + cell * 4);
    const low = f32x4.mul(v128.load(source), weight);
    const high = f32x4.mul(v128.load(source, 16), weight);
    v128.store(VALUES + cell * 32, low);
    v128.store(VALUES + cell * 32, high, 16);
    lowSquares = f32x4.add(lowSquares, f32x4.mul(low, low));
    highSquares = f32x4.add(highSquares, f32x4.mul(high, high));
  }
  return sqrt(sumLanes(f32x4.add(lowSquares, highSquares)));
}

/** Clips `VALUES` to `maxValue`, takes square roots if `root`, and returns the new L2 norm. */
function clipValues(maxValue: f32, root: bool): f32 {
  const maxValues = f32x4.splat(maxValue);
  let squares = f32x4.splat(0);
  for (let offset = 0; offset < 512; offset += 32) {
    const low = f32x4.pmin(v128.load(VALUES + offset), maxValues);
    const high = f32x4.pmin(v128.load(VALUES + offset, 16), maxValues);
    v128.store(VALUES + offset, root ? f32x4.sqrt(low) : low);
    v128.store(VALUES + offset, root ? f32x4.sqrt(high) : high, 16);
    squares = f32x4.add(squares, root ? f32x4.add(low, high) : f32x4.add(f32x4.mul(low, low), f32x4.mul(high, high)));
  }
  return sqrt(sumLanes(squares));
}

function loadScaled(offset: i32, factor: v128): v128 {
  // VLFeat's bytes are rounded down.
  return f32x4.sub(f32x4.mul(v128.load(VALUES + offset * 4), factor), v128.load32_splat(memory.data<f32>([0.499])));
}

/**
 * Writes the descriptor that starts at `firstCell` and returns true, unless its norm is below `minNorm`. The strides
 * between its cells are in bytes.
 */
function describeFrame(
  firstCell: usize,
  columnStride: i32,
  rowStride: i32,
  weights: usize,
  minNorm: f32,
  root: bool,
  out: usize,
): bool {
  const norm = gatherCells(firstCell, columnStride, rowStride, weights);
  if (norm < minNorm) return false;
  const clippedNorm = root
    ? inline.always(clipValues(norm * CLIP_THRESHOLD, true))
    : inline.always(clipValues(norm * CLIP_THRESHOLD, false));
  // Gradients with a smaller norm are rounding error.
  const factor = f32x4.splat(norm > 1e-5 ? 512 / clippedNorm : 0);
  for (let offset = 0; offset < 128; offset += 16) {
    v128.store(
      out + offset,
      toBytes(
        loadScaled(offset, factor),
        loadScaled(offset + 4, factor),
        loadScaled(offset + 8, factor),
        loadScaled(offset + 12, factor),
      ),
    );
  }
  return true;
}

/**
 * Describes a grid of `frameColumns` x `frameRows` frames from the output of `poolCells`: rows of `columns` cells,
 * `spacing` pixels apart. Writes the descriptors that reach `minNorm`, with their `frames`, and returns their count.
 */
export function describeGrid(
  cells: usize,
  columns: i32,
  spacing: i32,
  frameColumns: i32,
  frameRows: i32,
  binSize: i32,
  step: i32,
  width: f64,
  height: f64,
  weights: usize,
  minNorm: f32,
  root: bool,
  mirror: bool,
  isFast: bool,
  values: usize,
  frames: usize,
): i32 {
  const frameStride = (step / spacing) * CELL_BYTES;
  const cellStride = (binSize / spacing) * CELL_BYTES;
  const centre = 1.5 * f64(binSize) + 0.5;
  if (isFast) convertCellsToRoots(cells, (((frameRows - 1) * step + 3 * binSize) / spacing + 1) * columns);
  const side = f32(f64(4 * binSize) / width);
  let count = 0;
  for (let row = 0; row < frameRows; row++) {
    const y = f32((f64(row * step) + centre) / height);
    for (let column = 0; column < frameColumns; column++) {
      const firstCell = cells + (row * columns + column) * frameStride;
      const out = values + count * 128;
      const isKept = isFast
        ? inline.always(describeRootFrame(firstCell, cellStride, cellStride * columns, minNorm, mirror, out))
        : describeFrame(firstCell, cellStride, cellStride * columns, weights, minNorm, root, out);
      if (!isKept) continue;
      const frame = frames + count++ * 12;
      store<f32>(frame, f32((f64(column * step) + centre) / width));
      store<f32>(frame, y, 4);
      store<f32>(frame, side, 8);
    }
  }
  if (mirror && !isFast) normaliseMirroring(values, count);
  return count;
}

function mirrorCells(pair: v128): v128 {
  return v128.shuffle<u8>(pair, pair, 12, 11, 10, 9, 8, 15, 14, 13, 4, 3, 2, 1, 0, 7, 6, 5);
}

/** Mirrors each descriptor whose net gradient points left, so that a patch and its mirror image give the same one. */
function normaliseMirroring(descriptors: usize, count: i32): void {
  for (const end = descriptors + count * 128; descriptors < end; descriptors += 128) {
    let orientations = i16x8.splat(0);
    for (let offset = 0; offset < 128; offset += 8)
      orientations = i16x8.add(orientations, v128.load8x8_u(descriptors + offset));
    const rightward = i32x4.dot_i16x8_s(orientations, i16x8(10, 7, 0, -7, -10, -7, 0, 7));
    const mask = i32x4.splat(sumLanes(f32x4.convert_i32x4_s(rightward)) < 0 ? -1 : 0);
    for (let row = descriptors; row < descriptors + 128; row += 32) {
      const left = v128.load(row);
      const right = v128.load(row, 16);
      v128.store(row, v128.bitselect(mirrorCells(right), left, mask));
      v128.store(row, v128.bitselect(mirrorCells(left), right, mask), 16);
    }
  }
}
