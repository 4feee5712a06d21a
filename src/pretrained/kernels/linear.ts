// A linear layer on 7-bit activations and 8-bit weights, both rotated, with one scale per row of each.
// Tokens share a large component, so their mean is multiplied on its own, and only their differences from it are rounded.
//
// Without VNNI, widening the products to 32 bits costs as much as computing them. So each 16-bit lane sums 32 products,
// of a group of 64 columns, before it is widened. The scales bound the norms of a lane's factors, and by the
// Cauchy-Schwarz inequality its sum cannot overflow. Every build and mode therefore gives the same integers.
import { AccumulationMode, addProducts, ONES, selectAccumulationMode } from '../../math/kernels/shared/dot-products';
import { addScaled, loadBytes } from '../../math/kernels/shared/lanes';
import { HADAMARD_SIZE, rotateRow } from './internal/hadamard';
import { findMaxLane, loadWords } from './internal/lanes';

const GROUP_DEPTH = 64;
/** Their product is below 2^15. */
const MAX_ACTIVATION_NORM: f32 = 150;
const MAX_WEIGHT_NORM: f32 = 218;
/** Rounding 32 values adds at most sqrt(32) / 2 to their norm. */
const ROUNDING_NORM: f32 = 2.83;
const ZERO_POINT_BITS = 6;
/** A group of eight outputs: the negated sum of each lane's weights, then the weights, four bytes per output at a time. */
const PANEL_GROUP_BYTES = 32 + 8 * GROUP_DEPTH;
/** With eight outputs, their sums and factors fill the 16 vector registers of x86. */
const TILE_ROWS = 5;
/** A group of each row of a tile, one after the other. */
const TILE_GROUP_BYTES = TILE_ROWS * GROUP_DEPTH;
/** The activations that are multiplied by one panel after another, and must stay in the L2 cache. */
const ROW_BLOCK_BYTES = 200_000;
const TILE_SUMS = memory.data(TILE_ROWS * 32, 16);

/** Rotates row - centre into `rotated`, padded with zeros to `depth`. `centre` is rotated already, or 0 for none. */
function rotatePadded(row: usize, width: i32, depth: i32, centre: usize, rotated: usize): void {
  if (width < depth) {
    memory.copy(rotated, row, width * 4);
    memory.fill(rotated + width * 4, 0, (depth - width) * 4);
    row = rotated;
  }
  rotateRow(row, depth, rotated);
  if (centre) addScaled(rotated, centre, -1, depth);
}

/** The least step at which the rounded row stays within `maxValue`, and each lane of a group within `maxNorm`. */
function computeStep(rotated: usize, depth: i32, maxValue: f32, maxNorm: f32): f32 {
  let maxSquares = f32x4.splat(0);
  let maxSquaredNorms = maxSquares;
  for (let group = rotated, end = rotated + depth * 4; group < end; group += GROUP_DEPTH * 4) {
    let sums = f32x4.splat(0);
    for (let offset = 0; offset < GROUP_DEPTH * 4; offset += 32) {
      const first = v128.load(group + offset);
      const second = v128.load(group + offset, 16);
      const firstSquares = f32x4.mul(first, first);
      const secondSquares = f32x4.mul(second, second);
      maxSquares = f32x4.pmax(maxSquares, f32x4.pmax(firstSquares, secondSquares));
      sums = f32x4.add(sums, f32x4.add(firstSquares, secondSquares));
    }
    maxSquaredNorms = f32x4.pmax(maxSquaredNorms, f32x4.add(sums, v128.shuffle<f32>(sums, sums, 1, 0, 3, 2)));
  }
  const step = max(
    sqrt(findMaxLane(maxSquares)) / maxValue,
    sqrt(findMaxLane(maxSquaredNorms)) / (maxNorm - ROUNDING_NORM),
  );
  return max(step, <f32>1e-20);
}

function loadSignedBytes(address: usize, factor: v128): v128 {
  return i8x16.narrow_i16x8_s(
    inline.always(loadWords(address, factor)),
    inline.always(loadWords(address + 32, factor)),
  );
}

/** The size of a layer from `packWeights`: a scale per output, then the panels. */
export function getPackedBytes(outputCount: i32, depth: i32): i32 {
  return outputCount * 4 + (outputCount / 8) * (depth / GROUP_DEPTH) * PANEL_GROUP_BYTES;
}

