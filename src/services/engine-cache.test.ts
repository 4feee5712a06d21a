import { expect, test } from 'vitest';
import { NO_ANNOTATIONS } from '../dataset/annotations.ts';
import { range } from '../math/arrays.ts';
import { decodeInNode } from '../testing/decode.ts';
import {
  annotateLabels,
  ATTRIBUTES,
  createHarness,
  files,
  getRecipe,
  presplitRecords,
  records,
  runOnNewEngine,
} from '../testing/engine-harness.ts';
import { drawStripes, toPng } from '../testing/images.ts';
import { createInlineEngine, createTestOptions, createTestRequest, runRecipe } from '../testing/inline-engine.ts';

const options = createTestOptions((path) => files.get(path));

function createCacheStore() {
  const values = new Map();
  return {
    values,
    get: async (projectId, key) => structuredClone(values.get(`${projectId} ${key}`)),
    getAll: async (projectId, prefix) =>
      [...values]
        .filter(([key]) => key.startsWith(`${projectId} ${prefix}`))
        .map(([, value]) => structuredClone(value)),
    put: async (projectId, key, value) => void values.set(`${projectId} ${key}`, structuredClone(value)),
  };
}

/** Saving starts in the task after a call ends. */
const waitForSaving = () => new Promise((resolve) => setTimeout(resolve));

test('each image is decoded once, and none for a changed learner, label or scaling', async () => {
  const harness = createHarness();
  const recipe = getRecipe('bags-bayes');
  await harness.run(recipe);
  expect(harness.takeCounts().decodes).toBe(36);
  const [sift, text] = recipe.features;
  const features = [{ ...sift, encoding: { ...sift.encoding, scaling: 'l2' } }, text];
  const annotations = annotateLabels([[records[0].id, 'level']]);
  const outcome = await harness.run({ ...recipe, features, learner: { kind: 'linear-svm' } }, { annotations });
  expect(harness.takeCounts()).toEqual({ decodes: 0, reads: 0 });
  expect(outcome.records.find(({ id }) => id === records[0].id).label).toBe('level');
  await harness.run({ ...recipe, maxSide: 100 });
  expect(harness.takeCounts().decodes).toBe(36);
});

test('one added training image extracts one image, unless it enters the vocabulary’s sample', async () => {
  const [sift] = getRecipe('scenes-bow').features;
  const recipe = getRecipe('scenes-bow', { features: [{ ...sift, encoding: { ...sift.encoding, images: 4 } }] });
  const decodeCounts = [];
  for (const added of presplitRecords.filter(({ split }) => split === 'train')) {
    const harness = createHarness();
    await harness.run(recipe, { data: presplitRecords.filter((record) => record !== added) });
    harness.takeCounts();
    await harness.run(recipe, { data: presplitRecords });
    decodeCounts.push(harness.takeCounts().decodes);
  }
  expect(decodeCounts.filter((count) => count === 1)).toHaveLength(24 - 4);
});

test('reused extractors extract only the added image, and the lexicon is fitted again', async () => {
  const harness = createHarness();
  const { model } = await harness.run(getRecipe('classify'), { data: presplitRecords });
  harness.takeCounts();
  const data = [...presplitRecords, { id: 'other.png', label: 'level', split: 'train', text: 'new new' }];
  const retrained = await harness.run(model.recipe, { data, extractors: structuredClone(model.extractors) });
  expect(harness.takeCounts().decodes).toBe(1);
  expect(retrained.model.extractors.slice(0, -1)).toEqual(model.extractors.slice(0, -1));
  expect(retrained.model.extractors.at(-1).state.words).toContain('new');
});

test('identical files are extracted once, and a new file under an old path is extracted', async () => {
  const copies = records.map((record) => ({ ...record, id: `copy ${record.id}` }));
  const contents = new Map([...files, ...records.map(({ id }) => [`copy ${id}`, files.get(id)])]);
  const harness = createHarness({ readFile: (path) => contents.get(path) });
  await harness.run(ATTRIBUTES, { data: [...records, ...copies] });
  expect(harness.takeCounts()).toEqual({ decodes: 36, reads: 72 });

  let decodeCount = 0;
  const engine = createInlineEngine({ decode: (bytes) => (decodeCount++, decodeInNode(bytes)) });
  await runRecipe(engine, createTestRequest(records), options, { recipe: ATTRIBUTES });
  contents.set(records[0].id, files.get('other.png'));
  const request = { ...createTestRequest(records, { id: 'another dataset' }), projectId: 'test' };
  await runRecipe(
    engine,
    request,
    createTestOptions((path) => contents.get(path)),
    { recipe: ATTRIBUTES },
  );
  expect(decodeCount).toBe(37);
});

