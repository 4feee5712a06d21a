import { Spoiler, Text } from '@mantine/core';
import { useMemo } from 'react';
import { getExclusions } from '../../dataset/annotations.ts';
import { findIndices, mean, sum } from '../../math/arrays.ts';
import { isJobRun, type JobRun, type Run, type ScoredRun } from '../../pipeline/run.ts';
import { countTrainedAnnotations } from '../../workspace/annotating.ts';
import { arePeers } from '../../workspace/history.ts';
import { getGroundTruth } from '../../workspace/importing.ts';
import { METRIC_NAMES } from '../../workspace/metrics/categories.ts';
import {
  type ComparisonRow,
  computeSharedAccuracies,
  computeSharedPrecisions,
  createComparisonRows,
  getLabelSources,
  type LabelSources,
  type NamedValue,
} from '../../workspace/metrics/comparison.ts';
import type { RelevanceSources } from '../../workspace/metrics/rankings.ts';
import { getProvenance } from '../../workspace/reports/reports.ts';
import { findDifferingSettings } from '../../workspace/settings/sections.ts';
import { Panel } from '../components/Panel.tsx';
import { formatDecimal, formatInteger, formatPercent, formatPercentRange } from '../format.ts';
import { useProject } from '../store.ts';
import { RunCurves } from './RunCurves.tsx';
import classes from './runs.module.css';
import { Verdict } from './Verdict.tsx';

/** A longer cell, such as a list of synonyms, would push the other rows out of view. */
const MAX_UNFOLDED_LENGTH = 100;

function formatCategoryMetrics(
  run: JobRun<'categories'>,
  peers: readonly JobRun<'categories'>[],
  sources: LabelSources,
): NamedValue[] {
  const { variants, meanRank } = computeSharedAccuracies(run, peers, sources);
  const [{ metric, accuracy, interval, macroF1, total }, ...otherVariants] = variants;
  return [
    [METRIC_NAMES[metric], formatPercent(accuracy, 1)],
    ['95% interval', total > 0 ? formatPercentRange(interval, 1) : formatPercent(NaN)],
    ['Macro-F1', formatPercent(macroF1, 1)],
    ['Mean rank of the true class', formatDecimal(meanRank)],
    ['Images trained on', formatInteger(run.splits.filter((split) => split === 'train').length)],
    [peers.length > 1 ? 'Images that all tested' : 'Images tested', formatInteger(total)],
    ...otherVariants.map((variant): NamedValue => [variant.name, formatPercent(variant.accuracy, 1)]),
  ];
}

function formatAttributeMetrics(
  run: JobRun<'attributes'>,
  peers: readonly JobRun<'attributes'>[],
  sources: RelevanceSources,
): NamedValue[] {
  const { outputs, meanAveragePrecision } = computeSharedPrecisions(run, peers, sources);
  const { value, names } = meanAveragePrecision;
  const coverage: NamedValue = ['Terms in the mean', names.join(', ')];
  return [
    ['Mean average precision', names.length > 0 ? formatDecimal(value, 3) : 'mark more images'],
    ...(names.length > 0 && names.length < run.model.outputs.length ? [coverage] : []),
    ...outputs.map(({ name, averagePrecision, relevance }): NamedValue => [
      `${name}, on ${formatInteger(relevance.length)} judged`,
      formatDecimal(averagePrecision, 3),
    ]),
    ['Terms', formatInteger(run.model.outputs.length)],
    ['Mentions mined', formatInteger(findIndices(run.result.weakLabels.data, (weakLabel) => weakLabel > 0).length)],
    ['Marks trained on', formatInteger(countTrainedAnnotations(run))],
  ];
}

function formatMetrics(run: Run, compared: readonly Run[], sources: RelevanceSources & LabelSources): NamedValue[] {
  const peers = compared.filter((other) => arePeers(other, run));
  if (isJobRun(run, 'categories')) return formatCategoryMetrics(run, peers as JobRun<'categories'>[], sources);
  if (isJobRun(run, 'attributes')) return formatAttributeMetrics(run, peers as JobRun<'attributes'>[], sources);
  if (!isJobRun(run, 'similar')) return [];
  const { count, similarities } = run.result;
  const nearest = run.records.map((_, row) => similarities[row * count]);
  return [['Mean similarity of the nearest', formatDecimal(mean(nearest))]];
}

