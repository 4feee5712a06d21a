// The assignment step of k-means, restricted: a point that changes its word nearly always moves to a neighbouring one.
import { sortByKey } from '../shared/counting-sort';
import { DESCRIPTOR_BATCH_SIZE, findMaxIndex, DescriptorProduct } from '../shared/descriptor-products';
import { allocate } from '../shared/memory';

/** Writes the indices of the `selectedCount` highest of `count` scores, by insertion into a descending list. */
function selectHighest(scores: usize, count: i32, selectedCount: i32, selectedScores: usize, indices: usize): void {
  const last = (selectedCount - 1) * 4;
  for (let offset = 0; offset <= last; offset += 4) store<i32>(selectedScores + offset, i32.MIN_VALUE);
  for (let index = 0; index < count; index++) {
    const score = load<i32>(scores + index * 4);
    if (score <= load<i32>(selectedScores + last)) continue;
    let offset = min(index * 4, last);
    for (; offset > 0 && load<i32>(selectedScores + offset - 4) < score; offset -= 4) {
      store<i32>(selectedScores + offset, load<i32>(selectedScores + offset - 4));
      store<i32>(indices + offset, load<i32>(indices + offset - 4));
    }
    store<i32>(selectedScores + offset, score);
    store<i32>(indices + offset, index);
  }
}

/** Writes each word's `neighbourCount` nearest columns to `neighbours`. `words` holds the columns as descriptors. */
export function findNeighbourWords(
  words: usize,
  wordCount: i32,
  depth: i32,
  packed: usize,
  columns: i32,
  offsets: usize,
  neighbourCount: i32,
  neighbours: usize,
): void {
  const product = new DescriptorProduct(words, wordCount, depth, columns).setColumns(packed, offsets);
  const scores = product.sums;
  const selectedScores = allocate(neighbourCount * 4);
  for (let batchStart = 0; batchStart < wordCount; batchStart += DESCRIPTOR_BATCH_SIZE) {
    const batchSize = min(DESCRIPTOR_BATCH_SIZE, wordCount - batchStart);
    product.multiply(words + batchStart * depth, batchSize);
    for (let row = 0; row < batchSize; row++, neighbours += neighbourCount * 4)
      selectHighest(scores + row * columns * 4, columns, neighbourCount, selectedScores, neighbours);
  }
}

/** Copies the packed columns at `indices`, with their offsets. */
function gatherColumns(
  packed: usize,
  offsets: usize,
  depth: i32,
  indices: usize,
  count: i32,
  targetPacked: usize,
  targetOffsets: usize,
): void {
  for (let column = 0; column < count; column++) {
    const index = load<i32>(indices + column * 4);
    const source = packed + (index & ~7) * depth + (index & 7) * 4;
    const target = targetPacked + (column & ~7) * depth + (column & 7) * 4;
    for (let offset = 0; offset < depth * 8; offset += 64) {
      store<u32>(target + offset, load<u32>(source + offset));
      store<u32>(target + offset, load<u32>(source + offset, 32), 32);
    }
    store<i32>(targetOffsets + column * 4, load<i32>(offsets + index * 4));
  }
}

/** Replaces each point's word in `nearest` by the nearest of that word's `neighbourCount`, a multiple of 8. */
export function reassignPoints(
  points: usize,
  count: i32,
  depth: i32,
  packed: usize,
  offsets: usize,
  wordCount: i32,
  neighbourCount: i32,
  neighbours: usize,
  nearest: usize,
): void {
  const indices = allocate(count * 4);
  for (let index = 0; index < count; index++) store<i32>(indices + index * 4, index);
  const order = allocate(count * 4);
  const starts = sortByKey(nearest, indices, count, wordCount, order);
  const neighbourColumns = allocate(neighbourCount * depth);
  const neighbourOffsets = allocate(neighbourCount * 4);
  const rows = allocate(DESCRIPTOR_BATCH_SIZE * depth);
  const product = new DescriptorProduct(points, count, depth, neighbourCount);
  const scores = product.sums;
  for (let word = 0; word < wordCount; word++, neighbours += neighbourCount * 4) {
    gatherColumns(packed, offsets, depth, neighbours, neighbourCount, neighbourColumns, neighbourOffsets);
    product.setColumns(neighbourColumns, neighbourOffsets);
    const end = load<i32>(starts + word * 4, 4);
    for (let batchStart = load<i32>(starts + word * 4); batchStart < end; batchStart += DESCRIPTOR_BATCH_SIZE) {
      const batchSize = min(DESCRIPTOR_BATCH_SIZE, end - batchStart);
      const batch = order + batchStart * 4;
      for (let row = 0; row < batchSize; row++) {
        const point = points + load<i32>(batch + row * 4) * depth;
        for (let offset = 0; offset < depth; offset += 16)
          v128.store(rows + row * depth + offset, v128.load(point + offset));
      }
      product.multiply(rows, batchSize);
      for (let row = 0; row < batchSize; row++) {
        const neighbour = findMaxIndex(scores + row * neighbourCount * 4, neighbourCount);
        store<i32>(nearest + load<i32>(batch + row * 4) * 4, load<i32>(neighbours + neighbour * 4));
      }
    }
  }
}
