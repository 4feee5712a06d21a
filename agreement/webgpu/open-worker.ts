// Starts worker.ts in Chromium, with WebGPU on its software adapter.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { fileURLToPath } from 'node:url';
import { chromium } from '@playwright/test';
import { build, type Rolldown } from 'vite';
import { findChromium, OFFLINE_FLAGS } from '../../e2e/support/find-chromium.ts';
import type { PretrainedModelId } from '../../src/pretrained/catalogue.ts';
import type { ModelReader } from '../../src/pretrained/encoder.ts';
import type { RgbaImage } from '../../src/vision/image.ts';
import type { WorkerScope } from './worker.ts';

export const SOFTWARE_GPU_LAUNCH_OPTIONS = {
  executablePath: findChromium(),
  args: [...OFFLINE_FLAGS, '--enable-unsafe-webgpu', '--use-webgpu-adapter=swiftshader'],
};

async function buildWorker(): Promise<string> {
  const entry = fileURLToPath(new URL('worker.ts', import.meta.url));
  const [{ output }] = (await build({
    configFile: false,
    logLevel: 'silent',
    build: {
      write: false,
      minify: false,
      lib: { entry, formats: ['es'] },
      rolldownOptions: { output: { codeSplitting: false } },
    },
  })) as Rolldown.RolldownOutput[];
  return output[0].code;
}

let workerScript: Promise<string> | undefined;

export async function openGpuWorker(readModel: ModelReader) {
  const script = await (workerScript ??= buildWorker());
  const server = createServer((request, response) => {
    const [, directory, id, partName] = (request.url ?? '').split('/');
    if (directory === 'models')
      void readModel(id as PretrainedModelId, partName).then(
        (bytes) => response.end(bytes),
        () => response.destroy(),
      );
    else if (directory === 'worker.js') response.writeHead(200, { 'content-type': 'text/javascript' }).end(script);
    else
      response
        .writeHead(200, { 'content-type': 'text/html' })
        .end('<script>self.worker = new Worker("worker.js", { type: "module" })</script>');
  }).unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const browser = await chromium.launch(SOFTWARE_GPU_LAUNCH_OPTIONS);
  const page = await browser.newPage();
  const [worker] = await Promise.all([
    page.waitForEvent('worker'),
    page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`),
  ]);
  return {
    worker,
    embedOnGpu: (...request: [id: PretrainedModelId, images: readonly RgbaImage[], inputSize?: number]) =>
      worker.evaluate((parameters) => (globalThis as WorkerScope).service.embedOnGpu(...parameters), request),
    selectBackend: (id: PretrainedModelId) =>
      worker.evaluate((modelId) => (globalThis as WorkerScope).service.selectBackend(modelId), id),
    close: async () => {
      await browser.close();
      server.close();
    },
  };
}
