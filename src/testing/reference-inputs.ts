// The synthetic inputs whose outputs from the reference tools are stored in fixtures/, and adapters to compare them.
import { range } from '../math/arrays.ts';
import { createRandom } from '../math/random.ts';
import { denseSift } from '../vision/dense-sift.ts';
import type { Descriptors } from '../vision/descriptors.ts';
import { keypointSift } from '../vision/keypoint-sift.ts';
import type { RgbaImage } from '../vision/image.ts';
import { createHistogramExamples } from './examples.ts';

/** Sheared Gaussian spots of many sizes, light and dark, on grey. */
function drawSpottedImage(width: number, height: number): RgbaImage {
  const random = createRandom(1);
  const spots = range((width * height) / 64).map(() => range(6).map(() => random.float()));
  const rgba = new Uint8ClampedArray(4 * width * height).fill(255);
  for (const pixel of range(width * height)) {
    let level = 128;
    for (const [x, y, spotWidth, spotHeight, slant, intensity] of spots) {
      const [dx, dy] = [(pixel % width) - x * width, Math.floor(pixel / width) - y * height];
      level +=
        200 *
        (intensity - 0.5) *
        Math.exp(-(((dx + (slant - 0.5) * dy) / (2 + 5 * spotWidth)) ** 2) - (dy / (2 + 5 * spotHeight)) ** 2);
    }
    rgba.fill(level, 4 * pixel, 4 * pixel + 3);
  }
  return { width, height, rgba: new Uint8Array(rgba), storedGrey: true };
}

export const REFERENCE_INPUTS = {
  denseImage: drawSpottedImage(48, 36),
  keypointImage: drawSpottedImage(96, 80),
  train: createHistogramExamples(1, { count: 60, width: 6, contrast: 1 }),
  test: createHistogramExamples(2, { count: 30, width: 6, contrast: 1 }),
  words: {
    rows: 2,
    cols: 128,
    data: Float32Array.from(range(256), (index) => (index % 3 ? (index * index) / 257 : index)),
  },
};

export function computeDenseSift(image: RgbaImage, step = 8, binSize = 4): Descriptors {
  return denseSift.describe(image, denseSift.settings.parse({ kind: 'dense-sift', step, binSize }));
}

export function computeKeypointSift(image: RgbaImage, fast = true): Descriptors {
  return keypointSift.describe(image, keypointSift.settings.parse({ kind: 'keypoint-sift', fast }));
}

export interface Patches {
  readonly centres: number[][];
  readonly values: number[][];
}

/** Subtracted to get each tool's pixel coordinates from ours, whose origin is at the image's edge. */
export const ORIGIN = { vlfeat: 0.5, opencv: 0.25 };

export function toPatches(
  { count, depth, values, frames }: Descriptors,
  { width, height }: RgbaImage,
  origin: number,
): Patches {
  return {
    centres: range(count).map((index) => [frames[3 * index] * width - origin, frames[3 * index + 1] * height - origin]),
    values: range(count).map((index) => Array.from(values.subarray(index * depth, (index + 1) * depth))),
  };
}
