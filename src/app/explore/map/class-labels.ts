import { takeElements } from '../../../math/arrays.ts';
import type { Marker } from './colouring.ts';
import { type Context, type Scene, traceShape } from './draw.ts';
import { type Point, toCanvas, type Viewport } from './view.ts';

interface ClassLabel {
  readonly marker: Marker;
  readonly position: Point;
}

/** Once classes share colours, each is also labelled at its median position. */
export function positionClassLabels(
  { layout, markers, markerIndices }: Scene,
  recordIndices: readonly number[],
): ClassLabel[] {
  if (markers.every(({ shape }) => shape === 'circle')) return [];
  const getMedian = (axis: Float32Array, members: number[]) =>
    new Float32Array(takeElements(axis, members)).sort()[members.length >> 1];
  return [...Map.groupBy(recordIndices, (recordIndex) => markerIndices[recordIndex])]
    .filter(([marker]) => marker < markers.length - 1)
    .map(([marker, members]) => ({
      marker: markers[marker],
      position: [getMedian(layout.x, members), getMedian(layout.y, members)],
    }));
}

/** Skips a label that would overlap an earlier one at this zoom. */
export function drawClassLabels(context: Context, viewport: Viewport, labels: readonly ClassLabel[]): void {
  context.font = `600 12px ${getComputedStyle(context.canvas).fontFamily}`;
  context.textBaseline = 'middle';
  const drawnBoxes: { x: number; y: number; halfWidth: number }[] = [];
  for (const { marker, position } of labels) {
    const [x, y] = toCanvas(viewport, position);
    const halfWidth = Math.min(context.measureText(marker.name).width, 160) / 2 + 14;
    if (drawnBoxes.some((other) => Math.abs(other.x - x) < other.halfWidth + halfWidth && Math.abs(other.y - y) < 20))
      continue;
    drawnBoxes.push({ x, y, halfWidth });
    context.beginPath();
    context.roundRect(x - halfWidth, y - 10, 2 * halfWidth, 20, 10);
    context.fillStyle = '#1d2321e6';
    context.fill();
    context.beginPath();
    traceShape(context, marker.shape, x - halfWidth + 11, y, 4);
    context.fillStyle = marker.colour;
    context.fill();
    context.fillStyle = 'white';
    context.fillText(marker.name, x - halfWidth + 20, y + 1, 160);
  }
}
