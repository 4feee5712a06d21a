// Extractors that describe an image's patches, and encode the descriptors with a codebook.
import type { z } from 'zod';
import type { Encoding } from '../../learn/encoding.ts';
import { fisher } from '../../learn/encodings/fisher.ts';
import { histogram, scaleCounts } from '../../learn/encodings/histogram.ts';
import { releaseBuffer } from '../../math/buffer-pool.ts';
import { type Matrix, stackRows } from '../../math/matrix.ts';
import { createRandom } from '../../math/random.ts';
import type { LocalFeature } from '../../vision/feature.ts';
import type { RgbaImage } from '../../vision/image.ts';
import { createSettingsUnion, findByKind } from '../settings-union.ts';
import { type Extractor, type ExtractorInput, poolRows, sumRows } from './extractor.ts';

const ENCODINGS = [histogram, fisher];
const SIFT_DEPTH = 128;

const encodingSettings = createSettingsUnion(ENCODINGS).prefault({ kind: 'histogram' }).meta({
  title: 'Encoding',
  description: 'How a picture’s patches become one vector.',
});
type LocalSettings = { kind: string; encoding: z.output<typeof encodingSettings> };

export interface Codebook {
  readonly words: Matrix;
}

export function getEncoding({ encoding }: LocalSettings): Encoding<z.ZodObject, Codebook> {
  return findByKind(ENCODINGS, encoding.kind);
}

/** Equal for settings that give the same descriptors. */
export function getDescriptorKey(settings: LocalSettings): string {
  return JSON.stringify({ ...settings, encoding: undefined });
}

/** The codebook in `encoding.vocabulary`, which replaces fitting. */
export function getImportedCodebook({ kind, encoding }: LocalSettings): Codebook | undefined {
  if (encoding.kind !== 'histogram' || !encoding.vocabulary) return undefined;
  if (kind.endsWith('sift') && encoding.vocabulary.every(({ length }) => length === SIFT_DEPTH))
    return { words: stackRows(encoding.vocabulary) };
  throw new Error(
    `An imported vocabulary suits SIFT features only, with ${SIFT_DEPTH} numbers a word. Remove it in the settings.`,
  );
}

export function createLocalExtractor<Shape extends z.ZodRawShape>(
  feature: LocalFeature<z.ZodObject<Shape>>,
): Extractor<z.ZodObject<Shape & { encoding: typeof encodingSettings }>, Codebook>;
export function createLocalExtractor(feature: LocalFeature<z.ZodObject>): Extractor<z.ZodObject, Codebook> {
  return {
    settings: feature.settings.extend({ encoding: encodingSettings }).meta({ ...feature.settings.meta() }),
    input: 'image',
    describe: (image, settings) => feature.describe(image, settings),

    async fit(settings: LocalSettings, { descriptors, seed, findNearest }) {
      if (!descriptors || feature.isUninformative?.(descriptors)) return undefined;
      return getEncoding(settings).fit(descriptors, settings.encoding, createRandom(seed, 2), findNearest);
    },

    load(settings: LocalSettings, codebook) {
      const encode = getEncoding(settings).createEncoder(codebook, settings.encoding);
      const descriptorKey = getDescriptorKey(settings);
      function transformInput({ image, descriptors }: ExtractorInput) {
        if (descriptors?.[descriptorKey]) return encode(descriptors[descriptorKey]);
        const described = feature.describe(image as RgbaImage, settings);
        const row = encode(described);
        [described.values, described.frames].forEach(releaseBuffer);
        return row;
      }
      return Promise.resolve({ transform: (inputs) => Promise.resolve(inputs.map(transformInput)) });
    },

    // A histogram is cached as raw counts. A record's counts are summed, so they are still counts.
    assemble(rowsByRecord, { encoding }: LocalSettings) {
      if (encoding.kind !== 'histogram') return poolRows(rowsByRecord);
      return poolRows((rowsByRecord as Float32Array[][]).map((rows) => [scaleCounts(sumRows(rows), encoding.scaling)]));
    },
    getCacheSettings: (settings: LocalSettings) => ({
      ...settings,
      encoding: { ...settings.encoding, scaling: undefined },
    }),
  };
}
