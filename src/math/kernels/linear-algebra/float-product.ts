// The product of float matrices. It uses no fused multiply-add, so every build gives the same floats.

/** Interleaves `count` columns, a multiple of 8, in panels of eight, so that the product reads them in order. */
export function packFloatColumns(columns: usize, count: i32, depth: i32, packed: usize): void {
  for (let column = 0; column < count; column++) {
    const target = packed + ((column & ~7) * depth + (column & 7)) * 4;
    for (let index = 0; index < depth; index++)
      store<f32>(target + index * 32, load<f32>(columns + (column * depth + index) * 4));
  }
}

/** Computes a tile of four rows by eight columns in registers, over the first `length` floats. */
function multiplyTile(
  row: usize,
  rowStride: i32,
  panel: usize,
  length: i32,
  offsets: usize,
  out: usize,
  outStride: i32,
): void {
  let left0 = v128.load(offsets);
  let right0 = v128.load(offsets, 16);
  let left1 = left0;
  let right1 = right0;
  let left2 = left0;
  let right2 = right0;
  let left3 = left0;
  let right3 = right0;
  for (const end = row + length * 4; row < end; row += 4, panel += 32) {
    const left = v128.load(panel);
    const right = v128.load(panel, 16);
    let factor = v128.load32_splat(row);
    left0 = f32x4.add(left0, f32x4.mul(factor, left));
    right0 = f32x4.add(right0, f32x4.mul(factor, right));
    factor = v128.load32_splat(row + rowStride);
    left1 = f32x4.add(left1, f32x4.mul(factor, left));
    right1 = f32x4.add(right1, f32x4.mul(factor, right));
    factor = v128.load32_splat(row + rowStride * 2);
    left2 = f32x4.add(left2, f32x4.mul(factor, left));
    right2 = f32x4.add(right2, f32x4.mul(factor, right));
    factor = v128.load32_splat(row + rowStride * 3);
    left3 = f32x4.add(left3, f32x4.mul(factor, left));
    right3 = f32x4.add(right3, f32x4.mul(factor, right));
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
 * Writes `rowCount` x `columns` products to `out`, each column initialised from `offsets`.
 * Buffers are padded to whole tiles: rows to a multiple of 4, and
 * `columns` of 8. With `isTriangular`, column i is read only up to the end of the panel that holds its entry i.
 */
export function multiplyFloats(
  rows: usize,
  rowCount: i32,
  packed: usize,
  columns: i32,
  depth: i32,
  isTriangular: bool,
  offsets: usize,
  out: usize,
): void {
  for (let column = 0; column < columns; column += 8) {
    const length = isTriangular ? min(column + 8, depth) : depth;
    for (let row = 0; row < rowCount; row += 4) {
      const tile = out + (row * columns + column) * 4;
      multiplyTile(
        rows + row * depth * 4,
        depth * 4,
        packed + column * depth * 4,
        length,
        offsets + column * 4,
        tile,
        columns * 4,
      );
    }
  }
}
