// A heatmap with its title and colour scale, for a saved file or the report.
import { range } from '../../math/arrays.ts';
import { HeatCells, STEPS, useShadeColour } from './HeatCells.tsx';
import { computeHeatmapLayout, type HeatmapLayout } from './heatmap-layout.ts';
import { type Cell, type Grid, HeatmapLabels } from './HeatmapLabels.tsx';
import { estimateTextWidth, TITLE_HEIGHT, TITLE_MEASURING_SIZE } from './line-chart.ts';
import { ChartTitle } from './LinePlot.tsx';

const LEGEND_HEIGHT = 54;
const STEP_WIDTH = 5;
const MARGIN = 3;

function ColourScale({ legend: { title, ticks } }: Pick<Grid, 'legend'>) {
  const getColour = useShadeColour();
  return (
    <g fontSize={11} fill="var(--ink-soft)">
      <text y={20}>{title}</text>
      {range(STEPS).map((step) => (
        <rect
          key={step}
          {...{ x: step * STEP_WIDTH, y: 26, width: STEP_WIDTH, height: 10 }}
          fill={getColour((step + 1) / STEPS)}
          shapeRendering="crispEdges"
        />
      ))}
      {ticks.map(([shade, text]) => (
        <g key={text} transform={`translate(${shade * STEPS * STEP_WIDTH} 36)`}>
          <line y2={3} stroke="var(--ink-soft)" />
          <text y={14} textAnchor="middle">
            {text}
          </text>
        </g>
      ))}
    </g>
  );
}

interface Props {
  title: string;
  grid: Grid;
  layout: HeatmapLayout;
  outlined?: Cell;
}

export function HeatmapSvg({ title, grid, layout, outlined }: Props) {
  const { left, top, right, bottom } = layout;
  const legendWidth = Math.max(STEPS * STEP_WIDTH + 20, estimateTextWidth(grid.legend.title, 11));
  const width = Math.ceil(Math.max(right + MARGIN, left + legendWidth, estimateTextWidth(title, TITLE_MEASURING_SIZE)));
  const height = Math.ceil(TITLE_HEIGHT + bottom + LEGEND_HEIGHT);
  const cellSize = { width: layout.width, height: layout.height };
  return (
    <svg {...{ width, height }} viewBox={`0 0 ${width} ${height}`} role="img" aria-label={title}>
      <ChartTitle text={title} />
      <g transform={`translate(0 ${TITLE_HEIGHT})`}>
        <g transform={`translate(${left} ${top})`}>
          <HeatCells shades={grid.shades} {...cellSize} />
          {outlined && (
            <rect
              {...{ x: outlined[1] * layout.width, y: outlined[0] * layout.height, ...cellSize }}
              fill="none"
              stroke="#f0b400"
              strokeWidth={3}
            />
          )}
        </g>
        <HeatmapLabels {...{ grid, layout }} />
        <g transform={`translate(${left} ${bottom})`}>
          <ColourScale legend={grid.legend} />
        </g>
      </g>
    </svg>
  );
}

/** At the size of a saved file. It grows where it must, so that every row and column has its name. */
export function renderHeatmapFile(title: string, grid: Grid, outlined?: Cell) {
  const width = Math.min(900, 260 + 36 * grid.columns.length);
  const layout = computeHeatmapLayout(grid.rows, grid.columns, width, 160 + 30 * grid.rows.length, true);
  return <HeatmapSvg {...{ title, grid, layout, outlined }} />;
}
