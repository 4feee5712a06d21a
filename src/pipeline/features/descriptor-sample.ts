import type { Random } from '../../math/random.ts';
import {
  allocateDescriptors,
  copyDescriptors,
  type Descriptors,
  truncateDescriptors,
} from '../../vision/descriptors.ts';

/** Draws `perImage` descriptors from each image that is added, and keeps a reservoir sample of `size` of them. */
export function createDescriptorSample(perImage: number, size: number, random: Random) {
  let reservoir: Descriptors | undefined;
  let drawnCount = 0;
  return {
    add(descriptors: Descriptors): void {
      reservoir ??= allocateDescriptors(size, descriptors.depth);
      const [sourceIndices, slots]: number[][] = [[], []];
      // Selection sampling, in one pass.
      for (let index = 0, neededCount = perImage; index < descriptors.count && neededCount > 0; index++) {
        const remainingCount = descriptors.count - index;
        if (neededCount < remainingCount && random.below(remainingCount) >= neededCount) continue;
        neededCount--;
        const slot = drawnCount < size ? drawnCount : random.below(drawnCount + 1);
        drawnCount++;
        if (slot >= size) continue;
        sourceIndices.push(index);
        slots.push(slot);
      }
      copyDescriptors(descriptors, sourceIndices, reservoir, slots);
    },
    /** Returns undefined if no image had a descriptor. */
    finish: (): Descriptors | undefined =>
      reservoir && drawnCount > 0 ? truncateDescriptors(reservoir, drawnCount) : undefined,
  };
}
