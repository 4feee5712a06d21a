import type { Browser, Page } from '@playwright/test';
import { downloadFile, downloadResults, getButton, runDirectory } from '../support/app.ts';
import { expect, test, collectPageErrors } from '../support/test.ts';

const getAnnotationButton = (page: Page, tileIndex: number, name: string) =>
  page.getByRole('gridcell').nth(tileIndex).getByRole('button', { name, exact: true, includeHidden: true });

/** The first image of the ranking is right and the second wrong. */
export async function annotateTwoImages(page: Page): Promise<void> {
  await page.getByRole('grid').first().press('y');
  await page.keyboard.press('n');
  await expectTwoAnnotations(page);
}

export async function expectTwoAnnotations(page: Page): Promise<void> {
  await expect(getAnnotationButton(page, 0, 'Right')).toHaveAttribute('aria-pressed', 'true');
  await expect(getAnnotationButton(page, 1, 'Wrong')).toHaveAttribute('aria-pressed', 'true');
}

export async function expectSaved(page: Page): Promise<void> {
  await expect(getButton(page, 'Saved in this browser')).toBeVisible();
}

export const getSavedProject = (page: Page, name = 'products') => getButton(page, new RegExp(`^${name} .*images`));

export async function openMenuItem(page: Page, name: string | RegExp) {
  await page
    .getByRole('banner')
    .getByRole('button', { name: /^products/ })
    .click();
  return page.getByRole('menuitem', { name });
}

export async function saveFromMenu(page: Page, format: 'project' | 'model'): Promise<string> {
  return downloadFile(await openMenuItem(page, `Save ${format} to a file`));
}

export async function openFile(page: Page, file: string): Promise<void> {
  await page.getByLabel('Open a project or model file').setInputFiles(file);
}

/** Runs `steps` on the start screen of a browser that has never seen the app. */
export async function runInAnotherBrowser(browser: Browser, steps: (page: Page) => Promise<void>): Promise<void> {
  const context = await browser.newContext();
  const pageErrors = await collectPageErrors(context, test.info().project.use.baseURL!);
  const page = await context.newPage();
  await page.goto('./');
  await steps(page);
  await context.close();
  expect(pageErrors).toEqual([]);
}

export async function expectAnnotationsInFile(browser: Browser, file: string): Promise<void> {
  await runInAnotherBrowser(browser, async (page) => {
    await openFile(page, file);
    await expectTwoAnnotations(page);
  });
}

/** The number of values in each of the database's stores. */
export function countStoreEntries(page: Page): Promise<Record<string, number>> {
  return page.evaluate(async () => {
    const getResult = (request) => new Promise<never>((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database: IDBDatabase = await getResult(indexedDB.open('sightwords'));
    const count = async (name) => [name, await getResult(database.transaction(name).objectStore(name).count())];
    const counts = await Promise.all([...database.objectStoreNames].map(count));
    database.close();
    return Object.fromEntries(counts);
  });
}

/** An init script. Until a reload, reads of the files called `names` never finish, which suspends a run. */
export function suspendFileReads(names: string[]): void {
  if ((performance.getEntriesByType('navigation')[0] as PerformanceNavigationTiming)?.type === 'reload') return;
  const read = FileReader.prototype.readAsArrayBuffer;
  FileReader.prototype.readAsArrayBuffer = function (file: File) {
    if (!names.includes(file.name)) read.call(this, file);
  };
}

export const getLastPaths = (products: { path: string }[], count = 3) =>
  products
    .map(({ path }) => path)
    .sort()
    .slice(-count);

/** Presses Run in a page with `suspendFileReads`, and waits until the pending run and some images are stored. */
export async function startSuspendedRun(page: Page, earlierPackCount = 0): Promise<void> {
  await getButton(page, 'Run').click();
  await expect(getButton(page, 'Cancel')).toBeVisible();
  await expect.poll(async () => (await countStoreEntries(page)).packs).toBeGreaterThan(earlierPackCount);
}

export const getInterruptionAlert = (page: Page) =>
  page.getByRole('alert').filter({ hasText: /A run was interrupted.*No copy is saved of \d+ image/ });

/** The results of the resumed run in `page` equal those of a new project's run. */
export async function expectUninterruptedResults(page: Page, directory: string, recipe: string): Promise<void> {
  const resumed = await downloadResults(page);
  const other = await page.context().newPage();
  await runDirectory(other, directory, recipe);
  expect({ ...resumed, timings: undefined }).toEqual({ ...(await downloadResults(other)), timings: undefined });
}
