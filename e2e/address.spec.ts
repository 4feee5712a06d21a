import type { Page } from '@playwright/test';
import { getButton } from './support/app.ts';
import { chooseDirectory, writeProducts } from './support/directories.ts';
import { openScreen } from './support/screens.ts';
import { expect, test } from './support/test.ts';

async function expectRecipe(page: Page, title: string, query: object): Promise<void> {
  await expect(page.getByRole('combobox', { name: 'Recipe' })).toHaveValue(title);
  expect(Object.fromEntries(new URL(page.url()).searchParams)).toEqual(query);
}

async function selectRecipe(page: Page, title: string): Promise<void> {
  await page.getByRole('combobox', { name: 'Recipe' }).click();
  await page.getByRole('option', { name: title }).click();
}

async function closeProject(page: Page, name: string): Promise<void> {
  await getButton(page, new RegExp(`^${name}`)).click();
  await page.getByRole('menuitem', { name: 'Close, and open other data' }).click();
}

const createProject = (page: Page, name: string) => chooseDirectory(page, writeProducts({ name, count: 4 }).directory);
const openSavedProject = (page: Page, name: string) => getButton(page, new RegExp(`^${name}`)).click();
const waitUntilSaved = (page: Page) => expect(getButton(page, 'Saved in this browser')).toBeVisible();

test('a link’s recipe goes to each new project, and no project’s recipe reaches another', async ({ page }) => {
  const linkQuery = { recipe: 'colour-svm', terms: 'red,gold' };
  await page.goto('./?recipe=colour-svm&terms=red,gold');
  await createProject(page, 'first');
  await expectRecipe(page, 'Colour attributes', linkQuery);
  await openScreen(page, 'Runs');
  await selectRecipe(page, 'Find similar images');
  await page.goBack();
  await expectRecipe(page, 'Find similar images', { recipe: 'similar' });

  await waitUntilSaved(page);
  await page.reload();
  await expectRecipe(page, 'Find similar images', { recipe: 'similar' });
  await closeProject(page, 'first');
  expect(new URL(page.url()).search).toBe('?recipe=colour-svm&terms=red,gold');
  await createProject(page, 'second');
  await expectRecipe(page, 'Colour attributes', linkQuery);
  await waitUntilSaved(page);

  await page.goto('./?recipe=scenes-bow');
  await openSavedProject(page, 'second');
  await expectRecipe(page, 'Scene recognition', { recipe: 'scenes-bow' });
  await closeProject(page, 'second');
  await openSavedProject(page, 'first');
  await expectRecipe(page, 'Find similar images', { recipe: 'similar' });
});
