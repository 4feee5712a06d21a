// Pixels through an ImageBitmap, which every browser has.
import { DAMAGED, InvalidImageError, isOutOfMemoryError } from '../../../dataset/file-kinds.ts';
import { readFrame } from './frames.ts';
import { compositeAndResize, type Raster } from '../../decode/raster.ts';

type BitmapReader = (bitmap: ImageBitmap) => Raster | Promise<Raster>;

/** Safari limits a canvas to 16.7 megapixels. */
const MAX_CANVAS_PIXELS = 4_000_000;
const PROBE_SIDE = 128;
const CANVAS_NOISE =
  'This browser adds noise to the pixels that a page reads, which would spoil the results. ' +
  'Turn off its fingerprinting protection for this page, or leave the private window, and press Run again.';

function readByCanvas(bitmap: ImageBitmap): Raster {
  const { width, height } = bitmap;
  const rowCount = Math.min(height, Math.ceil(MAX_CANVAS_PIXELS / width));
  const context = new OffscreenCanvas(width, rowCount).getContext('2d', { willReadFrequently: true });
  if (!context) throw new Error(`The browser has no memory left for a canvas of ${width} × ${rowCount} pixels.`);
  const pixels = new Uint8Array(4 * width * height);
  for (let top = 0; top < height; top += rowCount) {
    context.clearRect(0, 0, width, rowCount);
    context.drawImage(bitmap, 0, -top);
    pixels.set(context.getImageData(0, 0, width, Math.min(rowCount, height - top)).data, 4 * width * top);
  }
  return { width, height, pixels, alpha: 'straight' };
}

const readByFrame: BitmapReader = (bitmap) => readFrame(new VideoFrame(bitmap, { timestamp: 0 }), 'premultiplied');

/** Privacy modes change what a canvas returns. A reader is trusted once it has returned known pixels exactly. */
async function isExactReader(read: BitmapReader): Promise<boolean> {
  const size = { width: PROBE_SIDE, height: PROBE_SIDE };
  const expected = new Uint8ClampedArray(4 * PROBE_SIDE ** 2).map((_, index) =>
    index % 4 === 3 ? 255 : (index * index) % 251,
  );
  // Half-transparent white stays white only if alpha is read in the right mode.
  expected.set([255, 255, 255, 128]);
  try {
    const { rgba } = compositeAndResize(await read(await createImageBitmap(new ImageData(expected, PROBE_SIDE))), size);
    return expected.every((value, index) => value === rgba[index]);
  } catch (error) {
    if (isOutOfMemoryError(error)) throw error;
    return false;
  }
}

async function findReader(): Promise<BitmapReader> {
  for (const read of [readByCanvas, readByFrame]) if (await isExactReader(read)) return read;
  throw new Error(CANVAS_NOISE);
}

let reader: Promise<BitmapReader> | undefined;

export async function decodeBitmap(bytes: Uint8Array<ArrayBuffer>): Promise<Raster> {
  // A failure is not kept, because the user may turn the noise off.
  const read = await (reader ??= findReader()).catch((error: unknown) => {
    reader = undefined;
    throw error;
  });
  const bitmap = await createImageBitmap(new Blob([bytes]), { colorSpaceConversion: 'none' }).catch((error: Error) => {
    throw error.name === 'InvalidStateError' && !isOutOfMemoryError(error) ? new InvalidImageError(DAMAGED) : error;
  });
  try {
    return await read(bitmap);
  } finally {
    bitmap.close();
  }
}
