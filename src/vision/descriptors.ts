import { range } from '../math/arrays.ts';

/** The local descriptors of one image, or a sample drawn from many. */
export interface Descriptors {
  readonly count: number;
  /** Bytes per descriptor: a multiple of 16. */
  readonly depth: number;
  /** count x depth */
  readonly values: Uint8Array;
  /** count x 3: the patch's centre x and y and its side, as fractions of the image's width, height and width. */
  readonly frames: Float32Array;
}

export function allocateDescriptors(count: number, depth: number): Descriptors {
  return { count, depth, values: new Uint8Array(count * depth), frames: new Float32Array(count * 3) };
}

const viewAsInt32 = ({ buffer, byteOffset, byteLength }: ArrayBufferView) =>
  new Int32Array(buffer, byteOffset, byteLength / 4);

/** Copies the descriptors at `sourceIndices` to `targetIndices`, four bytes at a time. */
export function copyDescriptors(
  source: Descriptors,
  sourceIndices: readonly number[],
  target: Descriptors,
  targetIndices: readonly number[],
): void {
  copyRows(viewAsInt32(source.values), sourceIndices, viewAsInt32(target.values), targetIndices, source.depth / 4);
  copyRows(viewAsInt32(source.frames), sourceIndices, viewAsInt32(target.frames), targetIndices, 3);
}

function copyRows(
  source: Int32Array,
  sourceIndices: readonly number[],
  target: Int32Array,
  targetIndices: readonly number[],
  length: number,
): void {
  for (let row = 0; row < sourceIndices.length; row++) {
    const shift = (targetIndices[row] - sourceIndices[row]) * length;
    for (let index = sourceIndices[row] * length, end = index + length; index < end; index++)
      target[index + shift] = source[index];
  }
}

export function takeDescriptors(source: Descriptors, indices: readonly number[]): Descriptors {
  const subset = allocateDescriptors(indices.length, source.depth);
  copyDescriptors(source, indices, subset, range(indices.length));
  return subset;
}

/** Returns a view of at most the first `maxCount` descriptors. */
export function truncateDescriptors(
  { count: totalCount, depth, values, frames }: Descriptors,
  maxCount: number,
): Descriptors {
  const count = Math.min(totalCount, maxCount);
  return { count, depth, values: values.subarray(0, count * depth), frames: frames.subarray(0, count * 3) };
}
