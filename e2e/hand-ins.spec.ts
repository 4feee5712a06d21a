import { readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Page } from '@playwright/test';
import { Uint8ArrayReader, Uint8ArrayWriter, ZipReader } from '@zip.js/zip.js';
import { getButton, downloadFile, runDirectory } from './support/app.ts';
import { drawImage, writeDirectory, writeProducts } from './support/directories.ts';
import { expect, test } from './support/test.ts';

const TERMS = ['black', 'brown', 'gold', 'red', 'silver'];

async function openHandIns(page: Page, recipe: string, directory: string, tab = 'Report and pages') {
  await runDirectory(page, directory, recipe);
  await page.getByRole('link', { name: 'Hand-ins' }).click();
  await page.getByRole('tab', { name: tab }).click();
}

const saveWith = (page: Page, name: string) => downloadFile(getButton(page, name));

async function unzip(file: string, outputDirectory: string): Promise<string> {
  const entries = await new ZipReader(new Uint8ArrayReader(new Uint8Array(readFileSync(file))), {
    useWebWorkers: false,
  }).getEntries();
  const files: [string, Uint8Array][] = [];
  for (const entry of entries)
    if (!entry.directory) files.push([entry.filename, await entry.getData(new Uint8ArrayWriter())]);
  return writeDirectory(outputDirectory, files);
}

async function openFile(page: Page, file: string, imageCount: number): Promise<Page> {
  const opened = await page.context().newPage();
  await opened.goto(pathToFileURL(file).href);
  const countLoadedImages = () =>
    opened.evaluate(() => [...document.images].filter(({ naturalWidth }) => naturalWidth > 0).length);
  await expect.poll(countLoadedImages).toBe(imageCount);
  return opened;
}

test('the ranked pages come with their images, or find them beside them under any name', async ({ page }) => {
  const { directory, products } = writeProducts({ name: 'bags' });
  await openHandIns(page, 'colour-svm', directory);
  await openFile(page, path.join(await unzip(await saveWith(page, 'Save pages'), 'alone'), 'red.html'), 40);

  await page.getByRole('switch', { name: 'Pack the images in' }).uncheck({ force: true });
  const pagesDirectory = await unzip(await saveWith(page, 'Save pages'), '.');
  expect(readdirSync(pagesDirectory).filter((name) => name.endsWith('.html'))).toEqual(
    TERMS.map((term) => `${term}.html`),
  );
  const red = await openFile(page, path.join(pagesDirectory, 'red.html'), 40);
  const best = await red.getByRole('img').first().getAttribute('alt');
  expect(products.find((product) => product.path === best)?.colour).toBe('red');
  await red.getByRole('link', { name: 'gold', exact: true }).click();
  await expect(red.getByRole('heading')).toHaveText('Top 40 for gold');

  await page.getByLabel('Images a page').fill('5');
  await page.getByLabel('Image folder').fill('my bags #2/');
  await unzip(await saveWith(page, 'Save pages'), '.');
  renameSync(directory, path.join(pagesDirectory, 'my bags #2'));
  await openFile(page, path.join(pagesDirectory, 'red.html'), 5);
});

