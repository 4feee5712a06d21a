// A pretrained model has its own pass over the images, so that an embedding does not depend on a recipe's `maxSide`.
import { PRETRAINED_MODELS } from '../../pretrained/catalogue.ts';
import { type Backend, DEVICE_LOST_ERROR } from '../../pretrained/encoder.ts';
import type { PipelineContext } from '../context.ts';
import { CPU_BACKEND } from '../encoders.ts';
import { listPretrainedModels, type PretrainedSettings } from '../presets/pretrained.ts';
import type { Model, PretrainedModelUse } from '../run.ts';
import { type ImagePass, openImagePass } from './image-pass.ts';

/** Images are decoded at this size, and the encoder resizes them to its own. */
const EMBEDDING_MAX_SIDE = 640;

/** Half of 2 GB. Workers share no memory, so each holds a copy of the weights, and its own decoded images. */
const MAX_INFERENCE_BYTES = 1000e6;
const DECODING_BYTES = 75e6;
const GPU_LIMITS = { maxWorkerCount: 2, maxBatchSize: 32 };
/** An image takes up to a third of a second, so larger batches would leave workers idle at the end. */
const MAX_CPU_BATCH_SIZE = 2;
/** Cancelling loses the embeddings that are not saved. */
const SAVE_INTERVAL = 64;

export function getPassLimits({ kind }: Pick<PretrainedSettings, 'kind'>, backend: Backend) {
  if (backend === 'webgpu') return GPU_LIMITS;
  const maxWorkerCount = Math.floor(MAX_INFERENCE_BYTES / (PRETRAINED_MODELS[kind].imageEncoderBytes + DECODING_BYTES));
  return { maxWorkerCount, maxBatchSize: MAX_CPU_BATCH_SIZE };
}

/** Embeds those of `paths` that are not cached. If the GPU fails, it embeds all of them on the CPU. */
export async function embedImages(
  context: PipelineContext,
  settings: PretrainedSettings,
  paths: readonly string[],
): Promise<ImagePass> {
  const { cache, clock, encoders } = context;
  const backend = await encoders.selectBackend(settings.kind);
  const pass = await openImagePass(context, [{ settings, state: backend }], EMBEDDING_MAX_SIDE);
  const pendingPaths = pass.listPendingPaths(paths);
  if (pendingPaths.length === 0) return pass;
  const advance = clock.begin(`Embedding images with ${PRETRAINED_MODELS[settings.kind].title}`, pendingPaths.length);
  try {
    let embeddedCount = 0;
    for await (const _ of pass.stream(pendingPaths, getPassLimits(settings, backend))) {
      advance(1);
      if (++embeddedCount % SAVE_INTERVAL === 0) cache.flush();
    }
    return pass;
  } catch (error) {
    if (backend === CPU_BACKEND || !String(error).includes(DEVICE_LOST_ERROR)) throw error;
    encoders.fallBackToCpu(settings.kind);
    return embedImages(context, settings, paths);
  }
}

/** What a run of `model` records, once its images are embedded. */
export function describePretrainedModels(
  { encoders }: PipelineContext,
  { extractors }: Pick<Model, 'extractors'>,
): { pretrainedModels?: PretrainedModelUse[] } {
  const pretrainedModels = listPretrainedModels({ features: extractors.map(({ settings }) => settings) }).map((id) => ({
    id,
    revision: PRETRAINED_MODELS[id].revision,
    backend: encoders.getBackend(id),
  }));
  return pretrainedModels.length > 0 ? { pretrainedModels } : {};
}
