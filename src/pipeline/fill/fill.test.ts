import { describe, expect, test } from 'vitest';
import { range } from '../../math/arrays.ts';
import { readSavedFile, writeModelFile } from '../../storage/files/saved-files.ts';
import { drawBlobs, toPng } from '../../testing/images.ts';
import { createTestPlatform } from '../../testing/platform.ts';
import { createTextFile, drawStripeFile, readResults } from '../../testing/workspace.ts';
import { getAnnotations } from '../../workspace/annotating.ts';
import { planRecipes } from '../../workspace/recipes.ts';
import { openWorkspace } from '../../workspace/workspace.ts';
import { PRESETS } from '../presets.ts';
import { createColumnViews } from './cells.ts';
import { getPrecision, mergeFillRun, withPrecision } from './result.ts';

const RECIPE = { ...PRESETS.fill.recipe, features: [{ kind: 'colour' }, { kind: 'texture' }] };
const PRODUCT_COUNT = 80;

const getColour = (index) => (index % 4 < 2 ? 'Red' : 'Blue');
const getPattern = (index) => (index % 2 === 0 ? 'Upright' : 'Level');
const getIndex = ({ record }) => Number(record.slice(1));

/** The first `givenCount` rows have their values. The last product has no photo, and its title names its colour. */
function createShop({ givenCount = 48, firstIndex = 0, header = 'SKU,Photo,Title,Colour,Pattern' } = {}) {
  const indices = range(PRODUCT_COUNT).map((index) => firstIndex + index);
  const rows = indices.map((index, rowIndex) => {
    const colour = index % 9 === 0 ? getColour(index).toLowerCase() : getColour(index);
    const title = index % 3 === 0 ? `Fine ${colour} cloth number ${index}` : `Fine soft cloth number ${index}`;
    return [`P${index}`, `${index}.png`, title, ...(rowIndex < givenCount ? [colour, getPattern(index)] : ['', ''])];
  });
  const lines = [header, ...rows, ['P1000', '', 'Fine red cloth without a photo', '', '']];
  return [
    createTextFile('shop/sheet.csv', lines.join('\n')),
    ...indices.map((index) =>
      drawStripeFile(`shop/${index}.png`, index, index % 2 === 0, getColour(index).toLowerCase()),
    ),
  ];
}

async function fillShop(files = createShop(), recipe = RECIPE) {
  const platform = createTestPlatform();
  const workspace = await openWorkspace(platform, files, { recipeId: 'fill' });
  return { platform, workspace, run: await workspace.runRecipe(recipe) };
}

test('fills the gaps in the spelling of the sheet, and lists them in results.json', async () => {
  const { workspace } = await fillShop();
  const { Colour, Pattern } = (await readResults(workspace)).filled;
  expect(Colour.cells).toHaveLength(33);
  expect(Colour.cells.every((cell) => cell.value === getColour(getIndex(cell)))).toBe(true);
  expect(Colour.estimate).toBeGreaterThan(0.9);
  expect(Colour.cells.find(({ record }) => record === 'P50')).toMatchObject({
    table: 'sheet.csv',
    row: 52,
    path: '50.png',
    source: 'predicted',
  });
  expect(Colour.cells.at(-1)).toEqual({
    table: 'sheet.csv',
    row: 82,
    record: 'P1000',
    value: 'Red',
    confidence: expect.any(Number),
    source: 'mined',
  });
  expect(Pattern.cells).toHaveLength(32);
  expect(Pattern.cells.every((cell) => cell.value === getPattern(getIndex(cell)))).toBe(true);
});

test('a checked gap is listed as reviewed, and a cleared one stays empty', async () => {
  const { workspace, run } = await fillShop();
  workspace.setLabels(
    run.dataset,
    [
      ['P60', 'Green'],
      ['P61', ''],
    ],
    'Colour',
  );
  const { cells } = (await readResults(workspace)).filled.Colour;
  expect(cells.filter(({ record }) => ['P60', 'P61'].includes(record))).toMatchObject([
    { record: 'P60', value: 'Green', source: 'reviewed' },
  ]);
  const [view] = createColumnViews(run, getAnnotations(workspace.getProject(), run.dataset));
  expect(view.summarise()).toMatchObject({ given: 48, checked: 2, filled: 31, empty: 0 });
});

