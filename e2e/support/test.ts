// Playwright's `test`, made to fail on an uncaught error, a breach of the security policy or a foreign request.
import { type BrowserContext, test as base, expect } from '@playwright/test';

const reportViolations = () =>
  addEventListener('securitypolicyviolation', (event) =>
    console.error(`Content Security Policy: ${event.effectiveDirective} blocked ${event.blockedURI}`),
  );

/** A list that accumulates the errors of every page and worker in `context`. */
export async function collectPageErrors(context: BrowserContext, baseUrl: string): Promise<string[]> {
  const pageErrors: string[] = [];
  const { origin } = new URL(baseUrl);
  await context.addInitScript(reportViolations);
  context.on('page', (page) =>
    // A worker may be gone by the time that it is asked.
    page.on('worker', (worker) => worker.evaluate(reportViolations).catch(() => undefined)),
  );
  context.on('weberror', (error) => pageErrors.push(`Uncaught: ${error.error().stack ?? error.error().message}`));
  context.on('console', (message) => {
    if (message.text().includes('Content Security Policy')) pageErrors.push(message.text());
  });
  context.on('request', (request) => {
    const url = new URL(request.url());
    if (url.protocol.startsWith('http') && url.origin !== origin) pageErrors.push(`Request to ${url}`);
  });
  return pageErrors;
}

/** A test that causes an error on purpose removes it from `pageErrors`. */
export const test = base.extend<{ pageErrors: string[] }>({
  pageErrors: [
    async ({ context, baseURL }, use) => {
      const pageErrors = await collectPageErrors(context, baseURL!);
      await use(pageErrors);
      expect(pageErrors).toEqual([]);
    },
    { auto: true },
  ],
});

export { expect };
