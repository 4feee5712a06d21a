import { BlobReader, ZipReader } from '@zip.js/zip.js';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { range } from '../../math/arrays.ts';
import { getOutputKeys } from '../../pipeline/run.ts';
import { createTestPlatform } from '../../testing/platform.ts';
import { createStripeDirectory, createTextFile, drawStripeFile } from '../../testing/workspace.ts';
import { getSelectedRun } from '../history.ts';
import { createWeakLabelLookup } from '../metrics/rankings.ts';
import { getRecipe, withTerms } from '../recipes.ts';
import { openWorkspace } from '../workspace.ts';
import { listFillColumns, listLearnableColumns } from './columns.ts';

const getColour = (index) => (index % 2 ? 'red' : 'blue');
const isVertical = (index) => index % 4 < 2;
/** It has the values of `colour`, but depends on the direction of the stripes. */
const getLining = (index) => (isVertical(index) ? 'red' : 'blue');

const ROWS = range(48).map((index) => ({
  sku: `S${index}`,
  image: `${index}.png`,
  title: `Fine stripes, number ${index}`,
  type: isVertical(index) ? 'vertical' : 'horizontal',
  colour: index < 24 ? getColour(index) : index === 24 ? 'n/a' : '',
  lining: index >= 12 && index < 36 ? getLining(index) : '',
  material: index < 10 ? 'wool' : index < 13 ? 'silk' : '',
  stock: `${index % 3}`,
}));

function openShop(rows = ROWS) {
  const images = range(48).map((index) =>
    drawStripeFile(`shop/${index}.png`, index, isVertical(index), getColour(index)),
  );
  return openWorkspace(createTestPlatform(), [...images, createTextFile('shop/products.csv', Papa.unparse(rows))]);
}

function getRuns(workspace) {
  const project = workspace.getProject();
  return { attributes: getSelectedRun(project, 'attributes'), categories: getSelectedRun(project, 'categories') };
}
const getColumns = (workspace) => listFillColumns(getRuns(workspace), workspace.getProject().fill.groups);
const getLearnable = (workspace) => listLearnableColumns(workspace.getProject().dataset, getRuns(workspace), 5);
const parseCsv = async ({ blob }) => Papa.parse(await blob.text(), { header: true, skipEmptyLines: true }).data;
const findRow = ({ records }, id) => records.findIndex((record) => record.id === id);

test('offers the target columns that have gaps and two learnable values, until they are learned', async () => {
  const workspace = await openShop();
  expect(getLearnable(workspace)).toEqual(['colour', 'lining']);
  await workspace.learnColumn('colour');
  expect(getLearnable(workspace)).toEqual(['lining']);
});

test('learns a column from its filled cells alone, and leaves the text as it is', async () => {
  const workspace = await openShop();
  const { dataset } = workspace.getProject();
  const run = await workspace.learnColumn('colour');
  expect(workspace.getProject().dataset).toBe(dataset);
  expect(run.model.recipe.labels).toMatchObject({ columns: ['colour'], terms: [] });

  const getWeakLabel = createWeakLabelLookup(run, run.model.outputs.indexOf('red'));
  const labels = ['S1', 'S2', 'S24', 'S30'].map((id) => getWeakLabel(findRow(run, id)));
  expect(labels).toEqual([true, false, undefined, undefined]);
});

test('a second column keeps the first, and their shared values are annotated separately', async () => {
  const workspace = await openShop();
  await workspace.learnColumn('colour');
  const run = await workspace.learnColumn('lining');
  expect(getOutputKeys(run.model)).toHaveLength(4);
  expect(getColumns(workspace).map(({ name }) => name)).toEqual(['colour', 'lining']);

  workspace.setRelevance(run.dataset, { column: 'lining', value: 'red', recordIds: ['S40'], isRelevant: true });
  const rows = await parseCsv(await workspace.exportFilledTable(getColumns(workspace)));
  expect(rows).toMatchObject(ROWS);
  expect(rows[40]).toMatchObject({ 'lining value': 'red', 'lining source': 'reviewed', 'colour value': '' });
  expect(rows[12]).toMatchObject({ 'colour value': 'blue', 'lining value': 'red', 'lining source': 'given' });
  expect(rows[24]['colour value']).toBe('');
});

test('predicts the cells of an audited value, and sorts the images by them', async () => {
  const workspace = await openShop();
  const run = await workspace.learnColumn('colour');
  const [column] = getColumns(workspace);
  const findPending = async () =>
    (await workspace.fillColumn(column)).audits.find(({ value }) => value === 'red').pending;
  for (let pending = await findPending(); pending.length > 0; pending = await findPending()) {
    for (const { id } of pending.map((row) => run.records[row])) {
      const isRelevant = getColour(Number(id.slice(1))) === 'red';
      workspace.setRelevance(run.dataset, {
        column: 'colour',
        value: 'red',
        recordIds: [id],
        isRelevant,
        isAudit: true,
      });
    }
  }
  const { blob } = await workspace.exportClassDirectories(column);
  const entries = await new ZipReader(new BlobReader(blob), { useWebWorkers: false }).getEntries();
  const expected = range(48).map((index) => `${index < 24 || index % 2 ? getColour(index) : '_unsorted'}/${index}.png`);
  expect(entries.map(({ filename }) => filename).sort()).toEqual(expected.sort());
});

test('exports each row its own cell, where two rows share an image and where one has none', async () => {
  const extraRows = [
    { ...ROWS[1], sku: 'twin', colour: 'Navy' },
    { ...ROWS[1], sku: 'unpictured', image: '', colour: 'blue' },
  ];
  const workspace = await openShop([...ROWS, ...extraRows]);
  await workspace.learnColumn('colour');
  const rows = await parseCsv(await workspace.exportFilledTable(getColumns(workspace)));
  expect([rows[1], rows[48], rows[49]].map((row) => row['colour value'])).toEqual(['red', 'Navy', 'blue']);
  expect(await parseCsv(await workspace.exportFilledCsv(getColumns(workspace)))).toHaveLength(50);
});

test('mined colours form one column, which keeps the cells of the table column that has them', async () => {
  const workspace = await openShop(ROWS.map((row, index) => ({ ...row, title: `Fine ${getColour(index)} stripes` })));
  await workspace.runRecipe(withTerms(getRecipe(workspace.getProject(), 'attributes'), ['red', 'blue']));
  const [column] = getColumns(workspace);
  expect(column).toMatchObject({ name: 'colour', column: 'colour', outputs: ['red', 'blue'], isTermGroup: true });
  const { cells } = await workspace.fillColumn(column);
  expect(['S1', 'S31'].map((id) => cells[findRow(column.run, id)].source)).toEqual(['given', 'mined']);

  workspace.updateFillSettings({ groups: [{ name: 'warm', outputs: ['red', 'absent'] }] });
  expect(getColumns(workspace).map(({ name, outputs }) => [name, outputs])).toEqual([
    ['warm', ['red']],
    ['blue', ['blue']],
  ]);
});

test('the label column is learned as categories, and a corrected label counts as reviewed', async () => {
  const workspace = await openWorkspace(createTestPlatform(), createStripeDirectory());
  const run = await workspace.learnColumn('category');
  workspace.setLabels(run.dataset, [[run.records[0].id, 'diagonal']]);
  const { cells } = await workspace.fillColumn(getColumns(workspace)[0]);
  expect(run.result.job).toBe('categories');
  expect(cells.slice(0, 2)).toEqual([
    { value: 'diagonal', confidence: 1, source: 'reviewed' },
    { value: 'horizontal', confidence: 1, source: 'given' },
  ]);
});
