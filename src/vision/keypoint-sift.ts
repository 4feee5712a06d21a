/**
 * Keypoint SIFT (Lowe 2004), with OpenCV's parameters, descriptor layout and scale, so vocabularies are portable.
 *
 *   keypoints = extrema over x, y and sigma of (G(k sigma) - G(sigma)) * image,   k = 2^(1 / layers)
 */
import { z } from 'zod';
import { releaseBuffer } from '../math/buffer-pool.ts';
import { withKernels } from '../math/simd.ts';
import type { LocalFeature } from './feature.ts';
import { toGrey } from './image.ts';

const DESCRIPTOR_LENGTH = 128;

const settings = z
  .object({
    kind: z.literal('keypoint-sift'),
    contrastThreshold: z.number().min(0.001).max(0.5).default(0.04).meta({
      title: 'Contrast threshold',
      description: 'Fainter spots are dropped. Lower it to find more keypoints in soft images.',
    }),
    edgeThreshold: z.number().min(1).max(100).default(10).meta({
      title: 'Edge threshold',
      description: 'Spots that curve this many times more one way than the other lie along an edge, and are dropped.',
    }),
    sigma: z.number().min(1.2).max(4).default(1.6).meta({
      title: 'Sigma',
      description: 'The blur at the finest scale, in pixels of the doubled image.',
    }),
    octaveLayers: z.int().min(1).max(6).default(3).meta({
      title: 'Layers an octave',
      description: 'How many scales are searched each time the image is halved.',
    }),
    maxKeypoints: z.int().min(0).max(1_000_000).default(0).meta({
      title: 'Maximum keypoints',
      description: 'Keeps only this many of the strongest in each image. 0 keeps them all.',
    }),
    fast: z.boolean().default(false).meta({
      title: 'Fast mode',
      description: 'Samples each patch on a fixed grid. The descriptors differ slightly, and take less time.',
    }),
  })
  .meta({
    title: 'Keypoint SIFT',
    description: 'The gradients around each blob and corner, whatever its size and angle.',
  });

export const keypointSift: LocalFeature<typeof settings> = {
  settings,
  describe(image, { sigma, octaveLayers, contrastThreshold, edgeThreshold, maxKeypoints, fast }) {
    const { width, height, grey } = toGrey(image);
    return withKernels((kernels, memory) => {
      const result = kernels.describeKeypoints(
        memory.put(grey),
        width,
        height,
        sigma,
        octaveLayers,
        contrastThreshold,
        edgeThreshold,
        maxKeypoints,
        fast,
      );
      releaseBuffer(grey);
      const [count] = memory.view(Int32Array, result, 1);
      const values = result + Int32Array.BYTES_PER_ELEMENT;
      return {
        count,
        depth: DESCRIPTOR_LENGTH,
        values: memory.view(Uint8Array, values, count * DESCRIPTOR_LENGTH).slice(),
        frames: memory.view(Float32Array, values + count * DESCRIPTOR_LENGTH, count * 3).slice(),
      };
    });
  },
};
