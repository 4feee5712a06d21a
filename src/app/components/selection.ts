// A cursor and a selection in a list, by position, as file managers have them.

export interface Selection {
  readonly cursor: number;
  /** Where a range starts. */
  readonly anchor: number;
  readonly selected: ReadonlySet<number>;
}

export function createSelection(position: number): Selection {
  return { cursor: position, anchor: position, selected: new Set() };
}

/** Keeps what is selected, so that the space bar can select scattered records. */
export function moveCursor({ selected }: Selection, position: number): Selection {
  return { cursor: position, anchor: position, selected };
}

/** Replaces the range from the anchor to the cursor with the range from the anchor to `position`. */
export function extendSelection({ cursor, anchor, selected }: Selection, position: number): Selection {
  const next = new Set(selected);
  for (let index = Math.min(anchor, cursor); index <= Math.max(anchor, cursor); index++) next.delete(index);
  for (let index = Math.min(anchor, position); index <= Math.max(anchor, position); index++) next.add(index);
  return { cursor: position, anchor, selected: next };
}

export function togglePosition({ selected }: Selection, position: number): Selection {
  const next = new Set(selected);
  if (!next.delete(position)) next.add(position);
  return { cursor: position, anchor: position, selected: next };
}

/** What a command acts on: the selection, or else the cursor. */
export function getTargetPositions({ cursor, selected }: Selection): number[] {
  return selected.size > 0 ? [...selected].sort((a, b) => a - b) : [cursor];
}

/** The position that `key` moves the cursor to, or `undefined` if it is not a navigation key. */
export function getKeyDestination(
  key: string,
  cursor: number,
  length: number,
  columnCount: number,
): number | undefined {
  const pageSize = 4 * columnCount;
  const step = new Map([
    ['ArrowLeft', -1],
    ['ArrowRight', 1],
    ['ArrowUp', cursor < columnCount ? 0 : -columnCount],
    ['ArrowDown', columnCount],
    ['PageUp', -pageSize],
    ['PageDown', pageSize],
    ['Home', -length],
    ['End', length],
  ]).get(key);
  return step === undefined ? undefined : Math.max(0, Math.min(length - 1, cursor + step));
}
