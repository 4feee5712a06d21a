// What a user waits for once the results are in, on a small collection and a large one.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { requireSharedData } from '../../src/testing/shared-data.ts';
import { getButton } from '../../e2e/support/app.ts';
import { countDroppedFrames, timeResponse } from './latency.ts';
import { createBagDirectory, createTemporaryDirectory } from './directories.ts';
import { printRow, formatSeconds } from './report.ts';
import {
  getSecondsSinceInput,
  downloadFile,
  waitUntilEnabled,
  getFileInput,
  getLink,
  openProjectMenu,
  timeAction,
  timeRun,
  withTab,
} from './tab.ts';

const IMAGE_COUNTS = [1998, 19_980];
type RecordTime = (name: string, time: number | string) => void;

const getSegment = (page: Page, name: string) => page.getByRole('radiogroup').getByText(name, { exact: true });
const timeRerun = (control: Locator) =>
  timeAction(control.page(), () => control.click().then(() => waitUntilEnabled(control.page(), 'Download results')));
const timeUntilVisible = (control: Locator, target: Locator) =>
  timeAction(control.page(), () => control.click().then(() => target.first().waitFor()));

async function timeAnnotating(page: Page, recordTime: RecordTime): Promise<void> {
  recordTime('Opening Attributes', await timeResponse(page, () => getLink(page, 'Attributes').click()));
  // The offer of a pretrained model gets its estimate a second later, which must not count towards the next action.
  for (const estimate of await page.getByText('The model takes about').all()) await estimate.waitFor();
  recordTime('Another term’s tab', await timeResponse(page, () => page.getByRole('tab', { name: /^red/ }).click()));
  recordTime('A mark', await timeResponse(page, () => page.getByRole('grid').first().press('y')));
  recordTime('Scrolling', await countDroppedFrames(page));
  recordTime('Retraining on the marks', await timeRerun(getButton(page, /^Retrain on/)));
  await getLink(page, 'Data').click();
  await page.getByRole('grid').waitFor();
  recordTime('Filtering by class', await timeResponse(page, () => getButton(page, /^hobo \d/).click()));
  recordTime(
    'Filtering by a word',
    await timeResponse(page, () => page.getByLabel('Search the images').fill('leather')),
  );
  recordTime('Opening Attributes again', await timeResponse(page, () => getLink(page, 'Attributes').click()));
  recordTime('Opening Categories', await timeResponse(page, () => getLink(page, 'Categories').click()));
  await getButton(page, 'Settings').click();
  await page.getByLabel('Class balance').fill('1');
  recordTime('A changed learner setting', await timeRerun(getButton(page, 'Run with these settings')));
}

async function timeExploring(page: Page, recordTime: RecordTime): Promise<void> {
  await getLink(page, 'Explore').click();
  recordTime('A search', await timeResponse(page, () => page.getByRole('searchbox').fill('red hobo not gold')));
  await page.getByRole('searchbox').fill('');
  const openMoreLikeThis = async (tileIndex: number) => {
    await page.getByRole('grid').first().getByRole('gridcell').nth(tileIndex).locator('img').click();
    await page.getByRole('heading', { name: /^Why/ }).waitFor();
    return getButton(page, 'More like this');
  };
  const gallery = page.getByRole('grid', { name: 'Similar images', exact: true });
  const rerankedGallery = gallery.and(page.locator('[aria-busy=false]'));
  for (const [name, tileIndex] of [
    ['“More like this”', 0],
    ['“More like this” again', 15],
  ] as const) {
    const moreLikeButton = await openMoreLikeThis(tileIndex);
    const previousExample = await page.evaluate(() => location.hash);
    recordTime(
      name,
      await timeAction(page, async () => {
        await moreLikeButton.click();
        await page.waitForFunction((hash) => location.hash !== hash, previousExample);
        await gallery.waitFor();
      }),
    );
    await rerankedGallery.waitFor();
    recordTime(`${name}, reranked`, await getSecondsSinceInput(page));
  }
  for (const [name, photo] of [
    ['A photo of your own', 'img_bags_hobo_1.jpg'],
    ['A second photo', 'img_bags_hobo_10.jpg'],
  ]) {
    const choose = () => getFileInput(page, 'Search by photo').setInputFiles(requireSharedData(`bags/${photo}`));
    recordTime(
      name,
      await timeAction(page, () =>
        choose()
          .then(() => page.getByText(photo).and(page.locator('p')).waitFor())
          .then(() => rerankedGallery.waitFor()),
      ),
    );
  }
  recordTime(
    'The map',
    await timeUntilVisible(getSegment(page, 'Map'), page.getByRole('grid', { name: 'Images on the map' })),
  );
  recordTime(
    'The vocabulary',
    await timeUntilVisible(getSegment(page, 'Vocabulary'), page.getByRole('button', { name: /^Word \d+/ })),
  );
}

/** Returns the project's file. */
async function timeSaving(page: Page, recordTime: RecordTime): Promise<string> {
  const file = join(createTemporaryDirectory(), 'project.sightwords');
  await openProjectMenu(page);
  const save = page.getByRole('menuitem', { name: 'Save project to a file' });
  recordTime(
    'Saving the project to a file',
    await timeAction(page, async () => copyFileSync(await downloadFile(save), file)),
  );
  await page.getByLabel('Saved in this browser').waitFor();
  await page.reload();
  recordTime('Reloading the page', (await waitUntilEnabled(page, 'Download results')) / 1000);
  return file;
}

export async function benchmarkInteractions(): Promise<void> {
  for (const imageCount of IMAGE_COUNTS) {
    const recordTime: RecordTime = (name, time) =>
      printRow(`${name}, ${imageCount} images`, typeof time === 'string' ? time : formatSeconds(time));
    const directory = createBagDirectory(imageCount);
    const file = await withTab({ query: { terms: 'black,brown,red,silver,gold' } }, async ({ page }) => {
      recordTime('The default jobs', await timeRun(page, directory));
      for (const timeScreens of [timeAnnotating, timeExploring]) await timeScreens(page, recordTime);
      return timeSaving(page, recordTime);
    });
    await withTab({}, async ({ page }) => {
      const open = () => getFileInput(page, 'Open a project or model file').setInputFiles(file);
      recordTime(
        'Opening the project’s file',
        await timeAction(page, () => open().then(() => waitUntilEnabled(page, 'Download results'))),
      );
    });
  }
}
