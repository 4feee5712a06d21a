/**
 * A soft histogram of the foreground's colours in an opponent space (van de Sande, Gevers and Snoek 2010). Chroma is
 * relative to lightness, so that dark brown and navy differ from black, and a fold keeps its colour.
 *
 *   (a, b) = (R - G, (R + G) / 2 - B) / (chroma + 15 + 0.3 lightness)
 */
import { z } from 'zod';
import { sum } from '../../math/arrays.ts';
import type { GlobalFeature } from '../feature.ts';
import { listOutlineCells } from './cells.ts';
import { type ForegroundMask, getForegroundMask } from './foreground-mask.ts';
import { computeHistogram, normaliseHellinger } from './histogram.ts';
import { versionSetting } from './version.ts';

const LIGHTNESS_BINS = 6;
const CHROMA_BINS = 9;
const BIN_COUNT = LIGHTNESS_BINS * CHROMA_BINS * CHROMA_BINS;
/** Cells at this fraction of the maximum depth have full weight. The outline, straps and shadow have little. */
const FULL_WEIGHT_DEPTH_FRACTION = 0.5;
const MIN_FULL_WEIGHT_DEPTH = 2;
const VERSION_1_FULL_WEIGHT_DEPTH = 5;
/** In cells, at the edges of the photo. */
const SURROUND_WIDTH = 3;
/** The weight that is left to a colour of the surround, so that an object that fills the photo keeps its colour. */
const MIN_SURROUND_WEIGHT = 0.15;
const MIN_SKIN_WEIGHT = 0.15;

/**
 * Skin, and the tan of linings, insoles and wooden heels, accompany objects of every colour, so their bins have less
 * weight. An object that is tan throughout stays tan after normalisation.
 */
const BIN_WEIGHTS = Float32Array.from({ length: BIN_COUNT }, (_, bin) => {
  const level = Math.floor(bin / CHROMA_BINS ** 2) / (LIGHTNESS_BINS - 1);
  const lightness = 255 * ((level + 0.2) / 1.2) ** 2;
  const a = (Math.floor(bin / CHROMA_BINS) % CHROMA_BINS) / (CHROMA_BINS - 1);
  const b = (bin % CHROMA_BINS) / (CHROMA_BINS - 1);
  const skinDistance = Math.hypot((lightness - 165) / 60, (a - 0.61) / 0.1, (b - 0.66) / 0.1);
  return 1 - (1 - MIN_SKIN_WEIGHT) * Math.exp(-(skinDistance ** 2) / 2);
});

function countColours(foreground: ForegroundMask, depths: Uint8Array, fullWeightDepth: number): Float32Array {
  return computeHistogram(foreground, depths, BIN_COUNT, (kernels, planes, depth, out) =>
    kernels.accumulateColours(planes, depth, depths.length, fullWeightDepth, LIGHTNESS_BINS, CHROMA_BINS, out),
  );
}

/**
 * A floor or a street cannot be masked, but it shows at the edges of the photo. Subtracts from each colour's fraction
 * of `histogram` the fraction of the edges that it covers, in place.
 */
function subtractSurround(histogram: Float32Array, foreground: ForegroundMask): void {
  const surround = new Uint8Array(foreground.depth.length);
  let edgeCellCount = 0;
  for (let inset = 0; inset < SURROUND_WIDTH; inset++) {
    const outline = listOutlineCells(foreground, foreground.frame, inset);
    for (const cell of outline) surround[cell] = foreground.depth[cell];
    edgeCellCount += outline.length;
  }
  const surroundCounts = countColours(foreground, surround, 1);
  const scale = sum(histogram) / edgeCellCount;
  for (let bin = 0; bin < BIN_COUNT; bin++)
    histogram[bin] = Math.max(MIN_SURROUND_WEIGHT * histogram[bin], histogram[bin] - scale * surroundCounts[bin]);
}

const settings = z
  .object({ kind: z.literal('colour'), version: versionSetting })
  .meta({ title: 'Colour', description: 'The colours of the object, without its background.' });

export const colour: GlobalFeature<typeof settings> = {
  settings,
  extract(image, { version }) {
    const foreground = getForegroundMask(image, version);
    const { depth, maxDepth } = foreground;
    if (version === 1) return normaliseHellinger(countColours(foreground, depth, VERSION_1_FULL_WEIGHT_DEPTH));
    const fullWeightDepth = Math.max(MIN_FULL_WEIGHT_DEPTH, FULL_WEIGHT_DEPTH_FRACTION * maxDepth);
    const histogram = countColours(foreground, depth, fullWeightDepth);
    subtractSurround(histogram, foreground);
    for (let bin = 0; bin < BIN_COUNT; bin++) histogram[bin] *= BIN_WEIGHTS[bin];
    return normaliseHellinger(histogram);
  },
};
