// Each storage failure gets an accurate message, and costs no annotation.
import { rmSync } from 'node:fs';
import path from 'node:path';
import AxeBuilder from '@axe-core/playwright';
import {
  getButton,
  downloadFile,
  downloadResults,
  expectImagesLoaded,
  runDirectory,
  waitForResults,
} from '../support/app.ts';
import { chooseDirectory, writeProducts } from '../support/directories.ts';
import { expect, test } from '../support/test.ts';
import {
  expectAnnotationsInFile,
  expectSaved,
  expectTwoAnnotations,
  annotateTwoImages,
  openMenuItem,
  getSavedProject,
} from '../projects/steps.ts';

test('a full disk', async ({ page, context, browser, baseURL }) => {
  const session = await context.newCDPSession(page);
  const { origin } = new URL(baseURL!);
  await session.send('Storage.overrideQuotaForOrigin', { origin, quotaSize: 1 });
  await runDirectory(page, writeProducts().directory, 'colour-svm');
  await annotateTwoImages(page);
  await expect(page.getByRole('alert')).toContainText(/not saved in the browser.*no room/);
  await expectImagesLoaded(page);
  await expectAnnotationsInFile(browser, await downloadFile(getButton(page, 'Save to a file')));

  await session.send('Storage.overrideQuotaForOrigin', { origin });
  await getButton(page, 'Try again').click();
  await expectSaved(page);
  await expect(page.getByRole('alert')).toBeHidden();
  await page.reload();
  await expectTwoAnnotations(page);
  await expectImagesLoaded(page);
});

test('a run that does not fit the quota is reported before and after a reload', async ({ page, context, baseURL }) => {
  page.on('dialog', (dialog) => void dialog.accept());
  const session = await context.newCDPSession(page);
  const { origin } = new URL(baseURL!);
  // Chromium caches the available space, so the quota is set before the first write.
  await session.send('Storage.overrideQuotaForOrigin', { origin, quotaSize: 450_000 });
  await page.goto('./?recipe=classify');
  await chooseDirectory(page, writeProducts({ count: 40 }).directory);
  await expectSaved(page);
  await getButton(page, 'Run').click();
  await waitForResults(page);
  const report = /no room left.\sNot stored: 1 run.\sStored: 40 images/;
  await expect(page.getByRole('alert')).toContainText(report);

  await page.reload();
  await expect(page.getByRole('alert')).toContainText(/Part of products was not saved when it was last open/);
  await expect(page.getByRole('alert')).toContainText(report);
  await expect(page.getByRole('alert')).not.toContainText(/safe|moved/);
  await expect(getButton(page, 'Download results')).toBeDisabled();
});

test('a private window that blocks storage', async ({ page, browser }) => {
  await page.addInitScript(() => {
    const throwSecurityError = () => {
      throw new DOMException('The operation is insecure.', 'SecurityError');
    };
    indexedDB.open = throwSecurityError;
    navigator.locks.request = async () => throwSecurityError();
    Object.defineProperty(window, 'sessionStorage', { get: throwSecurityError });
  });
  await runDirectory(page, writeProducts().directory, 'colour-svm');
  await annotateTwoImages(page);
  await expect(page.getByRole('alert')).toContainText(/not saved in the browser.*private window/);

  const warning = page.waitForEvent('dialog');
  await page.evaluate(() => void setTimeout(() => location.reload()));
  await (await warning).dismiss();
  await (await openMenuItem(page, /^Close/)).click();
  await expect(page.getByRole('alert')).toContainText('products was closed with unsaved work');
  await expectAnnotationsInFile(browser, await downloadFile(getButton(page, 'Save to a file')));
});

test('a dead worker', async ({ page, pageErrors }) => {
  await runDirectory(page, writeProducts().directory, 'colour-svm');
  await annotateTwoImages(page);
  // Each worker now dies on its next message.
  for (const worker of page.workers()) {
    await worker.evaluate(() => {
      globalThis.postMessage = () => setTimeout(() => reportError(new Error('Out of memory')));
    });
  }
  await getButton(page, 'Run').click();
  await expect(page.getByRole('alert')).toContainText(/worker failed.*Out of memory.*Nothing is lost/);
  await getButton(page, 'Run').click();
  await waitForResults(page);
  await expectTwoAnnotations(page);
  pageErrors.splice(0, pageErrors.length, ...pageErrors.filter((error) => !error.includes('Out of memory')));
});

test('a file removed after the drop', async ({ page }) => {
  const { directory: folder, products } = writeProducts();
  const removed = products[3].path;
  // The page's first read of that file waits until it is gone.
  await page.exposeFunction('removeFile', () => rmSync(path.join(folder, removed), { force: true }));
  await page.addInitScript((name) => {
    const read = FileReader.prototype.readAsArrayBuffer;
    FileReader.prototype.readAsArrayBuffer = function (file: File) {
      if (file.name === name) globalThis.removeFile().then(() => read.call(this, file));
      else read.call(this, file);
    };
  }, removed);
  await runDirectory(page, folder, 'colour-svm');
  await annotateTwoImages(page);
  await expect(page.getByRole('alert')).toContainText('No copy is saved of 1 image from products');
  const { items, skipped } = await downloadResults(page);
  expect([items.length, skipped]).toEqual([79, [{ path: removed, reason: expect.stringMatching(/moved.*deleted/) }]]);

  await page.reload();
  await expectTwoAnnotations(page);
  await chooseDirectory(page, folder, 'Find the folder again');
  await expect(page.getByText('products holds none of them')).toBeVisible();

  await getButton(page, 'Run').click();
  await expect(page.getByText('products lacks 1 image')).toBeVisible();
  await getButton(page, 'Go on without them').click();
  await getButton(page, 'Run').click();
  expect((await downloadResults(page)).items).toHaveLength(79);
  await expect(page.getByRole('alert')).toBeHidden();
  await expect(getButton(page, 'Saved without some images')).toBeVisible();
});

test('a second tab on the same project', async ({ page, context }) => {
  await runDirectory(page, writeProducts().directory, 'colour-svm');
  await expectSaved(page);
  const second = await context.newPage();
  await second.goto('./');
  await getSavedProject(second).click();
  await expect(second.getByRole('alert')).toContainText(/not opened.*open in another tab/);
  await getButton(second, 'Delete products').click();
  await getButton(second, 'Delete').click();
  await expect(second.getByRole('alert')).toContainText(/not deleted.*open in another tab/);
  expect((await new AxeBuilder({ page: second }).analyze()).violations).toEqual([]);

  await annotateTwoImages(page);
  await expectSaved(page);
  await page.close();
  await getSavedProject(second).click();
  await expectTwoAnnotations(second);
});
