// Pretrained models in a browser: where they are downloaded from, and what the tabs share.
import { wrap } from 'comlink';
import { once } from 'es-toolkit';
import type { TaskOptions } from '../../pipeline/run.ts';
import { PRETRAINED_MODELS, type PretrainedModelId } from '../../pretrained/catalogue.ts';
import { fetchModelFile, getHostedFilePath, HUB_URL, type ModelSource } from '../../storage/model-download.ts';
import { createModelCache, type ModelCache, openModelStore } from '../../storage/model-store.ts';
import type { ModelDownload, ModelPlatform } from '../../workspace/platform.ts';
import { raceAbort } from '../calls.ts';
import { createCrashGuard } from './crash-guard.ts';
import downloadWorkerUrl from './download.worker.ts?worker&url';

const PROBE_TIMEOUT_MS = 5000;

function openHubSource(id: PretrainedModelId, signal: AbortSignal): ModelSource {
  const failure = new AbortController();
  const getWorker = once(() => {
    const worker = new Worker(downloadWorkerUrl, { type: 'module', name: id });
    signal.addEventListener('abort', () => worker.terminate());
    worker.addEventListener('error', (event) => {
      event.preventDefault();
      failure.abort(new Error('The app’s download script could not be loaded. Check the connection.'));
    });
    return wrap<() => Promise<Uint8Array | undefined>>(worker);
  });
  const readChunk = () => raceAbort([signal, failure.signal], () => getWorker()());
  // The worker sends the files in the order in which they are opened: the catalogue's.
  return async function* () {
    for (let chunk = await readChunk(); chunk; chunk = await readChunk()) yield chunk;
  };
}

/** Once the user has been told that the files are on this site, a failed probe must not send them to the hub. */
const hostedIds = new Set<PretrainedModelId>();

async function findDownload(id: PretrainedModelId): Promise<ModelDownload> {
  const { files } = PRETRAINED_MODELS[id];
  const getUrl = (file: (typeof files)[number]) => new URL(getHostedFilePath(id, file), document.baseURI).href;
  const options = { method: 'HEAD', cache: 'no-store', signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) } as const;
  const response = await fetch(getUrl(files.at(-1)!), options).catch(() => undefined);
  // Some hosts answer every unknown path with index.html.
  if (response?.ok && !response.headers.get('content-type')?.includes('text/html')) hostedIds.add(id);
  if (hostedIds.has(id)) return { open: (signal) => (file) => fetchModelFile(getUrl(file), signal) };
  return { host: new URL(HUB_URL).host, open: (signal) => openHubSource(id, signal) };
}

/** Where locks are withheld, so is storage, and each tab needs its own download. */
async function runExclusively(id: PretrainedModelId, { signal, onProgress }: TaskOptions, work: () => Promise<void>) {
  const lockName = `sightwords-model-download ${id}`;
  const locks = await navigator.locks?.query().catch(() => undefined);
  if (locks?.held?.some(({ name }) => name === lockName))
    onProgress?.({ stage: 'Waiting for another tab', done: 0, total: 0 });
  await (locks ? navigator.locks.request(lockName, { signal }, work) : work());
}

export function createBrowserModels() {
  const cache = createModelCache(openModelStore());
  const crashGuard = createCrashGuard(() => localStorage);
  addEventListener('pagehide', crashGuard.removeMarkers);
  const channel = new BroadcastChannel('sightwords-models');

  const getPart: ModelCache['getPart'] = async (id, partName) => {
    if (await crashGuard.hasCrashed(id))
      throw new Error(`${PRETRAINED_MODELS[id].title} was in use when a tab crashed. Press “Load it again” to use it.`);
    await crashGuard.markInUse(id);
    return cache.getPart(id, partName);
  };

  const models: ModelPlatform = {
    cache,
    canPrompt: true,
    findDownload,
    runExclusively,
    changes: {
      publish: () => channel.postMessage(null),
      subscribe: (listener) => channel.addEventListener('message', listener),
    },
    crashGuard,
  };
  return { models, getPart, trackCalls: crashGuard.trackCalls };
}
