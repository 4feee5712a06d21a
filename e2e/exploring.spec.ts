import { range } from '../src/math/arrays.ts';
import { getButton, downloadResults, runDirectory } from './support/app.ts';
import { drawImage, dropPaths, writeDirectory, writeProducts } from './support/directories.ts';
import { selectSegment, expectAccessible, getImageNames, openScreen, runAndWait } from './support/screens.ts';
import { expect, test } from './support/test.ts';

/** Two shapes with a given split. One round test image is filed as checked, and one training image has a copy. */
function writeShapes() {
  const files = range(60).flatMap((index) => {
    const shape = index % 2 ? 'round' : 'checked';
    const name = index === 59 ? 'test/checked/stray' : `${index < 40 ? 'train' : 'test'}/${shape}/${index}`;
    const text = index === 59 ? 'A round bag, not checked. Round!' : `A ${shape} bag with a strap.`;
    return [
      [`${name}.jpg`, drawImage(shape, ['red', 'black', 'gold'][index % 3], index)],
      [`${name}.txt`, text],
    ];
  });
  return writeDirectory('shapes', [...files, ['test/checked/copy.jpg', files[0][1]]]);
}

test('a prediction is explained, the labels are corrected, and the runs are compared', async ({ page }) => {
  await runDirectory(page, writeShapes(), 'classify');

  await test.step('one click on a mistake explains it', async () => {
    await page.getByRole('grid', { name: 'Mistakes' }).getByAltText('stray.jpg').click();
    const panel = page.getByRole('dialog', { name: 'stray.jpg' });
    await expect(panel.getByRole('heading', { name: 'Why round?' })).toBeVisible();
    await expect(panel.getByRole('list', { name: 'Words for' }).getByRole('listitem').first()).toContainText('round +');
    await expect(panel.getByRole('list', { name: 'Words against' })).toContainText('checked −');
    await expect(panel.getByRole('img', { name: /^Heat for round\. The .* counted most for/ })).toBeVisible();
    await expect(panel.getByRole('img', { name: /^Hue \d+°.* of the pixels/ }).first()).toBeVisible();
    await expect(panel.locator('button[title^="train/round/"]')).toHaveCount(6);

    await panel.getByRole('group', { name: 'Explain' }).getByText('checked').click();
    await expect(panel.getByRole('list', { name: 'Words against' })).toContainText('round −');
    await selectSegment(panel, 'Keypoints');
    await expect(panel.getByText(/^[1-9]\d* SIFT keypoints/)).toBeVisible();
  });

  await test.step('more like this leaves the results as they are', async () => {
    await getButton(page, 'More like this').click();
    await expect(
      page.getByRole('grid', { name: 'Similar images', exact: true }).getByRole('gridcell').first(),
    ).toContainText('round');
    const results = await downloadResults(page);
    expect([results.recipe.id, results.neighbours]).toEqual(['classify', undefined]);
  });

  await test.step('the vocabulary shows what discriminates the classes', async () => {
    await selectSegment(page, 'Vocabulary');
    const round = page.getByRole('listitem').filter({ has: page.getByRole('heading', { name: 'round' }) });
    await expect(round.getByRole('button', { name: 'round 100% vs 0%' })).toBeVisible();
    await round
      .getByRole('button', { name: /^Word \d+/ })
      .first()
      .click();
    await expect(page.getByText(/It points to round/)).toBeVisible();
    await page
      .getByRole('button', { name: /^Open \d+\.jpg/ })
      .first()
      .click();
    await expect(page.getByRole('dialog')).toBeVisible();
    await page.keyboard.press('Escape');
  });

  await test.step('the audit corrects the wrong label and the duplicate', async () => {
    await selectSegment(page, 'Audit');
    expect(await getImageNames(page, 'Labels in doubt')).toEqual(['stray.jpg']);
    await page.getByRole('grid', { name: 'Labels in doubt' }).press('y');
    const leak = page.getByRole('listitem').filter({ has: page.getByAltText('copy.jpg') });
    await expect(leak).toContainText('across the split');
    await leak.getByRole('button', { name: 'Keep one' }).click();
    await expectAccessible(page);
    await getButton(page, /^Retrain on \d+ changes/).click();
    await expect(page.getByText('No label is in doubt')).toBeVisible();
    const { items } = await downloadResults(page);
    const getLabel = (name) => items.find(({ path }) => path.endsWith(name)).label;
    expect(['/stray.jpg', '/0.jpg'].map(getLabel)).toEqual(['round', 'checked']);
    expect(items.filter(({ path }) => path.endsWith('/copy.jpg'))).toEqual([]);
  });

  await test.step('the runs stand side by side, and an earlier one can be shown again', async () => {
    await openScreen(page, 'Runs');
    // Run 1 was right about the stray image, so on the corrected labels it has no mistake either.
    await expect(page.getByRole('row', { name: /^Accuracy \d/ }).getByRole('cell')).toHaveText(['100.0%', '100.0%']);
    await getButton(page, 'Delete run 1').click();
    await expect(page.getByRole('checkbox')).toHaveCount(1);
    await getButton(page, 'Bring it back').click();
    await getButton(page, 'Show run 1').click();
    expect(await getImageNames(page, 'Mistakes')).toEqual(['stray.jpg']);
  });
});

