// Each output's ranking, what is known to be relevant in it, and which of that a metric may rest on.
import { memoize } from 'es-toolkit';
import { type Annotations, getColumnAnnotations, getExclusions, getRelevance } from '../../dataset/annotations.ts';
import type { GroundTruth } from '../../dataset/dataset.ts';
import { normaliseLabel } from '../../dataset/labels.ts';
import { formatCount } from '../../dataset/limits.ts';
import { findRecordIndex, getCellValues } from '../../dataset/record.ts';
import {
  computeAveragePrecision,
  hasEnoughAnnotations,
  type RankedRelevance,
  rankByScore,
  reorderByAnnotations,
} from '../../evaluate/ranking.ts';
import { findIndices, takeElements } from '../../math/arrays.ts';
import { getColumn, type Matrix } from '../../math/matrix.ts';
import { getGroups, getOutputKeys, isJobRun, type JobRun, type ScoredRun } from '../../pipeline/run.ts';
import { normaliseTerm } from '../../text/tokeniser.ts';
import { getCategoryMetrics } from './categories.ts';

/** The sources of relevance for one dataset. */
export interface RelevanceSources {
  readonly annotations: Annotations;
  readonly groundTruth?: GroundTruth;
}

/** Looks up what the data says of a row for `output`: its cell in the output's column if filled, else its text. */
export function createWeakLabelLookup({ dataset, records, model, result }: JobRun<'attributes'>, output: number) {
  const { column, value } = getOutputKeys(model)[output];
  const columnIndex = dataset.columns.findIndex(({ name }) => name === column);
  const { data, cols } = result.weakLabels;
  const isMatch = memoize((cell: string) =>
    getCellValues(cell, dataset.columns[columnIndex]).map(normaliseLabel).includes(normaliseLabel(value)),
  );
  return (row: number): boolean | undefined => {
    const [cell, weakLabel] = [records[row].cells[columnIndex], data[row * cols + output]];
    return cell ? isMatch(cell) : weakLabel === 0 ? undefined : weakLabel > 0;
  };
}

interface RankingOptions {
  /** Only the records whose cell or text does not name the value. */
  readonly excludesMentions?: boolean;
  /** Those of a variant of a categories run. */
  readonly scores?: Matrix;
}

/** Best first, for display. It may include rows that were trained on. */
export function rankRecords(run: ScoredRun, output: number, options: RankingOptions = {}): number[] {
  const { records, result } = run;
  const { excludesMentions } = options;
  const scores = getColumn(options.scores ?? result.scores, output);
  if (result.job === 'categories') {
    const { unlabelled } = getCategoryMetrics(run as JobRun<'categories'>);
    return rankByScore(scores, [...result.evaluated, ...unlabelled]);
  }
  const getWeakLabel = createWeakLabelLookup(run as JobRun<'attributes'>, output);
  const rows = excludesMentions ? result.ranked.filter((row) => !getWeakLabel(row)) : result.ranked;
  const { column, value } = getOutputKeys(run.model)[output];
  const trained = run.annotations.get(column)?.relevance.get(value);
  const ranking = rankByScore(scores, rows);
  return trained ? reorderByAnnotations(ranking, (row) => trained.get(records[row].id)) : ranking;
}

const spellingsByGroundTruth = new WeakMap<GroundTruth, readonly string[]>();

/** By image path. A ground truth that never names `value` is about something else, and says nothing. */
function createGroundTruthLookup(groundTruth: GroundTruth | undefined, value: string) {
  if (!groundTruth) return () => undefined;
  const spellings = spellingsByGroundTruth.get(groundTruth) ?? [...new Set([...groundTruth.values.values()].flat())];
  spellingsByGroundTruth.set(groundTruth, spellings);
  const matching = new Set(spellings.filter((spelling) => normaliseTerm(spelling) === normaliseTerm(value)));
  return (path: string) =>
    matching.size > 0 ? groundTruth.values.get(path)?.some((other) => matching.has(other)) : undefined;
}

/**
 * Looks up the relevance of a run's rows for one output. An annotation takes precedence over the ground truth, and an
 * excluded record has neither.
 */
export function createRelevanceLookup(run: ScoredRun, output: number, { annotations, groundTruth }: RelevanceSources) {
  const { records } = run;
  const { column, value } = getOutputKeys(run.model)[output];
  const columnAnnotations = getColumnAnnotations(annotations, column);
  const exclusions = getExclusions(annotations);
  const isExcluded = (row: number) => exclusions.has(records[row].id);
  const getAnnotation = (row: number) =>
    isExcluded(row) ? undefined : getRelevance(columnAnnotations, value, records[row].id);
  if (isJobRun(run, 'categories')) {
    const isRelevant = (row: number) => (records[row].label === undefined ? undefined : records[row].label === value);
    return { getAnnotation, isRelevant };
  }
  const lookUp = createGroundTruthLookup(groundTruth, value);
  const isRelevant = (row: number) =>
    getAnnotation(row) ??
    (isExcluded(row) ? undefined : records[row].images.map(lookUp).find((isMatch) => isMatch !== undefined));
  return { getAnnotation, isRelevant };
}

