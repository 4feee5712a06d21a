// Each is drawn about the origin.
import {
  drawTranslated,
  drawPlate,
  drawRing,
  fillPath,
  createRoundedRect,
  createTintGradient,
  strokePath,
  type CanvasContext,
} from './hardware.ts';
import { formatTint, type Rgb } from './palette.ts';

export function drawBow(context: CanvasContext, rgb: Rgb): void {
  const loop = new Path2D('M3 -4C14 -14 30 -21 35 -16C39 -8 39 8 35 15C29 20 14 12 3 4Z');
  const tail = new Path2D('M0 2C8 8 19 22 24 34L15 31L11 39C8 26 3 14 -3 5Z');
  const creases = new Path2D('M4 -2Q14 -7 25 -7Q14 -3 4 0Q14 2 23 7Q13 6 4 2Z');
  for (const side of [-1, 1]) {
    drawTranslated(context, 0, 0, () => {
      context.scale(side, 1);
      for (const part of [tail, loop]) {
        drawTranslated(context, side, 2.4, () => fillPath(context, part, '#0004'));
        fillPath(
          context,
          part,
          createTintGradient(context, rgb, 3, 20, part === loop ? [0, 0.28, 0, -0.12, -0.4] : [0, -0.5, -0.1]),
        );
        strokePath(context, part, 0.8, formatTint(rgb, -0.45));
      }
      fillPath(context, creases, formatTint(rgb, -0.45));
    });
  }
  const knot = createRoundedRect(6, 8, 4);
  fillPath(context, knot, createTintGradient(context, rgb, 3, 8, [0.05, 0.28, -0.05, -0.35]));
  strokePath(context, knot, 0.8, formatTint(rgb, -0.5));
}

export function drawTassel(context: CanvasContext, rgb: Rgb, metal: Rgb): void {
  const skirt = new Path2D('M-4 24H4Q8 42 9 62Q0 66 -9 62Q-8 42 -4 24Z');
  const strands = new Path2D([-2, -1, 0, 1, 2].map((strand) => `M${1.3 * strand} 28L${3 * strand} 63`).join(''));
  drawTranslated(context, 2, 2, () => fillPath(context, skirt, '#0004'));
  strokePath(context, new Path2D('M0 2V22'), 2.2, formatTint(rgb, -0.45));
  fillPath(context, skirt, createTintGradient(context, rgb, 9, 0, [-0.15, 0.22, -0.05, -0.35]));
  strokePath(context, strands, 0.8, formatTint(rgb, -0.55));
  drawRing(context, metal, 3);
  drawTranslated(context, 0, 23, () => drawPlate(context, metal, 4.6, 4, 2));
}

/** Two rows of studs, `halfWidth` to either side, that follow an edge. */
export function drawStuds(
  context: CanvasContext,
  metal: Rgb,
  halfWidth: number,
  getEdgeY: (x: number) => number,
): void {
  const studsPerSide = Math.floor(halfWidth / 13);
  for (let stud = -2 * studsPerSide; stud <= 2 * studsPerSide; stud++) {
    const x = stud * 6.5;
    drawTranslated(context, x, getEdgeY(x) + (stud & 1) * 10, () => drawPlate(context, metal, 2.7));
  }
}
