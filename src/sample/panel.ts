// Shades a piece of a bag pixel by pixel: a convex surface with a bevelled edge, folds, a bump map and lighting.
import type { RandomSampler } from './random-sampler.ts';
import { getLightingIndex, getLightingTable, type Finish } from './lighting.ts';
import type { Rgb } from './palette.ts';
import { getRelief, TILE_SIZE, type Texture } from './relief.ts';
import { getBottomY, getHalfWidth, computeCornerDistance, getTopY, type Shape } from './shape.ts';

export interface Panel {
  readonly shape: Shape;
  readonly rgb: Rgb;
  readonly texture: Texture;
  readonly finish: Finish;
  readonly slouch: number;
  /** How dark a shadow it casts on what lies beneath, from 0 to 1. */
  readonly shadow: number;
}

/** Pixels around the shape, for its shadow and a domed top. */
export const MARGIN = 9;
const BEVEL_WIDTH = 11;
const STITCH_INSET = 5;
const FOLD_STEPS = 512;

/** The slope of the folds, from the left edge to the right. */
function chooseFolds(sampler: RandomSampler, slouch: number): Float32Array {
  const [lowFrequency, highFrequency, phase] = [sampler.uniform(9, 16), sampler.uniform(22, 36), sampler.uniform(0, 7)];
  return new Float32Array(FOLD_STEPS).map((_, step) => {
    const relativeX = step / FOLD_STEPS;
    return (
      slouch *
      (0.3 * Math.sin(lowFrequency * relativeX + phase) +
        0.3 * Math.sin(highFrequency * relativeX + 2 * Math.sin(11 * relativeX + phase)))
    );
  });
}

export function shadePanel(sampler: RandomSampler, { shape, rgb, texture, finish, slouch, shadow }: Panel): ImageData {
  const centre = Math.ceil(Math.max(shape.top, shape.bottom) + Math.max(0, shape.belly)) + MARGIN;
  const image = new ImageData(2 * centre, Math.ceil(shape.height) + 2 * MARGIN);
  const { data, width, height } = image;
  const tops = new Float32Array(width).map((_, column) => getTopY(shape, column - centre));
  const bottoms = new Float32Array(width).map((_, column) => getBottomY(shape, column - centre));
  const folds = chooseFolds(sampler, slouch);
  const lighting = getLightingTable(finish);
  const { texels, density } = getRelief(texture);
  const zoom = density * sampler.uniform(0.85, 1.15);
  const [red, green, blue] = rgb;
  const { corner, bottom, dip } = shape;
  const curvature = 0.24 + 0.22 * slouch;
  // Pleats gather towards the top; other patterns only curve with the surface.
  const gather = texture === 'pleated' ? 0.3 : 0;
  const bevelsAbove = new Float32Array(width);

  for (let row = 0; row < height; row++) {
    const y = row - MARGIN;
    const halfWidth = getHalfWidth(shape, y);
    const inverseHalfWidth = 1 / halfWidth;
    const relativeY = Math.min(1, Math.max(0, y / shape.height));
    const stretch = zoom * (gather ? bottom * inverseHalfWidth * (1 + gather * (1 - relativeY) ** 2) : 1);
    const foldDepth = 1.1 - 0.85 * relativeY;
    const foldScale = (FOLD_STEPS / 2) * (0.95 - 0.3 * relativeY);
    let bevelLeft = 0;
    for (let column = 0; column < width; column++) {
      const x = column - centre;
      const fromSide = halfWidth - Math.abs(x);
      const fromBottom = bottoms[column] - y;
      const fromTop = y - tops[column];
      const depth = computeCornerDistance(computeCornerDistance(fromSide, fromBottom, corner), fromTop, 4);
      const index = 4 * (row * width + column);

      const bevelFraction = depth < BEVEL_WIDTH ? 1 - depth / BEVEL_WIDTH : 0;
      const bevel = -4 * bevelFraction * bevelFraction * bevelFraction;
      const bevelSlopeX = bevel - bevelLeft;
      const bevelSlopeY = bevel - bevelsAbove[column];
      bevelLeft = bevelsAbove[column] = bevel;
      if (depth < -0.5) {
        if (depth > -7 && fromTop > 2)
          data[index + 3] = shadow * 5 * (7 + depth) * (7 + depth) * (fromBottom < fromSide ? 1 : 0.5);
        continue;
      }

      const u = x * inverseHalfWidth;
      const v = (2 * fromTop) / (fromTop + fromBottom + 1) - 1;
      const texelX = (x * stretch * (1 + 0.1 * u * u) + 8 * TILE_SIZE) & (TILE_SIZE - 1);
      const texelY =
        ((y - 0.5 * (1 - relativeY) * (tops[column] - dip) + 3 * u * u * v) * zoom + 8 * TILE_SIZE) & (TILE_SIZE - 1);
      const texel = 3 * (texelY * TILE_SIZE + texelX);
      const fold = folds[(u * foldScale + FOLD_STEPS / 2) & (FOLD_STEPS - 1)] * foldDepth;
      const slopeX = bevelSlopeX - curvature * u * (1 + u * u) + fold + texels[texel];
      const slopeY = bevelSlopeY - curvature * v * (1 + 0.6 * v * v) + 0.5 * fold * u + texels[texel + 1];
      const lightingIndex = getLightingIndex(slopeX, slopeY);

      let diffuse = lighting[lightingIndex] * texels[texel + 2];
      let specular = lighting[lightingIndex + 1];
      const seamDistance = Math.abs(depth - STITCH_INSET);
      if (seamDistance < 1) {
        if ((fromSide < fromBottom && fromSide < fromTop ? row : column) & 3) specular += 30 * (1 - seamDistance);
        else diffuse *= 0.6 + 0.4 * seamDistance;
      }
      if (depth < 1.5) diffuse *= 0.78;
      data[index] = red * diffuse + specular;
      data[index + 1] = green * diffuse + specular;
      data[index + 2] = blue * diffuse + specular;
      data[index + 3] = depth < 0.5 ? 255 * (1 - (0.5 - depth) * (1 - shadow)) : 255;
    }
  }
  return image;
}
