// Groups near-duplicate images. Each image is compared with the first image of a few candidate groups, never with
// their later members, so similar images cannot chain into one large group and the time is linear.
import { areNearDuplicates } from '../vision/fingerprint.ts';
import { computeFingerprintKeys, FINGERPRINT_KEY_COUNT } from '../vision/fingerprint-keys.ts';
import { computeChecksum } from './content-hash.ts';

const NONE = -1;
/** Of the groups that share a key, only the latest are compared. */
const MAX_CANDIDATES = 6;

/** For each key, a hash table whose buckets are linked lists from the latest image back. */
class KeyIndex {
  private readonly bucketCount: number;
  private readonly heads: Int32Array;
  private readonly links: Int32Array;

  constructor(imageCount: number) {
    this.bucketCount = 2 ** Math.ceil(Math.log2(2 * imageCount + 1));
    this.heads = new Int32Array(this.bucketCount * FINGERPRINT_KEY_COUNT).fill(NONE);
    this.links = new Int32Array(imageCount * FINGERPRINT_KEY_COUNT);
  }

  add(imageIndex: number, keys: Int32Array): void {
    for (let table = 0; table < FINGERPRINT_KEY_COUNT; table++) {
      const bucket = this.getBucket(keys, table);
      this.links[imageIndex * FINGERPRINT_KEY_COUNT + table] = this.heads[bucket];
      this.heads[bucket] = imageIndex;
    }
  }

  find(keys: Int32Array, isMatch: (imageIndex: number) => boolean): number | undefined {
    for (let table = 0; table < FINGERPRINT_KEY_COUNT; table++) {
      let imageIndex = this.heads[this.getBucket(keys, table)];
      for (let candidateCount = 0; imageIndex !== NONE && candidateCount < MAX_CANDIDATES; candidateCount++) {
        if (isMatch(imageIndex)) return imageIndex;
        imageIndex = this.links[imageIndex * FINGERPRINT_KEY_COUNT + table];
      }
    }
    return undefined;
  }

  private getBucket(keys: Int32Array, table: number): number {
    return table * this.bucketCount + (keys[table] & (this.bucketCount - 1));
  }
}

/** Returns each image's group, identified by the index of the group's first image. */
export function groupNearDuplicates(fingerprints: readonly Uint8Array[]): Int32Array {
  const groups = new Int32Array(fingerprints.length);
  const groupIndex = new KeyIndex(fingerprints.length);
  // Identical images match here, however full their keys' buckets are.
  const groupByChecksum = new Map<number, number>();
  fingerprints.forEach((fingerprint, imageIndex) => {
    const isDuplicate = (other: number) => areNearDuplicates(fingerprints[other], fingerprint);
    const checksum = computeChecksum(fingerprint);
    let group = groupByChecksum.get(checksum);
    if (group === undefined || !isDuplicate(group)) {
      const keys = computeFingerprintKeys(fingerprint);
      group = groupIndex.find(keys, isDuplicate) ?? imageIndex;
      if (group === imageIndex) groupIndex.add(imageIndex, keys);
      groupByChecksum.set(checksum, group);
    }
    groups[imageIndex] = group;
  });
  return groups;
}
