// Whether the later of two runs is better, worse or not measurably different, on the records that both tested.
import { countBy } from 'es-toolkit';
import { alignRecords } from '../../dataset/record.ts';
import { compareRankings, type RankingPair } from '../../evaluate/bootstrap.ts';
import { compareAccuracies } from '../../evaluate/paired.ts';
import { rankByScore, type RankedRelevance } from '../../evaluate/ranking.ts';
import { takeElements } from '../../math/arrays.ts';
import { getColumn } from '../../math/matrix.ts';
import { getSampleDesign } from '../../pipeline/jobs/category-metrics.ts';
import { getGroups, isJobRun, type JobRun, type Run, type ScoredRun } from '../../pipeline/run.ts';
import {
  computeSharedPrecisions,
  findMatchingOutput,
  findSharedRows,
  getCurrentLabels,
  type LabelSources,
  selectSharedMetric,
} from './comparison.ts';
import type { RelevanceSources } from './rankings.ts';

/** By row of `after`. Two records are in one group if they are in either run, so the order of the runs is immaterial. */
function mergeGroups(before: Run, after: Run): Int32Array {
  const parents = Int32Array.from(after.records.keys());
  function findRoot(start: number): number {
    let row = start;
    while (parents[row] !== row) row = parents[row] = parents[parents[row]];
    return row;
  }
  for (const run of [before, after]) {
    const [groups, firstRows] = [getGroups(run), new Map<number, number>()];
    alignRecords(after.records, run.records).forEach((runRow, row) => {
      if (runRow < 0) return;
      const firstRow = firstRows.get(groups[runRow]) ?? row;
      firstRows.set(groups[runRow], firstRow);
      parents[findRoot(row)] = findRoot(firstRow);
    });
  }
  return parents.map((_, row) => findRoot(row));
}

/** Against the current labels. Undefined if the runs tested no record in common. */
export function compareCategoryRuns(before: JobRun<'categories'>, after: JobRun<'categories'>, sources: LabelSources) {
  const labels = getCurrentLabels(after, sources);
  const rows = findSharedRows(after, [before], labels);
  if (rows.length === 0 || before.dataset.labelColumn !== after.dataset.labelColumn) return undefined;
  const beforeRows = alignRecords(after.records, before.records);
  const getPrediction = ({ model, result }: JobRun<'categories'>, row: number) =>
    model.outputs[result.variants[0].predicted[row]];
  const getChange = (row: number) =>
    Number(getPrediction(after, row) === labels[row]) - Number(getPrediction(before, beforeRows[row]) === labels[row]);

  const metric = selectSharedMetric([before, after]);
  const rowsByLabel = Map.groupBy(rows, (row) => labels[row]);
  const getWeight = (row: number) => (metric === 'accuracy' ? 1 : 1 / rowsByLabel.get(labels[row])!.length);
  const isCrossValidated =
    getSampleDesign(after, rows).isCrossValidated ||
    getSampleDesign(before, takeElements(beforeRows, rows)).isCrossValidated;
  const design = { groups: mergeGroups(before, after), isCrossValidated };
  const { 1: winCount = 0, [-1]: lossCount = 0 } = countBy(rows, getChange);
  return { ...compareAccuracies(rows, getChange, design, getWeight), metric, total: rows.length, winCount, lossCount };
}

/** By held-out scores, over the terms that both runs have. Undefined if none of them has enough annotations. */
export async function compareAttributeRuns(
  before: JobRun<'attributes'>,
  after: JobRun<'attributes'>,
  sources: RelevanceSources,
) {
  const [beforeOutputs, afterOutputs] = [before, after].map(
    (run) => computeSharedPrecisions(run, [before, after], sources).outputs,
  );
  const [groups, afterRows] = [mergeGroups(before, after), alignRecords(before.records, after.records)];
  const terms = afterOutputs.flatMap(({ name, output, annotatedRows, relevance }) => {
    const earlier = beforeOutputs.find((other) => other.output === findMatchingOutput(after, output, before));
    if (!earlier) return [];
    const pair: RankingPair = [
      { groups: takeElements(groups, takeElements(afterRows, earlier.annotatedRows)), relevance: earlier.relevance },
      { groups: takeElements(groups, annotatedRows), relevance },
    ];
    return { name, pair };
  });
  if (terms.length === 0) return undefined;
  const { byPair, ...overall } = await compareRankings(terms.map(({ pair }) => pair));
  return { ...overall, terms: terms.map(({ name }, index) => ({ name, ...byPair[index] })) };
}

/** The outputs that all `peers` can be charted on, with a function that gives each peer's ranking of their shared records. */
export function listSharedRankings(peers: readonly ScoredRun[], sources: LabelSources & RelevanceSources) {
  const categoryRuns = peers.filter((run) => isJobRun(run, 'categories'));
  const attributeRuns = peers.filter((run) => isJobRun(run, 'attributes'));
  const rankingsByRun = [
    ...categoryRuns.map((run) => {
      const labels = getCurrentLabels(run, sources);
      const rows = findSharedRows(run, categoryRuns, labels);
      const createRanker = (name: string, output: number) => (): RankedRelevance =>
        rankByScore(getColumn(run.result.scores, output), rows).map((row) => labels[row] === name);
      const outputs = rows.length > 0 ? run.model.outputs : [];
      return new Map(outputs.map((name, output) => [name, createRanker(name, output)]));
    }),
    ...attributeRuns.map((run) => {
      const { outputs } = computeSharedPrecisions(run, attributeRuns, sources);
      return new Map(outputs.map(({ name, rankedRelevance }) => [name, (): RankedRelevance => rankedRelevance]));
    }),
  ];
  return {
    names: [...rankingsByRun[0].keys()].filter((name) => rankingsByRun.every((rankings) => rankings.has(name))),
    getRelevances: (name: string) => rankingsByRun.map((rankings) => rankings.get(name)?.() ?? []),
  };
}
