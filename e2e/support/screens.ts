// What a person does on the results screens.
import { readFileSync } from 'node:fs';
import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Locator, type Page } from '@playwright/test';
import { getButton, downloadFile, waitForResults } from './app.ts';

export async function openScreen(page: Page, screen: string): Promise<void> {
  await page.getByRole('navigation').getByRole('link', { name: screen }).click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(screen);
}

/** Picks one of a row of segments. */
export async function selectSegment(within: Page | Locator, name: string): Promise<void> {
  await within.getByRole('radiogroup').getByText(name, { exact: true }).click();
}

export async function runAndWait(page: Page): Promise<void> {
  await getButton(page, 'Run').click();
  await waitForResults(page);
}

export async function downloadBytes(control: Locator): Promise<Buffer> {
  return readFileSync(await downloadFile(control));
}

/** The file name of the image under the gallery's cursor. */
export async function getNameAtCursor(page: Page): Promise<string> {
  return (await page.locator('[role=gridcell][data-cursor] img').getAttribute('alt'))!;
}

export async function pressKeys(page: Page, keys: Iterable<string>): Promise<void> {
  for (const key of keys) await page.keyboard.press(key);
}

export async function expectAccessible(page: Page): Promise<void> {
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    await expect(page.locator('html')).toHaveAttribute('data-mantine-color-scheme', colorScheme);
    // Every frame has our origin, so axe needs no second page to join their results.
    const { violations } = await new AxeBuilder({ page })
      .options({ resultTypes: ['violations'] })
      .setLegacyMode()
      .analyze();
    expect.soft(violations.map(({ id, nodes }) => `${colorScheme}, ${id}: ${nodes[0].html}`)).toEqual([]);
  }
}

/** The names of the images that `gallery` has drawn, in order. */
export async function getImageNames(page: Page, gallery: string): Promise<string[]> {
  const images = page.getByRole('grid', { name: gallery }).getByRole('gridcell').locator('img');
  await expect(images.first()).toBeVisible();
  return images.evaluateAll((all: HTMLImageElement[]) => all.map(({ alt }) => alt));
}
