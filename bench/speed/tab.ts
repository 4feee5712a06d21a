// The production build in a fresh Chromium profile, with clocks that run inside the page.
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { chromium, type Locator, type Page } from '@playwright/test';
import sirv from 'sirv';
import { findChromium, OFFLINE_FLAGS } from '../../e2e/support/find-chromium.ts';
import type { StageTime } from '../../src/pipeline/run.ts';
import { createTemporaryDirectory } from './directories.ts';
import { getBrowserMegabytes } from './memory.ts';

const TIMEOUT_MS = Number(process.env.BENCH_TIMEOUT_MS ?? 30 * 60_000);
/** Another build can be timed for comparison. */
export const DIST_DIRECTORY = process.env.BENCH_DIST ?? 'dist';

/** The benchmark's variables in the page. Times are in milliseconds of the page's clock. */
export type InstrumentedWindow = Window & {
  /** Of the first input event of the action that is being timed. */
  inputTime?: number;
  longestTask: number;
  mutationTime: number;
  mutationObserver: MutationObserver;
};
declare const window: InstrumentedWindow;

/** The fields of results.json that the benchmark reads. native.py prints the same. */
export interface Results {
  readonly predictions?: { path: string; label: string }[];
  readonly rankings?: Record<string, { path: string }[]>;
  readonly timings: StageTime[];
}

export interface TabOptions {
  readonly query?: Record<string, string>;
  readonly workerCount?: number;
  /** Responds 404 to the relaxed SIMD build, which Safari cannot compile. */
  readonly isPlainSimd?: boolean;
}

interface Tab {
  readonly page: Page;
  readonly getPeakMegabytes: () => number;
}

function instrumentPage(workerCount: number | undefined): void {
  if (workerCount) Object.defineProperty(navigator, 'hardwareConcurrency', { value: workerCount });
  for (const type of ['input', 'pointerdown', 'keydown'])
    addEventListener(type, () => (window.inputTime ??= performance.now()), true);
  window.longestTask = 0;
  new PerformanceObserver((list) => {
    // Before the page receives a directory, the browser itself takes 0.1 ms a file to list it.
    const tasks = list.getEntries().filter(({ startTime }) => startTime >= (window.inputTime ?? Infinity));
    for (const { duration } of tasks) window.longestTask = Math.max(window.longestTask, duration);
  }).observe({ type: 'longtask' });
}

export async function withTab<T>(
  { query, workerCount, isPlainSimd }: TabOptions,
  callback: (tab: Tab) => Promise<T>,
): Promise<T> {
  const files = sirv(DIST_DIRECTORY);
  const server = createServer((request, response) =>
    isPlainSimd && /relaxed.*\.wasm/.test(request.url!) ? response.writeHead(404).end() : files(request, response),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const profile = createTemporaryDirectory();
  const browser = await chromium.launchPersistentContext(profile, {
    executablePath: findChromium(),
    args: OFFLINE_FLAGS,
    viewport: { width: 1440, height: 900 },
  });
  let peakMegabytes = 0;
  const sampler = setInterval(() => (peakMegabytes = Math.max(peakMegabytes, getBrowserMegabytes())), 500);
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(TIMEOUT_MS);
    await page.addInitScript(instrumentPage, workerCount);
    await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/?${new URLSearchParams(query)}`);
    return await callback({ page, getPeakMegabytes: () => peakMegabytes });
  } finally {
    clearInterval(sampler);
    await browser.close();
    server.close();
    rmSync(profile, { recursive: true });
  }
}

/** Polls in the page, and returns its clock when the button is first enabled. */
export async function waitUntilEnabled(page: Page, name: string, shouldClick = false): Promise<number> {
  const handle = await page.waitForFunction(
    ([name, shouldClick]) => {
      const button = Array.from(document.querySelectorAll<HTMLButtonElement>('button:enabled')).find(
        ({ ariaLabel, textContent }) => (ariaLabel ?? textContent).trim() === name,
      );
      if (button && shouldClick) button.click();
      return button ? performance.now() : document.querySelector('[data-fatal]')?.textContent;
    },
    [name, shouldClick] as const,
    { polling: 20 },
  );
  const outcome = await handle.jsonValue();
  if (typeof outcome === 'string') throw new Error(outcome);
  return outcome!;
}

/** The seconds from the first input event of `action` to the page time that it returns, or else to its end. */
export async function timeAction(page: Page, action: () => Promise<number | void>): Promise<number> {
  await page.evaluate(() => delete window.inputTime);
  const end = await action();
  return page.evaluate((end) => ((end || performance.now()) - window.inputTime!) / 1000, end);
}

export const getFileInput = (page: Page, name: string) =>
  page.getByLabel(name, { exact: true }).and(page.locator('input[type=file]')).first();

export const getLink = (page: Page, name: string) => page.getByRole('navigation').getByRole('link', { name });

export const openProjectMenu = (page: Page) =>
  page
    .getByRole('banner')
    .getByRole('button', { name: /^directory/ })
    .click();

async function runToResults(page: Page): Promise<number> {
  await waitUntilEnabled(page, 'Run', true);
  return waitUntilEnabled(page, 'Download results');
}

/** From choosing `directory` to results on screen. */
export function timeRun(page: Page, directory: string, inputLabel = 'Choose folder'): Promise<number> {
  return timeAction(page, async () => {
    await getFileInput(page, inputLabel).setInputFiles(directory);
    return runToResults(page);
  });
}

export async function downloadFile(control: Locator): Promise<string> {
  const [download] = await Promise.all([control.page().waitForEvent('download'), control.click()]);
  return download.path();
}

export async function downloadResults(page: Page): Promise<Results> {
  return JSON.parse(
    readFileSync(await downloadFile(page.getByRole('button', { name: 'Download results' })), 'utf8'),
  ) as Results;
}

export const getLongestTask = (page: Page): Promise<number> => page.evaluate(() => Math.round(window.longestTask));

export const resetLongestTask = (page: Page) => page.evaluate(() => void (window.longestTask = 0));

/** The seconds since the first input event of the action that was timed last. */
export const getSecondsSinceInput = (page: Page) => page.evaluate(() => (performance.now() - window.inputTime!) / 1000);
