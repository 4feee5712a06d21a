import { getButton } from './support/app.ts';
import { chooseDirectory, writeProducts } from './support/directories.ts';
import { pressKeys, runAndWait } from './support/screens.ts';
import { expect, test } from './support/test.ts';

test('annotations move the curve, undo and redo, and stop counting once they are trained on', async ({ page }) => {
  const { directory, products } = writeProducts();
  await page.goto('./?recipe=colour-svm&terms=red,black');
  await chooseDirectory(page, directory);
  await runAndWait(page);
  await getButton(page, 'Show as a table').first().click();
  const lastPoint = page.getByRole('group', { name: 'Precision for red' }).getByRole('row').last().getByRole('cell');

  await page.getByRole('grid').focus();
  await pressKeys(page, ['y', 'n', 'ArrowRight', 'Shift+ArrowRight', 'y']);
  await expect(lastPoint).toHaveText(['red', '5', '3', '4', '75']);
  await page.keyboard.press('Control+z');
  await expect(lastPoint).toHaveText(['red', '2', '1', '2', '50']);
  await page.keyboard.press('Control+Shift+z');
  await page.getByRole('gridcell').nth(1).getByRole('button', { name: 'Right' }).click();
  await expect(lastPoint).toHaveText(['red', '5', '4', '4', '100']);

  await getButton(page, 'Retrain on 4 changes').click();
  await expect(page.getByText(/Mark images right.*The curve leaves out \d+ images/)).toBeVisible();

  const groundTruth = ['image,colour', ...products.map(({ path, colour }) => `${path},${colour}`)].join('\n');
  await page
    .getByLabel('Use a truth file')
    .setInputFiles({ name: 'colours.csv', mimeType: 'text/csv', buffer: Buffer.from(groundTruth) });
  await expect(page.getByText(/known answers from colours.csv/)).toBeVisible();
  await expect(page.getByText(/Average precision .* \(originally \d/)).toBeVisible();
});

test('in the curve’s order, an image’s number is its rank on the curve', async ({ page }) => {
  await page.goto('./?recipe=attributes&terms=red,black');
  await chooseDirectory(page, writeProducts().directory);
  await runAndWait(page);
  await getButton(page, 'Show as a table').first().click();
  await page.getByRole('switch', { name: 'In the curve’s order' }).check({ force: true });
  await page.getByRole('grid').focus();
  await pressKeys(page, ['y', 'n', 'y']);
  const lastPoint = page.getByRole('group', { name: 'Precision for red' }).getByRole('row').last().getByRole('cell');
  await expect(lastPoint).toHaveText(['red', '3', '2', '3', /^66\.[67]/]);
  await expect(page.getByText(/An average precision needs 10 judged/)).toBeVisible();
});

test('the rest in view never annotates an image that is off screen', async ({ page }) => {
  await page.goto('./?recipe=attributes&terms=red,black');
  await chooseDirectory(page, writeProducts().directory);
  await runAndWait(page);
  const visibleCount = await page.getByRole('grid').evaluate((grid) => {
    const { bottom } = grid.getBoundingClientRect();
    return [...grid.querySelectorAll('[role=gridcell]')].filter(
      (tile) => tile.getBoundingClientRect().top + 100 < bottom,
    ).length;
  });
  await page.getByRole('grid').press('x');
  await expect(getButton(page, `Retrain on ${visibleCount} changes`)).toBeVisible();
  await expect(page.locator('[data-cursor]')).toContainText(`#${visibleCount + 1}`);
});
