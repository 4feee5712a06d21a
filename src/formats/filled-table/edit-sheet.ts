// Writes an export's cells into the XML of one worksheet.
import { range } from '../../math/arrays.ts';
import type { CellEdit, TableEdits } from './plan-edits.ts';
import {
  type CellRange,
  createCell,
  createElement,
  formatColumn,
  getAttribute,
  getRowIndex,
  listMerges,
  matchElements,
  parseCells,
  parseRange,
  setAttributes,
  type SheetCell,
} from '../../dataset/workbook/sheet-xml.ts';

const ADDED_COLUMN_WIDTH = 18;

/** Replaces each row for which `rewrite` returns XML. */
function mapRows(xml: string, rewrite: (position: number, ...row: [string, string, string?]) => string | void): string {
  let position = -1;
  return xml.replace(matchElements('row'), (row, prefix: string, attributes: string, content?: string) => {
    position = getRowIndex(attributes, position);
    return rewrite(position, prefix, attributes, content) ?? row;
  });
}

/** The first column from which the added ones fit without covering a value or entering a merge. */
function findFreeColumn(xml: string, { table, columns, rows }: TableEdits): number {
  const occupied = new Set<number>();
  mapRows(xml, (position, _, __, content) => {
    if (rows.has(position)) for (const [column, cell] of parseCells(content)) if (cell.content) occupied.add(column);
  });
  const [firstRow, lastRow] = [table.headerPosition ?? table.positions[0], table.positions.at(-1) ?? 0];
  for (const { left, right, top, bottom } of listMerges(xml))
    if (top <= lastRow && bottom >= firstRow) for (let column = left; column <= right; column++) occupied.add(column);
  const offsets = range(columns.length - table.columns.length);
  let first = table.columns.length;
  while (offsets.some((offset) => occupied.has(first + offset))) first++;
  return first;
}

/** Gives the columns from `first` to `last` a visible width, where the sheet hides them. */
function showColumns(xml: string, first: number, last: number): string {
  return xml.replace(matchElements('col'), (element, prefix: string, attributes: string) => {
    const [min, max] = ['min', 'max'].map((name) => Number(getAttribute(attributes, name)));
    const isHidden =
      /^(1|true)$/.test(getAttribute(attributes, 'hidden') ?? '') || getAttribute(attributes, 'width') === '0';
    if (!isHidden || max <= first || min > last + 1) return element;
    const visible = { hidden: undefined, collapsed: undefined, width: ADDED_COLUMN_WIDTH, customWidth: 1 };
    return [
      { min, max: first },
      { min: Math.max(min, first + 1), max: Math.min(max, last + 1), ...visible },
      { min: last + 2, max },
    ]
      .flatMap((part) => (part.min <= part.max ? createElement(prefix, 'col', setAttributes(attributes, part)) : []))
      .join('');
  });
}

/** A merge across rows shows one value, so one that gets an edit is split. Returns the XML without those merges. */
function splitMerges(xml: string, { rows }: TableEdits): { xml: string; merges: CellRange[] } {
  const merges: CellRange[] = [];
  const updated = xml.replace(matchElements('mergeCells'), (_, prefix: string, attributes: string, content = '') => {
    const remaining = (content as string).replace(matchElements('mergeCell'), (element, __, ownAttributes: string) => {
      const merge = parseRange(getAttribute(ownAttributes, 'ref'));
      const isEdited = (offset: number) =>
        [...(rows.get(merge.top + offset)?.keys() ?? [])].some(
          (column) => column >= merge.left && column <= merge.right,
        );
      const isAnchorOnly = merge.top === merge.bottom && rows.get(merge.top)?.has(merge.left);
      if (isAnchorOnly || !range(merge.bottom - merge.top + 1).some(isEdited)) return element;
      merges.push(merge);
      return '';
    });
    return (
      remaining.trim() &&
      createElement(prefix, 'mergeCells', setAttributes(attributes, { count: undefined }), remaining)
    );
  });
  return { xml: updated, merges };
}

/** `getTintedStyle` returns the index of a style that adds the tint to the given one. */
export function editSheet(original: string, edits: TableEdits, getTintedStyle: (style: number) => number) {
  const { table, columns, rows } = edits;
  const firstAddedColumn = findFreeColumn(original, edits);
  const lastAddedColumn = firstAddedColumn + columns.length - table.columns.length - 1;
  const toSheetColumn = (index: number) =>
    index < table.columns.length ? index : index - table.columns.length + firstAddedColumn;
  // Only the table's own columns can be inside a merge.
  const ownRows = Array.from(rows, ([position, cells]) => {
    return [position, new Map([...cells].filter(([index]) => index < table.columns.length))] as const;
  });
  const { xml, merges } = splitMerges(original, { ...edits, rows: new Map(ownRows) });
  const mergesByRow = Map.groupBy(
    merges.flatMap((merge) =>
      range(merge.bottom - merge.top + 1).map((offset) => [merge.top + offset, merge] as const),
    ),
    ([position]) => position,
  );
  const mergedCells = new Map<CellRange, SheetCell | undefined>();
  let replacesFormula = false;

  function editRow(position: number, prefix: string, attributes: string, content?: string): string | undefined {
    const cellEdits = rows.get(position) ?? new Map<number, CellEdit>();
    if (cellEdits.size === 0 && !mergesByRow.has(position)) return undefined;
    const cells = parseCells(content);
    for (const [, merge] of mergesByRow.get(position) ?? []) {
      if (position === merge.top) mergedCells.set(merge, cells.get(merge.left));
      const cell = mergedCells.get(merge);
      if (cell) cells.set(merge.left, cell);
    }
    const toReference = (column: number) => `${formatColumn(column)}${position + 1}`;
    const elements = new Map(
      Array.from(cells, ([column, cell]) => [
        column,
        createElement(prefix, 'c', setAttributes(cell.attributes, { r: toReference(column) }), cell.content),
      ]),
    );
    for (const [index, { value, isFilled }] of cellEdits) {
      const column = toSheetColumn(index);
      const [formula] = cells.get(column)?.content?.matchAll(matchElements('f')) ?? [];
      if (formula && getAttribute(formula[2], 'ref')) {
        throw new Error(
          `${table.path}: the formula in ${toReference(column)} also serves other cells. Paste that column as values, and add the file again.`,
        );
      }
      replacesFormula ||= Boolean(formula);
      // An added heading looks like the last of the table's own.
      const styled = cells.get(position === table.headerPosition ? table.columns.length - 1 : column);
      const style = Number(getAttribute(styled?.attributes ?? '', 's') ?? 0);
      const cellAttributes = { r: toReference(column), s: (isFilled ? getTintedStyle(style) : style) || undefined };
      elements.set(column, createCell(prefix, setAttributes('', cellAttributes), value));
    }
    const sorted = [...elements].sort(([a], [b]) => a - b).map(([, element]) => element);
    return createElement(prefix, 'row', setAttributes(attributes, { spans: undefined }), sorted.join(''));
  }

  // The stated extent is optional, and would now be too small.
  const edited = mapRows(xml, editRow).replace(matchElements('dimension'), '');
  return {
    xml: showColumns(edited, firstAddedColumn, lastAddedColumn),
    firstAddedColumn,
    lastAddedColumn,
    replacesFormula,
  };
}
