// The engine's access to the pretrained models: their backends, and the encoders that answer queries on its own thread.
import { LRUCache } from 'lru-cache';
import type { PretrainedModelId } from '../pretrained/catalogue.ts';
import type { Backend, ImageEncoder, ModelReader, TextEncoder } from '../pretrained/encoder.ts';
import { type PretrainedSettings, TEXT_MODEL_ID } from './presets/pretrained.ts';

export const CPU_BACKEND: Backend = 'wasm-int8';

/** The reader of a platform that stores no models. */
export const readMissingModel: ModelReader = (modelId) =>
  Promise.reject(new Error(`The pretrained model ${modelId} is not available.`));

/** Loading takes about a second, and an encoder holds up to 200 MB. */
const ENCODER_IDLE_TIMEOUT_MS = 600_000;

/** Holds one encoder until another is requested or it is idle. A failed load is tried again. */
function createEncoderCache<Encoder extends { dispose(): void }>() {
  const encoders = new LRUCache<string, Promise<Encoder>>({
    ...{ max: 1, ttl: ENCODER_IDLE_TIMEOUT_MS, ttlAutopurge: true, updateAgeOnGet: true },
    dispose: (encoder) => void encoder.then((loaded) => loaded.dispose()).catch(() => undefined),
  });
  return (key: string, load: () => Promise<Encoder>): Promise<Encoder> => {
    const encoder = encoders.get(key) ?? load();
    encoders.set(key, encoder);
    encoder.catch(() => encoders.peek(key) === encoder && encoders.delete(key));
    return encoder;
  };
}

export async function loadEncoder(readModel: ModelReader, settings: PretrainedSettings, backend: Backend) {
  const { loadImageEncoder } = await import('../pretrained/image-encoder.ts');
  const inputSize = 'inputSize' in settings ? settings.inputSize : undefined;
  return loadImageEncoder(readModel, settings.kind, { backend, inputSize });
}

export type Encoders = ReturnType<typeof createEncoders>;

export function createEncoders(readModel: ModelReader) {
  const backends = new Map<PretrainedModelId, Backend>();
  const [getImageEncoder, getTextEncoder] = [createEncoderCache<ImageEncoder>(), createEncoderCache<TextEncoder>()];
  return {
    readModel,
    /** The backend on which the pool embeds images. It changes only through `fallBackToCpu`. */
    async selectBackend(modelId: PretrainedModelId): Promise<Backend> {
      if (!backends.has(modelId)) {
        const { selectBackend } = await import('../pretrained/select-backend.ts');
        const backend = await selectBackend(readModel, modelId);
        if (!backends.has(modelId)) backends.set(modelId, backend);
      }
      return backends.get(modelId) ?? CPU_BACKEND;
    },
    /** The result of the latest `selectBackend`. */
    getBackend: (modelId: PretrainedModelId) => backends.get(modelId) ?? CPU_BACKEND,
    fallBackToCpu: (modelId: PretrainedModelId) => void backends.set(modelId, CPU_BACKEND),

    getImageEncoder: (settings: PretrainedSettings) =>
      getImageEncoder(JSON.stringify(settings), () => loadEncoder(readModel, settings, CPU_BACKEND)),
    getTextEncoder: () =>
      getTextEncoder(TEXT_MODEL_ID, async () => {
        const { loadTextEncoder } = await import('../pretrained/text-encoder.ts');
        return loadTextEncoder(readModel, TEXT_MODEL_ID);
      }),
  };
}
