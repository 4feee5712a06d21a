// The descriptor's histogram: 4 x 4 cells of 8 orientations, with trilinear interpolation of each gradient.
//
// A gradient lies in one of the 5 x 5 squares whose corners are cell centres. Each square stores, per orientation, one
// vector with the weights of its four corners, so a gradient costs two vector additions.

import { roundLanes } from '../shared/lanes';

export const DESCRIPTOR_LENGTH = 128;
export const SQUARES_PER_SIDE = 5;
/** Eight orientations, then the first again. */
export const SLOTS_PER_SQUARE = 9;
const CLIP_THRESHOLD: f32 = 0.2;

const CORNER_WEIGHTS = memory.data(SQUARES_PER_SIDE * SQUARES_PER_SIDE * SLOTS_PER_SQUARE * 16, 16);
const BINS = memory.data(DESCRIPTOR_LENGTH * 4, 16);

export function clearCells(): void {
  memory.fill(CORNER_WEIGHTS, 0, SQUARES_PER_SIDE * SQUARES_PER_SIDE * SLOTS_PER_SQUARE * 16);
}

export function addToSlot(slot: i32, corners: v128, nextFraction: v128): void {
  const address = CORNER_WEIGHTS + slot * 16;
  const next = f32x4.mul(corners, nextFraction);
  v128.store(address, f32x4.add(v128.load(address), f32x4.sub(corners, next)));
  v128.store(address, f32x4.add(v128.load(address, 16), next), 16);
}

/** Adds four gradients. Each fraction is the position within the slot along one axis, from 0 to 1. */
export function addGradients(slots: v128, weights: v128, fractionX: v128, fractionY: v128, fractionAngle: v128): void {
  const bottom = f32x4.mul(weights, fractionY);
  const top = f32x4.sub(weights, bottom);
  const topRight = f32x4.mul(top, fractionX);
  const topLeft = f32x4.sub(top, topRight);
  const bottomRight = f32x4.mul(bottom, fractionX);
  const bottomLeft = f32x4.sub(bottom, bottomRight);

  // Transposes from one vector per corner to one vector per gradient.
  const tops01 = v128.shuffle<f32>(topLeft, topRight, 0, 4, 1, 5);
  const tops23 = v128.shuffle<f32>(topLeft, topRight, 2, 6, 3, 7);
  const bottoms01 = v128.shuffle<f32>(bottomLeft, bottomRight, 0, 4, 1, 5);
  const bottoms23 = v128.shuffle<f32>(bottomLeft, bottomRight, 2, 6, 3, 7);
  const first = v128.shuffle<f64>(tops01, bottoms01, 0, 2);
  const second = v128.shuffle<f64>(tops01, bottoms01, 1, 3);
  const third = v128.shuffle<f64>(tops23, bottoms23, 0, 2);
  const fourth = v128.shuffle<f64>(tops23, bottoms23, 1, 3);
  inline.always(
    addToSlot(i32x4.extract_lane(slots, 0), first, v128.shuffle<f32>(fractionAngle, fractionAngle, 0, 0, 0, 0)),
  );
  inline.always(
    addToSlot(i32x4.extract_lane(slots, 1), second, v128.shuffle<f32>(fractionAngle, fractionAngle, 1, 1, 1, 1)),
  );
  inline.always(
    addToSlot(i32x4.extract_lane(slots, 2), third, v128.shuffle<f32>(fractionAngle, fractionAngle, 2, 2, 2, 2)),
  );
  inline.always(
    addToSlot(i32x4.extract_lane(slots, 3), fourth, v128.shuffle<f32>(fractionAngle, fractionAngle, 3, 3, 3, 3)),
  );
}

/** A cell is the bottom right corner of the square at `slot`, and another corner of each of three neighbours. */
function sumCornerWeights(slot: usize): f32 {
  const right = SLOTS_PER_SQUARE * 16;
  const below = SQUARES_PER_SIDE * right;
  return (
    load<f32>(slot, 12) + load<f32>(slot + right, 8) + load<f32>(slot + below, 4) + load<f32>(slot + below + right)
  );
}

function gatherBins(): void {
  for (let cell = 0; cell < 16; cell++) {
    const square = CORNER_WEIGHTS + ((cell >> 2) * SQUARES_PER_SIDE + (cell & 3)) * SLOTS_PER_SQUARE * 16;
    const bins = BINS + cell * 32;
    store<f32>(bins, inline.always(sumCornerWeights(square)) + inline.always(sumCornerWeights(square + 8 * 16)));
    for (let bin = 1; bin < 8; bin++) store<f32>(bins + bin * 4, inline.always(sumCornerWeights(square + bin * 16)));
  }
}

/** Clips the bins at `maxValue` and returns their L2 norm. */
function clipBins(maxValue: f32): f32 {
  let squares = f32x4.splat(0);
  for (let bins = BINS; bins < BINS + DESCRIPTOR_LENGTH * 4; bins += 16) {
    const values = f32x4.pmin(v128.load(bins), f32x4.splat(maxValue));
    v128.store(bins, values);
    squares = f32x4.add(squares, f32x4.mul(values, values));
  }
  squares = f32x4.add(squares, v128.shuffle<f32>(squares, squares, 2, 3, 0, 1));
  return sqrt(f32x4.extract_lane(squares, 0) + f32x4.extract_lane(squares, 1));
}

/** Normalises, clips at 0.2, normalises again and stores min(512 x, 255), by row, column and orientation. */
export function storeCells(target: usize): void {
  gatherBins();
  const norm = clipBins(CLIP_THRESHOLD * clipBins(Infinity));
  const scale = f32x4.splat(512 / max(norm, f32.EPSILON));
  for (let bin = 0; bin < DESCRIPTOR_LENGTH; bin += 4) {
    const integers = inline.always(roundLanes(f32x4.mul(v128.load(BINS + bin * 4), scale)));
    const words = i16x8.narrow_i32x4_s(integers, integers);
    v128.store32_lane(target + bin, i8x16.narrow_i16x8_u(words, words), 0);
  }
}