test('a query between two outcomes uses the rows of the unfinished call', async () => {
  const { engine, takeCounts } = createHarness();
  const request = createTestRequest(records);
  const decodeCounts = [];
  async function onOutcome(_, { model }) {
    takeCounts();
    await engine.findSimilar(
      {
        ...request,
        key: 'run',
        run: { model, recordIndices: Int32Array.from(range(36)) },
        query: { like: 0, count: 1 },
      },
      options,
    );
    decodeCounts.push(takeCounts().decodes);
  }
  await engine.run(
    { ...request, jobs: [{ recipe: ATTRIBUTES, annotations: NO_ANNOTATIONS }] },
    { ...options, onOutcome },
  );
  expect(decodeCounts).toEqual([0]);
});

test('a changed description is read again, though its path and its image stay', async () => {
  const harness = createHarness();
  const getWords = async (data) =>
    (await harness.run(getRecipe('classify'), { data })).model.extractors.at(-1).state.words;
  expect(await getWords(records)).toContain('fine');
  const changed = records.map((record) => ({ ...record, text: record.text?.replace('fine', 'bold') }));
  expect(await getWords(changed)).not.toContain('fine');
});

test('a new engine continues from the store, within the same project only', async () => {
  const cacheStore = createCacheStore();
  const data = [...records, { id: 'broken.png' }];
  const first = await createHarness({ cacheStore }).run(getRecipe('classify'), { data });
  await waitForSaving();
  const harness = createHarness({ cacheStore });
  const second = await harness.run(getRecipe('classify'), { data });
  expect([second.result, second.skipped]).toEqual([first.result, first.skipped]);
  expect(harness.takeCounts()).toEqual({ decodes: 0, reads: 0 });
  await harness.run(getRecipe('classify'), { id: 'another' });
  expect(harness.takeCounts().decodes).toBe(72);
});

test('rows are stored after the call, in segments of up to 256 images', async () => {
  const cacheStore = createCacheStore();
  const harness = createHarness({ cacheStore, readFile: (path) => toPng(drawStripes(0, Number(path), 16)) });
  const data = range(300).map((index) => ({ id: `${index}` }));
  await harness.run(getRecipe('similar', { features: [{ kind: 'hsv', bins: 2 }] }), { data });
  expect(cacheStore.values.size).toBe(0);
  await waitForSaving();
  const segmentSizes = [...cacheStore.values.values()].filter(Array.isArray).map(({ length }) => length);
  // Content hashes, fingerprints and histograms.
  expect(segmentSizes.toSorted()).toEqual([256, 256, 256, 44, 44, 44]);
});

test.each([10, 45, 68])('a run that is aborted after %i decodes resumes to the same result', async (decodeLimit) => {
  const cacheStore = createCacheStore();
  const controller = new AbortController();
  let decodeCount = 0;
  const beforeDecode = () => void (++decodeCount === decodeLimit && controller.abort(new Error('Cancelled.')));
  const aborted = createHarness({ cacheStore, beforeDecode }).run(getRecipe('classify'), {
    signal: controller.signal,
  });
  await expect(aborted).rejects.toThrow('Cancelled.');
  await waitForSaving();
  const harness = createHarness({ cacheStore });
  const [resumed, expected] = [await harness.run(getRecipe('classify')), await runOnNewEngine(getRecipe('classify'))];
  expect([resumed.model, resumed.result]).toEqual([expected.model, expected.result]);
  expect(harness.takeCounts().decodes).toBeLessThan(72);
});

const failingPath = presplitRecords[11].id;
test.each([
  ['read', { beforeRead: (path) => (path === failingPath ? { path, reason: 'Unavailable.' } : undefined) }],
  [
    'decode',
    {
      beforeDecode(bytes) {
        if (Buffer.from(bytes).equals(files.get(failingPath))) throw new Error('Unavailable.');
      },
    },
  ],
])('a transient %s failure is not cached, nor is the vocabulary that lacked the file', async (_, failures) => {
  let isFailing = true;
  const harness = createHarness({
    beforeRead: (path) => (isFailing ? failures.beforeRead?.(path) : undefined),
    beforeDecode: (bytes) => (isFailing ? failures.beforeDecode?.(bytes) : undefined),
  });
  for (const data of [presplitRecords, records]) {
    const id = data === records ? 'stratified' : 'given';
    isFailing = true;
    const degraded = await harness.run(getRecipe('classify'), { data, id });
    expect(degraded.skipped).toEqual([{ path: failingPath, reason: 'Unavailable.' }]);
    isFailing = false;
    const recovered = await harness.run(getRecipe('classify'), { data, id });
    expect(recovered.skipped).toEqual([]);
    expect(recovered.model).toEqual((await runOnNewEngine(getRecipe('classify'), { data })).model);
  }
});

test('applied models share one pass, and nothing is cached', async () => {
  const outcomes = await createHarness().runAll([getRecipe('classify'), ATTRIBUTES]);
  const models = outcomes.map(({ model }) => model);
  const cacheStore = createCacheStore();
  const harness = createHarness({ cacheStore });
  for (const _ of range(2)) {
    const applied = await harness.apply(models, records);
    expect(applied[1].result.scores).toEqual(outcomes[1].result.scores);
    expect(harness.takeCounts()).toEqual({ decodes: 36, reads: 36 });
  }
  await waitForSaving();
  expect(cacheStore.values.size).toBe(0);
});
