import type { GroundTruth } from '../dataset.ts';
import { foldCase } from '../paths.ts';
import { getNameHints } from './column-names.ts';
import { parseCell } from './columns.ts';
import { FALSE_CELL, TRUE_CELL } from './derived-labels.ts';
import { guessOtherColumns } from './guess-columns.ts';
import { guessImageColumns } from './guess-image-columns.ts';
import { getImageMatcher, matchRows } from './match-images.ts';
import { readTables } from './read-table.ts';

/**
 * Reads each image's true values, in lower case. A cell may list values, as in `black; gold`, or a boolean column may
 * be named after a value. Titles and descriptions are ignored, and an image with an empty row is left out.
 */
export async function readGroundTruth(
  name: string,
  bytes: Uint8Array,
  images: readonly string[],
): Promise<GroundTruth> {
  const tables = await readTables(name, bytes, getImageMatcher(images)).catch((error: Error) => {
    throw new Error(`${name}: ${error.message}`);
  });
  const guesses = tables.map((table) => ({ table, ...guessImageColumns(table, images) }));
  const { table, image, question } = guesses.sort((a, b) => b.matchCount - a.matchCount).at(0) ?? {};
  if (!table || !image)
    throw new Error(
      question ?? `No column of ${name} names these images. It needs one of file names and one of values.`,
    );

  const { text, split } = guessOtherColumns(table, { image }).columns;
  const candidates = table.columns
    .map((column, index) => ({
      column,
      index,
      isBoolean: table.rows.every((row) => TRUE_CELL.test(row[index] ?? '') || FALSE_CELL.test(row[index] ?? '')),
    }))
    .filter(({ column }) => column !== image && column !== split && !getNameHints(column).has('id'));
  const nonTextColumns = candidates.filter(({ column }) => !text.includes(column));
  const valueColumns = nonTextColumns.length > 0 ? nonTextColumns : candidates;
  const values = new Map<string, string[]>();
  matchRows(table, { image }, images).rowImages.forEach((paths = [], rowIndex) => {
    const cells = valueColumns.map(({ index }) => parseCell(table.rows[rowIndex][index]));
    if (!cells.some(Boolean)) return;
    const rowValues = valueColumns
      .flatMap(({ column, isBoolean }, index) =>
        isBoolean ? (TRUE_CELL.test(cells[index]) ? column : []) : cells[index].split(/[,;|/]/),
      )
      .map((value) => foldCase(value.trim()))
      .filter(Boolean);
    for (const path of paths) values.set(path, [...new Set([...(values.get(path) ?? []), ...rowValues])]);
  });
  if (values.size === 0)
    throw new Error(`${name} names the images but gives no values. Add a column such as “colour”.`);
  return { name, values };
}
