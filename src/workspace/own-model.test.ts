import { expect, test } from 'vitest';
import { range } from '../math/arrays.ts';
import { getRow } from '../math/matrix.ts';
import { evaluateCategories } from '../pipeline/jobs/category-metrics.ts';
import type { JobRun } from '../pipeline/run.ts';
import { getLabels, importTestFiles } from '../testing/import-files.ts';
import { encodeNpy } from '../testing/npy.ts';
import { createTestPlatform } from '../testing/platform.ts';
import { createTextFile, drawStripeFile, readResults } from '../testing/workspace.ts';
import { getInitialRecipe } from './embedding-recipes.ts';
import { findLabelErrors } from './explore/label-errors.ts';
import { createWorkspace, openWorkspace, type Workspace } from './workspace.ts';

const CLASSES = ['cat', 'dog'];
const getPath = (index: number) => `${CLASSES[index % 2]}/${index}.png`;
const getAccuracy = (run: unknown) => evaluateCategories(run as JobRun<'categories'>).accuracies[0].accuracy;

/** The classes look alike. Only the embeddings tell them apart, by a small part of a large value. */
function createDirectory(name: string, indices: readonly number[], { width = 4, file = 'features.npy' } = {}) {
  const rows = indices.map((index) =>
    range(width).map((column) => 50 + Number(column === index % 2) + ((index * column) % 7) / 30),
  );
  return [
    ...indices.map((index) => drawStripeFile(`${name}/${getPath(index)}`, index, index % 4 < 2, 'red')),
    ...(width > 0
      ? [
          { path: `${name}/${file}`, bytes: encodeNpy(rows) },
          createTextFile(`${name}/index.csv`, ['path', ...indices.map(getPath)].join('\n')),
        ]
      : []),
  ];
}

async function reopenProject(workspace: Workspace) {
  const { blob } = await workspace.persistence.exportProject(workspace.getProject().id);
  const reopened = createWorkspace(createTestPlatform());
  await reopened.persistence.openFile(blob);
  return reopened;
}

test('a model learns from embeddings, survives saving, and asks for them when it is applied', async () => {
  const files = [
    ...createDirectory('pets', range(40)),
    ...range(40).map((index) => createTextFile(`pets/${getPath(index)}.txt`, 'A pet')),
  ];
  const trained = await openWorkspace(createTestPlatform(), files, { recipeId: 'classify' });
  await trained.run();
  const workspace = await reopenProject(trained);
  const [run] = workspace.getProject().runs as JobRun<'categories'>[];
  expect(getAccuracy(run)).toBe(1);
  const testRow = run.result.evaluated[0];
  const { scores } = await workspace.explainRecord(run, testRow);
  expect(scores[0]).toBeCloseTo(getRow(run.result.scores, testRow)[0], 1);

  const indices = range(8).map((index) => 100 + index);
  const apply = (options: object) => workspace.applyModels([run.model], createDirectory('new', indices, options));
  await expect(apply({ width: 0 })).rejects.toThrow(/embeddings features.npy \(4 dimensions\).*index.csv/);
  await expect(apply({ width: 5 })).rejects.toThrow('The data has features.npy (5 dimensions)');
  expect(getAccuracy((await apply({ file: 'other.npy' }))[0])).toBe(1);
});

test('added embeddings define similarity, leave course recipes alone, and must cover every record', async () => {
  const files = createDirectory('pets', range(12));
  const workspace = await openWorkspace(
    createTestPlatform(),
    [...files.slice(0, 12), drawStripeFile('pets/cat/x.png', 99, true, 'red')],
    { recipeId: 'similar' },
  );
  await workspace.addFiles(files.slice(12));
  expect(workspace.getProject().editedRecipes.has('scenes-bow')).toBe(false);
  expect(getInitialRecipe(workspace.getProject(), 'similar').features).toEqual([
    { kind: 'embeddings', file: 'features.npy' },
  ]);
  await expect(workspace.run()).rejects.toThrow('features.npy have no row for cat/x.png');
  workspace.setExclusions(workspace.getProject().dataset, [['cat/x.png', 'No embedding']]);
  await workspace.findNeighbours(workspace.getProject().dataset);
  const [{ records, result }] = (await workspace.run()) as JobRun<'similar'>[];
  expect(records.map((_, row) => records[result.neighbours[row * result.count]].label)).toEqual(
    records.map(({ label }) => label),
  );
});

