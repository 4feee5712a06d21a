/**
 * Wilson's score interval for a proportion p of n trials, at 95% confidence (Wilson 1927).
 *
 *   (p + z²/2n ± z √(p(1 - p)/n + z²/4n²)) / (1 + z²/n)
 */
import { dot, sum } from '../math/arrays.ts';

export interface Interval {
  readonly low: number;
  readonly high: number;
}

/** The standard normal quantile of a two-sided 95% interval. */
export const Z = 1.959964;

export function computeWilsonInterval(successes: number, trials: number): Interval {
  if (trials === 0) return { low: 0, high: 1 };
  const proportion = successes / trials;
  const correction = (Z * Z) / trials;
  const centre = (proportion + correction / 2) / (1 + correction);
  const halfWidth = (Z * Math.sqrt((proportion * (1 - proportion) + correction / 4) / trials)) / (1 + correction);
  return { low: Math.max(0, centre - halfWidth), high: Math.min(1, centre + halfWidth) };
}

/**
 * The number of independent trials that `rows` are worth, if the rows of a group are right or wrong together (Kish
 * 1965). It is the number of groups where they weigh the same, and less otherwise.
 *
 *   (sum of the groups' weights)² / sum of their squares
 */
export function computeEffectiveSize(
  rows: readonly number[],
  groups?: ArrayLike<number>,
  getWeight: (row: number) => number = () => 1,
): number {
  const weightsByGroup = new Map<number, number>();
  for (const row of rows) {
    const group = groups?.[row] ?? row;
    weightsByGroup.set(group, (weightsByGroup.get(group) ?? 0) + getWeight(row));
  }
  const weights = [...weightsByGroup.values()];
  return rows.length === 0 ? 0 : sum(weights) ** 2 / dot(weights, weights);
}
