// Reads an image file's metadata, without decoding any pixel.
import { unzlibSync } from 'fflate';
import { imageDimensionsFromData } from 'image-dimensions';
import { DAMAGED, detectImageFormat, type ImageFormat, InvalidImageError } from '../file-kinds.ts';
import { validatePixelCount } from '../limits.ts';

/** The bytes of an ICC profile, or the colour space that a HEIC or AVIF file names without one. */
export type ColourProfile = Uint8Array | 'display-p3';

export interface Header {
  readonly width: number;
  readonly height: number;
  readonly format: ImageFormat;
  readonly storedGrey: boolean;
  /** May be a view of the file's bytes, which `stripExif` moves. */
  readonly colourProfile?: ColourProfile;
  /** For a JPEG, PNG or WebP that is not upright: its orientation, and the byte range of its EXIF block. */
  readonly exif?: { readonly orientation: number; readonly start: number; readonly end: number };
}

type HeaderFields = Partial<Omit<Header, 'format'>>;

const ORIENTATION_TAG = 0x0112;
/** Only lookup tables, which are not used, make a profile larger. */
const MAX_PROFILE_BYTES = 65_536;

/** Throws `InvalidImageError` if the file is not an image, is damaged or is too large. A TIFF's size is left at 0. */
export function readHeader(bytes: Uint8Array): Header {
  if (bytes.length === 0) throw new InvalidImageError('The file is empty.');
  const format = detectImageFormat(bytes);
  if (!format) throw new InvalidImageError('Its content is not a JPEG, PNG, GIF, BMP, WebP, AVIF, TIFF or HEIC image.');
  const header = { format, width: 0, height: 0, storedGrey: false };
  try {
    Object.assign(header, HEADER_READERS[format](new DataView(bytes.buffer, bytes.byteOffset, bytes.length), bytes));
  } catch (error) {
    throw error instanceof RangeError ? new InvalidImageError(DAMAGED) : error;
  }
  if (format !== 'tiff' && !(header.width > 0 && header.height > 0)) throw new InvalidImageError(DAMAGED);
  validatePixelCount(header.width, header.height);
  return header;
}

const HEADER_READERS: Record<ImageFormat, (view: DataView, bytes: Uint8Array) => HeaderFields | undefined> = {
  jpeg: readJpeg,
  png: readPng,
  webp: (view, bytes) => ({ ...imageDimensionsFromData(bytes), ...readWebpChunks(view, bytes) }),
  gif: (_, bytes) => imageDimensionsFromData(bytes),
  avif: readHeif,
  heic: readHeif,
  tiff: () => undefined,
  bmp: (view) =>
    view.getUint32(14, true) === 12
      ? { width: view.getUint16(18, true), height: view.getUint16(20, true) }
      : { width: view.getInt32(18, true), height: Math.abs(view.getInt32(22, true)) },
};

export const readFourCc = (view: DataView, offset: number) =>
  String.fromCharCode(
    view.getUint8(offset),
    view.getUint8(offset + 1),
    view.getUint8(offset + 2),
    view.getUint8(offset + 3),
  );

/** ITU-T T.81, annex B. */
function readJpeg(view: DataView, bytes: Uint8Array): HeaderFields {
  let frame: HeaderFields | undefined;
  let exif: Header['exif'];
  let colourProfile: Uint8Array | undefined;
  for (let offset = 2; ;) {
    while (view.getUint8(offset) !== 0xff || [0, 0xff].includes(view.getUint8(offset + 1))) offset++;
    const marker = view.getUint8(offset + 1);
    const end = offset + 2 + view.getUint16(offset + 2);
    if (marker === 0xe1 && readFourCc(view, offset + 4) === 'Exif') exif ??= readExif(view, offset + 10, offset, end);
    // A profile that needs a second segment is over MAX_PROFILE_BYTES.
    if (marker === 0xe2 && readFourCc(view, offset + 4) === 'ICC_') colourProfile ??= bytes.subarray(offset + 18, end);
    if (marker >= 0xc0 && marker <= 0xcf && ![0xc4, 0xc8, 0xcc].includes(marker)) {
      if (marker > 0xc2 || view.getUint8(offset + 4) !== 8) {
        throw new InvalidImageError(
          'Browsers cannot read arithmetic-coded, lossless or 12-bit JPEG. Save it as an ordinary JPEG.',
        );
      }
      frame = {
        height: view.getUint16(offset + 5),
        width: view.getUint16(offset + 7),
        storedGrey: bytes[offset + 9] === 1,
      };
      validatePixelCount(view.getUint16(offset + 7), view.getUint16(offset + 5));
    }
    offset = end;
    if (marker !== 0xda) continue;
    // Some browsers fill the rest of a truncated file with grey, so its end marker must be there.
    for (let index = bytes.length - 2; index >= offset; index--) {
      if (bytes[index] === 0xff && bytes[index + 1] === 0xd9) return { ...frame, exif, colourProfile };
    }
    throw new InvalidImageError(DAMAGED);
  }
}

