// softmax(Q K' / sqrt(64)) V for each head, in 16-bit integers, whose dot product is twice as fast as floats.
import { sumLanes } from '../../math/kernels/shared/lanes';
import { computeExp2, findMaxLane, loadWords } from './internal/lanes';
import { convertToWords, multiplyWords, packColumn } from './internal/word-product';

const HEAD_WIDTH = 64;
/** The sum of 64 products of two such values fits in 32 bits. */
const MAX_FACTOR: f32 = 5790;
const MAX_WORD: f32 = 32766;
const QUERY_TILE = memory.data(4 * HEAD_WIDTH * 2, 16);

function computeMaxAbs(head: usize, rowCount: i32, stride: i32): f32 {
  let maxima = f32x4.splat(1e-15);
  for (let row = 0; row < rowCount; row++, head += stride) {
    for (let offset = 0; offset < HEAD_WIDTH * 4; offset += 32) {
      const pairs = f32x4.pmax(f32x4.abs(v128.load(head + offset)), f32x4.abs(v128.load(head + offset, 16)));
      maxima = f32x4.pmax(maxima, pairs);
    }
  }
  return findMaxLane(maxima);
}

/** Interleaves the columns of the values in panels of eight, two rows at a time. */
function packValues(head: usize, keyCount: i32, paddedKeyCount: i32, stride: i32, factor: f32, panels: usize): void {
  const factors = f32x4.splat(factor);
  for (let key = 0; key < keyCount; key += 2, head += stride * 2) {
    const nextRow = key + 1 < keyCount ? head + stride : head;
    for (let column = 0; column < HEAD_WIDTH; column += 8) {
      const even = inline.always(loadWords(head + column * 4, factors));
      const odd = inline.always(loadWords(nextRow + column * 4, factors));
      const target = panels + column * paddedKeyCount * 2 + key * 16;
      v128.store(target, v128.shuffle<i16>(even, odd, 0, 8, 1, 9, 2, 10, 3, 11));
      v128.store(target, v128.shuffle<i16>(even, odd, 4, 12, 5, 13, 6, 14, 7, 15), 16);
    }
  }
}

/** Converts base-2 logits to words that sum to `MAX_WORD`. The padding gets 0. */
function computeSoftmax(logits: usize, count: i32, paddedCount: i32, words: usize): void {
  for (let index = count; index < paddedCount; index++) store<f32>(logits + index * 4, -Infinity);
  const end = logits + paddedCount * 4;
  let maxima = v128.load(logits);
  for (let address = logits; address < end; address += 32) {
    maxima = f32x4.pmax(maxima, f32x4.pmax(v128.load(address), v128.load(address, 16)));
  }
  maxima = f32x4.splat(findMaxLane(maxima));
  let sums = f32x4.splat(0);
  for (let address = logits; address < end; address += 16) {
    const powers = inline.always(computeExp2(f32x4.sub(v128.load(address), maxima)));
    sums = f32x4.add(sums, powers);
    v128.store(address, powers);
  }
  convertToWords(logits, paddedCount, MAX_WORD / sumLanes(sums), words);
}

export function getAttentionScratchBytes(keyCount: i32): i32 {
  return ((keyCount + 7) & ~7) * (2 * HEAD_WIDTH * 2 + 4 * 4 + 4 * 2);
}

/** Rows have `width` floats, a multiple of 64. `out` holds a multiple of four rows. */
export function computeAttention(
  queries: usize,
  queryCount: i32,
  keys: usize,
  values: usize,
  keyCount: i32,
  width: i32,
  scratch: usize,
  out: usize,
): void {
  const stride = width * 4;
  const paddedKeyCount = (keyCount + 7) & ~7;
  const keyPanels = scratch;
  const valuePanels = keyPanels + paddedKeyCount * HEAD_WIDTH * 2;
  const logits = valuePanels + paddedKeyCount * HEAD_WIDTH * 2;
  const probabilities = logits + 4 * paddedKeyCount * 4;
  for (let head = 0; head < stride; head += HEAD_WIDTH * 4) {
    const queryFactor = MAX_FACTOR / computeMaxAbs(queries + head, queryCount, stride);
    const keyFactor = MAX_FACTOR / computeMaxAbs(keys + head, keyCount, stride);
    const valueFactor = MAX_WORD / computeMaxAbs(values + head, keyCount, stride);
    const logitScale = Mathf.LOG2E / sqrt(<f32>HEAD_WIDTH) / queryFactor / keyFactor;
    for (let key = 0; key < keyCount; key++)
      packColumn(keys + head + key * stride, HEAD_WIDTH, keyFactor, key, keyPanels);
    packValues(values + head, keyCount, paddedKeyCount, stride, valueFactor, valuePanels);
    for (let query = 0; query < queryCount; query += 4) {
      const rowCount = min(4, queryCount - query);
      for (let row = 0; row < rowCount; row++) {
        convertToWords(
          queries + head + (query + row) * stride,
          HEAD_WIDTH,
          queryFactor,
          QUERY_TILE + row * HEAD_WIDTH * 2,
        );
      }
      multiplyWords(QUERY_TILE, HEAD_WIDTH, keyPanels, paddedKeyCount, logitScale, logits, paddedKeyCount * 4);
      for (let row = 0; row < rowCount; row++) {
        const offset = row * paddedKeyCount;
        computeSoftmax(logits + offset * 4, keyCount, paddedKeyCount, probabilities + offset * 2);
      }
      const target = out + head + query * stride;
      multiplyWords(probabilities, paddedKeyCount, valuePanels, HEAD_WIDTH, 1 / MAX_WORD / valueFactor, target, stride);
    }
  }
}
