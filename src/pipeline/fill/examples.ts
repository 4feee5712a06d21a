// A column's values, and the records that are examples of them.
import { uniq } from 'es-toolkit';
import { type Annotations, getColumnAnnotations } from '../../dataset/annotations.ts';
import { findCanonicalSpellings, normaliseLabel } from '../../dataset/labels.ts';
import { findIndices, range } from '../../math/arrays.ts';
import { countOccurrences } from '../../text/words.ts';
import { createCellReader, type FillColumn, type Sheet, splitCell, VALUE_SEPARATOR } from './columns.ts';
import type { ColumnValues } from './model.ts';

/** A rarer combination of values is never predicted, and counts as an error in the estimate. */
const MAX_COMBINATION_COUNT = 500;

export interface ColumnExamples extends ColumnValues {
  /** For each record, its indices in `values`. Empty unless the record is an example. */
  readonly recordValues: readonly (readonly number[])[];
  /** For each record, its index in `choiceValues`, or -1. */
  readonly recordChoices: Int32Array;
  /** The indices in `values` of those that a person typed. */
  readonly typedValues: ReadonlySet<number>;
  /** The examples whose cell the sheet gave, even if a person has corrected it since. */
  readonly givenIndices: readonly number[];
  /** The examples whose cell was a gap, and which a person filled. */
  readonly checkedIndices: readonly number[];
}

export function listChoices({ values, choiceValues }: ColumnValues): string[] {
  return choiceValues.map((valueIndices) => valueIndices.map((index) => values[index]).join(VALUE_SEPARATOR));
}

/** The indices of the records whose cell is neither given nor checked. */
export function findGaps(sheet: Sheet, column: string, annotations: Annotations): number[] {
  const readCell = createCellReader(sheet, column);
  const { labels } = getColumnAnnotations(annotations, column);
  return findIndices(sheet.records, (record) => !labels.has(record.id) && !readCell(record));
}

/** The keys of `occurrences`, the commonest first. */
function sortByFrequency(occurrences: Iterable<string>): string[] {
  return [...countOccurrences(occurrences)]
    .sort(([a, aCount], [b, bCount]) => bCount - aCount || (a < b ? -1 : 1))
    .map(([key]) => key);
}

export function readExamples(sheet: Sheet, fillColumn: FillColumn, annotations: Annotations): ColumnExamples {
  const { name, isMultiLabel } = fillColumn;
  const { labels } = getColumnAnnotations(annotations, name);
  const readCell = createCellReader(sheet, name);
  const givenCells = sheet.records.map((record) => splitCell(readCell(record), isMultiLabel));
  const cells = sheet.records.map(({ id }, recordIndex) => {
    const label = labels.get(id);
    return label === undefined ? givenCells[recordIndex] : splitCell(label, isMultiLabel);
  });
  const typedValues = fillColumn.values.flatMap((value) => splitCell(value, isMultiLabel));

  // The sheet's spelling comes last, so it replaces that of a typed value, which replaces that of a checked cell.
  const spellingsByKey = new Map(
    [cells.flat(), typedValues, givenCells.flat()].flatMap((spellings) =>
      [...findCanonicalSpellings(spellings)].map(([spelling, canonical]) => [normaliseLabel(spelling), canonical]),
    ),
  );
  const occurrences = [...cells.flat(), ...typedValues];
  const canonicalSpellings = new Map(
    uniq(occurrences).map((value) => [value, spellingsByKey.get(normaliseLabel(value))]),
  );
  const getSpelling = (value: string) => canonicalSpellings.get(value) ?? value;
  const values = sortByFrequency(occurrences.map(getSpelling));
  const valueIndices = new Map(values.map((value, index) => [value, index]));
  const recordValues = cells.map((cell) => uniq(cell.map((value) => valueIndices.get(getSpelling(value)) ?? 0)));

  // A combination lists its values in the order of its first cell.
  const getKey = (indices: readonly number[]) => indices.toSorted((a, b) => a - b).join();
  const combinations = [
    ...Map.groupBy(
      recordValues.filter(({ length }) => length > 1),
      getKey,
    ).values(),
  ]
    .sort((a, b) => b.length - a.length)
    .slice(0, MAX_COMBINATION_COUNT);
  const choiceValues = [...range(values.length).map((index) => [index]), ...combinations.map(([first]) => first)];
  const choiceIndices = new Map(choiceValues.map((indices, choiceIndex) => [getKey(indices), choiceIndex]));
  return {
    ...{ isMultiLabel, values, choiceValues, recordValues },
    typedValues: new Set(typedValues.map((value) => valueIndices.get(getSpelling(value)) ?? 0)),
    recordChoices: Int32Array.from(recordValues, (indices) => choiceIndices.get(getKey(indices)) ?? -1),
    givenIndices: findIndices(cells, (cell, index) => cell.length > 0 && givenCells[index].length > 0),
    checkedIndices: findIndices(cells, (cell, index) => cell.length > 0 && givenCells[index].length === 0),
  };
}

/**
 * `unseenValues` has, for each record, the values that only its group has: held out, the group stands for gaps with an
 * unknown value. `singleGroupCount` counts the values that only one group has.
 */
export function findUnseenValues({ recordValues, typedValues }: ColumnExamples, groups: Int32Array) {
  const groupsByValue = new Map<number, Set<number>>();
  recordValues.forEach((valueIndices, recordIndex) => {
    for (const value of valueIndices)
      groupsByValue.set(value, (groupsByValue.get(value) ?? new Set()).add(groups[recordIndex]));
  });
  const singleGroupEntries = [...groupsByValue].filter(([, { size }]) => size === 1);
  const unseenEntries = singleGroupEntries.filter(([value]) => !typedValues.has(value));
  const entriesByGroup = Map.groupBy(unseenEntries, ([, [group]]) => group);
  const unseenValues = recordValues.map(({ length }, recordIndex) =>
    length > 0 ? (entriesByGroup.get(groups[recordIndex]) ?? []).map(([value]) => value) : [],
  );
  return { unseenValues, singleGroupCount: singleGroupEntries.length };
}
