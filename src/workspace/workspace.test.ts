import { describe, expect, test } from 'vitest';
import { TERMS_COLUMN } from '../dataset/annotations.ts';
import { range } from '../math/arrays.ts';
import { PRESETS } from '../pipeline/presets.ts';
import { createTestPlatform } from '../testing/platform.ts';
import { createStripeDirectory, createTextFile, drawStripeFile, readResults } from '../testing/workspace.ts';
import { countTrainedAnnotations, getAnnotations, getLabelEdits } from './annotating.ts';
import { findSourceRuns, getSelectedRun, getSelectedRuns } from './history.ts';
import { getRecipe, withSetting, withTerms } from './recipes.ts';
import { getSweeps } from './sweeps.ts';
import { openWorkspace } from './workspace.ts';

const TERMS = { terms: ['red', 'blue'] };
const openStripes = (request = {}, files = createStripeDirectory()) =>
  openWorkspace(createTestPlatform(), files, request);

/** `classify` with one cheap extractor. */
const QUICK_RECIPE = { ...PRESETS.classify.recipe, features: [{ kind: 'texture' }] };

async function openAndClassify() {
  const workspace = await openStripes({ recipeId: 'classify' });
  return { workspace, run: await workspace.runRecipe(QUICK_RECIPE) };
}

test('goes from files to results.json, with every job that the data allows', async () => {
  const workspace = await openStripes(TERMS);
  await workspace.run();

  const results = await readResults(workspace);
  expect(results.recipes.map(({ id }) => id)).toEqual(['classify', 'attributes']);
  expect(results.items).toHaveLength(40);
  expect(results.predictions).toHaveLength(12);
  expect(results.predictions.every(({ path, label }) => path.startsWith(label))).toBe(true);
  const isRed = ({ path }) => Number(/\d+/.exec(path)[0]) % 4 < 2;
  expect(results.rankings.red.slice(0, 20).every(isRed)).toBe(true);
  expect(workspace.getProject()).toMatchObject({ task: undefined, hasPendingRun: false });
});

test('the first job’s run is selected while the second is still running', async () => {
  const workspace = await openStripes(TERMS);
  const selectedCounts = new Set();
  workspace.store.subscribe(({ project }) => project.task && selectedCounts.add(getSelectedRuns(project).length));
  await workspace.run();
  expect([...selectedCounts]).toEqual([0, 1, 2]);
});

test('a job that fails leaves its error on the other run', async () => {
  const workspace = await openStripes({ terms: ['purple'] });
  await workspace.run();
  const [run, ...others] = getSelectedRuns(workspace.getProject());
  expect([run.result.job, others]).toEqual(['categories', []]);
  expect(run.notices[0]).toMatch(/^Attributes could not be learned: .*purple/);
});

test('cancelling rejects the call, adds no run and leaves nothing to resume', async () => {
  const workspace = await openStripes();
  const running = workspace.run();
  expect(workspace.getProject().hasPendingRun).toBe(true);
  workspace.cancelTask();
  await expect(running).rejects.toMatchObject({ name: 'AbortError' });
  expect(workspace.getProject()).toMatchObject({ runs: [], hasPendingRun: false, taskError: undefined });
});