test('the report is self-contained, escapes text, and keeps what was typed over a reload', async ({ page }) => {
  const classes = { round: '<b>round & co', checked: '__proto__' } as const;
  const files = (['round', 'checked'] as const).flatMap((shape) =>
    Array.from(
      { length: 14 },
      (_, index) => [`${classes[shape]}/${index} 100%.jpg`, drawImage(shape, 'red', index)] as const,
    ),
  );
  await openHandIns(page, 'normal-bayes', writeDirectory('shapes', files));
  const observations = 'Rings are <i>easy</i>.\nChecks & stripes are not.';
  await page.getByLabel('Observations').fill(observations);
  await expect(page.frameLocator('iframe').getByText('Rings are <i>easy</i>.')).toBeVisible();

  const file = await saveWith(page, 'Save report');
  const text = readFileSync(file, 'utf8');
  expect(text).not.toMatch(/<script|<link|<b>|<i>|src="(?!data:)/);
  const report = await openFile(page, file, text.split('<img').length - 1);
  for (const name of [
    'Method',
    'Results',
    'Tuning',
    'Observations',
    'Best for <b>round & co',
    'Best for __proto__',
    'Every setting',
  ]) {
    await expect(report.getByRole('heading', { name, exact: true })).toBeVisible();
  }
  await expect(report.getByRole('img', { name: /Confusion matrix/ }).first()).toBeVisible();
  await expect(report.getByRole('row', { name: 'Vocabulary size 200' })).toBeVisible();

  await page.reload();
  await page.getByRole('link', { name: 'Hand-ins' }).click();
  await expect(page.getByLabel('Observations')).toHaveValue(observations);
});

test('a sweep charts each value, rejects one out of range, and joins the report', async ({ page }) => {
  await openHandIns(page, 'scenes-bow', writeProducts().directory, 'Sweep a setting');
  await page.getByLabel('Values').fill('1, 20');
  await page.getByRole('button', { name: 'Start the sweep' }).click();
  await expect(page.getByText(/1 cannot be used. Vocabulary size/)).toBeVisible();

  await page.getByLabel('Values').fill('20, 2, 8');
  await page.getByRole('button', { name: 'Start the sweep' }).click();
  const chart = { name: 'Cross-validated accuracy by Vocabulary size' };
  await expect(page.getByRole('img', chart).locator('circle')).toHaveCount(3, { timeout: 60_000 });
  await page.getByRole('button', { name: 'Show as a table' }).click();
  await expect(page.getByRole('row').locator('td:first-child')).toHaveText(['2', '8', '20']);
  await page.getByRole('tab', { name: 'Report and pages' }).click();
  await expect(page.frameLocator('iframe').getByRole('img', chart)).toBeVisible();
});

test('features and models are exported in the formats that other tools read', async ({ page }) => {
  await openHandIns(page, 'colour-svm', writeProducts().directory, 'Other tools');
  const models = await unzip(await saveWith(page, 'Save models'), 'models');
  const readLines = (name: string) => readFileSync(path.join(models, name), 'utf8').trim().split('\n');
  expect(readdirSync(models).sort()).toEqual(
    [...TERMS.flatMap((term) => [`${term}.model`, `${term}.train.libsvm`]), 'index.csv', 'test.libsvm'].sort(),
  );
  expect(readLines('red.model')).toContain('label 1 -1');
  expect(readLines('red.train.libsvm').filter((line) => line.startsWith('1 '))).toHaveLength(8);
  expect(readLines('test.libsvm')).toHaveLength(40);

  const npy = readFileSync(path.join(await unzip(await saveWith(page, 'Save as .npy'), 'npy'), 'features.npy'));
  expect(npy.toString('latin1', 0, 128)).toContain("'shape': (80, 1000)");
  expect(npy.length).toBe(128 + 80 * 1000 * 4);
});

test('a vocabulary is exported and imported, and an invalid one is rejected by name', async ({ page }) => {
  await openHandIns(page, 'scenes-bow', writeProducts().directory, 'Other tools');
  const file = await saveWith(page, 'Save vocabulary');
  const saved = readFileSync(file, 'utf8');
  const broken = test.info().outputPath('broken.yml');
  writeFileSync(broken, saved.slice(0, 5000));
  await page.getByLabel('Open a vocabulary').setInputFiles(broken);
  await expect(page.getByRole('alert').filter({ hasText: 'broken.yml cannot be used' })).toBeVisible();

  await page.getByLabel('Open a vocabulary').setInputFiles(file);
  await expect(page.getByText('200 words, imported')).toBeVisible({ timeout: 60_000 });
  expect(readFileSync(await saveWith(page, 'Save vocabulary'), 'utf8')).toBe(saved);
  await page.getByRole('button', { name: 'Go back to k-means' }).click();
  await expect(page.getByText('200 words, found by k-means')).toBeVisible({ timeout: 60_000 });
});
