// The platform in Node: the engine and the pool run in worker threads, and projects exist in memory only.
import { availableParallelism, totalmem } from 'node:os';
import type { Engine } from '../../services/engine.ts';
import { createFileService } from '../../services/files.ts';
import { HUB_URL } from '../../storage/model-download.ts';
import type { ModelPlatform, Platform } from '../../workspace/platform.ts';
import { getPoolSize } from '../workers/pool.ts';
import { createSupervisor } from '../workers/supervisor.ts';
import { createClient } from '../calls.ts';
import { createModelPlatform } from '../models.ts';
import { diskModelStore, withDiskCopies } from './model-directory.ts';
import { startWorker } from './start-worker.ts';

function getDefaultPoolSize(): number {
  // In a container, the limit of its control group is what counts.
  const memoryBytes = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return getPoolSize({ hardwareConcurrency: availableParallelism(), deviceMemory: memoryBytes / 2 ** 30 });
}

const rejectCanvasCall = (feature: string) =>
  Promise.reject(new Error(`${feature} needs a browser's canvas, which Node does not have.`));

function createNodeModels(): ModelPlatform {
  const models = createModelPlatform(diskModelStore, process.env.HF_ENDPOINT || HUB_URL);
  return {
    ...models,
    async findDownload(id) {
      const download = await models.findDownload(id);
      return { ...download, open: (signal) => withDiskCopies(id, download.open(signal)) };
    },
  };
}

export function createNodePlatform(poolSize = getDefaultPoolSize()): Platform {
  const supervisor = createSupervisor(startWorker, poolSize);
  return {
    engine: createClient<Engine>(supervisor.callEngine),
    backgroundEngine: createClient<Engine>(supervisor.callBackgroundEngine),
    // Node cannot send a blob that is backed by a file to another thread.
    files: createFileService(),
    models: createNodeModels(),
    // If it fails, so does the next call, which reports the cause.
    warmUp: () => void supervisor.callEngine('warmUp').catch(() => undefined),
    createPreview: () => rejectCanvasCall('A preview'),
    generateSample: () => rejectCanvasCall('The drawn sample'),
  };
}
