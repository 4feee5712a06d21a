import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import type { Page } from '@playwright/test';
import { packTar } from 'modern-tar';
import writeExcelFile from 'write-excel-file/node';
import { getButton } from './support/app.ts';
import { chooseDirectory, drawImage, dropPaths, writeDirectory, writeProducts } from './support/directories.ts';
import { expectAccessible } from './support/screens.ts';
import { expect, test } from './support/test.ts';

const drawPhoto = (seed: number) => drawImage(seed % 2 ? 'round' : 'checked', seed % 2 ? 'red' : 'gold', seed);
const drawPhotos = (count: number, directory = '') =>
  Array.from({ length: count }, (_, seed) => [`${directory}${seed}.jpg`, drawPhoto(seed)] as const);
const getGalleryTitle = (page: Page, name: string) => page.getByRole('heading', { name, exact: true });

test.beforeEach(({ page }) => page.goto('./?recipe=similar'));

test('every file of a large dropped directory arrives, and can be filtered and searched', async ({ page }) => {
  await expect(getButton(page, 'Try the sample')).toBeVisible();
  await dropPaths(page, [writeProducts({ count: 120 }).directory]);
  await expect(page.getByText('120 images · 2 classes · 120 with text')).toBeVisible();
  await getButton(page, 'round 60').click();
  await page.getByLabel('Search the images').fill('HANDSOME');
  await expect(getGalleryTitle(page, 'round · 30 images')).toBeVisible();
  await page.goBack();
  await expect(getGalleryTitle(page, '60 images')).toBeVisible();
});

test('directories dropped together are classes, and a later drop can add one', async ({ page }) => {
  await expect(getButton(page, 'Try the sample')).toBeVisible();
  await dropPaths(page, [writeDirectory('cats', drawPhotos(2)), writeDirectory('dogs', drawPhotos(3))]);
  await expect(page.getByText('5 images · 2 classes')).toBeVisible();
  await dropPaths(page, [writeDirectory('birds', drawPhotos(4))]);
  await getButton(page, 'Add to this data').click();
  await expect(page.getByText('9 images · 3 classes')).toBeVisible();
  await expect(page.getByRole('grid').locator('img')).toHaveCount(9);
});

test('a .tar.gz opens, and a run lists the images that it could not decode', async ({ page }) => {
  const files = [
    ...drawPhotos(6, 'set/'),
    ['set/empty.jpg', Buffer.of()],
    ['set/cut.jpg', drawPhoto(9).subarray(0, 900)],
  ] as const;
  const archive = gzipSync(await packTar(files.map(([name, body]) => ({ header: { name, size: body.length }, body }))));
  await page.getByLabel('Choose files').setInputFiles({ name: 'set.tar.gz', mimeType: '', buffer: archive });
  await getButton(page, 'Run').click();
  await expect(getButton(page, 'Download results')).toBeEnabled();
  await page.getByRole('link', { name: 'Data' }).click();
  await getButton(page, '2 files were skipped').click();
  await expect(page.getByRole('row', { name: /cut\.jpg.*cut short/ })).toBeVisible();
  await expect(page.getByRole('row', { name: /empty\.jpg.*is empty/ })).toBeVisible();
});

test('the sample saves as a ZIP that opens like a directory', async ({ page }) => {
  const download = page.waitForEvent('download', { timeout: 120_000 });
  await getButton(page, 'Save it as a ZIP').click();
  const buffer = readFileSync(await (await download).path());
  await page.getByLabel('Choose files').setInputFiles({ name: 'sample.zip', mimeType: '', buffer });
  await expect(page.getByText('600 images · 4 classes')).toBeVisible();
});

test('a workbook’s columns are guessed, and can be changed', async ({ page }) => {
  const rows = drawPhotos(7).map((_, id) => [
    id,
    `A fine <b>bag</b> number ${id}`,
    id % 2 ? 'hobo' : 'tote',
    `shop ${id % 3}`,
  ]);
  const workbook = await writeExcelFile([
    ['Spring list'],
    ['Photo', 'Title', 'Category', 'Seller'],
    ...rows,
  ]).toBuffer();
  await chooseDirectory(page, writeDirectory('shop', [...drawPhotos(6, 'images/'), ['list.xlsx', workbook]]));
  await expect(page.getByText('7 records · 6 images · 2 classes · 7 records with text')).toBeVisible();
  await expect(page.getByText('A fine bag number 3')).toBeVisible();
  await expect(getButton(page, '1 row has no image')).toBeVisible();
  await getButton(page, 'Change columns').click();
  await page.getByLabel('Label column').selectOption('Seller');
  await getButton(page, 'Done').click();
  await expect(getButton(page, 'shop 2 2')).toBeVisible();
});

