import type { PretrainedModelId } from '../../pretrained/catalogue.ts';
import { renderProductBatch } from '../../sample/sample-files.ts';
import { createPoolService } from '../../services/pool.ts';
import { decodeImage } from './decode/decode-image.ts';
import { createModelConnection } from './model-reader.ts';
import { startBestKernels } from './start-math.ts';
import { serveService } from './worker-scope.ts';

const { readModel, connectModels } = createModelConnection();

const service = {
  ...createPoolService(decodeImage, undefined, readModel),
  connectModels,
  estimateImagesPerSecond: async (request: { id: PretrainedModelId; poolSize: number }) =>
    (await import('./inference-speed.ts')).estimateImagesPerSecond(request),
  renderProductBatch,
  connectEngine({ inputs: { port } }: { inputs: { port: MessagePort } }): void {
    serveService(() => startedService, { port, transfersResults: true });
  },
  /** Turns an image that a page cannot show, or not cheaply, into a small JPEG. */
  async createPreview({ inputs: { bytes }, maxSide }: { inputs: { bytes: ArrayBuffer }; maxSide: number }) {
    const { width, height, rgba } = await decodeImage(bytes, maxSide);
    // The colours are composited over white already.
    const opaque = new Uint8ClampedArray(rgba);
    for (let offset = 3; offset < opaque.length; offset += 4) opaque[offset] = 255;
    const canvas = new OffscreenCanvas(width, height);
    canvas.getContext('2d')?.putImageData(new ImageData(opaque, width), 0, 0);
    return canvas.convertToBlob({ type: 'image/jpeg', quality: 0.9 });
  },
};
export type PoolWorkerService = typeof service;

const startedService = startBestKernels().then(() => service);
serveService(() => startedService, { transfersResults: true });
