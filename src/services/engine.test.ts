import { describe, expect, test } from 'vitest';
import { mean, range } from '../math/arrays.ts';
import { getRows, takeRows } from '../math/matrix.ts';
import { toMatrix } from '../math/vectors.ts';
import { getBaseline } from '../pipeline/baseline.ts';
import { isCourseRecipe, PRESETS } from '../pipeline/presets.ts';
import { parseRecipe } from '../pipeline/recipe.ts';
import { getRunRecords } from '../pipeline/run.ts';
import {
  ANGLES,
  annotateLabels,
  ATTRIBUTES,
  createHarness,
  files,
  getRecipe,
  presplitRecords,
  records,
  runOnNewEngine,
} from '../testing/engine-harness.ts';
import { drawBlobs, drawStripes, toPng } from '../testing/images.ts';
import { createTestOptions, createTestRequest } from '../testing/inline-engine.ts';

function computeRunAccuracy({ records: runRecords, model, result }) {
  const { evaluated, variants } = result;
  return mean(evaluated.map((row) => Number(model.outputs[variants[0].predicted[row]] === runRecords[row].label)));
}

const options = createTestOptions((path) => files.get(path));

describe('recipes', () => {
  test.each(Object.keys(PRESETS))('the preset %s lists every setting', (id) => {
    expect(parseRecipe(PRESETS[id].recipe)).toEqual(PRESETS[id].recipe);
    expect(PRESETS[id].recipe.id).toBe(id);
    expect(isCourseRecipe(PRESETS[id].recipe)).toBe(PRESETS[id].course);
  });

  test('a stored recipe without splitSeed or columns gets their defaults', () => {
    const [classify, attributes] = [getRecipe('classify'), getRecipe('attributes')];
    expect(parseRecipe({ ...classify, evaluation: { ...classify.evaluation, splitSeed: undefined } })).toEqual(
      classify,
    );
    expect(parseRecipe({ ...attributes, labels: { ...attributes.labels, columns: undefined } })).toEqual(attributes);
  });
});

describe('categories', () => {
  // Keypoint SIFT is invariant to rotation, so it cannot tell the stripes apart. Here a class is a scene at any angle.
  const sceneFiles = new Map(
    records.map(({ id, label }, index) => [
      id,
      toPng(drawBlobs(Object.keys(ANGLES).indexOf(label), 96, 96, { turns: index / 13 })),
    ]),
  );
  const sceneHarness = createHarness({ readFile: (path) => sceneFiles.get(path) ?? files.get(path) });

  test.each(['classify', 'classify-best', 'scenes-bow', 'normal-bayes', 'bags-bayes'])(
    '%s learns the classes, skips a broken file, and scores a one-pixel image',
    async (id) => {
      const outcome = await (id === 'bags-bayes' ? sceneHarness : createHarness()).run(getRecipe(id), {
        data: [...records, { id: 'broken.png' }, { id: 'dot.png' }],
      });
      expect(outcome.skipped.map(({ path }) => path)).toEqual(['broken.png']);
      expect(outcome.records).toHaveLength(37);
      expect(outcome.result.evaluated).toHaveLength(12);
      expect(computeRunAccuracy(outcome)).toBeGreaterThan(0.9);
      expect(takeRows(outcome.result.scores, [0]).data.every(Number.isFinite)).toBe(true);
    },
  );

  test('the results are the same for any pool size', async () => {
    const [one, many] = await Promise.all(
      [1, 5].map((poolSize) => createHarness({ poolSize }).run(getRecipe('classify'))),
    );
    expect(many.result).toEqual(one.result);
    expect(one.result.variants.map(({ name }) => name)).toEqual(['Image and text', 'Image only', 'Text only']);
  });

  test('splitSeed changes the split, and seed changes only the model', async () => {
    const recipe = getRecipe('classify');
    const original = await runOnNewEngine(recipe);
    const reseeded = await runOnNewEngine({ ...recipe, seed: 2 });
    expect(reseeded.splits).toEqual(original.splits);
    expect(reseeded.result.scores).not.toEqual(original.result.scores);
    const resplit = await runOnNewEngine({ ...recipe, evaluation: { ...recipe.evaluation, splitSeed: 2 } });
    expect(resplit.result.evaluated).not.toEqual(original.result.evaluated);
  });

  test('nothing is learnt from the test images or their text', async () => {
    const replaced = [
      ...presplitRecords.filter(({ split }) => split === 'train'),
      { id: 'other.png', label: 'level', split: 'test', text: 'new new words' },
    ];
    const [first, second] = await Promise.all(
      [presplitRecords, replaced].map((data) => runOnNewEngine(getRecipe('classify'), { data })),
    );
    expect(second.model).toEqual(first.model);
  });

  test('cross-validates if no test image has a label', async () => {
    const data = [...records.map((record) => ({ ...record, split: 'train' })), { id: 'other.png', split: 'test' }];
    const outcome = await runOnNewEngine(getRecipe('scenes-bow'), { data });
    expect(outcome.result).toMatchObject({ crossValidated: true, evaluated: { length: 36 } });
    expect(computeRunAccuracy(outcome)).toBeGreaterThan(0.9);
  });

  test('unlabelled records are classified from a few annotations', async () => {
    const annotations = annotateLabels(
      records.filter((_, index) => index % 12 < 3).map(({ id, label }) => [id, label]),
    );
    const outcome = await runOnNewEngine(getRecipe('classify'), {
      data: records.map(({ id }) => ({ id })),
      annotations,
    });
    const [{ predicted }] = outcome.result.variants;
    const hits = outcome.records.map(({ id }, row) => Number(id.startsWith(outcome.model.outputs[predicted[row]])));
    expect(mean(hits)).toBeGreaterThan(0.9);
    expect(outcome.annotations).toBe(annotations);
  });

  test.each([
    ['one class', records.slice(0, 12), {}, /every training image is labelled "upright"/],
    ['no labels', [{ id: 'dot.png' }], {}, /no training image has a label/],
    ['a setting out of range', records, { maxSide: 1 }, /maxSide/],
  ])('the error names the cause with %s', async (_, data, changes, message) => {
    await expect(runOnNewEngine(getRecipe('classify', changes), { data })).rejects.toThrow(message);
  });
});

