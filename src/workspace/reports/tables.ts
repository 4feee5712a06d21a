// The rows of the tables from which every metric can be recomputed. They are generated lazily, header first.
import type { Cell } from '../../formats/csv.ts';
import { formatFloat } from '../../formats/feature-files.ts';
import { toDisplayScore } from '../../evaluate/ranking.ts';
import { getRow, type Matrix } from '../../math/matrix.ts';
import { getGroups, isJobRun, type JobRun, type Run, type ScoredRun } from '../../pipeline/run.ts';
import { getCurrentLabels, type LabelSources } from '../metrics/comparison.ts';
import {
  createRelevanceLookup,
  createWeakLabelLookup,
  findTrainedRows,
  getHeldOutScores,
  rankHeldOutRows,
  rankRecords,
  type RelevanceSources,
} from '../metrics/rankings.ts';

/** A column's name, and its cell for a row of the run. */
export type TableColumn = readonly [name: string, getCell: (row: number) => Cell];

const toFlag = (value: boolean | undefined) => (value === undefined ? undefined : Number(value));
/** The shortest form that keeps a 32-bit float's rank. NaN becomes an empty cell. */
export const toFloatCell = (value: number) => Number(formatFloat(value));

export function* listTableRows(columns: readonly TableColumn[], rows: Iterable<number>): Generator<Cell[]> {
  yield columns.map(([name]) => name);
  for (const row of rows) yield columns.map(([, getCell]) => getCell(row));
}

/** `path` is the record's first image. Records with the same `group` count once in an interval. */
export function listRecordColumns(run: Run): TableColumn[] {
  const { records } = run;
  const groups = getGroups(run);
  return [
    ['record', (row) => records[row].id],
    ['path', (row) => records[row].images[0]],
    ['group', (row) => groups[row]],
  ];
}

/** Scores are the learner's own, as probabilities saturate at 0 and 1 and would lose the ranking. */
function listScoreColumns({ model }: Run, prefix: string, scores?: Matrix): TableColumn[] {
  if (!scores) return [];
  return model.outputs.map((name, output) => [
    `${prefix}:${name}`,
    (row) => toFloatCell(scores.data[row * scores.cols + output]),
  ]);
}

/** The model's own prediction, and its probability or margin. */
export function listPredictionColumns({ model, result }: JobRun<'categories'>): TableColumn[] {
  const { predicted } = result.variants[0];
  const getBestScore = (row: number) => getRow(result.scores, row)[predicted[row]] ?? NaN;
  return [
    ['prediction', (row) => model.outputs[predicted[row]]],
    ['confidence', (row) => toFloatCell(toDisplayScore(getBestScore(row), result.scale))],
  ];
}

function listCategoryColumns(run: JobRun<'categories'>, sources: LabelSources): TableColumn[] {
  const { records, model, result, applied } = run;
  const currentLabels = getCurrentLabels(run, sources);
  const evaluated = new Set(result.evaluated);
  const scoredRows = new Set(Object.values(result.scoredRows ?? {}).flat());
  const isTrainedOn = (row: number) => records[row].split === 'train';
  return [
    ['split', (row) => records[row].split],
    ['label', (row) => records[row].label],
    ['current_label', (row) => currentLabels[row]],
    ...listPredictionColumns(run),
    ['trained_on', (row) => toFlag(isTrainedOn(row))],
    ['out_of_fold', (row) => toFlag(!applied && isTrainedOn(row) && result.variants[0].predicted[row] >= 0)],
    ['in_headline', (row) => toFlag(evaluated.has(row))],
    ['in_split_metric', (row) => toFlag(scoredRows.has(row))],
    ['out_of_distribution', (row) => result.isNovel?.[row]],
    ['scale', () => result.scale],
    ...listScoreColumns(run, 'score', result.scores),
    ...result.variants
      .slice(1)
      .flatMap(({ name, predicted, scores }): TableColumn[] => [
        [`prediction[${name}]`, (row) => model.outputs[predicted[row]]],
        ...listScoreColumns(run, `score[${name}]`, scores),
      ]),
  ];
}

function listAttributeColumns(run: JobRun<'attributes'>): TableColumn[] {
  const { model, result } = run;
  const ranked = new Set(result.ranked);
  return [
    ['ranked', (row) => toFlag(ranked.has(row))],
    ['scale', () => result.scale],
    ...model.outputs.map((name, output): TableColumn => {
      const getWeakLabel = createWeakLabelLookup(run, output);
      return [`label:${name}`, (row) => toFlag(getWeakLabel(row))];
    }),
    ...listScoreColumns(run, 'score', result.scores),
    ...model.outputs.map((name, output): TableColumn => {
      const scores = getHeldOutScores(run, output);
      return [`held_out_score:${name}`, (row) => (ranked.has(row) ? toFloatCell(scores[row]) : undefined)];
    }),
  ];
}

function listNeighbourColumns({ records, result }: JobRun<'similar'>): TableColumn[] {
  const { count, neighbours, similarities } = result;
  return [
    ['nearest_path', (row) => records[neighbours[row * count]]?.images[0]],
    ['similarity', (row) => toFloatCell(similarities[row * count] ?? NaN)],
  ];
}

/** A row for each record. */
export function listResultRows(run: Run, sources: LabelSources): Iterable<Cell[]> {
  const columns = [
    ...listRecordColumns(run),
    ...(isJobRun(run, 'categories') ? listCategoryColumns(run, sources) : []),
    ...(isJobRun(run, 'attributes') ? listAttributeColumns(run) : []),
    ...(isJobRun(run, 'similar') ? listNeighbourColumns(run) : []),
  ];
  return listTableRows(columns, run.records.keys());
}

function createRankLookup({ records }: Run, order: readonly number[]) {
  const ranks = new Int32Array(records.length);
  order.forEach((row, index) => (ranks[row] = index + 1));
  return (row: number) => ranks[row] || undefined;
}

/** A row for each output and ranked record, in the gallery's order. Metrics follow `held_out_rank`. */
export function* listRelevanceRows(run: ScoredRun, sources: RelevanceSources): Generator<Cell[]> {
  const { records, model, result } = run;
  const recordColumns = listRecordColumns(run);
  const isCategoryRun = result.job === 'categories';
  for (const [output, name] of model.outputs.entries()) {
    const order = rankRecords(run, output);
    const { isRelevant, getAnnotation } = createRelevanceLookup(run, output, sources);
    const [trainedRows, heldOutScores] = [findTrainedRows(run, output), getHeldOutScores(run, output)];
    const getSource = (row: number) =>
      isCategoryRun ? 'label' : getAnnotation(row) === undefined ? 'truth file' : 'mark';
    const columns: TableColumn[] = [
      ['term', () => name],
      ['rank', createRankLookup(run, order)],
      ...recordColumns,
      ['score', (row) => toFloatCell(getRow(result.scores, row)[output])],
      ['annotation', (row) => toFlag(isRelevant(row))],
      ['annotation_source', (row) => (isRelevant(row) === undefined ? undefined : getSource(row))],
      ['trained_on', (row) => toFlag(isCategoryRun ? records[row].split === 'train' : trainedRows.has(row))],
      ['held_out_rank', createRankLookup(run, rankHeldOutRows(run, output, order))],
      ['held_out_score', (row) => toFloatCell(heldOutScores[row])],
    ];
    const rows = listTableRows(columns, order);
    // All outputs share the first one's header.
    if (output > 0) rows.next();
    yield* rows;
  }
}
