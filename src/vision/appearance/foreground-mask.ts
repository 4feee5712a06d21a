/**
 * Separates the object from a uniform or transparent background. The background is grown from the border, and a
 * city-block distance transform (Rosenfeld and Pfaltz 1966) separates the body from its outline, straps and shadow.
 */
import { releaseBuffer } from '../../math/buffer-pool.ts';
import { withKernels } from '../../math/simd.ts';
import type { RgbaImage } from '../image.ts';
import { type Box, type CellGrid, computeBoundingBox, computeCellGrid, listOutlineCells } from './cells.ts';

export interface ForegroundMask extends CellGrid {
  /** The distance in cells to the background or the border: 0 on the background. At least one cell is above 0. */
  readonly depth: Uint8Array;
  readonly maxDepth: number;
  /** The photo without its padding, or else the whole grid. */
  readonly frame: Box;
}

/** What counts as a background. Roughness and colour distances are in levels of a byte. */
interface BackgroundLimits {
  readonly minBorderFraction: number;
  readonly maxRoughness: number;
  /** Of one step along the background's gradient. */
  readonly maxStepDistance: number;
  /** From the background's median colour. Cells of the border must be within half of it. */
  readonly maxDistance: number;
}

/** JPEG noise, as a roughness or a colour distance. */
const NOISE_DISTANCE = 4;
const OUTER_LIMITS = { minBorderFraction: 0.5, maxRoughness: 2, maxStepDistance: 5, maxDistance: 48 };
/** A padded photo was reduced to fit, so its gradients are steeper. */
const PADDED_LIMITS = { minBorderFraction: 0.4, maxRoughness: 3, maxStepDistance: 8, maxDistance: 96 };
/** The cells at the edge of a padded photo are mixed with the padding. */
const FRAME_INSET = 2;
const MIN_FRAME_SIDE = 16;
/** A studio's background is light and nearly neutral. Any other rectangle is an object, such as a book or a box. */
const MIN_STUDIO_LIGHTNESS = 100;
const MAX_STUDIO_CHROMA = 30;
/** A smaller foreground means that the object itself was classified as background. */
const MIN_FOREGROUND_FRACTION = 0.01;

function computeColourDistance({ lightness, redness, yellowness }: CellGrid, a: number, b: number): number {
  return (
    Math.abs(lightness[a] - lightness[b]) + Math.abs(redness[a] - redness[b]) + Math.abs(yellowness[a] - yellowness[b])
  );
}

/** The background's median cell on `border`, and the cells that resemble it. Undefined if they are too few. */
function findBackgroundSeeds(cells: CellGrid, border: readonly number[], limits: BackgroundLimits, mask: Uint8Array) {
  const { lightness, roughness } = cells;
  const smoothCells = border
    .filter((cell) => mask[cell] && roughness[cell] < NOISE_DISTANCE / 2)
    .sort((a, b) => lightness[a] - lightness[b]);
  const medianCell = smoothCells[smoothCells.length >> 1];
  const frontier = smoothCells.filter(
    (cell) => computeColourDistance(cells, cell, medianCell) < limits.maxDistance / 2,
  );
  return frontier.length < limits.minBorderFraction * border.length ? undefined : { medianCell, frontier };
}

/** Clears the `frontier` cells, and the background that is connected to them by small colour differences. */
function floodFillBackground(
  cells: CellGrid,
  mask: Uint8Array,
  { frontier, medianCell }: { frontier: number[]; medianCell: number },
  limits: BackgroundLimits,
): void {
  const { columns, roughness } = cells;
  const steps = [-1, 1, -columns, columns];
  for (const cell of frontier) mask[cell] = 0;
  for (let cell = frontier.pop(); cell !== undefined; cell = frontier.pop()) {
    const x = cell % columns;
    for (const step of steps) {
      const neighbour = cell + step;
      if (
        neighbour < 0 ||
        neighbour >= mask.length ||
        !mask[neighbour] ||
        (step === -1 && x === 0) ||
        (step === 1 && x === columns - 1)
      )
        continue;
      if (
        roughness[neighbour] >= limits.maxRoughness ||
        computeColourDistance(cells, cell, neighbour) >= limits.maxStepDistance ||
        computeColourDistance(cells, neighbour, medianCell) >= limits.maxDistance
      )
        continue;
      mask[neighbour] = 0;
      frontier.push(neighbour);
    }
  }
}

/** A mask that is 0 on the smooth cells that have the colour of `referenceCell`. */
function maskColour({ planes, columns, rows }: CellGrid, referenceCell: number): Uint8Array {
  return withKernels((kernels, memory) => {
    const cellCount = columns * rows;
    const mask = kernels.allocate(cellCount);
    memory.view(Uint8Array, mask, cellCount).fill(1);
    kernels.clearMatchingCells(memory.put(planes), cellCount, referenceCell, NOISE_DISTANCE, mask);
    return memory.view(Uint8Array, mask, cellCount).slice();
  });
}

