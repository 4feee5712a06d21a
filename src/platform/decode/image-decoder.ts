// From an image file to its pixels. Every platform applies these rules, and supplies only the common codecs.
import { noop } from 'es-toolkit';
import { type Header, readHeader, stripExif } from '../../dataset/images/header.ts';
import type { RgbaImage } from '../../vision/image.ts';
import { convertToSrgb, getColourTransform } from './colour-profile.ts';
import { applyOrientation, compositeAndResize, fitWithin, type Raster, type Size } from './raster.ts';

/** Larger images are decoded one at a time, whatever is in flight, which bounds a worker's memory. */
const LARGE_PIXELS = 4_000_000;
/** And these one at a time among all workers. Pages on plain HTTP have no locks. */
const HUGE_PIXELS = 30_000_000;

/**
 * Decodes any format but TIFF and HEIC, without applying a colour profile. `bytes` have no EXIF orientation.
 * It may scale a JPEG down as far as `reducedSize`.
 */
export type DecodeRaster = (bytes: Uint8Array<ArrayBuffer>, header: Header, reducedSize?: Size) => Promise<Raster>;

/** libjpeg can scale by eighths as it decodes, for a fraction of the work. Our own filter still gets a factor of 1.5. */
function getReducedSize(header: Header, maxSide: number): Size | undefined {
  const { format, width, height } = header;
  const eighths = [1, 2, 4].find((count) => (width * count) / 8 >= 1.5 * fitWithin(header, maxSide).width);
  if (format !== 'jpeg' || !eighths) return undefined;
  return { width: Math.ceil((width * eighths) / 8), height: Math.ceil((height * eighths) / 8) };
}

/** `onImportError` is called if the TIFF or HEIC decoder does not load. */
export function createImageDecoder(decodeRaster: DecodeRaster, onImportError?: (error: unknown) => Promise<never>) {
  let largeImageQueue: Promise<unknown> = Promise.resolve();

  async function decodeFormat(bytes: Uint8Array<ArrayBuffer>, header: Header, maxSide: number): Promise<Raster> {
    if (header.format === 'tiff') return (await import('./tiff.ts').catch(onImportError)).decodeTiff(bytes.buffer);
    if (header.format === 'heic') return (await import('./heic.ts').catch(onImportError)).decodeHeic(bytes);
    return decodeRaster(bytes, header, getReducedSize(header, maxSide));
  }

  async function decode(buffer: ArrayBuffer, header: Header, maxSide: number): Promise<RgbaImage> {
    const headerTransform = getColourTransform(header.colourProfile);
    const raster = await decodeFormat(stripExif(new Uint8Array(buffer), header), header, maxSide);
    // A JPEG may come back reduced, with its sides rounded. HEIC and AVIF come back cropped and rotated.
    const image = compositeAndResize(raster, fitWithin(header.format === 'jpeg' ? header : raster, maxSide));
    const transform = headerTransform ?? getColourTransform(raster.colourProfile);
    if (transform) convertToSrgb(image.rgba, transform);
    const orientation = header.exif?.orientation ?? raster.orientation ?? 1;
    return { ...applyOrientation(image, orientation), storedGrey: raster.storedGrey ?? header.storedGrey };
  }

  /**
   * The image in sRGB, upright, over white and no larger than `maxSide`. Throws `InvalidImageError` only if `bytes` are at fault.
   *
   * It may change `bytes`, and they must not be freed early: decoding leaves as much memory again that the garbage
   * collector cannot see, and only these bytes make it run.
   */
  return async function decodeImage(bytes: ArrayBuffer, maxSide: number): Promise<RgbaImage> {
    const header = readHeader(new Uint8Array(bytes));
    const { format, width, height } = header;
    const start = () => decode(bytes, header, maxSide);
    if (format !== 'tiff' && format !== 'heic' && width * height <= LARGE_PIXELS) return start();
    const isHuge = width * height > HUGE_PIXELS && 'locks' in navigator;
    const image = largeImageQueue.then(() => (isHuge ? navigator.locks.request('huge image', start) : start()));
    largeImageQueue = image.then(noop, noop);
    return image;
  };
}
