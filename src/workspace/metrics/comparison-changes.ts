// The records on which two runs of one job differ. Rows are those of the later run.
import { alignRecords } from '../../dataset/record.ts';
import { rankByScore } from '../../evaluate/ranking.ts';
import { findIndices } from '../../math/arrays.ts';
import { getColumn } from '../../math/matrix.ts';
import { isJobRun, type JobRun, type Run } from '../../pipeline/run.ts';
import { findMatchingOutput, findSharedRows } from './comparison.ts';

interface ChangedRows {
  readonly order: readonly number[];
  readonly describeBefore: (row: number) => string;
  readonly describeAfter: (row: number) => string;
}

interface ChangeList {
  readonly name: string;
  /** May sort both runs, so call it only for the list that is shown. */
  readonly compute: () => ChangedRows;
}

type Labels = readonly (string | undefined)[];

const TOP_RANK_COUNT = 50;

function listCategoryChanges(before: JobRun<'categories'>, after: JobRun<'categories'>, labels: Labels): ChangeList[] {
  const { records } = after;
  const beforeRows = alignRecords(records, before.records);
  const getPrediction = ({ model, result }: JobRun<'categories'>, row: number) =>
    model.outputs[result.variants[0].predicted[row]];
  const describeBefore = (row: number) => getPrediction(before, beforeRows[row]);
  const describeAfter = (row: number) => getPrediction(after, row);
  const changed = findIndices(
    records,
    (_, row) => describeBefore(row) && describeAfter(row) && describeBefore(row) !== describeAfter(row),
  );
  // The rows that the verdict counts.
  const testedRows = new Set(findSharedRows(after, [before], labels));
  const tested = changed.filter((row) => testedRows.has(row));
  return Object.entries({
    'All changes': changed,
    'Now right': tested.filter((row) => describeAfter(row) === labels[row]),
    'Now wrong': tested.filter((row) => describeBefore(row) === labels[row]),
  }).map(([name, order]) => ({
    name: `${name} (${order.length})`,
    compute: () => ({ order, describeBefore, describeAfter }),
  }));
}

function listRankingChanges(before: JobRun<'attributes'>, after: JobRun<'attributes'>): ChangeList[] {
  const beforeRows = alignRecords(after.records, before.records);
  const rankedBefore = new Set(before.result.ranked);
  const sharedRows = after.result.ranked.filter((row) => rankedBefore.has(beforeRows[row]));

  function findMovedRows(output: number, hasRisen: boolean): ChangedRows {
    const beforeScores = getColumn(before.result.scores, findMatchingOutput(after, output, before));
    const afterScores = getColumn(after.result.scores, output);
    const rankings = [afterScores.map((_, row) => beforeScores[beforeRows[row]]), afterScores].map((scores) =>
      rankByScore(scores, sharedRows),
    );
    const [beforeRanks, afterRanks] = rankings.map((ranking) => {
      const ranks = new Int32Array(after.records.length);
      ranking.forEach((row, position) => (ranks[row] = position + 1));
      return ranks;
    });
    const [ranking, otherRanks] = hasRisen ? [rankings[1], beforeRanks] : [rankings[0], afterRanks];
    return {
      order: ranking.slice(0, TOP_RANK_COUNT).filter((row) => otherRanks[row] > TOP_RANK_COUNT),
      describeBefore: (row) => `#${beforeRanks[row]}`,
      describeAfter: (row) => `#${afterRanks[row]}`,
    };
  }
  return after.model.outputs.flatMap((name, output) =>
    findMatchingOutput(after, output, before) < 0
      ? []
      : [
          { name: `${name}: into the top ${TOP_RANK_COUNT}`, compute: () => findMovedRows(output, true) },
          { name: `${name}: out of the top ${TOP_RANK_COUNT}`, compute: () => findMovedRows(output, false) },
        ],
  );
}

function listNeighbourChanges(before: JobRun<'similar'>, after: JobRun<'similar'>): ChangeList[] {
  const beforeRows = alignRecords(after.records, before.records);
  const getNearestPath = ({ records, result }: JobRun<'similar'>, row: number) =>
    records[result.neighbours[row * result.count]]?.images[0];
  const describeBefore = (row: number) => getNearestPath(before, beforeRows[row]);
  const describeAfter = (row: number) => getNearestPath(after, row);
  const order = findIndices(
    after.records,
    (_, row) => describeBefore(row) && describeBefore(row) !== describeAfter(row),
  );
  return [{ name: 'Another nearest image', compute: () => ({ order, describeBefore, describeAfter }) }];
}

/** Empty for runs of different jobs. `labels` are by row of `after`. */
export function listChanges(
  before: Run,
  after: Run,
  labels: Labels = after.records.map(({ label }) => label),
): ChangeList[] {
  if (isJobRun(before, 'categories') && isJobRun(after, 'categories'))
    return listCategoryChanges(before, after, labels);
  if (isJobRun(before, 'attributes') && isJobRun(after, 'attributes')) return listRankingChanges(before, after);
  return isJobRun(before, 'similar') && isJobRun(after, 'similar') ? listNeighbourChanges(before, after) : [];
}
