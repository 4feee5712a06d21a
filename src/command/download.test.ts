import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { diskModelStore } from '../platform/node/model-directory.ts';
import { loadImageEncoder } from '../pretrained/image-encoder.ts';
import { createModelCache, createModelReader } from '../storage/model-store.ts';
import { drawBlobs } from '../testing/images.ts';
import { HTML_PAGE, startMockHub } from '../testing/mock-hub.ts';
import { createTemporaryDirectory } from '../testing/temporary-directory.ts';
import { getTinyModelFiles, readTinyModel, useTinyModels } from '../testing/tiny-model.ts';
import { executeDownload } from './download.ts';

const ID = 'dinov2-small';
const WEIGHTS = getTinyModelFiles(ID)['model.safetensors'];

async function useMockHub() {
  const hub = await startMockHub();
  const root = createTemporaryDirectory();
  vi.stubEnv('HF_ENDPOINT', `${hub.url}/`);
  vi.stubEnv('NO_PROXY', '127.0.0.1');
  vi.stubEnv('SIGHTWORDS_MODELS', root);
  const log = vi.spyOn(console, 'log').mockReturnValue();
  const restoreCatalogue = useTinyModels();
  onTestFinished(() => {
    restoreCatalogue();
    vi.unstubAllEnvs();
    log.mockRestore();
    hub.stop();
  });
  return { hub, directory: join(root, ID) };
}

test('download fetches a model once, and a worker reads it from disk', async () => {
  const { hub, directory } = await useMockHub();
  await executeDownload(ID);
  await executeDownload(ID);
  // The publisher's file suffices to prepare it again.
  rmSync(join(directory, 'prepared.bin'));
  await executeDownload(ID);
  expect(hub.requests).toHaveLength(1);
  expect(console.log).toHaveBeenLastCalledWith(directory);
  expect(readdirSync(directory)).toEqual(['model.safetensors', 'prepared.bin']);

  const embed = async (readModel) => (await loadImageEncoder(readModel, ID)).embed([drawBlobs(1, 48)]);
  expect(await embed(createModelReader(createModelCache(diskModelStore).getPart))).toEqual(await embed(readTinyModel));
});

test('download replaces a damaged file', async () => {
  const { directory } = await useMockHub();
  await executeDownload(ID);
  for (const name of readdirSync(directory)) writeFileSync(join(directory, name), 'damaged');
  await executeDownload(ID);
  expect(readFileSync(join(directory, 'model.safetensors')).equals(WEIGHTS)).toBe(true);
  expect(await diskModelStore.get(ID)).toBeDefined();
});

test.each([
  ['truncated', WEIGHTS.subarray(0, -1)],
  ['an HTML page', HTML_PAGE],
])('a file that is %s is not kept', async (cause, body) => {
  const { hub, directory } = await useMockHub();
  hub.respondOnce((response) => response.end(body));
  await expect(executeDownload(ID)).rejects.toThrow(`model.safetensors is ${cause}`);
  expect(readdirSync(directory)).toEqual([]);
});
