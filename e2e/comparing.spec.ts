import Papa from 'papaparse';
import { getButton, runDirectory } from './support/app.ts';
import { writeProducts } from './support/directories.ts';
import { downloadBytes, openScreen, runAndWait } from './support/screens.ts';
import { expect, test } from './support/test.ts';

const readTable = async (control) =>
  Papa.parse<Record<string, string>>(String(await downloadBytes(control)), { header: true, skipEmptyLines: true }).data;

test('two runs get a verdict that their tables bear out, and a chart that stands alone', async ({ page }) => {
  async function downloadTestedRows() {
    await openScreen(page, 'Hand-ins');
    await page.getByRole('tab', { name: 'Other tools' }).click();
    const rows = await readTable(getButton(page, 'Save the results table'));
    return rows.filter((row) => row.in_headline === '1');
  }
  await page.emulateMedia({ colorScheme: 'dark' });
  await runDirectory(page, writeProducts().directory, 'scenes-bow');
  const before = await downloadTestedRows();
  await page.getByRole('combobox', { name: 'Recipe' }).click();
  await page.getByRole('option', { name: 'A Gaussian for each class' }).click();
  await runAndWait(page);
  const after = await downloadTestedRows();

  await openScreen(page, 'Runs');
  const isRight = ({ label, prediction }) => label === prediction;
  const winCount = after.filter((row, index) => isRight(row) && !isRight(before[index])).length;
  const lossCount = after.filter((row, index) => !isRight(row) && isRight(before[index])).length;
  const verdict = page.locator('section', { has: page.getByRole('heading', { name: 'Verdict' }) });
  await expect(verdict).toContainText(`Of ${after.length} images that both tested`);
  await expect(verdict).toContainText(`better on ${winCount} and worse on ${lossCount}.`);
  await expect(verdict).toContainText('McNemar’s exact test: p');
  await expect(page.getByText(`Now wrong (${lossCount})`)).toBeVisible();
  await expect(page.getByRole('row', { name: /^Accuracy \d/ }).getByRole('cell')).toHaveText(
    [before, after].map((rows) => `${((100 * rows.filter(isRight).length) / rows.length).toFixed(1)}%`),
  );

  await page.getByLabel('Ranks shown').selectOption('By recall');
  await getButton(page, 'Save Precision and recall for checked').click();
  const svg = String(await downloadBytes(page.getByRole('menuitem', { name: 'Save as SVG' })));
  const texts = await page.evaluate(
    (markup) =>
      [...new DOMParser().parseFromString(markup, 'image/svg+xml').querySelectorAll('text')].map(
        ({ textContent }) => textContent,
      ),
    svg,
  );
  const ticks = ['0%', '20%', '40%', '60%', '80%', '100%'];
  expect(texts).toEqual([
    'Precision and recall for checked',
    'Run 1',
    'Run 2',
    ...ticks,
    ...ticks,
    'Recall',
    'Precision',
  ]);
  expect(svg).toContain('fill="#fff"');
  expect(svg).not.toMatch(/var\(|undefined|NaN/);
});
