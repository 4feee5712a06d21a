// Resampling between the octaves of a scale space.
import { Filter } from './filter';
import { allocateLine, reflectMargins, Plane, storeInterleaved } from './plane';

function blendThreeToOne(near: v128, far: v128): v128 {
  return i16x8.add(i16x8.add(near, near), i16x8.add(near, far));
}

/** Doubles an image of bytes bilinearly: each new sample is 3/4 of the nearest pixel and 1/4 of the next, both ways. */
export function upsampleGrey(grey: usize, width: i32, height: i32): Plane {
  const target = new Plane(width * 2, height * 2);
  const line = allocateLine(width, 1);
  const midGrey = i16x8.splat(4 * 128);
  for (let y = 0; y < target.height; y++) {
    const near = grey + (y >> 1) * width;
    const far = grey + max(0, min(height - 1, (y >> 1) + (y & 1 ? 1 : -1))) * width;
    for (let x = 0; x < width; x += 8) {
      const mixed = inline.always(blendThreeToOne(v128.load8x8_u(near + x), v128.load8x8_u(far + x)));
      v128.store(line + x * 2, i16x8.shl(i16x8.sub(mixed, midGrey), 3));
    }
    store<i16>(line - 2, load<i16>(line));
    store<i16>(line + width * 2, load<i16>(line + width * 2 - 2));
    const row = target.getAddress(0, y);
    for (let x = 0; x < width * 2; x += 16) {
      const centre = v128.load(line + x);
      const even = inline.always(blendThreeToOne(centre, v128.load(line + x - 2)));
      const odd = inline.always(blendThreeToOne(centre, v128.load(line + x + 2)));
      inline.always(storeInterleaved(row + x * 2, even, odd));
    }
  }
  return target;
}

/** Keeps every second sample. */
export function downsamplePlane(source: Plane): Plane {
  const target = new Plane(source.width >> 1, source.height >> 1);
  for (let y = 0; y < target.height; y++) {
    const sourceRow = source.getAddress(0, y * 2);
    const targetRow = target.getAddress(0, y);
    for (let x = 0; x < target.width * 2; x += 16) {
      const pair = sourceRow + x * 2;
      v128.store(targetRow + x, v128.shuffle<i16>(v128.load(pair), v128.load(pair, 16), 0, 2, 4, 6, 8, 10, 12, 14));
    }
  }
  return target;
}

/** Inverts `downsamplePlane` for a smooth plane, by Lagrange interpolation: (3, -25, 150, 150, -25, 3) / 256. */
export function upsamplePlane(source: Plane, width: i32, height: i32): Plane {
  const midpoints = new Filter(3, 1);
  midpoints.setWeight(0, 150 * 128);
  midpoints.setWeight(1, -25 * 128);
  midpoints.setWeight(2, 3 * 128);

  const target = new Plane(width, height);
  const even = allocateLine(source.width + 1, 4);
  const odd = allocateLine(source.width + 1, 0);
  for (let y = 0; y < height; y++) {
    if (y & 1) midpoints.filterColumns(source, y >> 1, even);
    else memory.copy(even, source.getAddress(0, min(y >> 1, source.height - 1)), source.stride);
    reflectMargins(even, source.width, 4);
    midpoints.filterRow(even, source.stride, odd);
    const row = target.getAddress(0, y);
    for (let x = 0; x < width; x += 16) {
      inline.always(storeInterleaved(row + x * 2, v128.load(even + x), v128.load(odd + x)));
    }
  }
  return target;
}