test('a search joins attributes, classes and words', async ({ page }) => {
  const { directory, products } = writeProducts();
  await runDirectory(page, directory, 'attributes&terms=red,gold');
  await openScreen(page, 'Explore');
  await page.getByRole('searchbox').pressSequentially('red round handsome not gold');
  await expect(getButton(page, 'not gold')).toHaveAttribute('aria-pressed', 'true');
  const expected = products.filter(({ colour, text }) => colour === 'red' && text.includes('handsome round'));
  await expect
    .poll(async () => (await getImageNames(page, 'Search results')).slice(0, expected.length).sort())
    .toEqual(expected.map(({ path }) => path).sort());

  await getButton(page, 'round').click();
  await expect(page.getByRole('searchbox')).toHaveValue('red not round handsome not gold');
  await page.getByRole('searchbox').fill('zebra');
  await expect(page.getByText('No image matches all of that')).toBeVisible();
});

test('more like this answers from the vectors of the run on screen', async ({ page }) => {
  await runDirectory(page, writeShapes(), 'classify');
  await page.getByRole('grid', { name: 'Mistakes' }).getByAltText('stray.jpg').click();
  await getButton(page, 'More like this').click();
  const gallery = page.getByRole('grid', { name: 'Similar images', exact: true });
  await expect(gallery).toHaveAttribute('aria-busy', 'false');
  await expect(gallery.getByRole('gridcell').first()).toContainText('round');
  await expect(page.getByText('Comparing')).toBeHidden();
});

test('a similar run lands on Explore, where a dropped photo finds similar images and the map selects', async ({
  page,
}) => {
  const { directory, products } = writeProducts();
  await runDirectory(page, directory, 'similar');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Explore');

  await page
    .getByLabel('Search by photo')
    .setInputFiles({ name: 'torn.jpg', mimeType: 'image/jpeg', buffer: Buffer.of(255, 216, 1) });
  await expect(page.getByRole('status').filter({ hasText: 'Try again' })).toContainText('torn.jpg');
  await dropPaths(page, [`${directory}/${products[7].path}`]);
  const nearest = page.getByRole('grid', { name: 'Similar images', exact: true }).getByRole('gridcell').first();
  await expect(nearest.getByAltText(products[7].path)).toBeVisible();
  await expect(nearest).toContainText('1.00');

  await selectSegment(page, 'Map');
  const map = page.getByRole('application');
  const countListed = async () =>
    parseInt(
      await page
        .getByRole('status')
        .filter({ hasText: /^\d+ images?$/ })
        .innerText(),
    );
  await page.getByRole('group', { name: 'Legend' }).getByText('round').click();
  await expect.poll(countListed).toBe(40);
  await map.press('Enter');
  await expect.poll(countListed).toBe(80);

  const { x, y, width, height } = await map.boundingBox();
  const halves = [];
  for (const edge of [x + 5, x + width - 5]) {
    await page.mouse.move(edge, y + 5);
    await page.mouse.down();
    await page.mouse.move(x + width / 2, y + height - 1, { steps: 4 });
    await page.mouse.up();
    halves.push(await countListed());
  }
  expect(Math.min(...halves)).toBeGreaterThan(0);
  expect(halves[0] + halves[1]).toBe(80);

  await getButton(page, 'Show as a table').click();
  const area = page.getByRole('group', { name: 'Areas of the map' }).getByRole('row').nth(1);
  await area.getByRole('button').click();
  await expect.poll(countListed).toBe(Number(await area.getByRole('cell').last().innerText()));
});

test('runs of two recipes show the settings that differ', async ({ page }) => {
  await runDirectory(page, writeShapes(), 'scenes-bow');
  await page.getByRole('combobox', { name: 'Recipe' }).click();
  await page.getByRole('option', { name: 'A Gaussian for each class' }).click();
  await runAndWait(page);
  await openScreen(page, 'Runs');
  const settings = page.getByRole('table', { name: 'Settings that differ' });
  await expect(settings.getByRole('rowheader')).toHaveText(['Dense SIFT › Encoding › Scaling', 'Learner']);
  await expect(settings.getByRole('row').nth(1).getByRole('cell')).toHaveText(['l2', 'square-root']);
});

test('a query image survives Back, and a region of the map is labelled as one', async ({ page }) => {
  const { directory, products } = writeProducts({ count: 40 });
  await runDirectory(page, directory, 'classify');
  await openScreen(page, 'Explore');
  await page.getByRole('searchbox').fill('rounds that have straps');
  await expect(page.getByText('Read as: is “round” and says “straps”')).toBeVisible();
  await page.getByRole('grid').press('Enter');
  await expect(page.getByRole('heading', { name: 'Found in the description' })).toBeVisible();
  await page.keyboard.press('Escape');

  await page.getByLabel('Search by photo').setInputFiles(`${directory}/${products[0].path}`);
  await selectSegment(page, 'Map');
  await page
    .getByRole('group', { name: 'Legend' })
    .getByRole('button', { name: /^round/ })
    .click();
  await getButton(page, 'Label 20 images').click();
  await page.keyboard.press('Escape');
  await page.getByRole('grid').press('l');
  await page.getByRole('dialog', { name: 'Label 20 images' }).getByRole('textbox').fill('ring');
  await page.keyboard.press('Enter');
  await expect(getButton(page, 'Retrain on 20 changes')).toBeEnabled();
  await getButton(page, 'Undo').click();
  await expect(getButton(page, 'Retrain')).toBeDisabled();

  await page.goBack();
  await expect(page.getByAltText('Your example')).toBeVisible();
});
