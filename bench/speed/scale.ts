// Growth with the collection, and memory over repeated runs.
import type { Page } from '@playwright/test';
import { requireSharedData } from '../../src/testing/shared-data.ts';
import { getButton } from '../../e2e/support/app.ts';
import { countDroppedFrames } from './latency.ts';
import { createBagDirectory } from './directories.ts';
import { getBrowserMegabytes } from './memory.ts';
import { printRow, formatSeconds, formatStages } from './report.ts';
import { waitUntilEnabled, getLongestTask, downloadResults, timeRun, withTab } from './tab.ts';

const IDLE_MS = 2000;

async function benchmarkSizes(imageCounts: number[]): Promise<void> {
  for (const imageCount of imageCounts) {
    const directory = createBagDirectory(imageCount);
    for (const recipe of ['classify', 'attributes']) {
      await withTab({ query: { recipe, terms: 'black,brown,red,silver,gold' } }, async ({ page, getPeakMegabytes }) => {
        const time = await timeRun(page, directory);
        const metrics = [
          `${getPeakMegabytes()} MB`,
          `longest task ${await getLongestTask(page)} ms`,
          await countDroppedFrames(page),
        ];
        printRow(
          `${recipe}, ${imageCount} images`,
          formatSeconds(time),
          ...metrics,
          formatStages((await downloadResults(page)).timings),
        );
      });
    }
  }
}

export const benchmarkScale = () => benchmarkSizes([1998, 19_980]);
export const benchmarkHuge = () => benchmarkSizes([100_000]);

/** Once the run is saved, and every thread has collected its garbage. */
async function getMegabytesAfterCollection(page: Page): Promise<number> {
  await page.waitForTimeout(IDLE_MS);
  const session = await page.context().newCDPSession(page);
  await session.send('Memory.simulatePressureNotification', { level: 'critical' });
  await page.waitForTimeout(IDLE_MS);
  return getBrowserMegabytes();
}

/** Each run has a new seed, so none is served from the cache. */
function measureTenRuns(getMegabytes: (page: Page) => number | Promise<number>): Promise<string> {
  return withTab({ query: { recipe: 'classify' } }, async ({ page }) => {
    await timeRun(page, requireSharedData('bags'));
    const megabytes = [await getMegabytes(page)];
    for (let seed = 2; seed <= 10; seed++) {
      await getButton(page, 'Settings').click();
      const field = page.getByLabel('Seed', { exact: true });
      await field.evaluate((input) => input.closest('details')?.setAttribute('open', ''));
      await field.fill(String(seed));
      await getButton(page, 'Run with these settings').click();
      await waitUntilEnabled(page, 'Download results');
      megabytes.push(await getMegabytes(page));
    }
    return megabytes.join(', ');
  });
}

export async function benchmarkRepeats(): Promise<void> {
  printRow('classify on the bags ten times, MB after each', await measureTenRuns(getBrowserMegabytes));
  printRow('The same with the garbage collected', await measureTenRuns(getMegabytesAfterCollection));
}
