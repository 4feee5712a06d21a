// Rankings and their metrics. An unannotated record is skipped, never counted as a negative.
import { mean, range, sigmoid } from '../math/arrays.ts';

/** By rank: whether the record is relevant, or undefined where it has no annotation. */
export type RankedRelevance = readonly (boolean | undefined)[];

/** A probability where the learner gives log-odds, and otherwise the margin itself. */
export function toDisplayScore(score: number, scale: 'log-odds' | 'margin'): number {
  return scale === 'log-odds' ? sigmoid(score) : score;
}

/** Sorts `indices` by descending score. Ties keep their order. */
export function rankByScore(scores: ArrayLike<number>, indices: readonly number[] = range(scores.length)): number[] {
  return indices.toSorted((a, b) => scores[b] - scores[a]);
}

/** Moves the annotated positives to the start of `ranking`, and the annotated negatives to its end. */
export function reorderByAnnotations(
  ranking: readonly number[],
  getRelevance: (index: number) => boolean | undefined,
): number[] {
  const relevance = ranking.map((index) => getRelevance(index));
  const [positives, unannotated, negatives] = [true, undefined, false].map((isRelevant) =>
    ranking.filter((_, rank) => relevance[rank] === isRelevant),
  );
  return positives.concat(unannotated, negatives);
}

/** precision(k) = relevantCount / annotatedCount, both among the first k. */
export interface PrecisionPoint {
  readonly k: number;
  readonly relevantCount: number;
  readonly annotatedCount: number;
}

/** Runs from the first annotated rank to the last, since precision is undefined or constant beyond them. */
export function computePrecisionCurve(ranking: RankedRelevance): PrecisionPoint[] {
  const points: PrecisionPoint[] = [];
  const lastRank = ranking.findLastIndex((isRelevant) => isRelevant !== undefined);
  let [relevantCount, annotatedCount] = [0, 0];
  for (let rank = 0; rank <= lastRank; rank++) {
    if (ranking[rank] !== undefined) annotatedCount++;
    if (ranking[rank]) relevantCount++;
    if (annotatedCount > 0) points.push({ k: rank + 1, relevantCount, annotatedCount });
  }
  return points;
}

/** A point at each annotated positive. Its recall is its `relevantCount` over the number of points. */
export function computePrecisionRecallCurve(ranking: RankedRelevance): PrecisionPoint[] {
  return computePrecisionCurve(ranking).filter(({ k }) => ranking[k - 1]);
}

export const getPrecision = ({ relevantCount, annotatedCount }: PrecisionPoint) => relevantCount / annotatedCount;

/** The mean of the precision at each annotated positive. NaN where there is none. */
export function computeAveragePrecision(ranking: RankedRelevance): number {
  return mean(computePrecisionRecallCurve(ranking).map(getPrecision));
}

/** With fewer annotations, an average precision is mostly chance: one positive alone gives 1. */
export const MIN_ANNOTATED_COUNT = 10;
export const MIN_RELEVANT_COUNT = 3;
/** Annotations that a person chose describe a ranking only if they cover its top, which weighs the most. */
const TOP_RANK_COUNT = 20;
const MIN_ANNOTATED_TOP_COUNT = 5;
/** A precision at k needs half of the first k annotated, or this many. */
const MIN_ANNOTATED_SAMPLE_SIZE = 30;

/**
 * Whether `ranking` has enough annotations for an average precision. Without a negative, every order would score 1.
 * `isSample` means that the annotated records were chosen regardless of their rank, as labels and a ground truth are.
 */
export function hasEnoughAnnotations(ranking: RankedRelevance, isSample: boolean): boolean {
  const countAnnotated = (ranks: RankedRelevance) => ranks.filter((isRelevant) => isRelevant !== undefined).length;
  return (
    countAnnotated(ranking) >= MIN_ANNOTATED_COUNT &&
    ranking.filter(Boolean).length >= MIN_RELEVANT_COUNT &&
    ranking.includes(false) &&
    (isSample || countAnnotated(ranking.slice(0, TOP_RANK_COUNT)) >= MIN_ANNOTATED_TOP_COUNT)
  );
}

/** The precision of the annotated records among the first `k`. NaN if they are too few, or the ranking is shorter. */
export function computePrecisionAtRank(ranking: RankedRelevance, k: number): number {
  const annotated = ranking.slice(0, k).filter((isRelevant) => isRelevant !== undefined);
  const isSupported = ranking.length >= k && annotated.length >= Math.min(k / 2, MIN_ANNOTATED_SAMPLE_SIZE);
  return isSupported ? annotated.filter(Boolean).length / annotated.length : NaN;
}

/** The mean over the rankings whose `averagePrecision` is not NaN, and their names. `value` is NaN if there are none. */
export function computeMeanAveragePrecision(rankings: readonly { name: string; averagePrecision: number }[]) {
  const covered = rankings.filter(({ averagePrecision }) => !Number.isNaN(averagePrecision));
  return {
    value: mean(covered.map(({ averagePrecision }) => averagePrecision)),
    names: covered.map(({ name }) => name),
  };
}
