// The inputs of an image encoder, with the interpolation of Pillow and PyTorch that the models were trained on.
import { range, sum } from '../math/arrays.ts';
import { createZeroMatrix, getRow, type Matrix } from '../math/matrix.ts';
import type { RgbaImage } from '../vision/image.ts';
import type { KernelHeap } from './kernel-heap.ts';

export interface PatchLayout {
  readonly inputSize: number;
  readonly patchSize: number;
  /** Of each colour channel, on a scale of 0 to 1. */
  readonly means: readonly number[];
  readonly standardDeviations: readonly number[];
}

/** The cubic convolution kernel of Keys (1981). */
function computeCubicWeight(offset: number, a: number): number {
  const x = Math.abs(offset);
  if (x < 1) return ((a + 2) * x - (a + 3)) * x * x + 1;
  return x < 2 ? (((x - 5) * x + 8) * x - 4) * a : 0;
}

/** Pillow's bicubic filter, which widens when it downsamples. Returns the address of the transposed result. */
function resampleRows(heap: KernelHeap, source: number, width: number, height: number, size: number): number {
  const scale = width / size;
  const filterScale = Math.max(scale, 1);
  const tapCount = Math.min(width, Math.ceil(4 * filterScale));
  const [starts, weights] = [new Int32Array(size), new Int32Array(size * tapCount)];
  const row = new Float64Array(tapCount);
  for (let index = 0; index < size; index++) {
    const centre = (index + 0.5) * scale;
    starts[index] = Math.max(0, Math.min(Math.round(centre - 2 * filterScale), width - tapCount));
    for (let tap = 0; tap < tapCount; tap++)
      row[tap] = computeCubicWeight((starts[index] + tap + 0.5 - centre) / filterScale, -0.5);
    const total = sum(row);
    for (let tap = 0; tap < tapCount; tap++) weights[index * tapCount + tap] = Math.round((row[tap] / total) * 2 ** 22);
  }
  const target = heap.allocate(size * height * 4);
  heap.kernels.resampleRows(source, width, height, heap.put(starts), heap.put(weights), tapCount, size, target);
  return target;
}

/** Each pass rounds, so the order matters. Pillow resamples the columns first if the image is much too tall. */
function resizeToSquare(heap: KernelHeap, { width, height, rgba }: RgbaImage, size: number): number {
  const isVerticalFirst = height - size > Math.max(0, 2 * (width - size));
  let address = heap.put(rgba);
  // A pass that keeps the width only transposes.
  for (const passSize of isVerticalFirst ? [width, size, size, size] : [size, size]) {
    address = resampleRows(heap, address, width, height, passSize);
    [width, height] = [height, passSize];
  }
  return address;
}

/** Stretches `image` to a square, and writes its standardised patches to `target`, each as channels x rows x columns. */
export function writePatches(heap: KernelHeap, image: RgbaImage, layout: PatchLayout, target: Float32Array): void {
  const { inputSize, patchSize, means, standardDeviations } = layout;
  heap.withScope(() => {
    const rgba = heap.viewBytes(resizeToSquare(heap, image, inputSize), inputSize ** 2 * 4);
    let index = 0;
    for (let top = 0; top < inputSize; top += patchSize) {
      for (let left = 0; left < inputSize; left += patchSize) {
        for (let channel = 0; channel < 3; channel++) {
          const [mean, factor] = [255 * means[channel], 1 / (255 * standardDeviations[channel])];
          for (let y = top; y < top + patchSize; y++) {
            const start = (y * inputSize + left) * 4 + channel;
            for (let x = 0; x < patchSize; x++) target[index++] = (rgba[start + x * 4] - mean) * factor;
          }
        }
      }
    }
  });
}

/** Resizes a square grid of position embeddings, a row for each, as PyTorch's bicubic `interpolate` does. */
export function interpolatePositions(positions: Matrix, gridSize: number): Matrix {
  const sourceSize = Math.sqrt(positions.rows);
  const tapsByIndex = range(gridSize).map((index) => {
    const centre = ((index + 0.5) * sourceSize) / gridSize - 0.5;
    return range(4)
      .map((tap) => Math.floor(centre) - 1 + tap)
      .map((source) => ({
        index: Math.max(0, Math.min(source, sourceSize - 1)),
        weight: computeCubicWeight(source - centre, -0.75),
      }));
  });
  const result = createZeroMatrix(gridSize ** 2, positions.cols);
  for (let patch = 0; patch < result.rows; patch++) {
    const target = getRow(result, patch);
    for (const y of tapsByIndex[Math.floor(patch / gridSize)]) {
      for (const x of tapsByIndex[patch % gridSize]) {
        const source = getRow(positions, y.index * sourceSize + x.index);
        for (let column = 0; column < source.length; column++) target[column] += y.weight * x.weight * source[column];
      }
    }
  }
  return result;
}
