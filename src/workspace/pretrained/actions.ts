// Getting and removing pretrained models. A failure both rejects and is left in the model's status.
import { sortBy } from 'es-toolkit';
import {
  getDownloadBytes,
  type ModelFile,
  PRETRAINED_MODEL_IDS,
  PRETRAINED_MODELS,
  type PretrainedModelId,
} from '../../pretrained/catalogue.ts';
import type { ModelSource } from '../../storage/model-download.ts';
import { INVALID_FILE_ERROR } from '../../storage/model-verification.ts';
import type { WorkspaceCore } from '../store.ts';
import { type TaskContext, trackWork } from '../tasks.ts';
import { findCandidates, findDamagedFile, readFileChunks } from './directory-source.ts';

type ModelCore = Pick<WorkspaceCore, 'platform' | 'pretrained'>;

/** Stops the download or the import of `id`. Also dismisses the last one's error. */
export function cancelModel({ pretrained }: ModelCore, id: PretrainedModelId): void {
  const status = pretrained.getStatus(id);
  if (status.state === 'loading') status.controller.abort();
  if (status.state === 'loading' || status.state === 'missing') pretrained.setStatus(id, { state: 'missing' });
}

/** Runs `work`, which stores the model, in place of any other for `id`. */
function trackLoading(core: ModelCore, id: PretrainedModelId, work: (context: TaskContext) => Promise<void>) {
  const { pretrained } = core;
  cancelModel(core, id);
  let status = pretrained.getStatus(id);
  return trackWork(
    async (context) => {
      await work(context);
      status = await pretrained.readStatus(id);
    },
    (task, error) => {
      if (!task) return pretrained.setStatus(id, error === undefined ? status : { state: 'missing', error });
      const progress = task.stages.at(-1) ?? { stage: 'Starting', done: 0, total: 0 };
      pretrained.setStatus(id, { state: 'loading', progress, controller: task.controller });
    },
  );
}

/** Streams the files of `source` through a worker, which verifies and quantises them, and stores the result. */
async function storeModel(
  { platform, pretrained }: ModelCore,
  { id, source, stage }: { id: PretrainedModelId; source: ModelSource; stage: string },
  { signal, onProgress }: TaskContext,
): Promise<void> {
  const { cache, crashGuard, changes } = platform.models;
  const iterators = new Map<string, AsyncIterator<Uint8Array>>();
  const total = getDownloadBytes(id);
  let done = 0;

  async function readChunk(fileName: string): Promise<Uint8Array | undefined> {
    signal.throwIfAborted();
    const file = PRETRAINED_MODELS[id].files.find(({ name }) => name === fileName)!;
    const iterator = iterators.get(fileName) ?? source(file)[Symbol.asyncIterator]();
    const { value: chunk } = (await iterators.set(fileName, iterator).get(fileName)!.next()) as { value?: Uint8Array };
    onProgress({ stage, done: (done += chunk?.length ?? 0), total });
    return chunk;
  }

  onProgress({ stage, done, total });
  try {
    const model = await platform.files.prepareModel({ id }, { signal, readChunk });
    signal.throwIfAborted();
    onProgress({ stage: 'Storing', done: 0, total: 0 });
    await cache.put(id, model);
    crashGuard?.forgetCrash(id);
    changes?.publish();
    // The write cannot be cancelled.
    if (signal.aborted) await pretrained.refreshStatus(id);
  } finally {
    for (const iterator of iterators.values()) void iterator.return?.();
  }
}

/** The only action that may make a request to another origin. Calling it is the user's consent. */
export function downloadModel(core: ModelCore, id: PretrainedModelId): Promise<void> {
  const { cache, findDownload, runExclusively = (_id, _options, work) => work() } = core.platform.models;
  return trackLoading(core, id, async (context) => {
    const download = await findDownload(id);
    await runExclusively(id, context, async () => {
      if (await cache.refresh(id)) return;
      context.signal.throwIfAborted();
      const lifetime = new AbortController();
      const source = download.open(AbortSignal.any([context.signal, lifetime.signal]));
      await storeModel(core, { id, source, stage: 'Downloading' }, context).finally(() => lifetime.abort());
    });
  });
}

/** Tries the files that have a pinned size, until their hashes match too. */
async function importModel(core: ModelCore, id: PretrainedModelId, files: readonly File[], context: TaskContext) {
  const { repository, files: modelFiles } = PRETRAINED_MODELS[id];
  function listFiles(modelFile: ModelFile): File[] {
    const candidates = findCandidates(files, modelFile);
    const file = candidates.at(0) ?? findDamagedFile(files, id, modelFile);
    if (!file) throw new Error(`The folder does not hold ${modelFile.name} of ${repository}.`);
    return [file, ...candidates.slice(1)];
  }
  const untriedFiles = new Map(modelFiles.map((modelFile) => [modelFile.name, listFiles(modelFile)]));
  let openFiles: File[] = [];
  const source: ModelSource = ({ name }) => readFileChunks((openFiles = untriedFiles.get(name)!)[0]);
  for (;;) {
    try {
      return await storeModel(core, { id, source, stage: 'Reading' }, context);
    } catch (error) {
      openFiles.shift();
      if ((error as Error).name !== INVALID_FILE_ERROR || openFiles.length === 0) throw error;
    }
  }
}

/** Stores every model that `files` hold, those of `requestedIds` first. Rejects if they hold none of those. */
export async function importModels(
  core: ModelCore,
  files: readonly File[],
  requestedIds: readonly PretrainedModelId[] = PRETRAINED_MODEL_IDS,
): Promise<void> {
  const { pretrained } = core;
  const absentIds = PRETRAINED_MODEL_IDS.filter((id) => !('bytes' in pretrained.getStatus(id)));
  const isComplete = (id: PretrainedModelId) =>
    PRETRAINED_MODELS[id].files.every((modelFile) => findCandidates(files, modelFile).length > 0);
  const foundIds = absentIds.filter(isComplete);
  const expectedIds = absentIds.filter((id) => requestedIds.includes(id));
  const hasExpected = foundIds.some((id) => expectedIds.includes(id));
  const isDamaged = (id: PretrainedModelId) =>
    PRETRAINED_MODELS[id].files.every((file) => findCandidates(files, file).at(0) ?? findDamagedFile(files, id, file));
  // A directory may be meant for one of several requested models, so the absence of another is no error.
  const ids = absentIds.filter(
    (id) => foundIds.includes(id) || (expectedIds.includes(id) && (!hasExpected || isDamaged(id))),
  );
  // One at a time, to bound the memory.
  let previous: Promise<unknown> = pretrained.initialised;
  const imports = sortBy(
    ids.map((id) => ({ id, isExpected: expectedIds.includes(id) })),
    [({ isExpected }) => Number(!isExpected)],
  ).map(({ id }) => {
    const turn = previous;
    const importing = trackLoading(core, id, async (context) => {
      await turn;
      if (!(await core.platform.models.cache.refresh(id))) await importModel(core, id, files, context);
    });
    previous = importing.catch(() => undefined);
    return importing;
  });
  await previous;
  await Promise.all(imports);
}

export async function removeModel({ platform, pretrained }: ModelCore, id: PretrainedModelId): Promise<void> {
  await platform.models.cache.remove(id);
  platform.models.crashGuard?.forgetCrash(id);
  pretrained.setStatus(id, { state: 'missing' });
  platform.models.changes?.publish();
}
