// The platform without workers: every service runs in the calling thread. The caller starts the kernels and tfjs.
import { mapValues } from 'es-toolkit';
import type { CacheStore } from '../pipeline/cache.ts';
import { generateSampleFiles, renderProductBatch } from '../sample/sample-files.ts';
import { createEngine } from '../services/engine.ts';
import { createFileService } from '../services/files.ts';
import { createPoolService } from '../services/pool.ts';
import { createMemoryModelStore, createModelReader, type ModelStore } from '../storage/model-store.ts';
import type { ProjectStorage } from '../storage/project-storage.ts';
import type { Platform } from '../workspace/platform.ts';
import { createClient, invokeMethod, raceAbort } from './calls.ts';
import { createModelPlatform } from './models.ts';

export interface InlinePlatformOptions {
  readonly decodeImage: Parameters<typeof createPoolService>[0];
  /** The number of workers that the engine divides its work for. */
  readonly poolSize?: number;
  readonly cacheStore?: CacheStore;
  readonly storage?: ProjectStorage;
  /** The default is empty, and in memory. */
  readonly modelStore?: ModelStore;
  /** Where `downloadModel` gets the publishers' files. Without it, nothing can be downloaded. */
  readonly hubUrl?: string;
  /** The default needs `OffscreenCanvas`. */
  readonly renderProducts?: typeof renderProductBatch;
}

/** Behaves as a terminated worker does: an aborted call rejects at once, and its callbacks are not called again. */
function makeAbortable<Service extends object>(service: Service): Service {
  return createClient((method, request, options = {}) => {
    const guardedOptions = mapValues(options, (option, name) => {
      if (typeof option !== 'function') return option;
      return (...values: unknown[]) => {
        options.signal?.throwIfAborted();
        return invokeMethod(options, name, ...values);
      };
    });
    return raceAbort([options.signal], () => invokeMethod(service, method, request, guardedOptions));
  });
}

export function createInlinePlatform(options: InlinePlatformOptions): Platform {
  const { decodeImage, poolSize = 1, cacheStore, storage, renderProducts = renderProductBatch } = options;
  const models = createModelPlatform(options.modelStore ?? createMemoryModelStore(), options.hubUrl);
  const readModel = createModelReader(models.cache.getPart);
  const pool = { ...createPoolService(decodeImage, undefined, readModel), size: poolSize };
  return {
    engine: makeAbortable(createEngine({ pool, cacheStore, readModel })),
    backgroundEngine: makeAbortable(createEngine({ pool, cacheStore, readModel })),
    files: makeAbortable(createFileService()),
    storage,
    models,
    warmUp: () => undefined,
    createPreview: (bytes) => Promise.resolve(new Blob([bytes])),
    generateSample: (settings, taskOptions) => generateSampleFiles(renderProducts, settings, taskOptions),
  };
}
