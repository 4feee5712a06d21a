import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { argMax, dot, mean, range } from '../math/arrays.ts';
import { withKernels } from '../math/simd.ts';
import { drawBlobs, drawUniformImage } from '../testing/images.ts';
import { computeReferenceDescriptor, computeReferenceLayer } from '../testing/reference-sift.ts';
import { startKernelBuild } from '../testing/start-math.ts';
import { keypointSift } from './keypoint-sift.ts';
import { toGrey } from './image.ts';

const computeDescriptors = (image, settings = {}) =>
  keypointSift.describe(image, keypointSift.settings.parse({ kind: 'keypoint-sift', ...settings }));

function listKeypoints(image, settings = {}) {
  const { count, values, frames } = computeDescriptors(image, settings);
  return range(count).map((index) => {
    const [x, y, side] = frames.subarray(3 * index);
    return { x, y, side, descriptor: values.slice(128 * index, 128 * (index + 1)) };
  });
}

function drawSpot(sigma, amplitude, stretch = 1) {
  const image = drawUniformImage(0, 200, 160);
  for (let pixel = 0; pixel < 200 * 160; pixel++) {
    const distance = Math.hypot(((pixel % 200) + 0.5 - 90.3) / stretch, Math.floor(pixel / 200) + 0.5 - 70.6);
    image.rgba.fill(
      Math.round(128 + amplitude * Math.exp(-(distance ** 2) / (2 * sigma ** 2))),
      4 * pixel,
      4 * pixel + 3,
    );
  }
  return image;
}

/** The fraction of central keypoints whose nearest descriptor in `other` lies at the position rotated by `turns`. */
function computeMatchedFraction(image, other, turns = 0, settings = {}) {
  const [cos, sin] = [Math.cos(2 * Math.PI * turns), Math.sin(2 * Math.PI * turns)];
  const candidates = listKeypoints(other, settings);
  const central = listKeypoints(image, settings).filter(({ x, y }) => Math.hypot(x - 0.5, y - 0.5) < 0.35);
  expect(central.length).toBeGreaterThan(15);
  return mean(
    central.map(({ x, y, descriptor }) => {
      const match = candidates[argMax(candidates.map((candidate) => dot(candidate.descriptor, descriptor)))];
      const [u, v] = [match.x - 0.5, match.y - 0.5];
      return Number(Math.hypot(u * cos + v * sin + 0.5 - x, v * cos - u * sin + 0.5 - y) < 0.01);
    }),
  );
}

test.each([false, true])('finds a light or dark spot at its position and scale, with fast = %s', (fast) => {
  for (const sigma of [2, 3.3, 5, 8, 12]) {
    for (const amplitude of [100, -100]) {
      const [{ x, y, side }] = listKeypoints(drawSpot(sigma, amplitude), { fast });
      expect(Math.hypot(200 * x - 90.3, 160 * y - 70.6)).toBeLessThan(0.05 * sigma);
      // A patch is 12 scales wide, and a difference of Gaussians is named after the narrower of the two.
      expect((200 * side * 2 ** (1 / 6)) / 12 / sigma).toBeCloseTo(1, 1);
    }
  }
});

test('rejects low-contrast spots and ridges unless the thresholds are relaxed', () => {
  expect(computeDescriptors(drawSpot(4, 20)).count).toBe(0);
  expect(computeDescriptors(drawSpot(4, 20), { contrastThreshold: 0.02 }).count).toBeGreaterThan(0);
  expect(computeDescriptors(drawSpot(3, 100, 6)).count).toBe(0);
  expect(computeDescriptors(drawSpot(3, 100, 6), { edgeThreshold: 100 }).count).toBeGreaterThan(0);
});

