import { readFileSync } from 'node:fs';
import { unzipSync } from 'fflate';
import Papa from 'papaparse';
import { range } from '../../src/math/arrays.ts';
import { downloadFile, downloadResults, getButton, runDirectory, waitForResults } from '../support/app.ts';
import { drawImage, dropPaths, writeDirectory } from '../support/directories.ts';
import { expectAccessible, getImageNames, openScreen, runAndWait, selectSegment } from '../support/screens.ts';
import { expect, test } from '../support/test.ts';

const CLASSES = ['checked', 'round'] as const;
const SPLITS = [...Array(60).fill('train'), ...Array(20).fill('val'), ...Array(30).fill('test')];
/** Images that lie in the other class's directory. */
const FLIPPED = [3, 10, 25, 84, 91];
const getPath = (index: number, isFlipped = false) =>
  `${SPLITS[index]}/${CLASSES[(index + Number(isFlipped)) % 2]}/${index}.jpg`;
/** From this seed on, no two images happen to be near-duplicates. */
const FIRST_SEED = 1000;
const draw = (index: number) => drawImage(CLASSES[index % 2], index % 3 ? 'black' : 'red', FIRST_SEED + index);

test('planted errors are found, fixed, exported and imported, and the runs before and after are compared', async ({
  page,
}) => {
  const directory = writeDirectory('shapes', [
    ...range(SPLITS.length).map((index) => [getPath(index, FLIPPED.includes(index)), draw(index)] as const),
    ['test/checked/copy-0.jpg', draw(0)],
    ['train/round/copy-1.jpg', draw(1)],
  ]);
  await runDirectory(page, directory, 'classify');

  await test.step('Audit finds the flipped labels and the copies', async () => {
    await openScreen(page, 'Explore');
    await selectSegment(page, 'Audit');
    expect((await getImageNames(page, 'Labels in doubt')).sort()).toEqual(
      FLIPPED.map((index) => `${index}.jpg`).sort(),
    );
    for (const _ of FLIPPED) await page.getByRole('grid', { name: 'Labels in doubt' }).press('y');
    await expect(page.getByText('2 sets of duplicates')).toBeVisible();
    await getButton(page, 'Keep one of each').click();
    await getButton(page, 'Retrain on 7 changes').click();
    await expect(page.getByText('No label is in doubt')).toBeVisible();
    await expect(page.getByText('No duplicates')).toBeVisible();
  });
  const cleaned = await downloadResults(page);

  await test.step('Data lists the excluded records, and restores one until that is undone', async () => {
    await openScreen(page, 'Data');
    await getButton(page, 'Excluded 2').click();
    await expect(page.getByRole('gridcell').first()).toContainText('Duplicate of train/checked/0.jpg');
    await expectAccessible(page);
    await page.getByRole('grid', { name: 'Images' }).press('e');
    await expect(getButton(page, 'Excluded 1')).toBeVisible();
    await getButton(page, 'Undo').click();
    await expect(getButton(page, 'Excluded 2')).toBeVisible();
  });

  const archivePath = await downloadFile(getButton(page, 'Export data set'));
  const expectedPaths = range(SPLITS.length).map((index) => getPath(index).replace('val/', 'validation/'));
  const { 'manifest.csv': manifest, ...images } = unzipSync(readFileSync(archivePath));
  expect(Object.keys(images).sort()).toEqual(expectedPaths.toSorted());
  const rows = Papa.parse<Record<string, string>>(new TextDecoder().decode(manifest), {
    header: true,
    skipEmptyLines: true,
  }).data;
  expect(rows.filter((row) => row.label !== row.original_label).map((row) => row.label_source)).toEqual(
    FLIPPED.map(() => 'reviewed'),
  );
  expect(rows.filter((row) => row.exclusion_reason).map((row) => row.record)).toEqual([
    'test/checked/copy-0.jpg',
    'train/round/copy-1.jpg',
  ]);

  await test.step('Runs compares the two on the corrected test labels', async () => {
    await openScreen(page, 'Runs');
    const verdict = page.locator('section', { has: page.getByRole('heading', { name: 'Verdict' }) });
    await expect(verdict).toContainText('Of 30 images that both tested');
    await expect(verdict).toContainText('McNemar');
  });

  await test.step('the export imports as the same records, and gives the same figure', async () => {
    await page.goto('./?recipe=classify');
    await expect(page.getByLabel('Choose folder', { exact: true }).first()).toBeAttached();
    await dropPaths(page, [archivePath]);
    await expect(page.getByText('This is an exported data set')).toBeVisible();
    await runAndWait(page);
    const imported = await downloadResults(page);
    const describeItems = ({ items }) =>
      Object.fromEntries(
        items.map(({ path, record = path, label, split, validation }) => [record, { label, split, validation }]),
      );
    expect(describeItems(imported)).toEqual(describeItems(cleaned));
    expect(imported.evaluation.variants[0].accuracy).toBe(1);
  });

  await test.step('a table of predictions is compared like a run', async () => {
    const testPaths = expectedPaths.filter((path) => path.startsWith('test/'));
    const table = ['path,prediction', ...testPaths.map((path) => `${path},round`)].join('\n');
    await openScreen(page, 'Runs');
    await page
      .getByLabel('Open predictions')
      .setInputFiles({ name: 'always-round.csv', mimeType: 'text/csv', buffer: Buffer.from(table) });
    await expect(page.getByText('better on 0 and worse on 15')).toBeVisible();
    await waitForResults(page);
  });
});
