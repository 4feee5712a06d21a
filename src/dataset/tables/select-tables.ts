// Which table describes the images, and which other tables are read with it.
import { findIndices } from '../../math/arrays.ts';
import type { Inventory } from '../dataset.ts';
import type { LabelSource } from '../import/directory-layout.ts';
import { getDirectory, getFileName } from '../paths.ts';
import { getNameHints, isGeneratedName } from './column-names.ts';
import { getFilledCells, mergeCells } from './columns.ts';
import { removePredictions } from './exported-columns.ts';
import { guessKeyColumns, guessOtherColumns } from './guess-columns.ts';
import { guessImageColumns } from './guess-image-columns.ts';
import { getManifestSelection, isManifest } from './manifest.ts';
import { matchColumn } from './match-images.ts';
import type { ColumnSelection, Table } from './table.ts';

interface GuessedSelection {
  readonly table: number;
  readonly columns: ColumnSelection;
  readonly question?: string;
}

/** A competition's sample submission has placeholder labels, and no text. */
export const isSampleSubmission = ({ path, columns }: Table): boolean =>
  /submission/i.test(getFileName(path)) &&
  !columns.map(getNameHints).some((hints) => hints.has('text') && !hints.has('image'));

/** Without `tableIndex`, selects the table that has text and labels for the most images. */
export function guessSelection(inventory: Inventory, labelSource?: LabelSource, tableIndex?: number): GuessedSelection {
  const { tables, images } = inventory;
  const manifestIndex = tableIndex ?? tables.findIndex(isManifest);
  if (manifestIndex >= 0 && isManifest(tables[manifestIndex]))
    return { table: manifestIndex, columns: getManifestSelection(tables[manifestIndex]) };
  const guesses = (tableIndex === undefined ? [...tables.keys()] : [tableIndex]).map((index) => {
    const table = removePredictions(tables[index]);
    const isExcluded = tableIndex === undefined && isSampleSubmission(table);
    const { matchCount, question, ...imageColumns } = isExcluded ? { matchCount: 0 } : guessImageColumns(table, images);
    const known = { ...imageColumns, ...guessKeyColumns(table, imageColumns.image) };
    const guess = guessOtherColumns(table, known, labelSource);
    const { text, label, oneHot, image } = guess.columns;
    const contentScore = (text.length > 0 ? 2 : 0) + (label || oneHot ? 1 : 0);
    return {
      table: index,
      columns: guess.columns,
      // A list of classes or of bare file names lies beside many datasets, and must not hold up a run.
      question: image ? guess.question : table.path.endsWith('.txt') && !matchCount ? undefined : question,
      rank: [image ? 2 : question ? 1 : 0, contentScore, matchCount],
    };
  });
  const [best] = guesses.sort((a, b) => b.rank.map((score, index) => score - a.rank[index]).find(Boolean) ?? 0);
  const indices = best.columns.image ? listSiblings(inventory, best.table, best.columns) : [];
  if (indices.length < 2) return best;

  // A new week's sheet may have no value yet, and each split may lack a class, so all of them are evidence.
  const siblingColumns = [best, ...guesses.filter(({ table }) => indices.includes(table))].map(
    ({ columns }) => columns,
  );
  const otherImages = [...new Set(siblingColumns.flatMap((columns) => columns.otherImages ?? []))];
  const known = {
    image: best.columns.image,
    otherImages: otherImages.length > 0 ? otherImages.filter((name) => name !== best.columns.image) : undefined,
    key: siblingColumns.find(({ key }) => key)?.key,
    parent: siblingColumns.find(({ parent }) => parent)?.parent,
  };
  const combined = combineTables(
    indices.map((index) => removePredictions(tables[index])),
    known,
  );
  return {
    table: best.table,
    ...guessOtherColumns({ ...combined, path: tables[best.table].path }, known, labelSource),
  };
}

/**
 * The indices of the selected table and of those that continue it, oldest first: `train.csv` and `test.csv`, the
 * `metadata.jsonl` of each split directory, or each week's sheet.
 */
export function listSiblings(
  { tables, images }: Inventory,
  selectedIndex: number,
  { image = '', key = '' }: ColumnSelection,
): number[] {
  const selected = tables[selectedIndex];
  return findIndices(tables, (table) => {
    if (table === selected) return true;
    const sharedNames = table.columns.filter((name) => selected.columns.includes(name));
    const minWidth = Math.min(table.columns.length, selected.columns.length);
    const hasSimilarColumns =
      sharedNames.length === minWidth ||
      (sharedNames.length >= Math.max(2, minWidth / 2) && !sharedNames.every(isGeneratedName));
    if (!hasSimilarColumns || isSampleSubmission(table)) return false;
    if (table.columns.includes(image) && matchColumn(table, image, images).some((match) => match.images.length > 0))
      return true;
    const keys = new Set(getFilledCells(selected, key));
    return getFilledCells(table, key).some((cell) => keys.has(cell));
  });
}

/** One table to take statistics from. A product that several tables list counts once, or its cells would seem to repeat. */
export function combineTables(
  tables: readonly Table[],
  { key = '', image = '' }: Omit<ColumnSelection, 'text'>,
): Table {
  if (tables.length === 1) return tables[0];
  const columns = [...new Set(tables.flatMap((table) => table.columns))];
  const [keyIndex, imageIndex] = [key, image].map((name) => columns.indexOf(name));
  const rows: (readonly string[])[] = [];
  const rowIndexByIdentity = new Map<string, number>();
  for (const table of tables) {
    const earlierRowCount = rows.length;
    const sourceIndices = columns.map((name) => table.columns.indexOf(name));
    for (const row of table.rows) {
      const cells = sourceIndices.map((index) => row[index] ?? '');
      const identity = cells[keyIndex] || (cells[imageIndex] && getDirectory(table.path) + cells[imageIndex]);
      const rowIndex = rowIndexByIdentity.get(identity) ?? Infinity;
      if (identity && rowIndex < earlierRowCount) rows[rowIndex] = mergeCells(rows[rowIndex], cells);
      else rowIndexByIdentity.set(identity, rows.push(cells) - 1);
    }
  }
  return { ...tables[0], columns, rows };
}
