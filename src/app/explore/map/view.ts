// The map's geometry. Records lie in the unit square, which a view stretches over the canvas.
import { clamp } from 'es-toolkit';
import type { MapLayout } from '../../../pipeline/explore/map-layout.ts';

export type Point = readonly [x: number, y: number];

/** (x, y) is the position at the canvas's centre. */
export interface MapTransform {
  readonly x: number;
  readonly y: number;
  readonly zoom: number;
}

export interface Viewport extends MapTransform {
  readonly width: number;
  readonly height: number;
}

export const FULL_VIEW: MapTransform = { x: 0.5, y: 0.5, zoom: 1 };
const MAX_ZOOM = 64;

export function toCanvas({ x, y, zoom, width, height }: Viewport, position: Point): Point {
  return [width * (0.5 + (position[0] - x) * zoom), height * (0.5 + (position[1] - y) * zoom)];
}

export function toMap({ x, y, zoom, width, height }: Viewport, pixel: Point): Point {
  return [x + (pixel[0] / width - 0.5) / zoom, y + (pixel[1] / height - 0.5) / zoom];
}

/** The view that shows `position` at `pixel`, as far as the map's edges allow. */
export function anchorView(
  viewport: Viewport,
  position: Point,
  pixel: Point,
  requestedZoom = viewport.zoom,
): MapTransform {
  const zoom = clamp(requestedZoom, 1, MAX_ZOOM);
  const getCentre = (coordinate: number, fraction: number) =>
    clamp(coordinate - (fraction - 0.5) / zoom, 0.5 / zoom, 1 - 0.5 / zoom);
  return {
    zoom,
    x: getCentre(position[0], pixel[0] / viewport.width),
    y: getCentre(position[1], pixel[1] / viewport.height),
  };
}

export function createBox([left, top]: Point, [right, bottom]: Point): Point[] {
  return [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ];
}

/** By the even-odd rule. */
export function findEnclosedRecords({ x, y }: MapLayout, outline: readonly Point[]): number[] {
  const inside = new Uint8Array(x.length);
  outline.forEach(([fromX, fromY], corner) => {
    const [toX, toY] = outline[(corner + 1) % outline.length];
    const slope = (toX - fromX) / (toY - fromY);
    for (let recordIndex = 0; recordIndex < x.length; recordIndex++)
      if (y[recordIndex] < fromY !== y[recordIndex] < toY && x[recordIndex] < fromX + (y[recordIndex] - fromY) * slope)
        inside[recordIndex] ^= 1;
  });
  return [...inside.keys()].filter((recordIndex) => inside[recordIndex]);
}

export interface ImagePlacement {
  readonly recordIndex: number;
  readonly position: Point;
}

/**
 * The records that get a thumbnail: in each cell of a grid, the one nearest its centre, shifted so that thumbnails of
 * `fill` times a cell's side never overlap.
 */
export function selectPins(
  { x, y }: MapLayout,
  recordIndices: Iterable<number>,
  columns: number,
  rows: number,
  fill: number,
): ImagePlacement[] {
  const getSquaredOffset = (recordIndex: number) =>
    (((x[recordIndex] * columns) % 1) - 0.5) ** 2 + (((y[recordIndex] * rows) % 1) - 0.5) ** 2;
  const best = new Map<number, number>();
  for (const recordIndex of recordIndices) {
    const cell = Math.floor(y[recordIndex] * rows) * (columns + 1) + Math.floor(x[recordIndex] * columns);
    const current = best.get(cell);
    if (current === undefined || getSquaredOffset(recordIndex) < getSquaredOffset(current)) best.set(cell, recordIndex);
  }
  const shiftIntoCell = (coordinate: number, cells: number) =>
    (Math.floor(coordinate * cells) + clamp((coordinate * cells) % 1, fill / 2, 1 - fill / 2)) / cells;
  return Array.from(best.values(), (recordIndex) => ({
    recordIndex,
    position: [shiftIntoCell(x[recordIndex], columns), shiftIntoCell(y[recordIndex], rows)],
  }));
}
