// Judges a large file by its header, so that one which the decoder would refuse is never in memory.
import { detectImageFormat, InvalidImageError } from '../file-kinds.ts';
import { LIMITS, PixelLimitError } from '../limits.ts';
import { readHeader } from './header.ts';
import { getTiffValues, readTiffPage, TIFF_TAGS } from './tiff-pages.ts';

/** Covers the metadata and previews that precede a JPEG's size. */
const HEADER_BYTES = 4_000_000;

/**
 * Returns all of `file`, or only a header that the decoder refuses for the same reason as the whole.
 * A project stores that header as its copy, so the file counts as skipped and never as missing.
 */
export async function readLargeImage(file: Blob): Promise<ArrayBuffer> {
  const start = await file.slice(0, HEADER_BYTES).arrayBuffer();
  const format = detectImageFormat(new Uint8Array(start));
  if (!format) return start;
  try {
    if (format === 'tiff') {
      const page = await readTiffPage(
        async (offset, length) => new DataView(await file.slice(offset, offset + length).arrayBuffer()),
      );
      const [[width], [height]] = [getTiffValues(page, 'width'), getTiffValues(page, 'height')];
      if (width * height > LIMITS.pixels) return createTiffHeader(width, height);
    } else readHeader(new Uint8Array(start));
  } catch (error) {
    if (!(error instanceof InvalidImageError)) throw error;
    // The start of any other format looks truncated.
    if (error instanceof PixelLimitError || format === 'tiff') return start;
  }
  return file.arrayBuffer();
}

/** Little-endian, with one page of two LONG tags. */
function createTiffHeader(width: number, height: number): ArrayBuffer {
  const createEntry = (tag: number, value: number) => [tag, 4, 1, 0, value & 0xffff, value >>> 16];
  const entries = [...createEntry(TIFF_TAGS.width, width), ...createEntry(TIFF_TAGS.height, height)];
  return Uint16Array.of(0x4949, 42, 8, 0, 2, ...entries, 0, 0).buffer;
}
