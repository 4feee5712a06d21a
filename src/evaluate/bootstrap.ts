// A paired bootstrap of average precision. Each resample draws groups with replacement, and scores both rankings of
// every term on that one draw. The interval is the percentile interval (Efron and Tibshirani 1993).
import { delay } from 'es-toolkit';
import { mean, range } from '../math/arrays.ts';
import { createRandom } from '../math/random.ts';
import type { PairedDifference } from './paired.ts';

export const RESAMPLE_COUNT = 2000;
const SEED = 1;
const RANKS_PER_TIME_SLICE = 3e6;

/** The annotated records of a ranking, best first. */
interface GroupedRanking {
  readonly groups: readonly number[];
  readonly relevance: readonly boolean[];
}

/** Two orders of the same records. */
export type RankingPair = readonly [before: GroupedRanking, after: GroupedRanking];

/** A record counts as often as its group was drawn. NaN where no relevant record was drawn. */
function computeResampledPrecision(groups: Int32Array, relevance: Uint8Array, drawCounts: Int32Array): number {
  let [annotatedCount, relevantCount, precisionSum] = [0, 0, 0];
  for (let rank = 0; rank < groups.length; rank++) {
    const drawCount = drawCounts[groups[rank]];
    annotatedCount += drawCount;
    if (relevance[rank] === 0 || drawCount === 0) continue;
    relevantCount += drawCount;
    precisionSum += (drawCount * relevantCount) / annotatedCount;
  }
  return precisionSum / relevantCount;
}

function summariseResamples(difference: number, resampled: readonly number[]): PairedDifference {
  const sorted = Float64Array.from(resampled.filter(Number.isFinite)).sort();
  const countTail = (sign: number) => sorted.filter((value) => sign * value >= 0).length;
  const tailIndex = Math.floor(0.025 * sorted.length);
  return {
    difference,
    interval: { low: sorted[tailIndex], high: sorted[sorted.length - 1 - tailIndex] },
    pValue: Math.min(1, (2 * (1 + Math.min(countTail(1), countTail(-1)))) / (1 + sorted.length)),
  };
}

/** The change in each pair's average precision, and in their mean. Yields to the event loop as it goes. */
export async function compareRankings(pairs: readonly RankingPair[]) {
  const groupIndices = new Map<number, number>();
  const getGroupIndex = (group: number) =>
    groupIndices.get(group) ?? groupIndices.set(group, groupIndices.size).size - 1;
  const packedPairs = pairs.map((pair) =>
    pair.map(({ groups, relevance }) => ({
      groups: Int32Array.from(groups, getGroupIndex),
      relevance: Uint8Array.from(relevance, Number),
    })),
  );
  const groupCount = groupIndices.size;
  const drawCounts = new Int32Array(groupCount).fill(1);
  const computeDifferences = () =>
    packedPairs.map((pair) => {
      const [before, after] = pair.map(({ groups, relevance }) =>
        computeResampledPrecision(groups, relevance, drawCounts),
      );
      return after - before;
    });
  const observed = computeDifferences();

  const random = createRandom(SEED);
  // Drawing a group costs about as much as scoring ten ranks.
  const resampleCost = pairs.reduce((count, [{ groups }]) => count + 2 * groups.length, 10 * groupCount);
  const resamplesPerTimeSlice = Math.ceil(RANKS_PER_TIME_SLICE / resampleCost);
  const resamples: number[][] = [];
  for (const resample of range(RESAMPLE_COUNT)) {
    if (resample % resamplesPerTimeSlice === 0) await delay(0);
    drawCounts.fill(0);
    for (let draw = 0; draw < groupCount; draw++) drawCounts[random.below(groupCount)]++;
    resamples.push(computeDifferences());
  }
  const resampledMeans = resamples.map((differences) => mean(differences.filter(Number.isFinite)));
  return {
    ...summariseResamples(mean(observed), resampledMeans),
    groupCount,
    byPair: observed.map((difference, index) =>
      summariseResamples(
        difference,
        resamples.map((differences) => differences[index]),
      ),
    ),
  };
}
