import { isLightColor } from '@mantine/core';
import { memo } from 'react';
import { type CellIntensities, useShadeColour } from './HeatCells.tsx';
import { type HeatmapLayout, truncateName } from './heatmap-layout.ts';

export type Cell = readonly [row: number, column: number];

export interface Grid {
  readonly rowTitle: string;
  readonly columnTitle: string;
  readonly rows: readonly string[];
  readonly columns: readonly string[];
  readonly shades: CellIntensities;
  /** The colour scale of a saved file. */
  readonly legend: { readonly title: string; readonly ticks: readonly (readonly [shade: number, text: string])[] };
  /** A value, and a secondary one that goes under it if the cell is high enough. */
  readonly getCellTexts: (cell: Cell) => readonly string[];
  /** A sentence for the cell under the pointer or the cursor. */
  readonly describe: (cell: Cell) => string;
}

export const HeatmapLabels = memo(function HeatmapLabels({ grid, layout }: { grid: Grid; layout: HeatmapLayout }) {
  const { left, top, right, bottom, width, height, hasNames, hasHorizontalNames } = layout;
  const getColour = useShadeColour();
  const getX = (column: number) => left + (column + 0.5) * width;
  const getY = (row: number) => top + (row + 0.5) * height;
  const fontSize = Math.max(width < 33 ? 9 : 10.5, Math.min(20, width / 3.9, height / 2.6));

  function renderCellText(row: number, column: number) {
    const [main, secondary] = grid.getCellTexts([row, column]);
    if (main === undefined) return null;
    const showsSecondary = secondary !== undefined && height >= 34;
    return (
      <g key={`${row} ${column}`} fill={isLightColor(getColour(grid.shades[row][column]), 0.183) ? '#000' : '#fff'}>
        <text
          x={getX(column)}
          y={getY(row) - (showsSecondary ? fontSize * 0.45 : 0)}
          fontSize={fontSize}
          fontWeight={600}
        >
          {width < 31 ? main.replace('%', '') : main}
        </text>
        {showsSecondary && (
          <text x={getX(column)} y={getY(row) + fontSize * 0.65} fontSize={Math.max(9, fontSize * 0.62)}>
            {secondary}
          </text>
        )}
      </g>
    );
  }

  return (
    <g fontSize={11} fill="var(--ink)" textAnchor="middle" dominantBaseline="central">
      <g fill="var(--ink-soft)" fontWeight={600}>
        <text x={(left + right) / 2} y={8}>
          {grid.columnTitle}
        </text>
        <text transform={`translate(8 ${(top + bottom) / 2}) rotate(-90)`}>{grid.rowTitle}</text>
      </g>
      {hasNames &&
        grid.rows.map((name, row) => (
          <text key={row} x={left - 6} y={getY(row)} textAnchor="end">
            {truncateName(name)}
          </text>
        ))}
      {hasNames &&
        grid.columns.map((name, column) => (
          <text
            key={column}
            textAnchor={hasHorizontalNames ? 'middle' : 'start'}
            transform={`translate(${getX(column)} ${top - (hasHorizontalNames ? 10 : 6)}) rotate(${hasHorizontalNames ? 0 : -90})`}
          >
            {truncateName(name)}
          </text>
        ))}
      {width >= 18 && grid.rows.map((_, row) => grid.columns.map((_, column) => renderCellText(row, column)))}
    </g>
  );
});
