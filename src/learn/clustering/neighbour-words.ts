// A nearest-word search that is restricted to the neighbours of each point's previous word.
import { roundUp } from '../../math/arrays.ts';
import type { Matrix } from '../../math/matrix.ts';
import { withKernels } from '../../math/simd.ts';
import type { PackedColumns, Points } from './nearest-word.ts';

/** Times the square root of the word count. More lower the mean squared distance by under 0.2%. */
const NEIGHBOURS_PER_ROOT = 1.5;

export interface NeighbourWords {
  readonly wordCount: number;
  readonly neighbourCount: number;
  /** wordCount x neighbourCount, nearest first. A word counts as its own neighbour. */
  readonly indices: Int32Array;
}

export function findNeighbourWords(words: Matrix, { columns, packed, offsets }: PackedColumns): NeighbourWords {
  const neighbourCount = Math.min(roundUp(NEIGHBOURS_PER_ROOT * Math.sqrt(words.rows), 8), columns);
  return withKernels((kernels, memory) => {
    const indices = kernels.allocate(words.rows * neighbourCount * 4);
    const rows = [memory.put(new Uint8ClampedArray(words.data)), words.rows, words.cols] as const;
    kernels.findNeighbourWords(...rows, memory.put(packed), columns, memory.put(offsets), neighbourCount, indices);
    const length = words.rows * neighbourCount;
    return { wordCount: words.rows, neighbourCount, indices: memory.view(Int32Array, indices, length).slice() };
  });
}

/** Returns each point's nearest word among the neighbours of its word in `previous`. */
export function reassignPoints(
  { values, count, depth }: Points,
  previous: Int32Array,
  { packed, offsets }: PackedColumns,
  { wordCount, neighbourCount, indices }: NeighbourWords,
): Int32Array {
  return withKernels((kernels, memory) => {
    const nearest = memory.put(previous);
    const words = [memory.put(packed), memory.put(offsets), wordCount] as const;
    kernels.reassignPoints(memory.put(values), count, depth, ...words, neighbourCount, memory.put(indices), nearest);
    return memory.view(Int32Array, nearest, count).slice();
  });
}
