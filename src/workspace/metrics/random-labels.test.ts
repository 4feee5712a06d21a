// With random labels there is nothing to learn, so any metric above chance shows a leak or a selection bias.
import * as fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { NO_ANNOTATIONS } from '../../dataset/annotations.ts';
import { mean, range, sum } from '../../math/arrays.ts';
import { createRandom } from '../../math/random.ts';
import { PRESETS } from '../../pipeline/presets.ts';
import { drawBlobs, toPng } from '../../testing/images.ts';
import { createInlineEngine, createTestOptions, createTestRequest, runRecipe } from '../../testing/inline-engine.ts';
import { readTinyModel } from '../../testing/tiny-model.ts';
import { withTerms } from '../recipes.ts';
import { getCategoryMetrics } from './categories.ts';
import { evaluateRanking } from './rankings.ts';

const PRODUCT_COUNT = 60;
const VIEW_COUNT = 2;
const COLUMNS = [{ name: 'kind', role: 'target' }];
const getPath = (product, view) => `${product}-${view}.png`;

// A product's views are alike, but too far apart to be near-duplicates.
const files = new Map(
  range(PRODUCT_COUNT).flatMap((product) =>
    range(VIEW_COUNT).map((view) => [getPath(product, view), toPng(drawBlobs(product, 32, 32, { turns: view / 40 }))]),
  ),
);
const engine = createInlineEngine({ readModel: readTinyModel });
const options = createTestOptions((path) => files.get(path));

/** Each returns the records of one product. */
const GROUPINGS = {
  single: (product) => [{ id: getPath(product, 0) }],
  'images of a row': (product) => [
    { id: `${product}`, images: range(VIEW_COUNT).map((view) => getPath(product, view)) },
  ],
  'shared key': (product) => range(VIEW_COUNT).map((view) => ({ id: getPath(product, view), key: `sku ${product}` })),
  'shared description': (product) =>
    range(VIEW_COUNT).map((view) => ({ id: getPath(product, view), text: `Article p${product} in stock` })),
  'shared image': (product) =>
    range(VIEW_COUNT).map((view) => ({ id: `${product} ${view}`, images: [getPath(product, 0)] })),
};

/** The number of products in each class. */
const classSizes = fc.oneof(
  fc
    .tuple(fc.integer({ min: 2, max: 5 }), fc.integer({ min: 2, max: 30 }))
    .map(([classCount, size]) => range(classCount).fill(Math.min(size, Math.floor(PRODUCT_COUNT / classCount)))),
  fc
    .tuple(fc.integer({ min: 24, max: 44 }), fc.array(fc.integer({ min: 2, max: 8 }), { minLength: 1, maxLength: 2 }))
    .map(([largest, others]) => [largest, ...others]),
);

/** Labels are assigned to products at random, so they are independent of the images. */
async function sampleDatasets(count, seed, sizesArbitrary = classSizes) {
  const designs = fc.record({ sizes: sizesArbitrary, grouping: fc.constantFrom(...Object.values(GROUPINGS)) });
  const samples = await fc.sample(fc.noBias(designs), { numRuns: count, seed });
  return [...samples].map(({ sizes, grouping }, trial) => {
    const products = createRandom(seed, trial).shuffle(range(PRODUCT_COUNT));
    const labels = sizes.flatMap((size, classIndex) => range(size).map(() => `c${classIndex}`));
    const createRecords = (product, label) => grouping(product).map((record) => ({ ...record, label }));
    const records = labels.flatMap((label, index) => createRecords(products[index], label));
    return { sizes, records, otherRecords: products.slice(labels.length).flatMap((product) => createRecords(product)) };
  });
}

async function runOn(records, job) {
  const request = createTestRequest(records, { columns: COLUMNS });
  return { ...(await runRecipe(engine, request, options, job)), dataset: request.dataset };
}

/** Vocabularies use no labels, so the trials share them, and with them every image's cached vectors. */
async function fitExtractors({ features, maxSide }) {
  const recipe = { ...PRESETS.similar.recipe, features, maxSide };
  const records = [...files.keys()].map((id) => ({ id }));
  return (await runOn(records, { recipe })).model.extractors;
}

