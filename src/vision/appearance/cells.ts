import { range } from '../../math/arrays.ts';
import { acquireBufferCopy, viewAsFloats } from '../../math/buffer-pool.ts';
import { withKernels } from '../../math/simd.ts';
import type { RgbaImage } from '../image.ts';

/** An image averaged over a coarse grid. Each plane is rows x columns, on the scale of a byte. */
export interface CellGrid {
  readonly columns: number;
  readonly rows: number;
  /** The five planes below, in their order. */
  readonly planes: Float32Array;
  readonly lightness: Float32Array;
  /** Red above 0, green below. */
  readonly redness: Float32Array;
  /** Yellow above 0, blue below. */
  readonly yellowness: Float32Array;
  readonly opacity: Float32Array;
  /** The mean absolute difference of adjacent pixels: the detail that averaging removes. */
  readonly roughness: Float32Array;
}

const LONG_SIDE_CELLS = 80;
const MIN_SIDE_CELLS = 8;

export function computeCellGrid({ width, height, rgba }: RgbaImage): CellGrid {
  const computeCellCount = (side: number) =>
    Math.max(MIN_SIDE_CELLS, Math.round((LONG_SIDE_CELLS * side) / Math.max(width, height)));
  const [columns, rows] = [computeCellCount(width), computeCellCount(height)];
  const count = columns * rows;
  const planes = withKernels((kernels, memory) => {
    const out = kernels.allocate(5 * count * 4);
    kernels.averageCells(memory.put(rgba), width, height, columns, rows, out);
    return viewAsFloats(acquireBufferCopy(memory.view(Uint8Array, out, 5 * count * 4)));
  });
  const [lightness, redness, yellowness, opacity, roughness] = range(5).map((plane) =>
    planes.subarray(plane * count, (plane + 1) * count),
  );
  return { columns, rows, planes, lightness, redness, yellowness, opacity, roughness };
}

/** Inclusive cell coordinates. */
export interface Box {
  readonly left: number;
  readonly right: number;
  readonly top: number;
  readonly bottom: number;
}

/** The box around the cells whose value is at least `minValue`, if there are any. */
export function computeBoundingBox({ columns, rows }: CellGrid, values: Uint8Array, minValue: number): Box | undefined {
  let [left, right, top, bottom] = [columns, -1, rows, -1];
  for (let y = 0; y < rows; y++) {
    let x = 0;
    while (x < columns && values[y * columns + x] < minValue) x++;
    if (x === columns) continue;
    left = Math.min(left, x);
    x = columns - 1;
    while (x > right && values[y * columns + x] < minValue) x--;
    right = x;
    top = Math.min(top, y);
    bottom = y;
  }
  return right < 0 ? undefined : { left, right, top, bottom };
}

/** The cells on the outline of `box`, moved inwards by `inset`. */
export function listOutlineCells({ columns }: CellGrid, box: Box, inset = 0): number[] {
  const [left, right, top, bottom] = [box.left + inset, box.right - inset, box.top + inset, box.bottom - inset];
  const outline: number[] = [];
  for (let x = left; x <= right; x++) outline.push(top * columns + x, bottom * columns + x);
  for (let y = top + 1; y < bottom; y++) outline.push(y * columns + left, y * columns + right);
  return outline;
}
