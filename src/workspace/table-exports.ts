// A run's tables as CSV files. Each streams, with progress and cancellation.
import { getExclusions } from '../dataset/annotations.ts';
import { getRow } from '../math/matrix.ts';
import { findLabelErrors } from '../pipeline/explore/label-errors.ts';
import type { JobRun, Run, ScoredRun, TaskOptions } from '../pipeline/run.ts';
import { exportCsv, type ExportedFile } from './exports.ts';
import { getGroundTruth } from './importing.ts';
import { getCurrentLabels, getLabelSources } from './metrics/comparison.ts';
import { rankRecords } from './metrics/rankings.ts';
import {
  listPredictionColumns,
  listRecordColumns,
  listRelevanceRows,
  listResultRows,
  listTableRows,
  type TableColumn,
  toFloatCell,
} from './reports/tables.ts';
import type { WorkspaceCore } from './store.ts';

export async function exportResultsTable(core: WorkspaceCore, run: Run, options?: TaskOptions): Promise<ExportedFile> {
  const rows = listResultRows(run, getLabelSources(core.getProject(), run));
  return { name: `results-run-${run.number}.csv`, blob: await exportCsv(rows, options, run.records.length) };
}

export async function exportRelevanceTable(
  { getProject }: WorkspaceCore,
  run: ScoredRun,
  options?: TaskOptions,
): Promise<ExportedFile> {
  const { annotations } = getLabelSources(getProject(), run);
  const rows = listRelevanceRows(run, { annotations, groundTruth: getGroundTruth(getProject(), run.dataset) });
  const rowCount = run.model.outputs.length * rankRecords(run, 0).length;
  return { name: `relevance-run-${run.number}.csv`, blob: await exportCsv(rows, options, rowCount) };
}

/** The columns that both audit tables have, and a filter for the records that have been excluded since the run. */
function describeAuditedRecords({ getProject }: WorkspaceCore, run: Run) {
  const { records } = run;
  const sources = getLabelSources(getProject(), run);
  const [currentLabels, exclusions] = [getCurrentLabels(run, sources), getExclusions(sources.annotations)];
  const columns: TableColumn[] = [
    ...listRecordColumns(run),
    ['split', (row) => records[row].split],
    ['label', (row) => records[row].label],
    ['current_label', (row) => currentLabels[row]],
  ];
  return { columns, isIncluded: (row: number) => !exclusions.has(records[row].id) };
}

/** The labels that the run disputes, the most suspect first. */
export async function exportLabelErrors(
  core: WorkspaceCore,
  run: JobRun<'categories'>,
  options?: TaskOptions,
): Promise<ExportedFile> {
  const { records, model, result } = run;
  const { columns, isIncluded } = describeAuditedRecords(core, run);
  const order = findLabelErrors(run).order.filter(isIncluded);
  const ranks = new Map(order.map((row, index) => [row, index + 1]));
  function getMargin(row: number) {
    const scores = getRow(result.scores, row);
    return toFloatCell(scores[result.variants[0].predicted[row]] - scores[model.outputs.indexOf(records[row].label!)]);
  }
  const rows = listTableRows(
    [['rank', (row) => ranks.get(row)], ...columns, ...listPredictionColumns(run), ['margin', getMargin]],
    order,
  );
  return { name: 'label-errors.csv', blob: await exportCsv(rows, options, order.length) };
}

/** A row for each member of each group of near-duplicates. */
export async function exportDuplicateGroups(
  core: WorkspaceCore,
  run: Run,
  options?: TaskOptions,
): Promise<ExportedFile> {
  const { columns, isIncluded } = describeAuditedRecords(core, run);
  const groups = run.duplicates.map((members) => members.filter(isIncluded)).filter(({ length }) => length > 1);
  const groupNumbers = new Map(groups.flatMap((members, index) => members.map((row) => [row, index + 1] as const)));
  const rows = listTableRows([['duplicate_group', (row) => groupNumbers.get(row)], ...columns], groupNumbers.keys());
  return { name: 'duplicate-groups.csv', blob: await exportCsv(rows, options, groupNumbers.size) };
}
