import { Box, Group, Text } from '@mantine/core';
import { type KeyboardEvent, type MouseEvent, useEffect, useMemo, useRef, useState } from 'react';
import { getKeyDestination } from '../components/selection.ts';
import { TextButton } from '../components/TextButton.tsx';
import { useElementWidth } from '../use-element-width.ts';
import { HeatCells } from './HeatCells.tsx';
import { computeHeatmapLayout } from './heatmap-layout.ts';
import { type Cell, type Grid, HeatmapLabels } from './HeatmapLabels.tsx';

interface Props {
  label: string;
  grid: Grid;
  /** The height to aim for, names included, in pixels. */
  maxHeight: number;
  selected?: Cell;
  onSelect?: (cell: Cell) => void;
  /** Shown above the grid while no cell is pointed at. */
  hint: string;
}

export function Heatmap({ label, grid, maxHeight, selected, onSelect, hint }: Props) {
  const { ref, width: availableWidth } = useElementWidth();
  const [isZoomed, setIsZoomed] = useState(false);
  const [pointer, setPointer] = useState<{ cell: Cell; isFromKeyboard?: boolean }>();
  const pointerBox = useRef<SVGRectElement>(null);
  const { rows, columns } = grid;
  const layout = useMemo(
    () => computeHeatmapLayout(rows, columns, availableWidth, maxHeight, isZoomed),
    [rows, columns, availableWidth, maxHeight, isZoomed],
  );
  const { left, top, width, height } = layout;
  const keepIfInGrid = (cell?: Cell) => (cell && cell[0] in rows && cell[1] in columns ? cell : undefined);
  const activeCell = keepIfInGrid(pointer?.cell);

  useEffect(() => {
    if (pointer?.isFromKeyboard) pointerBox.current?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [pointer]);

  function getCellAtPointer({ currentTarget, clientX, clientY }: MouseEvent): Cell | undefined {
    const { x, y } = currentTarget.getBoundingClientRect();
    return keepIfInGrid([Math.floor((clientY - y - top) / height), Math.floor((clientX - x - left) / width)]);
  }

  function onKeyDown(event: KeyboardEvent) {
    const [row, column] = activeCell ?? keepIfInGrid(selected) ?? [0, 0];
    const next = getKeyDestination(
      event.key,
      row * columns.length + column,
      rows.length * columns.length,
      columns.length,
    );
    if (next !== undefined)
      setPointer({ cell: [Math.floor(next / columns.length), next % columns.length], isFromKeyboard: true });
    else if (event.key === 'Enter' || event.key === ' ') onSelect?.([row, column]);
    else return;
    event.preventDefault();
  }

  const getCellRect = ([row, column]: Cell) => ({
    x: left + column * width,
    y: top + row * height,
    width,
    height,
    rx: 2,
    fill: 'none',
  });
  return (
    <div ref={ref}>
      <Group mt={-6} mih={34} gap="xs" fz="xs" wrap="nowrap" align="flex-start">
        <Text inherit lineClamp={2} flex={1} c={activeCell ? undefined : 'dimmed'} aria-live="polite">
          {activeCell ? grid.describe(activeCell) : hint}
        </Text>
        {availableWidth > 0 && (isZoomed || !layout.hasNames) && (
          <TextButton onClick={() => setIsZoomed(!isZoomed)}>
            {isZoomed ? 'Fit to the panel' : 'Zoom in to the names'}
          </TextButton>
        )}
      </Group>
      <Box
        role="application"
        aria-label={`${label}. The arrow keys read the cells${onSelect ? ', and Enter opens one' : ''}.`}
        tabIndex={0}
        mah={isZoomed ? maxHeight : undefined}
        style={{ overflow: 'auto', borderRadius: 6 }}
        onKeyDown={onKeyDown}
        onFocus={() => setPointer((current) => current ?? { cell: selected ?? [0, 0] })}
        onBlur={() => setPointer(undefined)}
      >
        {availableWidth > 0 && (
          <svg
            width={layout.right + 3}
            height={layout.bottom + 3}
            aria-hidden
            style={{ display: 'block', margin: '0 auto', cursor: onSelect && activeCell && 'pointer' }}
            onMouseMove={(event) => {
              const cell = getCellAtPointer(event);
              if (String(cell) !== String(activeCell)) setPointer(cell && { cell });
            }}
            onMouseLeave={() => setPointer(undefined)}
            onClick={(event) => {
              const cell = getCellAtPointer(event);
              if (cell) onSelect?.(cell);
            }}
          >
            <g transform={`translate(${left} ${top})`}>
              <HeatCells shades={grid.shades} width={width} height={height} />
            </g>
            <HeatmapLabels grid={grid} layout={layout} />
            {selected && <rect {...getCellRect(selected)} stroke="#f0b400" strokeWidth={3} />}
            {activeCell && <rect ref={pointerBox} {...getCellRect(activeCell)} stroke="var(--ink)" strokeWidth={1.5} />}
          </svg>
        )}
      </Box>
    </div>
  );
}
