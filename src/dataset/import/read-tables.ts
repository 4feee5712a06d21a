// The tables of an import: table files, text files that are tables, and a JSON file beside each image.
import { isEqual } from 'es-toolkit';
import pMap from 'p-map';
import { splitIntoChunks } from '../../math/arrays.ts';
import { decodeText } from '../decode-text.ts';
import { LIMITS } from '../limits.ts';
import { foldCase, getDirectory, getExtension, getFileName, removeExtension } from '../paths.ts';
import { CLASS_LIST_NAME } from '../tables/derived-labels.ts';
import { PREDICTION_NAME } from '../tables/exported-columns.ts';
import { guessImageColumns } from '../tables/guess-image-columns.ts';
import { parseJsonRecord } from '../tables/json.ts';
import { removeExcludedRows } from '../tables/manifest.ts';
import { getImageMatcher } from '../tables/match-images.ts';
import { readTables, readTextTable } from '../tables/read-table.ts';
import type { Table } from '../tables/table.ts';
import { findFreePath } from './path-collisions.ts';
import { isBoxList } from './plain-text.ts';
import type { FileReport, ReadFiles } from './read-inventory.ts';

/** A directory with more unpaired text files has one for each image, such as its link, and they are not read. */
const MAX_TEXT_TABLES_PER_DIRECTORY = 20;
const SIDECAR_BATCH_SIZE = 20;
/** Labelling tools embed the whole image in a field. */
const MAX_SIDECAR_BYTES = 20_000_000;
const MAX_SIDECAR_FIELD_LENGTH = 10_000;
const PREDICTIONS_NOTICE =
  'Predictions never become labels. “Open predictions”, on the Runs screen, makes a run of them.';
const ASSEMBLED_TABLE_PATH = 'image-metadata.jsonl';

/** `textPaths` are the text files that describe no image. */
export async function readTableFiles(
  paths: readonly string[],
  textPaths: readonly string[],
  images: readonly string[],
  readFiles: ReadFiles,
  report: FileReport,
): Promise<Table[]> {
  const imageBySidecar = findSidecars(paths, images);
  const tablePaths = paths.filter((path) => !imageBySidecar.has(path));
  const textCandidates = [...Map.groupBy(textPaths, getDirectory).values()].filter(
    ({ length }) => length <= MAX_TEXT_TABLES_PER_DIRECTORY,
  );
  const readTableFile = async (path: string) => {
    const [bytes] = await readFiles([path], LIMITS.tableBytes + 1);
    const isText = getExtension(path) === 'txt';
    try {
      if ('reason' in bytes) throw new Error(bytes.reason);
      const tables = await readTables(path, new Uint8Array(bytes), getImageMatcher(images));
      if (tables.length === 0) report.unusedFiles.push({ path, reason: 'It holds no records.' });
      if (tables.some(hasUnmarkedPredictions)) {
        report.skipped.push({ path, reason: PREDICTIONS_NOTICE });
        return [];
      }
      return tables
        .filter((table) => !isText || isTextTable(table, images))
        .map(removeExcludedRows)
        .map(addPredictionsNotice);
    } catch (error) {
      // A text file that is no table is not at fault.
      if (!isText || 'reason' in bytes || bytes.byteLength > LIMITS.tableBytes)
        report.skipped.push({ path, reason: (error as Error).message });
      return [];
    }
  };
  const tables = (await pMap([...tablePaths, ...textCandidates.flat()], readTableFile, { concurrency: 4 })).flat();
  const reportedPaths = new Set([...tables, ...report.skipped].map(({ path }) => path));
  for (const path of textPaths)
    if (!reportedPaths.has(path))
      report.unusedFiles.push({ path, reason: 'No image has its name, and it is not a table of images.' });
  return [...tables, ...(await assembleSidecars(imageBySidecar, images, readFiles, report))];
}

const hasPredictionColumn = ({ columns }: Table) => columns.some((name) => PREDICTION_NAME.test(name));

