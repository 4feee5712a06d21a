// A worker that cannot load a file, or that dies, names the cause. The next attempt succeeds without a reload.
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Page, Route } from '@playwright/test';
import jpeg from 'jpeg-js';
import UTIF from 'utif2';
import writeExcel from 'write-excel-file/node';
import { findSharedData } from '../../src/testing/shared-data.ts';
import { getButton, downloadResults } from '../support/app.ts';
import { chooseDirectory, writeProducts } from '../support/directories.ts';
import { expect, test } from '../support/test.ts';

const IMAGE_COUNT = 80;

const FAILURES = {
  'HTTP 500': (route: Route) => route.fulfill({ status: 500, body: 'Internal Server Error' }),
  'request failed': (route: Route) => route.abort(),
  'not WebAssembly': (route: Route) => route.fulfill({ contentType: 'text/html', body: '<!doctype html>' }),
};

/** The first image is a TIFF, whose decoder is loaded on demand. */
function writeImages(): string {
  const { directory, products } = writeProducts({ count: IMAGE_COUNT });
  const imagePath = path.join(directory, products[0].path);
  const { data, width, height } = jpeg.decode(readFileSync(imagePath));
  writeFileSync(imagePath, new Uint8Array(UTIF.encodeImage(data, width, height)));
  return directory;
}

async function expectRunToSucceed(page: Page): Promise<void> {
  await getButton(page, 'Run').click();
  expect((await downloadResults(page)).items).toHaveLength(IMAGE_COUNT);
  await expect(page.locator('[data-fatal]')).toHaveCount(0);
}

/** Fails the requests for a file, until `action` has shown an error that names the file and the failure. */
async function expectLoadError(page: Page, file: string, failure: keyof typeof FAILURES, action: () => Promise<void>) {
  await page.context().route(new RegExp(`/${file}$`), FAILURES[failure]);
  await page.goto('./?recipe=colour-svm');
  await action();
  const error = page.locator('[data-fatal]');
  await expect(error).toContainText(new RegExp(`${file} could not be loaded \\(.*${failure}\\)`));
  await expect(error).not.toContainText(/memory|magic word/);
  await page.context().unrouteAll();
}

for (const [name, file, failure] of [
  ["the engine's script", 'engine.worker-.*js', 'HTTP 500'],
  ["the pool's script", 'pool.worker-.*js', 'request failed'],
  ['a chunk of tfjs', 'dist-.*js', 'HTTP 500'],
  ["tfjs's binary", 'tfjs-backend-wasm-simd-.*wasm', 'HTTP 500'],
  ["tfjs's binary", 'tfjs-backend-wasm-simd-.*wasm', 'not WebAssembly'],
  ['the relaxed kernels', 'relaxed-.*wasm', 'request failed'],
  ['the TIFF decoder', 'tiff-.*js', 'HTTP 500'],
  ['the TIFF decoder', 'tiff-.*js', 'request failed'],
] as const) {
  test(`Run reports ${name} (${failure}), and then succeeds`, async ({ page }) => {
    await expectLoadError(page, file, failure, async () => {
      await chooseDirectory(page, writeImages());
      await getButton(page, 'Run').click();
    });
    await expectRunToSucceed(page);
  });
}

test('Run reports the HEIC decoder (HTTP 500), and then succeeds', async ({ page }) => {
  const formats = findSharedData('formats');
  test.skip(!formats);
  const { directory, products } = writeProducts({ count: IMAGE_COUNT });
  copyFileSync(path.join(formats!, 'heic/rainbow-451x461.heic'), path.join(directory, products[0].path));
  await expectLoadError(page, 'heic-.*js', 'HTTP 500', async () => {
    await chooseDirectory(page, directory);
    await getButton(page, 'Run').click();
  });
  await expectRunToSucceed(page);
});

for (const [name, file, failure] of [
  ["the workers' script", 'worker-.*js', 'HTTP 500'],
  ['its chunk', 'import-files-.*js', 'request failed'],
  ['the spreadsheet parser', 'excel-.*js', 'HTTP 500'],
  ['the spreadsheet parser', 'excel-.*js', 'request failed'],
] as const) {
  test(`an import reports ${name} (${failure}), and then succeeds`, async ({ page }) => {
    const directory = writeImages();
    await writeExcel([['note'], ['unrelated']]).toFile(path.join(directory, 'notes.xlsx'));
    await expectLoadError(page, file, failure, () => chooseDirectory(page, directory));
    await chooseDirectory(page, directory);
    await expectRunToSucceed(page);
  });
}

test('a request that fails during warm-up does not fail the first Run', async ({ page, context }) => {
  await context.route(/tfjs-backend-wasm-simd-.*wasm$/, FAILURES['HTTP 500'], { times: 1 });
  const failedResponse = context.waitForEvent('response', (response) => response.status() === 500);
  await page.goto('./?recipe=colour-svm');
  await failedResponse;
  await chooseDirectory(page, writeImages());
  await expectRunToSucceed(page);
});

test('a pool worker that dies during a run fails it with the cause, and Run then succeeds', async ({ page }) => {
  await page.goto('./?recipe=colour-svm');
  await chooseDirectory(page, writeImages());
  await expect(getButton(page, 'Run')).toBeEnabled();
  for (const worker of page.workers()) {
    // A files worker may have ended already.
    await worker
      .evaluate(() => {
        ImageDecoder.prototype.decode = () => new Promise(() => reportError(new Error('Injected error')));
      })
      .catch(() => {});
  }
  await getButton(page, 'Run').click();
  await expect(page.locator('[data-fatal]')).toContainText(/A background worker failed.*Injected error/);
  await expectRunToSucceed(page);
});
