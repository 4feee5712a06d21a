// Pixels through WebCodecs, which is several times cheaper than a canvas.
import { acquireBuffer } from '../../../math/buffer-pool.ts';
import type { Header } from '../../../dataset/images/header.ts';
import { convertPlanesToRaster, type AlphaMode, type Raster, type Size } from '../../decode/raster.ts';

const CHROMA_SHIFTS = new Map([
  ['I420', [1, 1]],
  ['I422', [1, 0]],
  ['I444', [0, 0]],
]);
/** Planes go through the kernels' memory whole, and that memory never shrinks. */
const MAX_PLANAR_PIXELS = 4_000_000;

/** A PNG of one half-transparent white pixel. */
const PROBE_PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP4//9/AwAJfAN+keUJTQAAAABJRU5ErkJggg==';
/** The EXIF orientation that stands for each quarter turn of a frame, without and with a flip. */
const ORIENTATIONS = [
  [1, 2],
  [6, 5],
  [3, 4],
  [8, 7],
];

let decodedAlphaMode: Promise<AlphaMode> | undefined;

/** The first frame. A JPEG may come back at `reducedSize`. */
export async function decodeFrame(data: Uint8Array<ArrayBuffer>, header: Header, reducedSize?: Size): Promise<Raster> {
  const alpha = header.format === 'jpeg' ? 'unused' : await (decodedAlphaMode ??= detectAlphaMode());
  const desiredSize = reducedSize && { desiredWidth: reducedSize.width, desiredHeight: reducedSize.height };
  const raster = await decodeFirstFrame({ data, type: `image/${header.format}`, ...desiredSize }, alpha);
  // Grey reads the same in either order, so a frame that is padded with 255 needs no compositing.
  const isComposited = header.storedGrey && alpha === 'unused' && raster.pixels[3] === 255;
  return isComposited ? { ...raster, alpha: 'composited' } : raster;
}

async function decodeFirstFrame(source: ImageDecoderInit, alpha: AlphaMode): Promise<Raster> {
  const decoder = new ImageDecoder({ ...source, colorSpaceConversion: 'none' });
  try {
    return await readFrame((await decoder.decode()).image, alpha);
  } finally {
    decoder.close();
  }
}

/** WebCodecs does not say whether a decoded frame's colours are multiplied by alpha. */
async function detectAlphaMode(): Promise<AlphaMode> {
  const data = Uint8Array.from(atob(PROBE_PNG), (character) => character.charCodeAt(0));
  const { pixels } = await decodeFirstFrame({ data, type: 'image/png' }, 'straight');
  return pixels[0] > 192 ? 'straight' : 'premultiplied';
}

/** Closes the frame. `alpha` says how to read its alpha, if it has any. */
export async function readFrame(
  frame: VideoFrame & { rotation?: number; flip?: boolean },
  alpha: AlphaMode,
): Promise<Raster> {
  try {
    const { width = 0, height = 0 } = frame.visibleRect ?? {};
    const format = frame.format ?? '';
    const shifts = CHROMA_SHIFTS.get(format);
    const isPlanar = shifts && frame.colorSpace.fullRange && width * height <= MAX_PLANAR_PIXELS;
    const isPacked = /^(RGB|BGR)[AX]$/.test(format);
    // Asking for RGBA doubles the cost, so the browser converts only what the kernels cannot.
    const options = isPlanar || isPacked ? undefined : ({ format: 'RGBA' } as const);
    const pixels = acquireBuffer(frame.allocationSize(options));
    await frame.copyTo(pixels, options);
    const orientation = ORIENTATIONS[(frame.rotation ?? 0) / 90][frame.flip ? 1 : 0];
    if (isPlanar) return { ...convertPlanesToRaster(pixels, { width, height }, shifts[0], shifts[1]), orientation };
    if (pixels.length !== 4 * width * height)
      throw new Error(
        `Unexpected size of a ${format} frame: expected ${4 * width * height} bytes, got ${pixels.length}.`,
      );
    const isBlueFirst = format.startsWith('BGR');
    return { width, height, pixels, isBlueFirst, orientation, alpha: format.includes('A') ? alpha : 'unused' };
  } finally {
    frame.close();
  }
}