describe('similar', () => {
  // The preset's patches are 24 pixels wide and more, so these images are larger than the others.
  const largeFiles = new Map(records.map(({ id, label }, index) => [id, toPng(drawStripes(ANGLES[label], index, 96))]));
  const harness = createHarness({ readFile: (path) => largeFiles.get(path) });

  test('similar images are each other’s neighbours, in a run and when its model is applied', async () => {
    const { records: runRecords, result, model } = await harness.run(getRecipe('similar'));
    expect(result.count).toBe(20);
    const hits = runRecords.map(({ label }, row) => Number(runRecords[result.neighbours[row * 20]].label === label));
    expect(mean(hits)).toBeGreaterThan(0.9);
    expect((await harness.apply([model], records))[0].result).toEqual(result);
  });

  test('apply rejects a dataset past the vector budget before it reads an image', async () => {
    const recipe = getRecipe('similar');
    const features = recipe.features.map((feature) => ({
      ...feature,
      encoding: { ...feature.encoding, regions: 'bands' },
    }));
    const { model } = await harness.run({ ...recipe, features });
    harness.takeCounts();
    const manyRecords = range(100_000).map((index) => ({ id: `${index}.png` }));
    await expect(harness.apply([model], manyRecords)).rejects.toThrow(/do not fit in memory/);
    expect(harness.takeCounts().reads).toBe(0);
  });

  test('the error names an example if no image is readable', async () => {
    const data = [{ id: 'broken.png' }];
    await expect(runOnNewEngine(getRecipe('similar'), { data })).rejects.toThrow(/None of the images.*broken\.png/);
  });
});

