// The fast mode of dense RootSIFT. A descriptor is the roots of its cells times a factor, so each root is taken once and
// not for each of the 16 frames that share its cell. It is not normalised again after clipping, which needs a second pass.
import { multiplyQ15, roundLanes } from '../shared/lanes';

const CLIP_THRESHOLD: f32 = 0.2;
/** A mean gradient is at most 181, whose root then fits 15 bits. */
const ROOT_SCALE: f32 = 2048;
/** The window: the weight of a patch's outer rows, and of its outer columns. */
const OUTER_WEIGHT: f32 = 0.85;
const OUTER_SQUARE: f32 = OUTER_WEIGHT * OUTER_WEIGHT;
/** The same weight as it applies to each of a cell's totals. */
const TOTAL_WEIGHTS = memory.data<f32>([OUTER_SQUARE, OUTER_SQUARE * OUTER_SQUARE, OUTER_WEIGHT, 0], 16);
/** The byte orders of two cells: as they are, and mirrored. */
const CELL_ORDERS = memory.data<u8>(
  [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 12, 11, 10, 9, 8, 15, 14, 13, 4, 3, 2, 1, 0, 7, 6, 5],
  16,
);

/**
 * Replaces each cell's 8 floats by their 8 roots in 16 bits, followed by 4 floats: the sum of the values, the sum of
 * their squares, the rightward component of the roots, and an unused one.
 */
export function convertCellsToRoots(cells: usize, count: i32): void {
  for (const end = cells + count * 32; cells < end; cells += 32) {
    const low = v128.load(cells);
    const high = v128.load(cells, 16);
    const scale = v128.load32_splat(memory.data<f32>([ROOT_SCALE]));
    const roots = i16x8.narrow_i32x4_s(
      inline.always(roundLanes(f32x4.mul(f32x4.sqrt(low), scale))),
      inline.always(roundLanes(f32x4.mul(f32x4.sqrt(high), scale))),
    );
    const sums = f32x4.add(low, high);
    const squares = f32x4.add(f32x4.mul(low, low), f32x4.mul(high, high));
    let rightward = i32x4.dot_i16x8_s(roots, v128.load(memory.data<i16>([10, 7, 0, -7, -10, -7, 0, 7])));
    rightward = f32x4.convert_i32x4_s(i32x4.add(rightward, v128.shuffle<i32>(rightward, rightward, 2, 3, 0, 1)));
    const pairs = f32x4.add(v128.shuffle<f32>(sums, squares, 0, 4, 1, 5), v128.shuffle<f32>(sums, squares, 2, 6, 3, 7));
    const swapped = v128.shuffle<f32>(rightward, rightward, 1, 0, 1, 0);
    v128.store(cells, roots);
    v128.store(
      cells,
      f32x4.add(v128.shuffle<f64>(pairs, rightward, 0, 2), v128.shuffle<f64>(pairs, swapped, 1, 3)),
      16,
    );
  }
}

/** Sums the totals of four cells or rows under the window. */
function sumWindowed(first: v128, second: v128, third: v128, fourth: v128): v128 {
  return f32x4.add(f32x4.add(second, third), f32x4.mul(f32x4.add(first, fourth), v128.load(TOTAL_WEIGHTS)));
}

function sumRowTotals(row: usize, stride: i32): v128 {
  const last = row + 3 * stride;
  return sumWindowed(
    v128.load(row, 16),
    v128.load(row + stride, 16),
    v128.load(last - stride, 16),
    v128.load(last, 16),
  );
}

function packCells(first: v128, second: v128, maxByte: v128, order: v128): v128 {
  const bytes = i8x16.min_u(i8x16.narrow_i16x8_u(first, second), maxByte);
  return ASC_FEATURE_RELAXED_SIMD ? i8x16.relaxed_swizzle(bytes, order) : i8x16.swizzle(bytes, order);
}

/** `inner` and `outer` are the factors of the row's middle and end cells. */
function storeRow(
  row: usize,
  stride: i32,
  inner: v128,
  outer: v128,
  maxByte: v128,
  order: v128,
  left: usize,
  right: usize,
): void {
  const last = row + 3 * stride;
  v128.store(
    left,
    packCells(multiplyQ15(v128.load(row), outer), multiplyQ15(v128.load(row + stride), inner), maxByte, order),
  );
  v128.store(
    right,
    packCells(multiplyQ15(v128.load(last - stride), inner), multiplyQ15(v128.load(last), outer), maxByte, order),
  );
}

/** Like `describeFrame`, on the output of `convertCellsToRoots`. With `mirror`, it includes `normaliseMirroring`. */
export function describeRootFrame(
  firstCell: usize,
  columnStride: i32,
  rowStride: i32,
  minNorm: f32,
  mirror: bool,
  out: usize,
): bool {
  const secondRow = firstCell + rowStride;
  const thirdRow = secondRow + rowStride;
  const fourthRow = thirdRow + rowStride;
  const totals = sumWindowed(
    inline.always(sumRowTotals(firstCell, columnStride)),
    inline.always(sumRowTotals(secondRow, columnStride)),
    inline.always(sumRowTotals(thirdRow, columnStride)),
    inline.always(sumRowTotals(fourthRow, columnStride)),
  );
  if (f32x4.extract_lane(totals, 1) < minNorm * minNorm) return false;
  // A Q15 factor is below 1, so the faintest patches, whose values sum to under 1/16, get a norm below 512.
  const factors = f32x4.div(v128.load32_splat(memory.data<f32>([(512 * 32768) / ROOT_SCALE])), f32x4.sqrt(totals));
  const clamped = inline.always(roundLanes(f32x4.pmin(factors, v128.load32_splat(memory.data<f32>([32767])))));
  const centre = v128.shuffle<i16>(clamped, clamped, 0, 0, 0, 0, 0, 0, 0, 0);
  const outerWeight = v128.load16_splat(memory.data<i16>([i16(OUTER_WEIGHT * 32768)]));
  const edge = multiplyQ15(centre, outerWeight);
  const corner = multiplyQ15(edge, outerWeight);
  const maxRoot = sqrt<f32>((CLIP_THRESHOLD * sqrt(f32x4.extract_lane(totals, 1))) / f32x4.extract_lane(totals, 0));
  const maxByte = i8x16.splat(i8(i32(min<f32>(512 * maxRoot + 0.5, 255))));
  const shift = (i32(mirror) & i32(f32x4.extract_lane(totals, 2) < 0)) << 4;
  const order = v128.load(CELL_ORDERS + shift);
  const left = out + shift;
  const right = out + 16 - shift;
  inline.always(storeRow(firstCell, columnStride, edge, corner, maxByte, order, left, right));
  inline.always(storeRow(secondRow, columnStride, centre, edge, maxByte, order, left + 32, right + 32));
  inline.always(storeRow(thirdRow, columnStride, centre, edge, maxByte, order, left + 64, right + 64));
  inline.always(storeRow(fourthRow, columnStride, edge, corner, maxByte, order, left + 96, right + 96));
  return true;
}
