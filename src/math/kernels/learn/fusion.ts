// Fill in's softmax over weighted sources of margins. Every `count` and `slotCount` is a multiple of 4.
import { addScaled, sumLanes } from '../shared/lanes';
import { allocate } from '../shared/memory';
import { computeLogLanes, exponentiateLanes, multiplyAdd } from './transcendentals';

/** asinh(x) is the log of a smooth max(2 x, 0). It is odd, so a negative x needs no subtraction that would cancel. */
function computeAsinhLanes(x: v128): v128 {
  const magnitude = inline.always(computeLogLanes(f32x4.add(f32x4.abs(x), f32x4.sqrt(multiplyAdd(x, x, 1)))));
  return v128.xor(magnitude, v128.and(x, i32x4.splat(i32.MIN_VALUE)));
}

/** link(p) = asinh(p / softness), minus the same of 1 - p where `isLogit`. */
function applyLink(probabilities: v128, factor: v128, isLogit: bool): v128 {
  const link = inline.always(computeAsinhLanes(f32x4.mul(probabilities, factor)));
  if (!isLogit) return link;
  return f32x4.sub(link, computeAsinhLanes(f32x4.mul(f32x4.sub(f32x4.splat(1), probabilities), factor)));
}

/** In place: scale x (link(prior + score) - link(prior)), for the first `count` floats of each row. */
export function convertScoresToMargins(
  scores: usize,
  rowCount: i32,
  slotCount: i32,
  priors: usize,
  count: i32,
  softness: f32,
  isLogit: bool,
  scale: f32,
): void {
  const factor = f32x4.splat(1 / softness);
  const priorLinks = allocate(count * 4);
  for (let offset = 0; offset < count * 4; offset += 16)
    v128.store(priorLinks + offset, applyLink(v128.load(priors + offset), factor, isLogit));
  for (let row = 0; row < rowCount; row++, scores += slotCount * 4) {
    for (let offset = 0; offset < count * 4; offset += 16) {
      const probabilities = f32x4.add(v128.load(priors + offset), v128.load(scores + offset));
      const link = inline.always(applyLink(probabilities, factor, isLogit));
      v128.store(scores + offset, f32x4.mul(f32x4.sub(link, v128.load(priorLinks + offset)), f32x4.splat(scale)));
    }
  }
}

/** In place, from logits to probabilities. Returns the log of the sum of the exponentials. */
function applySoftmax(logits: usize, count: i32): f32 {
  const end = logits + count * 4;
  let maxima = v128.load(logits);
  for (let address = logits; address < end; address += 16) maxima = f32x4.pmax(maxima, v128.load(address));
  maxima = f32x4.pmax(maxima, v128.shuffle<f32>(maxima, maxima, 2, 3, 0, 1));
  maxima = f32x4.pmax(maxima, v128.shuffle<f32>(maxima, maxima, 1, 0, 3, 2));
  let totals = f32x4.splat(0);
  for (let address = logits; address < end; address += 16) {
    const exponentials = inline.always(exponentiateLanes(f32x4.sub(v128.load(address), maxima)));
    v128.store(address, exponentials);
    totals = f32x4.add(totals, exponentials);
  }
  const total = sumLanes(totals);
  for (let address = logits; address < end; address += 16)
    v128.store(address, f32x4.div(v128.load(address), f32x4.splat(total)));
  return f32x4.extract_lane(maxima, 0) + Mathf.log(total);
}

export function applyRowSoftmax(logits: usize, rowCount: i32, slotCount: i32): void {
  for (let row = 0; row < rowCount; row++) applySoftmax(logits + row * slotCount * 4, slotCount);
}

function computeLaneProducts(a: usize, b: usize, count: i32): v128 {
  let lanes = f32x4.splat(0);
  for (let offset = 0; offset < count * 4; offset += 16)
    lanes = f32x4.add(lanes, f32x4.mul(v128.load(a + offset), v128.load(b + offset)));
  return lanes;
}

/**
 * Returns the negative log-likelihood of `trueSlots`, and adds its derivatives by `weights` to `gradient` and to the
 * lower triangle of `hessian`, both in 64 bits. `margins` is rows x (the fixed offsets, then each source) x slots.
 */
export function addFusionDerivatives(
  margins: usize,
  trueSlots: usize,
  rowCount: i32,
  sourceCount: i32,
  slotCount: i32,
  weights: usize,
  gradient: usize,
  hessian: usize,
): f64 {
  const stride = slotCount * 4;
  const probabilities = allocate(stride);
  const deviations = allocate(sourceCount * stride);
  let loss: f64 = 0;
  for (let row = 0; row < rowCount; row++, margins += (sourceCount + 1) * stride) {
    const trueOffset = load<i32>(trueSlots + row * 4) * 4;
    memory.copy(probabilities, margins, stride);
    for (let a = 0; a < sourceCount; a++)
      addScaled(probabilities, margins + (a + 1) * stride, load<f32>(weights + a * 4), slotCount);
    const trueLogit = load<f32>(probabilities + trueOffset);
    loss += applySoftmax(probabilities, slotCount) - trueLogit;
    for (let a = 0; a < sourceCount; a++) {
      const source = margins + (a + 1) * stride;
      const mean = sumLanes(inline.always(computeLaneProducts(probabilities, source, slotCount)));
      store<f64>(gradient + a * 8, load<f64>(gradient + a * 8) + mean - load<f32>(source + trueOffset));
      // The covariances are the dot products of these.
      const deviation = deviations + a * stride;
      for (let offset = 0; offset < stride; offset += 16) {
        const centred = f32x4.sub(v128.load(source + offset), f32x4.splat(mean));
        v128.store(deviation + offset, f32x4.mul(centred, f32x4.sqrt(v128.load(probabilities + offset))));
      }
      for (let b = 0; b <= a; b++) {
        const entry = hessian + (a * sourceCount + b) * 8;
        const lanes = inline.always(computeLaneProducts(deviation, deviations + b * stride, slotCount));
        store<f64>(entry, load<f64>(entry) + sumLanes(lanes));
      }
    }
  }
  return loss;
}
