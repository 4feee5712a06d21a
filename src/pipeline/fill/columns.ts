// Which columns a fill run learns, and how their cells are read.
import { uniq, uniqBy } from 'es-toolkit';
import { type Annotations, getColumnAnnotations } from '../../dataset/annotations.ts';
import { normaliseLabel } from '../../dataset/labels.ts';
import { type Column, type DataRecord, getCellValues } from '../../dataset/record.ts';
import type { EngineDataset } from '../context.ts';
import type { RecipeFor } from '../recipe.ts';

export type Sheet = Pick<EngineDataset, 'columns' | 'labelColumn' | 'records'>;

/** Joins the values of a multi-label cell. */
export const VALUE_SEPARATOR = '; ';

/** Up to this count, the values are a limited set even if none repeats. */
const MAX_UNREPEATED_VALUE_COUNT = 20;
const MAX_DISTINCT_FRACTION = 0.8;

export interface FillColumn {
  readonly name: string;
  readonly isMultiLabel: boolean;
  /** The values that a person typed, which need no example. */
  readonly values: readonly string[];
}

/** The index of the column called `name`, or else of one that differs only in case or spacing, or -1. */
export function findColumnIndex(columns: readonly Column[], name: string): number {
  const exactIndex = columns.findIndex((column) => column.name === name);
  return exactIndex >= 0
    ? exactIndex
    : columns.findIndex((column) => normaliseLabel(column.name) === normaliseLabel(name));
}

/** Returns a function that gives a record's trimmed cell. It is empty for a gap, and where the sheet lacks the column. */
export function createCellReader({ columns, labelColumn }: Omit<Sheet, 'records'>, name: string) {
  const columnIndex = findColumnIndex(columns, name);
  // A label may come from a directory name, where the cell is empty.
  const isLabelColumn = columns[columnIndex]?.name === labelColumn;
  return ({ cells, label }: DataRecord): string => cells[columnIndex]?.trim() || (isLabelColumn && label) || '';
}

export function splitCell(cell: string, isMultiLabel: boolean): string[] {
  return getCellValues(cell, { name: '', role: 'target', isMultiLabel });
}

function describeColumn(sheet: Sheet, { name, isMultiLabel = false }: Column) {
  const cells = sheet.records.map(createCellReader(sheet, name)).filter(Boolean);
  const values = cells.flatMap((cell) => splitCell(cell, isMultiLabel));
  const distinctCount = new Set(uniq(values).map(normaliseLabel)).size;
  return {
    name,
    isEmpty: cells.length === 0,
    hasGaps: cells.length < sheet.records.length,
    isLimited: distinctCount <= Math.max(MAX_UNREPEATED_VALUE_COUNT, MAX_DISTINCT_FRACTION * values.length),
  };
}

/** The names of the target columns with a limited set of values, with or without gaps. */
export function listLimitedColumns(sheet: Sheet, annotations: Annotations, { requiresGaps = true } = {}): string[] {
  return sheet.columns
    .filter(({ role }) => role === 'target')
    .map((column) => describeColumn(sheet, column))
    .filter(({ name, isEmpty, hasGaps, isLimited }) => {
      // A dataset has a label column even where its files have none.
      const isPlaceholder =
        isEmpty && name === sheet.labelColumn && getColumnAnnotations(annotations, name).labels.size === 0;
      return isLimited && !isPlaceholder && (hasGaps || !requiresGaps);
    })
    .map(({ name }) => name);
}

/** The columns that `recipe` fills: the sheet's, then the new ones. Throws if it names a column that does not exist. */
export function listFillColumns(
  sheet: Sheet,
  { columns: requestedNames, newColumns }: Pick<RecipeFor<'fill'>, 'columns' | 'newColumns'>,
  annotations: Annotations,
): FillColumn[] {
  const newNames = newColumns.map(({ name }) => name);
  function listDefaultNames(): string[] {
    const names = listLimitedColumns(sheet, annotations);
    if (names.length + newNames.length > 0) return names;
    // A complete sheet is learnt for the sake of later ones, and a pile of photos gets its label column.
    const completeNames = listLimitedColumns(sheet, annotations, { requiresGaps: false });
    return completeNames.length > 0 ? completeNames : [sheet.labelColumn];
  }
  const names = [...(requestedNames.length > 0 ? requestedNames : listDefaultNames()), ...newNames];
  const fillColumns = names.map((name): FillColumn => {
    const sheetColumn: Column | undefined = sheet.columns[findColumnIndex(sheet.columns, name)];
    const newColumn = newColumns.find((column) => normaliseLabel(column.name) === normaliseLabel(name));
    if (newColumn) return { ...newColumn, name: sheetColumn?.name ?? newColumn.name };
    if (sheetColumn) return { name: sheetColumn.name, isMultiLabel: sheetColumn.isMultiLabel ?? false, values: [] };
    const knownNames = sheet.columns.map((column) => `"${column.name}"`).join(', ');
    throw new Error(`There is no column "${name}" to fill in. The columns are ${knownNames}.`);
  });
  return uniqBy(fillColumns, ({ name }) => name);
}
