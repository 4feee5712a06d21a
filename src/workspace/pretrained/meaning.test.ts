// The tiny models have random weights, so these tests cover what is computed and cached, not how well.
import { describe, expect, test, vi } from 'vitest';
import { NO_ANNOTATIONS } from '../../dataset/annotations.ts';
import { sum } from '../../math/arrays.ts';
import { listPretrainedModels } from '../../pipeline/presets/pretrained.ts';
import { PRETRAINED_MODELS } from '../../pretrained/catalogue.ts';
import { decodeImageInNode } from '../../testing/decode.ts';
import { createTinyModelStore } from '../../testing/model-store.ts';
import { createTestPlatform } from '../../testing/platform.ts';
import { createStripeDirectory, drawStripeFile, readResults } from '../../testing/workspace.ts';
import { createScope } from '../explore/scope.ts';
import { parseQuery, searchScope } from '../explore/search.ts';
import { getColumnViews } from '../fill/cells.ts';
import { getSelectedRun } from '../history.ts';
import { getRecipe, listPlannedModels, listRequestedModels } from '../recipes.ts';
import { createWorkspace } from '../workspace.ts';
import { getOutputFractions } from './usage.ts';

const IMAGE_COUNT = 12;
const SIGLIP = ['siglip-base'];

const createPile = () =>
  Array.from({ length: IMAGE_COUNT }, (_, index) => drawStripeFile(`pile/${index}.png`, index, index % 2 === 0, 'red'));

async function openWithModels(storedIds, files, request = {}) {
  const decodeImage = vi.fn(decodeImageInNode);
  const workspace = createWorkspace(
    createTestPlatform({ modelStore: await createTinyModelStore(storedIds), decodeImage }),
  );
  await workspace.pretrained.initialised;
  await workspace.openFiles(files, request);
  // Only the embedding pass decodes at this size.
  const countEmbeddings = () => decodeImage.mock.calls.filter(([, maxSide]) => maxSide === 640).length;
  return { workspace, countEmbeddings };
}

describe('the models that a project uses', () => {
  test.each([
    [{}, SIGLIP],
    [{ recipeId: 'classify' }, []],
    [{ recipeId: 'classify', pretrainedModelIds: ['dinov2-small'] }, ['dinov2-small']],
    [{ recipeId: 'scenes-bow', pretrainedModelIds: SIGLIP }, []],
    [{ recipeId: 'zero-shot' }, SIGLIP],
  ])('with SigLIP stored, the request %j uses %j', async (request, expectedIds) => {
    const { workspace } = await openWithModels(SIGLIP, createStripeDirectory('stripes', { count: 4 }), request);
    expect(listPlannedModels(workspace.getProject())).toEqual(expectedIds);
    expect(listRequestedModels(request)).toEqual(request.recipeId ? expectedIds : []);
  });

  test('a removed model leaves the edited recipes too', async () => {
    const { workspace } = await openWithModels(SIGLIP, createPile(), { terms: ['red'] });
    const getAttributesRecipe = () => getRecipe(workspace.getProject(), 'attributes');
    expect(listPretrainedModels(getAttributesRecipe())).toEqual(SIGLIP);
    await workspace.removeModel('siglip-base');
    expect(listPretrainedModels(getAttributesRecipe())).toEqual([]);
    expect(getAttributesRecipe().labels.terms).toEqual(['red']);
  });
});

test('a stored model runs after a preview without it, and embeds each image once for every job and query', async () => {
  const files = createStripeDirectory('stripes', { count: IMAGE_COUNT });
  const { workspace, countEmbeddings } = await openWithModels(SIGLIP, files);
  const { dataset } = workspace.getProject();
  const attributesRecipe = getRecipe(workspace.getProject(), 'attributes');
  workspace.editRecipe({ ...attributesRecipe, labels: { ...attributesRecipe.labels, terms: ['red'], minExamples: 2 } });

  const [categories, attributes] = await workspace.run();
  expect(workspace.getProject().runs.map(({ pretrainedModels }) => pretrainedModels?.length ?? 0)).toEqual([
    0, 0, 1, 1,
  ]);
  expect((await readResults(workspace)).pretrainedModels).toEqual([
    { id: 'siglip-base', revision: PRETRAINED_MODELS['siglip-base'].revision, backend: 'wasm-int8' },
  ]);
  for (const { model } of [categories, attributes]) {
    const fractions = getOutputFractions(model, 0);
    expect(fractions.map(({ modelId }) => modelId)).toContain('siglip-base');
    expect(sum(fractions.map(({ fraction }) => fraction))).toBeCloseTo(1);
  }

  await workspace.findNeighbours(dataset);
  await workspace.indexMeaning(dataset);
  await workspace.applyModels([categories.model]);
  expect(workspace.getProject().neighbourRun.pretrainedModels).toHaveLength(1);
  expect(countEmbeddings()).toBe(IMAGE_COUNT);
});

