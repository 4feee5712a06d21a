import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { unzipSync } from 'fflate';
import puppeteer from 'puppeteer-core';
import which from 'which';
import { downloadFile, getButton, runDirectory } from '../support/app.ts';
import { writeDirectory, writeProducts } from '../support/directories.ts';
import { openScreen } from '../support/screens.ts';
import { expect, test } from '../support/test.ts';

const executablePath =
  process.env.FIREFOX ?? which.sync('firefox-esr', { nothrow: true }) ?? which.sync('firefox', { nothrow: true });
test.skip(!executablePath, 'Put Firefox on PATH, or set FIREFOX to its path.');

const countLoadedImages = () => [...document.images].filter(({ naturalWidth }) => naturalWidth > 0).length;

test('the default ranked pages show every image from file://, in Chromium and Firefox', async ({ page }) => {
  await runDirectory(page, writeProducts().directory, 'colour-svm');
  await openScreen(page, 'Hand-ins');
  const files = unzipSync(readFileSync(await downloadFile(getButton(page, 'Save pages'))));
  const directory = writeDirectory('unpacked/hand-in #1', Object.entries(files));
  const pageNames = readdirSync(directory).filter((name) => name.endsWith('.html'));
  expect(pageNames).toHaveLength(5);

  await using firefox = await puppeteer.launch({ browser: 'firefox', executablePath: executablePath! });
  const tab = await firefox.newPage();
  for (const name of pageNames) {
    const url = pathToFileURL(path.join(directory, name)).href;
    await Promise.all([page.goto(url), tab.goto(url)]);
    expect([await page.evaluate(countLoadedImages), await tab.evaluate(countLoadedImages)]).toEqual([40, 40]);
  }
});
