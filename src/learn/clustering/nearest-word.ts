/**
 * Nearest visual word, as one integer matrix product.
 *
 *   argmin |x - c|^2 = argmax h.s + (sum(c) - |c|^2) / 4,  where x = 2 h + 1/2 and c = s + m
 *
 * h is the descriptor halved to seven bits, and s the word as signed bytes. The centre m shifts all of a descriptor's
 * scores equally. It is the words' mean, where that fits, because shorter columns multiply faster.
 */
import { clamp } from 'es-toolkit';
import { roundUp } from '../../math/arrays.ts';
import type { Matrix } from '../../math/matrix.ts';
import { withKernels } from '../../math/simd.ts';
import type { Descriptors } from '../../vision/descriptors.ts';

/** Squared distance for each unit of the product above. */
export const DISTANCE_PER_SCORE = 4;
/** Low enough that a padding column never has the best score. */
const PADDING_OFFSET = -(2 ** 30);

/** Signed byte columns as the kernels read them, padded to a multiple of eight. */
export interface PackedColumns {
  readonly columns: number;
  readonly packed: Int8Array;
  readonly offsets: Int32Array;
}

export function packColumns(values: Int8Array, depth: number, offsets: ArrayLike<number>): PackedColumns {
  const columns = roundUp(offsets.length, 8);
  const padded = new Int32Array(columns).fill(PADDING_OFFSET);
  padded.set(offsets);
  return withKernels((kernels, memory) => {
    const packed = kernels.allocateZeros(columns * depth);
    kernels.packColumns(memory.put(values), offsets.length, depth, packed);
    return { columns, packed: memory.view(Int8Array, packed, columns * depth).slice(), offsets: padded };
  });
}

function computeCentre(words: Uint8ClampedArray, depth: number): Int32Array {
  return new Int32Array(depth).map((_, dimension) => {
    let [total, min, max] = [0, 255, 0];
    for (let index = dimension; index < words.length; index += depth) {
      total += words[index];
      min = Math.min(min, words[index]);
      max = Math.max(max, words[index]);
    }
    return clamp(Math.round((total * depth) / words.length), max - 127, min + 128);
  });
}

/** `words` is words x depth, on the descriptors' scale of 0 to 255. */
export function packWords(words: Matrix): PackedColumns {
  const rounded = new Uint8ClampedArray(words.data);
  const centre = computeCentre(rounded, words.cols);
  const signed = new Int8Array(rounded.length);
  const offsets = new Float64Array(words.rows);
  for (let word = 0, index = 0; word < words.rows; word++) {
    for (let dimension = 0; dimension < words.cols; dimension++, index++) {
      signed[index] = rounded[index] - centre[dimension];
      offsets[word] += (rounded[index] * (1 - rounded[index])) / DISTANCE_PER_SCORE;
    }
  }
  return packColumns(signed, words.cols, offsets);
}

export type Points = Omit<Descriptors, 'frames'>;
/** `findNearestWords`, or an equivalent that is distributed over workers. */
export type FindNearest = (points: Points, words: PackedColumns) => Int32Array | Promise<Int32Array>;

export function findNearestWords(
  { values, count, depth }: Points,
  { columns, packed, offsets }: PackedColumns,
): Int32Array {
  return withKernels((kernels, memory) => {
    const nearest = kernels.allocate(count * 4);
    kernels.findNearestWords(
      memory.put(values),
      count,
      depth,
      memory.put(packed),
      columns,
      memory.put(offsets),
      nearest,
    );
    return memory.view(Int32Array, nearest, count).slice();
  });
}
