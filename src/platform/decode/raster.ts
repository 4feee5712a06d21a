// Pixels as decoders return them, and the steps from there to an image.
import { acquireBuffer, acquireBufferCopy, releaseBuffer } from '../../math/buffer-pool.ts';
import { withKernels } from '../../math/simd.ts';

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** `unused`: the fourth byte means nothing. `composited`: the pixels are RGBA over white already. */
export type AlphaMode = 'straight' | 'premultiplied' | 'unused' | 'composited';

/** Four bytes a pixel, in tightly packed rows. */
export interface Raster extends Size {
  readonly pixels: Uint8Array;
  readonly isBlueFirst?: boolean;
  readonly alpha: AlphaMode;
  /** As in EXIF, if the decoder has not applied it. */
  readonly orientation?: number;
  /** Set if the header cannot tell. */
  readonly storedGrey?: boolean;
  /** Set if the header cannot tell. */
  readonly colourProfile?: Uint8Array;
}

interface Rgba extends Size {
  readonly rgba: Uint8Array;
}

/** The kernels' memory never shrinks, so a large image goes through it in bands of about this many pixels. */
const BAND_PIXELS = 1 << 19;

export function fitWithin({ width, height }: Size, maxSide: number): Size {
  const scale = Math.min(1, maxSide / Math.max(width, height));
  return { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round(height * scale)) };
}

export function convertPlanesToRaster(
  planes: Uint8Array,
  { width, height }: Size,
  shiftX: number,
  shiftY: number,
): Raster {
  return withKernels((kernels, memory) => {
    const rgba = kernels.allocate(4 * width * height);
    kernels.convertYCbCrToRgba(memory.put(planes), width, height, shiftX, shiftY, rgba);
    releaseBuffer(planes);
    return {
      width,
      height,
      alpha: 'composited',
      pixels: acquireBufferCopy(memory.view(Uint8Array, rgba, 4 * width * height)),
    };
  });
}

/** `samples` are opaque, with one or three bytes a pixel. */
export function convertSamplesToRaster(samples: Uint8Array, { width, height }: Size): Raster {
  const pixelCount = width * height;
  const channelCount = samples.length / pixelCount;
  const pixels = acquireBuffer(4 * pixelCount);
  for (let start = 0; start < pixelCount; start += BAND_PIXELS) {
    const count = Math.min(BAND_PIXELS, pixelCount - start);
    withKernels((kernels, memory) => {
      const band = memory.put(samples.subarray(channelCount * start, channelCount * (start + count)));
      const rgba = kernels.allocate(4 * count);
      kernels.expandToRgba(band, count, channelCount === 1, rgba);
      pixels.set(memory.view(Uint8Array, rgba, 4 * count), 4 * start);
    });
  }
  return { width, height, pixels, alpha: 'composited' };
}

/**
 * Composites the raster over white and scales it down to `size` by the mean of each pixel's area, which cannot alias.
 * Takes ownership of the raster's pixels.
 */
export function compositeAndResize(raster: Raster, size: Size): Rgba {
  const { width, height } = size;
  const isSameSize = width === raster.width && height === raster.height;
  if (isSameSize && raster.alpha === 'composited') return { width, height, rgba: raster.pixels };
  const rgba = isSameSize ? raster.pixels : acquireBuffer(4 * width * height);
  const getSourceRow = (row: number) => (row * raster.height) / height;
  const bandRowCount = Math.ceil(BAND_PIXELS / (raster.width * getSourceRow(1)));

  for (let firstRow = 0; firstRow < height; firstRow += bandRowCount) {
    const endRow = Math.min(height, firstRow + bandRowCount);
    const top = Math.floor(getSourceRow(firstRow));
    const source = raster.pixels.subarray(4 * raster.width * top, 4 * raster.width * Math.ceil(getSourceRow(endRow)));
    withKernels((kernels, memory) => {
      const { alpha, isBlueFirst = false } = raster;
      const rows = memory.put(source);
      if (alpha !== 'composited') {
        kernels.compositeOverWhite(rows, source.length / 4, isBlueFirst, alpha === 'unused', alpha === 'premultiplied');
      }
      const byteCount = 4 * width * (endRow - firstRow);
      const band = isSameSize ? rows : kernels.allocate(byteCount);
      const columnSpans = kernels.computeColumnSpans(raster.width, width);
      const sums = kernels.allocate(16 * raster.width);
      for (let row = firstRow; row < endRow && !isSameSize; row++) {
        const target = band + 4 * width * (row - firstRow);
        kernels.downsampleRow(
          rows,
          raster.width,
          getSourceRow(row) - top,
          getSourceRow(row + 1) - top,
          columnSpans,
          width,
          target,
          sums,
        );
      }
      rgba.set(memory.view(Uint8Array, band, byteCount), 4 * width * firstRow);
    });
  }
  if (!isSameSize) releaseBuffer(raster.pixels);
  return { width, height, rgba };
}

/** Undoes an EXIF orientation: 1 is upright, 2 to 4 are mirrored or upside down, and 5 to 8 swap the axes too. */
export function applyOrientation(image: Rgba, orientation: number): Rgba {
  if (orientation < 2 || orientation > 8) return image;
  const isTransposed = orientation >= 5;
  const [width, height] = isTransposed ? [image.height, image.width] : [image.width, image.height];
  const isFlippedX = [2, 3, 7, 8].includes(orientation);
  const isFlippedY = [3, 4, 6, 7].includes(orientation);
  const source = new Uint32Array(image.rgba.buffer, image.rgba.byteOffset, width * height);
  const target = new Uint32Array(width * height);
  for (let y = 0; y < image.height; y++) {
    const flippedY = isFlippedY ? image.height - 1 - y : y;
    for (let x = 0; x < image.width; x++) {
      const flippedX = isFlippedX ? image.width - 1 - x : x;
      target[isTransposed ? flippedX * width + flippedY : flippedY * width + flippedX] = source[y * image.width + x];
    }
  }
  return { width, height, rgba: new Uint8Array(target.buffer) };
}
