// Assigns a keypoint one orientation per dominant peak of its gradient orientation histogram (Lowe 2004, section 5).
import { roundLanes } from '../shared/lanes';
import { computeOrientation, fillGaussianWindow, computeMagnitude } from './gradient';
import { Keypoint } from './refine';

const BIN_COUNT = 36;
/** The window's standard deviation, in scales. */
const WINDOW_SIGMA: f32 = 1.5;
const MIN_PEAK_FRACTION: f32 = 0.8;

/** Each lane votes in a histogram of its own, from bin -18 to 18, so that no store depends on the previous one. */
const VOTES = memory.data((BIN_COUNT + 1) * 16, 16);
/** Two bins are repeated at either end. */
const HISTOGRAM = memory.data((BIN_COUNT + 4) * 4) + 8;
const SMOOTHED = memory.data(BIN_COUNT * 4);

export class Frame {
  constructor(
    readonly keypoint: Keypoint,
    /** In turns, anticlockwise from the x axis. */
    readonly angle: f32,
  ) {}
}

function loadDifferences(after: usize, before: usize): v128 {
  return f32x4.convert_i32x4_s(i32x4.sub(v128.load16x4_s(after), v128.load16x4_s(before)));
}

function addVote(address: usize, weight: f32): void {
  store<f32>(address, load<f32>(address) + weight);
}

function collectVotes(keypoint: Keypoint, radiusInSigmas: f32, window: usize): void {
  const sample = keypoint.sample;
  const plane = keypoint.octave.planes[sample.layer];
  const stride = plane.stride;
  const sigma = WINDOW_SIGMA * keypoint.scale;
  const radius = i32(nearest(sigma * radiusInSigmas));
  const left = max(sample.x - radius, 1);
  const columns = min(sample.x + radius, plane.width - 2) - left + 1;
  const top = max(sample.y - radius, 1);
  const rows = min(sample.y + radius, plane.height - 2) - top + 1;
  const rowWeights = window + (columns + 4) * 4;
  fillGaussianWindow(window, columns, f32(left - sample.x), 1, sigma);
  v128.store(window + columns * 4, f32x4.splat(0));
  fillGaussianWindow(rowWeights, rows, f32(top - sample.y), 1, sigma);

  memory.fill(VOTES, 0, (BIN_COUNT + 1) * 16);
  const binZero = i32x4.add(i32x4.splat(i32(VOTES) + (BIN_COUNT / 2) * 16), v128.load(memory.data<i32>([0, 4, 8, 12])));
  for (let row = 0; row < rows; row++) {
    const start = plane.getAddress(left, top + row);
    const rowWeight = v128.load32_splat(rowWeights + row * 4);
    for (let column = 0; column < columns; column += 4) {
      const address = start + column * 2;
      const dx = inline.always(loadDifferences(address + 2, address - 2));
      const dy = inline.always(loadDifferences(address - stride, address + stride));
      const weights = f32x4.mul(
        inline.always(computeMagnitude(dx, dy)),
        f32x4.mul(rowWeight, v128.load(window + column * 4)),
      );
      const bins = inline.always(
        roundLanes(
          f32x4.mul(inline.always(computeOrientation(dx, dy)), v128.load32_splat(memory.data<f32>([f32(BIN_COUNT)]))),
        ),
      );
      const addresses = i32x4.add(binZero, i32x4.shl(bins, 4));
      addVote(i32x4.extract_lane(addresses, 0), f32x4.extract_lane(weights, 0));
      addVote(i32x4.extract_lane(addresses, 1), f32x4.extract_lane(weights, 1));
      addVote(i32x4.extract_lane(addresses, 2), f32x4.extract_lane(weights, 2));
      addVote(i32x4.extract_lane(addresses, 3), f32x4.extract_lane(weights, 3));
    }
  }
}

/** Sums the lanes' votes, smooths them circularly by (1, 4, 6, 4, 1) and returns the maximum. */
function smoothVotes(): f32 {
  v128.store(VOTES, f32x4.add(v128.load(VOTES), v128.load(VOTES + BIN_COUNT * 16)));
  for (let bin = -2; bin < BIN_COUNT + 2; bin++) {
    const lanes = VOTES + ((bin + BIN_COUNT / 2) % BIN_COUNT) * 16;
    store<f32>(
      HISTOGRAM + bin * 4,
      load<f32>(lanes) + load<f32>(lanes, 4) + load<f32>(lanes, 8) + load<f32>(lanes, 12),
    );
  }
  let maxHeight: f32 = 0;
  for (let bin = 0; bin < BIN_COUNT; bin++) {
    const address = HISTOGRAM + bin * 4;
    const height =
      load<f32>(address - 8) +
      load<f32>(address + 8) +
      4 * (load<f32>(address - 4) + load<f32>(address + 4)) +
      6 * load<f32>(address);
    store<f32>(SMOOTHED + bin * 4, height);
    if (height > maxHeight) maxHeight = height;
  }
  return maxHeight;
}

/** Adds a frame for each dominant peak, located by parabolic interpolation. `window` is scratch memory. */
export function assignOrientations(keypoint: Keypoint, isFast: bool, window: usize, frames: Frame[]): void {
  collectVotes(keypoint, isFast ? 2.5 : 3, window);
  const minHeight = MIN_PEAK_FRACTION * smoothVotes();
  for (let bin = 0; bin < BIN_COUNT; bin++) {
    const height = load<f32>(SMOOTHED + bin * 4);
    if (height < minHeight) continue;
    const before = load<f32>(SMOOTHED + ((bin + BIN_COUNT - 1) % BIN_COUNT) * 4);
    const after = load<f32>(SMOOTHED + ((bin + 1) % BIN_COUNT) * 4);
    if (height <= before || height <= after) continue;
    const peak = f32(bin) + (before - after) / (2 * (before - 2 * height + after));
    frames.push(new Frame(keypoint, peak / f32(BIN_COUNT)));
  }
}
