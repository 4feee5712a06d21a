import { allocate } from '../shared/memory';
import { DESCRIPTOR_BATCH_SIZE, computeMaxInteger, DescriptorProduct } from '../shared/descriptor-products';
import { roundLanes, sumLanes, toBytes } from '../shared/lanes';
import { MomentSums, UNIT_WEIGHT } from './moments';

/** A word is skipped where its weight would be below e^-LOG_WEIGHT_CUTOFF times that of the nearest word. */
const LOG_WEIGHT_CUTOFF: f32 = 2.5;
/** The entries that are sorted at a time. Each point has at least one, so its index among them fits 16 bits. */
const ENTRY_BATCH_SIZE = 16384;

function loadScaledSums(sums: usize, scales: usize, index: i32): v128 {
  return f32x4.add(
    f32x4.mul(f32x4.convert_i32x4_s(v128.load(sums + index * 4)), v128.load(scales + index * 4)),
    v128.load32_splat(memory.data<f32>([128])),
  );
}

/** Projects descriptors on `columns` axes, as bytes centred on 128. */
export function projectDescriptors(
  descriptors: usize,
  count: i32,
  depth: i32,
  packed: usize,
  columns: i32,
  offsets: usize,
  scales: usize,
  out: usize,
): void {
  const product = new DescriptorProduct(descriptors, count, depth, columns).setColumns(packed, offsets);
  const products = product.sums;
  for (let batchStart = 0; batchStart < count; batchStart += DESCRIPTOR_BATCH_SIZE) {
    const batchSize = min(DESCRIPTOR_BATCH_SIZE, count - batchStart);
    product.multiply(descriptors + batchStart * depth, batchSize);
    for (let row = 0; row < batchSize; row++, out += columns) {
      const sums = products + row * columns * 4;
      for (let index = 0; index < columns; index += 16) {
        v128.store(
          out + index,
          toBytes(
            loadScaledSums(sums, scales, index),
            loadScaledSums(sums, scales, index + 4),
            loadScaledSums(sums, scales, index + 8),
            loadScaledSums(sums, scales, index + 12),
          ),
        );
      }
    }
  }
}

/** Approximates e^x for x from -LOG_WEIGHT_CUTOFF to 0. */
function approximateExp(x: f32): f32 {
  let power: f32 = 1 + x * 0.0625;
  power *= power;
  power *= power;
  power *= power;
  return power * power;
}

/** Returns a bit for each of 16 integers, set where it exceeds `threshold`. */
function computeExcessMask(values: usize, threshold: v128): i32 {
  const low = i16x8.narrow_i32x4_s(
    i32x4.gt_s(v128.load(values), threshold),
    i32x4.gt_s(v128.load(values, 16), threshold),
  );
  const high = i16x8.narrow_i32x4_s(
    i32x4.gt_s(v128.load(values, 32), threshold),
    i32x4.gt_s(v128.load(values, 48), threshold),
  );
  return i8x16.bitmask(i8x16.narrow_i16x8_s(low, high));
}

/** Writes the indices of the `scores` from `minScore` up, and returns the address after the last. */
function selectWords(scores: usize, columns: i32, minScore: i32, words: usize): usize {
  const threshold = i32x4.splat(minScore - 1);
  for (let group = 0; group < columns; group += 64, scores += 256) {
    const groupSize = min(64, columns - group);
    let bits: u64 = 0;
    for (let index = 0; index < groupSize; index += 16)
      bits |= u64(inline.always(computeExcessMask(scores + index * 4, threshold))) << index;
    bits &= u64.MAX_VALUE >> (64 - groupSize);
    // The first store is unconditional: most groups hold one word or none, and a branch would be mispredicted.
    do {
      store<i32>(words, group + i32(ctz(bits)));
      words += i32(bits != 0) << 2;
      bits &= bits - 1;
    } while (bits);
  }
  return words;
}

/**
 * Soft-assigns each point to its nearest words, by the softmax of score / `temperature`. Adds its weight to `masses`
 * (cells x words), and its weighted residual and squared residual to `moments` (cells x words x 2 x depth).
 */
