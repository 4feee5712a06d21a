// An interrupted run in Firefox, on a disk profile. See firefox.spec.ts for why Puppeteer drives it.
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync } from 'node:fs';
import path from 'node:path';
import puppeteer, { type Browser, type Page } from 'puppeteer-core';
import which from 'which';
import { getLastPaths, suspendFileReads } from '../projects/steps.ts';
import { writeProducts } from '../support/directories.ts';
import { expect, test } from '../support/test.ts';

const executablePath =
  process.env.FIREFOX ?? which.sync('firefox-esr', { nothrow: true }) ?? which.sync('firefox', { nothrow: true });
test.skip(!executablePath, 'Put Firefox on PATH, or set FIREFOX to its path.');

let firefox: Browser;
test.afterEach(() => firefox?.close());

async function launchFirefox(userDataDir: string): Promise<void> {
  mkdirSync(userDataDir, { recursive: true });
  firefox = await puppeteer.launch({ browser: 'firefox', executablePath: executablePath!, userDataDir });
}

async function openTab(url: string): Promise<Page> {
  const tab = await firefox.newPage();
  tab.on('dialog', (dialog) => void dialog.accept());
  await tab.goto(url);
  return tab;
}

const waitInTab = (tab: Page, predicate, argument?) =>
  tab.waitForFunction(predicate, { polling: 100, timeout: 120_000 }, argument);

const waitForText = (tab: Page, text: string) =>
  waitInTab(tab, (expected) => document.body.innerText.includes(expected), text);

const clickButton = (tab: Page, pattern: string) =>
  waitInTab(
    tab,
    (source) => {
      const buttons = [...document.querySelectorAll('button')].filter(({ disabled }) => !disabled);
      const match = buttons.find((button) => new RegExp(source).test(button.ariaLabel ?? button.textContent));
      match?.click();
      return Boolean(match);
    },
    pattern,
  );

/** BiDi can set many files on an input, but not a directory. */
async function chooseFiles(tab: Page, label: string, directory: string): Promise<void> {
  const input = (await tab.waitForSelector(`input[aria-label="${label}"]`))!;
  await input.evaluate((element) => Object.assign(element, { webkitdirectory: false, multiple: true }));
  await input.uploadFile(...readdirSync(directory).map((name) => path.join(directory, name)));
}

async function downloadRankings(tab: Page) {
  await tab.evaluate(() => {
    globalThis.downloaded = new Promise((resolve) => {
      HTMLAnchorElement.prototype.click = function () {
        resolve(fetch(this.href).then((response) => response.text()));
      };
    });
  });
  await clickButton(tab, '^Download results$');
  const { items, rankings } = JSON.parse(await tab.evaluate(() => globalThis.downloaded));
  return { items, rankings };
}

test('a run resumes with the uninterrupted result after a reload, and after Firefox is killed', async ({ baseURL }) => {
  const { directory, products } = writeProducts();
  const profile = test.info().outputPath('profile');
  await launchFirefox(profile);
  async function startRun(suspendedNames: string[]): Promise<Page> {
    const tab = await openTab(`${baseURL}?recipe=colour-svm`);
    await tab.evaluate(suspendFileReads, suspendedNames);
    await tab.evaluate(() => {
      const put = IDBObjectStore.prototype.put;
      IDBObjectStore.prototype.put = function (value, key) {
        if (key?.[1] === 'state/hasPendingRun' && value.piece) {
          this.transaction.addEventListener('complete', () => (globalThis.isPendingRunStored = true));
        }
        return put.call(this, value, key);
      };
    });
    await chooseFiles(tab, 'Choose files', directory);
    await clickButton(tab, '^Run$');
    await waitInTab(tab, () => globalThis.isPendingRunStored);
    return tab;
  }
  async function resumeRun(tab: Page) {
    await waitForText(tab, 'No copy is saved of');
    await chooseFiles(tab, 'Find the folder again', directory);
    return downloadRankings(tab);
  }

  const expected = await downloadRankings(await startRun([]));
  expect(expected.items).toHaveLength(80);

  let tab = await startRun(getLastPaths(products));
  await tab.reload();
  await waitForText(tab, 'A run was interrupted');
  await tab.reload();
  expect(await resumeRun(tab)).toEqual(expected);
  await clickButton(tab, '^Saved in this browser$');

  await startRun(getLastPaths(products));
  const exit = once(firefox.process()!, 'exit');
  firefox.process()!.kill('SIGKILL');
  await exit;
  // Puppeteer rewrites the preferences of the first profile after the exit, which would race with a launch on it.
  const copiedProfile = test.info().outputPath('copied-profile');
  cpSync(profile, copiedProfile, { recursive: true, filter: (file) => !/(\.js(\.puppeteer)?|lock)$/.test(file) });
  await launchFirefox(copiedProfile);
  tab = await openTab(baseURL!);
  await clickButton(tab, ' 0 runs ');
  expect(await resumeRun(tab)).toEqual(expected);
});
