import { rmSync } from 'node:fs';
import { readVersion1Dump, restoreVersion1Database } from '../../src/testing/version-1-database.ts';
import { getButton, downloadResults, expectImagesLoaded, runDirectory, waitForResults } from '../support/app.ts';
import { chooseDirectory, writeProducts } from '../support/directories.ts';
import { openScreen } from '../support/screens.ts';
import { expect, test } from '../support/test.ts';
import {
  expectSaved,
  expectTwoAnnotations,
  annotateTwoImages,
  openMenuItem,
  getSavedProject,
  countStoreEntries,
} from './steps.ts';

test('annotations, runs and images survive a reload and a closed tab, without the directory', async ({
  page,
  context,
}) => {
  const { directory: folder } = writeProducts();
  await runDirectory(page, folder, 'colour-svm');
  await annotateTwoImages(page);
  const results = await downloadResults(page);
  await expectSaved(page);
  rmSync(folder, { recursive: true });

  await page.reload();
  await expectTwoAnnotations(page);
  await expectImagesLoaded(page);
  await page.close();

  const later = await context.newPage();
  await later.goto('./');
  await expect(getSavedProject(later)).toContainText(/80 images · 1 run · [\d.]+ [kM]B/);
  await getSavedProject(later).click();
  await expectTwoAnnotations(later);
  await expectImagesLoaded(later);
  expect(await downloadResults(later)).toEqual(results);
});

test('the results on another directory survive a reload with their images', async ({ page }) => {
  await runDirectory(page, writeProducts().directory, 'colour-svm');
  await chooseDirectory(
    page,
    writeProducts({ name: 'others', count: 10, seed: 2 }).directory,
    'Apply to another folder',
  );
  await waitForResults(page);
  await expectSaved(page);
  await page.reload();
  await expectImagesLoaded(page);
  expect((await downloadResults(page)).items).toHaveLength(10);
});

test('no file is read again in order to save it', async ({ page }) => {
  await page.addInitScript(() => {
    const read = FileReader.prototype.readAsArrayBuffer;
    const names = (globalThis.namesRead = []);
    FileReader.prototype.readAsArrayBuffer = function (file: File) {
      if (file.name.endsWith('.jpg')) names.push(file.name);
      read.call(this, file);
    };
  });
  const { directory: folder, products } = writeProducts();
  await runDirectory(page, folder, 'bags-bayes');
  await expectSaved(page);
  const names = await page.evaluate(() => globalThis.namesRead);
  expect(new Set(names).size).toBe(products.length);
  // The gallery and the run may request a few at the same moment.
  expect(names.length).toBeLessThan(products.length * 1.5);
});

test('deleting a project removes all of it', async ({ page }) => {
  await runDirectory(page, writeProducts().directory, 'colour-svm');
  await expectSaved(page);
  await expect
    .poll(async () => Object.entries(await countStoreEntries(page)).filter(([, count]) => count === 0))
    .toEqual([
      ['handles', 0],
      ['models', 0],
    ]);
  await (await openMenuItem(page, /^Close/)).click();
  await getButton(page, 'Delete products').click();
  await getButton(page, 'Delete').click();
  await expect(getSavedProject(page)).toBeHidden();
  await expect
    .poll(() => countStoreEntries(page))
    .toEqual({ packs: 0, projects: 0, documents: 0, handles: 0, cache: 0, cacheUses: 0, models: 0 });
});

test('a version 1 database opens whole once the old tab has closed', async ({ page, context }) => {
  const { stores, results } = readVersion1Dump();
  const oldTab = await context.newPage();
  await oldTab.route('**/old-tab', (route) => route.fulfill({ contentType: 'text/html', body: '' }));
  await oldTab.goto('./old-tab');
  const connection = await oldTab.evaluateHandle(restoreVersion1Database, stores);
  expect(await connection.evaluate(({ version }) => version)).toBe(1);

  await page.goto('./');
  await expect(page.getByRole('alert')).toContainText('Close the other Sightwords tabs');
  await oldTab.close();
  await expect(getSavedProject(page)).toContainText('41 images · 4 runs');
  await expect(page.getByRole('alert')).toBeHidden();
  await getSavedProject(page).click();
  await expectSaved(page);
  await page.reload();
  expect((await downloadResults(page)).predictions).toEqual(results[2].predictions);

  await getButton(page, 'Back to products').click();
  const { items, predictions } = await downloadResults(page);
  expect({ items, predictions }).toMatchObject({ items: results[1].items, predictions: results[1].predictions });
  await openScreen(page, 'Data');
  await expectImagesLoaded(page);
});
