import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { range } from '../math/arrays.ts';
import { createRandom } from '../math/random.ts';
import { drawBlobs, drawUniformImage } from '../testing/images.ts';
import { areNearDuplicates, computeFingerprint } from '../vision/fingerprint.ts';
import { groupNearDuplicates } from './duplicates.ts';

const versions = range(6).map((seed) =>
  [drawBlobs(seed, 96), drawBlobs(seed, 57), drawBlobs(seed, 96, 96, { brightnessOffset: 10 })].map(computeFingerprint),
);

test('identifies each group of near-duplicates by its first image', async () => {
  await fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(5), fc.nat(2))), (images) => {
      const scenes = images.map(([scene]) => scene);
      const groups = groupNearDuplicates(images.map(([scene, version]) => versions[scene][version]));
      expect([...groups]).toEqual(scenes.map((scene) => scenes.indexOf(scene)));
    }),
  );
});

test('does not chain small steps from one image to another', () => {
  const [[from], [to]] = versions;
  const steps = range(101).map((step) => from.map((level, index) => level + ((to[index] - level) * step) / 100));
  const groups = groupNearDuplicates(steps);
  expect(groups[1]).toBe(0);
  expect(groups[100]).not.toBe(0);
  expect(steps.every((step, index) => areNearDuplicates(step, steps[groups[index]]))).toBe(true);
});

test('finds near-duplicates and blank images among thousands of others', () => {
  const random = createRandom(1);
  const blank = computeFingerprint(drawUniformImage(255, 8));
  const others = range(10_000).map(() => blank.map((level, index) => (index < 256 ? random.below(250) : level)));
  const copies = others.map((fingerprint) =>
    fingerprint.map((level, index) => level + (index < 256 ? random.below(4) : 0)),
  );
  const groups = groupNearDuplicates([...others, ...copies, ...others.map(() => blank)]);
  expect([...groups]).toEqual([...range(10_000), ...range(10_000), ...others.map(() => 20_000)]);
});