export function sumMoments(
  points: usize,
  count: i32,
  depth: i32,
  cells: usize,
  cellCount: i32,
  packed: usize,
  columns: i32,
  offsets: usize,
  means: usize,
  wordCount: i32,
  temperature: f32,
  masses: usize,
  moments: usize,
): void {
  const product = new DescriptorProduct(points, count, depth, columns).setColumns(packed, offsets);
  const scores = product.sums;
  const weights = allocate(columns * 4);
  const capacity = ENTRY_BATCH_SIZE + DESCRIPTOR_BATCH_SIZE * columns;
  const sums = new MomentSums(capacity, depth, cellCount * wordCount, means, wordCount, masses, moments);
  const keys = sums.keys;
  const entries = sums.entries;
  const inverseTemperature = <f32>1 / max(temperature, 1);
  const scoreRange = <i32>(temperature * LOG_WEIGHT_CUTOFF);
  let firstPoint = 0;
  let entryBytes = 0;
  for (let batchStart = 0; batchStart < count; batchStart += DESCRIPTOR_BATCH_SIZE) {
    const batchSize = min(DESCRIPTOR_BATCH_SIZE, count - batchStart);
    product.multiply(points + batchStart * depth, batchSize);
    for (let row = 0; row < batchSize; row++) {
      const scoreRow = scores + row * columns * 4;
      const maxScore = i32x4.extract_lane(inline.always(computeMaxInteger(scoreRow, columns)), 0);
      const words = keys + entryBytes;
      const wordBytes = i32(inline.always(selectWords(scoreRow, columns, maxScore - scoreRange, words)) - words);
      const firstKey = <i32>load<u8>(cells + batchStart + row) * wordCount;
      const point = (batchStart + row - firstPoint) << 16;
      let total: f32 = 0;
      for (let offset = 0; offset < wordBytes; offset += 4) {
        const score = load<i32>(scoreRow + load<i32>(words + offset) * 4);
        const weight = approximateExp(<f32>(score - maxScore) * inverseTemperature);
        store<f32>(weights + offset, weight);
        total += weight;
      }
      const scale = f32x4.splat(UNIT_WEIGHT / total);
      for (let offset = 0; offset < wordBytes; offset += 16) {
        const rounded = inline.always(roundLanes(f32x4.mul(v128.load(weights + offset), scale)));
        v128.store(entries + entryBytes + offset, v128.or(rounded, i32x4.splat(point)));
        v128.store(words + offset, i32x4.add(v128.load(words + offset), i32x4.splat(firstKey)));
      }
      entryBytes += wordBytes;
    }
    if (entryBytes < ENTRY_BATCH_SIZE * 4 && batchStart + batchSize < count) continue;
    sums.flush(points + firstPoint * depth, entryBytes >> 2);
    firstPoint = batchStart + batchSize;
    entryBytes = 0;
  }
}

/** Takes signed square roots of `count` floats, divides them by norm^(3/4), and returns the new squared norm. */
function powerNormalise(values: usize, count: i32): f32 {
  let absSums = f32x4.splat(0);
  for (let offset = 0; offset < count * 4; offset += 16)
    absSums = f32x4.add(absSums, f32x4.abs(v128.load(values + offset)));
  const squaredNorm = sumLanes(absSums);
  const newSquaredNorm = sqrt(sqrt(squaredNorm));
  const factor = f32x4.splat(squaredNorm > 0 ? newSquaredNorm / squaredNorm : 0);
  for (let offset = 0; offset < count * 4; offset += 16) {
    const value = f32x4.mul(v128.load(values + offset), factor);
    const magnitude = f32x4.abs(value);
    v128.store(values + offset, v128.or(f32x4.sqrt(magnitude), v128.xor(value, magnitude)));
  }
  return newSquaredNorm;
}

/** Converts one region's moments to power-normalised gradients, and returns their squared norm. */
export function computeFisherGradients(
  masses: usize,
  moments: usize,
  wordCount: i32,
  depth: i32,
  precisions: usize,
  wordScales: usize,
  out: usize,
): f32 {
  let squares: f32 = 0;
  for (let word = 0; word < wordCount; word++, moments += depth * 8, out += depth * 8, precisions += depth * 4) {
    const mass = v128.load32_splat(masses + word * 4);
    const meanScale = v128.load32_splat(wordScales + word * 4);
    const varianceScale = f32x4.mul(meanScale, f32x4.splat(Mathf.SQRT1_2));
    for (let offset = 0; offset < depth * 4; offset += 16) {
      const precision = v128.load(precisions + offset);
      const variance = f32x4.mul(v128.load(moments + depth * 4 + offset), f32x4.mul(precision, precision));
      v128.store(out + offset, f32x4.mul(f32x4.mul(v128.load(moments + offset), precision), meanScale));
      v128.store(out + depth * 4 + offset, f32x4.mul(f32x4.sub(variance, mass), varianceScale));
    }
    if (load<f32>(masses + word * 4) > 0)
      squares += powerNormalise(out, depth) + powerNormalise(out + depth * 4, depth);
  }
  return squares;
}
