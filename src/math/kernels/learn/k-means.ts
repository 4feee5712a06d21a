import { DESCRIPTOR_BATCH_SIZE, findMaxIndex, DescriptorProduct } from '../shared/descriptor-products';
import { loadBytes } from '../shared/lanes';

/** Sets each of `distances` to the minimum of itself and the point's squared distance to `centre`. */
export function updateMinDistances(points: usize, count: i32, depth: i32, centre: usize, distances: usize): void {
  for (let point = 0; point < count; point++, points += depth) {
    let sums = i32x4.splat(0);
    for (let dimension = 0; dimension < depth; dimension += 8) {
      const difference = i16x8.sub(v128.load8x8_u(points + dimension), v128.load8x8_u(centre + dimension));
      sums = i32x4.add(sums, i32x4.dot_i16x8_s(difference, difference));
    }
    sums = i32x4.add(sums, v128.shuffle<i32>(sums, sums, 2, 3, 0, 1));
    const address = distances + point * 4;
    store<i32>(address, min(load<i32>(address), i32x4.extract_lane(sums, 0) + i32x4.extract_lane(sums, 1)));
  }
}

/** Adds each point to its word's row of `sums`. */
export function sumByWord(points: usize, count: i32, depth: i32, words: usize, sums: usize): void {
  for (let point = 0; point < count; point++, points += depth) {
    const row = sums + load<i32>(words + point * 4) * depth * 4;
    for (let dimension = 0; dimension < depth; dimension += 4) {
      v128.store(row + dimension * 4, f32x4.add(v128.load(row + dimension * 4), loadBytes(points + dimension)));
    }
  }
}

/** Writes the index of each descriptor's highest-scoring column to `words`. Ties go to the lowest index. */
export function findNearestWords(
  descriptors: usize,
  count: i32,
  depth: i32,
  packed: usize,
  columns: i32,
  offsets: usize,
  words: usize,
): void {
  const product = new DescriptorProduct(descriptors, count, depth, columns).setColumns(packed, offsets);
  const scores = product.sums;
  for (let batchStart = 0; batchStart < count; batchStart += DESCRIPTOR_BATCH_SIZE) {
    const batchSize = min(DESCRIPTOR_BATCH_SIZE, count - batchStart);
    product.multiply(descriptors + batchStart * depth, batchSize);
    for (let row = 0; row < batchSize; row++)
      store<i32>(words + (batchStart + row) * 4, findMaxIndex(scores + row * columns * 4, columns));
  }
}
