// Edits CSV and JSON files in place: every byte outside the edited cells stays as it was.
import type { Node } from 'jsonc-parser';
import { decodeText, detectEncoding, encodeText } from '../../dataset/decode-text.ts';
import { parseCsv, scanCsv } from '../../dataset/tables/csv.ts';
import { parseJson, parseJsonLines } from '../../dataset/tables/json.ts';
import type { Table } from '../../dataset/tables/table.ts';
import { range } from '../../math/arrays.ts';
import { type Cell, serialiseCsv } from '../csv.ts';
import type { TableEdits } from './plan-edits.ts';

/** Replaces the decoded text from `start` to `end`. */
type Splice = readonly [start: number, end: number, replacement: string];

/** UTF-32 has the longest characters. */
const MAX_CHARACTER_BYTES = 4;

/** `listSplices` gets the decoded text, and returns splices in ascending order. */
function spliceFile(table: Table, type: string, listSplices: (text: string) => Iterable<Splice>): Blob {
  const { path, bytes, encoding = detectEncoding(bytes) } = table;
  const text = decodeText(bytes, encoding);
  const byteOrderMark = encodeText('\ufeff', encoding);
  const hasByteOrderMark = encoding.startsWith('utf') && byteOrderMark.every((byte, index) => bytes[index] === byte);
  let [textOffset, byteOffset] = [0, hasByteOrderMark ? byteOrderMark.length : 0];

  function advanceTo(offset: number): number {
    const segment = text.slice(textOffset, offset);
    let length = encodeText(segment, encoding).length;
    // A damaged character does not encode back to its own bytes, so their number is searched for.
    const damagedCount = segment.split('\ufffd').length - 1;
    if (damagedCount > 0) {
      length += MAX_CHARACTER_BYTES * damagedCount;
      while (length > 0 && decodeText(bytes.subarray(byteOffset, byteOffset + length), encoding) !== segment) length--;
      if (length === 0) throw new Error(`${path} has bytes that are invalid in ${encoding}. Save it as UTF-8.`);
    }
    textOffset = offset;
    return (byteOffset = Math.min(byteOffset + length, bytes.length));
  }

  const parts: Uint8Array[] = [];
  let copiedLength = 0;
  for (const [start, end, replacement] of listSplices(text)) {
    const encoded = encodeText(replacement, encoding);
    if (decodeText(encoded, encoding) !== replacement.toWellFormed()) {
      throw new Error(
        `${path} is in ${encoding}, which cannot hold “${replacement}”. Save it as UTF-8 and add it again, or export a new CSV file.`,
      );
    }
    parts.push(bytes.subarray(copiedLength, advanceTo(start)), encoded);
    copiedLength = advanceTo(end);
  }
  parts.push(bytes.subarray(copiedLength));

  // A browser spends more on each part of a blob than on copying a row.
  const joined = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  parts.reduce((offset, part) => (joined.set(part, offset), offset + part.length), 0);
  return new Blob([joined], { type });
}

export function editCsv({ table, columns, rows }: TableEdits): Blob {
  return spliceFile(table, 'text/csv', function* (text) {
    const { delimiter, records } = parseCsv(text);
    // Rows may end in empty cells that the header lacks.
    const width = [...rows.keys()].reduce(
      (max, position) => Math.max(max, records[position].length),
      table.columns.length,
    );
    const addedIndices = range(columns.length).slice(table.columns.length);
    let position = 0;
    for (const { cells, offsets } of scanCsv(text, delimiter)) {
      const edits = rows.get(position++);
      if (!edits) continue;
      const serialise = (index: number) => serialiseCsv([[edits.get(index)?.value ?? '']], { delimiter });
      const ownLength = Math.min(cells.length, table.columns.length);
      for (const index of range(ownLength))
        if (edits.has(index)) yield [offsets[2 * index], offsets[2 * index + 1], serialise(index)];
      if (addedIndices.length === 0 && [...edits.keys()].every((index) => index < ownLength)) continue;
      const missing = range(width - cells.length).map((offset) => cells.length + offset);
      const appended = [
        ...missing.map((index) => (index < table.columns.length ? serialise(index) : '')),
        ...addedIndices.map(serialise),
      ];
      const rowEnd = offsets[offsets.length - 1];
      yield [rowEnd, rowEnd, appended.map((field) => delimiter + field).join('')];
    }
  });
}

/** The value at a dotted `name` within an object. */
function findJsonValue(node: Node, name: string): Node | undefined {
  for (const { children: [key, value] = [] } of node.type === 'object' ? (node.children ?? []) : []) {
    const prefix = `${String(key.value)}.`;
    const found =
      key.value === name ? value : name.startsWith(prefix) && findJsonValue(value, name.slice(prefix.length));
    if (found) return found;
  }
  return undefined;
}

/** A list stays a list. */
function serialiseJsonValue(value: Cell, replaced?: Node): string {
  if (replaced?.type === 'array') return JSON.stringify(value ? String(value).split('; ') : []);
  return JSON.stringify(value === '' || value === undefined ? null : value);
}

export function editJson({ table, columns, rows }: TableEdits): Blob {
  const serialiseField = (index: number, value: Cell) =>
    `${JSON.stringify(columns[index])}: ${serialiseJsonValue(value)}`;
  return spliceFile(table, 'application/json', function* (text) {
    const { rows: jsonRows, names } = table.format === 'json' ? parseJson(text) : parseJsonLines(text);
    if (!jsonRows) {
      // Bare values and columns have no object to add to, so they become a list of objects.
      const objects = table.rows.map((row, rowIndex) => {
        const edits = rows.get(table.positions[rowIndex]);
        return columns.map((_, index) =>
          serialiseField(index, edits?.has(index) ? edits.get(index)?.value : row[index]),
        );
      });
      yield [0, text.length, `[\n${objects.map((fields) => `  {${fields.join(', ')}}`).join(',\n')}\n]\n`];
      return;
    }
    for (const [position, { node, offset }] of jsonRows.entries()) {
      const edits = rows.get(position);
      const last = node.children?.at(-1);
      if (!edits || !last) continue;
      const splices: Splice[] = [];
      let appended = '';
      columns.forEach((name, index) => {
        const replaced = names ? findJsonValue(node, name) : node.children?.[index];
        const value = edits.get(index)?.value;
        if (replaced && edits.has(index)) {
          const start = offset + replaced.offset;
          splices.push([start, start + replaced.length, serialiseJsonValue(value, replaced)]);
        } else if (!replaced && !names) appended += `, ${serialiseJsonValue(value)}`;
        else if (!replaced && (edits.has(index) || index >= table.columns.length))
          appended += `, ${serialiseField(index, value)}`;
      });
      const rowEnd = offset + last.offset + last.length;
      yield* splices.sort((a, b) => a[0] - b[0]);
      yield [rowEnd, rowEnd, appended];
    }
  });
}
