// Converts pixels to sRGB by an ICC profile's curves and matrix (ICC.1:2022, annex F).
// Browsers are not asked to: they convert before scaling down, differ from each other, and never see TIFF or HEIC.
import { clamp } from 'es-toolkit';
import { LRUCache } from 'lru-cache';
import { computeChecksum } from '../../dataset/content-hash.ts';
import { readFourCc, type ColourProfile } from '../../dataset/images/header.ts';

interface ColourTransform {
  /** By channel, the linear value of each of the 256 levels. */
  readonly curves: Float32Array[];
  /** From linear RGB to linear sRGB, by rows. */
  readonly matrix: number[];
}

/** From the profile connection space, which is XYZ under D50. */
const XYZ_TO_SRGB = [
  [3.133856, -1.616867, -0.490615],
  [-0.978768, 1.916142, 0.033454],
  [0.071945, -0.228991, 1.405243],
];
const P3_TO_SRGB = [1.22494, -0.22494, 0, -0.042057, 1.042057, 0, -0.019638, -0.078636, 1.098274];
const IDENTITY = [1, 0, 0, 0, 1, 0, 0, 0, 1];
/** The many sRGB profiles differ by rounding. Within these tolerances the pixels stay exactly as they are. */
const MATRIX_TOLERANCE = 0.01;
const LEVEL_TOLERANCE = 2;
const MAX_LINEAR_INDEX = 16_383;

const decodeSrgb = (value: number) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
const encodeSrgb = (value: number) => (value <= 0.0031308 ? 12.92 * value : 1.055 * value ** (1 / 2.4) - 0.055);
const tabulateCurve = (curve: (value: number) => number) =>
  Float32Array.from({ length: 256 }, (_, level) => curve(level / 255));

/** By checksum. Most images of a dataset share one profile. */
const transforms = new LRUCache<number, { transform?: ColourTransform }>({ max: 32 });
let srgbLevels: Uint8Array | undefined;

/** `undefined` where the pixels need no change, and for a profile that is damaged or has only lookup tables. */
export function getColourTransform(profile: ColourProfile | undefined): ColourTransform | undefined {
  if (!profile) return undefined;
  if (profile === 'display-p3')
    return { curves: Array<Float32Array>(3).fill(tabulateCurve(decodeSrgb)), matrix: P3_TO_SRGB };
  const key = computeChecksum(profile);
  if (!transforms.has(key)) {
    const transform = parseProfile(new DataView(profile.buffer, profile.byteOffset, profile.length));
    transforms.set(key, transform && !isSrgb(transform) ? { transform } : {});
  }
  return transforms.get(key)?.transform;
}

function isSrgb({ curves, matrix }: ColourTransform): boolean {
  return (
    matrix.every((value, index) => Math.abs(value - IDENTITY[index]) <= MATRIX_TOLERANCE) &&
    curves.every((curve) => curve.every((value, level) => Math.abs(255 * encodeSrgb(value) - level) <= LEVEL_TOLERANCE))
  );
}

const readFixed = (view: DataView, offset: number) => view.getInt32(offset) / 65_536;

function parseProfile(view: DataView): ColourTransform | undefined {
  try {
    const offsets = new Map<string, number>();
    for (let index = 0; index < view.getUint32(128); index++)
      offsets.set(readFourCc(view, 132 + 12 * index), view.getUint32(136 + 12 * index));
    // A missing tag is out of range.
    const getOffset = (name: string) => offsets.get(name) ?? view.byteLength;
    const space = readFourCc(view, 16) + readFourCc(view, 20);
    if (space !== 'GRAYXYZ ' && space !== 'RGB XYZ ') return undefined;
    const isGrey = space.startsWith('GRAY');
    const channels = isGrey ? ['k', 'k', 'k'] : ['r', 'g', 'b'];
    const curves = channels.map((channel) => tabulateCurve(readCurve(view, getOffset(`${channel}TRC`))));
    const matrix = isGrey
      ? IDENTITY
      : XYZ_TO_SRGB.flatMap((row) =>
          channels.map((channel) =>
            row.reduce(
              (sum, weight, axis) => sum + weight * readFixed(view, getOffset(`${channel}XYZ`) + 8 + 4 * axis),
              0,
            ),
          ),
        );
    // White must stay white, which also rules out a profile whose primaries were never adapted to D50.
    const keepsWhite = curves.every(
      (curve, row) => Math.abs(curve[255] * (matrix[3 * row] + matrix[3 * row + 1] + matrix[3 * row + 2]) - 1) < 0.02,
    );
    return keepsWhite ? { curves, matrix } : undefined;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** A `curveType` or a `parametricCurveType` (ICC.1:2022, 10.6 and 10.18). */
function readCurve(view: DataView, offset: number): (value: number) => number {
  if (readFourCc(view, offset) === 'para') {
    const type = view.getUint16(offset + 8);
    const [gamma, a = 1, b = 0, c = 0, d = 0, e = 0, f = 0] = Array.from(
      { length: [1, 3, 4, 5, 7][type] },
      (_, index) => readFixed(view, offset + 12 + 4 * index),
    );
    const getPower = (value: number) => Math.max(0, a * value + b) ** gamma;
    return (value) => (type < 3 ? getPower(value) + c : value >= d ? getPower(value) + e : c * value + f);
  }
  const count = view.getUint32(offset + 8);
  const getEntry = (index: number) => view.getUint16(offset + 12 + 2 * index);
  if (count < 2) return (value) => value ** (count === 0 ? 1 : getEntry(0) / 256);
  return (value) => {
    const index = Math.min(count - 2, Math.floor(value * (count - 1)));
    const fraction = value * (count - 1) - index;
    return ((1 - fraction) * getEntry(index) + fraction * getEntry(index + 1)) / 65_535;
  };
}

/** In place. A colour outside sRGB is clipped, and alpha is unchanged. */
export function convertToSrgb(rgba: Uint8Array, { curves: [reds, greens, blues], matrix }: ColourTransform): void {
  const levels = (srgbLevels ??= Uint8Array.from({ length: MAX_LINEAR_INDEX + 1 }, (_, index) =>
    Math.round(255 * encodeSrgb(index / MAX_LINEAR_INDEX)),
  ));
  for (let offset = 0; offset < rgba.length; offset += 4) {
    const red = reds[rgba[offset]];
    const green = greens[rgba[offset + 1]];
    const blue = blues[rgba[offset + 2]];
    for (let channel = 0; channel < 3; channel++) {
      const linear = matrix[3 * channel] * red + matrix[3 * channel + 1] * green + matrix[3 * channel + 2] * blue;
      rgba[offset + channel] = levels[(clamp(linear, 0, 1) * MAX_LINEAR_INDEX + 0.5) | 0];
    }
  }
}
