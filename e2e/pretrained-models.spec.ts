import { expectSaved } from './projects/steps.ts';
import { downloadResults, getButton } from './support/app.ts';
import { chooseDirectory, writeProducts } from './support/directories.ts';
import { chooseTinyModels, test, writeTinyModels } from './support/pretrained.ts';
import { expect } from './support/test.ts';

test('a model from a directory enables Run, survives a reload, and is removed in Settings', async ({ page, hub }) => {
  await page.goto('./?recipe=similar&pretrained=dinov2-small');
  await chooseDirectory(page, writeProducts({ count: 6 }).directory);
  await expect(page.getByText(/DINOv2 small: .*B from .*about .* for 6 images on this computer/)).toBeVisible();
  await expect(getButton(page, 'Run')).toBeDisabled();
  await chooseTinyModels(page, 'dinov2-small');
  await expect(getButton(page, 'Run')).toBeEnabled();
  await expectSaved(page);

  await page.reload();
  await getButton(page, 'Run').click();
  expect((await downloadResults(page)).pretrainedModels).toMatchObject([{ id: 'dinov2-small' }]);
  expect(new URL(page.url()).search).toBe('?recipe=similar&pretrained=dinov2-small');

  await getButton(page, 'Settings').click();
  await expect(page.getByRole('region', { name: 'Pretrained models' })).toContainText(/\d kB, stored in this browser/);
  await getButton(page, 'Remove DINOv2 small').click();
  await getButton(page, 'Close').click();
  await expect(getButton(page, 'Run')).toBeDisabled();
  await getButton(page, 'Go on without').click();
  await expect(getButton(page, 'Run')).toBeEnabled();
  expect([new URL(page.url()).search, hub.requests]).toEqual(['?recipe=similar', []]);
});

test('a directory that is chosen after its input has left the page is still read', async ({ page }) => {
  await page.goto('./?recipe=similar&pretrained=dinov2-small');
  const [chooser] = await Promise.all([
    page.waitForEvent('filechooser'),
    page.getByText('Choose pretrained model folder').click(),
  ]);
  await chooseDirectory(page, writeProducts({ count: 6 }).directory);
  await expect(getButton(page, 'Run')).toBeDisabled();
  await chooser.setFiles(writeTinyModels('dinov2-small'));
  await expect(getButton(page, 'Run')).toBeEnabled();
});
