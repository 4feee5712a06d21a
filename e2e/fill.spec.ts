import { unzipSync } from 'fflate';
import Papa from 'papaparse';
import { downloadResults, getButton, runDirectory, waitForResults } from './support/app.ts';
import { chooseDirectory, drawImage, writeDirectory } from './support/directories.ts';
import {
  downloadBytes,
  expectAccessible,
  getNameAtCursor,
  openScreen,
  pressKeys,
  selectSegment,
} from './support/screens.ts';
import { expect, test } from './support/test.ts';

const COLOURS = ['Red', 'Black', 'Gold'];
const getColour = (image: string) => COLOURS[parseInt(image) % 3];
const getShape = (image: string) => (parseInt(image) % 2 ? 'round' : 'checked');
const drawImages = (count: number) =>
  Array.from({ length: count }, (_, index) => {
    const image = `${100 + index}.jpg`;
    return [image, drawImage(getShape(image), getColour(image).toLowerCase(), index)] as const;
  });
const waitUntilLearnt = (page) => expect(page.getByText('Learning from your changes')).toBeHidden();

test('a sheet is filled, corrected by key, paste and gallery, reloaded and exported', async ({ page }) => {
  const images = drawImages(180);
  const rows = images.map(([image], index) => ({
    ...{ sku: `00${index}`, image, phone: '+44 20' },
    colour: index >= 90 ? getColour(image) : '',
    type: index >= 90 ? getShape(image) : '',
  }));
  await runDirectory(page, writeDirectory('shop', [['products.csv', Papa.unparse(rows)], ...images]), 'fill');
  const header = page.getByRole('columnheader', { name: /^colour/ });
  await expect(header).toContainText(/90 given, \d\d filled, \d+ left; about \d+% right \(\d+ to \d+\)/);
  await expectAccessible(page);

  const getCell = (row: number) =>
    page
      .locator(`[role=row][aria-rowindex="${row + 2}"]`)
      .getByRole('gridcell')
      .first();
  await getCell(0).click({ position: { x: 3, y: 3 } });
  await page.keyboard.type('gOLD');
  await pressKeys(page, ['Enter', 'Enter', 'Delete', 'ArrowDown']);
  await page.getByRole('grid').evaluate((grid) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', 'Teal\r\nRed\r\n');
    grid.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
  });
  await expect(getCell(3)).toHaveText('Teal');
  await page.keyboard.press('Control+z');
  await expect(header).toContainText('3 checked');
  await waitUntilLearnt(page);

  await selectSegment(page, 'By value');
  await page.getByRole('button', { name: /^\d Red/ }).click();
  const relabelled = await getNameAtCursor(page);
  await page.getByRole('grid').press('l');
  // The start of an existing value is a value of its own.
  await page.keyboard.type('Go');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('grid')).toBeFocused();
  await page.setViewportSize({ width: 1000, height: 560 });
  await page.getByRole('button', { name: /^\d Black/ }).click();
  await pressKeys(page, ['Control+a', 'y']);
  await waitUntilLearnt(page);
  await expect(page.getByLabel('Saved in this browser')).toBeVisible();
  await page.reload();

  const csv = String(await downloadBytes(getButton(page, 'Export my sheet')));
  const { data } = Papa.parse<Record<string, string>>(csv, { header: true });
  expect(data).toMatchObject(rows.map(({ sku, image, phone }) => ({ sku, image, phone })));
  expect(data.slice(0, 3).map((row) => [row.colour, row['colour source']])).toEqual([
    ['Gold', 'reviewed'],
    [getColour('101'), 'reviewed'],
    ['', 'reviewed'],
  ]);
  expect(data.find(({ image }) => image === relabelled)).toMatchObject({ colour: 'Go', type: getShape(relabelled) });
  const black = data.filter(({ colour }) => colour === 'Black');
  // A window of this size shows under half of them.
  expect(black.filter((row) => row['colour source'] === 'reviewed').length).toBeLessThan(black.length / 3);
  const predicted = data.filter((row) => row['colour source'] === 'predicted');
  const { filled } = await downloadResults(page);
  expect(filled.colour.cells.filter(({ source }) => source === 'predicted')).toHaveLength(predicted.length);
  expect(predicted.length).toBeGreaterThan(30);
  for (const { image, colour } of predicted) expect(colour).toBe(getColour(image));
});

test('a pile of photos is sorted into directories from a few labels', async ({ page }) => {
  await page.addInitScript(() =>
    Object.assign(window, { showDirectoryPicker: () => navigator.storage.getDirectory() }),
  );
  await page.goto('./');
  await chooseDirectory(page, writeDirectory('pile', drawImages(60)));
  await openScreen(page, 'Fill in');
  await getButton(page, 'New column').click();
  await page.getByLabel('Values').first().pressSequentially('round,checked');
  await getButton(page, 'Add the column').click();
  await waitForResults(page);

  await expect(page.getByRole('grid', { name: 'category: left empty' })).toBeFocused();
  for (let count = 0; count < 12; count++) {
    const shape = getShape(await getNameAtCursor(page));
    const key = await page
      .getByRole('button', { name: new RegExp(`^\\d ${shape}`) })
      .locator('kbd')
      .textContent();
    await page.keyboard.press(key!);
  }
  await waitUntilLearnt(page);

  await getButton(page, 'Sort into folders').click();
  const paths = Object.keys(unzipSync(await downloadBytes(page.getByRole('menuitem', { name: /ZIP/ }))));
  const sorted = paths.filter((path) => !path.startsWith('_unsorted/'));
  expect([paths.length, sorted.length > 40]).toEqual([60, true]);
  for (const path of sorted) expect(path).toMatch(new RegExp(`^${getShape(path.split('/')[1])}/`));

  await getButton(page, 'Sort into folders').click();
  await page.getByRole('menuitem', { name: /into a folder/ }).click();
  await expect(page.getByText('The images are sorted')).toBeVisible();
  const written = await page.evaluate(async () => {
    const root = await (await navigator.storage.getDirectory()).getDirectoryHandle('pile by category');
    const found = [];
    for await (const [name, directory] of root)
      for await (const file of directory.keys()) found.push(`${name}/${file}`);
    return found;
  });
  expect(written.sort()).toEqual(paths.sort());
});
