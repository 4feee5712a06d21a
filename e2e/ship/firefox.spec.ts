// Playwright drives only its own build of Firefox, so the system's is driven by Puppeteer over WebDriver BiDi.
import { readdirSync } from 'node:fs';
import path from 'node:path';
import puppeteer, { type Browser, type Page } from 'puppeteer-core';
import which from 'which';
import { findSharedData } from '../../src/testing/shared-data.ts';
import { getButton, downloadResults, runDirectory } from '../support/app.ts';
import { expect, test } from '../support/test.ts';

const executablePath =
  process.env.FIREFOX ?? which.sync('firefox-esr', { nothrow: true }) ?? which.sync('firefox', { nothrow: true });
test.skip(!executablePath, 'Put Firefox on PATH, or set FIREFOX to its path.');

let firefox: Browser;
let errors: unknown[];
test.beforeEach(async () => {
  errors = [];
  firefox = await puppeteer.launch({
    browser: 'firefox',
    executablePath: executablePath!,
    defaultViewport: { width: 1440, height: 900 },
  });
});
test.afterEach(async () => {
  await firefox.close();
  expect(errors).toEqual([]);
});

async function openInFirefox(url: string): Promise<Page> {
  const tab = await firefox.newPage();
  tab.on('pageerror', (error) => errors.push(error));
  await tab.goto(url);
  return tab;
}

/** Waits for the button to be enabled, and fails if the app reports an error first. */
async function clickButton(tab: Page, name: string): Promise<void> {
  const failure = await tab.waitForFunction(
    (buttonName) => {
      const match = [...document.querySelectorAll('button')].find(
        (candidate) => (candidate.ariaLabel ?? candidate.textContent) === buttonName && !candidate.disabled,
      );
      match?.click();
      return match ? 'none' : document.querySelector('[data-fatal]')?.textContent;
    },
    { polling: 100, timeout: 400_000 },
    name,
  );
  expect(await failure.jsonValue()).toBe('none');
}

async function downloadResultsInFirefox(tab: Page) {
  await tab.evaluate(() => {
    globalThis.downloaded = new Promise((resolve) => {
      HTMLAnchorElement.prototype.click = function () {
        resolve(fetch(this.href).then((response) => response.text()));
      };
    });
  });
  await clickButton(tab, 'Download results');
  return JSON.parse(await tab.evaluate(() => globalThis.downloaded));
}

function computeAccuracy({ items, predictions }): number {
  const labelsByPath = new Map(items.map((item) => [item.path, item.label]));
  return (
    predictions.filter((predicted) => labelsByPath.get(predicted.path) === predicted.label).length / predictions.length
  );
}

/** Each browser has its own image decoders, so the two agree closely but not exactly. */
function expectSimilarResults(actual, expected): void {
  expect(actual.items).toEqual(expected.items);
  if (expected.predictions) {
    console.log(
      `Accuracy: Firefox ${computeAccuracy(actual).toFixed(3)}, Chromium ${computeAccuracy(expected).toFixed(3)}`,
    );
    expect(Math.abs(computeAccuracy(actual) - computeAccuracy(expected))).toBeLessThan(0.03);
  }
  const getTopPaths = ({ rankings }, term: string) => rankings[term].slice(0, 50).map((ranked) => ranked.path);
  if (!expected.rankings.black) return;
  const shared = getTopPaths(actual, 'black').filter((image) => getTopPaths(expected, 'black').includes(image));
  console.log(`Of the top 50 for black, ${shared.length} are the same`);
  expect(shared.length).toBeGreaterThanOrEqual(40);
}

test('the sample gives the results that it does in Chromium, and they survive a reload', async ({ page, baseURL }) => {
  await page.goto('./');
  await getButton(page, 'Try the sample').click();
  const expected = await downloadResults(page);

  const tab = await openInFirefox(baseURL!);
  await clickButton(tab, 'Try the sample');
  const results = await downloadResultsInFirefox(tab);
  expectSimilarResults(results, expected);

  await clickButton(tab, 'Saved in this browser');
  await tab.reload();
  expect(await downloadResultsInFirefox(tab)).toEqual(results);
  await tab.evaluate(() => void (location.hash = '#/data'));
  await tab.waitForFunction(() => document.querySelector<HTMLImageElement>('[role=gridcell] img')?.naturalWidth);
});

for (const recipe of ['bags-bayes', 'colour-svm']) {
  test(`${recipe} on the real bags gives the results that it does in Chromium`, async ({ page, baseURL }) => {
    const bags = findSharedData('bags');
    test.skip(!bags);
    await runDirectory(page, bags!, recipe);
    const expected = await downloadResults(page);

    const tab = await openInFirefox(`${baseURL}?recipe=${recipe}`);
    // BiDi can set many files on an input, but not a directory.
    const input = await tab.waitForSelector('input[aria-label="Choose files"]');
    await input!.uploadFile(...readdirSync(bags!).map((name) => path.join(bags!, name)));
    await clickButton(tab, 'Run');
    expectSimilarResults(await downloadResultsInFirefox(tab), expected);
  });
}
