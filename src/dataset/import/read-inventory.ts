// Classifies files as images, descriptions and tables, and reads as few of them as possible.
import { difference } from 'es-toolkit';
import pMap from 'p-map';
import { splitIntoChunks, sum } from '../../math/arrays.ts';
import type { Inventory } from '../dataset.ts';
import { decodeText, detectEncoding, isUtf8, isWide } from '../decode-text.ts';
import type { EmbeddingFile } from '../embeddings/embeddings.ts';
import { readEmbeddings } from '../embeddings/read-embeddings.ts';
import { detectImageFormat, getFileKind, SIGNATURE_BYTES, UNSUPPORTED_REASONS, type FileKind } from '../file-kinds.ts';
import { LIMITS, validateImageCount } from '../limits.ts';
import { foldCase, getDirectory, getFileName, removeExtension } from '../paths.ts';
import type { FileBytes, ProgressOptions, SkippedFile } from '../record.ts';
import { isBoxList, toPlainText } from './plain-text.ts';
import { appendTables, readTableFiles } from './read-tables.ts';

/** With `maxBytes`, reads only the start of each file. */
export type ReadFiles = (paths: readonly string[], maxBytes?: number) => Promise<FileBytes[]>;

/** The lists to which a reader adds the files that it leaves out. */
export interface FileReport {
  readonly skipped: SkippedFile[];
  readonly unusedFiles: SkippedFile[];
}

const DESCRIPTION_BATCH_SIZE = 250;

/**
 * Adds the files at `paths` to `earlier`. A description replaces the one with the same path.
 * `imageAliases` redirects the new descriptions and tables from an image's original path to its renamed one.
 */
export async function readInventory(
  paths: readonly string[],
  readFiles: ReadFiles,
  earlier: Inventory,
  imageAliases: ReadonlyMap<string, string>,
  { onProgress }: ProgressOptions,
): Promise<Inventory & { readonly addedEmbeddings: readonly EmbeddingFile[] }> {
  const { originalPaths } = earlier;
  const pathsByKind = Map.groupBy(paths.toSorted(), getFileKind);
  const getPaths = (kind: FileKind) => pathsByKind.get(kind) ?? [];
  const addedPaths = new Set(paths);
  const skipped = earlier.skipped.filter(({ path }) => !addedPaths.has(path));
  for (const [kind, reason] of UNSUPPORTED_REASONS) for (const path of getPaths(kind)) skipped.push({ path, reason });

  const detectedImages = await findImagesByContent(getPaths('unnamed'), readFiles);
  const images = [...new Set([...earlier.images, ...originalPaths.keys(), ...getPaths('image'), ...detectedImages])];
  validateImageCount(images.length);
  images.sort();

  const pairs = pairDescriptions(images, getPaths('text'));
  const pairedPaths = new Set(pairs.values());
  const unusedFiles = [
    ...(earlier.unusedFiles ?? []).filter(({ path }) => !addedPaths.has(path)),
    ...[...getPaths('other'), ...difference(getPaths('unnamed'), detectedImages)].map((path) => ({
      path,
      reason: 'It is not an image, a description or a table.',
    })),
  ];
  const texts = await readDescriptions([...pairedPaths], readFiles, { skipped, unusedFiles }, onProgress);
  const descriptions = new Map(earlier.descriptions);
  for (const [image, path] of pairs) {
    const text = texts.get(path);
    if (text) descriptions.set(imageAliases.get(image) ?? image, text);
  }

  const unpairedPaths = getPaths('text').filter((path) => !pairedPaths.has(path));
  const report = { skipped, unusedFiles };
  const addedTables = (await readTableFiles(getPaths('table'), unpairedPaths, images, readFiles, report)).map(
    (table) => (imageAliases.size > 0 ? { ...table, imageAliases } : table),
  );
  const added = await readEmbeddings(getPaths('embeddings'), addedTables, images, readFiles, report);
  const tables = appendTables(earlier.tables, added.tables);
  for (const files of [skipped, unusedFiles]) files.sort((a, b) => (a.path < b.path ? -1 : 1));
  return { images, originalPaths, descriptions, tables, skipped, unusedFiles, addedEmbeddings: added.embeddings };
}

