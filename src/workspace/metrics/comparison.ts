// Metrics of runs on the records that all of them tested, so that they can be compared.
import { isEqual } from 'es-toolkit';
import { type Annotations, getColumnAnnotations, getExclusions, getLabel } from '../../dataset/annotations.ts';
import type { Dataset } from '../../dataset/dataset.ts';
import { alignRecords } from '../../dataset/record.ts';
import { type Accuracy, computeAccuracy, encodeLabels } from '../../evaluate/confusion.ts';
import {
  computeAveragePrecision,
  computeMeanAveragePrecision,
  hasEnoughAnnotations,
  rankByScore,
} from '../../evaluate/ranking.ts';
import { mean } from '../../math/arrays.ts';
import { getRow } from '../../math/matrix.ts';
import { getSampleDesign } from '../../pipeline/jobs/category-metrics.ts';
import { getOutputKeys, type JobRun, type Run } from '../../pipeline/run.ts';
import type { Project } from '../../storage/project.ts';
import { getAnnotations } from '../annotating.ts';
import { getCategoryMetrics } from './categories.ts';
import { createRelevanceLookup, getHeldOutScores, isRelevanceSampled, type RelevanceSources } from './rankings.ts';

/** A row of a comparison table, with a cell for each run. */
export interface ComparisonRow {
  readonly name: string;
  readonly cells: readonly (string | undefined)[];
}

export type NamedValue = readonly [name: string, value: string];

/** A row for each name in any of `columns`, in the order of first appearance. */
export function createComparisonRows(columns: readonly (readonly NamedValue[])[]): ComparisonRow[] {
  const valuesByName = columns.map((column) => new Map(column));
  const names = new Set(columns.flat().map(([name]) => name));
  return Array.from(names, (name) => ({ name, cells: valuesByName.map((values) => values.get(name)) }));
}

/** The output of `other` that has the same column and value as `output` of `run`, or -1. */
export function findMatchingOutput(run: Run, output: number, other: Run): number {
  const key = getOutputKeys(run.model)[output];
  return getOutputKeys(other.model).findIndex((otherKey) => isEqual(otherKey, key));
}

/** The latest revision of the data that runs are compared on, and its annotations. */
export interface LabelSources {
  readonly dataset: Pick<Dataset, 'records' | 'labelColumn'>;
  readonly annotations: Annotations;
}

export function getLabelSources(project: Pick<Project, 'dataset' | 'annotations'>, run: Run): LabelSources {
  const dataset = project.dataset.id === run.dataset.id ? project.dataset : run.dataset;
  return { dataset, annotations: getAnnotations(project, dataset) };
}

/**
 * By row of `run`. An excluded record has none. A run that learnt another column than the current one keeps the labels
 * of its own data.
 */
export function getCurrentLabels(run: Run, { dataset, annotations }: LabelSources): (string | undefined)[] {
  const { records, labelColumn } = dataset.labelColumn === run.dataset.labelColumn ? dataset : run.dataset;
  const { labels } = getColumnAnnotations(annotations, labelColumn);
  const exclusions = getExclusions(annotations);
  return Array.from(alignRecords(run.records, records), (index) =>
    index < 0 || exclusions.has(records[index].id) ? undefined : getLabel(records[index], labels),
  );
}

/** The rows of `run` that all `peers` tested, and that have one of `labels`. */
export function findSharedRows(
  run: JobRun<'categories'>,
  peers: readonly JobRun<'categories'>[],
  labels: readonly (string | undefined)[],
): number[] {
  return peers.reduce(
    (rows, peer) => {
      const [peerRows, evaluated] = [alignRecords(run.records, peer.records), new Set(peer.result.evaluated)];
      return rows.filter((row) => evaluated.has(peerRows[row]));
    },
    run.result.evaluated.filter((row) => labels[row] !== undefined),
  );
}

