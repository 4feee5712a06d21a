// The built app with its pinned files and its hub replaced by the tiny models and a local server.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import type { Page } from '@playwright/test';
import sirv from 'sirv';
import type { PretrainedModelId } from '../../src/pretrained/catalogue.ts';
import { HUB_URL } from '../../src/storage/model-download.ts';
import { startMockHub } from '../../src/testing/mock-hub.ts';
import { getTinyModelFiles, substituteTinyModels } from '../../src/testing/tiny-model.ts';
import { chooseDirectory, writeDirectory } from './directories.ts';
import { test as base } from './test.ts';

const BASE_PATH = '/sub/path/';

interface Fixtures {
  hub: Awaited<ReturnType<typeof startMockHub>>;
  /** `extraFiles` are served beside the app, by relative path. */
  site: { url: string; extraFiles: Map<string, Uint8Array>; stop: () => void };
}

export const test = base.extend<Fixtures>({
  // oxlint-disable-next-line no-empty-pattern
  hub: async ({}, use) => {
    const hub = await startMockHub();
    await use(hub);
    hub.stop();
  },
  site: async ({ hub }, use) => {
    const extraFiles = new Map<string, Uint8Array>();
    const serveDist = sirv('dist', { dev: true });
    const server = createServer((request, response) => {
      request.url = request.url!.slice(BASE_PATH.length - 1);
      const filePath = new URL(request.url, 'http://localhost').pathname.slice(1);
      if (extraFiles.has(filePath)) response.end(extraFiles.get(filePath));
      else if (filePath.endsWith('.js') && existsSync(path.join('dist', filePath))) {
        const script = substituteTinyModels(readFileSync(path.join('dist', filePath), 'utf8'));
        response.writeHead(200, { 'content-type': 'text/javascript' }).end(script.replaceAll(HUB_URL, hub.url));
      } else serveDist(request, response);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const stop = () => server.close().closeAllConnections();
    await use({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${BASE_PATH}`, extraFiles, stop });
    stop();
  },
  baseURL: ({ site }, use) => use(site.url),
  pageErrors: async ({ pageErrors, hub }, use) => {
    await use(pageErrors);
    const unexpectedErrors = pageErrors.filter((error) => !error.startsWith(`Request to ${hub.url}/`));
    pageErrors.splice(0, Infinity, ...unexpectedErrors);
  },
});

/** Returns a directory that holds the tiny models' files. */
export function writeTinyModels(...ids: PretrainedModelId[]): string {
  const files = ids.flatMap((id) =>
    Object.entries(getTinyModelFiles(id)).map(([name, bytes]) => [`downloads/${id}/${name}`, bytes] as const),
  );
  return writeDirectory(ids.join(), files);
}

export function chooseTinyModels(page: Page, ...ids: PretrainedModelId[]): Promise<void> {
  return chooseDirectory(page, writeTinyModels(...ids), 'Choose pretrained model folder');
}