async function findImagesByContent(paths: string[], readFiles: ReadFiles): Promise<string[]> {
  const signatures = paths.length > 0 ? await readFiles(paths, SIGNATURE_BYTES) : [];
  return paths.filter((_, index) => {
    const signature = signatures[index];
    return !('reason' in signature) && detectImageFormat(new Uint8Array(signature));
  });
}

/** By image, its text file: `name.txt` or `name.jpg.txt` in its directory, or for `img_X.jpg`, the only `descr_X.txt`. */
function pairDescriptions(images: readonly string[], textPaths: readonly string[]): Map<string, string> {
  const pairs = new Map<string, string>();
  if (textPaths.length === 0) return pairs;
  const textByStem = new Map(textPaths.map((path) => [removeExtension(path), path]));
  const textsByFoldedStem = Map.groupBy(textPaths, (path) => foldCase(removeExtension(path)));
  const textsByName = Map.groupBy(textPaths, (path) => foldCase(removeExtension(getFileName(path))));
  const imageStems = new Set(images.map(removeExtension));
  const imagesByName = Map.groupBy(images, getFileName);
  // Where `a.jpg` and `A.jpg` both exist, `a.txt` belongs to the first alone.
  const findText = (stem: string) =>
    textByStem.get(stem) ??
    textsByFoldedStem.get(foldCase(stem))?.find((path) => !imageStems.has(removeExtension(path)));

  for (const image of images) {
    const stem = removeExtension(image);
    let textPath = findText(image) ?? findText(stem);
    if (!textPath && /^img_/i.test(getFileName(stem))) {
      const name = `descr_${getFileName(stem).slice(4)}`;
      const candidates = textsByName.get(foldCase(name));
      const isUniquePair = candidates?.length === 1 && imagesByName.get(getFileName(image))?.length === 1;
      textPath = findText(getDirectory(image) + name) ?? (isUniquePair ? candidates[0] : undefined);
    }
    if (textPath) pairs.set(image, textPath);
  }
  return pairs;
}

async function readDescriptions(
  paths: string[],
  readFiles: ReadFiles,
  { skipped, unusedFiles }: FileReport,
  onProgress: ProgressOptions['onProgress'],
): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  // Slicing a file costs as much as reading a small one, so many files are read whole and their size checked afterwards.
  const maxBytes = paths.length <= DESCRIPTION_BATCH_SIZE ? LIMITS.descriptionBytes + 1 : undefined;
  const reason = `The description is over the limit of ${LIMITS.descriptionBytes / 1e6} MB, so its image has no text.`;
  const readBatch = async (batch: string[]) => {
    const files = new Map<string, Uint8Array<ArrayBuffer>>();
    (await readFiles(batch, maxBytes)).forEach((bytes, index) => {
      if ('reason' in bytes) skipped.push(bytes);
      else if (bytes.byteLength > LIMITS.descriptionBytes) skipped.push({ path: batch[index], reason });
      else files.set(batch[index], new Uint8Array(bytes));
    });
    // One description is too short to reveal its code page, so those that are not Unicode are detected together.
    const legacyFiles = new Set([...files.values()].filter((bytes) => !isUtf8(bytes) && !isWide(bytes)));
    const legacyEncoding = detectEncoding(concatenateBytes([...legacyFiles]));
    for (const [path, bytes] of files) {
      const text = decodeText(bytes, legacyFiles.has(bytes) ? legacyEncoding : undefined);
      if (isBoxList(text)) unusedFiles.push({ path, reason: 'It holds box coordinates, not a description.' });
      else texts.set(path, toPlainText(text));
    }
    onProgress?.({ stage: 'Reading descriptions', done: texts.size, total: paths.length });
  };
  await pMap(splitIntoChunks(paths, DESCRIPTION_BATCH_SIZE), readBatch, { concurrency: 2 });
  return texts;
}

function concatenateBytes(parts: Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(sum(parts.map((part) => part.length)));
  parts.reduce((offset, part) => (bytes.set(part, offset), offset + part.length), 0);
  return bytes;
}
