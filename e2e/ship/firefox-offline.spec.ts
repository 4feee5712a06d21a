import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import puppeteer from 'puppeteer-core';
import sirv from 'sirv';
import which from 'which';
import { writeProducts } from '../support/directories.ts';
import { expect, test } from '../support/test.ts';

const executablePath =
  process.env.FIREFOX ?? which.sync('firefox-esr', { nothrow: true }) ?? which.sync('firefox', { nothrow: true });
test.skip(!executablePath, 'Put Firefox on PATH, or set FIREFOX to its path.');

test('in Firefox, the tab that cached the app works offline', async () => {
  const { directory } = writeProducts({ count: 40 });
  const server = createServer(sirv('dist', { dev: true }));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  await using firefox = await puppeteer.launch({ browser: 'firefox', executablePath: executablePath! });
  const tab = await firefox.newPage();
  try {
    await tab.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/?recipe=bags-bayes`);
    await tab.waitForFunction(() => document.body.textContent.includes('Ready to work offline'), { timeout: 90_000 });
  } finally {
    server.close().closeAllConnections();
  }

  const input = await tab.waitForSelector('input[aria-label="Choose files"]');
  await input!.uploadFile(...readdirSync(directory).map((name) => path.join(directory, name)));
  await tab.locator('::-p-xpath(//button[normalize-space()="Run"])').click();
  const outcome = await tab.waitForSelector('[data-fatal], [aria-label="Download results"]:enabled', {
    timeout: 90_000,
  });
  expect(await outcome!.evaluate(({ textContent }) => textContent)).toBe('Download results');
});
