/**
 * Locality-sensitive keys (Charikar 2002): each bit is the sign of a random projection, so it differs between two
 * images with probability angle / pi. Random signs and a Walsh-Hadamard transform give all projections at once.
 */
import { createRandom } from '../math/random.ts';
import { FINGERPRINT_SIDE as SIDE } from './fingerprint.ts';

export const FINGERPRINT_KEY_COUNT = 12;
const KEY_BITS = 21;
const BLOCK_COUNT = SIDE * SIDE;

const random = createRandom(0);
const SIGNS = Int8Array.from({ length: BLOCK_COUNT }, () => 2 * random.below(2) - 1);
const projections = new Int32Array(BLOCK_COUNT);

function applyWalshHadamard(values: Int32Array): void {
  for (let half = 1; half < values.length; half *= 2) {
    for (let start = 0; start < values.length; start += 2 * half) {
      for (let index = start; index < start + half; index++) {
        const other = values[index + half];
        values[index + half] = values[index] - other;
        values[index] += other;
      }
    }
  }
}

/** Near-duplicates nearly always share at least one of these keys, and other images seldom do. */
export function computeFingerprintKeys(fingerprint: Uint8Array): Int32Array {
  // Uses gradients, because the coarse layout is the same in every photo of a product on white.
  for (let block = 0; block < BLOCK_COUNT; block++) {
    const gradient =
      2 * fingerprint[block] - fingerprint[(block + 1) % BLOCK_COUNT] - fingerprint[(block + SIDE) % BLOCK_COUNT];
    projections[block] = SIGNS[block] * gradient;
  }
  applyWalshHadamard(projections);
  const keys = new Int32Array(FINGERPRINT_KEY_COUNT);
  for (let key = 0; key < FINGERPRINT_KEY_COUNT; key++) {
    for (let bit = 0; bit < KEY_BITS; bit++) keys[key] |= (projections[key * KEY_BITS + bit] >>> 31) << bit;
  }
  return keys;
}
