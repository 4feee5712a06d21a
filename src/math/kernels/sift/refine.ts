// Locates an extremum between samples by fitting a quadratic to the difference of Gaussians D (Lowe 2004, section 4).
//
//   offset = -H^-1 gradient      contrast = |D + gradient . offset / 2|      edge if trace^2 / det >= (r + 1)^2 / r
import { Sample } from './extrema';
import { BORDER, Octave } from './scale-space';

const MAX_ITERATIONS = 5;

export class Keypoint {
  constructor(
    readonly octave: Octave,
    /** The nearest sample. */
    readonly sample: Sample,
    /** The position and sigma, in the octave's samples. */
    readonly x: f32,
    readonly y: f32,
    readonly scale: f32,
    readonly contrast: f32,
  ) {}
}

function loadDifference(octave: Octave, sample: Sample, dx: i32, dy: i32, ds: i32): f32 {
  const lower = octave.planes[sample.layer + ds];
  const upper = octave.planes[sample.layer + ds + 1];
  const offset = (sample.y + dy) * lower.stride + (sample.x + dx) * 2;
  return f32(i32(load<i16>(upper.start + offset)) - i32(load<i16>(lower.start + offset)));
}

function computeFirstDerivative(octave: Octave, sample: Sample, x: i32, y: i32, s: i32): f32 {
  return (loadDifference(octave, sample, x, y, s) - loadDifference(octave, sample, -x, -y, -s)) / 2;
}

function computeSecondDerivative(octave: Octave, sample: Sample, x: i32, y: i32, s: i32): f32 {
  return (
    loadDifference(octave, sample, x, y, s) +
    loadDifference(octave, sample, -x, -y, -s) -
    2 * loadDifference(octave, sample, 0, 0, 0)
  );
}

function isInside(octave: Octave, x: f32, y: f32, layer: f32): bool {
  const plane = octave.planes[0];
  const isOnPlane = min(x, y) >= f32(BORDER) && x < f32(plane.width - BORDER) && y < f32(plane.height - BORDER);
  return isOnPlane && layer >= 1 && layer <= f32(octave.layers);
}

/** Moves `sample` to the one nearest the extremum. Returns null below `minContrast`, on an edge or on divergence. */
export function refineExtremum(octave: Octave, sample: Sample, minContrast: f32, edgeRatio: f32): Keypoint | null {
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    const gx = computeFirstDerivative(octave, sample, 1, 0, 0);
    const gy = computeFirstDerivative(octave, sample, 0, 1, 0);
    const gs = computeFirstDerivative(octave, sample, 0, 0, 1);
    const xx = computeSecondDerivative(octave, sample, 1, 0, 0);
    const yy = computeSecondDerivative(octave, sample, 0, 1, 0);
    const ss = computeSecondDerivative(octave, sample, 0, 0, 1);
    const xy =
      (computeSecondDerivative(octave, sample, 1, 1, 0) - computeSecondDerivative(octave, sample, 1, -1, 0)) / 4;
    const xs =
      (computeSecondDerivative(octave, sample, 1, 0, 1) - computeSecondDerivative(octave, sample, 1, 0, -1)) / 4;
    const ys =
      (computeSecondDerivative(octave, sample, 0, 1, 1) - computeSecondDerivative(octave, sample, 0, 1, -1)) / 4;

    // The inverse of the symmetric Hessian, by its cofactors.
    const cxx = yy * ss - ys * ys;
    const cyy = xx * ss - xs * xs;
    const css = xx * yy - xy * xy;
    const cxy = xs * ys - xy * ss;
    const cxs = xy * ys - xs * yy;
    const cys = xy * xs - xx * ys;
    const determinant = xx * cxx + xy * cxy + xs * cxs;
    if (determinant == 0) return null;
    const dx = -(cxx * gx + cxy * gy + cxs * gs) / determinant;
    const dy = -(cxy * gx + cyy * gy + cys * gs) / determinant;
    const ds = -(cxs * gx + cys * gy + css * gs) / determinant;
    const x = f32(sample.x) + dx;
    const y = f32(sample.y) + dy;
    const layer = f32(sample.layer) + ds;

    if (max(abs(dx), max(abs(dy), abs(ds))) < 0.5) {
      const contrast = abs(loadDifference(octave, sample, 0, 0, 0) + (gx * dx + gy * dy + gs * ds) / 2);
      const isEdge = (xx + yy) * (xx + yy) * edgeRatio >= (edgeRatio + 1) * (edgeRatio + 1) * css;
      return contrast < minContrast || isEdge
        ? null
        : new Keypoint(octave, sample, x, y, octave.getSigma(layer), contrast);
    }
    if (!isInside(octave, nearest(x), nearest(y), nearest(layer))) return null;
    sample.x = i32(nearest(x));
    sample.y = i32(nearest(y));
    sample.layer = i32(nearest(layer));
  }
  return null;
}
