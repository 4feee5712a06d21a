// Filling in the catalogue with three quarters of each column blank, beside `classify` on the same sheet.
import type { Page } from '@playwright/test';
import { createSheetDirectory, SHEET_COLUMN_NAMES } from './directories.ts';
import { countDroppedFrames } from './latency.ts';
import { formatSeconds, formatStages, printRow } from './report.ts';
import { downloadResults, getLink, getLongestTask, timeAction, timeRun, withTab } from './tab.ts';

const TRAINING_STATUS = 'Learning from your changes';
const SHEETS = [
  { copyCount: 1, columnCount: 2 },
  { copyCount: 1, columnCount: 10 },
  { copyCount: 10, columnCount: 2 },
  { copyCount: 1, columnCount: 2, rowCount: 100_000 },
];

/** The seconds from committing a new colour in the first cell until its column is trained again. */
async function timeCorrection(page: Page): Promise<number> {
  const cell = page.getByRole('gridcell').first();
  await cell.click({ position: { x: 3, y: 3 } });
  await page.keyboard.type(/black/i.test(await cell.innerText()) ? 'purple' : 'black');
  return timeAction(page, async () => {
    await Promise.all([page.getByText(TRAINING_STATUS).waitFor(), page.keyboard.press('Enter')]);
    const endTime = await page.waitForFunction(
      (status) => (document.body.textContent.includes(status) ? 0 : performance.now()),
      TRAINING_STATUS,
      { polling: 20 },
    );
    return endTime.jsonValue();
  });
}

export async function benchmarkFill(): Promise<void> {
  for (const sheet of SHEETS) {
    const { copyCount, columnCount, rowCount } = sheet;
    const directory = await createSheetDirectory(sheet);
    const suffix = `catalogue x ${copyCount}, ${columnCount} columns${rowCount ? `, ${rowCount} rows` : ''}`;
    const columns = SHEET_COLUMN_NAMES.slice(0, columnCount).join();
    for (const recipe of sheet === SHEETS[0] ? ['classify', 'fill'] : ['fill']) {
      await withTab(
        { query: recipe === 'fill' ? { recipe, columns } : { recipe } },
        async ({ page, getPeakMegabytes }) => {
          const seconds = await timeRun(page, directory);
          const metrics = [`${getPeakMegabytes()} MB`, `longest task ${await getLongestTask(page)} ms`];
          printRow(
            `${recipe}, ${suffix}`,
            formatSeconds(seconds),
            ...metrics,
            formatStages((await downloadResults(page)).timings),
          );
          if (recipe !== 'fill') return;
          await getLink(page, 'Fill in').click();
          printRow(`A corrected cell, ${suffix}`, formatSeconds(await timeCorrection(page)));
          const rowCountText = await page.getByRole('columnheader').first().innerText();
          printRow(`Scrolling a sheet of ${rowCountText}, ${columnCount} columns`, await countDroppedFrames(page));
        },
      );
    }
  }
}
