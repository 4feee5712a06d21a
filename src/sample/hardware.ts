// Canvas primitives, and the small metal parts of a bag.
import type { RandomSampler } from './random-sampler.ts';
import { formatTint, type Rgb } from './palette.ts';

export type CanvasContext = OffscreenCanvasRenderingContext2D;

export function strokePath(
  context: CanvasContext,
  path: Path2D,
  width: number,
  style: string | CanvasGradient,
  dashes: number[] = [],
): void {
  context.lineWidth = width;
  context.strokeStyle = style;
  context.setLineDash(dashes);
  context.stroke(path);
}

export function fillPath(context: CanvasContext, path: Path2D, style: string | CanvasGradient): void {
  context.fillStyle = style;
  context.fill(path);
}

/** Draws with the origin moved. */
export function drawTranslated(context: CanvasContext, x: number, y: number, draw: () => void): void {
  context.save();
  context.translate(x, y);
  draw();
  context.restore();
}

/** Evenly spaced tints of one colour, along a line through the origin to (x, y). */
export function createTintGradient(
  context: CanvasContext,
  rgb: Rgb,
  x: number,
  y: number,
  lights = [0.1, 0.75, 0, -0.45, 0.2],
): CanvasGradient {
  const gradient = context.createLinearGradient(-x, -y, x, y);
  lights.forEach((light, stop) => gradient.addColorStop(stop / (lights.length - 1), formatTint(rgb, light)));
  return gradient;
}

export function createRoundedRect(halfWidth: number, halfHeight: number, radius: number): Path2D {
  const path = new Path2D();
  path.roundRect(-halfWidth, -halfHeight, 2 * halfWidth, 2 * halfHeight, radius);
  return path;
}

export function drawPlate(
  context: CanvasContext,
  metal: Rgb,
  halfWidth: number,
  halfHeight = halfWidth,
  radius = halfHeight,
): void {
  const plate = createRoundedRect(halfWidth, halfHeight, radius);
  drawTranslated(context, 0.5, 1, () => fillPath(context, plate, '#0006'));
  fillPath(context, plate, createTintGradient(context, metal, 0.6 * halfWidth, halfHeight));
}

export function drawRing(
  context: CanvasContext,
  metal: Rgb,
  halfWidth: number,
  halfHeight = halfWidth,
  radius = halfHeight,
): void {
  const ring = createRoundedRect(halfWidth, halfHeight, radius);
  strokePath(context, ring, 3.2, formatTint(metal, -0.55));
  strokePath(context, ring, 2.1, createTintGradient(context, metal, halfWidth, halfHeight));
}

export function drawLock(context: CanvasContext, sampler: RandomSampler, metal: Rgb): void {
  const style = sampler.choice(['turn', 'round', 'ring', 'bar']);
  if (style === 'ring') drawRing(context, metal, 8);
  else if (style === 'round') drawPlate(context, metal, 8);
  else if (style === 'turn') drawPlate(context, metal, 11, 7.5, 2.5);
  else drawPlate(context, metal, 19, 3, 1.5);
  if (style !== 'bar') drawPlate(context, metal, style === 'ring' ? 10 : 5.5, 2.2);
}

export function drawZip(context: CanvasContext, metal: Rgb, tape: Rgb, line: Path2D): void {
  strokePath(context, line, 4.6, formatTint(tape, -0.5));
  strokePath(context, line, 2.2, formatTint(metal, -0.08), [1.3, 0.9]);
}

export function drawChain(context: CanvasContext, metal: Rgb, line: Path2D): void {
  strokePath(context, line, 1.8, formatTint(metal, -0.4));
  strokePath(context, line, 4.4, formatTint(metal, -0.3), [4.6, 2]);
  strokePath(context, line, 2.8, formatTint(metal, 0.4), [4.6, 2]);
  strokePath(context, line, 1.2, formatTint(metal, -0.55), [0, 1.1, 2.4, 3.1]);
}
