/**
 * The bag of visual words (Csurka et al. 2004): each descriptor counts for its nearest word. With more levels it is
 * the spatial pyramid (Lazebnik, Schmid and Ponce 2006), where level l of L has 2^l x 2^l cells and
 *
 *   weight = 2^(max(l, 1) - L)
 */
import { z } from 'zod';
import { dotFloats, sum } from '../../math/arrays.ts';
import type { Matrix } from '../../math/matrix.ts';
import { createVocabularyFields, type Encoding } from '../encoding.ts';
import { fitKMeans } from '../clustering/k-means.ts';
import { findNearestWords, packWords } from '../clustering/nearest-word.ts';
import { getCellIndex } from './regions.ts';

const settings = z
  .object({
    kind: z.literal('histogram'),
    ...createVocabularyFields({ words: 200, maxWords: 10_000, images: 2000 }),
    levels: z.int().min(1).max(4).default(1).meta({
      title: 'Pyramid levels',
      description: '1 counts over the whole image; 2 adds its quarters; 3 adds its sixteenths.',
    }),
    scaling: z.enum(['none', 'l1', 'l2', 'square-root']).default('l2').meta({
      title: 'Scaling',
      description: 'Raw counts, shares that sum to 1 (l1), unit length (l2), or the roots of the shares.',
    }),
    /** An imported vocabulary, one row per word, which replaces k-means. */
    vocabulary: z.array(z.array(z.number())).min(2).optional(),
  })
  .meta({ title: 'Word histogram', description: 'Counts how often each visual word occurs.' });
type Settings = z.output<typeof settings>;

function countWords(nearest: Int32Array, frames: Float32Array, wordCount: number, levels: number): Float32Array {
  const counts = new Float32Array((wordCount * (4 ** levels - 1)) / 3);
  for (let level = 0, firstCell = 0; level < levels; firstCell += 4 ** level++) {
    const gridSize = 1 << level;
    const weight = 2 ** (Math.max(level, 1) - levels);
    for (let index = 0; index < nearest.length; index++) {
      const cell = level && firstCell + getCellIndex(frames[index * 3], frames[index * 3 + 1], gridSize, gridSize);
      counts[cell * wordCount + nearest[index]] += weight;
    }
  }
  return counts;
}

export const histogram: Encoding<typeof settings, { readonly words: Matrix }> = {
  settings,
  fit: async (sample, { words }, random, findNearest) => ({
    words: await fitKMeans(sample, words, random, findNearest),
  }),
  assignWords: ({ words }, descriptors) => findNearestWords(descriptors, packWords(words)),
  createEncoder({ words }, { levels }) {
    const packed = packWords(words);
    return (descriptors) => countWords(findNearestWords(descriptors, packed), descriptors.frames, words.rows, levels);
  },
};

/** Separate from the counting, so that a change of `scaling` decodes no image. Empty histograms stay empty. */
export function scaleCounts(counts: Float32Array, scaling: Settings['scaling']): Float32Array {
  if (scaling === 'none') return counts;
  const norm = (scaling === 'l2' ? Math.sqrt(dotFloats(counts, counts)) : sum(counts)) || 1;
  return counts.map(scaling === 'square-root' ? (count) => Math.sqrt(count / norm) : (count) => count / norm);
}
