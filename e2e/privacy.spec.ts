import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { PRETRAINED_MODELS } from '../src/pretrained/catalogue.ts';
import { getHubFileUrl } from '../src/storage/model-download.ts';
import { annotateTwoImages, expectSaved, saveFromMenu } from './projects/steps.ts';
import { downloadResults, getButton, runDirectory } from './support/app.ts';
import { chooseDirectory, writeProducts } from './support/directories.ts';
import { test as testWithHub } from './support/pretrained.ts';
import { expect, test } from './support/test.ts';

test('every request is a bare GET for a file of the site', async ({ page, context, baseURL }) => {
  const requests = [];
  context.on('request', (request) => request.url().startsWith('http') && requests.push(request));
  page.on('websocket', (socket) => requests.push(socket));
  await runDirectory(page, writeProducts().directory, 'colour-svm');
  await annotateTwoImages(page);
  await chooseDirectory(page, writeProducts({ name: 'others', count: 10 }).directory, 'Apply to another folder');
  await downloadResults(page);
  await saveFromMenu(page, 'project');

  const siteUrls = readdirSync('dist', { recursive: true }).map((file) => baseURL + String(file).replaceAll('\\', '/'));
  // Workers' requests are seen too.
  expect(requests.some((request) => request.url().endsWith('.wasm'))).toBe(true);
  for (const request of requests) {
    expect([`${baseURL}?recipe=colour-svm`, ...siteUrls]).toContain(request.url());
    expect([request.method(), request.postData()]).toEqual(['GET', null]);
    expect(JSON.stringify(request.headers())).not.toMatch(/products|img_bags|strap/);
  }
});

test('the policy keeps the page and every worker from another origin', async ({ page, pageErrors }) => {
  let requestCount = 0;
  const otherOrigin = createServer((_, response) => response.end(`${++requestCount}`));
  await once(otherOrigin.listen(0, '127.0.0.1'), 'listening');
  const otherUrl = `http://127.0.0.1:${(otherOrigin.address() as AddressInfo).port}/`;
  await runDirectory(page, writeProducts().directory, 'colour-svm');
  expect(pageErrors).toEqual([]);

  // The engine and the pool, at least.
  expect(page.workers().length).toBeGreaterThan(1);
  const tryFetch = (url: string) =>
    fetch(url, { mode: 'no-cors' }).then(
      () => 'sent',
      () => 'blocked',
    );
  for (const scope of [page, ...page.workers()]) expect(await scope.evaluate(tryFetch, otherUrl)).toBe('blocked');
  expect([requestCount, await tryFetch(otherUrl), requestCount]).toEqual([0, 'sent', 1]);
  otherOrigin.close();

  await page.close();
  expect(pageErrors.splice(0).join()).toContain('connect-src');
});

testWithHub(
  'a model is requested only after the button, by a worker without the data',
  async ({ page, context, site, hub }) => {
    const foreignUrls = [];
    context.on('request', (request) => {
      if (request.url().startsWith('http') && !request.url().startsWith(site.url)) foreignUrls.push(request.url());
    });
    await page.addInitScript(() => {
      globalThis.downloadWorkerInputs = [];
      globalThis.Worker = class extends Worker {
        constructor(url, options) {
          super(url, options);
          if (String(url).startsWith('blob:')) return;
          globalThis.downloadWorkerInputs.push(options.name);
          const postMessage = this.postMessage.bind(this);
          this.postMessage = (message, transferables) => {
            globalThis.downloadWorkerInputs.push({ ...message, id: undefined, transferables });
            postMessage(message);
          };
        }
      };
    });
    await page.goto('./?recipe=zero-shot&terms=strap,handle');
    await chooseDirectory(page, writeProducts({ count: 6 }).directory);
    await expectSaved(page);
    await expect(page.getByText(/from .*siglip-base.* on this computer/)).toBeVisible();
    expect([foreignUrls, hub.requests]).toEqual([[], []]);

    const suspended = hub.suspendOnce();
    await getButton(page, 'Download pretrained model').click();
    const { finish } = await suspended;
    const worker = page.workers().find((candidate) => !candidate.url().startsWith('blob:'))!;
    const listStorageGlobals = () =>
      ['indexedDB', 'caches', 'navigator', 'localStorage', 'BroadcastChannel', 'Worker'].filter((name) => name in self);
    expect(await worker.evaluate(listStorageGlobals)).toEqual([]);
    finish();
    await getButton(page, 'Run').click();
    await downloadResults(page);

    expect(page.workers()).not.toContain(worker);
    const [workerName, ...messages] = await page.evaluate(() => globalThis.downloadWorkerInputs);
    expect(workerName).toBe('siglip-base');
    for (const message of messages)
      expect(message).toEqual({ type: 'APPLY', path: [], argumentList: [], transferables: [] });
    const pinnedUrls = PRETRAINED_MODELS['siglip-base'].files.map((file) =>
      getHubFileUrl('siglip-base', file, hub.url),
    );
    expect(foreignUrls.filter((url) => !url.startsWith(`${hub.url}/cdn/`))).toEqual(pinnedUrls);
    expect(
      hub.requests.map(({ method, url, headers }) => [method, hub.url + url, headers.referer, headers.cookie]),
    ).toEqual(pinnedUrls.map((url) => ['GET', url, undefined, undefined]));
  },
);
