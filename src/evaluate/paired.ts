// Two classifiers on the same rows. A group of rows is one observation, as in every other interval.
import { dot, sum } from '../math/arrays.ts';
import { CROSS_VALIDATION_VARIANCE_FACTOR, type SampleDesign } from './confusion.ts';
import { computeEffectiveSize, type Interval, Z } from './interval.ts';

const SIGNIFICANCE_LEVEL = 0.05;

export interface PairedDifference {
  /** The second metric minus the first. */
  readonly difference: number;
  readonly interval: Interval;
  /** Two-sided, against no difference. */
  readonly pValue: number;
}

/** The test and the interval can disagree at the margin, so a difference must pass both. */
export function isSignificant({ interval, pValue }: PairedDifference): boolean {
  return pValue < SIGNIFICANCE_LEVEL && (interval.low > 0 || interval.high < 0);
}

/** McNemar's exact test (McNemar 1947): twice the smaller tail of Binomial(winCount + lossCount, 1/2). */
export function computeMcNemarPValue(winCount: number, lossCount: number): number {
  const trialCount = winCount + lossCount;
  // In logarithms, since 2^-n underflows from n = 1,075.
  let logProbability = -trialCount * Math.LN2;
  let tail = 0;
  for (let count = 0; count <= Math.min(winCount, lossCount); count++) {
    tail += Math.exp(logProbability);
    logProbability += Math.log((trialCount - count) / (count + 1));
  }
  return Math.min(1, 2 * tail);
}

/** The sums, over a group's rows, of their weights and of their weighted changes. */
interface GroupTotal {
  weight: number;
  change: number;
}

/**
 * A Wald interval with a cluster-robust variance, after adding one win and one loss of `addedWeight`. With one row per
 * group and equal weights, it is the interval of Bonett and Price (2012).
 */
function computeDifferenceInterval(totals: readonly GroupTotal[], addedWeight: number, varianceFactor: number) {
  const adjusted = [...totals, ...[1, -1].map((sign) => ({ weight: addedWeight, change: sign * addedWeight }))];
  const totalWeight = sum(adjusted.map(({ weight }) => weight));
  const centre = sum(adjusted.map(({ change }) => change)) / totalWeight;
  const residuals = adjusted.map(({ weight, change }) => change - weight * centre);
  const halfWidth = (Z * Math.sqrt(varianceFactor * dot(residuals, residuals))) / totalWeight;
  return { low: Math.max(-1, centre - halfWidth), high: Math.min(1, centre + halfWidth) };
}

/**
 * The change in the weighted accuracy over `rows`, which must not be empty. `getChange` is 1 where only the second
 * classifier is right, -1 where only the first is, and otherwise 0.
 */
export function compareAccuracies(
  rows: readonly number[],
  getChange: (row: number) => number,
  { groups, isCrossValidated }: SampleDesign = {},
  getWeight: (row: number) => number = () => 1,
) {
  const totalsByGroup = new Map<number, GroupTotal>();
  for (const row of rows) {
    const total = totalsByGroup.get(groups?.[row] ?? row) ?? { weight: 0, change: 0 };
    total.weight += getWeight(row);
    total.change += getWeight(row) * getChange(row);
    totalsByGroup.set(groups?.[row] ?? row, total);
  }
  const totals = [...totalsByGroup.values()];
  const changes = totals.map(({ change }) => change);
  const totalWeight = sum(totals.map(({ weight }) => weight));
  const varianceFactor = isCrossValidated ? CROSS_VALIDATION_VARIANCE_FACTOR : 1;

  // Kish's effective number of changed groups, divided between wins and losses by their sizes. If all changes are of
  // one size, these are the plain counts. Otherwise the test tends to that of sum(change) / sqrt(sum(change²)).
  const countPerChange = sum(changes.map(Math.abs)) / (varianceFactor * dot(changes, changes)) || 0;
  const [effectiveWinCount, effectiveLossCount] = [1, -1].map((sign) =>
    Math.round(countPerChange * sum(changes.map((change) => Math.max(0, sign * change)))),
  );
  const addedWeight = totalWeight / computeEffectiveSize(rows, groups, getWeight);
  return {
    difference: sum(changes) / totalWeight,
    interval: computeDifferenceInterval(totals, addedWeight, varianceFactor),
    pValue: computeMcNemarPValue(effectiveWinCount, effectiveLossCount),
    groupCount: totals.length,
    effectiveWinCount,
    effectiveLossCount,
  };
}
