import { getButton, expectImagesLoaded, waitForResults } from './support/app.ts';
import { chooseDirectory, writeProducts } from './support/directories.ts';
import { selectSegment, expectAccessible, openScreen, runAndWait } from './support/screens.ts';
import { expect, test } from './support/test.ts';

test('every screen and view passes axe in both themes, and fits 768 pixels', async ({ page }) => {
  test.slow();
  /** Checks the page once `landmark` shows that the view has drawn. */
  const checkView = (name: string, landmark = page.getByRole('gridcell')) =>
    test.step(name, async () => {
      await expect(landmark.first()).toBeVisible();
      await expectAccessible(page);
      const overflow = await page.evaluate(() =>
        [...document.querySelectorAll('html, main')].map((box) => box.scrollWidth - box.clientWidth),
      );
      expect.soft(Math.max(...overflow)).toBe(0);
    });
  const checkDialog = async (name: string, landmark = page.getByRole('dialog')) => {
    await checkView(name, landmark);
    await page.keyboard.press('Escape');
    await expect(page.getByRole('dialog')).toBeHidden();
  };
  const openTab = (name: string) => page.getByRole('tab', { name }).click();

  await page.setViewportSize({ width: 768, height: 900 });
  await page.goto('./');
  await checkView('Start', getButton(page, 'Try the sample'));
  await chooseDirectory(page, writeProducts().directory);
  await expectImagesLoaded(page);
  await checkView('Data');
  await openScreen(page, 'Fill in');
  await checkView('A screen without results', page.getByText('Start with a column'));
  await getButton(page, 'Settings').click();
  await checkDialog('Settings', getButton(page, 'Run with these settings'));

  await runAndWait(page);
  await checkView('Categories', page.getByRole('application', { name: /Confusion matrix/ }));
  await selectSegment(page, 'Classes');
  await checkView('Categories: classes', page.getByRole('table'));
  await selectSegment(page, 'Tuning');
  await checkView('Categories: tuning', page.getByRole('application', { name: /^Tuning/ }));

  await openScreen(page, 'Attributes');
  await page.getByRole('grid').press('y');
  await checkView('Attributes', page.getByRole('application', { name: /^Precision for/ }));
  await page.getByRole('grid').press('Enter');
  await checkDialog('Detail panel', page.getByRole('dialog').locator('button[title^="img_"]'));
  await getButton(page, 'Try a photo').click();
  await checkDialog('Try a photo');
  await getButton(page, /^Retrain on/).click();
  await waitForResults(page);

  await openScreen(page, 'Fill in');
  await getButton(page, 'New column').click();
  await page.getByLabel('Name').fill('colour');
  await page.getByLabel('Values').first().pressSequentially('red,black');
  await checkView('New column', page.getByRole('dialog'));
  await getButton(page, 'Add the column').click();
  await waitForResults(page);
  await checkView('Fill in: by value', page.getByRole('button', { name: /^Left empty/ }));
  await selectSegment(page, 'Ask me');
  await checkView('Fill in: ask me');

  await openScreen(page, 'Explore');
  await page.getByRole('searchbox').fill('round not strap');
  await checkView('Explore: search', getButton(page, 'round'));
  await selectSegment(page, 'Map');
  await checkView('Explore: map', page.getByRole('group', { name: 'Legend' }));
  await selectSegment(page, 'Vocabulary');
  await checkView('Explore: vocabulary', page.getByRole('button', { name: /^Word \d+/ }));
  await selectSegment(page, 'Audit');
  await checkView('Explore: audit', page.getByRole('heading', { name: 'Duplicates' }));

  await openScreen(page, 'Runs');
  await checkView('Runs', page.getByRole('table'));
  await openScreen(page, 'Hand-ins');
  await checkView('Hand-ins: report', page.frameLocator('iframe').getByRole('heading', { name: 'Method' }));
  for (const tab of ['Sweep a setting', 'Other tools']) {
    await openTab(tab);
    await checkView(`Hand-ins: ${tab}`, page.getByRole('tabpanel').getByRole('button'));
  }
});
