import { SegmentedControl } from '@mantine/core';
import { useViewportSize } from '@mantine/hooks';
import { useMemo, useState } from 'react';
import type { VariantMetrics } from '../../workspace/metrics/categories.ts';
import { ChartFrame, type ChartTable, toPercentCell } from '../charts/ChartFrame.tsx';
import { computeConfusionShades, CONFUSION_LEGEND } from '../charts/HeatCells.tsx';
import { Heatmap } from '../charts/Heatmap.tsx';
import type { Cell, Grid } from '../charts/HeatmapLabels.tsx';
import { renderHeatmapFile } from '../charts/HeatmapSvg.tsx';
import { PagedTable } from '../components/PagedTable.tsx';
import { Panel } from '../components/Panel.tsx';
import { TextButton } from '../components/TextButton.tsx';
import { formatInteger, formatPercent, formatCount } from '../format.ts';
import { showView, type View } from './views.ts';

const MAX_MATRIX_CLASSES = 30;
/** The height of everything in the window above and below the cells. */
const RESERVED_HEIGHT = 450;

function listNonZeroCells({ confusion }: VariantMetrics): Cell[] {
  const cells: Cell[] = [];
  for (const [row, counts] of confusion.entries())
    for (let column = 0; column < counts.length; column++) if (counts[column] > 0) cells.push([row, column]);
  return cells;
}

interface Props {
  classes: readonly string[];
  variant: VariantMetrics;
  view: View;
  /** The run has other variants, so a saved file must name this one. */
  namesVariant: boolean;
}

export function ConfusionChart({ classes, variant, view, namesVariant }: Props) {
  const { confusion, classMetrics } = variant;
  // The hook gives 0 on the first render.
  const height = useViewportSize().height || innerHeight;
  const [showsCounts, setShowsCounts] = useState(false);
  const { grid, getFraction, errorCells } = useMemo(() => {
    const getCount = ([row, column]: Cell) => confusion[row][column];
    const getFraction = (cell: Cell) => getCount(cell) / classMetrics[cell[0]].support;
    const grid: Grid = {
      rowTitle: 'True class',
      columnTitle: 'Predicted class',
      rows: classes,
      columns: classes,
      shades: computeConfusionShades(confusion),
      legend: CONFUSION_LEGEND,
      getCellTexts: (cell) => {
        if (getCount(cell) === 0) return [];
        if (showsCounts) return [formatInteger(getCount(cell)), formatPercent(getFraction(cell))];
        return [
          getFraction(cell) < 0.005 && classes.length > 6
            ? '<1%'
            : formatPercent(getFraction(cell), Number(classes.length <= 6)),
          formatInteger(getCount(cell)),
        ];
      },
      describe: (cell) =>
        `${formatInteger(getCount(cell))} of ${formatCount(classMetrics[cell[0]].support, 'image')} labelled ${classes[cell[0]]} predicted as ${classes[cell[1]]} (${formatPercent(getFraction(cell), 1)})`,
    };
    const errorCells = listNonZeroCells(variant)
      .filter(([row, column]) => row !== column)
      .sort((a, b) => getCount(b) - getCount(a));
    return { grid, getFraction, errorCells };
  }, [classes, variant, confusion, classMetrics, showsCounts]);

  function getTable(): ChartTable {
    if (classes.length <= MAX_MATRIX_CLASSES) {
      return [
        ['True class', ...classes.map((name) => `As ${name}`), 'Right (%)'],
        ...classes.map((name, row) => [name, ...confusion[row], toPercentCell(classMetrics[row].recall)]),
      ];
    }
    const rows = listNonZeroCells(variant).map(([row, column]) => [
      classes[row],
      classes[column],
      confusion[row][column],
      toPercentCell(getFraction([row, column])),
    ]);
    return [['True class', 'Predicted class', 'Images', 'Of the true class (%)'], ...rows];
  }

  const fileTitle = `Confusion matrix${namesVariant ? `: ${variant.name.toLowerCase()}` : ''}`;
  const openCell = ([row, column]: Cell) => showView({ is: classes[row], as: classes[column] });
  const selected: Cell | undefined =
    view.is !== undefined && view.as !== undefined ? [classes.indexOf(view.is), classes.indexOf(view.as)] : undefined;
  return (
    <>
      <ChartFrame
        title="Confusion matrix"
        actions={
          <SegmentedControl
            size="xs"
            aria-label="Figures in the cells"
            data={['Per cent', 'Counts']}
            value={showsCounts ? 'Counts' : 'Per cent'}
            transitionDuration={0}
            onChange={() => setShowsCounts(!showsCounts)}
          />
        }
        getTable={getTable}
        renderFile={() => renderHeatmapFile(fileTitle, grid)}
      >
        <Heatmap
          label="Confusion matrix"
          grid={grid}
          maxHeight={Math.max(240, height - RESERVED_HEIGHT)}
          selected={selected}
          onSelect={openCell}
          hint="The diagonal holds the right answers. Choose a cell to see its images."
        />
      </ChartFrame>
      {classes.length > 4 && errorCells.length > 0 && (
        <Panel title="Most confused">
          <PagedTable
            label="Most confused"
            columns={['True class', 'Predicted as', 'Images', 'Of the class']}
            textColumns={2}
            rows={errorCells}
            getCells={([row, column]) => [
              classes[row],
              classes[column],
              <TextButton onClick={() => openCell([row, column])}>
                {formatCount(confusion[row][column], 'image')}
              </TextButton>,
              formatPercent(getFraction([row, column])),
            ]}
          />
        </Panel>
      )}
    </>
  );
}