test.each([false, true])('matches the reference descriptor, with fast = %s', (fast) => {
  const image = drawBlobs(1, 80);
  const keypoints = listKeypoints(image, { fast });
  const layers = range(4).map((layer) => computeReferenceLayer(toGrey(image), 1.6 * 2 ** (layer / 3)));
  const finest = keypoints.filter(({ x, y, side }) => (160 * side) / 12 < 3.5 && Math.hypot(x - 0.5, y - 0.5) < 0.3);
  expect(finest.length).toBeGreaterThan(5);
  for (const { x, y, side } of finest) {
    const scale = (160 * side) / 12;
    const reference = computeReferenceDescriptor(
      layers[Math.round(3 * Math.log2(scale / 1.6))],
      Math.floor(160 * x),
      Math.floor(160 * y),
      scale,
    );
    const cosines = keypoints
      .filter((other) => other.x === x)
      .map(({ descriptor }) => dot(descriptor, reference) / 512 ** 2);
    expect(Math.abs(Math.max(...cosines) - 1)).toBeLessThan(fast ? 0.01 : 0.005);
  }
});

test.each([false, true])('matches a scene to itself at any angle, with fast = %s', async (fast) => {
  await fc.assert(
    fc.property(fc.nat(99), fc.nat(359), (seed, degrees) => {
      const turns = degrees / 360;
      expect(
        computeMatchedFraction(drawBlobs(seed, 200), drawBlobs(seed, 200, 200, { turns }), turns, { fast }),
      ).toBeGreaterThan(0.75);
    }),
    { numRuns: 8 },
  );
});

test.each([131, 283, 400])('matches a scene of 200 pixels to itself at %i', (side) => {
  expect(computeMatchedFraction(drawBlobs(3, 200), drawBlobs(3, side))).toBeGreaterThan(0.7);
});

test.each([{}, { sigma: 1.2, octaveLayers: 5 }, { sigma: 2.5, octaveLayers: 2 }])(
  'finds the same keypoints in fast mode, with %o',
  (settings) => {
    const image = drawBlobs(2, 231, 170);
    const [expected, actual] = [false, true].map((fast) => listKeypoints(image, { ...settings, fast }));
    const isFound = ({ x, y, side }) =>
      actual.some((other) => Math.hypot(other.x - x, other.y - y) < 0.002 && Math.abs(other.side / side - 1) < 0.05);
    expect(expected.length).toBeGreaterThan(20);
    expect(expected.filter(isFound).length / expected.length).toBeGreaterThan(0.9);
  },
);

test('keeps the strongest keypoints under maxKeypoints', () => {
  const image = drawBlobs(1, 120);
  const strong = listKeypoints(image, { contrastThreshold: 0.07 });
  expect(strong.length).toBeGreaterThan(3);
  expect(strong.length).toBeLessThan(computeDescriptors(image).count);
  expect(new Set(listKeypoints(image, { maxKeypoints: strong.length }))).toEqual(new Set(strong));
});

test.each([
  [1, 1],
  [2000, 1],
  [1, 2000],
  [6, 6],
  [2000, 1500],
])('returns no descriptors for a blank image of %i x %i', (width, height) => {
  expect(computeDescriptors(drawUniformImage(255, width, height)).count).toBe(0);
});

test('does not depend on uninitialised memory, at any size and settings', async () => {
  const side = fc.oneof(fc.integer({ min: 1, max: 20 }), fc.integer({ min: 1, max: 140 }));
  const settings = fc.record({
    octaveLayers: fc.integer({ min: 1, max: 6 }),
    sigma: fc.constantFrom(1.2, 1.6, 4),
    fast: fc.boolean(),
  });
  await fc.assert(
    fc.property(side, side, settings, (width, height, overrides) => {
      const image = drawBlobs(width, width, height);
      const [first, second] = [0x7f, 0xff].map((fillByte) => {
        withKernels((_, memory) => memory.put(new Uint8Array(4e6).fill(fillByte)));
        return computeDescriptors(image, { ...overrides, contrastThreshold: 0.005 });
      });
      expect(first).toEqual(second);
      expect(first.frames.every((fraction, index) => fraction > 0 && (fraction < 1 || index % 3 === 2))).toBe(true);
    }),
  );
});

test.each([false, true])('gives the same bytes from both builds of the kernels, with fast = %s', async (fast) => {
  const image = drawBlobs(5, 231, 170);
  await startKernelBuild('relaxed');
  const relaxed = computeDescriptors(image, { fast });
  await startKernelBuild('plain');
  expect(relaxed.count).toBeGreaterThan(30);
  expect(computeDescriptors(image, { fast })).toEqual(relaxed);
});
