// Steps of sequential minimal optimisation on a working set: see learn/svm/smo.ts. Pairs are selected in 32 bits, four
// examples at a time, and the coefficients are updated in 64.
import { allocate } from '../shared/memory';

/** LIBSVM's substitute for a curvature of zero. */
const MIN_CURVATURE: f32 = 1e-12;
const LANES = memory.data(32, 16);

/** Returns the byte offset of the maximum of four `values`. `offsets` holds that of each lane's vector. */
function findOffsetOfMax(values: v128, offsets: v128): i32 {
  v128.store(LANES, values);
  v128.store(LANES, offsets, 16);
  let best = 0;
  for (let lane = 4; lane < 16; lane += 4) best = load<f32>(LANES + lane) > load<f32>(LANES + best) ? lane : best;
  return load<i32>(LANES + best, 16) + best;
}

/**
 * Subtracts delta x (firstRow - secondRow) from `residuals`, and returns the byte offset of the maximal violator among
 * the examples whose coefficient can increase.
 */
function updateResidualsAndSelectFirst(
  residuals: usize,
  upperPenalties: usize,
  byteCount: i32,
  delta: f32,
  firstRow: usize,
  secondRow: usize,
): i32 {
  const deltas = f32x4.splat(delta);
  let maxViolation = f32x4.splat(-Infinity);
  let offsets = i32x4.splat(0);
  for (let offset = 0; offset < byteCount; offset += 16) {
    const change = f32x4.mul(deltas, f32x4.sub(v128.load(firstRow + offset), v128.load(secondRow + offset)));
    const residual = f32x4.sub(v128.load(residuals + offset), change);
    v128.store(residuals + offset, residual);
    const violation = f32x4.sub(residual, v128.load(upperPenalties + offset));
    offsets = i32x4.max_s(offsets, v128.and(i32x4.splat(offset), f32x4.gt(violation, maxViolation)));
    maxViolation = f32x4.pmax(maxViolation, violation);
  }
  return findOffsetOfMax(maxViolation, offsets);
}

/**
 * Second-order selection: returns the byte offset of the example whose decrease gains most when paired with the first,
 * or -1 if no gap reaches `tolerance`.
 */
function selectSecond(
  residuals: usize,
  lowerPenalties: usize,
  diagonal: usize,
  byteCount: i32,
  firstRow: usize,
  firstOffset: i32,
  maxViolation: f32,
  tolerance: f32,
): i32 {
  const maxViolations = f32x4.splat(maxViolation);
  const firstDiagonal = v128.load32_splat(diagonal + firstOffset);
  const minCurvature = f32x4.splat(MIN_CURVATURE);
  let maxGaps = f32x4.splat(0);
  let bestGains = maxGaps;
  let offsets = maxGaps;
  for (let offset = 0; offset < byteCount; offset += 16) {
    const gap = f32x4.sub(f32x4.sub(maxViolations, v128.load(residuals + offset)), v128.load(lowerPenalties + offset));
    const crossTerm = v128.load(firstRow + offset);
    const curvature = f32x4.add(
      f32x4.sub(firstDiagonal, crossTerm),
      f32x4.sub(v128.load(diagonal + offset), crossTerm),
    );
    const gain = f32x4.div(f32x4.mul(gap, f32x4.abs(gap)), f32x4.add(f32x4.abs(curvature), minCurvature));
    maxGaps = f32x4.pmax(maxGaps, gap);
    offsets = i32x4.max_s(offsets, v128.and(i32x4.splat(offset), f32x4.gt(gain, bestGains)));
    bestGains = f32x4.pmax(bestGains, gain);
  }
  return v128.any_true(f32x4.ge(maxGaps, f32x4.splat(tolerance))) ? findOffsetOfMax(bestGains, offsets) : -1;
}

/** An example's coefficient, then its lower and upper bounds. */
const BOX_BYTES = 24;

/** An example at its bound gets an infinite penalty, which keeps unpredictable branches out of the loops. */
function updatePenalties(box: usize, upperPenalties: usize, lowerPenalties: usize): void {
  store<f32>(upperPenalties, load<f64>(box) < load<f64>(box, 16) ? 0 : Infinity);
  store<f32>(lowerPenalties, load<f64>(box) > load<f64>(box, 8) ? 0 : Infinity);
}

/**
 * Runs until no gap reaches `tolerance`, or for `maxSteps`, and returns the step count. `count` is a multiple of 4,
 * padded with examples whose boxes are all 0, and `gram` is `count` x `count`.
 */
export function runSmoSteps(
  gram: usize,
  count: i32,
  residuals: usize,
  boxes: usize,
  tolerance: f32,
  maxSteps: i32,
): i32 {
  const byteCount = count * 4;
  const diagonal = allocate(byteCount);
  const upperPenalties = allocate(byteCount);
  const lowerPenalties = allocate(byteCount);
  for (let offset = 0; offset < byteCount; offset += 4) {
    store<f32>(diagonal + offset, load<f32>(gram + offset * count + offset));
    updatePenalties(boxes + (offset >> 2) * BOX_BYTES, upperPenalties + offset, lowerPenalties + offset);
  }
  let i = updateResidualsAndSelectFirst(residuals, upperPenalties, byteCount, 0, gram, gram);
  for (let step = 0; step < maxSteps; step++) {
    const firstRow = gram + i * count;
    const maxViolation = load<f32>(residuals + i) - load<f32>(upperPenalties + i);
    const j = selectSecond(residuals, lowerPenalties, diagonal, byteCount, firstRow, i, maxViolation, tolerance);
    if (j < 0) return step;

    const firstBox = boxes + (i >> 2) * BOX_BYTES;
    const secondBox = boxes + (j >> 2) * BOX_BYTES;
    const upperSlack = load<f64>(firstBox, 16) - load<f64>(firstBox);
    const lowerSlack = load<f64>(secondBox) - load<f64>(secondBox, 8);
    const curvature = abs(f64(load<f32>(diagonal + i)) + load<f32>(diagonal + j) - 2 * f64(load<f32>(firstRow + j)));
    const delta = min(
      min(upperSlack, lowerSlack),
      (f64(maxViolation) - load<f32>(residuals + j)) / (curvature + MIN_CURVATURE),
    );
    store<f64>(firstBox, delta == upperSlack ? load<f64>(firstBox, 16) : load<f64>(firstBox) + delta);
    store<f64>(secondBox, delta == lowerSlack ? load<f64>(secondBox, 8) : load<f64>(secondBox) - delta);
    updatePenalties(firstBox, upperPenalties + i, lowerPenalties + i);
    updatePenalties(secondBox, upperPenalties + j, lowerPenalties + j);
    i = updateResidualsAndSelectFirst(residuals, upperPenalties, byteCount, f32(delta), firstRow, gram + j * count);
  }
  return maxSteps;
}
