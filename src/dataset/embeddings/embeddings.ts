// Vectors that the user's own model computed for the images.
import { getRow, type Matrix, stackRows } from '../../math/matrix.ts';
import { getFileName } from '../paths.ts';

/** One .npy file. */
export interface EmbeddingFile {
  readonly path: string;
  /** Files of one model, such as one for each split or batch, share the path of the first as their name. */
  readonly name: string;
  /** The image of each row of `vectors`. Empty where the row names none of the dataset's. */
  readonly images: readonly string[];
  readonly vectors: Matrix;
}

export const listEmbeddingNames = (files: readonly EmbeddingFile[] = []): string[] => [
  ...new Set(files.map(({ name }) => name)),
];

/**
 * Appends `added` to `earlier`. A file continues another that has its path, or its file name and none of its images,
 * if their dimensions are equal. A file with no row left in use, or of another model under the same path, is dropped.
 */
export function mergeEmbeddingFiles(earlier: readonly EmbeddingFile[], added: readonly EmbeddingFile[]) {
  return added.reduce((files, file) => {
    const images = new Set(file.images).add('');
    const hasSameWidth = ({ vectors }: EmbeddingFile) => vectors.cols === file.vectors.cols;
    const isOtherShard = ({ path, name }: EmbeddingFile) =>
      getFileName(path) === getFileName(file.path) &&
      files.every((other) => other.name !== name || other.images.every((image) => !image || !images.has(image)));
    const candidates = files.filter(hasSameWidth);
    const name = (candidates.find(({ path }) => path === file.path) ?? candidates.find(isOtherShard) ?? file).name;
    const isReplaced = (other: EmbeddingFile) =>
      other.name === name && (!hasSameWidth(other) || other.images.every((image) => images.has(image)));
    return [...files.filter((other) => !isReplaced(other)), { ...file, name }];
  }, earlier);
}

const rowIndexesByFile = new WeakMap<EmbeddingFile, Map<string, number>>();

/** The row of the image at `path` in the last of `files` that has one. */
export function findEmbedding(files: readonly EmbeddingFile[], path: string): Float32Array | undefined {
  for (const file of files.toReversed()) {
    const rowIndexes = rowIndexesByFile.get(file) ?? new Map(file.images.map((image, rowIndex) => [image, rowIndex]));
    rowIndexesByFile.set(file, rowIndexes);
    const rowIndex = rowIndexes.get(path);
    if (rowIndex !== undefined) return getRow(file.vectors, rowIndex);
  }
  return undefined;
}

/** Copies of `files` with only the rows of the images at `paths`, which are cheap to send to a worker. */
export function selectImageEmbeddings(files: readonly EmbeddingFile[], paths: readonly string[]): EmbeddingFile[] {
  return files.flatMap((file) => {
    const images = paths.filter((path) => findEmbedding([file], path));
    return images.length > 0
      ? { ...file, images, vectors: stackRows(images.map((path) => findEmbedding([file], path)!)) }
      : [];
  });
}
