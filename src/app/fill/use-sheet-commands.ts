import { clamp } from 'es-toolkit';
import { type ClipboardEvent, type KeyboardEvent, useState } from 'react';
import { range } from '../../math/arrays.ts';
import type { CellEdit, ColumnView } from '../../workspace/fill/cells.ts';

export interface Cursor {
  /** A position in the sheet's `order`. */
  readonly position: number;
  /** The other end of the selected rows. */
  readonly anchor: number;
  readonly columnIndex: number;
  /** As they were when the cursor arrived, so that background training cannot change what a key means. */
  readonly candidates: readonly string[];
  /** The text of the open editor. */
  readonly draft?: string;
}

interface Sheet {
  readonly views: readonly ColumnView[];
  /** Record indices. */
  readonly order: readonly number[];
  readonly initialColumnIndex: number;
  readonly scrollTo: (position: number) => void;
  readonly wasOnScreen: (position: number) => boolean;
  readonly onEdit: (edits: CellEdit[]) => void;
  readonly onOpen: (position: number) => void;
  readonly onColumnChange: (columnIndex: number) => void;
}

const PAGE_ROW_COUNT = 10;
const KEY_STEPS = new Map([
  ['ArrowUp', [-1, 0]],
  ['ArrowDown', [1, 0]],
  ['ArrowLeft', [0, -1]],
  ['ArrowRight', [0, 1]],
  ['PageUp', [-PAGE_ROW_COUNT, 0]],
  ['PageDown', [PAGE_ROW_COUNT, 0]],
  ['Home', [-Infinity, 0]],
  ['End', [Infinity, 0]],
]);

export type SheetCommands = ReturnType<typeof useSheetCommands>;

/** What keys, clicks and the clipboard do in the sheet. */
export function useSheetCommands(sheet: Sheet) {
  const { views, order } = sheet;
  function createCursor(requestedPosition: number, requestedColumn: number, anchor?: number): Cursor {
    const position = clamp(requestedPosition, 0, order.length - 1);
    const columnIndex = clamp(requestedColumn, 0, views.length - 1);
    const candidates = views[columnIndex].getCandidates(order[position]).map(({ value }) => value);
    return { position, anchor: anchor ?? position, columnIndex, candidates };
  }
  const [cursor, setCursor] = useState(() => createCursor(0, sheet.initialColumnIndex));
  const { position, anchor, columnIndex } = cursor;
  const view = views[columnIndex];
  const [first, last] = [Math.min(position, anchor), Math.max(position, anchor)];
  const listSelected = () => range(last - first + 1).map((offset) => first + offset);
  const getShownValue = (recordIndex: number) => (view.getSuggestion(recordIndex) ?? view.getCell(recordIndex)).value;

  function moveTo(nextPosition: number, nextColumn = columnIndex, extendsSelection = false) {
    const next = createCursor(
      nextPosition,
      nextColumn,
      extendsSelection && nextColumn === columnIndex ? anchor : undefined,
    );
    setCursor(next);
    sheet.scrollTo(next.position);
    if (next.columnIndex !== columnIndex) sheet.onColumnChange(next.columnIndex);
  }

  function writeCells(positions: readonly number[], getValue: (recordIndex: number) => string | undefined) {
    const { column } = view.result;
    sheet.onEdit(positions.map((row) => ({ column, recordIndex: order[row], value: getValue(order[row]) })));
  }

  function writeAndAdvance(value: string | undefined) {
    writeCells(listSelected(), () => value);
    moveTo(last + 1);
  }

  /** A cell that was never on screen is not checked. */
  function acceptSelected() {
    const seen = listSelected().filter((row) => sheet.wasOnScreen(row) && getShownValue(order[row]));
    writeCells(seen, getShownValue);
    moveTo(last + 1);
  }

  const setDraft = (draft: string | undefined) => setCursor((current) => ({ ...current, draft }));
  const startEditing = () => setDraft(view.getCell(order[position]).value);

  function onKeyDown(event: KeyboardEvent) {
    const { key, shiftKey } = event;
    if (cursor.draft !== undefined || event.ctrlKey || event.metaKey || (event.altKey && key.length > 1)) return;
    const step = KEY_STEPS.get(key);
    const candidate = /^[1-3]$/.test(key) ? cursor.candidates.at(Number(key) - 1) : undefined;
    if (step) moveTo(position + step[0], columnIndex + step[1], shiftKey);
    else if (candidate !== undefined) writeAndAdvance(candidate);
    else if (key === 'Enter' && (first < last || getShownValue(order[position]))) acceptSelected();
    else if (key === 'Enter' || key === 'F2') startEditing();
    else if (key === 'Delete') writeCells(listSelected(), () => '');
    else if (key === 'Backspace') writeCells(listSelected(), () => undefined);
    else if (key === ' ') sheet.onOpen(position);
    else if (key.length === 1) setDraft(key);
    else return;
    sheet.scrollTo(position);
    event.preventDefault();
  }

  function onCopy(event: ClipboardEvent) {
    if (cursor.draft !== undefined) return;
    event.clipboardData.setData(
      'text/plain',
      listSelected()
        .map((row) => view.getCell(order[row]).value)
        .join('\n'),
    );
    event.preventDefault();
  }

  /** One value fills the selection. A block from a spreadsheet is laid out from its first cell. */
  function onPaste(event: ClipboardEvent) {
    const text = event.clipboardData.getData('text/plain');
    if (cursor.draft !== undefined || !text) return;
    event.preventDefault();
    const rows = text
      .replace(/\r?\n$/, '')
      .split(/\r?\n/)
      .map((line) => line.split('\t'));
    if (rows.length === 1 && rows[0].length === 1) return writeCells(listSelected(), () => rows[0][0]);
    sheet.onEdit(
      rows.slice(0, order.length - first).flatMap((cells, rowOffset) =>
        cells.slice(0, views.length - columnIndex).map((value, columnOffset) => ({
          column: views[columnIndex + columnOffset].result.column,
          recordIndex: order[first + rowOffset],
          value,
        })),
      ),
    );
  }

  return {
    cursor,
    isSelected: (row: number, column: number) => column === columnIndex && row >= first && row <= last,
    moveTo,
    setDraft,
    startEditing,
    writeAndAdvance,
    /** Keeps what was typed when the editor loses the focus. */
    commitDraft() {
      const { draft } = cursor;
      if (draft !== undefined && draft !== view.getCell(order[position]).value) writeCells(listSelected(), () => draft);
      setDraft(undefined);
    },
    handlers: { onKeyDown, onCopy, onPaste },
  };
}