function hasForeground(mask: Uint8Array): boolean {
  let count = 0;
  for (let cell = mask.indexOf(1); cell >= 0; cell = mask.indexOf(1, cell + 1))
    if (++count >= MIN_FOREGROUND_FRACTION * mask.length) return true;
  return false;
}

/**
 * Shops pad a photo to a square with a uniform colour, which hides the photo's own background from the border. Finds
 * such a photo by its straight edges and square corners, which an object's outline lacks.
 */
function findPaddedFrame(cells: CellGrid): Box | undefined {
  const { columns, rows } = cells;
  const content = maskColour(cells, 0);
  const box = content[0] ? undefined : computeBoundingBox(cells, content, 1);
  if (!box) return undefined;
  const [left, right] = [box.left + FRAME_INSET, box.right - FRAME_INSET];
  const [top, bottom] = [box.top + FRAME_INSET, box.bottom - FRAME_INSET];
  const [width, height] = [box.right - box.left + 1, box.bottom - box.top + 1];
  if (Math.min(width, height) < MIN_FRAME_SIDE || (width === columns && height === rows)) return undefined;
  // A graded background may fade into the padding at one end.
  const corners = [box.top + 1, box.bottom - 1].flatMap((y) => [
    y * columns + box.left + 1,
    y * columns + box.right - 1,
  ]);
  const isRectangle = [corners, listOutlineCells(cells, box, 1)].every(
    (outline) => outline.filter((cell) => content[cell]).length >= outline.length / 2,
  );
  return isRectangle ? { left, right, top, bottom } : undefined;
}

function isStudioColour({ lightness, redness, yellowness }: CellGrid, cell: number): boolean {
  return lightness[cell] >= MIN_STUDIO_LIGHTNESS && Math.hypot(redness[cell], yellowness[cell]) <= MAX_STUDIO_CHROMA;
}

function segmentImage(cells: CellGrid, version: number): { mask: Uint8Array; frame: Box } {
  const { columns, rows, opacity } = cells;
  const gridBox = { left: 0, right: columns - 1, top: 0, bottom: rows - 1 };
  let mask: Uint8Array = new Uint8Array(opacity.length).fill(1);
  for (let cell = 0; cell < mask.length; cell++) if (opacity[cell] <= 127) mask[cell] = 0;
  // Transparency defines the background, even around a white object.
  if (mask.includes(0)) return { mask, frame: gridBox };

  const seeds = findBackgroundSeeds(cells, listOutlineCells(cells, gridBox), OUTER_LIMITS, mask);
  if (!seeds) return { mask, frame: gridBox };
  // The background's exact colour is cleared everywhere, as it also shows through handles and straps.
  mask = maskColour(cells, seeds.medianCell);
  floodFillBackground(cells, mask, seeds, OUTER_LIMITS);

  const frame = version === 1 ? undefined : findPaddedFrame(cells);
  if (!frame) return { mask, frame: gridBox };
  const innerMask = new Uint8Array(mask.length);
  for (let start = frame.top * columns; start <= frame.bottom * columns; start += columns)
    innerMask.set(mask.subarray(start + frame.left, start + frame.right + 1), start + frame.left);
  const innerSeeds = findBackgroundSeeds(cells, listOutlineCells(cells, frame), PADDED_LIMITS, innerMask);
  if (!innerSeeds || !isStudioColour(cells, innerSeeds.medianCell)) return { mask, frame: gridBox };
  floodFillBackground(cells, innerMask, innerSeeds, PADDED_LIMITS);
  // A plain rectangle is an object, not an empty photo.
  return hasForeground(innerMask) ? { mask: innerMask, frame } : { mask, frame: gridBox };
}

function computeForegroundMask(image: RgbaImage, version: number): ForegroundMask {
  const cells = computeCellGrid(image);
  const { mask, frame } = segmentImage(cells, version);
  if (!hasForeground(mask)) mask.fill(1);
  return withKernels((kernels, memory) => {
    const depth = memory.put(mask);
    const maxDepth = kernels.applyDistanceTransform(depth, cells.columns, cells.rows);
    mask.set(memory.view(Uint8Array, depth, mask.length));
    return { ...cells, depth: mask, maxDepth, frame };
  });
}

const maskCache = new WeakMap<RgbaImage, ForegroundMask & { readonly version: number }>();

/** Cached per image, because several features use it. Version 1 does not look inside padding. */
export function getForegroundMask(image: RgbaImage, version: number): ForegroundMask {
  let foreground = maskCache.get(image);
  if (!foreground || foreground.version !== version) {
    foreground = { ...computeForegroundMask(image, version), version };
    maskCache.set(image, foreground);
  }
  return foreground;
}

/** Releases the cached mask's buffer. Call it after the image's last feature. */
export function releaseForegroundMask(image: RgbaImage): void {
  const foreground = maskCache.get(image);
  if (foreground) releaseBuffer(foreground.planes);
  maskCache.delete(image);
}
