// All CSV output goes through `serialiseCsv`.
import { delay } from 'es-toolkit';
import Papa from 'papaparse';
import type { ProgressOptions } from '../dataset/record.ts';
import type { Dialect } from '../dataset/tables/csv.ts';

export type Cell = string | number | undefined;
/** The first row names the columns. A generator keeps a large table from ever being in memory as a whole. */
export type TableRows = Iterable<readonly Cell[]>;

const CELLS_PER_CHUNK = 20_000;

/** What a spreadsheet would evaluate (OWASP's list, after any spaces), unless the whole cell is a number or a lone sign. */
const FORMULA = /^(?![+-]?(\d[\d.,]*|[.,]\d+)(e[+-]?\d+)?%?$|[+-]$)(\s*[=+\-@＝＋－＠]|[\t\r])/i;

/** A cell that could be evaluated as a formula gets a leading apostrophe. */
export function serialiseCsv(rows: readonly (readonly Cell[])[], dialect: Partial<Dialect> = {}): string {
  const cells = rows.map((row) => row.map((cell) => (typeof cell === 'number' && !Number.isFinite(cell) ? '' : cell)));
  // A spreadsheet set to the other delimiter would start a cell after it, so both are always quoted.
  const quotes = (cell: unknown) => typeof cell === 'string' && /[,;\t]\s*[=+\-@]/.test(cell);
  return Papa.unparse(cells, { ...dialect, escapeFormulae: FORMULA, quotes });
}

interface Chunk {
  /** A blob, which the browser holds outside the heap and may keep on disk. */
  readonly blob: Blob;
  readonly rowCount: number;
  readonly isAscii: boolean;
}

function createChunk(rows: readonly (readonly Cell[])[]): Chunk {
  const text = `${serialiseCsv(rows)}\r\n`;
  return { blob: new Blob([text]), rowCount: rows.length, isAscii: !/\P{ASCII}/u.test(text) };
}

function* serialiseChunks(rows: TableRows): Generator<Chunk> {
  const pending: (readonly Cell[])[] = [];
  for (const row of rows) if (pending.push(row) * row.length >= CELLS_PER_CHUNK) yield createChunk(pending.splice(0));
  if (pending.length > 0) yield createChunk(pending);
}

/** UTF-8, with a byte-order mark where Excel needs one. */
function joinChunks(chunks: readonly Chunk[]): Blob {
  const byteOrderMark = chunks.every(({ isAscii }) => isAscii) ? '' : '\ufeff';
  return new Blob([byteOrderMark, ...chunks.map(({ blob }) => blob)], { type: 'text/csv' });
}

export function writeCsv(rows: TableRows): Blob {
  return joinChunks([...serialiseChunks(rows)]);
}

/** `writeCsv` that yields to the event loop after each chunk. `total` is the expected number of rows, or 0 if unknown. */
export async function streamCsv(rows: TableRows, { signal, onProgress }: ProgressOptions = {}, total = 0) {
  const chunks: Chunk[] = [];
  let done = 0;
  for (const chunk of serialiseChunks(rows)) {
    chunks.push(chunk);
    done += chunk.rowCount;
    onProgress?.({ stage: 'Writing the table', done: Math.min(done, total), total });
    await delay(0);
    signal?.throwIfAborted();
  }
  return joinChunks(chunks);
}
