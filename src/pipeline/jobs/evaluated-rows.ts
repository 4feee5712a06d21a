// Which labelled records a categories run's metrics may count.
import { formatCount } from '../../dataset/limits.ts';
import type { DataRecord, Split } from '../../dataset/record.ts';
import { isImbalanced } from '../../evaluate/confusion.ts';
import { findIndices, range } from '../../math/arrays.ts';

/** In imbalanced data, a class with fewer test groups would decide the balanced accuracy almost by chance. */
const MIN_RARE_TEST_GROUP_COUNT = 10;

export interface LabelledRows {
  readonly records: readonly DataRecord[];
  readonly groups: Int32Array;
  /** By row: the index of its class, or -1. */
  readonly classIndices: Int32Array;
  readonly classes: readonly string[];
}

export type RowsBySplit = Readonly<Record<Split, readonly number[]>>;

function countGroupsByClass({ groups, classIndices, classes }: LabelledRows, rows: readonly number[]): number[] {
  const groupSets = range(classes.length).map(() => new Set<number>());
  for (const row of rows) groupSets[classIndices[row]].add(groups[row]);
  return groupSets.map(({ size }) => size);
}

/** `seenGroups` were trained on, so their members in the other splits are left out. */
export function findScoredRows(input: LabelledRows, seenGroups: ReadonlySet<number>) {
  const { records, groups, classIndices } = input;
  const findRows = (split: Split) =>
    findIndices(records, (record, row) => record.split === split && classIndices[row] >= 0);
  const [trainingRows, validationRows, testRows] = [findRows('train'), findRows('validation'), findRows('test')];
  const trainingGroupCounts = countGroupsByClass(input, trainingRows);
  const isUnseen = (row: number) => !seenGroups.has(groups[row]);
  const test = testRows.filter(isUnseen);
  // Tuning on a product that is also tested would flatter the test metric.
  const testGroups = new Set(test.map((row) => groups[row]));
  const scoredRows: RowsBySplit = {
    // Out of fold, a class with one group has no example to learn from.
    train: trainingRows.filter((row) => trainingGroupCounts[classIndices[row]] > 1),
    validation: validationRows.filter((row) => isUnseen(row) && !testGroups.has(groups[row])),
    test,
  };
  const leakedCount = validationRows.length + testRows.length - scoredRows.validation.length - test.length;
  const notice = `The figures leave out ${formatCount(leakedCount, 'held-out image')}, as the same product or a near-identical picture was used in training or tuning.`;
  return { scoredRows, notices: leakedCount > 0 ? [notice] : [] };
}

/**
 * The rows behind the headline metric: the test set, else the validation set, else the training set out of fold.
 * If `mayPool` and the test set has too little of a class, they are the training and the test set together. Pooling
 * that class alone would change the classes' proportions, and so every precision.
 */
export function selectEvaluatedRows(input: LabelledRows, { train, validation, test }: RowsBySplit, mayPool: boolean) {
  const heldOut = test.length > 0 ? test : validation;
  const [trainingCounts, heldOutCounts] = [train, heldOut].map((rows) => countGroupsByClass(input, rows));
  const classSizes = trainingCounts.map((count, classIndex) => count + heldOutCounts[classIndex]);
  const minCount = isImbalanced(classSizes) ? MIN_RARE_TEST_GROUP_COUNT : 1;
  const hasSmallClass = trainingCounts.some((count, classIndex) => count > 0 && heldOutCounts[classIndex] < minCount);
  if (heldOut.length > 0 && !(mayPool && hasSmallClass))
    return { evaluated: heldOut, isCrossValidated: false, notices: [] };

  // A zero-shot class may have no example at all.
  const labelledClasses = new Set(input.classIndices);
  const untestedClasses = input.classes.filter(
    (_, classIndex) => classSizes[classIndex] === 0 && labelledClasses.has(classIndex),
  );
  const notice = `The figures leave out ${formatCount(untestedClasses.length, 'class', 'classes')} with only one example, which cannot be both learned from and tested (such as “${untestedClasses[0]}”).`;
  return {
    evaluated: [...train, ...heldOut].sort((a, b) => a - b),
    isCrossValidated: train.length > 0,
    notices: untestedClasses.length > 0 ? [notice] : [],
  };
}
