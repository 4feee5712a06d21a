// The steps that most journeys share.
import { readFileSync } from 'node:fs';
import { expect, type Locator, type Page, test } from '@playwright/test';
import { chooseDirectory } from './directories.ts';

export const getButton = (page: Page, name: string | RegExp) => page.getByRole('button', { name, exact: true });

export async function waitForResults(page: Page): Promise<void> {
  await expect(getButton(page, 'Download results')).toBeEnabled({ timeout: 150_000 });
}

/** From a fresh page to results on screen. */
export async function runDirectory(page: Page, directory: string, recipe: string): Promise<void> {
  await page.goto(`./?recipe=${recipe}`);
  await chooseDirectory(page, directory);
  await getButton(page, 'Run').click();
  await waitForResults(page);
}

/** Clicks, and returns the path of the file that arrives. */
export async function downloadFile(control: Locator): Promise<string> {
  const [file] = await Promise.all([control.page().waitForEvent('download'), control.click()]);
  const path = test.info().outputPath('downloads', file.suggestedFilename());
  await file.saveAs(path);
  return path;
}

export async function downloadResults(page: Page) {
  await waitForResults(page);
  return JSON.parse(readFileSync(await downloadFile(getButton(page, 'Download results')), 'utf8'));
}

/** The first tile of the gallery shows an image that has decoded. */
export async function expectImagesLoaded(page: Page): Promise<void> {
  const image = page.getByRole('gridcell').first().locator('img');
  await expect.poll(() => image.evaluate((element: HTMLImageElement) => element.naturalWidth)).toBeGreaterThan(0);
}
