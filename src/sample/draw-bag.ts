// Renders a product photo of a bag, from back to front.
import type { Bag } from './bag.ts';
import type { RandomSampler } from './random-sampler.ts';
import {
  drawTranslated,
  drawLock,
  drawPlate,
  drawZip,
  fillPath,
  createTintGradient,
  strokePath,
  type CanvasContext,
} from './hardware.ts';
import { drawBow, drawStuds, drawTassel } from './ornaments.ts';
import { METALS, formatTint } from './palette.ts';
import { MARGIN, shadePanel, type Panel } from './panel.ts';
import { getBottomY, getHalfWidth, createGussetPath, getTopY, type Shape } from './shape.ts';
import { drawBackStraps, drawFrontHandle } from './straps.ts';

export const IMAGE_SIZE = 240;
const BACKGROUNDS = ['#fff', '#fff', '#fff', '#fff', '#fff', '#fff', '#f6f6f6', '#f8f6f2'];

/** `putImageData` ignores the transform, so panels are copied through a second canvas. */
export interface RenderContexts {
  readonly context: CanvasContext;
  readonly scratchContext: CanvasContext;
}

function drawPanel(
  { context, scratchContext }: RenderContexts,
  sampler: RandomSampler,
  bag: Bag,
  overrides: Partial<Panel>,
): void {
  const image = shadePanel(sampler, { ...bag, shape: bag.body, rgb: bag.colour.rgb, shadow: 0, ...overrides });
  const { width, height } = image;
  // Smoothing reads a little past the edge, where the last panel would show.
  scratchContext.clearRect(0, 0, scratchContext.canvas.width, scratchContext.canvas.height);
  scratchContext.putImageData(image, 0, 0);
  context.drawImage(scratchContext.canvas, 0, 0, width, height, -width / 2, -MARGIN, width, height);
}

/** Puts the origin at the middle of the bag's top edge, with the bag slightly rotated and its shadow on the floor. */
function applyPose(context: CanvasContext, sampler: RandomSampler, { body, carry, drop }: Bag, yaw: number): void {
  const above = carry === 'hand' ? 8 : carry === 'wristlet' ? 44 : drop + 4;
  const halfWidth = Math.max(body.top, body.bottom, getHalfWidth(body, body.height / 2));
  const scale = Math.min(1.1, (sampler.uniform(0.8, 0.9) * IMAGE_SIZE) / Math.max(2 * halfWidth, above + body.height));
  context.translate(
    IMAGE_SIZE / 2 + sampler.uniform(-3, 3) - 6 * yaw,
    IMAGE_SIZE / 2 - 3 + (scale * (above - body.height)) / 2,
  );
  context.transform(scale * (1 - 0.1 * Math.abs(yaw)), -0.055 * yaw, 0, scale, 0, 0);
  drawTranslated(context, 6 * yaw, body.height - 2, () => {
    context.scale(1.22 * body.bottom, 12);
    const shadow = context.createRadialGradient(0, 0, 0, 0, 0, 1);
    ['#00000078', '#00000058', '#00000030', '#0000000e', '#0000'].forEach((colour, stop) =>
      shadow.addColorStop(stop / 4, colour),
    );
    context.fillStyle = shadow;
    context.fillRect(-1, -1, 2, 2);
  });
}

function createTopEdgePath(body: Shape, halfWidth: number, below: number): Path2D {
  const end = getTopY(body, halfWidth) + below;
  return new Path2D(`M${-halfWidth} ${end}Q0 ${2 * (body.dip + below) - end} ${halfWidth} ${end}`);
}

/** Draws the visible side of a rotated bag, and the lining of an open one. */
function drawDepth(context: CanvasContext, { body, colour, lining, closure }: Bag, depth: number): void {
  if (depth !== 0) {
    const side = createGussetPath(body, depth);
    fillPath(context, side, createTintGradient(context, colour.rgb, 0, body.height, [0, 0, -0.5, -0.22, -0.42]));
    strokePath(context, side, 1, formatTint(colour.rgb, -0.5));
  }
  if (closure !== 'open') return;
  const halfWidth = body.top - 2;
  const rim = new Path2D(`M${-halfWidth} 2Q${depth} ${2 * body.dip - 20} ${halfWidth} 2`);
  const mouth = new Path2D(rim);
  mouth.lineTo(0, 2 * body.dip + 30);
  fillPath(context, mouth, formatTint(lining.rgb, -0.45));
  strokePath(context, rim, 2.4, formatTint(colour.rgb, -0.2));
}

