/**
 * The foreground's texture. Local ternary patterns (Tan and Triggs 2010) at three radii capture quilting, weave and
 * pleats: each of four neighbours is darker, similar or lighter. Two histograms of roughness against lightness capture
 * gloss and glitter.
 */
import { z } from 'zod';
import type { GlobalFeature } from '../feature.ts';
import { getForegroundMask } from './foreground-mask.ts';
import { computeHistogram, normaliseHellinger } from './histogram.ts';
import { versionSetting } from './version.ts';

const RADII = [1, 2, 4];
const PATTERN_COUNT = 3 ** 4;
const BIN_COUNT = 6;
/** At a smaller depth, the outline dominates the roughness. */
const MIN_SURFACE_DEPTH = 3;

const settings = z
  .object({ kind: z.literal('texture'), version: versionSetting })
  .meta({ title: 'Texture', description: 'The grain, sheen and small patterns of its surface.' });

export const texture: GlobalFeature<typeof settings> = {
  settings,
  extract(image, { version }) {
    const foreground = getForegroundMask(image, version);
    const { columns, rows } = foreground;
    const roughnessStart = RADII.length * PATTERN_COUNT;
    const binCount = roughnessStart + 2 * BIN_COUNT * BIN_COUNT;
    const vector = computeHistogram(foreground, foreground.depth, binCount, (kernels, planes, depth, out) => {
      for (const [index, radius] of RADII.entries())
        kernels.countTernaryPatterns(planes, depth, columns, rows, radius, out + index * PATTERN_COUNT * 4);
      kernels.accumulateRoughness(
        planes,
        depth,
        columns * rows,
        MIN_SURFACE_DEPTH,
        BIN_COUNT,
        out + roughnessStart * 4,
      );
    });
    for (const index of RADII.keys())
      normaliseHellinger(vector.subarray(index * PATTERN_COUNT, (index + 1) * PATTERN_COUNT), 0.5);
    normaliseHellinger(vector.subarray(roughnessStart, -BIN_COUNT * BIN_COUNT), 0.35);
    normaliseHellinger(vector.subarray(-BIN_COUNT * BIN_COUNT), 0.35);
    return vector;
  },
};