describe('projects', () => {
  test('a new project inherits no recipe, term, setting, run or annotation', async () => {
    const workspace = await openStripes();
    await workspace.runRecipe(withTerms(PRESETS.attributes.recipe, ['red']));
    workspace.chooseRecipe('colour-svm');
    workspace.setLabels(workspace.getProject().dataset, [['vertical/0.png', 'other']]);

    await workspace.openFiles(createStripeDirectory('other'));
    const project = workspace.getProject();
    expect(project).toMatchObject({ recipeId: undefined, runs: [], undoStack: [] });
    expect([project.editedRecipes.size, project.annotations.size]).toEqual([0, 0]);
  });

  test('a run that outlives its project does not reach the next one', async () => {
    const workspace = await openStripes();
    const running = workspace.run().catch((error) => error.name);
    workspace.closeProject();
    await workspace.openFiles(createStripeDirectory('other'));
    expect(await running).toBe('AbortError');
    expect(workspace.getProject()).toMatchObject({ runs: [], task: undefined, taskError: undefined });
  });

  test('a failed import leaves the open project as it was', async () => {
    const workspace = await openStripes();
    const { id } = workspace.getProject();
    await expect(workspace.openFiles([createTextFile('empty/notes.txt', 'x')])).rejects.toThrow('No images');
    expect(workspace.store.getState()).toMatchObject({
      project: { id },
      importError: expect.stringMatching(/No images/),
    });
  });

  test('annotations follow their records when an added table gives them keys', async () => {
    const workspace = await openStripes();
    workspace.setRelevance(workspace.getProject().dataset, {
      ...{ column: TERMS_COLUMN, value: 'red' },
      ...{ recordIds: ['vertical/0.png'], isRelevant: true },
    });
    const rows = range(40).map((index) => `A-${index},${index}.png\n`);
    await workspace.addFiles([createTextFile('sheet.csv', `sku,photo\n${rows.join('')}`)]);

    const project = workspace.getProject();
    expect(project.dataset.records.find(({ images }) => images[0] === 'vertical/0.png').id).toBe('A-0');
    expect(getAnnotations(project, project.dataset).get(TERMS_COLUMN).relevance.get('red').get('A-0')).toBe(true);
  });
});

describe('runs', () => {
  test('selecting an earlier run restores its recipe, its settings and its download', async () => {
    const { workspace, run } = await openAndClassify();
    const firstResults = await readResults(workspace);
    await workspace.runRecipe(withSetting(QUICK_RECIPE, ['evaluation', 'testShare'], 0.5));
    workspace.chooseRecipe('scenes-bow');

    workspace.selectRun(run);
    expect(workspace.getProject().recipeId).toBe('classify');
    expect(getRecipe(workspace.getProject(), 'classify').evaluation.testShare).toBe(0.3);
    expect(await readResults(workspace)).toEqual(firstResults);
  });

  test('numbers survive a deletion and a repeat, and are never reused', async () => {
    const { workspace, run } = await openAndClassify();
    const runWithSeed = (seed) => workspace.runRecipe({ ...QUICK_RECIPE, seed });
    const listNumbers = () => workspace.getProject().runs.map(({ number }) => number);
    await runWithSeed(2);
    workspace.deleteRun(await runWithSeed(3));
    const restore = workspace.deleteRun(run);
    await runWithSeed(4);
    expect((await runWithSeed(2)).number).toBe(2);
    expect(listNumbers()).toEqual([2, 4]);
    restore();
    expect(listNumbers()).toEqual([1, 2, 4]);
  });

  test('an added image and another seed leave the split as it was', async () => {
    const { workspace, run } = await openAndClassify();
    await workspace.addFiles([drawStripeFile('stripes/vertical/new.png', 99, true, 'red')]);
    const later = await workspace.runRecipe({ ...QUICK_RECIPE, seed: 7 });
    const splits = new Map(later.records.map(({ id, split }) => [id, split]));
    expect(splits.size).toBe(41);
    expect(run.records.filter(({ id, split }) => splits.get(id) !== split).length).toBeLessThanOrEqual(1);
  });

  test('Run trains on relevance annotations after Retrain, and not before', async () => {
    const workspace = await openStripes({ recipeId: 'attributes', ...TERMS });
    const [first] = await workspace.run();
    const change = { column: TERMS_COLUMN, value: 'red', isRelevant: true };
    workspace.setRelevance(first.dataset, { ...change, recordIds: ['vertical/0.png'] });
    workspace.setRelevance(first.dataset, { ...change, recordIds: ['vertical/20.png'], isAudit: true });

    expect((await workspace.run()).map(countTrainedAnnotations)).toEqual([0]);
    expect(countTrainedAnnotations(await workspace.retrain(first))).toBe(1);
    expect((await workspace.run()).map(countTrainedAnnotations)).toEqual([1]);
    expect((await readResults(workspace)).rankings.red[0]).toMatchObject({ path: 'vertical/0.png', mark: true });
  });

  test('Retrain reuses the vocabulary for added images that have no label', async () => {
    const workspace = await openStripes({ recipeId: 'scenes-bow' });
    const [first] = await workspace.run();
    await workspace.addFiles([drawStripeFile('stripes/loose.png', 99, true, 'red')]);
    const second = await workspace.retrain(first);
    expect(second.records).toHaveLength(41);
    expect(second.model.extractors).toEqual(first.model.extractors);
  });

  test('a baseline joins the variants of its run', async () => {
    const workspace = await openStripes({ recipeId: 'scenes-bow' });
    const [run] = await workspace.run();
    await workspace.addBaseline(run);
    const { number, result } = getSelectedRun(workspace.getProject(), 'categories');
    expect([number, result.variants.map(({ name }) => name)]).toEqual([1, ['This recipe', 'Textbook: raw counts']]);
  });

  test('a sweep belongs to the runs that differ from it in the swept setting alone', async () => {
    const { workspace, run } = await openAndClassify();
    const path = ['learner', 'balance'];
    await workspace.runSweep(run, { path, title: 'Class balance', values: [0, 1] });
    const countSweeps = (other) => getSweeps(workspace.getProject(), other).length;

    expect(getSweeps(workspace.getProject(), run)[0].points.map(({ value }) => value)).toEqual([0, 1]);
    expect(countSweeps(await workspace.runRecipe(withSetting(QUICK_RECIPE, path, 1)))).toBe(1);
    expect(countSweeps(await workspace.runRecipe({ ...QUICK_RECIPE, seed: 2 }))).toBe(0);
    workspace.setLabels(run.dataset, [['vertical/0.png', 'horizontal']]);
    expect(countSweeps(await workspace.runRecipe(QUICK_RECIPE))).toBe(0);
  });
});

