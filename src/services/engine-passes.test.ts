import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { NO_ANNOTATIONS } from '../dataset/annotations.ts';
import { range } from '../math/arrays.ts';
import { createRandom } from '../math/random.ts';
import { createLocalExtractor } from '../pipeline/extractors/local.ts';
import { parseRecipe } from '../pipeline/recipe.ts';
import { JOBS } from '../pipeline/run-jobs.ts';
import {
  ATTRIBUTES,
  createHarness,
  files,
  getRecipe,
  presplitRecords,
  runOnNewEngine,
} from '../testing/engine-harness.ts';
import { createClusteredDescriptors, paintImage } from '../testing/images.ts';
import { createTestRequest } from '../testing/inline-engine.ts';

test('classify and attributes share two passes, and give the results that they give alone', async () => {
  const harness = createHarness();
  const outcomes = await harness.runAll([getRecipe('classify'), ATTRIBUTES]);
  expect(harness.takeCounts()).toEqual({ decodes: 72, reads: 72 });
  expect(outcomes[0].result).toEqual((await runOnNewEngine(getRecipe('classify'))).result);
  expect(outcomes[1].result).toEqual((await runOnNewEngine(ATTRIBUTES)).result);
});

test('with a given split they share one pass', async () => {
  const harness = createHarness();
  await harness.runAll([getRecipe('classify'), ATTRIBUTES], presplitRecords);
  expect(harness.takeCounts()).toEqual({ decodes: 36, reads: 36 });
});

test('jobs with different seeds sample their vocabularies in one pass', async () => {
  const harness = createHarness();
  const recipes = [1, 2].map((seed) => getRecipe('scenes-bow', { seed }));
  const outcomes = await harness.runAll(recipes, presplitRecords);
  expect(harness.takeCounts().decodes).toBe(36);
  expect(outcomes[1].model).toEqual((await runOnNewEngine(recipes[1], { data: presplitRecords })).model);
});

test('a large file is decoded once, because its pixels are retained', async () => {
  const harness = createHarness({
    readFile: (path) => Buffer.concat([files.get(path), Buffer.alloc(500_000)]),
    beforeDecode: (bytes) => bytes.subarray(0, -500_000),
  });
  const { result } = await harness.run(getRecipe('classify'));
  expect(harness.takeCounts()).toEqual({ decodes: 36, reads: 36 });
  expect(result).toEqual((await runOnNewEngine(getRecipe('classify'))).result);
});

test('past the budget for descriptors, a sampled image retains its pixels and is not decoded a third time', async () => {
  function describeImage() {
    const descriptors = createClusteredDescriptors(1, { count: 20 });
    // The budget counts the whole buffer, whose other pages are never touched.
    const values = new Uint8Array(new ArrayBuffer(25e6), 0, descriptors.values.length);
    values.set(descriptors.values);
    return { ...descriptors, values };
  }
  const settings = z.object({ kind: z.literal('large') });
  const describeSpy = vi.fn(describeImage);
  const harness = createHarness({ registry: [createLocalExtractor({ settings, describe: describeSpy })] });
  await harness.run(
    getRecipe('scenes-bow', { features: [{ kind: 'large', encoding: { kind: 'histogram', words: 4 } }] }),
  );
  expect(harness.takeCounts().decodes).toBe(72);
  expect(describeSpy.mock.calls.length).toBeGreaterThan(36);
});

test.each([
  ['before the first pass', getRecipe('classify', { maxSide: 1 }), /maxSide/],
  [
    'between the passes',
    getRecipe('classify', {
      features: [{ kind: 'colour-patches', encoding: { kind: 'histogram', vocabulary: [[1], [2]] } }],
    }),
    /imported vocabulary/,
  ],
  ['in training', getRecipe('classify', { learner: { kind: 'naive-bayes' } }), /needs counts/],
])('a job that fails %s does not stop the others', async (_, recipe, message) => {
  const [failure, success] = await createHarness().runAll([recipe, ATTRIBUTES]);
  expect(failure.error).toMatch(message);
  expect(success.model.outputs).toEqual(['upright', 'level']);
});

describe('a large dataset without a split', () => {
  const recipe = getRecipe('classify', {
    features: [{ kind: 'colour-patches', cells: 8, encoding: { kind: 'histogram', words: 4, images: 300 } }],
    learner: { kind: 'naive-bayes' },
  });
  const data = range(1200).map((index) => ({ id: `${index}`, label: `${index % 2}` }));
  /** Records with the same remainder by `groupCount` have the same pixels. The last byte makes each file distinct. */
  const createNoiseHarness = (groupCount, onDecode) =>
    createHarness({
      readFile: (path) => Uint16Array.of(path % groupCount, Number(path)).buffer,
      decode([low, high]) {
        const random = createRandom(low + 256 * high);
        onDecode();
        return paintImage(16, 16, () => range(3).map(() => random.below(256)));
      },
    });

  test('is decoded once, and holds out its usual fraction', async () => {
    const decodeSpy = vi.fn();
    const { splits } = await createNoiseHarness(1200, decodeSpy).run(recipe, { data });
    expect(decodeSpy).toHaveBeenCalledTimes(1200);
    expect(splits.filter((split) => split === 'test')).toHaveLength(360);
  });

  test.each([600, 20])(
    'learns no vocabulary from a held-out image among %i groups of duplicates',
    async (groupCount) => {
      const plan = await JOBS.categories.plan(
        { dataset: createTestRequest(data).dataset },
        parseRecipe(recipe),
        NO_ANNOTATIONS,
      );
      const sorted = createTestRequest(data).dataset.records;
      const groups = sorted.map(({ id }) => id % groupCount);
      const { imageRecords } = plan.split({ recordIndices: range(1200), groups });
      const { records: splitRecords } = await createNoiseHarness(groupCount, () => {}).run(recipe, { data });
      const testIds = new Set(splitRecords.filter(({ split }) => split === 'test').map(({ id }) => id));
      expect(testIds.size).toBe(360);
      expect(imageRecords.filter(({ id }) => testIds.has(id))).toEqual([]);
      expect(imageRecords === plan.expectedImageRecords).toBe(groupCount === 600);
    },
  );
});
