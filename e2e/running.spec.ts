import { getButton, downloadResults, waitForResults } from './support/app.ts';
import { chooseDirectory, drawImage, writeDirectory, writeProducts } from './support/directories.ts';
import { expectAccessible, openScreen, runAndWait } from './support/screens.ts';
import { expect, test } from './support/test.ts';

const FATAL = '[role=alert][data-fatal]';

test('settings change the features and the learner, reject an invalid value, and reset', async ({ page }) => {
  await page.goto('./?recipe=bags-bayes');
  await chooseDirectory(page, writeProducts().directory);
  await getButton(page, 'Settings').click();
  const drawer = page.getByRole('dialog', { name: 'Settings' });
  await getButton(page, /^Remove Keypoint SIFT/).click();
  await getButton(page, 'Add to the features').click();
  await page.getByRole('menuitem', { name: /^HSV histogram/ }).click();
  await drawer.getByRole('combobox', { name: 'Learner' }).selectOption('linear-svm');
  await drawer.locator('summary', { hasText: 'HSV histogram' }).click();
  await drawer.getByLabel('Bins a channel').fill('0');
  await expect(drawer.getByRole('alert')).toContainText('Bins a channel');
  await expect(getButton(page, 'Run with these settings')).toBeDisabled();
  await expectAccessible(page);

  await drawer.getByLabel('Bins a channel').fill('4');
  await getButton(page, 'Run with these settings').click();
  await waitForResults(page);
  expect((await downloadResults(page)).recipe).toMatchObject({
    features: [{ kind: 'text' }, { kind: 'hsv', bins: 4 }],
    learner: { kind: 'linear-svm' },
  });

  await getButton(page, 'Settings').click();
  await getButton(page, 'Reset').click();
  await expect(drawer.getByRole('combobox', { name: 'Learner' })).toHaveValue('naive-bayes');
});

test('changing one job’s settings leaves the other’s run selected', async ({ page }) => {
  await page.goto('./');
  await chooseDirectory(page, writeProducts().directory);
  await runAndWait(page);
  const before = await downloadResults(page);
  await getButton(page, 'Settings').click();
  await page.getByLabel('Class balance').fill('1');
  await getButton(page, 'Run with these settings').click();
  const after = await downloadResults(page);
  const getTrainingTimes = ({ timings }) => timings.filter(({ stage }) => stage === 'Training');
  expect(after.recipe.learner.balance).toBe(1);
  expect(after.rankings).toEqual(before.rankings);
  // A job that had run again would bring a new record of its stages.
  expect(getTrainingTimes(after)).toContainEqual(getTrainingTimes(before)[1]);
});

test('Cancel stops a run without results or an error, and the next run finishes', async ({ page }) => {
  await page.goto('./?recipe=bags-bayes');
  await chooseDirectory(page, writeProducts({ count: 300 }).directory);
  await expect(getButton(page, 'Run')).toBeEnabled();
  // In the page, so that the run cannot end between its first report and the click.
  await getButton(page, 'Run').evaluate(async (control: HTMLButtonElement) => {
    control.click();
    while (!document.querySelector('[role=progressbar][aria-valuenow]'))
      await new Promise((resolve) => setTimeout(resolve));
    control.click();
  });
  await expect(page.getByText('No categories have been learned yet')).toBeVisible();
  await expect(getButton(page, 'Download results')).toBeDisabled();
  await expect(page.locator(FATAL)).toHaveCount(0);
  await runAndWait(page);
  expect((await downloadResults(page)).predictions).toHaveLength(150);
});

test('a run with no usable term says why, and other terms can be typed on the spot', async ({ page }) => {
  await page.goto('./?recipe=colour-svm&terms=tartan');
  await chooseDirectory(page, writeProducts().directory);
  await getButton(page, 'Run').click();
  await expect(page.locator(FATAL)).toContainText('tartan');
  await expect(getButton(page, 'Download results')).toBeDisabled();

  await getButton(page, 'Clear the terms').click();
  await page.getByPlaceholder('Add a word or phrase').pressSequentially('red,gold');
  await getButton(page, 'Learn these terms').click();
  await expect(page.getByRole('tab')).toHaveText(['red', 'gold']);
  await expect(page.locator(FATAL)).toHaveCount(0);
  expect(new URL(page.url()).searchParams.get('terms')).toBe('red,gold');
});

