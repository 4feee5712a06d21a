import { range } from '../src/math/arrays.ts';
import { drawBlobs, toPng } from '../src/testing/images.ts';
import { downloadResults, getButton, runDirectory } from './support/app.ts';
import { drawImage, writeDirectory } from './support/directories.ts';
import { expectAccessible, openScreen, runAndWait, selectSegment } from './support/screens.ts';
import { expect, test } from './support/test.ts';

test('a rare class leads with the balanced accuracy, and an unrelated image is none of the classes', async ({
  page,
}) => {
  const directory = writeDirectory('shapes', [
    ...range(40).map((index) => [`checked/${index}.jpg`, drawImage('checked', 'red', index)] as const),
    ...range(5).map((index) => [`round/${index}.jpg`, drawImage('round', 'red', 100 + index)] as const),
    ['unrelated.png', toPng(drawBlobs(1, 96))],
  ]);
  await runDirectory(page, directory, 'classify');
  const { accuracy } = (await downloadResults(page)).evaluation.variants[0];
  await expect(getButton(page, /^Balanced accuracy/)).toContainText(`${(100 * accuracy).toFixed(1)}%`);
  await expect(getButton(page, /^Smallest class: round/)).toContainText(/95% interval \d+ to \d+%.*on 5 images/);
  await selectSegment(page, 'Tuning');
  await expect(page.getByText(/Each feature takes the C with the highest score/).first()).toBeVisible();

  await getButton(page, /^None of these 1 /).click();
  await expectAccessible(page);
  await page.getByRole('grid', { name: 'None of these' }).getByAltText('unrelated.png').click();
  await expect(page.getByRole('dialog')).toContainText('None of these');
  await page.keyboard.press('Escape');

  await page.getByLabel('Recipe', { exact: true }).first().click();
  await page.getByRole('option', { name: /^Find similar images/ }).click();
  await runAndWait(page);
  await openScreen(page, 'Categories');
  await getButton(page, 'Show run 1').click();
  await expect(getButton(page, /^Balanced accuracy/)).toBeVisible();
});
