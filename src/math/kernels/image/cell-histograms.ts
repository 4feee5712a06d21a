// Soft histograms of the foreground's cells. `planes` is the output of `averageCells`, and `depth` has a byte per cell.
import { loadBytes, roundLanes } from '../shared/lanes';
import { allocate, allocateZeros } from '../shared/memory';

/** Maps 0 .. 1 to the bins: the integer part is the lower bin, and the fractional part the next one's weight. */
function toBinCoordinates(values: v128, binCount: i32): v128 {
  const clamped = f32x4.pmin(f32x4.pmax(values, f32x4.splat(0)), f32x4.splat(0.9999));
  return f32x4.mul(clamped, f32x4.splat(f32(binCount - 1)));
}

/** Maps any number into -1 .. 1, and `halfPoint` to 0.5. */
function applySoftsign(values: v128, halfPoint: f32): v128 {
  return f32x4.div(values, f32x4.add(f32x4.abs(values), f32x4.splat(halfPoint)));
}

function addCorners(corners: usize, index: i32, weights: v128): void {
  v128.store(corners + index * 16, f32x4.add(v128.load(corners + index * 16), weights));
}

/**
 * Adds four weighted points of the unit square to the `side` x `side` histograms numbered `layers`. Each bin of
 * `corners` holds the weights of the 2 x 2 bins that start at it, so that a point takes one vector addition.
 */
function addBilinear(corners: usize, side: i32, layers: v128, ys: v128, xs: v128, weights: v128): void {
  const rows = inline.always(toBinCoordinates(ys, side));
  const columns = inline.always(toBinCoordinates(xs, side));
  const sides = f32x4.splat(f32(side));
  const rowStarts = f32x4.mul(f32x4.add(f32x4.mul(layers, sides), f32x4.floor(rows)), sides);
  const indices = inline.always(roundLanes(f32x4.add(rowStarts, f32x4.floor(columns))));
  const lower = f32x4.mul(weights, f32x4.sub(rows, f32x4.floor(rows)));
  const upper = f32x4.sub(weights, lower);
  const columnFractions = f32x4.sub(columns, f32x4.floor(columns));
  const upperRight = f32x4.mul(upper, columnFractions);
  const lowerRight = f32x4.mul(lower, columnFractions);
  const upperLeft = f32x4.sub(upper, upperRight);
  const lowerLeft = f32x4.sub(lower, lowerRight);
  // Transposed, each vector holds one point's four weights.
  const upper01 = v128.shuffle<f32>(upperLeft, upperRight, 0, 4, 1, 5);
  const lower01 = v128.shuffle<f32>(lowerLeft, lowerRight, 0, 4, 1, 5);
  const upper23 = v128.shuffle<f32>(upperLeft, upperRight, 2, 6, 3, 7);
  const lower23 = v128.shuffle<f32>(lowerLeft, lowerRight, 2, 6, 3, 7);
  inline.always(addCorners(corners, i32x4.extract_lane(indices, 0), v128.shuffle<f64>(upper01, lower01, 0, 2)));
  inline.always(addCorners(corners, i32x4.extract_lane(indices, 1), v128.shuffle<f64>(upper01, lower01, 1, 3)));
  inline.always(addCorners(corners, i32x4.extract_lane(indices, 2), v128.shuffle<f64>(upper23, lower23, 0, 2)));
  inline.always(addCorners(corners, i32x4.extract_lane(indices, 3), v128.shuffle<f64>(upper23, lower23, 1, 3)));
}

/** Writes the `layerCount` histograms that `addBilinear` accumulated. */
function unfoldCorners(corners: usize, side: i32, layerCount: i32, out: usize): void {
  for (let bin = 0; bin < layerCount * side * side; bin++) {
    let total = load<f32>(corners + bin * 16);
    if (bin >= 1) total += load<f32>(corners + (bin - 1) * 16, 4);
    if (bin >= side) total += load<f32>(corners + (bin - side) * 16, 8);
    if (bin > side) total += load<f32>(corners + (bin - side - 1) * 16, 12);
    store<f32>(out + bin * 4, total);
  }
}

/**
 * Writes `levelCount` x `side` x `side` bins of lightness, redness and yellowness. A cell's weight is the square of its
 * depth, up to `fullWeightDepth`. `depth` must be padded with zeros to a multiple of four cells.
 */
