// Every image's vectors stay in memory during a run, so a large dataset gets shorter ones.
import { computeFisherWidth } from '../../learn/encodings/fisher.ts';
import { argMax, sum } from '../../math/arrays.ts';
import type { FeatureSettings } from '../extractors/registry.ts';

const TARGET_BYTES = 960e6;
/** Below this, accuracy would lose more than memory gains. */
const MIN_BYTES_PER_IMAGE = 10_240;
const MAX_BYTES = 2.5e9;
const MIN_WORD_COUNT = 16;

/** Only local features count: the others are short. */
function computeVectorBytes(settings: FeatureSettings): number {
  if (!('encoding' in settings)) return 0;
  const { encoding } = settings;
  return encoding.kind === 'fisher'
    ? computeFisherWidth(encoding)
    : (4 * encoding.words * (4 ** encoding.levels - 1)) / 3;
}

function shortenVector(settings: FeatureSettings): FeatureSettings | undefined {
  if (!('encoding' in settings) || settings.encoding.kind !== 'fisher') return undefined;
  const { encoding } = settings;
  const withHalfTheWords = { ...settings, encoding: { ...encoding, words: Math.ceil(encoding.words / 2) } };
  if (encoding.regions === 'bands-and-quarters') return { ...settings, encoding: { ...encoding, regions: 'bands' } };
  if (encoding.words > 64) return withHalfTheWords;
  if (encoding.regions === 'bands') return { ...settings, encoding: { ...encoding, regions: 'whole' } };
  return encoding.words > MIN_WORD_COUNT ? withHalfTheWords : undefined;
}

/** Shortens the longest Fisher vectors until all fit. Returns `features` itself if they need no change. */
export function fitVectorBudget(features: readonly FeatureSettings[], imageCount: number): readonly FeatureSettings[] {
  const bytesPerImage = sum(features.map(computeVectorBytes));
  if (bytesPerImage <= Math.max(TARGET_BYTES / imageCount, MIN_BYTES_PER_IMAGE)) return features;
  const longestIndex = argMax(features.map((settings) => (shortenVector(settings) ? computeVectorBytes(settings) : 0)));
  const shortened = shortenVector(features[longestIndex]);
  if (shortened) return fitVectorBudget(features.with(longestIndex, shortened), imageCount);
  if (bytesPerImage * imageCount <= MAX_BYTES) return features;
  throw new Error(
    `These histograms would take ${((bytesPerImage * imageCount) / 1e9).toFixed(1)} GB for this many images, past the limit of ${MAX_BYTES / 1e9} GB. Use fewer words or pyramid levels.`,
  );
}
