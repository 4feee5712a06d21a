/**
 * A thumbnail of a few hundred bytes that is robust to re-encoding, rescaling and a small change of brightness.
 *
 *   16 x 16 luma, then 8 x 8 pairs of colour differences, then the aspect ratio
 */
import { withKernels } from '../math/simd.ts';
import type { RgbaImage } from './image.ts';

export const FINGERPRINT_SIDE = 16;
const SIDE = FINGERPRINT_SIDE;
const LUMA_COUNT = SIDE * SIDE;
const ASPECT_INDEX = LUMA_COUNT + LUMA_COUNT / 2;
/** Steps of the aspect byte for each doubling of width over height. */
const ASPECT_STEPS = 24;

/** The tolerances between near-duplicates, in 8-bit levels. */
const MAX_DIFFERENCE = { exposure: 24, colour: 6, noise: 0.5 };
/** Further tolerances, as fractions of the image's own contrast. */
const MAX_RELATIVE_DIFFERENCE = { contrast: 0.2, overall: 0.075, perBlock: 0.3 };

function encodeBlockMeans(means: Float32Array, aspect: number): Uint8Array {
  const values = new Float32Array(ASPECT_INDEX + 1).fill(128, LUMA_COUNT);
  for (let block = 0; block < LUMA_COUNT; block++) {
    const red = means[block * 4];
    const blue = means[block * 4 + 2];
    const luma = 0.299 * red + 0.587 * means[block * 4 + 1] + 0.114 * blue;
    const chromaIndex = LUMA_COUNT + Math.floor(block / SIDE / 2) * SIDE + ((block % SIDE) & ~1);
    values[block] = luma;
    values[chromaIndex] += (red - luma) / 8;
    values[chromaIndex + 1] += (blue - luma) / 8;
  }
  values[ASPECT_INDEX] += ASPECT_STEPS * Math.log2(aspect);
  return new Uint8Array(new Uint8ClampedArray(values).buffer);
}

export function computeFingerprint({ width, height, rgba }: RgbaImage): Uint8Array {
  return withKernels((kernels, memory) => {
    const address = kernels.allocate(LUMA_COUNT * 16);
    kernels.computeBlockMeans(memory.put(rgba), width, height, SIDE, address);
    return encodeBlockMeans(memory.view(Float32Array, address, LUMA_COUNT * 4), width / height);
  });
}

function computeLumaStatistics(fingerprint: Uint8Array): { mean: number; standardDeviation: number } {
  let total = 0;
  let squares = 0;
  for (let block = 0; block < LUMA_COUNT; block++) {
    total += fingerprint[block];
    squares += fingerprint[block] ** 2;
  }
  const mean = total / LUMA_COUNT;
  return { mean, standardDeviation: Math.sqrt(squares / LUMA_COUNT - mean ** 2) };
}

/** Whether two fingerprints show one photo. One differing block, such as another clasp, is enough to return false. */
export function areNearDuplicates(a: Uint8Array, b: Uint8Array): boolean {
  if (Math.abs(a[ASPECT_INDEX] - b[ASPECT_INDEX]) > 1) return false;
  for (let index = LUMA_COUNT; index < ASPECT_INDEX; index++)
    if (Math.abs(a[index] - b[index]) > MAX_DIFFERENCE.colour) return false;

  const [first, second] = [computeLumaStatistics(a), computeLumaStatistics(b)];
  const contrast = (first.standardDeviation + second.standardDeviation) / 2;
  if (Math.abs(first.mean - second.mean) > MAX_DIFFERENCE.exposure) return false;
  if (
    Math.abs(first.standardDeviation - second.standardDeviation) >
    MAX_DIFFERENCE.noise + MAX_RELATIVE_DIFFERENCE.contrast * contrast
  )
    return false;

  // The residual after normalising brightness and contrast.
  const [gainA, gainB] = [contrast / (first.standardDeviation || 1), contrast / (second.standardDeviation || 1)];
  const maxBlockDifference = 3 * MAX_DIFFERENCE.noise + MAX_RELATIVE_DIFFERENCE.perBlock * contrast;
  let squares = 0;
  for (let block = 0; block < LUMA_COUNT; block++) {
    const difference = (a[block] - first.mean) * gainA - (b[block] - second.mean) * gainB;
    if (Math.abs(difference) > maxBlockDifference) return false;
    squares += difference ** 2;
  }
  return Math.sqrt(squares / LUMA_COUNT) <= MAX_DIFFERENCE.noise + MAX_RELATIVE_DIFFERENCE.overall * contrast;
}
