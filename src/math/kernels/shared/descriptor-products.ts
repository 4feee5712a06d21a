import { multiplyBytes } from '../linear-algebra/byte-product';
import { isDotProductEmulated } from './dot-products';
import { allocate } from './memory';
import { MAX_SHORT_DEPTH, ShortProduct } from './short-product';

/** Small enough that a batch's products stay in the CPU cache. */
export const DESCRIPTOR_BATCH_SIZE = 32;

function halveBytes(source: usize, count: i32, target: usize): void {
  const mask = v128.load32_splat(memory.data<i32>([0x7f7f7f7f]));
  for (let offset = 0; offset < count; offset += 16)
    v128.store(target + offset, v128.and(i16x8.shr_u(v128.load(source + offset), 1), mask));
}

/** The mean halved byte of a few evenly spaced descriptors. */
function estimateMean(descriptors: usize, count: i32, depth: i32): i32 {
  let total = 0;
  for (let sample = 0; sample < 8; sample++) {
    const descriptor = descriptors + ((sample * count) >> 3) * depth;
    for (let index = 0; index < depth; index++) total += load<u8>(descriptor + index);
  }
  return total / (16 * depth);
}

/** Multiplies batches of `descriptors`, halved to seven bits, by packed columns. */
export class DescriptorProduct {
  /** The latest batch's sums: rows x columns. */
  readonly sums: usize;
  private readonly sevenBitRows: usize;
  private readonly short: ShortProduct;
  private isShort: bool = false;
  private packed: usize = 0;
  private offsets: usize = 0;

  constructor(
    descriptors: usize,
    count: i32,
    private readonly depth: i32,
    private readonly columns: i32,
  ) {
    this.sums = allocate(DESCRIPTOR_BATCH_SIZE * columns * 4);
    this.sevenBitRows = allocate(DESCRIPTOR_BATCH_SIZE * depth);
    const pivot = count ? estimateMean(descriptors, count, depth) : 0;
    this.short = new ShortProduct(DESCRIPTOR_BATCH_SIZE, depth, columns, pivot);
  }

  /** Each column's sums start from its entry in `offsets`. */
  setColumns(packed: usize, offsets: usize): DescriptorProduct {
    this.packed = packed;
    this.offsets = offsets;
    this.isShort = isDotProductEmulated() && this.depth <= MAX_SHORT_DEPTH && this.short.setColumns(packed, offsets);
    return this;
  }

  multiply(batch: usize, count: i32): void {
    if (!this.isShort) {
      this.multiplyRows(batch, count, this.sums);
      return;
    }
    const shortTiles = this.short.stageRows(batch, count);
    for (let row = 0; row < count; row += 4) {
      const sums = this.sums + row * this.columns * 4;
      if ((shortTiles >> (row >> 2)) & 1) this.short.multiplyRows(row, sums);
      else this.multiplyRows(batch + row * this.depth, min(4, count - row), sums);
    }
  }

  private multiplyRows(rows: usize, count: i32, sums: usize): void {
    halveBytes(rows, count * this.depth, this.sevenBitRows);
    multiplyBytes(this.sevenBitRows, count, this.packed, this.columns, this.depth, this.offsets, sums);
  }
}

/** Returns the maximum of `count` integers, a multiple of 8, in every lane. */
export function computeMaxInteger(values: usize, count: i32): v128 {
  let left = v128.load(values);
  let right = v128.load(values, 16);
  for (let offset = 32; offset < count * 4; offset += 32) {
    left = i32x4.max_s(left, v128.load(values + offset));
    right = i32x4.max_s(right, v128.load(values + offset, 16));
  }
  left = i32x4.max_s(left, right);
  left = i32x4.max_s(left, v128.shuffle<i32>(left, left, 2, 3, 0, 1));
  return i32x4.max_s(left, v128.shuffle<i32>(left, left, 1, 0, 3, 2));
}

/** Returns a bit for each of eight integers, set where it is at least `threshold`. */
function computeThresholdMask(values: usize, threshold: v128): i32 {
  return i16x8.bitmask(
    i16x8.narrow_i32x4_s(i32x4.ge_s(v128.load(values), threshold), i32x4.ge_s(v128.load(values, 16), threshold)),
  );
}

/** Returns the index of the maximum of `count` integers, a multiple of 8. Ties go to the lowest index. */
export function findMaxIndex(values: usize, count: i32): i32 {
  const maximum = computeMaxInteger(values, count);
  let index = 0;
  while (!computeThresholdMask(values + index * 4, maximum)) index += 8;
  return index + ctz(computeThresholdMask(values + index * 4, maximum));
}
