import { range } from '../src/math/arrays.ts';
import { downloadResults, getButton, waitForResults } from './support/app.ts';
import { chooseDirectory, drawImage, writeDirectory } from './support/directories.ts';
import { test } from './support/pretrained.ts';
import { expectAccessible, openScreen } from './support/screens.ts';
import { expect } from './support/test.ts';

const IMAGE_COUNT = 6;

test('a search without text offers a model, which then searches by meaning and sorts by class names', async ({
  page,
}) => {
  const files = range(IMAGE_COUNT).map((index) => [`${index}.jpg`, drawImage('round', 'red', index)] as const);
  await page.goto('./');
  await chooseDirectory(page, writeDirectory('pile', files));
  await openScreen(page, 'Explore');
  await page.getByRole('searchbox').fill('red bag on a table');
  await expect(page.getByText('No image matches all of that')).toBeVisible();
  await getButton(page, 'Download pretrained model').click();
  await expect(page.getByText('Read as: shows or says “red bag on a table”')).toBeVisible();
  await expect(getButton(page, 'Download pretrained model')).toBeHidden();

  await openScreen(page, 'Categories');
  await page.getByRole('combobox', { name: 'Class names' }).fill('red bag');
  await page.keyboard.press('Enter');
  await page.getByRole('combobox', { name: 'Class names' }).fill('blue bag');
  await getButton(page, 'Sort by these names').click();
  await waitForResults(page);
  await expect(page.getByText('Made with the pretrained model SigLIP base.')).toBeVisible();
  await expectAccessible(page);
  const { rankings, pretrainedModels } = await downloadResults(page);
  expect(rankings['blue bag']).toHaveLength(IMAGE_COUNT);
  expect(pretrainedModels).toMatchObject([{ id: 'siglip-base' }]);
  expect(new URL(page.url()).searchParams.get('terms')).toBe('red bag,blue bag');
});