/** `weights` is `outputCount` x `width`. `outputCount` is a multiple of 8, and `scratch` holds `depth` floats. */
export function packWeights(
  weights: usize,
  outputCount: i32,
  width: i32,
  depth: i32,
  scratch: usize,
  packed: usize,
): void {
  const groupCount = depth / GROUP_DEPTH;
  for (let output = 0; output < outputCount; output++) {
    rotatePadded(weights + output * width * 4, width, depth, 0, scratch);
    const step = computeStep(scratch, depth, 127, MAX_WEIGHT_NORM);
    store<f32>(packed + output * 4, step / <f32>HADAMARD_SIZE);
    const factor = f32x4.splat(1 / step);
    let target = packed + outputCount * 4 + (output >> 3) * groupCount * PANEL_GROUP_BYTES + (output & 7) * 4;
    for (let group = 0; group < groupCount; group++, target += PANEL_GROUP_BYTES) {
      let sums = i16x8.splat(0);
      for (let offset = 0; offset < GROUP_DEPTH; offset += 16) {
        const bytes = loadSignedBytes(scratch + (group * GROUP_DEPTH + offset) * 4, factor);
        sums = i16x8.sub(sums, i16x8.extadd_pairwise_i8x16_s(bytes));
        v128.store32_lane(target + offset * 8, bytes, 0, 32);
        v128.store32_lane(target + offset * 8, bytes, 1, 64);
        v128.store32_lane(target + offset * 8, bytes, 2, 96);
        v128.store32_lane(target + offset * 8, bytes, 3, 128);
      }
      sums = i16x8.add(sums, v128.shuffle<i32>(sums, sums, 2, 3, 0, 1));
      v128.store32_lane(target, i16x8.add(sums, v128.shuffle<i32>(sums, sums, 1, 0, 3, 2)), 0);
    }
  }
}

function quantiseRow(rotated: usize, depth: i32, row: i32, tiles: usize, steps: usize): void {
  const step = computeStep(rotated, depth, 63, MAX_ACTIVATION_NORM);
  store<f32>(steps + row * 4, step);
  const factor = f32x4.splat(1 / step);
  const zeroPoints = i8x16.splat(1 << (<i8>ZERO_POINT_BITS));
  let target = tiles + (row - (row % TILE_ROWS)) * depth + (row % TILE_ROWS) * GROUP_DEPTH;
  for (const end = rotated + depth * 4; rotated < end; rotated += GROUP_DEPTH * 4, target += TILE_GROUP_BYTES) {
    for (let column = 0; column < GROUP_DEPTH; column += 16) {
      v128.store(target + column, i8x16.add(inline.always(loadSignedBytes(rotated + column * 4, factor)), zeroPoints));
    }
  }
}

/** The rows that `quantiseRows` needs space for: the mean, the rows, and the rest of the last tile. */
export function getTiledRowCount(rowCount: i32): i32 {
  return (rowCount / TILE_ROWS + 1) * TILE_ROWS;
}

/** Writes `depth` bytes per row to `tiles`, and a float per row to `steps`. `scratch` holds 2 x `depth` floats. */
export function quantiseRows(
  rows: usize,
  rowCount: i32,
  width: i32,
  depth: i32,
  scratch: usize,
  tiles: usize,
  steps: usize,
): void {
  const mean = scratch + depth * 4;
  memory.fill(mean, 0, depth * 4);
  for (let row = 0; row < rowCount; row++) addScaled(mean, rows + row * width * 4, 1 / <f32>rowCount, width);
  rotateRow(mean, depth, mean);
  quantiseRow(mean, depth, 0, tiles, steps);
  // The rows are centred on the rounded mean, so its rounding error cancels.
  for (let column = 0; column < depth; column += 4) {
    const bytes = loadBytes(tiles + (column / GROUP_DEPTH) * TILE_GROUP_BYTES + (column % GROUP_DEPTH));
    const centred = f32x4.sub(bytes, f32x4.splat(<f32>(1 << ZERO_POINT_BITS)));
    v128.store(mean + column * 4, f32x4.mul(centred, v128.load32_splat(steps)));
  }
  for (let row = 0; row < rowCount; row++) {
    rotatePadded(rows + row * width * 4, width, depth, mean, scratch);
    quantiseRow(scratch, depth, 1 + row, tiles, steps);
  }
}

function accumulate<Sum>(weights: v128, activations: v128, sums: v128): v128 {
  if (ASC_FEATURE_RELAXED_SIMD) {
    if (sizeof<Sum>() == 2) return i16x8.add(sums, i16x8.relaxed_dot_i8x16_i7x16_s(weights, activations));
  }
  return inline.always(addProducts(AccumulationMode.Direct, sums, weights, activations, sums));
}

/** The sums start at minus the zero point's contribution. In 16 bits they may wrap, but their final value fits. */
function loadInitialSums<Sum>(address: usize): v128 {
  const negatedSums = v128.load(address);
  if (sizeof<Sum>() == 2) return i16x8.shl(negatedSums, ZERO_POINT_BITS);
  return i32x4.shl(i32x4.extadd_pairwise_i16x8_s(negatedSums), ZERO_POINT_BITS);
}

function addToTile<Sum>(offset: usize, ones: v128, sums: v128): void {
  const wideSums = sizeof<Sum>() == 2 ? i32x4.dot_i16x8_s(sums, ones) : sums;
  v128.store(TILE_SUMS + offset, i32x4.add(v128.load(TILE_SUMS + offset), wideSums));
}

