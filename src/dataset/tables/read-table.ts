import { argMax } from '../../math/arrays.ts';
import { decodeText, detectEncoding } from '../decode-text.ts';
import { getFileKind } from '../file-kinds.ts';
import { LIMITS } from '../limits.ts';
import { getExtension } from '../paths.ts';
import { getNameHints, makeNamesUnique } from './column-names.ts';
import { parseCsv } from './csv.ts';
import { parseJson, parseJsonLines } from './json.ts';
import type { ImageMatcher } from './match-images.ts';
import type { Table } from './table.ts';

interface Grid {
  /** Present where the format names the columns apart from the rows. */
  readonly names?: string[];
  /** A workbook's rows and cells may have holes. */
  readonly records: readonly (readonly string[])[];
}

const MAX_HEADER_SEARCH_ROWS = 30;
/** A workbook's cell that lies beyond this many empty columns is not part of the table. */
const MAX_COLUMN_GAP = 50;

/** Returns one table for each sheet that has rows. Throws, with the reason, if the file cannot be read. */
export async function readTables(path: string, bytes: Uint8Array, matchImages: ImageMatcher): Promise<Table[]> {
  const maxBytes = getExtension(path).includes('json') ? LIMITS.jsonBytes : LIMITS.tableBytes;
  if (bytes.length > maxBytes) {
    throw new Error(`The table is over the limit of ${maxBytes / 1e6} MB. Remove rows or columns.`);
  }
  const sheets = getExtension(path).startsWith('xls') && (await (await import('./excel.ts')).parseExcel(bytes));
  const tables = (
    sheets
      ? sheets.map(({ sheet, records }): Table => ({
          path,
          bytes,
          format: 'excel',
          sheet,
          ...extractRows({ records: cropSheet(records) }, path, matchImages),
        }))
      : [readTextTable(path, bytes, matchImages)]
  ).filter(({ rows }) => rows.length > 0);
  if (tables.length === 0 && getExtension(path) !== 'json') throw new Error('The table has no rows. Export it again.');
  return tables;
}

export function readTextTable(
  path: string,
  bytes: Uint8Array,
  matchImages: ImageMatcher,
  encoding = detectEncoding(bytes),
): Table {
  const text = decodeText(bytes, encoding);
  const extension = getExtension(path);
  const notices: string[] = [];
  const damageOffset = text.indexOf('\ufffd');
  if (damageOffset >= 0) {
    const line = text.slice(0, damageOffset).split('\n').length;
    notices.push(`Line ${line} has a damaged character, or its encoding is not ${encoding}.`);
  }
  if (!extension.includes('json') || !text.trim()) {
    const { records, unclosedRowIndex } = parseCsv(text);
    if (unclosedRowIndex !== undefined)
      notices.push(`Row ${unclosedRowIndex + 1} has a quotation mark that is not closed. It was read as text.`);
    return { path, bytes, format: 'csv', encoding, notices, ...extractRows({ records }, path, matchImages) };
  }
  // JSON and JSON Lines are often saved with each other's extension.
  const isJsonLines =
    /^\s*(?:\/\/.*\s+)?([{[]).*[}\]]\s*[\r\n]\s*\1/.test(text) || (extension !== 'json' && /^\s*\{.*\}\s*$/.test(text));
  const { classNames, ...grid } = isJsonLines ? parseJsonLines(text) : parseJson(text);
  const format = isJsonLines ? 'json-lines' : 'json';
  return { path, bytes, format, encoding, notices, classNames, ...extractRows(grid, path, matchImages) };
}

/** Gives all rows the width of the table. The cost follows the cells that exist. */
function cropSheet(records: Grid['records']): string[][] {
  const filledColumns = new Set<number>();
  records.forEach((row) => row.forEach((cell, columnIndex) => cell && filledColumns.add(columnIndex)));
  const width = [...filledColumns]
    .sort((a, b) => a - b)
    .reduce((end, columnIndex) => (end === 0 || columnIndex - end < MAX_COLUMN_GAP ? columnIndex + 1 : end), 0);
  return records.map((row) => Array.from({ length: width }, (_, columnIndex) => row[columnIndex] ?? ''));
}

const isColumnName = (cell: string) => getNameHints(cell).size > 0 && !/\d{2}/.test(cell);

/** Trims the cells, and separates the header from the data rows. */
function extractRows({ names, records }: Grid, path: string, matchImages: ImageMatcher) {
  const isImageCell = (cell: string) =>
    getFileKind(cell) === 'image' || (!isColumnName(cell) && matchImages(cell, { path }).images.length > 0);
  const allRows = records.map((row) => row.map((cell) => cell.replace(/^[\s\u200b]+/, '').trimEnd()));
  const filledPositions: number[] = [];
  allRows.forEach((row, position) => row.some(Boolean) && filledPositions.push(position));
  // Excel's `sep=;` line is neither a header nor a row.
  if (/^sep=/.test(allRows[0]?.[0] ?? '')) filledPositions.shift();
  const headerPosition = names
    ? undefined
    : findHeaderPosition(allRows, filledPositions.slice(0, MAX_HEADER_SEARCH_ROWS), isImageCell);
  const positions = filledPositions.filter((position) => position > (headerPosition ?? -1));
  const rows = positions.map((position) => allRows[position]);
  const header =
    names ??
    allRows[headerPosition ?? -1] ??
    Array<string>(rows.reduce((maxLength, row) => Math.max(maxLength, row.length), 0)).fill('');
  return { columns: makeNamesUnique(header), rows, positions, headerPosition };
}

/** Of the rows above the first that names an image, selects the one that is most like a header and least like a title. */
function findHeaderPosition(
  rows: string[][],
  positions: number[],
  isImageCell: (cell: string) => boolean,
): number | undefined {
  const firstDataIndex = positions.findIndex((position) => rows[position].some(isImageCell));
  const candidates = firstDataIndex < 0 ? positions : positions.slice(0, firstDataIndex);
  const scores = candidates.map((position, index) => {
    const words = rows[position].filter((cell) => /\p{L}/u.test(cell));
    const isAboveGap = index + 1 < positions.length && positions[index + 1] !== position + 1;
    return words.length + (words.length > 1 ? 2 * words.filter(isColumnName).length : 0) - (isAboveGap ? 0.5 : 0);
  });
  return candidates[argMax(scores)];
}
