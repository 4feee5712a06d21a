/**
 * Histograms of oriented gradients (Dalal and Triggs 2005) over the foreground's bounding box, with its silhouette and
 * aspect ratio. The box makes the feature invariant to the object's position and size.
 */
import { z } from 'zod';
import type { GlobalFeature } from '../feature.ts';
import { type Box, computeBoundingBox } from './cells.ts';
import { type ForegroundMask, getForegroundMask } from './foreground-mask.ts';
import { computeHistogram, normaliseHellinger } from './histogram.ts';
import { versionSetting } from './version.ts';

const GRID_SIZE = 6;
const GRID_AREA = GRID_SIZE * GRID_SIZE;
const ORIENTATIONS = 8;
const MARGIN = 2;

/** Ignores cells of depth 1, such as specks and thin lines. The box excludes the grid's border cells. */
function computeObjectBox(foreground: ForegroundMask): Box {
  const { depth, columns, rows } = foreground;
  const gridBox = { left: 0, right: columns, top: 0, bottom: rows };
  const { left, right, top, bottom } = computeBoundingBox(foreground, depth, 2) ?? gridBox;
  return {
    left: Math.max(1, left - MARGIN),
    right: Math.min(columns - 2, right + MARGIN),
    top: Math.max(1, top - MARGIN),
    bottom: Math.min(rows - 2, bottom + MARGIN),
  };
}

const settings = z
  .object({ kind: z.literal('shape'), version: versionSetting })
  .meta({ title: 'Shape', description: 'Its outline, its proportions and the run of its edges.' });

export const shape: GlobalFeature<typeof settings> = {
  settings,
  extract(image, { version }) {
    const foreground = getForegroundMask(image, version);
    const { left, right, top, bottom } = computeObjectBox(foreground);
    const length = (ORIENTATIONS + 1) * GRID_AREA + 1;
    const vector = computeHistogram(foreground, foreground.depth, length, (kernels, planes, depth, out) =>
      kernels.accumulateGradients(
        planes,
        depth,
        foreground.columns,
        left,
        right,
        top,
        bottom,
        ORIENTATIONS,
        GRID_SIZE,
        out,
      ),
    );
    normaliseHellinger(vector.subarray(0, ORIENTATIONS * GRID_AREA));
    normaliseHellinger(vector.subarray(ORIENTATIONS * GRID_AREA, -1), 0.5);
    vector[vector.length - 1] = 0.15 * Math.log((right - left) / (bottom - top));
    return vector;
  },
};
