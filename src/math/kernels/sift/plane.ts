import { allocate } from '../shared/memory';

/** A sample is (grey - 128) x 128: fine enough to locate a keypoint, and the sum of two still fits 16 bits. */
export const GREY_LEVEL: f32 = 128;
/** Filters work on this many bytes of a row at a time. */
export const BLOCK_BYTES = 64;

/** An image of 16-bit samples. Rows are padded to whole blocks, and the padding is uninitialised. */
export class Plane {
  /** Bytes from one row to the next. */
  readonly stride: i32;
  readonly start: usize;

  constructor(
    readonly width: i32,
    readonly height: i32,
  ) {
    const stride = (width * 2 + BLOCK_BYTES - 1) & -BLOCK_BYTES;
    this.stride = stride;
    this.start = (allocate(usize(stride) * height + 2 * BLOCK_BYTES) + BLOCK_BYTES - 1) & -BLOCK_BYTES;
  }

  getAddress(x: i32, y: i32): usize {
    return this.start + y * this.stride + x * 2;
  }
}

/** Reflects `index` into 0 .. size - 1 about the outermost samples. `size` is at least 2. */
export function reflectIndex(index: i32, size: i32): i32 {
  while (u32(index) >= u32(size)) index = index < 0 ? -index : 2 * (size - 1) - index;
  return index;
}

/** Allocates a row with `margin` extra samples on either side. */
export function allocateLine(width: i32, margin: i32): usize {
  return new Plane(width + BLOCK_BYTES + 2 * margin, 1).start + ((margin * 2 + BLOCK_BYTES - 1) & -BLOCK_BYTES);
}

function reverseSamples(samples: v128): v128 {
  return v128.shuffle<i16>(samples, samples, 7, 6, 5, 4, 3, 2, 1, 0);
}

export function reflectMargins(line: usize, width: i32, margin: i32): void {
  if (width > margin + 8) {
    const end = line + width * 2;
    for (let offset = 0; offset < margin * 2; offset += 16) {
      v128.store(line - 16 - offset, reverseSamples(v128.load(line + 2 + offset)));
      v128.store(end + offset, reverseSamples(v128.load(end - 18 - offset)));
    }
    return;
  }
  for (let step = 1; step <= margin; step++) {
    store<i16>(line - step * 2, load<i16>(line + reflectIndex(-step, width) * 2));
    store<i16>(line + (width - 1 + step) * 2, load<i16>(line + reflectIndex(width - 1 + step, width) * 2));
  }
}

export function storeInterleaved(target: usize, even: v128, odd: v128): void {
  v128.store(target, v128.shuffle<i16>(even, odd, 0, 8, 1, 9, 2, 10, 3, 11));
  v128.store(target, v128.shuffle<i16>(even, odd, 4, 12, 5, 13, 6, 14, 7, 15), 16);
}
