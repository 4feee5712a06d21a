import { acquireBufferCopy } from '../math/buffer-pool.ts';
import { withKernels } from '../math/simd.ts';

/** A decoded image, upright. */
export interface RgbaImage {
  readonly width: number;
  readonly height: number;
  /** Colours are composited over white; alpha is preserved so that transparency can be masked. */
  readonly rgba: Uint8Array;
  /** The file has no colour channels. A colour file of a neutral scene is not stored grey. */
  readonly storedGrey: boolean;
}

export interface GreyImage {
  readonly width: number;
  readonly height: number;
  readonly grey: Uint8Array;
}

export function toGrey({ width, height, rgba }: RgbaImage): GreyImage {
  return withKernels((kernels, memory) => {
    const grey = kernels.allocate(width * height);
    kernels.convertRgbaToGrey(memory.put(rgba), width * height, grey);
    return { width, height, grey: acquireBufferCopy(memory.view(Uint8Array, grey, width * height)) };
  });
}

/** Bilinear, for a `factor` from about 0.7 to 2. Downsample further in several steps. */
export function resizeImage(image: GreyImage, factor: number): GreyImage {
  if (factor === 1) return image;
  const [width, height] = [image.width, image.height].map((size) => Math.max(Math.round(size * factor), 1));
  return withKernels((kernels, memory) => {
    const target = kernels.allocate(width * height);
    kernels.resizeGrey(memory.put(image.grey), image.width, image.height, target, width, height);
    return { width, height, grey: acquireBufferCopy(memory.view(Uint8Array, target, width * height)) };
  });
}
