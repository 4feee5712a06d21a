// An interrupted run resumes with the result of an uninterrupted one, or does not start.
import { chromium } from '@playwright/test';
import { downloadResults, expectImagesLoaded, getButton } from '../support/app.ts';
import { chooseDirectory, dropPaths, writeProducts } from '../support/directories.ts';
import { expectAccessible, openScreen } from '../support/screens.ts';
import { expect, test } from '../support/test.ts';
import {
  countStoreEntries,
  expectUninterruptedResults,
  getInterruptionAlert,
  getLastPaths,
  getSavedProject,
  startSuspendedRun,
  suspendFileReads,
} from '../projects/steps.ts';

test.beforeEach(({ page }) => void page.on('dialog', (dialog) => void dialog.accept()));

test('after two reloads the offer stands on every screen, and takes only the same directory', async ({ page }) => {
  const { directory, products } = writeProducts();
  await page.addInitScript(suspendFileReads, getLastPaths(products));
  await page.goto('./?recipe=bags-bayes');
  await chooseDirectory(page, directory);
  await startSuspendedRun(page);
  await page.reload();
  await expect(getInterruptionAlert(page)).toBeVisible();
  await expectAccessible(page);

  await getButton(page, 'Run').click();
  await expect(page.getByText(/products lacks \d+ images/)).toBeVisible();
  await page.reload();
  await openScreen(page, 'Runs');
  await expect(getInterruptionAlert(page)).toBeVisible();

  await chooseDirectory(page, writeProducts({ name: 'lookalike', seed: 2 }).directory, 'Find the folder again');
  await expect(page.getByText(/lookalike differs from the project/)).toBeVisible();
  await chooseDirectory(page, directory, 'Find the folder again');
  await expectUninterruptedResults(page, directory, 'bags-bayes');
  await expect(page.getByRole('alert')).toBeHidden();
});

test('after a renderer crash the run continues from its cached features', async ({ page, context }) => {
  const { directory, products } = writeProducts({ count: 600 });
  await page.addInitScript(suspendFileReads, getLastPaths(products));
  await page.goto('./?recipe=colour-svm');
  await chooseDirectory(page, directory);
  await startSuspendedRun(page);
  await expect.poll(async () => (await countStoreEntries(page)).cache).toBeGreaterThan(0);
  const session = await context.newCDPSession(page);
  void session.send('Page.crash').catch(() => undefined);
  await page.waitForEvent('crash');

  const later = await context.newPage();
  await later.addInitScript(() => {
    globalThis.sentImageCount = 0;
    for (const prototype of [MessagePort.prototype, Worker.prototype]) {
      const postMessage = prototype.postMessage;
      prototype.postMessage = function (message, transferred) {
        globalThis.sentImageCount += transferred?.filter?.((part) => new Uint8Array(part)[0] === 0xff).length ?? 0;
        postMessage.call(this, message, transferred);
      };
    }
  });
  await later.goto('./');
  await getSavedProject(later).click();
  await expectImagesLoaded(later);
  await expect(getInterruptionAlert(later)).toBeVisible();
  await chooseDirectory(later, directory, 'Find the folder again');
  await expectUninterruptedResults(later, directory, 'colour-svm');
  const sentImageCount = await later.evaluate(() => globalThis.sentImageCount);
  expect(sentImageCount).toBeGreaterThan(0);
  expect(sentImageCount).toBeLessThan(400);
});

test('on a disk profile, a dropped directory is one click away after a reload, and a run outlives a restart', async ({
  baseURL,
  launchOptions,
}) => {
  const launchBrowser = () =>
    chromium.launchPersistentContext(test.info().outputPath('profile'), {
      ...launchOptions,
      baseURL,
      serviceWorkers: 'block',
    });
  const { directory, products } = writeProducts();
  async function openSuspendedRun(context) {
    const page = await context.newPage();
    page.on('dialog', (dialog) => void dialog.accept());
    await page.addInitScript(suspendFileReads, getLastPaths(products));
    await page.goto('./?recipe=colour-svm');
    await expect(page.getByLabel('Choose folder')).toBeAttached();
    const { packs } = await countStoreEntries(page);
    await dropPaths(page, [directory]);
    await startSuspendedRun(page, packs);
    return page;
  }

  let context = await launchBrowser();
  // A test cannot answer the permission prompt. There is none while another tab holds a handle of the directory.
  const holder = await context.newPage();
  await holder.route('**/holder', (route) => route.fulfill({ contentType: 'text/html', body: '<p>Drop here</p>' }));
  await holder.goto('./holder');
  await holder.evaluate(() => {
    addEventListener('dragover', (event) => event.preventDefault());
    addEventListener('drop', (event) => {
      event.preventDefault();
      globalThis.handle = event.dataTransfer!.items[0].getAsFileSystemHandle();
    });
  });
  await dropPaths(holder, [directory]);
  expect(await holder.evaluate(async () => (await globalThis.handle).name)).toBe('products');

  let page = await openSuspendedRun(context);
  await page.reload();
  await getButton(page, 'Use products again').click();
  const expected = await downloadResults(page);
  expect(expected.items).toHaveLength(80);
  await expect(getButton(page, 'Saved in this browser')).toBeVisible();

  await openSuspendedRun(context);
  await context.close();
  context = await launchBrowser();
  page = await context.newPage();
  await page.goto('./');
  await getSavedProject(page).filter({ hasText: '0 runs' }).click();
  await expect(getInterruptionAlert(page)).toBeVisible();
  await expect(getButton(page, 'Use products again')).toBeVisible();
  await chooseDirectory(page, directory, 'Find the folder again');
  expect((await downloadResults(page)).rankings).toEqual(expected.rankings);
  await context.close();
});

test('the sample is regenerated, with no question', async ({ page }) => {
  // Reloads as soon as the pending run is stored, when few images have a copy.
  await page.addInitScript(() => {
    if ((performance.getEntriesByType('navigation')[0] as PerformanceNavigationTiming).type === 'reload') return;
    const put = IDBObjectStore.prototype.put;
    IDBObjectStore.prototype.put = function (value, key) {
      if (this.name === 'documents' && key[1] === 'state/hasPendingRun' && value.piece) {
        this.transaction.addEventListener('complete', () => location.reload());
      }
      return put.call(this, value, key);
    };
  });
  await page.goto('./?recipe=colour-svm');
  await getButton(page, 'Try the sample').click();
  await getButton(page, 'Resume').click();
  const { items, skipped } = await downloadResults(page);
  expect([items.length, new Set(items.map(({ label }) => label)).size, skipped]).toEqual([600, 4, []]);
  await expect(page.getByRole('alert')).toBeHidden();
});