function chooseFlap(sampler: RandomSampler, body: Shape): Shape {
  const cut = sampler.choice(['square', 'round', 'envelope']);
  const height = body.height * sampler.uniform(0.58, 0.74);
  const point = cut === 'envelope' ? height * sampler.uniform(0.4, 0.6) : 0;
  const sag = cut === 'round' ? sampler.uniform(8, 16) : 1;
  const corner = cut === 'round' ? sampler.uniform(22, 34) : sampler.uniform(5, 12);
  return {
    top: body.top + 1,
    bottom: getHalfWidth(body, height) - 1,
    height,
    belly: body.belly / 3,
    dip: 0,
    sag,
    point,
    corner,
  };
}

/** Returns the height at which a bow or a lock belongs. */
function drawClosure(contexts: RenderContexts, sampler: RandomSampler, bag: Bag): number {
  const { context } = contexts;
  const { body, closure, ornament } = bag;
  const metal = METALS[bag.metal];
  if (closure === 'flap') {
    const shape = chooseFlap(sampler, body);
    drawTranslated(context, 0, -1, () => drawPanel(contexts, sampler, bag, { shape, shadow: 0.55 }));
    if (ornament !== 'bow') drawTranslated(context, 0, shape.height - 14, () => drawLock(context, sampler, metal));
    if (ornament === 'studded') drawStuds(context, metal, body.top - 10, () => 13);
    return shape.height - 24;
  }
  if (closure === 'zip') drawZip(context, metal, bag.colour.rgb, createTopEdgePath(body, body.top - 5, 2));
  if (closure === 'frame') {
    for (const side of [-1, 1]) drawTranslated(context, 4 * side, body.dip - 6, () => drawPlate(context, metal, 4.6));
    strokePath(context, createTopEdgePath(body, body.top, 1.6), 6, formatTint(metal, -0.5));
    strokePath(context, createTopEdgePath(body, body.top, 1), 4.4, createTintGradient(context, metal, body.top, 0));
  }
  if (ornament === 'studded') drawStuds(context, metal, body.bottom - 22, (x) => getBottomY(body, x) - 34);
  return body.dip + 0.36 * (body.height - body.dip);
}

function drawPocket(contexts: RenderContexts, sampler: RandomSampler, bag: Bag): void {
  const { context } = contexts;
  const halfWidth = bag.body.bottom * sampler.uniform(0.46, 0.56);
  const height = 0.38 * (bag.body.height - bag.body.dip);
  const shape = { top: halfWidth, bottom: halfWidth, height, belly: 1, dip: 0, sag: 1, point: 0, corner: 10 };
  drawTranslated(context, 0, bag.body.height - height - 18, () => {
    drawPanel(contexts, sampler, bag, { shape, rgb: bag.trim.rgb, shadow: 0.4, slouch: 0.1 });
    drawZip(context, METALS[bag.metal], bag.trim.rgb, createTopEdgePath(shape, halfWidth - 7, 10));
    drawTranslated(context, halfWidth - 12, 17, () => drawPlate(context, METALS[bag.metal], 2, 6.5, 2));
  });
}

export function drawBag(contexts: RenderContexts, sampler: RandomSampler, bag: Bag): void {
  const { context } = contexts;
  const { body, ornament, trim } = bag;
  const yaw = sampler.bernoulli(0.35) ? 0 : sampler.uniform(-1, 1);
  const depth = yaw * (bag.kind === 'clutch' ? 8 : 14);
  const lean = sampler.uniform(-9, 9);
  context.resetTransform();
  context.fillStyle = sampler.choice(BACKGROUNDS);
  context.fillRect(0, 0, IMAGE_SIZE, IMAGE_SIZE);

  applyPose(context, sampler, bag, yaw);
  drawBackStraps(context, bag, lean, depth);
  drawDepth(context, bag, depth);
  drawPanel(contexts, sampler, bag, {});
  const ornamentY = drawClosure(contexts, sampler, bag);
  if (ornament === 'pocket') drawPocket(contexts, sampler, bag);
  if (bag.carry === 'handles') drawFrontHandle(context, bag, lean);
  if (ornament === 'bow') drawTranslated(context, 0, ornamentY, () => drawBow(context, trim.rgb));
  if (ornament === 'tassel') {
    const x = sampler.choice([-0.72, 0.72]) * body.top;
    drawTranslated(context, x, getTopY(body, x) + 7, () => drawTassel(context, trim.rgb, METALS[bag.metal]));
  }
}
