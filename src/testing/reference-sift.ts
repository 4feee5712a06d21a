// Keypoint SIFT's descriptor by its definition, in 64 bits and over every sample: the reference for the kernels.
import { argMax, range, sum } from '../math/arrays.ts';
import type { GreyImage } from '../vision/image.ts';

type Surface = (x: number, y: number) => number;

function sampleSurface(width: number, height: number, surface: Surface): Surface {
  const values = Float64Array.from({ length: width * height }, (_, index) =>
    surface(index % width, Math.floor(index / width)),
  );
  const clamp = (index: number, size: number) => Math.min(size - 1, Math.max(0, index));
  return (x, y) => values[clamp(y, height) * width + clamp(x, width)];
}

/** The doubled image, at a blur of `sigma` of its own samples. */
export function computeReferenceLayer({ width, height, grey }: GreyImage, sigma: number): Surface {
  const getPixel = sampleSurface(width, height, (x, y) => grey[y * width + x]);
  const upsample = (index: number, read: (index: number) => number) =>
    0.75 * read(index >> 1) + 0.25 * read((index >> 1) + (index & 1 ? 1 : -1));
  const doubled = sampleSurface(2 * width, 2 * height, (x, y) =>
    upsample(y, (row) => upsample(x, (column) => getPixel(column, row))),
  );
  const radius = Math.ceil(4 * sigma);
  const weights = range(2 * radius + 1).map((tap) => Math.exp(-((tap - radius) ** 2) / (2 * (sigma ** 2 - 1))));
  const total = sum(weights);
  const blur = (read: (offset: number) => number) =>
    sum(weights.map((weight, tap) => weight * read(tap - radius))) / total;
  const blurredRows = sampleSurface(2 * width, 2 * height, (x, y) => blur((offset) => doubled(x + offset, y)));
  return sampleSurface(2 * width, 2 * height, (x, y) => blur((offset) => blurredRows(x, y + offset)));
}

function listGradients(layer: Surface, x: number, y: number, radius: number) {
  const offsets = range(2 * radius + 1).map((offset) => offset - radius);
  return offsets.flatMap((offsetY) =>
    offsets.map((offsetX) => {
      const dx = layer(x + offsetX + 1, y + offsetY) - layer(x + offsetX - 1, y + offsetY);
      const dy = layer(x + offsetX, y + offsetY - 1) - layer(x + offsetX, y + offsetY + 1);
      const getWeightedMagnitude = (sigma: number) =>
        Math.hypot(dx, dy) * Math.exp(-(offsetX ** 2 + offsetY ** 2) / (2 * sigma ** 2));
      return { offsetX, offsetY, getWeightedMagnitude, turns: Math.atan2(dy, dx) / (2 * Math.PI) + 1 };
    }),
  );
}

function findDominantOrientation(layer: Surface, x: number, y: number, scale: number): number {
  const votes = new Float64Array(36);
  for (const { turns, getWeightedMagnitude } of listGradients(layer, x, y, Math.round(4.5 * scale))) {
    votes[Math.round(36 * turns) % 36] += getWeightedMagnitude(1.5 * scale);
  }
  const smooth = (bin: number) => sum([1, 4, 6, 4, 1].map((weight, tap) => weight * votes[(bin + tap + 34) % 36]));
  const peak = argMax(range(36).map(smooth));
  const [before, height, after] = [-1, 0, 1].map((step) => smooth(peak + step));
  return (peak + (before - after) / (2 * (before - 2 * height + after))) / 36;
}

export function computeReferenceDescriptor(layer: Surface, x: number, y: number, scale: number): number[] {
  const orientation = findDominantOrientation(layer, x, y, scale);
  const [cos, sin] = [Math.cos(2 * Math.PI * orientation), Math.sin(2 * Math.PI * orientation)];
  const evaluateTriangle = (distance: number) => Math.max(0, 1 - Math.abs(distance));
  const gradients = listGradients(layer, x, y, Math.ceil(11 * scale));
  const bins = range(128).map((bin) => {
    let total = 0;
    for (const { offsetX, offsetY, turns, getWeightedMagnitude } of gradients) {
      const column = (offsetX * cos - offsetY * sin) / (3 * scale) + 1.5;
      const row = (offsetX * sin + offsetY * cos) / (3 * scale) + 1.5;
      const turn = ((8 * (turns - orientation) - (bin % 8) + 20) % 8) - 4;
      const weight =
        evaluateTriangle(row - (bin >> 5)) * evaluateTriangle(column - ((bin >> 3) % 4)) * evaluateTriangle(turn);
      if (weight > 0) total += weight * getWeightedMagnitude(6 * scale);
    }
    return total;
  });
  const limit = 0.2 * Math.hypot(...bins);
  const clipped = bins.map((value) => Math.min(value, limit));
  return clipped.map((value) => (512 * value) / Math.hypot(...clipped));
}
