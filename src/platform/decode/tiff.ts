import UTIF, { type IFD } from 'utif2';
import { DAMAGED, InvalidImageError, isOutOfMemoryError } from '../../dataset/file-kinds.ts';
import { getTiffValues, isThumbnail, readTiffPage, TIFF_TAGS, type TiffPage } from '../../dataset/images/tiff-pages.ts';
import { validatePixelCount } from '../../dataset/limits.ts';
import type { Raster } from './raster.ts';

/** None, the three CCITT kinds, LZW, JPEG old and new, Deflate under both numbers, and PackBits. */
const COMPRESSIONS = [1, 2, 3, 4, 5, 6, 7, 8, 32946, 32773];
const [WHITE_IS_ZERO, BLACK_IS_ZERO, RGB, PALETTE, CMYK] = [0, 1, 2, 3, 5];
/** By photometric interpretation, the bits per integer sample that are read correctly. */
const BIT_DEPTHS = new Map([
  [WHITE_IS_ZERO, [1, 4, 8, 16]],
  [BLACK_IS_ZERO, [1, 2, 8, 16]],
  [RGB, [8, 16]],
  [PALETTE, [1, 2, 4, 8]],
  [CMYK, [8, 16]],
]);
const FLOAT_FORMAT = 3;
const FLOAT_PREDICTOR = 3;
/** Highlights may exceed 1. A mean above this means that the samples are on another scale. */
const MAX_FLOAT_MEAN = 1.5;

const createUnsupportedError = (kind: string) =>
  new InvalidImageError(`A TIFF with ${kind} is not supported. Save it as an ordinary TIFF, PNG or JPEG.`);
const getTag = (page: TiffPage, name: keyof typeof TIFF_TAGS, fallback = 1) => getTiffValues(page, name)[0] ?? fallback;
const isJpeg = (page: TiffPage) => [6, 7].includes(getTag(page, 'compression'));

/** The first page that is not a thumbnail. */
export async function decodeTiff(bytes: ArrayBuffer): Promise<Raster> {
  const page = await readTiffPage((offset, length) => new DataView(bytes.slice(offset, offset + length)));
  const [width, height] = [getTag(page, 'width'), getTag(page, 'height', 0)];
  validatePixelCount(width, height);
  if (width * height === 0 || isTruncated(page, bytes.byteLength)) throw new InvalidImageError(DAMAGED);
  const unsupportedFeature = findUnsupportedFeature(page);
  if (unsupportedFeature) throw createUnsupportedError(unsupportedFeature);

  const storedGrey = getTag(page, 'photometric', RGB) < RGB;
  let pixels: Uint8Array;
  try {
    pixels = decodePixels(bytes, page, storedGrey);
  } catch (error) {
    throw isOutOfMemoryError(error) || error instanceof InvalidImageError ? error : new InvalidImageError(DAMAGED);
  }
  // The library leaves every byte at 0 where it does not know the layout.
  if (!pixels.some(Boolean)) throw createUnsupportedError('this layout of samples');
  const alpha = (['unused', 'premultiplied', 'straight'] as const)[getTag(page, 'extraSamples', 2)] ?? 'straight';
  const colourProfile = page.has(TIFF_TAGS.colourProfile)
    ? Uint8Array.from(getTiffValues(page, 'colourProfile'))
    : undefined;
  return { width, height, pixels, alpha, storedGrey, colourProfile, orientation: getTag(page, 'orientation') };
}

function isTruncated(page: TiffPage, byteLength: number): boolean {
  const sizes = [...getTiffValues(page, 'stripBytes'), ...getTiffValues(page, 'tileBytes')];
  return [...getTiffValues(page, 'stripOffsets'), ...getTiffValues(page, 'tileOffsets')].some(
    (offset, index) => offset + sizes[index] > byteLength,
  );
}

