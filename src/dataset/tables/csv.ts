// Delimited text. Papa Parse lets a stray quotation mark swallow the rows after it, and gives no field offsets.

export interface Dialect {
  readonly delimiter: string;
  readonly newline: string;
}

interface Csv extends Dialect {
  /** Every row, untrimmed, including empty ones. */
  readonly records: string[][];
  /** The index of the first row with a quotation mark that opens a field and never closes. */
  readonly unclosedRowIndex?: number;
}

interface CsvRow {
  readonly cells: string[];
  /** The start and end of each raw field in the text, so two for each cell. */
  readonly offsets: number[];
  hasUnclosedQuote?: boolean;
}

const DELIMITERS = ['\t', ';', ',', '|'];
const SAMPLE_CHARACTERS = 100_000;
const IMAGE_EXTENSION = String.raw`\.(?:jpe?g|png|webp|gif|avif|bmp|tiff?|heic)`;
/** `a.jpg cat`, `dog/7 3` or `0 cat`. */
const SPACE_SEPARATED_LINE = new RegExp(
  String.raw`^(\S+${IMAGE_EXTENSION} +\S|\S+( +-?\d+)+\s*$|\d+ +(?!.*${IMAGE_EXTENSION})\S)`,
  'i',
);

export function parseCsv(text: string): Csv {
  const sample = text.slice(0, SAMPLE_CHARACTERS);
  const delimiter = /^\ufeff?"?sep=(.)/.exec(sample)?.[1] ?? guessDelimiter(sample);
  const records: string[][] = [];
  let unclosedRowIndex: number | undefined;
  for (const { cells, hasUnclosedQuote } of scanCsv(text, delimiter)) {
    if (hasUnclosedQuote) unclosedRowIndex ??= records.length;
    records.push(cells);
  }
  return { records, delimiter, newline: detectNewline(sample), unclosedRowIndex };
}

const detectNewline = (sample: string) => /\r\n?|\n/.exec(sample.replace(/(?<=^|[\t;,|]) *"[^"]*"/g, ''))?.[0] ?? '\n';

/** A field is quoted only if its closing quotation mark ends it. Any other quotation mark is text. */
export function* scanCsv(text: string, delimiter: string): Generator<CsvRow> {
  const sample = text.slice(0, SAMPLE_CHARACTERS);
  const lineEnd = detectNewline(sample) === '\r' ? '\\r\\n?|\\n' : '\\r?\\n';
  const separator = delimiter === ' ' ? ' +' : `\\u${delimiter.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const boundary = new RegExp(`(${separator})|${lineEnd}|$`, 'g');
  const lastBoundary = new RegExp(`${lineEnd}|$`, 'g');
  const readQuotedField = createQuotedFieldReader(text, separator);
  // In `a.jpg A red bag`, only the first space separates.
  const maxCellCount =
    delimiter === ' ' && new Set(listLines(sample).map((line) => line.split(/ +/).length)).size > 1 ? 2 : Infinity;

  let row: CsvRow = { cells: [], offsets: [] };
  for (let start = 0; start < text.length || row.cells.length > 0;) {
    const quoted = text[start] === '"' || text[start] === ' ' ? readQuotedField(start) : undefined;
    const pattern = row.cells.length + 1 < maxCellCount ? boundary : lastBoundary;
    pattern.lastIndex = quoted?.end ?? start;
    const { 0: terminator, 1: isDelimiter, index: end } = pattern.exec(text) as RegExpExecArray;
    const cell = quoted?.value ?? text.slice(start, end);
    if (!quoted && cell[0] === '"' && !cell.includes('"', 1)) row.hasUnclosedQuote = true;
    row.cells.push(cell);
    row.offsets.push(start, end);
    start = end + terminator.length;
    if (isDelimiter) continue;
    yield row;
    row = { cells: [], offsets: [] };
  }
}

function createQuotedFieldReader(text: string, separator: string) {
  // People type spaces around the quotation marks.
  const opening = / *"/y;
  const closing = new RegExp(` *?(?=${separator}|[\\r\\n]|$)`, 'y');
  // `"12" wide, black"`: the inner marks are not doubled, and the field ends on its line before another one opens.
  const undoubled = new RegExp(`((?:(?!${separator} *")[^\\r\\n]){1,2000}?)" *?(?=${separator}|[\\r\\n]|$)`, 'y');
  // A field that spans the next image's row and ends in an inch mark was never meant to be quoted.
  const swallowedRow = new RegExp(`\\n[^\\n]*${IMAGE_EXTENSION}(${separator}|\\r?\\n)`, 'i');
  const matchAtOffset = (pattern: RegExp, offset: number) => ((pattern.lastIndex = offset), pattern.exec(text));

  return (start: number): { value: string; end: number } | undefined => {
    if (!matchAtOffset(opening, start)) return undefined;
    const valueStart = opening.lastIndex;
    let quoteIndex = text.indexOf('"', valueStart);
    while (quoteIndex >= 0 && text[quoteIndex + 1] === '"') quoteIndex = text.indexOf('"', quoteIndex + 2);
    if (quoteIndex >= 0 && matchAtOffset(closing, quoteIndex + 1)) {
      const value = text.slice(valueStart, quoteIndex).replaceAll('""', '"');
      return /\d/.test(text[quoteIndex - 1]) && swallowedRow.test(value)
        ? undefined
        : { value, end: closing.lastIndex };
    }
    const value = matchAtOffset(undoubled, valueStart)?.[1].replaceAll('\\"', '"');
    return value === undefined ? undefined : { value, end: undoubled.lastIndex };
  };
}

/** The filled lines of a sample, without the last one if the sample has cut it. */
function listLines(sample: string): string[] {
  const lines = sample.split(/[\r\n]+/).map((line) => line.trim());
  return (sample.length < SAMPLE_CHARACTERS ? lines : lines.slice(0, -1)).filter(Boolean);
}

/** Selects the delimiter that gives the most rows of equal length, so that title rows and commas in text do not mislead. */
function guessDelimiter(sample: string): string {
  const scores = DELIMITERS.map((delimiter) => {
    const lengths = Array.from(scanCsv(sample, delimiter), ({ cells }) => cells.length).filter((length) => length > 1);
    return Math.max(0, ...[...Map.groupBy(lengths, (length) => length).values()].map((rows) => rows.length));
  });
  const maxScore = Math.max(...scores);
  const lines = listLines(sample);
  const spaceScore = lines.filter((line) => SPACE_SEPARATED_LINE.test(line)).length;
  if (spaceScore > maxScore && spaceScore >= lines.length - 1) return ' ';
  return maxScore > 0 ? DELIMITERS[scores.indexOf(maxScore)] : ',';
}