describe('records', () => {
  async function extractRecordFeatures(recipe, data) {
    const { engine, run: runOnEngine } = createHarness();
    const { model } = await runOnEngine(recipe);
    return engine.extractFeatures({ ...createTestRequest(data), model }, options);
  }
  const [first, second] = [records[0].id, records[12].id];
  const pooledRecords = [
    { id: 'a', images: [first] },
    { id: 'b', images: [second, 'broken.png'] },
    { id: 'c', images: [first, second] },
  ];

  test('a record’s vector is the mean of its images’ vectors', async () => {
    const features = await extractRecordFeatures(getRecipe('classify'), pooledRecords);
    expect(features.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['bytes', 'dense']));
    for (const vectors of features.filter(({ kind }) => kind !== 'sparse')) {
      const [a, b, pooled] = getRows(toMatrix([vectors]));
      const tolerance = vectors.kind === 'bytes' ? vectors.rows[2].scale : 1e-6;
      expect(pooled.every((value, index) => Math.abs(value - (a[index] + b[index]) / 2) <= tolerance)).toBe(true);
      expect(a).not.toEqual(b);
    }
  });

  test('raw counts are summed', async () => {
    const recipe = getBaseline(getRecipe('scenes-bow')).recipe;
    const [a, b, pooled] = (await extractRecordFeatures(recipe, pooledRecords))[0].rows;
    expect(pooled).toEqual(a.map((count, index) => count + b[index]));
  });

  test('a record without a readable image is left out', async () => {
    const data = [
      ...records,
      { id: 'a', images: [] },
      { id: 'b', images: ['broken.png'] },
      { id: 'c', images: [second, 'broken.png'] },
    ];
    const outcome = await runOnNewEngine(ATTRIBUTES, { data });
    expect([...outcome.recordIndices]).toEqual(range(37).map((index) => index + 2));
    expect(outcome.records[0]).toMatchObject({ id: 'c', images: [second] });
    expect(outcome.skipped.map(({ path }) => path)).toEqual(['broken.png']);
  });

  test('records that share an image or a key stay in one split, and only shared images are duplicates', async () => {
    const keyed = records.map((record, index) => ({ ...record, key: `product ${index >> 1}` }));
    const sharing = records.map(({ id, label }) => ({ id: `${id} again`, images: [id], label }));
    const outcome = await runOnNewEngine(getRecipe('scenes-bow'), { data: [...keyed, ...sharing] });
    const keysByImage = new Map(keyed.map(({ id, key }) => [id, key]));
    const assignments = outcome.records.map(({ images, split }) => `${keysByImage.get(images[0])} ${split}`);
    expect(new Set(assignments).size).toBe(18);
    expect(outcome.result.evaluated).toHaveLength(24);
    expect(outcome.duplicates).toEqual(range(36).map((index) => [2 * index, 2 * index + 1]));
  });
});

describe('apply', () => {
  test('a model gives the scores that it gave in its run', async () => {
    const { model, result, records: runRecords } = await runOnNewEngine(getRecipe('classify'));
    const testRecords = result.evaluated.map((row) => runRecords[row]);
    const [applied] = await createHarness().apply([model], testRecords);
    expect(applied.result.scores).toEqual(takeRows(result.scores, result.evaluated));
  });

  test('training images are scored and marked, and only the others are evaluated, on corrected labels', async () => {
    const trained = await runOnNewEngine(getRecipe('classify'));
    const correctedId = trained.records[trained.result.evaluated[0]].id;
    const harness = createHarness();
    const [applied] = await harness.apply([trained.model], records, annotateLabels([[correctedId, 'upright']]));
    expect(applied.splits).toEqual(trained.splits.map((split) => (split === 'train' ? split : undefined)));
    expect(applied.result.evaluated).toEqual(trained.result.evaluated);
    expect(applied.result.scores.data.every(Number.isFinite)).toBe(true);
    expect(applied.result.variants[0].meanRank).toBeGreaterThan(trained.result.variants[0].meanRank);
    expect(getRunRecords(createTestRequest(records).dataset, applied).find(({ id }) => id === correctedId).label).toBe(
      'upright',
    );

    const [legacy] = await harness.apply([{ ...trained.model, trainingImageHashes: undefined }], records);
    expect(legacy.result.scores).toEqual(applied.result.scores);
    expect(legacy.result.evaluated).toHaveLength(36);
  });

  test('batches of records are joined in order, past a batch with no readable image', async () => {
    const { model, result, records: runRecords } = await runOnNewEngine(ATTRIBUTES);
    const data = range(1600).map((index) => ({
      id: `${10_000 + index}`,
      images: [index < 600 ? 'broken.png' : runRecords[index % 36].id],
    }));
    const [applied] = await createHarness().apply([model], data);
    const expectedIndices = range(1000).map((index) => 600 + index);
    expect([...applied.recordIndices]).toEqual(expectedIndices);
    expect(applied.result.scores).toEqual(
      takeRows(
        result.scores,
        expectedIndices.map((index) => index % 36),
      ),
    );
    expect(applied.skipped).toHaveLength(1);
    expect(applied.duplicates).toHaveLength(36);
  });
});
