import { getButton, downloadResults, waitForResults } from './support/app.ts';
import { chooseDirectory, writeProducts } from './support/directories.ts';
import { downloadBytes, openScreen, runAndWait, selectSegment } from './support/screens.ts';
import { expect, test } from './support/test.ts';

test('the sample fills both results screens', async ({ page }) => {
  await page.goto('./');
  await getButton(page, 'Try the sample').click();
  await waitForResults(page);
  await openScreen(page, 'Categories');
  await expect(getButton(page, /^Accuracy: image and text \d/)).toBeVisible();
  await expect(getButton(page, /^Image only \d/)).toBeVisible();
  await expect(getButton(page, /^Text only \d/)).toBeVisible();

  await openScreen(page, 'Attributes');
  await expect(page.getByRole('group', { name: 'Discovered terms' })).toBeVisible();
  await expect(page.getByText(/Rests on 600 known answers/)).toBeVisible();
  await expect(page.getByRole('gridcell').locator('mark').first()).toBeVisible();
  await expect(page.getByRole('gridcell').filter({ hasText: 'trained' }).first()).toBeVisible();
  await expect(page.getByText(/places [\d,]+ training images by models that had not seen them/)).toBeVisible();
  await page.getByRole('switch', { name: 'In the curve’s order' }).check({ force: true });
  const chart = page.getByRole('application', { name: /^Precision for/ });
  await chart.focus();
  await expect(page.getByText('First 1', { exact: true })).toBeVisible();
  await page.keyboard.press('ArrowRight');
  await expect(page.getByText('First 2', { exact: true })).toBeVisible();
  await chart.hover();
  await expect(page.getByText('First 2', { exact: true })).toBeHidden();
  const rank = (await page.getByText(/^First \d+$/).textContent())!.replace('First ', '#');
  await expect(page.locator('[data-highlighted]')).toContainText(rank);

  await page.locator('[data-highlighted]').dispatchEvent('click');
  await expect(page.getByRole('dialog').getByRole('heading', { name: 'Attributes', exact: true })).toBeVisible();
  await page.keyboard.press('Escape');

  const results = await downloadResults(page);
  expect(results.recipes.map(({ id }) => id)).toEqual(['classify', 'attributes']);
  expect(results.predictions).toHaveLength(results.items.filter(({ split }) => split === 'test').length);
  expect(Object.values(results.rankings)[0]).toHaveLength(600);
});

test('a heatmap cell opens its images by keyboard, Back returns, and the chart saves', async ({ page }) => {
  await page.goto('./?recipe=bags-bayes');
  await chooseDirectory(page, writeProducts().directory);
  await runAndWait(page);
  const { items, predictions } = await downloadResults(page);
  const groundTruth = new Map(items.map(({ path, label }) => [path, label]));
  const correctCount = predictions.filter(
    ({ path, label }) => label === 'round' && groundTruth.get(path) === 'round',
  ).length;

  await page.getByRole('application', { name: /Confusion matrix/ }).press('End');
  await page.keyboard.press('Enter');
  const gallery = page.getByRole('grid', { name: 'Labelled round, predicted as round' });
  await expect(page.locator('section', { has: gallery })).toContainText(`${correctCount} images`);
  await page.goBack();
  await expect(gallery).toBeHidden();
  await page.goForward();
  await expect(gallery).toBeVisible();

  const saveChart = async (kind) => {
    await getButton(page, 'Save Confusion matrix').click();
    return downloadBytes(page.getByRole('menuitem', { name: `Save as ${kind}` }));
  };
  expect(String(await saveChart('CSV'))).toContain(`round,${20 - correctCount},${correctCount},`);
  const svg = String(await saveChart('SVG'));
  expect(svg).toContain('Predicted class');
  expect(svg).not.toContain('var(');
  expect(String((await saveChart('PNG')).subarray(1, 4))).toBe('PNG');
  await getButton(page, 'Show as a table').click();
  await expect(page.getByRole('columnheader', { name: 'As round' })).toBeVisible();
});

test('a model scores one photo, and then another directory, which the results describe', async ({ page }) => {
  await page.goto('./?recipe=colour-svm&terms=red,black');
  await chooseDirectory(page, writeProducts().directory);
  await runAndWait(page);
  const other = writeProducts({ name: 'other', count: 30, seed: 2 });

  await getButton(page, 'Try a photo').click();
  const red = other.products.find(({ colour }) => colour === 'red')!;
  await page.getByLabel('Choose a photo').setInputFiles(`${other.directory}/${red.path}`);
  await expect(page.getByRole('dialog').getByRole('listitem').first()).toContainText('red');
  await page.keyboard.press('Escape');

  await page.evaluate(() => {
    const download = document.querySelector<HTMLButtonElement>('[aria-label="Download results"]')!;
    addEventListener('change', () => (document.body.dataset.disabledAtOnce = `${download.disabled}`));
  });
  await chooseDirectory(page, other.directory, 'Apply to another folder');
  await expect(page.locator('body')).toHaveAttribute('data-disabled-at-once', 'true');
  await waitForResults(page);
  const { rankings } = await downloadResults(page);
  expect(Object.keys(rankings)).toEqual(['red', 'black']);
  expect(rankings.red).toHaveLength(30);

  await getButton(page, 'Back to products').click();
  expect((await downloadResults(page)).items).toHaveLength(80);
});

test('a model that is applied to its own training images does not count them', async ({ page }) => {
  const { directory } = writeProducts();
  await page.goto('./?recipe=bags-bayes');
  await chooseDirectory(page, directory);
  await runAndWait(page);
  await chooseDirectory(page, directory, 'Apply to another folder');
  await expect(page.getByText(/rest on 40 labelled images.*trained on 40 images here/)).toBeVisible();
  await openScreen(page, 'Explore');
  await selectSegment(page, 'Audit');
  await expect(page.getByText(/trained on 40 images here/)).toBeVisible();
});
