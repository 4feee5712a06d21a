// What can be shown of an image without a model: its colours and its keypoints.
import { findIndices, takeElements, sum } from '../../math/arrays.ts';
import { hsv } from '../../vision/hsv.ts';
import { keypointSift } from '../../vision/keypoint-sift.ts';
import type { RgbaImage } from '../../vision/image.ts';
import type { FeatureSettings } from '../extractors/registry.ts';

const MAX_COLOURS = 32;

/** Hue, saturation and value are the centre of a bin, from 0 to 1. */
export interface ColourBin {
  readonly hue: number;
  readonly saturation: number;
  readonly value: number;
  readonly fraction: number;
}

export interface Inspection {
  readonly width: number;
  readonly height: number;
  /** The largest bins: greys from dark to light, then by hue. */
  readonly colours: readonly ColourBin[];
  /** As the frames of `Descriptors`. */
  readonly keypoints: Float32Array;
}

function summariseColours(histogram: Float32Array, bins: number): ColourBin[] {
  const getBinCentre = (bin: number) => ((Math.floor(bin) % bins) + 0.5) / bins;
  // The eye sees no hue in the palest bins or the darkest, so those are shown together as greys.
  const getDisplayCell = (cell: number) => (cell % bins ** 2 < bins || cell % bins === 0 ? cell % bins : cell);
  return [...Map.groupBy(findIndices(histogram, Boolean), getDisplayCell)]
    .map(([cell, cells]) => ({ cell, fraction: sum(takeElements(histogram, cells)) }))
    .sort((a, b) => b.fraction - a.fraction)
    .slice(0, MAX_COLOURS)
    .sort((a, b) => a.cell - b.cell)
    .map(({ cell, fraction }) => ({
      hue: getBinCentre(cell / bins ** 2),
      saturation: cell < bins ? 0 : getBinCentre(cell / bins),
      value: getBinCentre(cell),
      fraction,
    }));
}

/** Uses the settings of `features` for the same extractors, where it has them. */
export function inspectImage(image: RgbaImage, features: readonly FeatureSettings[]): Inspection {
  const colour = features.find((feature) => feature.kind === 'hsv') ?? hsv.settings.parse({ kind: 'hsv' });
  const sift =
    features.find((feature) => feature.kind === 'keypoint-sift') ??
    keypointSift.settings.parse({ kind: 'keypoint-sift' });
  return {
    width: image.width,
    height: image.height,
    colours: summariseColours(hsv.extract({ ...image, storedGrey: false }, colour), colour.bins),
    keypoints: keypointSift.describe(image, sift).frames,
  };
}