describe('applying a model', () => {
  const createOtherDirectory = (count = 8) => createStripeDirectory('other', { count, firstSeed: 100 });

  test('to its own data uses the corrected labels, and leaves the training images out of the metric', async () => {
    const { workspace, run } = await openAndClassify();
    const { id, label } = run.records.find(({ split }) => split === 'test');
    workspace.setLabels(run.dataset, [[id, label === 'vertical' ? 'horizontal' : 'vertical']]);
    await workspace.applyModels([structuredClone(run.model)]);

    const { evaluation, predictions } = await readResults(workspace);
    expect(evaluation.variants[0]).toMatchObject({ right: 11, total: 12 });
    expect(predictions).toHaveLength(40);
  });

  test('leads back to the run whose model it was, not to the latest', async () => {
    const { workspace, run } = await openAndClassify();
    await workspace.runRecipe({ ...QUICK_RECIPE, seed: 2 });
    workspace.selectRun(run);
    await workspace.applyModels([run.model], createOtherDirectory());
    expect(findSourceRuns(workspace.getProject())).toEqual([run]);
  });

  test('that fails leaves the earlier results to download', async () => {
    const { workspace, run } = await openAndClassify();
    const results = await readResults(workspace);
    await expect(workspace.applyModels([run.model], [createTextFile('empty/notes.txt', 'x')])).rejects.toThrow();
    expect(workspace.getProject().taskError).toMatch(/No images/);
    expect(await readResults(workspace)).toEqual(results);
  });

  test('to the same directory again keeps the annotations of its unchanged records', async () => {
    const { workspace, run } = await openAndClassify();
    const applyAndGetEdits = async (files) => {
      const [{ dataset }] = await workspace.applyModels([run.model], files);
      return Object.fromEntries(getLabelEdits(workspace.getProject(), dataset));
    };
    const [applied] = await workspace.applyModels([run.model], createOtherDirectory());
    const edits = { 'vertical/100.png': 'a', 'vertical/102.png': 'b' };
    workspace.setLabels(applied.dataset, Object.entries(edits));

    expect(await applyAndGetEdits(createOtherDirectory())).toEqual(edits);
    const changed = createOtherDirectory(10).with(0, drawStripeFile('other/vertical/100.png', 999, true, 'green'));
    expect(await applyAndGetEdits(changed)).toEqual({ 'vertical/102.png': 'b' });
  });
});
