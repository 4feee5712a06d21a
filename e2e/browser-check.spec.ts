import { pathToFileURL } from 'node:url';
import { expect, test } from './support/test.ts';

test('a browser that cannot run the app says what it lacks', async ({ page }) => {
  await page.addInitScript(() => (WebAssembly.validate = () => false));
  await page.goto('./');
  await expect(page.locator('[role=alert][data-fatal]')).toContainText(/cannot run Sightwords.*WebAssembly with SIMD/);
  await expect(page.getByRole('heading')).toHaveCount(0);
});

test('the page opened as a file says how to start it', async ({ page, pageErrors }) => {
  await page.goto(pathToFileURL('dist/index.html').href);
  await expect(page.getByRole('alert')).toContainText('cannot run from a file');
  pageErrors.length = 0;
});
