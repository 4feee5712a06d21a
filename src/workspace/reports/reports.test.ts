import { BlobReader, TextWriter, ZipReader } from '@zip.js/zip.js';
import { beforeAll, expect, test } from 'vitest';
import { PRESETS } from '../../pipeline/presets.ts';
import { createTestPlatform } from '../../testing/platform.ts';
import { createStripeDirectory } from '../../testing/workspace.ts';
import { withSetting, withTerms } from '../recipes.ts';
import { openWorkspace } from '../workspace.ts';
import { exportVocabulary, hasLibsvmModels, listSiftVocabularies, withVocabularyFile } from './exchange.ts';
import { getDefaultImageDirectory, getReportText } from './reports.ts';

let workspace;
let categories;
let attributes;
beforeAll(async () => {
  workspace = await openWorkspace(createTestPlatform(), createStripeDirectory());
  attributes = await workspace.runRecipe(withTerms(PRESETS['colour-svm'].recipe, ['red', 'blue']));
  const path = ['features', '0', 'encoding', 'words'];
  categories = await workspace.runRecipe(withSetting(PRESETS['scenes-bow'].recipe, path, 8));
});

/** Each page is the list of its image URLs. */
async function exportPages(imageDirectory) {
  const renderPage = ({ run, rows, getImageUrl }) =>
    JSON.stringify(rows.map((row) => getImageUrl(run.records[row].images[0])));
  const { blob } = await workspace.exportRankedPages(categories, { imageCount: 2, imageDirectory, renderPage });
  const entries = await new ZipReader(new BlobReader(blob), { useWebWorkers: false }).getEntries();
  const page = entries.find(({ filename }) => filename === 'vertical.html');
  return { names: entries.map(({ filename }) => filename), urls: JSON.parse(await page.getData(new TextWriter())) };
}

test('ranked pages refer to a directory by a relative, escaped URL', async () => {
  const { names, urls } = await exportPages('/my bags #2/');
  expect(names).toEqual(['horizontal.html', 'vertical.html']);
  expect(urls).toEqual(Array(2).fill(expect.stringMatching(/^my%20bags%20%232\/vertical\/\d+\.png$/)));
  expect([attributes, categories].map(getDefaultImageDirectory)).toEqual(['bags', 'stripes']);
});

test('ranked pages without a directory contain their images', async () => {
  const { names, urls } = await exportPages(undefined);
  expect(names).toHaveLength(6);
  expect(names).toEqual(expect.arrayContaining(urls));
});

test('report data has a preview of each example', async () => {
  const { rankings, exampleCount, previews } = await workspace.collectReportData(categories);
  expect(rankings.map(({ name }) => name)).toEqual(['horizontal', 'vertical']);
  const paths = rankings.flatMap(({ order }) => order.slice(0, exampleCount).map((row) => categories.records[row].id));
  expect(new Set(previews.keys())).toEqual(new Set(paths));
});

test('report text belongs to one recipe', () => {
  workspace.editReportText(categories, { author: 'Ada' });
  workspace.editReportText(categories, { observations: 'Easy.' });
  expect([categories, attributes].map((run) => getReportText(workspace.getProject(), run))).toEqual([
    { author: 'Ada', observations: 'Easy.' },
    { author: '', observations: '' },
  ]);
});

test('only kernel SVMs export as LIBSVM models', () => {
  expect([attributes, categories].map(hasLibsvmModels)).toEqual([true, false]);
});

test('an exported vocabulary is imported unchanged, and can be removed again', async () => {
  const [vocabulary] = listSiftVocabularies(categories);
  const { name, blob } = await exportVocabulary(vocabulary);
  const recipe = await withVocabularyFile(categories.model.recipe, 0, new File([blob], name));
  expect(listSiftVocabularies(await workspace.runRecipe(recipe))).toEqual([{ ...vocabulary, isImported: true }]);
  expect(await withVocabularyFile(recipe, 0)).toEqual(categories.model.recipe);
  await expect(withVocabularyFile(recipe, 0, new File(['rows: 1'], 'broken.yml'))).rejects.toThrow('broken.yml');
});

test('the report of an applied model has the run that trained it', async () => {
  const [applied] = await workspace.applyModels([attributes.model], createStripeDirectory());
  expect((await workspace.collectReportData(applied)).trainingRun.id).toBe(attributes.id);
  expect((await workspace.collectReportData({ ...applied, sourceRunId: undefined })).trainingRun).toBeUndefined();
});
