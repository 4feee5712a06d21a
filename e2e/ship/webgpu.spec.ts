// The WebGPU backend, on the software adapter of Chromium. `npm run agreement -- webgpu` covers the real weights.
import { openGpuWorker, SOFTWARE_GPU_LAUNCH_OPTIONS } from '../../agreement/webgpu/open-worker.ts';
import { PRETRAINED_MODEL_IDS } from '../../src/pretrained/catalogue.ts';
import {
  computeMinCosine,
  drawReferenceImages,
  MIN_FLOAT_COSINE,
  readRecordedOutputs,
  RECORDED_COUNT,
} from '../../src/testing/pretrained-inputs.ts';
import { readTinyModel } from '../../src/testing/tiny-model.ts';
import { downloadResults, getButton } from '../support/app.ts';
import { chooseDirectory, writeProducts } from '../support/directories.ts';
import { chooseTinyModels, test } from '../support/pretrained.ts';
import { expect } from '../support/test.ts';

test.use({ launchOptions: SOFTWARE_GPU_LAUNCH_OPTIONS });

const recorded = readRecordedOutputs();
const images = drawReferenceImages().slice(0, RECORDED_COUNT);

function mockHardwareAdapter() {
  Object.defineProperty(GPUAdapter.prototype, 'info', { get: () => ({ vendor: 'mock' }), configurable: true });
}

/** Destroys a worker's device after its first readback, so the self-test passes. */
function loseDeviceOnReadback() {
  if (globalThis.isLossMocked) return;
  globalThis.isLossMocked = true;
  const { createBuffer } = GPUDevice.prototype;
  let readbackCount = 0;
  GPUDevice.prototype.createBuffer = function (descriptor) {
    if (descriptor.usage & GPUBufferUsage.MAP_READ && ++readbackCount > 1) {
      console.log('Destroying the device');
      this.destroy();
    }
    return createBuffer.call(this, descriptor);
  };
}

test('the tiny models agree with the Transformers library, and other tensors stay on the CPU', async () => {
  const gpu = await openGpuWorker(readTinyModel);
  for (const id of PRETRAINED_MODEL_IDS) {
    expect(computeMinCosine(await gpu.embedOnGpu(id, images), recorded.tiny.images[id])).toBeGreaterThan(
      MIN_FLOAT_COSINE,
    );
  }
  const product = await gpu.worker.evaluate(() => {
    const matrix = { rows: 1, cols: 1, data: Float32Array.of(3) };
    return globalThis.service.multiplyMatrices(matrix, matrix).data[0];
  });
  expect(product).toBe(9);
  await gpu.close();
});

test('WebGPU is selected only on a hardware adapter that computes correctly', async () => {
  const gpu = await openGpuWorker(readTinyModel);
  expect(await gpu.selectBackend('siglip-base')).toBe('wasm-int8');
  await gpu.worker.evaluate(mockHardwareAdapter);
  expect(await gpu.selectBackend('siglip-base')).toBe('webgpu');
  await gpu.worker.evaluate(() => (GPUComputePassEncoder.prototype.dispatchWorkgroups = () => {}));
  expect(await gpu.selectBackend('dinov2-small')).toBe('wasm-int8');
  await gpu.close();
});

for (const { name, mocks, backend } of [
  { name: 'a software adapter', mocks: [], backend: 'wasm-int8' },
  { name: 'a hardware adapter', mocks: [mockHardwareAdapter], backend: 'webgpu' },
  { name: 'a device that is lost', mocks: [mockHardwareAdapter, loseDeviceOnReadback], backend: 'wasm-int8' },
]) {
  test(`with ${name}, a run completes on ${backend}`, async ({ page, context }) => {
    const messages = [];
    context.on('console', (message) => messages.push(message.text()));
    await context.route('**/assets/*.js', async (route) => {
      const response = await route.fetch();
      await route.fulfill({
        response,
        body: mocks.map((mock) => `(${mock.toString()})();`).join('') + (await response.text()),
      });
    });
    await page.goto('./?recipe=similar&pretrained=dinov2-small');
    await chooseDirectory(page, writeProducts({ count: 14 }).directory);
    await chooseTinyModels(page, 'dinov2-small');
    await getButton(page, 'Run').click();
    const { pretrainedModels, neighbours } = await downloadResults(page);
    expect(pretrainedModels).toMatchObject([{ id: 'dinov2-small', backend }]);
    expect(Object.keys(neighbours)).toHaveLength(14);
    expect(messages.includes('Destroying the device')).toBe(mocks.includes(loseDeviceOnReadback));
  });
}
