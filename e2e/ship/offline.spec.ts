import { once } from 'node:events';
import { appendFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Page } from '@playwright/test';
import sirv from 'sirv';
import {
  countStoreEntries,
  expectUninterruptedResults,
  getInterruptionAlert,
  getLastPaths,
  startSuspendedRun,
  suspendFileReads,
  expectSaved,
  expectTwoAnnotations,
  annotateTwoImages,
  getSavedProject,
  saveFromMenu,
} from '../projects/steps.ts';
import { getButton, downloadResults, runDirectory, waitForResults } from '../support/app.ts';
import { chooseDirectory, writeProducts } from '../support/directories.ts';
import { test as base, expect } from '../support/test.ts';

/** A copy of the site on a host of its own, which a test can update or switch off. */
const test = base.extend<{ host: { site: string; url: string; stop(): void } }>({
  // oxlint-disable-next-line no-empty-pattern
  host: async ({}, use, info) => {
    const site = info.outputPath('host/sub/path');
    cpSync('dist', site, { recursive: true });
    const server = createServer(sirv(info.outputPath('host'), { dev: true }));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const stop = () => server.close().closeAllConnections();
    await use({ site, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/sub/path/`, stop });
    stop();
  },
  baseURL: ({ host }, use) => use(host.url),
});
test.use({ serviceWorkers: 'allow' });

const getReadyStatus = (page: Page) => page.getByRole('status').filter({ hasText: 'Ready to work offline' });
const waitUntilCached = (page: Page) => expect(getReadyStatus(page)).toBeVisible({ timeout: 90_000 });

test('caching starts with the page, waits for a run, and ends after it', async ({ page }) => {
  const { directory, products } = writeProducts();
  const listLocks = (state: 'held' | 'pending') =>
    page.evaluate(async (key) => {
      const locks = (await navigator.locks.query())[key] ?? [];
      return locks.filter(({ name }) => name === 'sightwords-busy').map(({ mode }) => mode);
    }, state);
  // Holds the lock in the app's place until the run has begun, so that the cache cannot fill first.
  await page.addInitScript(() => {
    const { promise, resolve } = Promise.withResolvers();
    globalThis.releaseLock = resolve;
    void navigator.locks.request('sightwords-busy', { mode: 'shared' }, () => promise);
  });
  await page.addInitScript(suspendFileReads, getLastPaths(products, 1));
  await page.goto('./?recipe=colour-svm');
  await expect.poll(() => listLocks('pending')).toEqual(['exclusive']);
  await chooseDirectory(page, directory);
  await getButton(page, 'Run').click();
  await expect(getButton(page, 'Cancel')).toBeVisible();
  await page.evaluate(() => globalThis.releaseLock());
  await expect.poll(() => listLocks('held')).toEqual(['shared']);
  await expect.poll(() => listLocks('pending')).toEqual(['exclusive']);
  await expect(getReadyStatus(page)).toBeHidden();

  await getButton(page, 'Cancel').click();
  await waitUntilCached(page);
});

test('after one visit the whole job works offline', async ({ page, context, host }) => {
  await page.goto('./');
  await waitUntilCached(page);
  await page.close();
  host.stop();

  const later = await context.newPage();
  await runDirectory(later, writeProducts().directory, 'bags-bayes');
  expect((await downloadResults(later)).predictions).toHaveLength(40);
  await saveFromMenu(later, 'project');
});

test('an update leaves the open tab alone, and the next visit has the new version, the work and the pending run', async ({
  page,
  context,
  host,
}) => {
  await runDirectory(page, writeProducts().directory, 'colour-svm');
  await annotateTwoImages(page);
  await waitUntilCached(page);

  const replaceInFile = (file: string, pattern: RegExp, replacement: string) =>
    writeFileSync(`${host.site}/${file}`, readFileSync(`${host.site}/${file}`, 'utf8').replace(pattern, replacement));
  appendFileSync(`${host.site}/index.html`, '<span id="new-version"></span>');
  replaceInFile('sw.js', /(?<="index.html",revision:")\w+/, 'new');
  await page.evaluate(async () => {
    globalThis.isSamePage = true;
    void (await navigator.serviceWorker.ready).update();
  });
  await getButton(page, 'Run').click();
  await expect(page.getByText('A new version is ready')).toBeVisible();
  await waitForResults(page);
  await expectSaved(page);
  expect(await page.evaluate(() => globalThis.isSamePage)).toBe(true);

  const { directory, products } = writeProducts({ name: 'interrupted', count: 40 });
  await page.addInitScript(suspendFileReads, getLastPaths(products, 1));
  await page.goto('./?recipe=bags-bayes');
  const { packs } = await countStoreEntries(page);
  await chooseDirectory(page, directory);
  await startSuspendedRun(page, packs);
  await page.close();

  const later = await context.newPage();
  await expect(async () => {
    await later.goto('about:blank');
    await later.waitForTimeout(500);
    await later.goto('./');
    expect(await later.locator('#new-version').count()).toBe(1);
  }).toPass();
  await getSavedProject(later).click();
  await expectTwoAnnotations(later);

  await later.goto('./');
  await getSavedProject(later, 'interrupted').click();
  await expect(getInterruptionAlert(later)).toBeVisible();
  await chooseDirectory(later, directory, 'Find the folder again');
  await expectUninterruptedResults(later, directory, 'bags-bayes');
});
