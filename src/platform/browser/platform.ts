// The platform in a browser: the services run in workers, and projects are stored in IndexedDB.
import { memoize } from 'es-toolkit';
import type { PretrainedModelId } from '../../pretrained/catalogue.ts';
import { generateSampleFiles } from '../../sample/sample-files.ts';
import type { Engine } from '../../services/engine.ts';
import type { FileService } from '../../services/files.ts';
import { createProjectStorage } from '../../storage/project-storage.ts';
import type { Platform } from '../../workspace/platform.ts';
import { createClient } from '../calls.ts';
import { readHeader } from '../../dataset/images/header.ts';
import { withModelAccess } from './model-reader.ts';
import { createBrowserModels } from './models.ts';
import { getPoolSize } from '../workers/pool.ts';
import type { PoolWorkerService } from './pool.worker.ts';
import { createReadAhead } from './read-ahead.ts';
import { createRestartableStarter } from './restart-workers.ts';
import { createWorkerStarter } from './start-worker.ts';
import { createSupervisor, MAX_SAMPLE_WORKER_COUNT } from '../workers/supervisor.ts';
import workerUrl from './worker.ts?worker&url';

const DISPLAYABLE_FORMATS = new Set(['jpeg', 'png', 'bmp', 'webp', 'avif']);

export function createBrowserPlatform(): Platform {
  const poolSize = getPoolSize(navigator);
  const { models, getPart, trackCalls } = createBrowserModels();
  const { startWorker, restartWhenIdle } = createRestartableStarter(
    withModelAccess(createWorkerStarter(workerUrl), getPart),
  );
  const supervisor = createSupervisor(startWorker, poolSize);
  const callEngine = trackCalls(supervisor.callEngine);
  // Only Chromium gives a running worker to a new service worker. Elsewhere it could not load its chunks offline.
  if ('serviceWorker' in navigator && !navigator.userAgent.includes('Chrome/'))
    navigator.serviceWorker.addEventListener('controllerchange', restartWhenIdle);
  const engine = createClient<Engine>(callEngine);
  const sampleWorkers = createClient<PoolWorkerService>(supervisor.callSampleWorker);
  const previewWorker = createClient<PoolWorkerService>(supervisor.callPreviewWorker);

  // After a dataset's first run its features are cached, so the engine is unlikely to read it all again.
  const readDatasetIds = new Set<string>();
  const run: Engine['run'] = (request, options) => {
    const { id, records } = request.dataset;
    if (readDatasetIds.has(id)) return engine.run(request, options);
    readDatasetIds.add(id);
    const finished = new AbortController();
    const paths = [...new Set(records.flatMap(({ images }) => images))];
    const readImages = createReadAhead((batch) => options.readImages(batch), paths, finished.signal);
    return engine.run(request, { ...options, readImages }).finally(() => finished.abort());
  };

  return {
    engine: createClient<Engine>(callEngine, { run }),
    backgroundEngine: createClient<Engine>(trackCalls(supervisor.callBackgroundEngine)),
    files: createClient<FileService>(supervisor.callFiles),
    storage: createProjectStorage(() => localStorage),
    models: {
      ...models,
      estimateImagesPerSecond: memoize((id: PretrainedModelId) =>
        previewWorker.estimateImagesPerSecond({ id, poolSize }),
      ),
    },
    warmUp: () => supervisor.warmUp(),
    async createPreview(bytes, maxSide) {
      const { format, width, height, exif } = readHeader(new Uint8Array(bytes));
      const isDisplayable = DISPLAYABLE_FORMATS.has(format) && !exif && width * height <= (2 * maxSide) ** 2;
      if (isDisplayable) return new Blob([bytes], { type: `image/${format}` });
      return previewWorker.createPreview({ inputs: { bytes }, maxSide });
    },
    generateSample(settings, options) {
      // Two batches for each worker, so that it draws one while the other is transferred.
      const concurrency = 2 * Math.min(poolSize, MAX_SAMPLE_WORKER_COUNT);
      return generateSampleFiles(sampleWorkers.renderProductBatch, settings, { ...options, concurrency });
    },
  };
}
