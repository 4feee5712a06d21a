/**
 * Dense SIFT as VLFeat's fast mode computes it: 4 x 4 cells of 8 orientations on a regular grid.
 *
 *   frames per axis = floor((size - 1 - 3 bin) / step) + 1, the first centred at 1.5 bin
 *
 * Further scales are the same grid on smaller copies. RootSIFT is from Arandjelović and Zisserman 2012.
 */
import { z } from 'zod';
import { mean, range, sum } from '../math/arrays.ts';
import { acquireBufferCopy, viewAsFloats, releaseBuffer } from '../math/buffer-pool.ts';
import { withKernels } from '../math/simd.ts';
import type { LocalFeature } from './feature.ts';
import { type GreyImage, resizeImage, toGrey } from './image.ts';

const DESCRIPTOR_LENGTH = 128;
const FRAME_BYTES = 12;

const settings = z
  .object({
    kind: z.literal('dense-sift'),
    binSize: z
      .int()
      .min(2)
      .max(16)
      .default(4)
      .meta({ title: 'Bin size', description: 'The width in pixels of each of a patch’s 4 × 4 cells.' }),
    step: z.int().min(2).max(64).default(8).meta({
      title: 'Step',
      description: 'Pixels between neighbouring patches. Halving it makes four times as many.',
    }),
    scales: z
      .int()
      .min(1)
      .max(10)
      .default(1)
      .meta({ title: 'Scales', description: 'Each further scale describes patches 1.4 times as large.' }),
    zoom: z
      .number()
      .min(0.7)
      .max(2)
      .default(1)
      .meta({ title: 'Zoom', description: 'Enlarges the image before the first scale, to see finer texture.' }),
    root: z.boolean().default(false).meta({
      title: 'RootSIFT',
      description: 'Takes square roots, so that one strong edge does not dominate a patch.',
    }),
    fast: z.boolean().default(false).meta({
      title: 'Fast RootSIFT',
      description: 'With RootSIFT, neighbouring patches share their square roots. The descriptors differ slightly.',
    }),
    mirror: z.boolean().default(false).meta({
      title: 'Ignore mirroring',
      description: 'A patch and its mirror image get the same descriptor, so a shoe may point either way.',
    }),
    minContrast: z.number().min(0).max(20).default(0).meta({
      title: 'Minimum contrast',
      description: 'Drops patches fainter than this, such as plain background. 0 keeps them all.',
    }),
  })
  .meta({ title: 'Dense SIFT', description: 'Edge directions in patches on a regular grid.' });
type Settings = z.output<typeof settings>;

function computeGcd(a: number, b: number): number {
  return b === 0 ? a : computeGcd(b, a % b);
}

/** The mean of a Gaussian window, sigma 2 bins, over each of the 16 cells. */
function computeCellWeights(bin: number): Float32Array {
  const axisWeights = range(4).map((cell) =>
    mean(range(2 * bin - 1).map((tap) => Math.exp(-0.5 * ((tap - bin + 1 - bin * (cell - 1.5)) / (2 * bin)) ** 2))),
  );
  return Float32Array.from(
    axisWeights.flatMap((rowWeight) => axisWeights.map((columnWeight) => rowWeight * columnWeight)),
  );
}

function computeGridSize({ width, height }: GreyImage, { binSize, step }: Settings): number[] {
  return [width, height].map((size) => Math.max(Math.floor((size - 1 - 3 * binSize) / step) + 1, 0));
}

/** Writes descriptors and their frames at the kernels' addresses `values` and `frames`. Returns their count. */
function describeScale(image: GreyImage, options: Settings, weights: number, values: number, frames: number): number {
  const { width, height, grey } = image;
  const { binSize: bin, step, root, fast, mirror, minContrast } = options;
  const [frameColumns, frameRows] = computeGridSize(image, options);
  if (frameColumns * frameRows === 0) return 0;
  // Frames share their cells, which all lie on one grid.
  const spacing = computeGcd(bin, step);
  const [columns, rows] = [frameColumns, frameRows].map((count) => ((count - 1) * step + 3 * bin) / spacing + 1);
  return withKernels(({ poolCells, describeGrid }, memory) => {
    const cells = poolCells(memory.put(grey), width, height, bin, spacing, columns, rows);
    const grid = [cells, columns, spacing, frameColumns, frameRows, bin, step, width, height] as const;
    return describeGrid(...grid, weights, minContrast, root, mirror, root && fast, values, frames);
  });
}

export const denseSift: LocalFeature<typeof settings> = {
  settings,
  describe(image, options) {
    const original = toGrey(image);
    const images = [resizeImage(original, options.zoom)];
    while (images.length < options.scales) images.push(resizeImage(images[images.length - 1], Math.SQRT1_2));
    const maxCount = sum(
      images
        .map((scaled) => computeGridSize(scaled, options))
        .map(([frameColumns, frameRows]) => frameColumns * frameRows),
    );
    return withKernels((kernels, memory) => {
      const [values, frames] = [
        kernels.allocate(maxCount * DESCRIPTOR_LENGTH),
        kernels.allocate(maxCount * FRAME_BYTES),
      ];
      const weights = memory.put(computeCellWeights(options.binSize));
      let count = 0;
      for (const scaled of images)
        count += describeScale(
          scaled,
          options,
          weights,
          values + count * DESCRIPTOR_LENGTH,
          frames + count * FRAME_BYTES,
        );
      for (const { grey } of [original, ...images]) releaseBuffer(grey);
      return {
        count,
        depth: DESCRIPTOR_LENGTH,
        values: acquireBufferCopy(memory.view(Uint8Array, values, count * DESCRIPTOR_LENGTH)),
        frames: viewAsFloats(acquireBufferCopy(memory.view(Uint8Array, frames, count * FRAME_BYTES))),
      };
    });
  },
};