/** The recipes' settings, then what else went into the runs. A table of predictions has no recipe. */
function listDifferences(runs: readonly Run[]): ComparisonRow[] {
  const inputs = runs.map((run): NamedValue[] => {
    const { editedTrainingLabelCount, editedTestLabelCount } = getProvenance(run);
    return [
      ['Predictions from', run.model.predictionsFile ?? 'Sightwords'],
      ['Labels edited', formatInteger(editedTrainingLabelCount + editedTestLabelCount)],
      ['Images excluded', formatInteger(getExclusions(run.annotations).size)],
    ];
  });
  const hasRecipes = runs.every(({ model }) => model.predictionsFile === undefined);
  return [
    ...(hasRecipes ? findDifferingSettings(runs.map(({ model }) => model.recipe)) : []),
    ...createComparisonRows(inputs).filter(({ cells }) => new Set(cells).size > 1),
  ];
}

function createTimingRows(runs: readonly Run[]): ComparisonRow[] {
  const formatSeconds = (seconds: number) => `${formatDecimal(seconds, 1)} s`;
  const stages = runs.map(({ timings }) =>
    timings.map(({ stage, seconds }): NamedValue => [stage, formatSeconds(seconds)]),
  );
  const totals = runs.map(({ timings }) => formatSeconds(sum(timings.map(({ seconds }) => seconds))));
  return [...createComparisonRows(stages), { name: 'In all', cells: totals }];
}

export function Comparison({ compared }: { compared: readonly Run[] }) {
  const project = useProject(({ dataset, annotations, groundTruths }) => ({ dataset, annotations, groundTruths }));
  const metricRows = useMemo(() => {
    const columns = compared.map((run): NamedValue[] => {
      const { dataset, records } = run;
      const sources = { ...getLabelSources(project, run), groundTruth: getGroundTruth(project, dataset) };
      return [...formatMetrics(run, compared, sources), ['Images', formatInteger(records.length)]];
    });
    return createComparisonRows(columns);
  }, [compared, project]);
  const settingRows = useMemo(() => listDifferences(compared), [compared]);
  const [first, last] = [compared[0], compared[compared.length - 1]];
  const areComparable = compared.length > 1 && compared.every((run) => arePeers(run, first));

  const renderTable = (title: string, rows: readonly ComparisonRow[]) => (
    <table className={classes.table} aria-label={title}>
      <thead>
        <tr>
          <td />
          {compared.map(({ number }) => (
            <th key={number} scope="col">
              Run {number}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(({ name, cells }) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            {cells.map((cell, index) => (
              <td key={index} data-differs={cell !== cells[0] || undefined}>
                {cell !== undefined && cell.length > MAX_UNFOLDED_LENGTH ? (
                  <Spoiler maxHeight={56} showLabel="Show all" hideLabel="Show less">
                    {cell}
                  </Spoiler>
                ) : (
                  (cell ?? '–')
                )}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
  return (
    <div className={classes.tables} role="group" aria-label="Comparison" tabIndex={0}>
      {areComparable && <Verdict before={first} after={last} />}
      {compared.length > 1 && (
        <Panel title="Settings that differ">
          {settingRows.length > 0 ? (
            renderTable('Settings that differ', settingRows)
          ) : (
            <Text size="sm" c="dimmed">
              None. Any change comes from the labels, the marks or the images.
            </Text>
          )}
        </Panel>
      )}
      <Panel
        title="Figures"
        help="Every run is scored on the same images, against the labels and marks as they are now."
      >
        {renderTable('Figures', metricRows)}
      </Panel>
      {areComparable && 'scores' in first.result && <RunCurves peers={compared as ScoredRun[]} />}
      <Panel title="Time by stage" help="A stage that an earlier run has already done takes next to none.">
        {renderTable('Time by stage', createTimingRows(compared))}
      </Panel>
    </div>
  );
}
