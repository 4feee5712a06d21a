// The steps of keypoint SIFT, in order. Each has a file in this directory.
import { DESCRIPTOR_LENGTH } from './descriptor-histogram';
import { CELL_WIDTH, computeDescriptor } from './descriptor';
import { findExtrema } from './extrema';
import { computeGridDescriptor } from './grid-descriptor';
import { Frame, assignOrientations } from './orientation';
import { GREY_LEVEL } from './plane';
import { refineExtremum } from './refine';
import { buildScaleSpace, Octave } from './scale-space';
import { allocate } from '../shared/memory';

/** Refinement seldom raises a sample's contrast by more than a quarter, so samples below this are skipped. */
const MIN_CONTRAST_FRACTION: f32 = 0.8;

function addFrames(
  octave: Octave,
  minContrast: f32,
  edgeRatio: f32,
  isFast: bool,
  window: usize,
  frames: Frame[],
): void {
  const extrema = findExtrema(octave, max(1, i32(MIN_CONTRAST_FRACTION * minContrast)));
  // Two extrema may converge to one sample.
  const visited = new Set<usize>();
  for (let index = 0; index < extrema.length; index++) {
    const sample = extrema[index];
    const keypoint = refineExtremum(octave, sample, minContrast, edgeRatio);
    if (!keypoint) continue;
    const address = octave.planes[sample.layer].getAddress(sample.x, sample.y);
    if (!visited.has(address)) assignOrientations(keypoint, isFast, window, frames);
    visited.add(address);
  }
}

function storeFrame(frame: Frame, width: i32, height: i32, target: usize): void {
  const keypoint = frame.keypoint;
  const spacing = keypoint.octave.spacing;
  store<f32>(target, (keypoint.x * spacing + 0.5) / f32(width * 2));
  store<f32>(target, (keypoint.y * spacing + 0.5) / f32(height * 2), 4);
  store<f32>(target, (4 * CELL_WIDTH * keypoint.scale * spacing) / f32(width * 2), 8);
}

/** Returns the address of a count, followed by that many descriptors and then by three floats for each. */
export function describeKeypoints(
  grey: usize,
  width: i32,
  height: i32,
  sigma: f32,
  layerCount: i32,
  contrastThreshold: f32,
  edgeRatio: f32,
  maxCount: i32,
  isFast: bool,
): usize {
  const minContrast = (contrastThreshold * 255 * GREY_LEVEL) / f32(layerCount);
  // A float for each sample across the widest patch: 22 scales of under 3 sigma.
  const window = allocate(i32(sigma * 66 + 16) * 4);
  const frames: Frame[] = [];
  let octave = buildScaleSpace(grey, width, height, sigma, layerCount, isFast);
  while (octave) {
    addFrames(octave, minContrast, edgeRatio, isFast, window, frames);
    octave = octave.next;
  }

  const count = maxCount ? min(maxCount, frames.length) : frames.length;
  if (count < frames.length)
    frames.sort((a: Frame, b: Frame): i32 => i32(Mathf.sign(b.keypoint.contrast - a.keypoint.contrast)));
  const result = allocate(4 + count * (DESCRIPTOR_LENGTH + 12));
  store<i32>(result, count);
  for (let index = 0; index < count; index++) {
    const descriptor = result + 4 + index * DESCRIPTOR_LENGTH;
    if (isFast) computeGridDescriptor(frames[index], descriptor);
    else computeDescriptor(frames[index], window, descriptor);
    storeFrame(frames[index], width, height, result + 4 + count * DESCRIPTOR_LENGTH + index * 12);
  }
  return result;
}
