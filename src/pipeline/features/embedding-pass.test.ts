import { expect, test } from 'vitest';
import { range } from '../../math/arrays.ts';
import { DEVICE_LOST_ERROR } from '../../pretrained/encoder.ts';
import { drawBlobs, toPng } from '../../testing/images.ts';
import { createTestContext, createTestOptions } from '../../testing/inline-engine.ts';
import { describePretrainedModels, embedImages } from './embedding-pass.ts';

const SETTINGS = { kind: 'siglip-base' };
const PATHS = range(40).map(String);

/** A context that starts on WebGPU. Its pool returns [1] as a GPU row and [0] as a CPU row, or rejects with `message`. */
async function createFailingContext(message) {
  const context = await createTestContext(createTestOptions((path) => toPng(drawBlobs(Number(path), 8))));
  const requests = [];
  let backend = 'webgpu';
  function extract(request) {
    const [[hash, { state }]] = Object.entries(request.extractors);
    if (requests.push(request) > 2 && state === 'webgpu') return Promise.reject(new Error(message));
    return Promise.resolve(
      request.inputs.map(() => ({ rows: { [hash]: Float32Array.of(Number(state === 'webgpu')) } })),
    );
  }
  const encoders = {
    selectBackend: () => Promise.resolve(backend),
    getBackend: () => backend,
    fallBackToCpu: () => (backend = 'wasm-int8'),
  };
  return { context: { ...context, encoders, pool: { size: 12, extract } }, requests };
}

test('after a lost device, every image is embedded on the CPU, by few workers', async () => {
  const { context, requests } = await createFailingContext(`${DEVICE_LOST_ERROR}: out of memory`);
  const extractor = { settings: SETTINGS, state: undefined };
  const getRow = (await embedImages(context, SETTINGS, PATHS)).createRowGetter(extractor);
  expect(PATHS.map((path) => getRow(path)[0])).toEqual(PATHS.map(() => 0));
  expect(describePretrainedModels(context, { extractors: [extractor] }).pretrainedModels[0].backend).toBe('wasm-int8');
  for (const { maxWorkerCount } of requests) expect(maxWorkerCount).toBeLessThan(context.pool.size / 2);
});

test('any other error ends the pass', async () => {
  const { context } = await createFailingContext('The model has no part "positions".');
  await expect(embedImages(context, SETTINGS, PATHS)).rejects.toThrow('no part');
});
