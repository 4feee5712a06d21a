// One output of an attributes run: its review queue, its synonyms, and its precision before and after retraining.
import { isEqual } from 'es-toolkit';
import { alignRecords } from '../dataset/record.ts';
import { computeAveragePrecision, hasEnoughAnnotations } from '../evaluate/ranking.ts';
import type { Recipe } from '../pipeline/recipe.ts';
import { getOutputKeys, isJobRun, type JobRun, type Run } from '../pipeline/run.ts';
import { normaliseTerm } from '../text/tokeniser.ts';
import { countTrainedAnnotations } from './annotating.ts';
import {
  createRelevanceLookup,
  isRelevanceSampled,
  rankHeldOutRows,
  type RelevanceSources,
} from './metrics/rankings.ts';

type AttributeRun = JobRun<'attributes'>;
type AttributeRecipe = Extract<Recipe, { job: 'attributes' }>;

export function getSynonyms({ labels }: AttributeRecipe, term: string): string[] {
  return labels.synonyms.flatMap((entry) => (normaliseTerm(entry.term) === normaliseTerm(term) ? entry.words : []));
}

export function withSynonyms(recipe: AttributeRecipe, term: string, words: string[]): Recipe {
  const others = recipe.labels.synonyms.filter((entry) => normaliseTerm(entry.term) !== normaliseTerm(term));
  return { ...recipe, labels: { ...recipe.labels, synonyms: [...others, { term, words }] } };
}

/** Rows of `run` for one output, best first. */
export interface TermRanking {
  readonly run: AttributeRun;
  readonly output: number;
  readonly order: readonly number[];
}

/**
 * The rows of `ranking` by their held-out scores. If `run` was retrained, it is followed by the same records as the
 * same recipe ranked them before that. `positions` gives each rank's index in `order`.
 */
export function selectHeldOutRankings(runs: readonly Run[], ranking: TermRanking) {
  const { run, output, order } = ranking;
  const rankings: TermRanking[] = [{ run, output, order: rankHeldOutRows(run, output, order) }];

  const key = getOutputKeys(run.model)[output];
  const findOutput = ({ model }: Run) => getOutputKeys(model).findIndex((other) => isEqual(other, key));
  const isOriginal = (other: Run): other is AttributeRun =>
    isJobRun(other, 'attributes') &&
    !other.applied &&
    other.dataset.id === run.dataset.id &&
    countTrainedAnnotations(other) === 0 &&
    isEqual(other.model.recipe, run.model.recipe) &&
    findOutput(other) >= 0;
  const original = countTrainedAnnotations(run) > 0 && runs.findLast(isOriginal);
  if (original) {
    const [rows, heldOutRows] = [alignRecords(original.records, run.records), new Set(rankings[0].order)];
    const sharedRows = original.result.ranked.filter((row) => heldOutRows.has(rows[row]));
    const originalOrder = rankHeldOutRows(original, findOutput(original), sharedRows);
    const comparedRows = new Set(originalOrder.map((row) => rows[row]));
    rankings[0] = { run, output, order: rankings[0].order.filter((row) => comparedRows.has(row)) };
    rankings.push({ run: original, output: findOutput(original), order: originalOrder });
  }
  const positionsByRow = new Map(order.map((row, position) => [row, position]));
  return { positions: rankings[0].order.map((row) => positionsByRow.get(row)), rankings };
}

/** The counts describe the first of `rankings`. `averagePrecisions` is empty where it would rest on too little. */
export function evaluateTermRankings(rankings: readonly TermRanking[], sources: RelevanceSources) {
  const lookups = rankings.map(({ run, output }) => createRelevanceLookup(run, output, sources));
  const relevances = rankings.map(({ order }, index) => order.map(lookups[index].isRelevant));
  const [relevance] = relevances;
  const annotatedCount = rankings[0].order.filter((row) => lookups[0].getAnnotation(row) !== undefined).length;
  const groundTruthCount = relevance.filter((isRelevant) => isRelevant !== undefined).length - annotatedCount;
  const isSample = isRelevanceSampled(rankings[0].run, lookups[0], rankings[0].order);
  const isSupported = relevances.some((ranks) => hasEnoughAnnotations(ranks, isSample));
  const averagePrecisions = isSupported ? relevances.map(computeAveragePrecision) : [];
  return { relevances, annotatedCount, groundTruthCount, averagePrecisions };
}
