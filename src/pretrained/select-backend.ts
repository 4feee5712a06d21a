import { dotFloats } from '../math/arrays.ts';
import type { RgbaImage } from '../vision/image.ts';
import type { PretrainedModelId } from './catalogue.ts';
import type { Backend, ModelReader } from './encoder.ts';
import { hasHardwareAdapter } from './gpu-adapter.ts';
import { openWeights, type Weights } from './weights.ts';

const MIN_SELF_TEST_COSINE = 0.99;
const TEST_IMAGE_SIZE = 64;

function drawTestImage(frequency: number): RgbaImage {
  const rgba = new Uint8Array(TEST_IMAGE_SIZE ** 2 * 4).map(
    (_, index) => 128 + 100 * Math.sin((index >> 2) * frequency + (index & 3)),
  );
  return { width: TEST_IMAGE_SIZE, height: TEST_IMAGE_SIZE, rgba, storedGrey: false };
}

/** Compares WebGPU with the CPU on the model's first block, which runs every shader and loads a twelfth of the weights. */
async function passesSelfTest(weights: Weights, id: PretrainedModelId): Promise<boolean> {
  const { createImageEncoder } = await import('./image-encoder.ts');
  const tensors = new Map([...weights.tensors].filter(([name]) => !/^block\.[1-9]/.test(name)));
  async function embedTestImages(backend: Backend) {
    const encoder = await createImageEncoder({ ...weights, tensors }, id, { backend });
    return encoder.embed([0.1, 0.37].map(drawTestImage)).finally(() => encoder.dispose());
  }
  const [actual, expected] = [await embedTestImages('webgpu'), await embedTestImages('wasm-int8')];
  return actual.every(
    ({ embedding }, index) => dotFloats(embedding, expected[index].embedding) >= MIN_SELF_TEST_COSINE,
  );
}

/** Selects WebGPU if there is a hardware adapter, the model has its floats, and a self-test agrees with the CPU. */
export async function selectBackend(readModel: ModelReader, id: PretrainedModelId): Promise<Backend> {
  if (!(await hasHardwareAdapter())) return 'wasm-int8';
  const weights = await openWeights(readModel, id, 'image');
  return weights.hasFloats && (await passesSelfTest(weights, id).catch(() => false)) ? 'webgpu' : 'wasm-int8';
}
