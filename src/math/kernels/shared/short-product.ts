// A byte product that accumulates in 16 bits, for an x86 without VNNI. There it takes two instructions for 16 products
// instead of three, and gives the same integers.
//
// Two lanes share each sum h.s. A lane starts from -pivot sum(s), so it ends at (h - pivot).s whatever it overflowed on
// the way, and that fits if |h - pivot| |s| does. Rows that fail this test need the general product.
import { ONES } from './dot-products';
import { allocate, allocateZeros } from './memory';

/** The stride of the staged rows, so that a tile's rows lie at constant offsets. */
export const MAX_SHORT_DEPTH = 128;
const SEVEN_BITS = memory.data<i32>([0x7f7f7f7f]);
/** Below 32767, because `addSquares` counts -128 as 127. */
const MAX_LANE_SUM = 32500;

function multiplyPairs(signed: v128, sevenBit: v128): v128 {
  return ASC_FEATURE_RELAXED_SIMD ? i16x8.relaxed_dot_i8x16_i7x16_s(signed, sevenBit) : unreachable();
}

/** The sums saturate at 65535. */
function addSquares(sums: v128, signed: v128): v128 {
  const magnitudes = i8x16.min_u(i8x16.abs(signed), v128.load32_splat(SEVEN_BITS));
  return i16x8.add_sat_u(sums, multiplyPairs(magnitudes, magnitudes));
}

function addProducts(sums: v128, signed: v128, sevenBit: v128): v128 {
  return i16x8.add(sums, multiplyPairs(signed, sevenBit));
}

function storeWidened(out: usize, left: v128, right: v128, leftOffsets: v128, rightOffsets: v128, ones: v128): void {
  v128.store(out, i32x4.add(leftOffsets, i32x4.dot_i16x8_s(left, ones)));
  v128.store(out, i32x4.add(rightOffsets, i32x4.dot_i16x8_s(right, ones)), 16);
}

/** Computes a tile of four rows by eight columns in registers. `constants` holds their biases, then their offsets. */
function multiplyTile(rows: usize, depth: i32, panel: usize, constants: usize, out: usize, outStride: i32): void {
  let left0 = v128.load(constants);
  let right0 = v128.load(constants, 16);
  let left1 = left0;
  let right1 = right0;
  let left2 = left0;
  let right2 = right0;
  let left3 = left0;
  let right3 = right0;
  const end = rows + depth;
  do {
    let left = v128.load(panel);
    let right = v128.load(panel, 16);
    let bytes = v128.load32_splat(rows);
    left0 = addProducts(left0, left, bytes);
    right0 = addProducts(right0, right, bytes);
    bytes = v128.load32_splat(rows, MAX_SHORT_DEPTH);
    left1 = addProducts(left1, left, bytes);
    right1 = addProducts(right1, right, bytes);
    bytes = v128.load32_splat(rows, MAX_SHORT_DEPTH * 2);
    left2 = addProducts(left2, left, bytes);
    right2 = addProducts(right2, right, bytes);
    bytes = v128.load32_splat(rows, MAX_SHORT_DEPTH * 3);
    left3 = addProducts(left3, left, bytes);
    right3 = addProducts(right3, right, bytes);
    left = v128.load(panel, 32);
    right = v128.load(panel, 48);
    bytes = v128.load32_splat(rows, 4);
    left0 = addProducts(left0, left, bytes);
    right0 = addProducts(right0, right, bytes);
    bytes = v128.load32_splat(rows, MAX_SHORT_DEPTH + 4);
    left1 = addProducts(left1, left, bytes);
    right1 = addProducts(right1, right, bytes);
    bytes = v128.load32_splat(rows, MAX_SHORT_DEPTH * 2 + 4);
    left2 = addProducts(left2, left, bytes);
    right2 = addProducts(right2, right, bytes);
    bytes = v128.load32_splat(rows, MAX_SHORT_DEPTH * 3 + 4);
    left3 = addProducts(left3, left, bytes);
    right3 = addProducts(right3, right, bytes);
    rows += 8;
    panel += 64;
  } while (rows < end);
  const leftOffsets = v128.load(constants, 32);
  const rightOffsets = v128.load(constants, 48);
  const ones = v128.load(ONES);
  storeWidened(out, left0, right0, leftOffsets, rightOffsets, ones);
  storeWidened(out + outStride, left1, right1, leftOffsets, rightOffsets, ones);
  storeWidened(out + outStride * 2, left2, right2, leftOffsets, rightOffsets, ones);
  storeWidened(out + outStride * 3, left3, right3, leftOffsets, rightOffsets, ones);
}