test('Run plans it for a sheet with gaps, and not for a complete one', async () => {
  const planFor = async (files) => planRecipes((await openWorkspace(createTestPlatform(), files)).getProject());
  expect(await planFor(createShop())).toContain('fill');
  const completeSheet = createTextFile(
    'shop/sheet.csv',
    ['Photo,Colour', ...range(PRODUCT_COUNT).map((index) => `${index}.png,${getColour(index)}`)].join('\n'),
  );
  expect(await planFor(createShop().with(0, completeSheet))).not.toContain('fill');
});

test('names a column that does not exist', async () => {
  await expect(fillShop(createShop(), { ...RECIPE, columns: ['Size'] })).rejects.toThrow(/no column "Size".*"Colour"/);
});

test('retraining one column gives what a whole run gives, and leaves the others', async () => {
  const { platform, workspace, run } = await fillShop();
  workspace.setLabels(run.dataset, [['P60', 'Green']], 'Colour');
  const annotations = getAnnotations(workspace.getProject(), run.dataset);
  let outcome;
  await platform.engine.run(
    {
      projectId: workspace.getProject().id,
      dataset: run.dataset,
      jobs: [{ recipe: RECIPE, annotations, extractors: run.model.extractors, columns: ['Colour'] }],
    },
    {
      readImages: () => Promise.reject(new Error('The features must be cached.')),
      onOutcome: (_, data) => void (outcome = data),
    },
  );
  const merged = mergeFillRun(withPrecision(run, 0.8), outcome);
  expect(merged.result.columns[0]).toEqual((await workspace.runRecipe(RECIPE)).result.columns[0]);
  expect(merged.result.columns[0].values).toContain('Green');
  expect(merged.result.columns[1]).toBe(run.result.columns[1]);
  expect([merged.model.fill.columns.length, getPrecision(merged)]).toEqual([2, 0.8]);
});

describe('a saved model', () => {
  async function applySavedModel(files) {
    const { workspace, run } = await fillShop();
    const { models } = await readSavedFile({
      file: new File([await writeModelFile({ models: [run.model] })], 'shop.sightwords-model'),
    });
    await workspace.applyModels(models, files);
    return (await readResults(workspace)).filled;
  }

  test('fills a later sheet, whose columns are matched by name', async () => {
    const filled = await applySavedModel(
      createShop({ givenCount: 0, firstIndex: 100, header: 'SKU,Photo,Title,pattern,COLOUR' }),
    );
    expect(filled.COLOUR.cells.length).toBeGreaterThan(75);
    expect(filled.COLOUR.cells.every((cell) => cell.value === getColour(getIndex(cell)))).toBe(true);
    expect(filled.COLOUR.cells.at(-1)).toMatchObject({ record: 'P1000', source: 'mined' });
  });

  test('leaves an image of something else empty', async () => {
    const outlier = { path: 'shop/outlier.png', bytes: toPng(drawBlobs(1, 40)) };
    const { Pattern } = await applySavedModel([...createShop({ firstIndex: 100 }).slice(1), outlier]);
    expect(Pattern.cells.map(({ path }) => path)).not.toContain('outlier.png');
  });

  test('fills a directory without a sheet', async () => {
    const { Pattern } = await applySavedModel(createShop({ firstIndex: 100 }).slice(1));
    expect(Pattern.cells.length).toBeGreaterThan(75);
    expect(Pattern.cells.every(({ path, value }) => value === getPattern(parseInt(path)))).toBe(true);
  });
});

test('a pile of photos is asked about first, and is sorted from five examples of each value', async () => {
  const { workspace, run } = await fillShop(createShop().slice(1));
  const [emptyView] = createColumnViews(run, new Map());
  expect(emptyView.result.reason).toMatch(/No cell has a value yet/);
  expect(emptyView.listQuestions()).toHaveLength(20);

  workspace.setLabels(
    run.dataset,
    range(10).map((index) => [`${index}.png`, getPattern(index)]),
  );
  const retrained = await workspace.runRecipe(RECIPE);
  const [{ cells }] = Object.values((await readResults(workspace)).filled);
  expect(cells.length).toBeGreaterThan(70);
  expect(cells.every(({ path, value }) => value === getPattern(parseInt(path)))).toBe(true);
  expect(retrained.result.columns[0].isRepresentative).toBe(false);
});