/** Only the file's name says that it holds predictions, so their column could be mistaken for labels. */
function hasUnmarkedPredictions(table: Table): boolean {
  return /(^|[^a-z])pred(iction)?s([^a-z]|$)/i.test(getFileName(table.path)) && !hasPredictionColumn(table);
}

function addPredictionsNotice(table: Table): Table {
  return hasPredictionColumn(table) ? { ...table, notices: [...(table.notices ?? []), PREDICTIONS_NOTICE] } : table;
}

function isTextTable(table: Table, images: readonly string[]): boolean {
  if (table.rows.slice(0, 10).every((row) => isBoxList(row.join(' ')) && !/\p{L}/u.test(row[0]))) return false;
  const { matchCount } = guessImageColumns(table, images);
  return matchCount >= Math.min(2, images.length) || CLASS_LIST_NAME.test(getFileName(table.path));
}

/** By path, the image of each `name.json` or `name.jpg.json`, which crawlers and labelling tools write. */
function findSidecars(paths: readonly string[], images: readonly string[]): Map<string, string> {
  const jsonPaths = paths.filter((path) => getExtension(path) === 'json');
  if (jsonPaths.length === 0) return new Map();
  const imageByStem = new Map(images.flatMap((path) => [path, removeExtension(path)].map((stem) => [stem, path])));
  return new Map(
    jsonPaths.flatMap((path) => {
      const image = imageByStem.get(removeExtension(path));
      return image ? [[path, image]] : [];
    }),
  );
}

async function assembleSidecars(
  imageBySidecar: ReadonlyMap<string, string>,
  images: readonly string[],
  readFiles: ReadFiles,
  { skipped }: FileReport,
): Promise<Table[]> {
  const readBatch = async (batch: string[]) =>
    (await readFiles(batch, MAX_SIDECAR_BYTES + 1)).flatMap((bytes, index) => {
      try {
        if ('reason' in bytes) throw new Error(bytes.reason);
        if (bytes.byteLength > MAX_SIDECAR_BYTES)
          throw new Error(`It is over the limit of ${MAX_SIDECAR_BYTES / 1e6} MB.`);
        const fields = [...parseJsonRecord(decodeText(new Uint8Array(bytes)))].filter(
          ([name, value]) => name !== 'image' && value.length <= MAX_SIDECAR_FIELD_LENGTH,
        );
        return JSON.stringify({ image: imageBySidecar.get(batch[index]), ...Object.fromEntries(fields) });
      } catch (error) {
        skipped.push({ path: batch[index], reason: (error as Error).message });
        return [];
      }
    });
  const batches = splitIntoChunks([...imageBySidecar.keys()], SIDECAR_BATCH_SIZE);
  const lines = (await pMap(batches, readBatch, { concurrency: 2 })).flat();
  if (lines.length === 0) return [];
  const bytes = new TextEncoder().encode(lines.join('\n'));
  return [{ ...readTextTable(ASSEMBLED_TABLE_PATH, bytes, getImageMatcher(images)), isAssembled: true }];
}

/** Keeps every earlier table at its index. An added file whose path is taken gets a free one, unless it is a copy. */
export function appendTables(earlier: readonly Table[], added: readonly Table[]): Table[] {
  const usedStems = new Set([...earlier, ...added].map(({ path }) => foldCase(removeExtension(path))));
  const isCopy = (table: Table) =>
    earlier.some(
      ({ path, bytes, imageAliases }) =>
        getDirectory(path) === getDirectory(table.path) &&
        isEqual(bytes, table.bytes) &&
        isEqual(imageAliases, table.imageAliases),
    );
  const getFreePath = (path: string) =>
    earlier.some((table) => table.path === path) ? findFreePath(path, usedStems) : path;
  return [
    ...earlier,
    ...added.filter((table) => !isCopy(table)).map((table) => ({ ...table, path: getFreePath(table.path) })),
  ];
}