describe('zero-shot', () => {
  const request = { recipeId: 'zero-shot', terms: ['red stripes', 'blue blobs'] };

  test('ranks and labels every image without a label or a text', async () => {
    const { workspace } = await openWithModels(SIGLIP, createPile(), request);
    await workspace.run();
    const { rankings, predictions, notices } = await readResults(workspace);
    expect(notices).toEqual([]);
    expect(Object.keys(rankings)).toEqual(request.terms);
    for (const entries of [predictions, ...Object.values(rankings)]) expect(entries).toHaveLength(IMAGE_COUNT);
    for (const { label } of predictions) expect(request.terms).toContain(label);
  });

  test('trains on a single label, whose spelling replaces the typed name', async () => {
    const { workspace, countEmbeddings } = await openWithModels(SIGLIP, createPile(), request);
    const [run] = await workspace.run();
    workspace.setLabels(run.dataset, [[run.records[0].id, 'Blue Blobs']]);
    const { model } = await workspace.retrain(run);
    expect(model.outputs).toEqual(['red stripes', 'Blue Blobs']);
    expect(model.trainingImageHashes).toHaveLength(1);
    expect(countEmbeddings()).toBe(IMAGE_COUNT);
  });

  test('explains a prediction from the patches of one image', async () => {
    const { workspace } = await openWithModels(SIGLIP, createPile(), request);
    const [run] = await workspace.run();
    const { scores, heatmap } = await workspace.explainRecord(run, 0);
    expect(scores[0]).toBeCloseTo(run.result.scores.data[0], 3);
    expect(heatmap.effects.rows).toBe(heatmap.columns * heatmap.rows);
    expect(heatmap.effects.data.every(Number.isFinite)).toBe(true);
    expect(new Set(heatmap.effects.data).size).toBeGreaterThan(heatmap.rows);
  });

  test('asks for names where there are none', async () => {
    const { workspace } = await openWithModels(SIGLIP, createPile(), { recipeId: 'zero-shot' });
    await expect(workspace.run()).rejects.toThrow(/at least one name/);
  });
});

test('a new column has suggestions until checked cells measure their precision, also in a saved model', async () => {
  const files = Array.from({ length: 24 }, (_, index) =>
    drawStripeFile(`pile/${index}.png`, index, true, index % 2 ? 'red' : 'blue'),
  );
  const { workspace } = await openWithModels(SIGLIP, files, { recipeId: 'fill', pretrainedModelIds: SIGLIP });
  const features = [{ kind: 'colour' }, { kind: 'siglip-base' }];
  workspace.editRecipe({ ...getRecipe(workspace.getProject(), 'fill'), features });
  const run = await workspace.addFillColumn({ name: 'colour', values: ['red', 'blue'], isMultiLabel: false });
  const { records } = run.dataset;
  const [view] = getColumnViews(run, NO_ANNOTATIONS);
  expect(view.result.hasOnlySuggestions).toBe(true);
  expect(records.every((_, index) => view.getSuggestion(index) !== undefined || view.isNovel(index))).toBe(true);
  expect((await readResults(workspace)).filled.colour.cells).toEqual([]);

  const models = await workspace.persistence.openFile((await workspace.persistence.exportModels([run])).blob);
  const [applied] = await workspace.applyModels(models);
  expect(applied.result.columns[0].candidates).toEqual(view.result.candidates);

  workspace.selectRun(run);
  const getColour = ({ id }) => (parseInt(id) % 2 ? 'red' : 'blue');
  workspace.checkCells(
    run,
    records.slice(0, 16).map((record, recordIndex) => ({ column: 'colour', recordIndex, value: getColour(record) })),
  );
  await vi.waitUntil(
    () => !getSelectedRun(workspace.getProject(), 'fill').result.columns[0].hasOnlySuggestions,
    10_000,
  );
  const predicted = (await readResults(workspace)).filled.colour.cells.filter(({ source }) => source === 'predicted');
  expect(predicted.length).toBeGreaterThan(4);
  for (const { path, value } of predicted) expect(value).toBe(getColour({ id: path }));
});

test('a search by meaning scores the readable records, and its negation lists the others', async () => {
  const files = [...createPile(), { path: 'pile/damaged.png', bytes: Uint8Array.of(0x89, 1, 2) }];
  const { workspace } = await openWithModels(SIGLIP, files);
  const { dataset } = workspace.getProject();
  const scores = await workspace.scoreMeaning(dataset, ['green bag']);
  expect(scores.get('green bag').filter(Number.isFinite)).toHaveLength(IMAGE_COUNT);

  const search = (query) => {
    const conditions = parseQuery(query, { attributes: [], classes: [], hasMeaning: true });
    return searchScope(createScope({ dataset }, new Map()), NO_ANNOTATIONS, conditions, scores).order;
  };
  expect([...search('green bag'), ...search('not green bag')].sort((a, b) => a - b)).toEqual([
    ...dataset.records.keys(),
  ]);
});
