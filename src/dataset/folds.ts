import { range } from '../math/arrays.ts';
import type { Random } from '../math/random.ts';

/**
 * Assigns rows to partitions of the given `fractions`, stratum by stratum, and returns each row's partition. The rows
 * of a group stay together. Each partition gets a group of every stratum that has enough, starting from the first
 * partition, or among equal partitions from the smallest.
 */
export function assignStratifiedPartitions(
  strata: ArrayLike<number>,
  groups: ArrayLike<number>,
  fractions: readonly number[],
  random: Random,
): Int32Array {
  const partitions = new Int32Array(strata.length);
  const shuffledGroups = random.shuffle([...Map.groupBy(range(strata.length), (row) => groups[row]).values()]);
  const totalCounts = fractions.map(() => 0);
  for (const stratum of Map.groupBy(shuffledGroups, ([firstRow]) => strata[firstRow]).values()) {
    const counts = fractions.map(() => 0);
    const getLoad = (partition: number) => counts[partition] && (counts[partition] + 0.5) / fractions[partition];
    const compareLoads = (a: number, b: number) =>
      getLoad(a) - getLoad(b) || (fractions[a] === fractions[b] ? totalCounts[a] - totalCounts[b] : a - b);
    for (const rows of stratum) {
      const [partition] = range(fractions.length).sort(compareLoads);
      for (const row of rows) partitions[row] = partition;
      counts[partition] += rows.length;
      totalCounts[partition] += rows.length;
    }
  }
  return partitions;
}

interface Fold {
  readonly train: number[];
  readonly test: number[];
}

/** Every row is tested once. Folds with no test rows or no training rows are dropped. */
export function createFolds(
  strata: ArrayLike<number>,
  groups: ArrayLike<number>,
  foldCount: number,
  random: Random,
): Fold[] {
  const fractions = range(foldCount).map(() => 1 / foldCount);
  const partitions = assignStratifiedPartitions(strata, groups, fractions, random);
  const rows = range(strata.length);
  return range(foldCount)
    .map((partition) => ({
      train: rows.filter((row) => partitions[row] !== partition),
      test: rows.filter((row) => partitions[row] === partition),
    }))
    .filter(({ train, test }) => train.length > 0 && test.length > 0);
}
