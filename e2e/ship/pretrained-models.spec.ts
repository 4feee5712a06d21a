// Getting a pretrained model when something goes wrong, in several tabs, and without a network.
import AxeBuilder from '@axe-core/playwright';
import { HTML_PAGE } from '../../src/testing/mock-hub.ts';
import { getTinyModelFiles } from '../../src/testing/tiny-model.ts';
import { countStoreEntries, expectSaved, getSavedProject, openFile, saveFromMenu } from '../projects/steps.ts';
import { downloadResults, getButton, waitForResults } from '../support/app.ts';
import { chooseDirectory, writeProducts } from '../support/directories.ts';
import { chooseTinyModels, test } from '../support/pretrained.ts';
import { expect } from '../support/test.ts';

const ADDRESS = './?recipe=classify&pretrained=dinov2-small';

const getPrompt = (page) => page.getByRole('region', { name: 'Pretrained model: DINOv2 small' });
const pressDownload = (page) => getButton(page, 'Download pretrained model').click();
const chooseProducts = (page, label?: string) => chooseDirectory(page, writeProducts({ count: 12 }).directory, label);

async function expectRunWithModel(page): Promise<void> {
  await chooseProducts(page);
  await getButton(page, 'Run').click();
  expect((await downloadResults(page)).pretrainedModels).toMatchObject([{ id: 'dinov2-small' }]);
}

test('a download names each failure, can be cancelled, and succeeds on a retry', async ({ page, hub }) => {
  await page.goto(ADDRESS);
  const failures = [
    [(response) => response.end(HTML_PAGE), 'is an HTML page'],
    [(response, bytes) => response.end(bytes.slice(0, 1000)), 'is truncated'],
    [(response) => (response.removeHeader('access-control-allow-origin'), response.end()), 'without CORS headers'],
  ] as const;
  for (const [responder, cause] of failures) {
    hub.respondOnce(responder);
    await pressDownload(page);
    await expect(page.getByRole('alert')).toContainText(cause);
  }
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);

  const suspended = hub.suspendOnce();
  await pressDownload(page);
  await expect(getPrompt(page)).toContainText(/Downloading.* of \d+ kB/);
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  const { closed } = await suspended;
  await getButton(page, 'Cancel DINOv2 small').click();
  await closed;
  expect((await countStoreEntries(page)).models).toBe(0);
  await pressDownload(page);
  await expectRunWithModel(page);
});

test('two tabs download once, and a third follows', async ({ context, hub }) => {
  const tabs = [await context.newPage(), await context.newPage(), await context.newPage()];
  for (const tab of tabs) await tab.goto(ADDRESS);
  await expect(getPrompt(tabs[2])).toBeVisible();
  const suspended = hub.suspendOnce();
  await pressDownload(tabs[0]);
  const { finish } = await suspended;
  await pressDownload(tabs[1]);
  await expect(getPrompt(tabs[1])).toContainText('Waiting for another tab');
  finish();
  for (const tab of tabs) await expect(getPrompt(tab)).toBeHidden();
  // Chromium lists a chosen directory only for the tab in front.
  await tabs[1].bringToFront();
  await expectRunWithModel(tabs[1]);
  expect(hub.requests).toHaveLength(1);
});

test('with no quota left, a model runs from memory and the app says so', async ({ page, context, site }) => {
  await page.goto(ADDRESS);
  await expect(getPrompt(page)).toBeVisible();
  const session = await context.newCDPSession(page);
  await session.send('Storage.overrideQuotaForOrigin', { origin: new URL(site.url).origin, quotaSize: 1 });
  await chooseTinyModels(page, 'dinov2-small');
  await expect(page.getByRole('alert').first()).toContainText(/DINOv2 small runs from memory.*no storage space left/);
  await expectRunWithModel(page);
  expect((await countStoreEntries(page)).models).toBe(0);
});

test('project and model files ask for their model, and score only with it', async ({ page, browser, site }) => {
  await page.goto(ADDRESS);
  await chooseTinyModels(page, 'dinov2-small');
  await expectRunWithModel(page);
  const [projectFile, modelFile] = [await saveFromMenu(page, 'project'), await saveFromMenu(page, 'model')];

  const other = await browser.newPage();
  await other.goto(site.url);
  await openFile(other, projectFile);
  await expect(getPrompt(other)).toBeVisible();
  await expect(getButton(other, 'Run')).toBeDisabled();

  await expectSaved(other);
  await other.goto(site.url);
  await openFile(other, modelFile);
  await expect(getPrompt(other)).toBeVisible();
  await chooseProducts(other, 'Apply to a folder');
  await expect(other.getByRole('banner')).toContainText('Waiting for DINOv2 small');
  await chooseTinyModels(other, 'dinov2-small');
  expect((await downloadResults(other)).pretrainedModels).toMatchObject([{ id: 'dinov2-small' }]);
  await other.close();
});

test('after a crash while it was loading, a model is not loaded until the user asks', async ({ page, context }) => {
  await page.goto(ADDRESS);
  await chooseTinyModels(page, 'dinov2-small');
  await chooseProducts(page);
  await expect(getButton(page, 'Run')).toBeEnabled();
  await expectSaved(page);
  // The first part of the model that a worker asks for never arrives.
  await page.evaluate(() => {
    const slice = Blob.prototype.slice;
    Blob.prototype.slice = function (...range) {
      const isLoading = Object.keys(localStorage).some((key) => key.includes('model-in-use'));
      globalThis.isLoading ||= isLoading;
      return isLoading ? new Promise(() => undefined) : slice.apply(this, range);
    };
  });
  await getButton(page, 'Run').click();
  await page.waitForFunction(() => globalThis.isLoading);
  const session = await context.newCDPSession(page);
  session.send('Page.crash').catch(() => undefined);
  await page.waitForEvent('crash');

  const next = await context.newPage();
  await next.goto('./');
  await getSavedProject(next).click();
  await next.getByRole('link', { name: 'Explore' }).click();
  await expect(getPrompt(next)).toContainText('A tab crashed while it used DINOv2 small');
  await getButton(next, 'Load it again').click();
  await getButton(next, 'Run').click();
  await waitForResults(next);
  await expectSaved(next);
  await next.reload();
  await waitForResults(next);
  await expect(getPrompt(next)).toBeHidden();
});

test('an address that names an unknown model is refused', async ({ page }) => {
  await page.goto('./?recipe=classify&pretrained=dinov3');
  await expect(page.getByRole('alert')).toContainText('unknown pretrained model “dinov3”');
});

test.describe('with a service worker', () => {
  test.use({ serviceWorkers: 'allow' });

  test('files beside the app need no hub, and a stored model works offline', async ({ page, context, site, hub }) => {
    site.extraFiles.set(
      'models/dinov2-small/model.safetensors',
      getTinyModelFiles('dinov2-small')['model.safetensors'],
    );
    await page.goto(ADDRESS);
    await expect(getPrompt(page)).toContainText('from this site');
    await pressDownload(page);
    await expect(getPrompt(page)).toBeHidden();
    await expect(page.getByRole('status').filter({ hasText: 'Ready to work offline' })).toBeVisible({
      timeout: 90_000,
    });

    site.stop();
    await context.setOffline(true);
    await page.goto(ADDRESS);
    await expectRunWithModel(page);
    expect(hub.requests).toEqual([]);
  });
});
