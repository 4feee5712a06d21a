import { Paper, Text } from '@mantine/core';
import { useEffect, useMemo } from 'react';
import { Line, LineChart, Tooltip, XAxis } from 'recharts';
import { getPrecision } from '../../evaluate/ranking.ts';
import { range } from '../../math/arrays.ts';
import { formatPercent } from '../format.ts';
import type { LineChartLayout } from './line-chart.ts';
import { type PrecisionCurve, type PrecisionPlot, samplePoints } from './precision-charts.ts';

interface Props {
  plot: PrecisionPlot;
  layout: LineChartLayout;
  label: string;
  /** Gets the focusable element. */
  surfaceRef: (surface: SVGSVGElement | null) => void;
  onHighlight?: (rank: number | undefined) => void;
}

const MAX_CURSOR_POSITIONS = 250;

/** A transparent chart over the plot, which follows pointer, touch and keys. */
export function PrecisionCursor({ plot, layout, label, surfaceRef, onHighlight }: Props) {
  const { width, height, left, right, top, bottom } = layout;
  const data = useMemo(() => {
    const { x, curves } = plot;
    const positions = x.isInteger ? range(x.domain[1]).map((rank) => ({ x: rank + 1 })) : curves[0].points;
    return samplePoints(positions, MAX_CURSOR_POSITIONS);
  }, [plot]);
  return (
    <LineChart
      {...{ width, height, data }}
      ref={surfaceRef}
      style={{ position: 'absolute', top: 0 }}
      margin={{ left, top, right: width - right, bottom: height - bottom }}
      aria-label={label}
    >
      <XAxis hide dataKey="x" type="number" domain={[...plot.x.domain]} allowDataOverflow />
      <Line dataKey="x" stroke="none" dot={false} activeDot={false} isAnimationActive={false} />
      <Tooltip
        isAnimationActive={false}
        cursor={{ stroke: '#f0b400', strokeWidth: 2 }}
        content={({ active, label: x }) => <Readout x={active ? Number(x) : undefined} {...{ plot, onHighlight }} />}
      />
    </LineChart>
  );
}

/** The values at `x`. It also reports the rank there to `onHighlight`. */
function Readout({ x, plot, onHighlight }: { x?: number } & Pick<Props, 'plot' | 'onHighlight'>) {
  const { curves } = plot;
  const isByRank = plot.x.isInteger;
  const findPoint = ({ points }: PrecisionCurve) =>
    x === undefined ? undefined : points.find((point) => (isByRank ? point.x === x : point.x >= x));
  const k = isByRank ? x : findPoint(curves[0])?.k;
  useEffect(() => {
    onHighlight?.(k ? k - 1 : undefined);
    return () => onHighlight?.(undefined);
  }, [k, onHighlight]);
  if (!x) return null;
  return (
    <Paper withBorder shadow="sm" px="xs" py={6} role="status">
      <Text size="xs" fw={600}>
        {isByRank ? `First ${x}` : `Recall ${formatPercent(x)}`}
      </Text>
      {curves.map((curve, index) => {
        const point = findPoint(curve);
        return (
          <Text key={index} size="xs">
            {curves.length > 1 && `${curve.name}: `}
            {point
              ? `${formatPercent(getPrecision(point))}, ${point.relevantCount} of ${point.annotatedCount} judged`
              : 'Not judged this far'}
          </Text>
        );
      })}
    </Paper>
  );
}
