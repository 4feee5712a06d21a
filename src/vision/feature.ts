import type { z } from 'zod';
import type { Descriptors } from './descriptors.ts';
import type { RgbaImage } from './image.ts';

/** A feature of the whole image. Its schema has a literal `kind`, and a default, title and help for each setting. */
export interface GlobalFeature<Schema extends z.ZodObject> {
  readonly settings: Schema;
  /** The result has the same length for all images, and no NaN. */
  extract(image: RgbaImage, settings: z.output<Schema>): Float32Array;
}

/** A feature of patches. An encoding turns its descriptors into one vector. */
export interface LocalFeature<Schema extends z.ZodObject> {
  readonly settings: Schema;
  describe(image: RgbaImage, settings: z.output<Schema>): Descriptors;
  /** Whether `sample`, drawn from the training images, shows that the feature carries no information. */
  isUninformative?(sample: Descriptors): boolean;
}
