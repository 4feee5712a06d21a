import { readFileSync, writeFileSync } from 'node:fs';
import { getButton, downloadResults, expectImagesLoaded, runDirectory } from '../support/app.ts';
import { chooseDirectory, dropPaths, writeProducts } from '../support/directories.ts';
import { expect, test } from '../support/test.ts';
import {
  expectSaved,
  expectTwoAnnotations,
  runInAnotherBrowser,
  annotateTwoImages,
  openFile,
  getSavedProject,
  saveFromMenu,
} from './steps.ts';

test('a project file opens in another browser, and a damaged one does not', async ({ page, browser }) => {
  await runDirectory(page, writeProducts().directory, 'colour-svm');
  await annotateTwoImages(page);
  const results = await downloadResults(page);
  const file = await saveFromMenu(page, 'project');
  const damaged = test.info().outputPath('damaged.sightwords');
  const bytes = readFileSync(file);
  bytes[bytes.length >> 1] ^= 1;
  writeFileSync(damaged, bytes);

  await runInAnotherBrowser(browser, async (other) => {
    await openFile(other, damaged);
    await expect(other.getByRole('alert')).toContainText(/damaged.sightwords was not opened.*damaged or cut short/);
    await other.reload();
    await expect(other.getByLabel('Open a project or model file')).toBeAttached();
    await expect(getSavedProject(other)).toBeHidden();

    await dropPaths(other, [file]);
    // As soon as it is open, its images are stored.
    await expect(getButton(other, /^products/)).toBeVisible();
    await other.reload();
    await expectSaved(other);
    await expectTwoAnnotations(other);
    await expectImagesLoaded(other);
    expect(await downloadResults(other)).toEqual(results);
  });
});

test('a model file gives identical scores on a new directory in another browser', async ({ page, browser }) => {
  const others = writeProducts({ name: 'others', count: 20, seed: 2 }).directory;
  await runDirectory(page, writeProducts().directory, 'classify');
  const file = await saveFromMenu(page, 'model');
  await chooseDirectory(page, others, 'Apply to another folder');
  const { predictions } = await downloadResults(page);
  expect(predictions).toHaveLength(20);

  await runInAnotherBrowser(browser, async (other) => {
    await openFile(other, file);
    await expect(other.getByText('It knows checked, round.')).toBeVisible();
    await chooseDirectory(other, others, 'Apply to a folder');
    expect((await downloadResults(other)).predictions).toEqual(predictions);
    await expect(getButton(other, /^others/)).toBeVisible();
  });
});
