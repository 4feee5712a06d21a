// The fast mode's gradients. A plane is blurred by its keypoints' scale, so a grid that grows with the scale suffices,
// however many samples the patch covers.
import { roundLanes } from '../shared/lanes';
import { computeMagnitude, computeOrientation } from './gradient';
import { Keypoint } from './refine';

const MAX_GRID_POINTS = 196;
/** A grid is three arrays of floats: x, y and weight. */
export const GRID_BYTES = MAX_GRID_POINTS * 12;
const Y_OFFSET = MAX_GRID_POINTS * 4;
const WEIGHT_OFFSET = MAX_GRID_POINTS * 8;

/** The results of `sampleGradients`: each point's weighted magnitude, and its orientation in turns. */
export const MAGNITUDES = memory.data(MAX_GRID_POINTS * 4, 16);
export const ORIENTATIONS = memory.data(MAX_GRID_POINTS * 4, 16);
const ADDRESSES = memory.data(MAX_GRID_POINTS * 4, 16);

/** `x` and `y` are in scales, with y pointing down. The weight is a Gaussian window of `sigma` scales. */
export function setGridPoint(grid: usize, index: i32, x: f32, y: f32, sigma: f32): void {
  store<f32>(grid + index * 4, x);
  store<f32>(grid + index * 4, y, Y_OFFSET);
  store<f32>(grid + index * 4, Mathf.exp(-(x * x + y * y) / (2 * sigma * sigma)), WEIGHT_OFFSET);
}

/** Stores the address of the 2 x 2 samples around each point, and its weight, which is 0 outside the plane. */
function locatePoints(keypoint: Keypoint, grid: usize, count: i32, angle: f32): void {
  const plane = keypoint.octave.planes[keypoint.sample.layer];
  const cos = f32x4.splat(Mathf.cos(angle * 2 * Mathf.PI) * keypoint.scale);
  const sin = f32x4.splat(Mathf.sin(angle * 2 * Mathf.PI) * keypoint.scale);
  const originX = f32x4.splat(f32(keypoint.sample.x) - 0.5);
  const originY = f32x4.splat(f32(keypoint.sample.y) - 0.5);
  const maxColumn = i32x4.splat(plane.width - 2);
  const maxRow = i32x4.splat(plane.height - 2);
  const stride = i32x4.splat(plane.stride);
  const start = i32x4.splat(i32(plane.start));
  for (let offset = 0; offset < count * 4; offset += 16) {
    const x = v128.load(grid + offset);
    const y = v128.load(grid + offset, Y_OFFSET);
    const column = inline.always(roundLanes(f32x4.add(originX, f32x4.add(f32x4.mul(x, cos), f32x4.mul(y, sin)))));
    const row = inline.always(roundLanes(f32x4.add(originY, f32x4.sub(f32x4.mul(y, cos), f32x4.mul(x, sin)))));
    const safeColumn = i32x4.min_u(column, maxColumn);
    const safeRow = i32x4.min_u(row, maxRow);
    const isInside = v128.and(i32x4.eq(column, safeColumn), i32x4.eq(row, safeRow));
    v128.store(ADDRESSES + offset, i32x4.add(i32x4.add(start, i32x4.mul(safeRow, stride)), i32x4.shl(safeColumn, 1)));
    v128.store(MAGNITUDES + offset, v128.and(v128.load(grid + offset, WEIGHT_OFFSET), isInside));
  }
}

/** Loads two adjacent samples at each of four addresses. */
function gatherPairs(first: usize, second: usize, third: usize, fourth: usize): v128 {
  const pairs = v128.load32_lane(second, v128.load32_zero(first), 1);
  return v128.load32_lane(fourth, v128.load32_lane(third, pairs, 2), 3);
}

/** Samples the first `count` points of `grid`, a multiple of 4, rotated anticlockwise by `angle` turns. */
export function sampleGradients(keypoint: Keypoint, grid: usize, count: i32, angle: f32): void {
  locatePoints(keypoint, grid, count, angle);
  const stride = keypoint.octave.planes[0].stride;
  const differenceWeights = v128.load32_splat(memory.data<i16>([-1, 1]));
  const sumWeights = v128.load32_splat(memory.data<i16>([1, 1]));
  for (let offset = 0; offset < count * 4; offset += 16) {
    const first = load<usize>(ADDRESSES + offset);
    const second = load<usize>(ADDRESSES + offset, 4);
    const third = load<usize>(ADDRESSES + offset, 8);
    const fourth = load<usize>(ADDRESSES + offset, 12);
    const upper = inline.always(gatherPairs(first, second, third, fourth));
    const lower = inline.always(gatherPairs(first + stride, second + stride, third + stride, fourth + stride));
    const dx = f32x4.convert_i32x4_s(i32x4.dot_i16x8_s(i16x8.add_sat_s(upper, lower), differenceWeights));
    const dy = f32x4.convert_i32x4_s(i32x4.dot_i16x8_s(i16x8.sub(upper, lower), sumWeights));
    v128.store(MAGNITUDES + offset, f32x4.mul(v128.load(MAGNITUDES + offset), inline.always(computeMagnitude(dx, dy))));
    v128.store(ORIENTATIONS + offset, inline.always(computeOrientation(dx, dy)));
  }
}
