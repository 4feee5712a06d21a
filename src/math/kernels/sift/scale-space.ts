// The Gaussian scale space: layer i of every octave has a blur of sigma 2^(i / layers), in that octave's samples.
import { blurPlane } from './blur';
import { upsampleAndBlurGrey } from './doubling-filter';
import { Plane } from './plane';
import { upsampleGrey, upsamplePlane, downsamplePlane } from './resample';

/** No keypoint lies nearer than this to the edge of its octave. */
export const BORDER = 5;
/** The camera is assumed to blur by half a pixel, which is one sample of the doubled image. */
const INPUT_SIGMA: f32 = 1;
/** Neighbouring octaves reflect their borders at slightly different positions, which would show in smaller planes. */
const MIN_UPSAMPLED_SIDE = 200;

export class Octave {
  next: Octave | null = null;

  constructor(
    readonly planes: Plane[],
    readonly sigma: f32,
    readonly layers: i32,
    /** The distance between this octave's samples, in samples of the doubled image. */
    readonly spacing: f32,
  ) {}

  getSigma(layer: f32): f32 {
    return this.sigma * Mathf.pow(2, layer / f32(this.layers));
  }

  addBlurredLayer(): void {
    const last = this.planes.length - 1;
    this.planes.push(
      blurPlane(this.planes[last], computeIncrementalSigma(this.getSigma(f32(last)), this.getSigma(f32(last + 1)))),
    );
  }
}

function computeIncrementalSigma(fromSigma: f32, toSigma: f32): f32 {
  return sqrt(max<f32>(toSigma * toSigma - fromSigma * fromSigma, 0.01));
}

/** Completes an octave from its first `planes`. */
function buildOctave(planes: Plane[], sigma: f32, layers: i32, spacing: f32): Octave | null {
  const base = planes[0];
  const side = min(base.width, base.height);
  if (side <= 2 * BORDER) return null;
  const octave = new Octave(planes, sigma, layers, spacing);
  while (planes.length <= layers) octave.addBlurredLayer();
  const next = buildOctave([downsamplePlane(planes[layers])], sigma, layers, spacing * 2);
  octave.next = next;

  // The two widest blurs are already in the next octave, and upsampling them costs far less than blurring again.
  for (let layer = 1; layer <= 2; layer++) {
    if (next && side >= MIN_UPSAMPLED_SIDE) planes.push(upsamplePlane(next.planes[layer], base.width, base.height));
    else octave.addBlurredLayer();
  }
  return octave;
}

/** Returns the finest octave, with `layers` + 3 planes, or null for an image too small to hold a keypoint. */
export function buildScaleSpace(
  grey: usize,
  width: i32,
  height: i32,
  sigma: f32,
  layers: i32,
  isFast: bool,
): Octave | null {
  const planes: Plane[] = [];
  if (isFast) {
    for (let layer = 0; layer <= layers; layer++) {
      const layerSigma = sigma * Mathf.pow(2, f32(layer) / f32(layers));
      planes.push(upsampleAndBlurGrey(grey, width, height, computeIncrementalSigma(INPUT_SIGMA, layerSigma)));
    }
  } else planes.push(blurPlane(upsampleGrey(grey, width, height), computeIncrementalSigma(INPUT_SIGMA, sigma)));
  return buildOctave(planes, sigma, layers, 1);
}