type RelevanceLookup = ReturnType<typeof createRelevanceLookup>;

/** The rows whose cell or text has the value of `output`. */
export function findWeakPositives(run: JobRun<'attributes'>, output: number): number[] {
  const getWeakLabel = createWeakLabelLookup(run, output);
  return findIndices(run.records, (_, row) => getWeakLabel(row));
}

/** A sentence on how many of an applied run's records its model was trained on. Empty if none, or if not applied. */
export function describeTrainingOverlap({ applied, model, records }: ScoredRun): string {
  if (!applied) return '';
  if (model.predictionsFile && records.some(({ split }) => split === 'train'))
    return 'No figure counts the training split.';
  if (!model.trainingImageHashes) return 'It is not known whether the model was trained on any of these images.';
  const { length } = records.filter(({ split }) => split === 'train');
  return length > 0 ? `The model was trained on ${formatCount(length, 'image')} here, which no figure counts.` : '';
}

/** The rows that an applied model was trained on, or else those whose text, cell or annotation trained `output`. */
export function findTrainedRows(run: ScoredRun, output: number): Set<number> {
  const { records, result } = run;
  if (run.applied) return new Set(findIndices(records, ({ split }) => split === 'train'));
  // Its rankings hold only held-out and out-of-fold scores.
  if (result.job === 'categories') return new Set();
  const { column, value } = getOutputKeys(run.model)[output];
  const { labels, relevance } = getColumnAnnotations(run.annotations, column);
  const getWeakLabel = createWeakLabelLookup(run as JobRun<'attributes'>, output);
  const rows = new Set(result.ranked.filter((row) => getWeakLabel(row) !== undefined || labels.has(records[row].id)));
  for (const [otherValue, byId] of relevance) {
    // A positive for one value trains the others too: a black bag is not red.
    for (const [id, isRelevant] of byId) if (isRelevant || otherValue === value) rows.add(findRecordIndex(records, id));
  }
  rows.delete(-1);
  return rows;
}

/**
 * By row, the score that metrics rank it by: out of fold where it was trained on. NaN where the run has none for the
 * row, and the model has seen it or another member of its group.
 */
export function getHeldOutScores(run: ScoredRun, output: number): Float32Array {
  const { result } = run;
  if (result.job === 'attributes' && result.heldOutScores) return getColumn(result.heldOutScores, output);
  const groups = getGroups(run);
  const seenGroups = new Set(takeElements(groups, [...findTrainedRows(run, output)]));
  return getColumn(result.scores, output).map((score, row) => (seenGroups.has(groups[row]) ? NaN : score));
}

/** Those of `rows` that have a held-out score, best first. */
export function rankHeldOutRows(run: ScoredRun, output: number, rows: readonly number[]): number[] {
  const scores = getHeldOutScores(run, output);
  // Ties must not keep the order of `rows`, which may follow the annotations.
  return rankByScore(
    scores,
    rows.filter((row) => !Number.isNaN(scores[row])).sort((a, b) => a - b),
  );
}

/** Whether the relevance of `rows` is known regardless of their rank: from labels, or from a ground truth. */
export function isRelevanceSampled(run: ScoredRun, lookup: RelevanceLookup, rows: readonly number[]): boolean {
  const hasGroundTruth = (row: number) =>
    lookup.getAnnotation(row) === undefined && lookup.isRelevant(row) !== undefined;
  return isJobRun(run, 'categories') || rows.some(hasGroundTruth);
}

export interface Ranking {
  readonly name: string;
  readonly output: number;
  /** Rows, best first, for display. */
  readonly order: readonly number[];
  readonly isRelevant: (row: number) => boolean | undefined;
  /** Along the ranking by `getHeldOutScores`. Every metric is computed on this. */
  readonly heldOutRelevance: RankedRelevance;
  /** NaN where `hasEnoughAnnotations` is false. */
  readonly averagePrecision: number;
}

/** Sorts the whole run, so call it only for the outputs that are needed. `scores` are those of a categories variant. */
export function evaluateRanking(run: ScoredRun, output: number, sources: RelevanceSources, scores?: Matrix): Ranking {
  const order = rankRecords(run, output, { scores });
  const lookup = createRelevanceLookup(run, output, sources);
  const { isRelevant } = lookup;
  const heldOutOrder = scores ? order : rankHeldOutRows(run, output, order);
  const heldOutRelevance = heldOutOrder.map(isRelevant);
  const isSupported = hasEnoughAnnotations(heldOutRelevance, isRelevanceSampled(run, lookup, heldOutOrder));
  const averagePrecision = isSupported ? computeAveragePrecision(heldOutRelevance) : NaN;
  return { name: run.model.outputs[output], output, order, isRelevant, heldOutRelevance, averagePrecision };
}
