import { z } from 'zod';
import type { Matrix } from '../math/matrix.ts';
import type { Random } from '../math/random.ts';
import type { ByteRow } from '../math/vectors.ts';
import type { Descriptors } from '../vision/descriptors.ts';
import type { FindNearest } from './clustering/nearest-word.ts';

/** Turns an image's descriptors into one vector, through a codebook that is learnt from training images. */
export interface Encoding<Schema extends z.ZodObject, Codebook extends { readonly words: Matrix }> {
  /** Has a literal `kind` and the fields of `createVocabularyFields`. */
  readonly settings: Schema;
  fit(sample: Descriptors, settings: z.output<Schema>, random: Random, findNearest?: FindNearest): Promise<Codebook>;
  /** Prepares the codebook once, for many images. */
  createEncoder(codebook: Codebook, settings: z.output<Schema>): (descriptors: Descriptors) => Float32Array | ByteRow;
  /** Each descriptor's nearest word. */
  assignWords(codebook: Codebook, descriptors: Descriptors): Int32Array;
}

/** The settings of a vocabulary's size and training sample. */
export function createVocabularyFields(defaults: { words: number; maxWords: number; images: number }) {
  return {
    words: z
      .int()
      .min(2)
      .max(defaults.maxWords)
      .default(defaults.words)
      .meta({ title: 'Vocabulary size', description: 'How many visual words k-means finds.' }),
    images: z.int().min(1).max(20_000).default(defaults.images).meta({
      title: 'Images sampled',
      description: 'The vocabulary is learnt from at most this many training images, drawn at random.',
    }),
    perImage: z
      .int()
      .min(1)
      .max(100_000)
      .default(400)
      .meta({ title: 'Descriptors an image', description: 'At most this many are drawn from each of those images.' }),
    sampleSize: z.int().min(100).max(1_000_000).default(100_000).meta({
      title: 'Descriptors clustered',
      description: 'k-means sees at most this many of those drawn, chosen at random.',
    }),
  };
}