export function accumulateColours(
  planes: usize,
  depth: usize,
  cellCount: i32,
  fullWeightDepth: f32,
  levelCount: i32,
  side: i32,
  out: usize,
): void {
  const corners = allocateZeros(levelCount * side * side * 16);
  for (let cell = 0; cell < cellCount; cell += 4) {
    if (load<u32>(depth + cell) == 0) continue;
    const depths = f32x4.pmin(inline.always(loadBytes(depth + cell)), f32x4.splat(fullWeightDepth));
    const weights = f32x4.mul(depths, depths);
    // A lane after the last cell holds another plane's value, which may be negative.
    const lightness = f32x4.abs(v128.load(planes + cell * 4));
    const redness = v128.load(planes + (cellCount + cell) * 4);
    const yellowness = v128.load(planes + (2 * cellCount + cell) * 4);
    const chroma = f32x4.sqrt(f32x4.add(f32x4.mul(redness, redness), f32x4.mul(yellowness, yellowness)));
    const divisor = f32x4.add(f32x4.add(chroma, f32x4.splat(15)), f32x4.mul(lightness, f32x4.splat(0.3)));
    const scale = f32x4.div(f32x4.splat(0.6), divisor);
    const a = f32x4.add(f32x4.splat(0.45), f32x4.mul(redness, scale));
    const b = f32x4.add(f32x4.splat(0.45), f32x4.mul(yellowness, scale));
    // The square root gives dark colours more of the bins.
    const root = f32x4.sqrt(f32x4.div(lightness, f32x4.splat(255)));
    const levels = toBinCoordinates(f32x4.sub(f32x4.mul(root, f32x4.splat(1.2)), f32x4.splat(0.2)), levelCount);
    const layers = f32x4.floor(levels);
    const nextWeights = f32x4.mul(weights, f32x4.sub(levels, layers));
    inline.always(addBilinear(corners, side, layers, a, b, f32x4.sub(weights, nextWeights)));
    inline.always(addBilinear(corners, side, f32x4.add(layers, f32x4.splat(1)), a, b, nextWeights));
  }
  unfoldCorners(corners, side, levelCount, out);
}

/** Appends a ternary digit to `patterns`: 0 where the neighbour is darker, 1 where similar, 2 where lighter. */
function appendDigit(patterns: v128, neighbours: usize, centres: v128, tolerances: v128): v128 {
  const differences = f32x4.sub(v128.load(neighbours), centres);
  // A true comparison is -1.
  const digits = i32x4.add(f32x4.gt(differences, tolerances), f32x4.gt(differences, f32x4.neg(tolerances)));
  return i32x4.sub(i32x4.add(patterns, i32x4.shl(patterns, 1)), digits);
}

/** Writes the counts of the 81 patterns of four neighbours at `radius`, as floats. */
export function countTernaryPatterns(
  planes: usize,
  depth: usize,
  columns: i32,
  rows: i32,
  radius: i32,
  out: usize,
): void {
  // The last count is of the cells that are too near the background.
  const counts = allocateZeros(82 * 4);
  const offsets = allocate(16);
  for (let cell = radius * columns; cell < (rows - radius) * columns; cell += 4) {
    // This depth also keeps the neighbours inside the grid.
    const isDeep = f32x4.gt(inline.always(loadBytes(depth + cell)), f32x4.splat(f32(radius + 1)));
    if (!v128.any_true(isDeep)) continue;
    const address = planes + cell * 4;
    const centres = v128.load(address);
    const tolerances = f32x4.add(f32x4.splat(2), f32x4.mul(centres, f32x4.splat(0.04)));
    let patterns = inline.always(appendDigit(i32x4.splat(0), address - radius * columns * 4, centres, tolerances));
    patterns = inline.always(appendDigit(patterns, address - radius * 4, centres, tolerances));
    patterns = inline.always(appendDigit(patterns, address + radius * columns * 4, centres, tolerances));
    patterns = inline.always(appendDigit(patterns, address + radius * 4, centres, tolerances));
    v128.store(offsets, i32x4.shl(v128.bitselect(patterns, i32x4.splat(81), isDeep), 2));
    for (let lane = 0; lane < 4; lane++) {
      const count = counts + load<u32>(offsets + lane * 4);
      store<i32>(count, load<i32>(count) + 1);
    }
  }
  for (let pattern = 0; pattern < 81; pattern++) store<f32>(out + pattern * 4, f32(load<i32>(counts + pattern * 4)));
}

/**
 * Writes two `side` x `side` histograms of the cells of at least `minDepth`: roughness against lightness, and against
 * its difference from their mean lightness. `depth` must be padded with zeros to a multiple of four cells.
 */
