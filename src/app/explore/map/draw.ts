import type { MapLayout } from '../../../pipeline/explore/map-layout.ts';
import type { Colouring, Marker } from './colouring.ts';
import { type ImagePlacement, type Point, toCanvas, type Viewport } from './view.ts';

export interface Scene extends Colouring {
  readonly layout: MapLayout;
  readonly selected?: ReadonlySet<number>;
}

export type Context = CanvasRenderingContext2D;

const UNSELECTED_OPACITY = 0.16;
/** With more records than this in view, their shapes could not be made out anyway. */
const MAX_SHAPES = 6000;

export function traceShape(context: Context, shape: Marker['shape'], x: number, y: number, radius: number): void {
  if (shape === 'square') return context.rect(x - 0.9 * radius, y - 0.9 * radius, 1.8 * radius, 1.8 * radius);
  if (shape === 'circle') {
    context.moveTo(x + radius, y);
    return context.arc(x, y, radius, 0, 2 * Math.PI);
  }
  context.moveTo(x, y - 1.3 * radius);
  for (const side of [1.2, -1.2]) context.lineTo(x + side * radius, y + radius);
}

export function drawDots(
  context: Context,
  viewport: Viewport,
  { layout, markers, markerIndices, selected }: Scene,
): void {
  const { width, height, zoom } = viewport;
  const [left, top] = toCanvas(viewport, [0, 0]);
  // The selection is drawn last, over the rest.
  const layers = [...markers, ...markers].map((): number[] => []);
  let visibleCount = 0;
  for (let recordIndex = 0; recordIndex < markerIndices.length; recordIndex++) {
    const [x, y] = [left + layout.x[recordIndex] * width * zoom, top + layout.y[recordIndex] * height * zoom];
    if (!(x >= 0 && x <= width && y >= 0 && y <= height)) continue;
    layers[markerIndices[recordIndex] + (selected?.has(recordIndex) === false ? 0 : markers.length)].push(x, y);
    visibleCount++;
  }
  const radius = Math.min(Math.max(130 / Math.sqrt(visibleCount), 0.8), 5);
  layers.forEach((points, layer) => {
    const { colour, shape } = markers[layer % markers.length];
    context.globalAlpha = layer < markers.length ? UNSELECTED_OPACITY : 0.85;
    context.fillStyle = colour;
    for (let offset = 0; offset < points.length; offset += 2) {
      if (visibleCount > MAX_SHAPES) {
        context.fillRect(points[offset] - radius, points[offset + 1] - radius, 2 * radius, 2 * radius);
      } else {
        context.beginPath();
        traceShape(context, shape, points[offset], points[offset + 1], radius);
        context.fill();
      }
    }
  });
  context.globalAlpha = 1;
}

/** A thumbnail `side` pixels wide, framed in its record's colour. */
export function drawPin(
  context: Context,
  viewport: Viewport,
  scene: Scene,
  pin: ImagePlacement,
  image: HTMLImageElement,
  side: number,
) {
  const [x, y] = toCanvas(viewport, pin.position);
  const { colour, shape } = scene.markers[scene.markerIndices[pin.recordIndex]];
  const scale = side / Math.max(image.width, image.height);
  const [width, height] = [image.width * scale, image.height * scale];
  const [left, top] = [x - width / 2, y - height / 2];
  context.beginPath();
  context.roundRect(left - 1, top - 1, width + 2, height + 2, 4);
  context.fillStyle = 'white';
  context.fill();
  context.drawImage(image, left, top, width, height);
  context.strokeStyle = context.fillStyle = colour;
  context.lineWidth = 2;
  context.stroke();
  if (shape === 'circle') return;
  context.beginPath();
  traceShape(context, shape, left + width, top, 5);
  context.fill();
}

/** `outline` is in the map's units. */
export function drawOutline(context: Context, viewport: Viewport, outline: readonly Point[]): void {
  context.beginPath();
  for (const corner of outline) context.lineTo(...toCanvas(viewport, corner));
  context.closePath();
  context.strokeStyle = context.fillStyle = getComputedStyle(context.canvas).color;
  context.lineWidth = 1.5;
  context.stroke();
  context.globalAlpha = 0.12;
  context.fill();
  context.globalAlpha = 1;
}