/** What the library would turn into wrong pixels without an error. */
function findUnsupportedFeature(page: TiffPage): string | undefined {
  const [bits, samples, format] = [getTag(page, 'bits'), getTag(page, 'samples'), getTag(page, 'sampleFormat')];
  const photometric = getTag(page, 'photometric', bits === 1 ? WHITE_IS_ZERO : RGB);
  if (isThumbnail(page) && page.has(TIFF_TAGS.subDirectories)) return 'a thumbnail in place of its first page';
  if (getTag(page, 'planes') === 2 && samples > 1) return 'separate colour planes';
  if (!COMPRESSIONS.includes(getTag(page, 'compression'))) return `compression ${getTag(page, 'compression')}`;
  // The library gets YCbCr right only from a JPEG.
  if (isJpeg(page)) return samples === 1 || samples === 3 ? undefined : 'JPEG-compressed CMYK or transparency';
  const bitDepths = BIT_DEPTHS.get(photometric);
  if (!bitDepths || (photometric === CMYK && (samples < 4 || getTag(page, 'inkSet') !== 1)))
    return 'colours other than grey, RGB or CMYK';
  if (format === FLOAT_FORMAT) {
    const isReadable = bits === 32 && !page.has(TIFF_TAGS.tileWidth) && getTag(page, 'predictor') !== 2;
    return isReadable ? undefined : `this layout of ${bits}-bit floating-point samples`;
  }
  if (format === 2) return 'signed samples';
  return bitDepths.includes(bits) ? undefined : `${bits} bits per sample`;
}

function decodePixels(bytes: ArrayBuffer, page: TiffPage, isGrey: boolean): Uint8Array {
  const image = Object.fromEntries(Array.from(page, ([tag, values]) => [`t${tag}`, values])) as unknown as IFD;
  const setTag = (name: keyof typeof TIFF_TAGS, ...values: number[]) =>
    Reflect.set(image, `t${TIFF_TAGS[name]}`, values);
  const [bits, samples] = [getTag(page, 'bits'), getTag(page, 'samples')];
  // The library gives three samples a pixel from any JPEG, and sizes its buffer by the tags.
  if (isGrey && isJpeg(page)) {
    setTag('samples', 3);
    setTag('bits', 8, 8, 8);
    setTag('photometric', RGB);
  }
  UTIF.decodeImage(bytes, image);

  const isCmyk = getTag(page, 'photometric') === CMYK;
  const hasGreyAlpha = isGrey && samples === 2;
  if (bits === 32 || (bits === 16 && (isCmyk || hasGreyAlpha))) {
    // The library has made 16-bit samples little-endian.
    const { data } = image;
    image.data =
      bits === 32
        ? convertFloats(data, page, new DataView(bytes).getUint8(0) === 0x49)
        : new Uint8Array(data.length / 2).map((_, index) => data[2 * index + 1]);
    setTag('bits', ...Array<number>(samples).fill(8));
  }
  if (isCmyk) return convertCmyk(image.data, samples);
  const pixels = UTIF.toRGBA8(image);
  if (hasGreyAlpha) {
    if (bits < 8 || getTag(page, 'photometric') === WHITE_IS_ZERO)
      throw createUnsupportedError('this kind of transparency');
    for (let pixel = 0; 4 * pixel < pixels.length; pixel++) pixels[4 * pixel + 3] = image.data[2 * pixel + 1];
  }
  return pixels;
}

/** Maps 0 to 1 onto 0 to 255, as viewers do. The predictor is that of Adobe's TIFF Technical Note 3. */
function convertFloats(data: Uint8Array, page: TiffPage, isLittleEndian: boolean): Uint8Array {
  const samples = getTag(page, 'samples');
  const rowLength = getTag(page, 'width') * samples;
  const hasPredictor = getTag(page, 'predictor') === FLOAT_PREDICTOR;
  const levels = new Uint8ClampedArray(data.length / 4);
  const sample = new DataView(new ArrayBuffer(4));
  let sum = 0;
  for (let start = 0; start < levels.length; start += rowLength) {
    const row = data.subarray(4 * start, 4 * (start + rowLength));
    if (hasPredictor) for (let index = samples; index < row.length; index++) row[index] += row[index - samples];
    for (let index = 0; index < rowLength; index++) {
      for (let byte = 0; byte < 4; byte++)
        sample.setUint8(byte, row[hasPredictor ? byte * rowLength + index : 4 * index + byte]);
      const value = sample.getFloat32(0, isLittleEndian && !hasPredictor) || 0;
      levels[start + index] = 255 * value;
      sum += Math.abs(value);
    }
  }
  if (sum > MAX_FLOAT_MEAN * levels.length) throw createUnsupportedError('floating-point samples outside 0 to 1');
  return new Uint8Array(levels.buffer);
}

function convertCmyk(inks: Uint8Array, samples: number): Uint8Array {
  const pixels = new Uint8Array((4 * inks.length) / samples);
  for (let source = 0, target = 0; source < inks.length; source += samples, target += 4) {
    const lightness = (255 - inks[source + 3]) * (1 / 255);
    for (let channel = 0; channel < 3; channel++)
      pixels[target + channel] = (255 - inks[source + channel]) * lightness + 0.5;
    pixels[target + 3] = samples > 4 ? inks[source + 4] : 255;
  }
  return pixels;
}
