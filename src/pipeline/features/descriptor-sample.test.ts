import { expect, test } from 'vitest';
import { range } from '../../math/arrays.ts';
import { createRandom } from '../../math/random.ts';
import { allocateDescriptors } from '../../vision/descriptors.ts';
import { createDescriptorSample } from './descriptor-sample.ts';

function countSampledByImage(descriptorCounts, perImage, size) {
  const sample = createDescriptorSample(perImage, size, createRandom(1));
  descriptorCounts.forEach((count, imageIndex) =>
    sample.add({ ...allocateDescriptors(count, 16), values: new Uint8Array(count * 16).fill(imageIndex) }),
  );
  const { values } = sample.finish();
  return range(descriptorCounts.length).map((imageIndex) => values.filter((value) => value === imageIndex).length / 16);
}

test('draws perImage descriptors from each image, or all that it has', () => {
  expect(countSampledByImage([900, 0, 30, 401], 400, 10_000)).toEqual([400, 0, 30, 400]);
});

test('keeps equal fractions of early and late images', () => {
  const [first, second, third] = countSampledByImage([4000, 2000, 4000], 5000, 1000);
  expect(first + second + third).toBe(1000);
  expect(Math.abs(first - 400) + Math.abs(third - 400)).toBeLessThan(60);
});
