import type { Locator, Page } from '@playwright/test';
import { downloadResults, getButton, waitForResults } from './support/app.ts';
import { chooseDirectory, writeProducts } from './support/directories.ts';
import { openScreen, selectSegment } from './support/screens.ts';
import { expect, test } from './support/test.ts';

async function typeKeys(field: Locator, text: string): Promise<void> {
  await field.press('ControlOrMeta+a');
  await field.press('Backspace');
  await field.pressSequentially(text);
  await expect(field).toHaveValue(text);
}

test('numbers are typed key by key, and a link carries them to another tab', async ({ page, context }) => {
  const { directory } = writeProducts();
  const getField = (name: string) => page.getByRole('textbox', { name, exact: true });
  const alert = page.getByRole('dialog').getByRole('alert');
  await page.goto('./?recipe=colour-svm');
  await chooseDirectory(page, directory);
  await getButton(page, 'Settings').click();

  await typeKeys(getField('Longest side'), '');
  await expect(alert).toContainText('Longest side: an empty value is not allowed.');
  await getField('Longest side').pressSequentially('5000');
  await expect(alert).toHaveText('Longest side: 5000 is not allowed. Use a whole number from 32 to 2048.');
  await expect(getButton(page, 'Run with these settings')).toBeDisabled();
  await typeKeys(getField('Tuning share'), '0,25');
  await page.keyboard.press('Escape');
  await expect(page.getByText('A setting keeps its earlier value')).toBeVisible();

  await getButton(page, 'Settings').click();
  await expect(getField('Longest side')).toHaveValue('640');
  await expect(getField('Tuning share')).toHaveValue('0.25');
  await typeKeys(getField('Tuning share'), '0.1');
  await typeKeys(getField('Gamma'), '1e-3');
  await typeKeys(getField('C'), '0.5, 1e2');
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await getButton(page, 'Copy a link to these settings').click();
  await expect(page.getByText(/^Copied/)).toBeVisible();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  expect(new URL(link).search).toBe('');
  await getButton(page, 'Run with these settings').click();
  const original = await downloadResults(page);
  expect(original.recipe).toMatchObject({ maxSide: 640, learner: { holdOut: 0.1, gamma: [0.001], c: [0.5, 100] } });

  const other = await context.newPage();
  await other.goto(link.slice(0, -9));
  await expect(other.getByRole('alert')).toContainText('The link is damaged or cut short.');
  await expect(other.getByLabel('Choose folder')).toHaveCount(0);
  // Only the fragment differs, so the page is not reloaded.
  await other.goto(link);
  await chooseDirectory(other, directory);
  await getButton(other, 'Run').click();
  const repeated = await downloadResults(other);
  expect([repeated.recipe, repeated.provenance]).toEqual([original.recipe, original.provenance]);
});

/** The page, and any box around a whole screen, side or dialog, that is wider inside than outside. */
function listOverflowingBoxes(page: Page): Promise<string[]> {
  const selector = 'html, header, nav, main, main > div, [class*=_side_], [role=dialog]';
  return page
    .locator(selector)
    .evaluateAll((boxes) =>
      boxes
        .filter((box) => box.scrollWidth > box.clientWidth + 1 || box.getBoundingClientRect().right > innerWidth + 1)
        .map((box) => `${box.tagName}.${box.className}: ${box.scrollWidth}`),
    );
}

test('no screen or dialog scrolls sideways at 360 pixels', async ({ page }) => {
  async function checkView(name: string, landmark = page.getByRole('gridcell')) {
    await expect(landmark.first()).toBeVisible();
    await expect
      .configure({ soft: true })
      .poll(() => listOverflowingBoxes(page), { message: name, timeout: 3000 })
      .toEqual([]);
    const headingOverflows = await page
      .locator('[class*=_screen_] > :first-child')
      .evaluateAll((rows) => rows.filter((row) => row.scrollHeight > row.clientHeight + 4).length);
    expect.soft(headingOverflows, `${name}: the heading overlaps the content`).toBe(0);
  }
  await page.setViewportSize({ width: 360, height: 740 });
  await page.goto('./');
  await checkView('Start', getButton(page, 'Try the sample'));
  await chooseDirectory(page, writeProducts({ count: 40 }).directory);
  await checkView('Data');
  await openScreen(page, 'Attributes');
  await checkView('Attributes without a run', page.getByText('No attributes have been learned yet'));
  await getButton(page, 'Settings').click();
  await checkView('Settings', getButton(page, 'Run with these settings'));
  await getButton(page, 'Run with these settings').click();
  await waitForResults(page);
  await checkView('Attributes');
  await page.getByRole('grid').press('Enter');
  await checkView('Detail panel', getButton(page, 'More like this'));
  await page.keyboard.press('Escape');

  for (const screen of ['Categories', 'Fill in', 'Runs', 'Hand-ins', 'Explore']) {
    await openScreen(page, screen);
    await checkView(screen, page.getByRole('main').getByRole('heading', { level: 2 }));
  }
  await selectSegment(page, 'Audit');
  await checkView('Audit', page.getByRole('heading', { name: /duplicates/i }));
});
