// The values of a table column that is learnt as a target. The page imports this file, so it loads no learner.
import { findCanonicalSpellings } from '../dataset/labels.ts';
import { getCellValues } from '../dataset/record.ts';
import type { EngineDataset } from './context.ts';

/** The canonical spellings that `minExamples` or more cells have, the commonest first. Empty for an unknown column. */
export function listTargetValues(
  { columns, records }: Pick<EngineDataset, 'columns' | 'records'>,
  columnName: string,
  minExamples: number,
): string[] {
  const columnIndex = columns.findIndex(({ name }) => name === columnName);
  if (columnIndex < 0) return [];
  const cellValues = records.flatMap(({ cells }) => getCellValues(cells[columnIndex], columns[columnIndex]));
  const spellings = findCanonicalSpellings(cellValues);
  return [...Map.groupBy(cellValues, (value) => spellings.get(value) ?? value)]
    .filter(([, occurrences]) => occurrences.length >= minExamples)
    .sort(([a, aOccurrences], [b, bOccurrences]) => bOccurrences.length - aOccurrences.length || (a < b ? -1 : 1))
    .map(([value]) => value);
}
