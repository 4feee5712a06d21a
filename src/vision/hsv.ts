/**
 * A joint histogram of hue, saturation and value (Smith 1978), as MATLAB's rgb2hsv defines them.
 *
 *   V = max(R, G, B)    S = (V - min(R, G, B)) / V    H = the position on the colour hexagon, 0 for greys
 */
import { z } from 'zod';
import { withKernels } from '../math/simd.ts';
import type { GlobalFeature } from './feature.ts';

const settings = z
  .object({
    kind: z.literal('hsv'),
    bins: z.int().min(2).max(16).default(10).meta({
      title: 'Bins a channel',
      description: 'How finely hue, saturation and value are each divided. 10 gives 1,000 colours.',
    }),
  })
  .meta({ title: 'HSV histogram', description: 'The share of the pixels that has each colour.' });

export const hsv: GlobalFeature<typeof settings> = {
  settings,
  extract({ width, height, rgba, storedGrey }, { bins }) {
    const histogram = new Float32Array(bins ** 3);
    if (storedGrey) return histogram;
    const pixelCount = width * height;
    return withKernels((kernels, memory) => {
      const address = kernels.allocateZeros(histogram.byteLength);
      kernels.accumulateHsvHistogram(memory.put(rgba), pixelCount, bins, address);
      const counts = memory.view(Int32Array, address, histogram.length);
      for (let cell = 0; cell < histogram.length; cell++) histogram[cell] = counts[cell] / pixelCount;
      return histogram;
    });
  },
};
