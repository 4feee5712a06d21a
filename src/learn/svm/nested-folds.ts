/**
 * The splits of a nested cross-validation. An inner split omits two folds, so each of them can tune the other's model.
 * Tuning on the other folds' out-of-fold scores is cheaper, but those come from models that saw the fold's labels.
 */
import { assignStratifiedPartitions } from '../../dataset/folds.ts';
import { dot, findIndices, range, sum } from '../../math/arrays.ts';
import type { Random } from '../../math/random.ts';

/** Above this count, one inner split for each fold holds enough examples to tune on. */
const MAX_EXHAUSTIVE_EXAMPLE_COUNT = 500;

export interface Split {
  readonly excludedFolds: readonly number[];
  /** Each example's weight in training; 0 excludes it. */
  readonly exampleWeights: Float32Array;
  /** Each class's count of training groups. */
  readonly groupCounts: readonly number[];
  /** The examples of `excludedFolds`. */
  readonly testRows: readonly number[];
}

export interface NestedFolds {
  /** Each example's class, or -1 where it has none. */
  readonly classes: Int32Array;
  readonly groups: Int32Array;
  readonly classWeights: readonly number[];
  readonly foldIndices: Int32Array;
  /** Trains on every example. */
  readonly fullSplit: Split;
  /** One for each fold. */
  readonly outerSplits: readonly Split[];
  readonly innerSplits: readonly Split[];
}

/** The rows of one class in one group. */
type Unit = readonly number[];

const countRows = (units: readonly Unit[]) => sum(units.map(({ length }) => length));

function listFoldPairs(foldCount: number, isExhaustive: boolean): number[][] {
  if (isExhaustive) return range(foldCount).flatMap((fold) => range(fold).map((other) => [other, fold]));
  return range(Math.ceil(foldCount / 2)).map((pair) => [2 * pair, (2 * pair + 1) % foldCount]);
}

/** `balance` runs from 0, where every example has the same weight, to 1, where every class has. */
export function createNestedFolds(
  { classes, groups, classCount }: { classes: Int32Array; groups: Int32Array; classCount: number },
  foldCount: number,
  balance: number,
  random: Random,
): NestedFolds {
  const fractions = range(foldCount).map(() => 1 / foldCount);
  const foldIndices = assignStratifiedPartitions(classes, groups, fractions, random);
  const labelledRows = findIndices(classes, (output) => output >= 0);
  const rowsByClass = Map.groupBy(random.shuffle(labelledRows), (row) => classes[row]);
  const unitsByClass = range(classCount).map((output) => [
    ...Map.groupBy(rowsByClass.get(output) ?? [], (row) => groups[row]).values(),
  ]);
  const classSizes = unitsByClass.map(countRows);
  const rawWeights = classSizes.map((size) => (size || 1) ** -balance);
  const meanWeight = dot(rawWeights, classSizes) / (labelledRows.length || 1) || 1;
  const classWeights = rawWeights.map((weight) => weight / meanWeight);

  const listTrainingUnits = (output: number, excludedFolds: readonly number[]) =>
    unitsByClass[output].filter(([row]) => !excludedFolds.includes(foldIndices[row]));
  function createSplit(excludedFolds: readonly number[], maxGroupCounts?: readonly number[]): Split {
    const exampleWeights = new Float32Array(classes.length);
    const groupCounts = range(classCount).map((output) => {
      const units = listTrainingUnits(output, excludedFolds).slice(0, maxGroupCounts?.[output]);
      // A class's total weight does not depend on the sizes of the groups that are held out.
      const expectedRowCount = (classSizes[output] * units.length) / unitsByClass[output].length;
      const weight = (classWeights[output] * expectedRowCount) / countRows(units);
      for (const row of units.flat()) exampleWeights[row] = weight;
      return units.length;
    });
    const testRows = findIndices(foldIndices, (fold) => excludedFolds.includes(fold));
    return { excludedFolds, exampleWeights, groupCounts, testRows };
  }

  // Every fold trains on equally many groups of a class (Austin, Pe'er and Korem 2024). Otherwise a class is weakest in
  // the folds that test it, and random labels score below chance. A class's only group trains wherever it can.
  const outerGroupCounts = range(classCount).map((output) =>
    Math.max(Math.min(...range(foldCount).map((fold) => listTrainingUnits(output, [fold]).length)), 1),
  );
  const foldPairs = listFoldPairs(foldCount, labelledRows.length <= MAX_EXHAUSTIVE_EXAMPLE_COUNT);
  return {
    classes,
    groups,
    classWeights,
    foldIndices,
    fullSplit: createSplit([]),
    outerSplits: range(foldCount).map((fold) => createSplit([fold], outerGroupCounts)),
    innerSplits: foldPairs.map((pair) => createSplit(pair)),
  };
}