export function accumulateRoughness(
  planes: usize,
  depth: usize,
  cellCount: i32,
  minDepth: i32,
  side: i32,
  out: usize,
): void {
  let total: f64 = 0;
  let count = 0;
  for (let cell = 0; cell < cellCount; cell++) {
    if (i32(load<u8>(depth + cell)) < minDepth) continue;
    total += load<f32>(planes + cell * 4);
    count++;
  }
  const meanLightness = f32x4.splat(f32(total / count));
  const corners = allocateZeros(2 * side * side * 16);
  for (let cell = 0; cell < cellCount; cell += 4) {
    const isDeep = f32x4.ge(inline.always(loadBytes(depth + cell)), f32x4.splat(f32(minDepth)));
    if (!v128.any_true(isDeep)) continue;
    const weights = v128.and(f32x4.splat(1), isDeep);
    const lightness = v128.load(planes + cell * 4);
    const roughness = inline.always(applySoftsign(v128.and(v128.load(planes + (4 * cellCount + cell) * 4), isDeep), 6));
    const contrast = inline.always(applySoftsign(f32x4.sub(lightness, meanLightness), 25));
    const relative = f32x4.add(f32x4.splat(0.5), f32x4.mul(contrast, f32x4.splat(0.6)));
    const absolute = f32x4.div(lightness, f32x4.splat(255));
    inline.always(addBilinear(corners, side, f32x4.splat(0), absolute, roughness, weights));
    inline.always(addBilinear(corners, side, f32x4.splat(1), relative, roughness, weights));
  }
  unfoldCorners(corners, side, 2, out);
}

/**
 * Writes a `side` x `side` histogram of the gradients' positions for each orientation, then one of the foreground's.
 * The box is inclusive, and must exclude the grid's border cells.
 */
export function accumulateGradients(
  planes: usize,
  depth: usize,
  columns: i32,
  left: i32,
  right: i32,
  top: i32,
  bottom: i32,
  orientationCount: i32,
  side: i32,
  out: usize,
): void {
  const corners = allocateZeros((orientationCount + 1) * side * side * 16);
  const fullTurn = f32x4.splat(f32(orientationCount));
  const one = f32x4.splat(1);
  for (let y = top; y <= bottom; y++) {
    const ys = f32x4.splat(f32(y - top) / f32(bottom - top));
    for (let x = left; x <= right; x += 4) {
      const cell = y * columns + x;
      const xs = f32x4.div(f32x4.add(f32x4.splat(f32(x - left)), f32x4(0, 1, 2, 3)), f32x4.splat(f32(right - left)));
      const isForeground = v128.and(f32x4.ge(inline.always(loadBytes(depth + cell)), one), f32x4.le(xs, one));
      if (!v128.any_true(isForeground)) continue;
      const address = planes + cell * 4;
      const dx = f32x4.sub(v128.load(address + 4), v128.load(address - 4));
      const dy = f32x4.sub(v128.load(address + columns * 4), v128.load(address - columns * 4));
      const norms = f32x4.sqrt(f32x4.add(f32x4.mul(dx, dx), f32x4.mul(dy, dy)));
      const magnitudes = v128.and(inline.always(applySoftsign(norms, 20)), isForeground);
      // The diamond angle is within 4 degrees of the true one, and needs no arctangent.
      const cosines = f32x4.div(
        v128.bitselect(f32x4.neg(dx), dx, f32x4.lt(dy, f32x4.splat(0))),
        f32x4.pmax(f32x4.add(f32x4.abs(dx), f32x4.abs(dy)), f32x4.splat(1e-20)),
      );
      const angles = f32x4.mul(f32x4.mul(fullTurn, f32x4.splat(0.5)), f32x4.sub(one, cosines));
      const nextWeights = f32x4.mul(magnitudes, f32x4.sub(angles, f32x4.floor(angles)));
      const layers = v128.and(f32x4.floor(angles), f32x4.lt(angles, fullTurn));
      const nextLayers = v128.and(f32x4.add(layers, one), f32x4.lt(f32x4.add(layers, one), fullTurn));
      inline.always(addBilinear(corners, side, layers, ys, xs, f32x4.sub(magnitudes, nextWeights)));
      inline.always(addBilinear(corners, side, nextLayers, ys, xs, nextWeights));
      inline.always(addBilinear(corners, side, fullTurn, ys, xs, v128.and(one, isForeground)));
    }
  }
  unfoldCorners(corners, side, orientationCount + 1, out);
}