export class ShortProduct {
  private readonly rows: usize;
  private readonly constants: usize;
  private packed: usize = 0;
  private maxRowSquares: i32 = 0;

  /** Any `pivot` of 7 bits is correct. The rows' mean lets the most of them pass. */
  constructor(
    maxRowCount: i32,
    private readonly depth: i32,
    private readonly columns: i32,
    private readonly pivot: i32,
  ) {
    this.rows = allocateZeros(maxRowCount * MAX_SHORT_DEPTH);
    this.constants = allocate(columns * 8);
  }

  /** Returns false if a column's norm is too large for this product, as that of a SIFT word is. */
  setColumns(packed: usize, offsets: usize): bool {
    const pivots = i8x16.splat(i8(this.pivot));
    let maxSquares = 1;
    for (let column = 0; column < this.columns; column += 4) {
      const first = packed + (column & ~7) * this.depth + (column & 4) * 4;
      let biases = i16x8.splat(0);
      let squares = biases;
      let sums = v128.load(offsets + column * 4);
      for (let offset = 0; offset < this.depth * 8; offset += 32) {
        const products = multiplyPairs(v128.load(first + offset), pivots);
        biases = i16x8.sub(biases, products);
        sums = i32x4.add(sums, i32x4.dot_i16x8_s(products, v128.load(ONES)));
        squares = addSquares(squares, v128.load(first + offset));
      }
      const constants = this.constants + (column & ~7) * 8 + (column & 4) * 4;
      v128.store(constants, biases);
      v128.store(constants, sums, 32);
      squares = i16x8.max_u(squares, v128.shuffle<i32>(squares, squares, 2, 3, 0, 1));
      squares = i16x8.max_u(squares, v128.shuffle<i32>(squares, squares, 1, 0, 3, 2));
      maxSquares = max(maxSquares, max<i32>(i16x8.extract_lane_u(squares, 0), i16x8.extract_lane_u(squares, 1)));
      if (maxSquares == i32(u16.MAX_VALUE)) return false;
    }
    this.packed = packed;
    this.maxRowSquares = min((MAX_LANE_SUM * MAX_LANE_SUM) / maxSquares, i32(u16.MAX_VALUE) - 1);
    return true;
  }

  /** Halves and stages `count` descriptors. Returns a bit for each tile of four whose sums are certain to fit. */
  stageRows(descriptors: usize, count: i32): i32 {
    const depth = this.depth;
    const pivots = i8x16.splat(i8(this.pivot));
    const limits = i16x8.splat(i16(this.maxRowSquares));
    const mask = v128.load32_splat(SEVEN_BITS);
    let failedTiles = 0;
    for (let row = 0, target = this.rows; row < count; row++, descriptors += depth, target += MAX_SHORT_DEPTH) {
      let squares = i16x8.splat(0);
      for (let offset = 0; offset < depth; offset += 16) {
        const halves = v128.and(i16x8.shr_u(v128.load(descriptors + offset), 1), mask);
        v128.store(target + offset, halves);
        const distances = i8x16.abs(i8x16.sub(halves, pivots));
        squares = i16x8.add_sat_u(squares, multiplyPairs(distances, distances));
      }
      squares = i16x8.add_sat_u(squares, v128.shuffle<i32>(squares, squares, 2, 3, 0, 1));
      squares = i16x8.add_sat_u(squares, v128.shuffle<i32>(squares, squares, 1, 0, 3, 2));
      failedTiles |= i32(v128.any_true(i16x8.sub_sat_u(squares, limits))) << (row >> 2);
    }
    return ~failedTiles;
  }

  /** Writes the sums of the four staged rows from `firstRow` to `out`. */
  multiplyRows(firstRow: i32, out: usize): void {
    const depth = this.depth;
    const stride = this.columns * 4;
    const rows = this.rows + firstRow * MAX_SHORT_DEPTH;
    let panel = this.packed;
    let constants = this.constants;
    for (const end = out + stride; out < end; out += 32, panel += depth * 8, constants += 64)
      inline.always(multiplyTile(rows, depth, panel, constants, out, stride));
  }
}
