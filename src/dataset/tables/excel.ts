import { LimitError } from '../limits.ts';
import { createCellReader } from '../workbook/cell-text.ts';
import { listSheets, openParts } from '../workbook/parts.ts';
import { getRowIndex, listMerges, matchElements, parseCells, type SheetCell } from '../workbook/sheet-xml.ts';

const DAMAGED_MESSAGE = 'The workbook is damaged or has a password. Save it again as .xlsx, without a password.';

/** Each visible sheet's cells as text, from A1. Empty rows and cells are holes, so they cost nothing. */
export async function parseExcel(bytes: Uint8Array): Promise<{ sheet: string; records: string[][] }[]> {
  try {
    const parts = await openParts(bytes, { isXmlOnly: true });
    const readCell = createCellReader(parts);
    return listSheets(parts).flatMap(({ name, path, isVisible }) =>
      path && isVisible ? { sheet: name, records: parseSheet(parts.read(path), readCell) } : [],
    );
  } catch (cause) {
    throw cause instanceof LimitError ? new Error(cause.message) : new Error(DAMAGED_MESSAGE, { cause });
  }
}

function parseSheet(xml: string, readCell: (cell: SheetCell) => string): string[][] {
  if (!/<\/(\w+:)?worksheet>/.test(xml.slice(xml.lastIndexOf('</')))) throw new Error('The worksheet is truncated.');
  const records: string[][] = [];
  let rowIndex = -1;
  for (const [, , attributes, content] of xml.matchAll(matchElements('row'))) {
    rowIndex = getRowIndex(attributes, rowIndex);
    for (const [columnIndex, cell] of parseCells(content)) {
      const text = readCell(cell);
      if (text) (records[rowIndex] ??= [])[columnIndex] = text;
    }
  }

  // A merge's value belongs to each of its rows, but to its first column only: a merged title is not a header row.
  const filledRows = Object.keys(records).map(Number);
  const ranks = new Map(filledRows.map((index, rank) => [index, rank]));
  for (const { top, bottom, left } of listMerges(xml)) {
    const text = records[top]?.[left];
    for (let rank = (ranks.get(top) ?? 0) + 1; text && filledRows[rank] <= bottom; rank++)
      records[filledRows[rank]][left] = text;
  }
  return records;
}
