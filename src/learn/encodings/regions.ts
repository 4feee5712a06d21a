// Spatial pooling. A descriptor falls in one cell of a grid, and a region is a set of cells.
import { findIndices, range } from '../../math/arrays.ts';
import type { Descriptors } from '../../vision/descriptors.ts';

interface Layout {
  readonly cellCount: number;
  readonly assignCells: (descriptors: Descriptors) => Uint8Array;
  /** The weights are fractions of the vector's squared norm. */
  readonly regions: readonly { readonly cells: readonly number[]; readonly weight: number }[];
}

function getBinIndex(position: number, binCount: number): number {
  return Math.min(Math.max(Math.floor(position * binCount), 0), binCount - 1);
}

/** The row-major cell index of a point whose `x` and `y` are fractions of the image's width and height. */
export function getCellIndex(x: number, y: number, columns: number, rows: number): number {
  return getBinIndex(y, rows) * columns + getBinIndex(x, columns);
}

/** Each of `partitions` divides the image into equal columns and rows, and all partitions have equal weight. */
function createLayout(columns: number, rows: number, partitions: readonly (readonly [number, number])[]): Layout {
  const cells = range(columns * rows);
  return {
    cellCount: cells.length,
    assignCells({ count, frames }) {
      const cellIndices = new Uint8Array(count);
      for (let index = 0; index < count; index++)
        cellIndices[index] = getCellIndex(frames[index * 3], frames[index * 3 + 1], columns, rows);
      return cellIndices;
    },
    regions: partitions.flatMap(([partitionColumns, partitionRows]) =>
      range(partitionColumns * partitionRows).map((region) => ({
        cells: findIndices(
          cells,
          (cell) =>
            getCellIndex(
              ((cell % columns) + 0.5) / columns,
              (Math.floor(cell / columns) + 0.5) / rows,
              partitionColumns,
              partitionRows,
            ) === region,
        ),
        weight: 1 / (partitions.length * partitionColumns * partitionRows),
      })),
    ),
  };
}

export const LAYOUTS = {
  whole: createLayout(1, 1, [[1, 1]]),
  bands: createLayout(1, 3, [
    [1, 1],
    [1, 3],
  ]),
  'bands-and-quarters': createLayout(2, 6, [
    [1, 1],
    [1, 3],
    [2, 2],
  ]),
};
