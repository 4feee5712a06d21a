// Runs the image encoders in a browser's worker, on the models that its server holds.
import { multiplyMatrices, startTensors } from '../../src/math/tensors.ts';
import tensorsUrl from '@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-simd.wasm?url';
import type { PretrainedModelId } from '../../src/pretrained/catalogue.ts';
import type { ModelReader } from '../../src/pretrained/encoder.ts';
import { loadImageEncoder } from '../../src/pretrained/image-encoder.ts';
import { selectBackend } from '../../src/pretrained/select-backend.ts';
import type { RgbaImage } from '../../src/vision/image.ts';

const readModel: ModelReader = async (id, partName) => (await fetch(`/models/${id}/${partName}`)).bytes();
const started = startTensors(tensorsUrl);

const service = {
  async embedOnGpu(id: PretrainedModelId, images: readonly RgbaImage[], inputSize?: number): Promise<number[][]> {
    await started;
    const encoder = await loadImageEncoder(readModel, id, { backend: 'webgpu', inputSize });
    const outputs = await encoder.embed(images).finally(() => encoder.dispose());
    return outputs.map(({ embedding }) => [...embedding]);
  },
  selectBackend: (id: PretrainedModelId) => started.then(() => selectBackend(readModel, id)),
  multiplyMatrices,
};

export type WorkerScope = typeof globalThis & { service: typeof service };
Object.assign(globalThis, { service });
