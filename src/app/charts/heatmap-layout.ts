const CHARACTER_WIDTH = 6.4;
const MAX_NAME_LENGTH = 18;
const AXIS_TITLE_SIZE = 20;
/** The minimum cell size at which names are drawn. */
const MIN_NAMED_CELL_SIZE = 12;
/** The minimum cell height that fits a value. */
const MIN_CELL_HEIGHT = 20;

export function truncateName(name: string): string {
  return name.length > MAX_NAME_LENGTH ? `${name.slice(0, MAX_NAME_LENGTH - 1)}…` : name;
}

function estimateWidth(names: readonly string[]): number {
  return Math.max(...names.map((name) => truncateName(name).length)) * CHARACTER_WIDTH + 10;
}

export type HeatmapLayout = ReturnType<typeof computeHeatmapLayout>;

/** Fits the grid to `availableWidth`. Where cells would be too small for their names, it drops the names or, `isZoomed`, overflows. */
export function computeHeatmapLayout(
  rows: readonly string[],
  columns: readonly string[],
  availableWidth: number,
  maxHeight: number,
  isZoomed: boolean,
) {
  const fittedWidth = (availableWidth - AXIS_TITLE_SIZE - estimateWidth(rows) - 4) / columns.length;
  const hasNames = isZoomed || fittedWidth >= MIN_NAMED_CELL_SIZE;
  const left = AXIS_TITLE_SIZE + (hasNames ? estimateWidth(rows) : 0);
  const width = hasNames
    ? Math.max(Math.floor(Math.min(fittedWidth, 150)), MIN_NAMED_CELL_SIZE + 2 * Number(isZoomed))
    : Math.min(availableWidth - left - 4, maxHeight) / columns.length;
  const hasHorizontalNames = width >= estimateWidth(columns) - 4;
  const top = AXIS_TITLE_SIZE + (hasNames ? (hasHorizontalNames ? 20 : estimateWidth(columns)) : 0);
  const height =
    width > MIN_CELL_HEIGHT
      ? Math.min(width, Math.max(MIN_CELL_HEIGHT, Math.floor((maxHeight - top) / rows.length)))
      : width;
  return {
    left,
    top,
    width,
    height,
    hasNames,
    hasHorizontalNames,
    right: left + width * columns.length,
    bottom: top + height * rows.length,
  };
}
