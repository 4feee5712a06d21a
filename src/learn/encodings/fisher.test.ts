import { expect, test } from 'vitest';
import { splitIntoChunks, dot, mean, range, sum } from '../../math/arrays.ts';
import { getRows } from '../../math/matrix.ts';
import { createRandom } from '../../math/random.ts';
import { toMatrix } from '../../math/vectors.ts';
import { createClusteredDescriptors, drawBlobs } from '../../testing/images.ts';
import { startKernelBuild } from '../../testing/start-math.ts';
import { denseSift } from '../../vision/dense-sift.ts';
import { takeDescriptors } from '../../vision/descriptors.ts';
import { DISTANCE_PER_SCORE } from '../clustering/nearest-word.ts';
import { fisher, computeFisherWidth } from './fisher.ts';
import { fitProjection, projectDescriptors } from './projection.ts';

const sample = createClusteredDescriptors(1, { count: 3000, clusters: 40, noise: 120 });
const image = takeDescriptors(sample, range(90));
const createSettings = (overrides) => fisher.settings.parse({ kind: 'fisher', words: 6, dimensions: 16, ...overrides });
const toFloats = (row) => toMatrix([{ kind: 'bytes', width: row.bytes.length, rows: [row] }]).data;
const normalise = (values) => values.map((value) => value / Math.sqrt(dot(values, values)));

function computeReferenceVector({ projection, words, precisions, wordScales, temperature }, descriptors) {
  const { values, count, depth } = projectDescriptors(descriptors, projection);
  const vector = new Array(2 * words.data.length).fill(0);
  for (const point of range(count)) {
    const residuals = getRows(words).map((word) => word.map((centre, index) => values[point * depth + index] - centre));
    // Distances are between the point at seven bits and the rounded words.
    const distances = getRows(words)
      .map((word) => word.map((centre, index) => (values[point * depth + index] & ~1) + 0.5 - Math.round(centre)))
      .map((difference) => dot(difference, difference) / DISTANCE_PER_SCORE / Math.max(temperature, 1));
    const responsibilities = distances
      .map((distance) => Math.exp(Math.min(...distances) - distance))
      .map((responsibility) => (responsibility < 0.08 ? 0 : responsibility));
    residuals.forEach((residual, word) =>
      residual.forEach((value, index) => {
        const [standardised, weight] = [
          value * precisions[word * depth + index],
          (responsibilities[word] / sum(responsibilities)) * wordScales[word],
        ];
        vector[2 * word * depth + index] += weight * standardised;
        vector[(2 * word + 1) * depth + index] += (weight * (standardised ** 2 - 1)) / Math.SQRT2;
      }),
    );
  }
  const parts = splitIntoChunks(
    vector.map((value) => Math.sign(value) * Math.sqrt(Math.abs(value))),
    depth,
  );
  return normalise(parts.flatMap((part) => part.map((value) => value && value / Math.hypot(...part) ** 0.75)));
}

test.each([0, 1, 3])('matches the reference implementation at a softness of %d', async (softness) => {
  const settings = createSettings({ softness, regions: 'whole' });
  const codebook = await fisher.fit(sample, settings, createRandom(1));
  expect(
    dot(toFloats(fisher.createEncoder(codebook, settings)(image)), computeReferenceVector(codebook, image)),
  ).toBeCloseTo(1, 2);
});

test('repeating every descriptor changes nothing, over several batches of entries', async () => {
  const settings = createSettings({ softness: 3, words: 11 });
  const encode = fisher.createEncoder(await fisher.fit(sample, settings, createRandom(1)), settings);
  const repeated = takeDescriptors(
    image,
    range(800 * image.count).map((index) => index % image.count),
  );
  expect(dot(toFloats(encode(repeated)), toFloats(encode(image)))).toBeCloseTo(1, 2);
});

test('gives the same bytes from both builds of the kernels, from the pixels on', async () => {
  const settings = createSettings({ words: 20, dimensions: 48 });
  const feature = denseSift.settings.parse({ kind: 'dense-sift', step: 2, root: true, fast: true, mirror: true });
  const rows = [];
  for (const build of ['relaxed', 'plain']) {
    await startKernelBuild(build);
    const descriptors = denseSift.describe(drawBlobs(1, 90), feature);
    rows.push(fisher.createEncoder(await fisher.fit(descriptors, settings, createRandom(1)), settings)(descriptors));
  }
  expect(rows[0]).toEqual(rows[1]);
});

test('a band holds the vector of its own descriptors', async () => {
  const settings = createSettings({ regions: 'bands' });
  const codebook = await fisher.fit(sample, settings, createRandom(1));
  const vector = toFloats(fisher.createEncoder(codebook, settings)(image));
  const bottomDescriptors = takeDescriptors(
    image,
    range(image.count).filter((index) => image.frames[index * 3 + 1] >= 2 / 3),
  );
  expect(vector.length).toBe(computeFisherWidth(settings));
  expect(dot(vector, vector)).toBeCloseTo(1, 1.5);
  expect(
    dot(normalise(vector.slice(-vector.length / 4)), computeReferenceVector(codebook, bottomDescriptors)),
  ).toBeGreaterThan(0.97);
});

test('an image without descriptors has a vector of zeros', async () => {
  const settings = createSettings({ regions: 'bands-and-quarters' });
  const row = fisher.createEncoder(
    await fisher.fit(sample, settings, createRandom(1)),
    settings,
  )(takeDescriptors(sample, []));
  expect(new Set(toFloats(row))).toEqual(new Set([0]));
});

test('the projection centres its axes, orders them by variance, and ends with the position', () => {
  const { values } = projectDescriptors(sample, fitProjection(sample, 16, 1));
  const getAxis = (index) => range(sample.count).map((point) => values[point * 16 + index] - 128);
  const standardDeviations = [0, 5, 13].map((index) => Math.sqrt(dot(getAxis(index), getAxis(index)) / sample.count));
  expect(Math.abs(mean(getAxis(3)))).toBeLessThan(0.5);
  expect(standardDeviations[0]).toBeCloseTo(42, -0.5);
  expect(standardDeviations).toEqual(standardDeviations.toSorted((a, b) => b - a));
  expect(
    Math.abs(dot(getAxis(0), getAxis(5)) / sample.count / standardDeviations[0] / standardDeviations[1]),
  ).toBeLessThan(0.03);
  expect(Math.abs(getAxis(15)[0] - 255 * (sample.frames[1] - 0.5))).toBeLessThanOrEqual(1);
});
