import type { Bag } from './bag.ts';
import {
  drawTranslated,
  drawChain,
  drawPlate,
  drawRing,
  fillPath,
  createRoundedRect,
  createTintGradient,
  strokePath,
  type CanvasContext,
} from './hardware.ts';
import { METALS, formatTint, type Rgb } from './palette.ts';
import { getTopY } from './shape.ts';

/** From (-halfWidth, anchorY) to (halfWidth, anchorY), rising to `drop` above the bag and leaning to one side. */
function createArchPath(halfWidth: number, anchorY: number, drop: number, lean: number, controlScale: number): Path2D {
  const control = anchorY - ((drop + anchorY) * 4) / 3;
  return new Path2D(
    `M${-halfWidth} ${anchorY}C${lean - halfWidth * controlScale} ${control} ${lean + halfWidth * controlScale} ${control} ${halfWidth} ${anchorY}`,
  );
}

function drawBand(context: CanvasContext, rgb: Rgb, line: Path2D, width: number, light = 0): void {
  strokePath(context, line, width, formatTint(rgb, light - 0.42));
  drawTranslated(context, -0.3, -0.4, () =>
    strokePath(
      context,
      line,
      width - 2,
      createTintGradient(context, rgb, 70, 20, [light - 0.2, light + 0.06, light - 0.05, light - 0.25]),
    ),
  );
  drawTranslated(context, -width / 9, -width / 7, () => strokePath(context, line, width / 5, '#ffffff24'));
}

function computeHandle({ body, drop }: Bag, lean: number) {
  const halfWidth = 0.44 * body.top;
  const anchorY = getTopY(body, halfWidth) + 17;
  return { halfWidth, anchorY, line: createArchPath(halfWidth, anchorY, drop, lean, 1.08) };
}

/** Draws the strap, chain or handle that passes behind the front panel. */
export function drawBackStraps(context: CanvasContext, bag: Bag, lean: number, depth: number): void {
  const { body, carry, trim, drop } = bag;
  const metal = METALS[bag.metal];
  const halfWidth = body.top - 7;
  const anchorY = getTopY(body, halfWidth) - 3;
  if (carry === 'handles') {
    drawTranslated(context, depth + 2, -2, () =>
      drawBand(context, trim.rgb, computeHandle(bag, -lean).line, 5.5, -0.2),
    );
  } else if (carry === 'wristlet') {
    drawTranslated(context, -halfWidth, 2, () => {
      drawBand(context, trim.rgb, new Path2D('M0 -6C-14 -34 40 -60 58 -44C70 -30 26 -14 0 -6'), 5);
      drawTranslated(context, 0, -4, () => drawRing(context, metal, 4));
    });
  } else if (carry !== 'hand') {
    const line = createArchPath(halfWidth, anchorY - 3, drop, lean, 0.55 + 0.25 * bag.slouch);
    if (carry === 'chain') drawChain(context, metal, line);
    else drawBand(context, trim.rgb, line, 6 + 5 * bag.slouch);
    for (const side of [-1, 1])
      drawTranslated(context, side * halfWidth, anchorY, () => drawRing(context, metal, 4.5 + 2 * bag.slouch));
  }
}

export function drawFrontHandle(context: CanvasContext, bag: Bag, lean: number): void {
  const { halfWidth, anchorY, line } = computeHandle(bag, lean);
  const metal = METALS[bag.metal];
  drawBand(context, bag.trim.rgb, line, 6);
  for (const side of [-1, 1]) {
    drawTranslated(context, side * halfWidth, anchorY + 13, () => {
      const tab = createRoundedRect(5.5, 9, 4);
      drawTranslated(context, 0.8, 1.4, () => fillPath(context, tab, '#0005'));
      fillPath(context, tab, createTintGradient(context, bag.trim.rgb, 5, 3, [0.1, -0.05, -0.3]));
      drawTranslated(context, 0, 2, () => drawPlate(context, metal, 1.8));
      drawTranslated(context, 0, -11, () => drawRing(context, metal, 5.5, 4, 3));
    });
  }
}
