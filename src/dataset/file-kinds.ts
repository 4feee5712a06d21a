import { getExtension } from './paths.ts';

const EXTENSIONS = {
  image: 'jpg jpeg jpe jfif pjpeg png apng gif bmp webp avif tif tiff heic heif hif',
  otherImage: 'svg psd ai eps ico jxl jp2 tga pgm ppm pbm exr dng cr2 cr3 nef arw raf orf rw2',
  text: 'txt',
  table: 'csv tsv tab xlsx xlsm json jsonl ndjson',
  otherTable: 'xls xlsb ods numbers parquet',
  embeddings: 'npy',
  otherEmbeddings: 'npz',
  archive: 'zip tar tgz',
  otherArchive: 'rar 7z bz2 xz zst',
};

/** `unnamed` has no extension, so only its content identifies it. */
export type FileKind = keyof typeof EXTENSIONS | 'junk' | 'unnamed' | 'other';

const KINDS = new Map(
  Object.entries(EXTENSIONS).flatMap(([kind, extensions]) =>
    extensions.split(' ').map((extension) => [extension, kind as FileKind]),
  ),
);

/** Metadata files of operating systems, editors and version control. */
const JUNK =
  /(^|\/)((__MACOSX|@eaDir|\$RECYCLE\.BIN|\.(git|svn|cache|thumbnails|ipynb_checkpoints|AppleDouble|Trash[^/]*))\/|(\._[^/]*|~\$[^/]*|\.~lock[^/]*|\.DS_Store|Thumbs\.db|desktop\.ini)$)/i;

export const UNSUPPORTED_REASONS = new Map<FileKind, string>([
  ['otherImage', 'This image format is not supported. Save it as JPEG or PNG.'],
  ['otherTable', 'This table format is not supported. Save it as .xlsx or .csv.'],
  ['otherEmbeddings', 'Embeddings are read from a .npy file. Save the array with numpy.save.'],
  ['otherArchive', 'This archive format is not supported. Unpack it, or pack it as .zip or .tar.gz.'],
]);

export const UNREADABLE_REASON =
  'The file could not be read. It may have been moved, changed or deleted since it was chosen.';

/** Whether a decoder's `error` is a failed allocation, which says nothing about the file. */
export const isOutOfMemoryError = (error: unknown) => /alloc|memory/i.test(String(error));

export function getFileKind(path: string): FileKind {
  if (JUNK.test(path)) return 'junk';
  if (/\.tar\.gz$/i.test(path)) return 'archive';
  const extension = getExtension(path);
  return KINDS.get(extension) ?? (/^[a-z][a-z\d]{0,4}$/.test(extension) ? 'other' : 'unnamed');
}

export const DAMAGED = 'The image is damaged or cut short. Copy or save it again.';

/** The file's bytes are not a usable image, so decoding them again cannot succeed. */
export class InvalidImageError extends Error {
  override name = 'InvalidImageError';
}

const SIGNATURES = {
  jpeg: /^\xff\xd8\xff/,
  png: /^\x89PNG/,
  gif: /^GIF8[79]a/,
  bmp: /^BM.{12}.\0\0\0/s,
  webp: /^RIFF.{4}WEBP/s,
  tiff: /^(II[*+]\0|MM\0[*+])/,
  avif: /^.{4}ftyp(.{4})*?avi[fs]/s,
  heic: /^.{4}ftyp(he[iv][cxms]|m[is]f1)/s,
};

export type ImageFormat = keyof typeof SIGNATURES;
export const SIGNATURE_BYTES = 32;
const FORMATS = Object.keys(SIGNATURES) as ImageFormat[];

/** Detects the format from the first bytes, because extensions are often wrong. */
export function detectImageFormat(bytes: Uint8Array): ImageFormat | undefined {
  const signature = String.fromCharCode(...bytes.subarray(0, SIGNATURE_BYTES));
  return FORMATS.find((format) => SIGNATURES[format].test(signature));
}
