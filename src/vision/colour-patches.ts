// Local colour descriptors, after Perronnin, Sánchez and Mensink 2010: the mean colour and contrast of 4 x 4 cells.
import { z } from 'zod';
import { acquireBuffer, viewAsFloats } from '../math/buffer-pool.ts';
import { withKernels } from '../math/simd.ts';
import type { LocalFeature } from './feature.ts';

const CELLS_PER_SIDE = 4;
const DESCRIPTOR_LENGTH = CELLS_PER_SIDE * CELLS_PER_SIDE * 4;
const MIN_CELL_SIZE = 2;

const settings = z
  .object({
    kind: z.literal('colour-patches'),
    cells: z.int().min(8).max(200).default(48).meta({
      title: 'Cells',
      description: 'The image’s longer side is cut into about this many cells. A patch is 4 × 4 of them.',
    }),
  })
  .meta({ title: 'Colour patches', description: 'How colour and contrast are laid out in patches on a regular grid.' });

export const colourPatches: LocalFeature<typeof settings> = {
  settings,
  // The second and third bytes of a cell are its chroma, and 128 is neutral.
  isUninformative: ({ values }) => values.every((value, index) => index % 4 === 0 || index % 4 === 3 || value === 128),
  describe({ width, height, rgba }, options) {
    const cellSize = Math.max(Math.round(Math.max(width, height) / options.cells), MIN_CELL_SIZE);
    const [columns, rows] = [Math.floor(width / cellSize), Math.floor(height / cellSize)];
    const cells = withKernels((kernels, memory) => {
      const out = kernels.allocate(columns * rows * 4);
      kernels.computeColourCells(memory.put(rgba), width, cellSize, columns, rows, out);
      return memory.view(Uint32Array, out, columns * rows).slice();
    });
    const [patchColumns, patchRows] = [columns, rows].map((count) => Math.max(count - CELLS_PER_SIDE + 1, 0));
    const count = patchColumns * patchRows;
    const [bytes, frames] = [acquireBuffer(count * DESCRIPTOR_LENGTH), viewAsFloats(acquireBuffer(count * 12))];
    const values = new Uint32Array(bytes.buffer);
    for (let y = 0, patch = 0; y < patchRows; y++) {
      for (let x = 0; x < patchColumns; x++, patch++) {
        for (let cell = 0; cell < CELLS_PER_SIDE * CELLS_PER_SIDE; cell++)
          values[patch * CELLS_PER_SIDE * CELLS_PER_SIDE + cell] = cells[(y + (cell >> 2)) * columns + x + (cell & 3)];
        frames[patch * 3] = ((x + CELLS_PER_SIDE / 2) * cellSize) / width;
        frames[patch * 3 + 1] = ((y + CELLS_PER_SIDE / 2) * cellSize) / height;
        frames[patch * 3 + 2] = (CELLS_PER_SIDE * cellSize) / width;
      }
    }
    return { count, depth: DESCRIPTOR_LENGTH, values: bytes, frames };
  },
};