test('a record may have several images or none, and the key column can be changed', async ({ page }) => {
  const table = [
    'SKU,Code,Image,Category',
    'A-1,x1,0.jpg;1.jpg,hobo',
    'A-2,x2,2.jpg,tote',
    'A-3,x3,3.jpg,hobo',
    'A-4,x4,,tote',
  ];
  await chooseDirectory(page, writeDirectory('shop', [...drawPhotos(4), ['list.csv', table.join('\n')]]));
  await expect(page.getByText('4 records · 4 images · 2 classes')).toBeVisible();
  const tiles = page.getByRole('gridcell');
  await expect(tiles.getByLabel('Images:').locator('..')).toHaveText(['2']);
  await expect(tiles.last()).toContainText('No image');

  await tiles.first().click();
  const dialog = page.getByRole('dialog');
  await expect(dialog).toContainText('ID A-1');
  await expect(dialog.getByRole('definition')).toHaveText(['A-1', 'x1', '0.jpg;1.jpg', 'hobo']);
  await getButton(page, '1.jpg').click();
  await expect(dialog.getByRole('img', { name: '1.jpg' })).toBeVisible();
  await expectAccessible(page);
  for (let step = 0; step < 3; step++) await getButton(page, 'Next image').click();
  await expect(page.getByRole('dialog', { name: 'A-4' })).toContainText('No image');
  await page.keyboard.press('Escape');

  await getButton(page, 'Change columns').click();
  await page.getByLabel('Key column').selectOption('Code');
  await getButton(page, 'Done').click();
  await expect(getButton(page, 'Run')).toBeEnabled();
  await tiles.first().click();
  await expect(dialog).toContainText('ID x1');
});

test('an added table’s conflicts with the directories are shown, and the user chooses', async ({ page }) => {
  await chooseDirectory(page, writeDirectory('pets', [...drawPhotos(3, 'cats/'), ...drawPhotos(2, 'dogs/')]));
  const buffer = Buffer.from('image,label\ncats/0.jpg,dogs\ncats/1.jpg,cats\ndogs/0.jpg,dogs');
  await page.locator('input[aria-label="Add files"]').setInputFiles({ name: 'labels.csv', mimeType: '', buffer });
  await expect(page.getByText('is “cats” in the folder names and “dogs” in labels.csv')).toBeVisible();
  await expect(getButton(page, 'cats 3')).toBeVisible();
  await getButton(page, 'Compare and choose').click();
  await page.getByRole('radio', { name: 'dogs' }).check();
  await getButton(page, 'Use these values').click();
  await expect(getButton(page, 'dogs 3')).toBeVisible();
  await expect(getButton(page, 'Compare and choose')).toBeHidden();
});

test('a table’s encoding is shown, and another can be chosen', async ({ page }) => {
  const table = Buffer.from('image;label;title\n0.jpg;doré;Le sac en cuir véritable est très léger', 'latin1');
  await chooseDirectory(page, writeDirectory('sacs', [...drawPhotos(1), ['t.csv', table]]));
  await getButton(page, 't.csv was read as iso-8859-1').click();
  await page.getByLabel('Encoding').selectOption('windows-1251');
  await expect(page.getByRole('cell', { name: 'dorй' })).toBeVisible();
  await getButton(page, 'Done').click();
  await expect(getButton(page, 'dorй 1')).toBeVisible();
});

test('Run waits only while the image column is unclear', async ({ page }) => {
  await chooseDirectory(
    page,
    writeDirectory('pairs', [...drawPhotos(2), ['t.csv', 'left;right\n0.jpg;1.jpg\n1.jpg;0.jpg']]),
  );
  await expect(page.getByRole('alert')).toContainText('“left” and “right”');
  await expect(getButton(page, 'Run')).toBeDisabled();
  await getButton(page, 'Choose columns').click();
  await page.getByLabel('Image column').selectOption('right');
  await getButton(page, 'Done').click();
  await expect(getButton(page, 'Run')).toBeEnabled();
});

test('a directory past a limit, or without images, is rejected with the reason', async ({ page }) => {
  const alert = page.locator('[role=alert][data-fatal]');
  await chooseDirectory(page, writeDirectory('notes', [['a.txt', 'text']]));
  await expect(alert).toContainText('No images were found');
  await chooseDirectory(
    page,
    writeDirectory(
      'many',
      Array.from({ length: 1001 }, (_, index) => [`${index}/a.jpg`, ''] as const),
    ),
  );
  await expect(alert).toContainText('1,001 classes');
});