function readPng(view: DataView, bytes: Uint8Array): HeaderFields {
  const size = { width: view.getUint32(16), height: view.getUint32(20) };
  validatePixelCount(size.width, size.height);
  let exif: Header['exif'];
  let colourProfile: Uint8Array | undefined;
  for (let offset = 8, name; (name = readFourCc(view, offset + 4)) !== 'IEND';) {
    const end = offset + 12 + view.getUint32(offset);
    if (name === 'eXIf') exif = readExif(view, offset + 8, offset, end);
    if (name === 'iCCP') colourProfile ??= inflateProfile(bytes.subarray(bytes.indexOf(0, offset + 8) + 2, end - 4));
    offset = end;
  }
  return { ...size, storedGrey: (view.getUint8(25) & 2) === 0, exif, colourProfile };
}

/** A damaged profile harms no pixel, so it counts as absent. */
function inflateProfile(compressed: Uint8Array): Uint8Array | undefined {
  try {
    return unzlibSync(compressed, { out: new Uint8Array(MAX_PROFILE_BYTES) });
  } catch {
    return undefined;
  }
}

function readWebpChunks(view: DataView, bytes: Uint8Array): HeaderFields {
  const end = 8 + view.getUint32(4, true);
  if (end > view.byteLength + 1) throw new InvalidImageError(DAMAGED);
  let exif: Header['exif'];
  let colourProfile: Uint8Array | undefined;
  for (let offset = 12; offset + 8 <= end;) {
    const nextOffset = offset + 8 + 2 * Math.ceil(view.getUint32(offset + 4, true) / 2);
    const name = readFourCc(view, offset);
    if (name === 'ICCP') colourProfile = bytes.subarray(offset + 8, nextOffset);
    if (name === 'EXIF')
      exif ??= readExif(view, offset + (readFourCc(view, offset + 8) === 'Exif' ? 14 : 8), offset, nextOffset);
    offset = nextOffset;
  }
  return { exif, colourProfile };
}

/** A broken EXIF block is common and harms no pixel, so it counts as upright. */
function readExif(view: DataView, tiffOffset: number, start: number, end: number): Header['exif'] {
  const limit = Math.min(end, view.byteLength);
  if (tiffOffset + 8 > limit) return undefined;
  const isLittleEndian = view.getUint8(tiffOffset) === 0x49;
  const directory = tiffOffset + view.getUint32(tiffOffset + 4, isLittleEndian);
  const entryCount = directory + 2 <= limit ? view.getUint16(directory, isLittleEndian) : 0;
  for (let offset = directory + 2; offset < directory + 2 + 12 * entryCount && offset + 12 <= limit; offset += 12) {
    if (view.getUint16(offset, isLittleEndian) !== ORIENTATION_TAG) continue;
    const orientation = view.getUint16(offset + 8, isLittleEndian);
    return orientation >= 2 && orientation <= 8 ? { orientation, start, end: limit } : undefined;
  }
  return undefined;
}

/** libheif decodes what there is of a truncated file, so its boxes must fit (ISO 14496-12, 4.2). */
function readHeif(view: DataView, bytes: Uint8Array): HeaderFields {
  let colourProfile: ColourProfile | undefined;
  for (let offset = 0; offset + 16 <= bytes.length;) {
    const size = view.getUint32(offset);
    const name = readFourCc(view, offset + 4);
    if (name === 'meta') colourProfile = findHeifProfile(view, bytes, offset, Math.min(offset + size, bytes.length));
    offset += size === 1 ? Math.max(16, Number(view.getBigUint64(offset + 8))) : size || bytes.length - offset;
    // Phones append data of their own that is no box.
    if (offset > bytes.length && ['meta', 'mdat'].includes(name)) throw new InvalidImageError(DAMAGED);
  }
  return { ...imageDimensionsFromData(bytes), storedGrey: isMonochrome(view), colourProfile };
}

/** The first `colr` box that names a colour space (ISO 14496-12, 12.1.5). Primaries 12 are those of Display P3. */
function findHeifProfile(view: DataView, bytes: Uint8Array, start: number, end: number): ColourProfile | undefined {
  for (let offset = start + 8; offset + 12 <= end; offset++) {
    if (bytes[offset] !== 0x63 || readFourCc(view, offset) !== 'colr') continue;
    const type = readFourCc(view, offset + 4);
    if (type === 'prof' || type === 'rICC') return bytes.subarray(offset + 8, offset - 4 + view.getUint32(offset - 4));
    if (type === 'nclx' && view.getUint16(offset + 8) === 12) return 'display-p3';
  }
  return undefined;
}

/** Every codec configuration of an AVIF or HEIC file is without chroma. They are in its first few kilobytes. */
function isMonochrome(view: DataView): boolean {
  const monochromeFlags: boolean[] = [];
  for (let offset = 0; offset < Math.min(8192, view.byteLength - 21); offset++) {
    const name = readFourCc(view, offset);
    if (name === 'av1C') monochromeFlags.push((view.getUint8(offset + 6) & 0x10) !== 0);
    if (name === 'hvcC') monochromeFlags.push((view.getUint8(offset + 20) & 3) === 0);
  }
  return monochromeFlags.length > 0 && monochromeFlags.every(Boolean);
}

/** Browsers disagree on which formats they turn upright, so they never see the EXIF block. May change `bytes`. */
export function stripExif(bytes: Uint8Array<ArrayBuffer>, { format, exif }: Header): Uint8Array<ArrayBuffer> {
  if (!exif) return bytes;
  // RIFF counts the file's length, so there the chunk stays, under a name that readers skip.
  if (format === 'webp') return bytes.fill(0x58, exif.start, exif.start + 4);
  return bytes.copyWithin(exif.start, exif.end).subarray(0, bytes.length - (exif.end - exif.start));
}
