// Every file that the app writes for other programs, from a small catalogue and a large one.
import { statSync } from 'node:fs';
import type { Locator, Page } from '@playwright/test';
import prettyBytes from 'pretty-bytes';
import { getButton } from '../../e2e/support/app.ts';
import { CATALOGUE_COPY_COUNTS, createCatalogueDirectory, createSheetDirectory } from './directories.ts';
import { printRow, formatSeconds } from './report.ts';
import {
  resetLongestTask,
  downloadFile,
  getLink,
  getLongestTask,
  openProjectMenu,
  timeAction,
  timeRun,
  withTab,
} from './tab.ts';

type TimeExport = (name: string, control: Locator) => Promise<void>;

const getMenuItem = (page: Page, name: string | RegExp) => page.getByRole('menuitem', { name });

async function downloadAndFormatSize(control: Locator): Promise<string> {
  const sizeError = control.page().locator('[data-fatal]', { hasText: 'a browser can write' });
  const size = downloadFile(control).then((file) => prettyBytes(statSync(file).size));
  const outcome = await Promise.race([size, sizeError.waitFor().then(() => 'refused')]);
  if (outcome === 'refused') await sizeError.getByRole('button').last().click();
  return outcome;
}

async function openOtherTools(page: Page): Promise<void> {
  await getLink(page, 'Hand-ins').click();
  await page.getByRole('tab', { name: 'Other tools' }).click();
}

async function exportDefaultJobs(page: Page, timeExport: TimeExport): Promise<void> {
  await timeExport('results.json', getButton(page, 'Download results'));
  await getLink(page, 'Categories').click();
  for (const extension of ['SVG', 'PNG', 'CSV']) {
    await getButton(page, 'Save Confusion matrix').click();
    await timeExport(`The heatmap as ${extension}`, getMenuItem(page, `TimeExport as ${extension}`));
  }
  await openProjectMenu(page);
  await timeExport('The model file', getMenuItem(page, 'Save model to a file'));
  await getLink(page, 'Hand-ins').click();
  await timeExport('The report', getButton(page, 'Save report'));
  await timeExport('The ranked pages', getButton(page, 'Save pages'));
  await openOtherTools(page);
  await timeExport('Features as .npy', getButton(page, 'Save as .npy'));
  await timeExport('Features as LIBSVM text', getButton(page, 'Save as LIBSVM text'));
}

async function exportFill(page: Page, timeExport: TimeExport): Promise<void> {
  await getLink(page, 'Fill in').click();
  await timeExport('The filled-in workbook', getButton(page, 'Export my sheet'));
  await getButton(page, 'Export options').click();
  await timeExport('The filled-in CSV', getMenuItem(page, 'Export a new CSV file'));
  await getButton(page, 'Sort into folders').click();
  await timeExport('Class folders as a ZIP', getMenuItem(page, /as a ZIP$/));
}

async function exportColourSvm(page: Page, timeExport: TimeExport): Promise<void> {
  await openOtherTools(page);
  await timeExport('colour-svm: features as LIBSVM text', getButton(page, 'Save as LIBSVM text'));
  await timeExport('colour-svm: LIBSVM models', getButton(page, 'Save models'));
}

async function exportScenesBow(page: Page, timeExport: TimeExport): Promise<void> {
  await openOtherTools(page);
  await timeExport('scenes-bow: features as LIBSVM text', getButton(page, 'Save as LIBSVM text'));
  await timeExport('scenes-bow: the vocabulary', getButton(page, 'Save vocabulary'));
}

const JOBS = [
  { exportFiles: exportDefaultJobs, copyCounts: CATALOGUE_COPY_COUNTS },
  { exportFiles: exportFill, copyCounts: CATALOGUE_COPY_COUNTS, recipe: 'fill' },
  // A kernel SVM takes at most 5,000 training images.
  { exportFiles: exportColourSvm, copyCounts: [1, 4], recipe: 'colour-svm' },
  { exportFiles: exportScenesBow, copyCounts: CATALOGUE_COPY_COUNTS, recipe: 'scenes-bow' },
];

export async function benchmarkExports(): Promise<void> {
  for (const { exportFiles, copyCounts, recipe } of JOBS) {
    for (const copyCount of copyCounts) {
      const directory = await (recipe === 'fill'
        ? createSheetDirectory({ copyCount, isWorkbook: true })
        : createCatalogueDirectory(copyCount));
      await withTab({ query: recipe ? { recipe } : {} }, async ({ page }) => {
        printRow(
          `${recipe ?? 'The default jobs'}, catalogue x ${copyCount}`,
          formatSeconds(await timeRun(page, directory)),
        );
        await exportFiles(page, async (name, control) => {
          await resetLongestTask(page);
          let outcome = '';
          const time = await timeAction(page, async () => void (outcome = await downloadAndFormatSize(control)));
          printRow(name, formatSeconds(time), outcome, `longest task ${await getLongestTask(page)} ms`);
        });
      });
    }
  }
}
