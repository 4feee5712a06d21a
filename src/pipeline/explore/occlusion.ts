// Occlusion: hiding one window of an image at a time (Zeiler and Fergus 2014).
import { normaliseVector, range } from '../../math/arrays.ts';
import { getRows } from '../../math/matrix.ts';
import type { DenseVectors } from '../../math/vectors.ts';
import type { ImageEncoder } from '../../pretrained/encoder.ts';
import { type Descriptors, takeDescriptors } from '../../vision/descriptors.ts';
import type { RgbaImage } from '../../vision/image.ts';

export interface Grid {
  readonly columns: number;
  readonly rows: number;
}

/** In fractions of the image's width and height. */
interface WindowBounds {
  readonly left: number;
  readonly top: number;
  readonly right: number;
  readonly bottom: number;
}

/** Cells that are about square, `cellCount` of them along the longer side. */
export function createGrid({ width, height }: RgbaImage, cellCount: number): Grid {
  const countCells = (side: number) => Math.max(2, Math.round((cellCount * side) / Math.max(width, height)));
  return { columns: countCells(width), rows: countCells(height) };
}

/** One per cell, centred on it and twice as wide, so that an object on a cell's edge is still hidden entirely. */
export function listWindows({ columns, rows }: Grid): WindowBounds[] {
  return range(columns * rows).map((cell) => {
    const [x, y] = [(cell % columns) + 0.5, Math.floor(cell / columns) + 0.5];
    return { left: (x - 1) / columns, right: (x + 1) / columns, top: (y - 1) / rows, bottom: (y + 1) / rows };
  });
}

export function removeDescriptors(descriptors: Descriptors, { left, top, right, bottom }: WindowBounds): Descriptors {
  const { count, frames } = descriptors;
  const outside: number[] = [];
  for (let index = 0; index < count; index++) {
    const [x, y] = [frames[index * 3], frames[index * 3 + 1]];
    if (x < left || x >= right || y < top || y >= bottom) outside.push(index);
  }
  return takeDescriptors(descriptors, outside);
}

/** The median colour of the border, as one pixel. Filling a plain background with it changes nothing. */
export function computeBorderColour({ width, height, rgba }: RgbaImage): Uint8Array {
  const border = [
    ...range(width).flatMap((x) => [x, (height - 1) * width + x]),
    ...range(height).flatMap((y) => [y * width, (y + 1) * width - 1]),
  ];
  const computeMedian = (channel: number) =>
    Uint8Array.from(border, (pixelIndex) => rgba[pixelIndex * 4 + channel]).sort()[border.length >> 1];
  return Uint8Array.from(range(4), computeMedian);
}

export function fillWindow(
  image: RgbaImage,
  { left, top, right, bottom }: WindowBounds,
  colour: Uint8Array,
): RgbaImage {
  const { width, height } = image;
  const rgba = image.rgba.slice();
  const [pixels, [packedColour]] = [rgba, colour].map(({ buffer }) => new Uint32Array(buffer));
  const toPixels = (fraction: number, side: number) => Math.min(Math.max(Math.round(fraction * side), 0), side);
  for (let y = toPixels(top, height); y < toPixels(bottom, height); y++)
    pixels.fill(packedColour, y * width + toPixels(left, width), y * width + toPixels(right, width));
  return { ...image, rgba };
}

/** The fraction of patch `index`, of `count` along one axis, that lies between `start` and `end`. */
const computeOverlap = (index: number, count: number, start: number, end: number) =>
  Math.max(0, Math.min(index + 1, end * count) - Math.max(index, start * count));

/**
 * The image's embedding, then its embedding without each window, from one forward pass. The embedding is treated as
 * the mean of the patches' own, so removing a window subtracts their difference from that mean.
 */
export async function embedWithoutWindows(encoder: ImageEncoder, image: RgbaImage, grid: Grid): Promise<DenseVectors> {
  const { gridSize } = encoder;
  const [{ embedding, patches }] = await encoder.embed([image], { includePatches: true });
  const patchRows = getRows(patches!);
  function sumPatches({ left, top, right, bottom }: WindowBounds) {
    const total = new Float32Array(embedding.length);
    let count = 0;
    patchRows.forEach((row, patchIndex) => {
      const [x, y] = [patchIndex % gridSize, Math.floor(patchIndex / gridSize)];
      const weight = computeOverlap(x, gridSize, left, right) * computeOverlap(y, gridSize, top, bottom);
      count += weight;
      if (weight > 0) for (let index = 0; index < row.length; index++) total[index] += weight * row[index];
    });
    return { total, count };
  }
  const whole = sumPatches({ left: 0, top: 0, right: 1, bottom: 1 });
  const rows = listWindows(grid).map((bounds) => {
    const { total, count } = sumPatches(bounds);
    const computeShift = (index: number) =>
      (total[index] - (count * whole.total[index]) / whole.count) / (whole.count - count);
    return normaliseVector(embedding.map((value, index) => value - computeShift(index)));
  });
  return { kind: 'dense', width: embedding.length, rows: [embedding, ...rows], isPretrained: true };
}
