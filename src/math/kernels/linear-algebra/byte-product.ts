// The matrix product behind projection, nearest word and long vectors: 7-bit rows times signed 8-bit columns.
import { addProducts, addTwoProducts, ONES, selectAccumulationMode, AccumulationMode } from '../shared/dot-products';

/** Interleaves columns in panels of eight, four bytes at a time, so that the product reads them in order. */
export function packColumns(columns: usize, count: i32, depth: i32, packed: usize): void {
  for (let column = 0; column < count; column++) {
    const target = packed + (column & ~7) * depth + (column & 7) * 4;
    for (let offset = 0; offset < depth; offset += 4)
      store<u32>(target + offset * 8, load<u32>(columns + column * depth + offset));
  }
}

/** Computes a tile of four rows by eight columns in registers. */
function multiplyTile(
  mode: AccumulationMode,
  row0: usize,
  panel: usize,
  depth: i32,
  initialSums: usize,
  initialStride: i32,
  out: usize,
  outStride: i32,
): void {
  const row1 = row0 + depth;
  const row2 = row1 + depth;
  const row3 = row2 + depth;
  let left0 = v128.load(initialSums);
  let right0 = v128.load(initialSums, 16);
  let left1 = v128.load(initialSums + initialStride);
  let right1 = v128.load(initialSums + initialStride, 16);
  let left2 = v128.load(initialSums + initialStride * 2);
  let right2 = v128.load(initialSums + initialStride * 2, 16);
  let left3 = v128.load(initialSums + initialStride * 3);
  let right3 = v128.load(initialSums + initialStride * 3, 16);
  const ones = v128.load(ONES);
  if (mode == AccumulationMode.Quads) {
    for (let offset = 0; offset < depth; offset += 8, panel += 64) {
      left0 = inline.always(addTwoProducts(ones, panel, row0 + offset, left0));
      right0 = inline.always(addTwoProducts(ones, panel + 16, row0 + offset, right0));
      left1 = inline.always(addTwoProducts(ones, panel, row1 + offset, left1));
      right1 = inline.always(addTwoProducts(ones, panel + 16, row1 + offset, right1));
      left2 = inline.always(addTwoProducts(ones, panel, row2 + offset, left2));
      right2 = inline.always(addTwoProducts(ones, panel + 16, row2 + offset, right2));
      left3 = inline.always(addTwoProducts(ones, panel, row3 + offset, left3));
      right3 = inline.always(addTwoProducts(ones, panel + 16, row3 + offset, right3));
    }
  } else {
    for (let offset = 0; offset < depth; offset += 4, panel += 32) {
      const left = v128.load(panel);
      const right = v128.load(panel, 16);
      let bytes = v128.load32_splat(row0 + offset);
      left0 = inline.always(addProducts(mode, ones, left, bytes, left0));
      right0 = inline.always(addProducts(mode, ones, right, bytes, right0));
      bytes = v128.load32_splat(row1 + offset);
      left1 = inline.always(addProducts(mode, ones, left, bytes, left1));
      right1 = inline.always(addProducts(mode, ones, right, bytes, right1));
      bytes = v128.load32_splat(row2 + offset);
      left2 = inline.always(addProducts(mode, ones, left, bytes, left2));
      right2 = inline.always(addProducts(mode, ones, right, bytes, right2));
      bytes = v128.load32_splat(row3 + offset);
      left3 = inline.always(addProducts(mode, ones, left, bytes, left3));
      right3 = inline.always(addProducts(mode, ones, right, bytes, right3));
    }
  }
  storePair(out, left0, right0);
  storePair(out + outStride, left1, right1);
  storePair(out + outStride * 2, left2, right2);
  storePair(out + outStride * 3, left3, right3);
}

function storePair(out: usize, left: v128, right: v128): void {
  v128.store(out, left);
  v128.store(out, right, 16);
}

/**
 * Writes `rowCount` x `columns` 32-bit sums to `out`, each column initialised from `offsets`. If `offsets` is 0, adds
 * to `out` instead. Buffers are padded to whole tiles: rows to a multiple of 4, `depth` and `columns` of 8.
 */
export function multiplyBytes(
  rows: usize,
  rowCount: i32,
  packed: usize,
  columns: i32,
  depth: i32,
  offsets: usize,
  out: usize,
): void {
  multiplyInMode(selectAccumulationMode(rows, rowCount * depth), rows, rowCount, packed, columns, depth, offsets, out);
}

/** Adds to `out` as `multiplyBytes` does, for columns from -64 to 63, of which any four products fit in 16 bits. */
export function addSevenBitProducts(
  rows: usize,
  rowCount: i32,
  packed: usize,
  columns: i32,
  depth: i32,
  out: usize,
): void {
  multiplyInMode(selectAccumulationMode(rows, 0), rows, rowCount, packed, columns, depth, 0, out);
}

function multiplyInMode(
  mode: AccumulationMode,
  rows: usize,
  rowCount: i32,
  packed: usize,
  columns: i32,
  depth: i32,
  offsets: usize,
  out: usize,
): void {
  const stride = columns * 4;
  for (let column = 0; column < columns; column += 8) {
    const panel = packed + column * depth;
    for (let row = 0; row < rowCount; row += 4) {
      const firstRow = rows + row * depth;
      const tile = out + row * stride + column * 4;
      const initialSums = offsets ? offsets + column * 4 : tile;
      const initialStride = offsets ? 0 : stride;
      // Inlined once per mode, so that the inner loop has no branch.
      if (mode == AccumulationMode.Direct)
        inline.always(
          multiplyTile(AccumulationMode.Direct, firstRow, panel, depth, initialSums, initialStride, tile, stride),
        );
      else if (mode == AccumulationMode.Pairs)
        inline.always(
          multiplyTile(AccumulationMode.Pairs, firstRow, panel, depth, initialSums, initialStride, tile, stride),
        );
      else
        inline.always(
          multiplyTile(AccumulationMode.Quads, firstRow, panel, depth, initialSums, initialStride, tile, stride),
        );
    }
  }
}