const openPets = () => openWorkspace(createTestPlatform(), createDirectory('pets', range(4), { width: 0 }));
/** Rows are in the order cat, dog, cat, dog. */
const createTable = (header: string, cells: readonly string[]) =>
  new File([[header, ...cells.map((cell, index) => `${getPath(index)},${cell}`)].join('\n')], 'mine.csv');

test.each([
  ['path,prediction', ['Cat', 'dog', 'dog', 'dog']],
  ['file,label', ['cat', 'dog', 'dog', 'dog']],
  ['path,label,y_pred,confidence', ['0,0,0.9', '1,1,0.8', '0,1,0.7', '1,1,1']],
  ['path,dog,cat', ['0.1,0.9', '1,0', '0.6,0.4', '0.7,0.3']],
  ['path,loss,logit_0,logit_1', ['1,3,-2', '1,-900,900', '1,0,2', '1,-1,0']],
])('a table with the columns %s opens as a run', async (header, cells) => {
  const workspace = await openPets();
  const run = (await workspace.openPredictions(createTable(header, cells))) as JobRun<'categories'>;
  expect(getAccuracy(run)).toBe(0.75);
  expect(findLabelErrors(run).order.map((row) => run.records[row].id)).toEqual(['cat/2.png']);
  expect(run.result.scores.data.every(Number.isFinite)).toBe(true);
  expect(workspace.getProject().annotations.size).toBe(0);
});

test('a predictions run survives saving and its own results table, and has no model to apply or save', async () => {
  const original = await openPets();
  await original.openPredictions(createTable('path,p_cat,p_dog', ['0.9,0.1', '0.2,0.8', '0.4,0.6']));
  const workspace = await reopenProject(original);
  const [run] = workspace.getProject().runs as JobRun<'categories'>[];
  expect(run.notices).toEqual(['1 record has no prediction in mine.csv.']);
  expect(await readResults(workspace)).toMatchObject({ provenance: [{ predictionsFile: 'mine.csv' }] });
  await expect(workspace.applyModels([run.model])).rejects.toThrow('opened from mine.csv');
  await expect(workspace.persistence.exportModels([run])).rejects.toThrow('opened from mine.csv');
  const { blob } = await workspace.exportResultsTable(run);
  expect((await workspace.openPredictions(new File([blob], 'results.csv'))).result).toEqual(run.result);
});

test.each([
  ['path,note', ['a', 'b'], 'Expected a column “prediction”'],
  ['path,prediction', ['lion', 'wolf'], 'None of its classes, such as “lion”'],
  ['path,cat,dog', ['0.1,0.9', '0.5,nan'], 'Expected a number in “dog” of row 3, got “nan”'],
])('a table with the columns %s is rejected with the cause', async (header, cells, cause) => {
  await expect((await openPets()).openPredictions(createTable(header, cells))).rejects.toThrow(
    `mine.csv cannot be opened as a run. ${cause}`,
  );
});

test.each([
  ['out.csv', 'path,predicted_label'],
  ['test_predictions.csv', 'path,label'],
])('%s with the columns %s gives no labels when it is imported', async (name, header) => {
  const paths = range(6).map((index) => `${index}.jpg`);
  const table = [header, ...paths.map((path, index) => `${path},${CLASSES[index % 2]}`)].join('\n');
  const dataset = await importTestFiles([...paths, [name, table]]);
  expect(Object.values(getLabels(dataset))).toEqual(paths.map(() => undefined));
  expect(dataset.records.flatMap(({ cells }) => cells)).not.toContain('cat');
});
