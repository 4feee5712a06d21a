// Finds the samples of the difference of Gaussians that are at least as extreme as all 26 neighbours.
// The differences are never stored: most are read only once.
import { allocate } from '../shared/memory';
import { BLOCK_BYTES } from './plane';
import { BORDER, Octave } from './scale-space';

/** The bytes of a row that one 64-bit mask covers. */
const MASK_BYTES = 64 * 16;

export class Sample {
  constructor(
    public x: i32,
    public y: i32,
    public layer: i32,
  ) {}
}

/** Loads eight differences, inverted in the lanes of `flipMask` (minima), so that larger is always more extreme. */
function loadDifferences(lower: usize, upper: usize, offset: i32, flipMask: v128): v128 {
  return v128.xor(i16x8.sub(v128.load(upper + offset), v128.load(lower + offset)), flipMask);
}

function computeRowMax(lower: usize, upper: usize, offset: i32, flipMask: v128): v128 {
  // Constant offsets from one address cost no instruction.
  lower += offset - 2;
  upper += offset - 2;
  const left = v128.xor(i16x8.sub(v128.load(upper), v128.load(lower)), flipMask);
  const centre = v128.xor(i16x8.sub(v128.load(upper, 2), v128.load(lower, 2)), flipMask);
  const right = v128.xor(i16x8.sub(v128.load(upper, 4), v128.load(lower, 4)), flipMask);
  return i16x8.max_s(i16x8.max_s(left, right), centre);
}

function computeBlockMax(lower: usize, upper: usize, offset: i32, stride: i32, flipMask: v128): v128 {
  const sides = i16x8.max_s(
    inline.always(computeRowMax(lower, upper, offset - stride, flipMask)),
    inline.always(computeRowMax(lower, upper, offset + stride, flipMask)),
  );
  return i16x8.max_s(sides, inline.always(computeRowMax(lower, upper, offset, flipMask)));
}

function computeFlipMask(lower: usize, upper: usize, offset: i32): v128 {
  return i16x8.lt_s(v128.load(upper + offset), v128.load(lower + offset));
}

function computeExcess(lower: v128, upper: v128, thresholds: v128): v128 {
  return i16x8.sub_sat_u(i16x8.abs(i16x8.sub(upper, lower)), thresholds);
}

/** Returns a bit for each of a block's four vectors, set where a difference exceeds the threshold. */
function testBlock(lower: usize, upper: usize, thresholds: v128): i32 {
  const first = computeExcess(v128.load(lower), v128.load(upper), thresholds);
  const second = computeExcess(v128.load(lower, 16), v128.load(upper, 16), thresholds);
  const third = computeExcess(v128.load(lower, 32), v128.load(upper, 32), thresholds);
  const fourth = computeExcess(v128.load(lower, 48), v128.load(upper, 48), thresholds);
  // Saturation keeps a positive value positive, so each vector shrinks to one 32-bit lane.
  const lanes = i8x16.narrow_i16x8_s(i8x16.narrow_i16x8_s(first, second), i8x16.narrow_i16x8_s(third, fourth));
  return i32x4.bitmask(i32x4.gt_s(lanes, i32x4.splat(0)));
}

/**
 * Applies three tests of increasing cost: `threshold`, the six nearest neighbours, and all 26. The first two record the
 * passing vectors without a branch, which would be mispredicted half the time: in a bit mask, then in `offsets`.
 */
function scanRow(octave: Octave, layer: i32, y: i32, threshold: i32, offsets: usize, extrema: Sample[]): void {
  const planes = octave.planes;
  const below = planes[layer - 1].getAddress(0, y);
  const lower = planes[layer].getAddress(0, y);
  const upper = planes[layer + 1].getAddress(0, y);
  const above = planes[layer + 2].getAddress(0, y);
  const stride = planes[0].stride;
  const end = planes[0].width - BORDER;
  const thresholds = i16x8.splat(i16(threshold));

  let candidatesEnd = offsets;
  for (let start = 0; start < end * 2; start += MASK_BYTES) {
    const maskedBytes = min(MASK_BYTES, end * 2 - start);
    let mask: u64 = 0;
    for (let block = 0; block < maskedBytes; block += BLOCK_BYTES)
      mask |= u64(inline.always(testBlock(lower + start + block, upper + start + block, thresholds))) << (block >> 4);
    for (; mask; mask &= mask - 1) {
      const offset = start + i32(ctz(mask)) * 16;
      const flipMask = inline.always(computeFlipMask(lower, upper, offset));
      let maxima = i16x8.max_s(thresholds, inline.always(computeRowMax(lower, upper, offset, flipMask)));
      maxima = i16x8.max_s(maxima, inline.always(loadDifferences(lower, upper, offset - stride, flipMask)));
      maxima = i16x8.max_s(maxima, inline.always(loadDifferences(lower, upper, offset + stride, flipMask)));
      maxima = i16x8.max_s(maxima, inline.always(loadDifferences(below, lower, offset, flipMask)));
      maxima = i16x8.max_s(maxima, inline.always(loadDifferences(upper, above, offset, flipMask)));
      store<i32>(candidatesEnd, offset);
      candidatesEnd +=
        i32(v128.any_true(i16x8.eq(maxima, inline.always(loadDifferences(lower, upper, offset, flipMask))))) << 2;
    }
  }

  for (let entry = offsets; entry < candidatesEnd; entry += 4) {
    const offset = load<i32>(entry);
    const flipMask = inline.always(computeFlipMask(lower, upper, offset));
    let maxima = i16x8.max_s(thresholds, inline.always(computeBlockMax(below, lower, offset, stride, flipMask)));
    maxima = i16x8.max_s(maxima, inline.always(computeBlockMax(lower, upper, offset, stride, flipMask)));
    maxima = i16x8.max_s(maxima, inline.always(computeBlockMax(upper, above, offset, stride, flipMask)));
    const isExtremum = i16x8.eq(maxima, inline.always(loadDifferences(lower, upper, offset, flipMask)));
    for (let lanes = i16x8.bitmask(isExtremum); lanes; lanes &= lanes - 1) {
      const x = offset / 2 + ctz(lanes);
      if (x >= BORDER && x < end) extrema.push(new Sample(x, y, layer));
    }
  }
}

export function findExtrema(octave: Octave, threshold: i32): Sample[] {
  const extrema: Sample[] = [];
  const offsets = allocate(octave.planes[0].width);
  for (let y = BORDER; y < octave.planes[0].height - BORDER; y++) {
    for (let layer = 1; layer <= octave.layers; layer++) scanRow(octave, layer, y, threshold, offsets, extrema);
  }
  return extrema;
}
