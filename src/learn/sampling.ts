// Samples the training examples, so that training takes bounded time and memory in a collection of any size.
import type { z } from 'zod';
import { findIndices, range, takeElements } from '../math/arrays.ts';
import { getRow } from '../math/matrix.ts';
import type { Random } from '../math/random.ts';
import { ANNOTATED, type Examples, type Learner, takeExamples } from './learner.ts';

/** Of the sample, reserved for positives and divided among the outputs, so that a rare one keeps its examples. */
const POSITIVE_FRACTION = 0.4;
const LABELLED_FRACTION = 0.75;
/** Within the limits of the learners that compare every pair of examples. */
const MAX_WEAK_EXAMPLE_COUNT = 3000;

/**
 * At most `maxRowCount` rows, but every annotated one, in random order. Near-duplicates with equal targets count once:
 * otherwise a wrong label would outweigh the correct ones, and leak into its own held-out prediction.
 */
export function sampleTrainingRows(
  { targets, groups }: Pick<Examples, 'targets' | 'groups'>,
  maxRowCount: number,
  random: Random,
): number[] {
  const order = random.shuffle(range(targets.rows));
  const seenKeys = new Set<string>();
  const distinctRows = order.filter((row) => {
    const key = `${groups[row]} ${getRow(targets, row).join()}`;
    return !seenKeys.has(key) && seenKeys.add(key);
  });
  if (distinctRows.length <= maxRowCount) return distinctRows;

  const selectedRows = new Set(
    distinctRows.filter((row) => getRow(targets, row).some((target) => Math.abs(target) >= ANNOTATED)),
  );
  const selectRowsUpTo = (size: number, predicate: (row: number) => boolean) => {
    for (let index = 0; index < distinctRows.length && selectedRows.size < size; index++)
      if (predicate(distinctRows[index])) selectedRows.add(distinctRows[index]);
  };
  for (const output of range(targets.cols)) {
    const quota = (POSITIVE_FRACTION * maxRowCount) / targets.cols;
    selectRowsUpTo(selectedRows.size + quota, (row) => targets.data[row * targets.cols + output] > 0);
  }
  selectRowsUpTo(LABELLED_FRACTION * maxRowCount, (row) => getRow(targets, row).some((target) => target !== 0));
  selectRowsUpTo(maxRowCount, () => true);
  return distinctRows.filter((row) => selectedRows.has(row));
}

/** The rows outside `sample` that share a group with one of its rows. */
export function findGroupMates(groups: Int32Array, sample: readonly number[]): number[] {
  const [sampledRows, sampledGroups] = [new Set(sample), new Set(takeElements(groups, sample))];
  return findIndices(groups, (group, row) => sampledGroups.has(group) && !sampledRows.has(row));
}

/**
 * Adapts weakly labelled `examples`, where a target of 0 is probably a negative, to `learner`. Unless it declares
 * `supportsWeakLabels`, it gets a sample in which each 0 is -1.
 */
export function prepareWeakExamples(
  examples: Examples,
  learner: Pick<Learner<z.ZodObject, unknown>, 'supportsWeakLabels'>,
  random: Random,
): Examples {
  if (learner.supportsWeakLabels) return examples;
  const sample = takeExamples(examples, sampleTrainingRows(examples, MAX_WEAK_EXAMPLE_COUNT, random));
  return { ...sample, targets: { ...sample.targets, data: sample.targets.data.map((target) => target || -1) } };
}