/** The balanced accuracy if it leads in any of `peers`. */
export function selectSharedMetric(peers: readonly JobRun<'categories'>[]): Accuracy['metric'] {
  const isBalanced = peers.some((peer) => getCategoryMetrics(peer).metric === 'balanced-accuracy');
  return isBalanced ? 'balanced-accuracy' : 'accuracy';
}

/** The accuracy of each variant of `run` against the current labels, on the records that all `peers` tested. */
export function computeSharedAccuracies(
  run: JobRun<'categories'>,
  peers: readonly JobRun<'categories'>[],
  sources: LabelSources,
) {
  const labels = getCurrentLabels(run, sources);
  const sharedRows = findSharedRows(run, peers, labels);
  const { outputs } = run.model;
  // A class that the run never saw follows its own, so that it counts as an error.
  const classes = [...new Set([...outputs, ...labels.flatMap((label) => label ?? [])])];
  const groundTruth = encodeLabels(
    labels.map((label) => ({ label })),
    classes,
  );
  const metric = selectSharedMetric(peers);
  const design = getSampleDesign(run, sharedRows);
  const ranks = sharedRows.map((row) => {
    const scores = getRow(run.result.scores, row);
    const trueScore = groundTruth[row] < outputs.length ? scores[groundTruth[row]] : -Infinity;
    return 1 + scores.filter((score) => score > trueScore).length;
  });
  return {
    variants: run.result.variants.map(({ name, predicted }) => ({
      name,
      ...computeAccuracy(groundTruth, predicted, sharedRows, design, metric),
    })),
    /** Of the true class, in the first variant. */
    meanRank: mean(ranks),
  };
}

/** Average precisions by held-out scores, on the records that have one in all `peers`. */
export function computeSharedPrecisions(
  run: JobRun<'attributes'>,
  peers: readonly JobRun<'attributes'>[],
  sources: RelevanceSources,
) {
  const alignments = peers.map((peer) => ({
    peer,
    peerRows: alignRecords(run.records, peer.records),
    ranked: new Set(peer.result.ranked),
  }));
  const outputs = run.model.outputs.map((name, output) => {
    const lookup = createRelevanceLookup(run, output, sources);
    const ownScores = getHeldOutScores(run, output);
    // For each peer that has the output, its held-out scores by row of `run`.
    const peerScores = alignments.flatMap(({ peer, peerRows, ranked }) => {
      const peerOutput = findMatchingOutput(run, output, peer);
      if (peerOutput < 0) return [];
      const scores = getHeldOutScores(peer, peerOutput);
      return [Float32Array.from(peerRows, (peerRow) => (ranked.has(peerRow) ? scores[peerRow] : NaN))];
    });
    const rows = run.result.ranked.filter((row) => peerScores.every((scores) => !Number.isNaN(scores[row])));
    const rankRelevance = (scores: Float32Array) => rankByScore(scores, rows).map(lookup.isRelevant);
    const isSample = isRelevanceSampled(run, lookup, rows);
    const isSupported = peerScores.some((scores) => hasEnoughAnnotations(rankRelevance(scores), isSample));
    const order = rankByScore(ownScores, rows);
    const rankedRelevance = order.map(lookup.isRelevant);
    const relevance = rankedRelevance.filter((isRelevant) => isRelevant !== undefined);
    const averagePrecision = isSupported ? computeAveragePrecision(relevance) : NaN;
    const annotatedRows = order.filter((_, rank) => rankedRelevance[rank] !== undefined);
    const isShared = peerScores.length === peers.length;
    return { name, output, isShared, rankedRelevance, annotatedRows, relevance, averagePrecision };
  });
  return {
    /** Those with enough annotations. `relevance` is that of `annotatedRows`, which are in the order of their ranks. */
    outputs: outputs.filter(({ averagePrecision }) => !Number.isNaN(averagePrecision)),
    /** Over those of them that all `peers` have. */
    meanAveragePrecision: computeMeanAveragePrecision(outputs.filter(({ isShared }) => isShared)),
  };
}