test('every recipe that reports a metric is tested here', () => {
  const ids = Object.entries(PRESETS).flatMap(([id, { course, recipe }]) =>
    !course && ['categories', 'attributes', 'fill'].includes(recipe.job) ? id : [],
  );
  expect(ids).toEqual(['classify', 'classify-best', 'zero-shot', 'fill', 'attributes']);
});

describe.each([
  { id: 'classify', trialCount: 100, maxBias: 0.03, minCoverage: 0.92 },
  { id: 'classify-best', trialCount: 24, maxBias: 0.06, minCoverage: 0.85 },
  { id: 'zero-shot', trialCount: 24, maxBias: 0.06, minCoverage: 0.85 },
])('$id', ({ id, trialCount, maxBias, minCoverage }) => {
  const trials = [];
  beforeAll(async () => {
    const { recipe } = PRESETS[id];
    const extractors = await fitExtractors(recipe);
    for (const { sizes, records } of await sampleDatasets(trialCount, 1)) {
      const [{ accuracy, interval }] = getCategoryMetrics(await runOn(records, { recipe, extractors })).variants;
      trials.push({ chance: 1 / sizes.length, accuracy, interval });
    }
  });

  test('reports chance', () => {
    expect(Math.abs(mean(trials.map(({ accuracy, chance }) => accuracy - chance)))).toBeLessThan(maxBias);
  });

  test('has a 95% interval that covers chance about as often', () => {
    const coverage = mean(trials.map(({ chance, interval: { low, high } }) => Number(low <= chance && chance <= high)));
    expect(coverage).toBeGreaterThanOrEqual(minCoverage);
    // An interval from 0 to 1 would always cover.
    expect(mean(trials.map(({ interval: { low, high } }) => high - low))).toBeLessThan(0.5);
  });
});

/** The expected average precision of a random order of `count` records, of which `relevantCount` are relevant. */
function computeChancePrecision(relevantCount, count) {
  const harmonicNumber = sum(range(count).map((index) => 1 / (index + 1)));
  return (relevantCount - 1 + ((count - relevantCount) * harmonicNumber) / count) / (count - 1);
}

test('attributes reports the average precision of a random order', async () => {
  const recipe = withTerms(PRESETS.attributes.recipe, ['quilted']);
  const twoClasses = fc.tuple(fc.integer({ min: 6, max: 20 }), fc.integer({ min: 10, max: 40 }));
  const excesses = [];
  for (const { sizes, records } of await sampleDatasets(30, 2, twoClasses)) {
    const described = records.map((record) => ({
      ...record,
      text: `${record.label === 'c0' ? 'Quilted' : 'Plain'} ${record.text ?? 'thing'}`,
    }));
    const values = new Map(
      described.flatMap(({ id, images = [id], label }) =>
        images.map((path) => [path, [label === 'c0' ? 'quilted' : 'plain']]),
      ),
    );
    const sources = { annotations: NO_ANNOTATIONS, groundTruth: { values } };
    const { averagePrecision } = evaluateRanking(await runOn(described, { recipe }), 0, sources);
    excesses.push(averagePrecision - computeChancePrecision(sizes[0], sum(sizes)));
  }
  expect(Math.abs(mean(excesses))).toBeLessThan(0.06);
});

test('fill claims no precision above that of guessing the commonest value', async () => {
  const { recipe } = PRESETS.fill;
  const extractors = await fitExtractors(recipe);
  const givenSizes = classSizes.filter((sizes) => sum(sizes) >= 10 && sum(sizes) <= PRODUCT_COUNT - 10);
  const outcomes = [];
  for (const { sizes, records, otherRecords } of await sampleDatasets(24, 3, givenSizes)) {
    const rows = [...records, ...otherRecords].map(({ label = '', ...record }) => ({ ...record, cells: [label] }));
    const { result } = await runOn(rows, { recipe: { ...recipe, columns: ['kind'] }, extractors });
    const chance = Math.max(...sizes) / sum(sizes);
    outcomes.push(Number(result.columns[0].curve.every(({ coverage, low }) => coverage === 0 || low <= chance)));
  }
  expect(mean(outcomes)).toBeGreaterThanOrEqual(0.85);
});