test('one class is fatal for a classifier alone, and a notice where attributes can go on', async ({ page }) => {
  const files = Array.from({ length: 40 }, (_, index) => {
    const colour = index % 2 ? 'red' : 'black';
    return [
      [`img_bags_round_${index}.jpg`, drawImage('round', colour, index)],
      [`descr_bags_round_${index}.txt`, `A ${colour} bag`],
    ] as const;
  });
  await page.goto('./?recipe=classify');
  await chooseDirectory(page, writeDirectory('one-class', files.flat()));
  await getButton(page, 'Run').click();
  await expect(page.locator(FATAL)).toContainText('two classes');

  await page.getByRole('combobox', { name: 'Recipe' }).click();
  await page.getByRole('option', { name: /^Automatic/ }).click();
  await runAndWait(page);
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Attributes');
  await expect(page.getByText(/Categories could not be learned/)).toBeVisible();
  await expect(page.locator(FATAL)).toHaveCount(0);
});

test('the baseline joins a course recipe’s results', async ({ page }) => {
  await page.goto('./?recipe=normal-bayes');
  await chooseDirectory(page, writeProducts().directory);
  await runAndWait(page);
  await expect(getButton(page, /^Textbook.* \d+\.\d%/)).toBeEnabled({ timeout: 90_000 });
  expect((await downloadResults(page)).evaluation.variants).toHaveLength(2);
});

test('a double click starts a run once, and cancels it once', async ({ page }) => {
  await page.goto('./?recipe=bags-bayes');
  await chooseDirectory(page, writeProducts().directory);
  await expect(getButton(page, 'Run')).toBeEnabled();
  // In the page, so that the run cannot end between the clicks.
  const labels = await getButton(page, 'Run').evaluate(async (control) => {
    const labelsAfterClicks = [];
    for (const detail of [1, 2, 1, 2]) {
      control.dispatchEvent(new MouseEvent('click', { bubbles: true, detail }));
      await Promise.resolve();
      labelsAfterClicks.push(control.textContent);
    }
    return labelsAfterClicks;
  });
  expect(labels).toEqual(['Cancel', 'Cancel', 'Run', 'Run']);
  await getButton(page, 'Run').dblclick();
  await waitForResults(page);
});

test('the top bar, Settings, the split and the download describe the selected run', async ({ page }) => {
  const recipeSelect = page.getByRole('combobox', { name: 'Recipe' });
  async function showRun(number: number) {
    await openScreen(page, 'Runs');
    await getButton(page, `Show run ${number}`).click();
  }
  await page.goto('./?recipe=classify');
  await chooseDirectory(page, writeProducts().directory);
  await runAndWait(page);
  const firstResults = await downloadResults(page);
  await getButton(page, 'Settings').click();
  const firstBalance = await page.getByLabel('Class balance').inputValue();
  await page.getByLabel('Class balance').fill('1');
  await getButton(page, 'Run with these settings').click();
  await waitForResults(page);
  await recipeSelect.click();
  await page.getByRole('option', { name: /^Colour attributes/ }).click();
  await runAndWait(page);
  await openScreen(page, 'Data');
  await expect(getButton(page, 'Ranked 40')).toBeVisible();

  await openScreen(page, 'Runs');
  await getButton(page, 'Delete run 2').click();
  await expect(page.getByRole('list', { name: 'Kept runs' }).getByText(/^Run \d/)).toHaveText(['Run 3', 'Run 1']);
  await getButton(page, 'Bring it back').click();
  await showRun(1);
  await expect(page.getByRole('banner').getByText('Runs 1 and 3')).toBeVisible();
  await openScreen(page, 'Runs');
  await getButton(page, 'Delete run 3').click();
  await showRun(2);
  await showRun(1);
  await expect(page.getByRole('banner').getByText('Run 1')).toBeVisible();
  await expect(recipeSelect).toHaveValue('Sort into categories');
  expect(await downloadResults(page)).toEqual(firstResults);
  await getButton(page, 'Settings').click();
  await expect(page.getByLabel('Class balance')).toHaveValue(firstBalance);
  await page.keyboard.press('Escape');
  await openScreen(page, 'Data');
  await expect(page.getByText('As run 1 used it.')).toBeVisible();
  await expect(getButton(page, `Test ${firstResults.predictions.length}`)).toBeVisible();

  await chooseDirectory(page, writeDirectory('notes', [['a.txt', 'text']]), 'Apply to another folder');
  await expect(page.locator(FATAL)).toContainText('No images were found');
  expect(await downloadResults(page)).toEqual(firstResults);

  await chooseDirectory(
    page,
    writeProducts({ name: 'other', count: 10, seed: 2 }).directory,
    'Apply to another folder',
  );
  await getButton(page, 'Back to products').click();
  await expect(page.getByRole('banner').getByText('Run 1')).toBeVisible();
});
