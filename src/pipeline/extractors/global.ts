// Extractors of the whole image, which need no fit.
import { z } from 'zod';
import type { Row } from '../../math/vectors.ts';
import { computeFingerprint } from '../../vision/fingerprint.ts';
import type { RgbaImage } from '../../vision/image.ts';
import type { Extractor } from './extractor.ts';

export function createGlobalExtractor<Schema extends z.ZodObject>(feature: {
  readonly settings: Schema;
  extract(image: RgbaImage, settings: z.output<Schema>): Row;
}): Extractor<Schema, undefined> {
  return {
    settings: feature.settings,
    input: 'image',
    load: (settings) =>
      Promise.resolve({
        transform: (inputs) =>
          Promise.resolve(inputs.map(({ image }) => feature.extract(image as RgbaImage, settings))),
      }),
  };
}

/** Every run extracts it, to find near-duplicates. No recipe lists it. */
export const fingerprint = createGlobalExtractor({
  settings: z.object({ kind: z.literal('fingerprint') }),
  extract: (image) => ({ bytes: computeFingerprint(image), scale: 1 }),
});
