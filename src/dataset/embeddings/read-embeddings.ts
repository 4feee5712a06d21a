// The embeddings of an import: each .npy file that has an index.csv beside it.
import type { FileReport, ReadFiles } from '../import/read-inventory.ts';
import { formatCount, LIMITS } from '../limits.ts';
import { foldCase, getDirectory, getFileName } from '../paths.ts';
import { matchColumn } from '../tables/match-images.ts';
import type { Table } from '../tables/table.ts';
import type { EmbeddingFile } from './embeddings.ts';
import { parseNpy } from './npy.ts';

/** The header that "Save as .npy" writes, whose labels and splits are those of a run, or one with paths alone. */
const PLAIN_INDEX_HEADER = /^(row,path,label,split,(.*,)?record|((row|index|column 1),)?path)$/i;

const isIndexPath = (path: string) => foldCase(getFileName(path)) === 'index.csv';
const findPathColumn = ({ columns }: Table) => columns.find((name) => foldCase(name) === 'path');

async function readEmbeddingFile(path: string, index: Table, images: readonly string[], readFiles: ReadFiles) {
  const [bytes] = await readFiles([path], LIMITS.embeddingBytes + 1);
  if ('reason' in bytes) throw new Error(bytes.reason);
  if (bytes.byteLength > LIMITS.embeddingBytes)
    throw new Error(`It is over the limit of ${LIMITS.embeddingBytes / 1e9} GB. Use float16 or fewer dimensions.`);
  const vectors = parseNpy(bytes);
  if (vectors.rows !== index.rows.length)
    throw new Error(
      `It has ${formatCount(vectors.rows, 'row')}, but ${index.path} has ${formatCount(index.rows.length, 'path')}.`,
    );
  if (!images.some(Boolean))
    throw new Error(`No path in ${index.path} names one of these images. Make them relative to the chosen folder.`);
  return { path, name: path, images, vectors };
}

/**
 * Returns the files among `paths` that are embeddings, and `tables` without those that only describe them.
 * Throws if an index has no usable array, because a run would then pass for one on the user's model.
 */
export async function readEmbeddings(
  paths: readonly string[],
  tables: readonly Table[],
  images: readonly string[],
  readFiles: ReadFiles,
  { skipped, unusedFiles }: FileReport,
) {
  const embeddings: EmbeddingFile[] = [];
  const auxiliaryTables = new Set<Table>();
  for (const [directory, arrayPaths] of Map.groupBy(paths, getDirectory)) {
    const isOwnIndex = ({ path }: { path: string }) => getDirectory(path) === directory && isIndexPath(path);
    const [index, unreadIndex] = [tables.find(isOwnIndex), skipped.find(isOwnIndex)];
    if (!index && unreadIndex)
      throw new Error(`The embeddings in ${arrayPaths[0]} cannot be read. ${unreadIndex.path}: ${unreadIndex.reason}`);
    const pathColumn = index && findPathColumn(index);
    if (!index || !pathColumn) {
      const reason = 'Embeddings need an index.csv beside them, whose “path” column names the image of each row.';
      // An array for each image is a mask or a depth map.
      const isSidecar = !index && arrayPaths.length > images.length / 2;
      for (const path of arrayPaths) (isSidecar ? unusedFiles : skipped).push({ path, reason });
      continue;
    }
    const rowImages = matchColumn(index, pathColumn, images).map((match) => match.images.at(0) ?? '');
    const failures: typeof skipped = [];
    for (const path of arrayPaths) {
      await readEmbeddingFile(path, index, rowImages, readFiles).then(
        (file) => embeddings.push(file),
        (error: Error) => failures.push({ path, reason: error.message }),
      );
    }
    if (failures.length === arrayPaths.length)
      throw new Error(`The embeddings in ${failures[0].path} cannot be read. ${failures[0].reason}`);
    skipped.push(...failures);
    if (PLAIN_INDEX_HEADER.test(index.columns.join())) auxiliaryTables.add(index);
    for (const table of tables) if (table.path === `${directory}columns.json`) auxiliaryTables.add(table);
  }
  return { embeddings, tables: tables.filter((table) => !auxiliaryTables.has(table)) };
}