/** Writes the products of five rows by eight outputs to `TILE_SUMS`. */
function multiplyTile<Sum>(tile: usize, panel: usize, groupCount: i32): void {
  for (let offset = 0; offset < TILE_ROWS * 32; offset += 16) v128.store(TILE_SUMS + offset, i32x4.splat(0));
  for (; groupCount > 0; groupCount--, tile += TILE_GROUP_BYTES - GROUP_DEPTH, panel += 32) {
    let left0 = inline.always(loadInitialSums<Sum>(panel));
    let right0 = inline.always(loadInitialSums<Sum>(panel + 16));
    let left1 = left0;
    let right1 = right0;
    let left2 = left0;
    let right2 = right0;
    let left3 = left0;
    let right3 = right0;
    let left4 = left0;
    let right4 = right0;
    const end = tile + GROUP_DEPTH;
    do {
      const left = v128.load(panel, 32);
      const right = v128.load(panel, 48);
      let bytes = v128.load32_splat(tile);
      left0 = inline.always(accumulate<Sum>(left, bytes, left0));
      right0 = inline.always(accumulate<Sum>(right, bytes, right0));
      bytes = v128.load32_splat(tile, GROUP_DEPTH);
      left1 = inline.always(accumulate<Sum>(left, bytes, left1));
      right1 = inline.always(accumulate<Sum>(right, bytes, right1));
      bytes = v128.load32_splat(tile, GROUP_DEPTH * 2);
      left2 = inline.always(accumulate<Sum>(left, bytes, left2));
      right2 = inline.always(accumulate<Sum>(right, bytes, right2));
      bytes = v128.load32_splat(tile, GROUP_DEPTH * 3);
      left3 = inline.always(accumulate<Sum>(left, bytes, left3));
      right3 = inline.always(accumulate<Sum>(right, bytes, right3));
      bytes = v128.load32_splat(tile, GROUP_DEPTH * 4);
      left4 = inline.always(accumulate<Sum>(left, bytes, left4));
      right4 = inline.always(accumulate<Sum>(right, bytes, right4));
      tile += 4;
      panel += 32;
    } while (tile < end);
    const ones = v128.load(ONES);
    inline.always(addToTile<Sum>(0, ones, left0));
    inline.always(addToTile<Sum>(16, ones, right0));
    inline.always(addToTile<Sum>(32, ones, left1));
    inline.always(addToTile<Sum>(48, ones, right1));
    inline.always(addToTile<Sum>(64, ones, left2));
    inline.always(addToTile<Sum>(80, ones, right2));
    inline.always(addToTile<Sum>(96, ones, left3));
    inline.always(addToTile<Sum>(112, ones, right3));
    inline.always(addToTile<Sum>(128, ones, left4));
    inline.always(addToTile<Sum>(144, ones, right4));
  }
}

/** Dequantises eight sums, and adds `offsets`. */
function storeOutputs(sums: usize, step: v128, scales: usize, offsets: usize, out: usize): void {
  const left = f32x4.mul(f32x4.convert_i32x4_s(v128.load(sums)), step);
  const right = f32x4.mul(f32x4.convert_i32x4_s(v128.load(sums, 16)), step);
  v128.store(out, f32x4.add(f32x4.mul(left, v128.load(scales)), v128.load(offsets)));
  v128.store(out, f32x4.add(f32x4.mul(right, v128.load(scales, 16)), v128.load(offsets, 16)), 16);
}

/** Writes rows x weights' + bias to `out`, for rows from `quantiseRows`. The mean's outputs are the first row. */
export function multiplyPacked(
  tiles: usize,
  steps: usize,
  rowCount: i32,
  depth: i32,
  packed: usize,
  bias: usize,
  outputCount: i32,
  out: usize,
): void {
  const isNarrow = selectAccumulationMode(0, 0) != AccumulationMode.Direct;
  const groupCount = depth / GROUP_DEPTH;
  const blockRowCount = getTiledRowCount(rowCount / ((rowCount * depth) / ROW_BLOCK_BYTES + 1));
  for (let firstRow = 0; firstRow <= rowCount; firstRow += blockRowCount) {
    const endRow = min(1 + rowCount, firstRow + blockRowCount);
    for (let output = 0; output < outputCount; output += 8) {
      const panel = packed + outputCount * 4 + (output >> 3) * groupCount * PANEL_GROUP_BYTES;
      const meanOutputs = out + output * 4;
      for (let row = firstRow; row < endRow;) {
        if (isNarrow) multiplyTile<i16>(tiles + row * depth, panel, groupCount);
        else multiplyTile<i32>(tiles + row * depth, panel, groupCount);
        for (let sums = TILE_SUMS, end = min(endRow, row + TILE_ROWS); row < end; row++, sums += 32) {
          const step = v128.load32_splat(steps + row * 4);
          const offsets = row == 0 ? bias + output * 4 : meanOutputs;
          inline.always(storeOutputs(sums, step, packed + output * 4, offsets, meanOutputs + row * outputCount * 4));
        }
      }
    }
  }
}
