// Finds the main image of a TIFF or BigTIFF file. Its tags may be anywhere in the file, so they are read by range.
import { DAMAGED, InvalidImageError } from '../file-kinds.ts';

// TIFF 6.0
export const TIFF_TAGS = {
  newSubfileType: 254,
  subfileType: 255,
  width: 256,
  height: 257,
  bits: 258,
  compression: 259,
  photometric: 262,
  stripOffsets: 273,
  orientation: 274,
  samples: 277,
  stripBytes: 279,
  planes: 284,
  predictor: 317,
  tileWidth: 322,
  tileOffsets: 324,
  tileBytes: 325,
  subDirectories: 330,
  inkSet: 332,
  extraSamples: 338,
  sampleFormat: 339,
  colourProfile: 34675,
};

/** The values of its integer tags, by tag number. */
export type TiffPage = Map<number, number[]>;
/** Returns fewer than `length` bytes at the end of the file. */
type ReadRange = (offset: number, length: number) => DataView | Promise<DataView>;

/** By field type: BYTE, SHORT, LONG, UNDEFINED, IFD, LONG8 and IFD8. */
const VALUE_BYTES: Partial<Record<number, number>> = { 1: 1, 3: 2, 4: 4, 7: 1, 13: 4, 16: 8, 18: 8 };
const MAX_SEARCHED_PAGES = 16;
/** Larger values are an editor's own data, such as Photoshop's layers. */
const MAX_VALUE_COUNT = 1_000_000;

export const getTiffValues = (page: TiffPage, name: keyof typeof TIFF_TAGS): number[] =>
  page.get(TIFF_TAGS[name]) ?? [];

export const isThumbnail = (page: TiffPage): boolean =>
  getTiffValues(page, 'newSubfileType')[0] % 2 === 1 || getTiffValues(page, 'subfileType')[0] === 2;

/** The first page that is not a thumbnail, or else the first. */
export async function readTiffPage(readRange: ReadRange): Promise<TiffPage> {
  const pages: TiffPage[] = [];
  try {
    for await (const page of readPages(readRange)) {
      if (!page.has(TIFF_TAGS.width)) continue;
      if (!isThumbnail(page)) return page;
      pages.push(page);
    }
  } catch (error) {
    throw error instanceof RangeError ? new InvalidImageError(DAMAGED) : error;
  }
  if (pages.length === 0) throw new InvalidImageError(DAMAGED);
  return pages[0];
}

async function* readPages(readRange: ReadRange): AsyncGenerator<TiffPage> {
  const header = await readRange(0, 16);
  const isLittleEndian = header.getUint8(0) === 0x49;
  const readInteger = (view: DataView, offset: number, byteCount: number) => {
    let value = 0;
    for (let index = 0; index < byteCount; index++)
      value = 256 * value + view.getUint8(offset + (isLittleEndian ? byteCount - 1 - index : index));
    return value;
  };
  const [countBytes, wordBytes] = readInteger(header, 2, 2) === 43 ? [8, 8] : [2, 4];
  const entryBytes = 4 + 2 * wordBytes;

  let pageOffset = readInteger(header, wordBytes, wordBytes);
  for (let pageIndex = 0; pageOffset > 0 && pageIndex < MAX_SEARCHED_PAGES; pageIndex++) {
    const entryCount = Math.min(0xffff, readInteger(await readRange(pageOffset, countBytes), 0, countBytes));
    const entries = await readRange(pageOffset + countBytes, entryCount * entryBytes + wordBytes);
    const page: TiffPage = new Map();
    for (let offset = 0; offset < entryCount * entryBytes; offset += entryBytes) {
      const tag = readInteger(entries, offset, 2);
      const size = VALUE_BYTES[readInteger(entries, offset + 2, 2)];
      const length = readInteger(entries, offset + 4, wordBytes);
      // Other tags past 532 are metadata, which may be damaged without harm to the pixels.
      if (!size || length > MAX_VALUE_COUNT || (tag > 532 && tag !== TIFF_TAGS.colourProfile)) continue;
      const valueOffset = offset + 4 + wordBytes;
      const [view, start] =
        size * length <= wordBytes
          ? [entries, valueOffset]
          : [await readRange(readInteger(entries, valueOffset, wordBytes), size * length), 0];
      page.set(
        tag,
        Array.from({ length }, (_, index) => readInteger(view, start + size * index, size)),
      );
    }
    yield page;
    pageOffset = readInteger(entries, entryCount * entryBytes, wordBytes);
  }
}
