import { fitNoveltyDetector, type NoveltyDetector } from '../../learn/novelty.ts';
import { createRandom } from '../../math/random.ts';
import type { Features } from '../../math/vectors.ts';

/** Above 1, so that the colour histogram adds few typical images to those that the other features flag. */
const COLOUR_THRESHOLD_FACTOR = 1.25;

/**
 * The colour histogram, at `colourIndex` or -1, notices a colour that no example has. But a catalogue has many rare
 * colours, which would raise a shared threshold until landscapes pass it, so the histogram is calibrated separately.
 */
export function fitFillNoveltyDetector(
  features: Features,
  colourIndex: number,
  groups: Int32Array,
  seed: number,
): NoveltyDetector | undefined {
  const fitDetector = (selected: Features) => fitNoveltyDetector(selected, groups, createRandom(seed));
  if (colourIndex < 0 || features.length === 1) return fitDetector(features);
  const detector = fitDetector(features.toSpliced(colourIndex, 1));
  const colourDetector = fitDetector([features[colourIndex]]);
  if (!detector || !colourDetector) return undefined;
  // A wider range of residuals is equivalent to a higher threshold.
  const [colour] = colourDetector.features;
  const scale = Math.max(1, (COLOUR_THRESHOLD_FACTOR * colourDetector.threshold) / detector.threshold);
  const unrelated = colour.typical + scale * (colour.unrelated - colour.typical);
  return { ...detector, features: detector.features.toSpliced(colourIndex, 0, { ...colour, unrelated }) };
}
