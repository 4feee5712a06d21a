import { scaleLinear } from 'd3-scale';
import { useMemo } from 'react';
import type { Tuning } from '../../learn/learner.ts';
import { formatPercent } from '../format.ts';
import { ChartFrame, toPercentCell } from './ChartFrame.tsx';
import { Heatmap } from './Heatmap.tsx';
import type { Grid } from './HeatmapLabels.tsx';
import { renderHeatmapFile } from './HeatmapSvg.tsx';

function createGrid({ rows, columns, values, metric }: Tuning): Grid {
  const [min, max] = [Math.min(...values.flat()), Math.max(...values.flat())];
  const getShade = (value: number) => 0.1 + (0.9 * (value - min)) / (max - min || 1);
  const scale = scaleLinear([min, max], [0, 1]);
  const formatTick = scale.tickFormat(3, '%');
  const describeSettings = (row: number, column: number) =>
    `${rows.name} ${rows.values[row]}, ${columns.name} ${columns.values[column]}`;
  return {
    rowTitle: rows.name,
    columnTitle: columns.name,
    rows: rows.values.map(String),
    columns: columns.values.map(String),
    shades: values.map((row) => row.map(getShade)),
    legend: {
      title: `${metric}. The chosen cell is outlined`,
      ticks: scale.ticks(3).map((tick) => [getShade(tick), formatTick(tick)]),
    },
    getCellTexts: ([row, column]) => [formatPercent(values[row][column], columns.values.length > 6 ? 0 : 1)],
    describe: ([row, column]) =>
      `${describeSettings(row, column)} (${metric.toLowerCase()} ${formatPercent(values[row][column], 1)})`,
  };
}

/** `subject` is the term or class that it was tuned for. */
export function TuningGrid({ tuning, subject }: { tuning: Tuning; subject?: string }) {
  const grid = useMemo(() => createGrid(tuning), [tuning]);
  const title = subject === undefined ? 'Tuning' : `Tuning for ${subject}`;
  return (
    <ChartFrame
      title={title}
      help={`Each cell is a choice of settings. ${tuning.rule ?? 'It was tried on training images that were kept aside.'}`}
      renderFile={() => renderHeatmapFile(title, grid, tuning.chosen)}
      getTable={() => [
        [grid.rowTitle, ...grid.columns.map((value) => `${grid.columnTitle} ${value}`)],
        ...tuning.values.map((values, row) => [tuning.rows.values[row], ...values.map(toPercentCell)]),
      ]}
    >
      <Heatmap
        label={title}
        grid={grid}
        maxHeight={40 + 28 * grid.rows.length}
        selected={tuning.chosen}
        hint={`Chosen: ${grid.describe(tuning.chosen)}`}
      />
    </ChartFrame>
  );
}
