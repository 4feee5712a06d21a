// The weighted first and second moments of byte points, for many keys. The entries are sorted by key first, so that a
// key's sums stay in registers and two points share each integer product.
import { sortByKey } from '../shared/counting-sort';
import { allocate } from '../shared/memory';

/** An entry holds a point's index in its upper 16 bits, and in its lower 16 a weight, of which this is 1. */
export const UNIT_WEIGHT: f32 = 16384;

/** Adds two points' weighted values, for four dimensions. `pairs` interleaves the points, and `weights` matches it. */
function addWeighted(sums: v128, pairs: v128, weights: v128): v128 {
  return f32x4.add(sums, f32x4.convert_i32x4_s(i32x4.dot_i16x8_s(pairs, weights)));
}

/** Converts four dimensions' sums about 128 to sums about `mean`, and adds them to `moments`. */
function addCentred(sums: v128, squares: v128, mass: v128, mean: usize, moments: usize, depth: i32): void {
  const scale = v128.load32_splat(memory.data<f32>([1 / UNIT_WEIGHT]));
  const shift = f32x4.sub(v128.load(mean), v128.load32_splat(memory.data<f32>([128])));
  const residuals = f32x4.sub(sums, f32x4.mul(mass, shift));
  const squaredResiduals = f32x4.sub(squares, f32x4.mul(shift, f32x4.add(sums, residuals)));
  v128.store(moments, f32x4.add(v128.load(moments), f32x4.mul(residuals, scale)));
  v128.store(moments + depth * 4, f32x4.add(v128.load(moments + depth * 4), f32x4.mul(squaredResiduals, scale)));
}

/** Sums 16 dimensions over the entries from `first` to `end`. The entry at `end` must have no weight. */
function addSixteenDimensions(
  points: usize,
  depth: i32,
  first: usize,
  end: usize,
  mass: v128,
  mean: usize,
  moments: usize,
): void {
  const signBits = v128.load8_splat(memory.data<u8>([128]));
  let sums0 = f32x4.splat(0);
  let sums1 = sums0;
  let sums2 = sums0;
  let sums3 = sums0;
  let squares0 = sums0;
  let squares1 = sums0;
  let squares2 = sums0;
  let squares3 = sums0;
  for (let entry = first; entry < end; entry += 8) {
    const weights = i32x4.splat(i32(load<u16>(entry)) | (i32(load<u16>(entry, 4)) << 16));
    const left = v128.xor(v128.load(points + i32(load<u16>(entry, 2)) * depth), signBits);
    const right = v128.xor(v128.load(points + i32(load<u16>(entry, 6)) * depth), signBits);
    let bytes = v128.shuffle<u8>(left, right, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    let pairs = i16x8.extend_low_i8x16_s(bytes);
    sums0 = addWeighted(sums0, pairs, weights);
    squares0 = addWeighted(squares0, i16x8.mul(pairs, pairs), weights);
    pairs = i16x8.extend_high_i8x16_s(bytes);
    sums1 = addWeighted(sums1, pairs, weights);
    squares1 = addWeighted(squares1, i16x8.mul(pairs, pairs), weights);
    bytes = v128.shuffle<u8>(left, right, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    pairs = i16x8.extend_low_i8x16_s(bytes);
    sums2 = addWeighted(sums2, pairs, weights);
    squares2 = addWeighted(squares2, i16x8.mul(pairs, pairs), weights);
    pairs = i16x8.extend_high_i8x16_s(bytes);
    sums3 = addWeighted(sums3, pairs, weights);
    squares3 = addWeighted(squares3, i16x8.mul(pairs, pairs), weights);
  }
  inline.always(addCentred(sums0, squares0, mass, mean, moments, depth));
  inline.always(addCentred(sums1, squares1, mass, mean + 16, moments + 16, depth));
  inline.always(addCentred(sums2, squares2, mass, mean + 32, moments + 32, depth));
  inline.always(addCentred(sums3, squares3, mass, mean + 48, moments + 48, depth));
}

/** Collects weighted points, and adds them to `masses` (keys) and `moments` (keys x 2 x depth) on `flush`. */
export class MomentSums {
  readonly keys: usize;
  readonly entries: usize;
  private readonly sorted: usize;

  /** Residuals are from row `key` % `wordCount` of `means`. */
  constructor(
    capacity: i32,
    private readonly depth: i32,
    private readonly keyCount: i32,
    private readonly means: usize,
    private readonly wordCount: i32,
    private readonly masses: usize,
    private readonly moments: usize,
  ) {
    this.keys = allocate(capacity * 4);
    this.entries = allocate(capacity * 4);
    this.sorted = allocate(capacity * 4);
  }

  /** Adds the first `entryCount` entries, whose indices count from `points`. */
  flush(points: usize, entryCount: i32): void {
    const depth = this.depth;
    const starts = sortByKey(this.keys, this.entries, entryCount, this.keyCount, this.sorted);
    for (let key = 0; key < this.keyCount; key++) {
      const first = this.sorted + load<i32>(starts + key * 4) * 4;
      const end = this.sorted + load<i32>(starts + key * 4, 4) * 4;
      if (first == end) continue;
      let totalWeight = 0;
      for (let entry = first; entry < end; entry += 4) totalWeight += load<u16>(entry);
      store<f32>(this.masses + key * 4, load<f32>(this.masses + key * 4) + f32(totalWeight) / UNIT_WEIGHT);
      const mass = f32x4.splat(f32(totalWeight));
      const mean = this.means + (key % this.wordCount) * depth * 4;
      const moments = this.moments + key * depth * 8;
      // An odd entry is paired with a weightless one.
      const nextEntry = load<u32>(end);
      store<u32>(end, 0);
      for (let index = 0; index < depth; index += 16)
        inline.always(
          addSixteenDimensions(points + index, depth, first, end, mass, mean + index * 4, moments + index * 4),
        );
      store<u32>(end, nextEntry);
    }
  }
}
