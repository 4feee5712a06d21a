import { InvalidImageError } from './file-kinds.ts';

export const LIMITS = {
  images: 200_000,
  classes: 1_000,
  pixels: 120_000_000,
  descriptionBytes: 1_000_000,
  /** Parsing a CSV file takes 11 times its size, and the page then gets a copy of the rows. */
  tableBytes: 100_000_000,
  /** A JSON file's syntax tree takes 35 times its size. */
  jsonBytes: 50_000_000,
  /** Of one .npy file, which is read whole. */
  embeddingBytes: 1_000_000_000,
  /** Of all the XML in a workbook, which takes several times the bytes of the same cells as CSV. */
  workbookXmlBytes: 200_000_000,
  /** Levels of nested archives. */
  archiveDepth: 3,
  archiveEntries: 1_000_000,
  /** Of one file in an archive. */
  entryBytes: 1_000_000_000,
  unpackedBytes: 20_000_000_000,
  /** Photos hardly compress, so an archive that expands by more than this factor, beyond `freeUnpackedBytes`, is a ZIP bomb. */
  unpackedRatio: 100,
  freeUnpackedBytes: 200_000_000,
} as const;

/** The input exceeds one of `LIMITS`, which aborts the whole import. */
export class LimitError extends Error {}

export const formatInteger = (count: number): string => count.toLocaleString('en-GB');
export const formatCount = (count: number, singular: string, plural = `${singular}s`): string =>
  `${formatInteger(count)} ${count === 1 ? singular : plural}`;

/** A notice about the images at `paths`, or none if there are none. */
export const formatCountNotice = (message: string, paths: readonly string[]): string[] =>
  paths.length > 0 ? [`${message}: ${formatCount(paths.length, 'image')}, such as ${paths[0]}.`] : [];

export function validateImageCount(count: number): void {
  if (count <= LIMITS.images) return;
  throw new LimitError(
    `There are more than ${formatInteger(LIMITS.images)} images, which is the limit. Choose a part of them.`,
  );
}

export class PixelLimitError extends InvalidImageError {}

export function validatePixelCount(width: number, height: number): void {
  if (width * height <= LIMITS.pixels) return;
  throw new PixelLimitError(
    `At ${formatInteger(width)} × ${formatInteger(height)} it is over the limit of ${LIMITS.pixels / 1e6} megapixels. Save a smaller copy.`,
  );
}
