// Drawn over an image. Their view box fits the panel just as the image does.
import { useId } from 'react';
import { argMax, range } from '../../../math/arrays.ts';
import { getColumn } from '../../../math/matrix.ts';
import type { Explanation } from '../../../pipeline/explore/explain.ts';
import type { Inspection } from '../../../pipeline/explore/inspect.ts';
import type { Prediction } from '../../../workspace/explore/explanations.ts';
import classes from './explanation.module.css';

const MAX_KEYPOINTS = 2000;
/** Effects below this stay faint, even where they are the largest. */
const MIN_FULL_EFFECT = 0.02;
const REGION_NAMES = [
  'top left',
  'top',
  'top right',
  'left',
  'centre',
  'right',
  'bottom left',
  'bottom',
  'bottom right',
];

interface Props {
  size: Inspection;
  heatmap: NonNullable<Explanation['heatmap']>;
  prediction: Prediction;
}

export function HeatmapOverlay({ size: { width, height }, heatmap: { columns, rows, effects }, prediction }: Props) {
  const id = useId();
  const values = getColumn(effects, prediction.output);
  const maxEffect = Math.max(MIN_FULL_EFFECT, ...values.map(Math.abs));
  const [cellWidth, cellHeight] = [width / columns, height / rows];
  const getThird = (cell: number, cells: number) => Math.floor((3 * (cell + 0.5)) / cells);
  const getRegionName = (cell: number) =>
    REGION_NAMES[3 * getThird(Math.floor(cell / columns), rows) + getThird(cell % columns, columns)];
  const peaks = [1, -1].flatMap((sign) => {
    const cell = argMax(values.map((value) => sign * value));
    return sign * values[cell] > 0 ? `The ${getRegionName(cell)} counted most ${sign > 0 ? 'for' : 'against'}.` : [];
  });
  return (
    <svg viewBox={`0 0 ${width} ${height}`} role="img" aria-label={`Heat for ${prediction.name}. ${peaks.join(' ')}`}>
      <filter id={id} x={0} y={0} width={1} height={1} colorInterpolationFilters="sRGB">
        <feGaussianBlur stdDeviation={0.45 * cellWidth} />
      </filter>
      <g filter={`url(#${id})`} shapeRendering="crispEdges">
        {Array.from(values, (value, cell) => (
          <rect
            key={cell}
            x={(cell % columns) * cellWidth}
            y={Math.floor(cell / columns) * cellHeight}
            width={cellWidth}
            height={cellHeight}
            fill={value > 0 ? 'var(--for)' : 'var(--against)'}
            opacity={(0.85 * Math.abs(value)) / maxEffect}
          />
        ))}
      </g>
    </svg>
  );
}

export function Keypoints({ width, height, keypoints }: Inspection) {
  const count = keypoints.length / 3;
  const drawnCount = Math.min(count, MAX_KEYPOINTS);
  const circles = range(drawnCount).map((index) => {
    const [x, y, side] = keypoints.subarray(3 * Math.floor((index * count) / drawnCount));
    // A descriptor's patch is six times as wide as its keypoint.
    const radius = (side * width) / 12;
    return `M${x * width - radius} ${y * height}a${radius} ${radius} 0 1 0 0-.01z`;
  });
  return (
    <svg viewBox={`0 0 ${width} ${height}`} role="img" aria-label="Keypoints" className={classes.keypoints}>
      <path d={circles.join('')} />
      <path d={circles.join('')} />
    </svg>
  );
}
