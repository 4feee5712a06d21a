// The status of each pretrained model. It belongs to no project, so it outlives them.
import { createStore } from 'zustand/vanilla';
import type { Progress, TaskOptions } from '../../pipeline/run.ts';
import { PRETRAINED_MODEL_IDS, PRETRAINED_MODELS, type PretrainedModelId } from '../../pretrained/catalogue.ts';
import { getErrorCause, type StorageErrorCause } from '../../storage/database.ts';
import type { ModelPlatform } from '../platform.ts';

export type ModelStatus =
  | { readonly state: 'unknown' }
  | { readonly state: 'missing'; readonly error?: string }
  | { readonly state: 'loading'; readonly progress: Progress; readonly controller: AbortController }
  | {
      /** `suspended`: it was in use when a tab crashed, so it is not loaded until the user asks. */
      readonly state: 'ready' | 'suspended';
      readonly bytes: number;
      /** Why it is in memory only. */
      readonly storageError?: StorageErrorCause;
    };

export interface ModelLibraryState {
  readonly statuses: Readonly<Record<PretrainedModelId, ModelStatus>>;
  /** For each task that is waiting, the models that it needs. */
  readonly awaitedIds: readonly (readonly PretrainedModelId[])[];
}

export type ModelLibrary = ReturnType<typeof createModelLibrary>;

export function formatModelTitles(ids: readonly PretrainedModelId[]): string {
  return new Intl.ListFormat('en-GB').format(ids.map((id) => PRETRAINED_MODELS[id].title));
}

export function createModelLibrary({ cache, crashGuard, changes, canPrompt }: ModelPlatform) {
  const store = createStore<ModelLibraryState>(() => ({
    statuses: { 'dinov2-small': { state: 'unknown' }, 'siglip-base': { state: 'unknown' } },
    awaitedIds: [],
  }));
  const getStatus = (id: PretrainedModelId) => store.getState().statuses[id];
  const isReady = (id: PretrainedModelId) => getStatus(id).state === 'ready';

  function setStatus(id: PretrainedModelId, status: ModelStatus): void {
    store.setState(({ statuses }) => ({ statuses: { ...statuses, [id]: status } }));
  }

  async function readStatus(id: PretrainedModelId): Promise<ModelStatus> {
    const [model, hasCrashed] = await Promise.all([cache.refresh(id), crashGuard?.hasCrashed(id)]);
    if (!model) return { state: 'missing' };
    const storageError = model.writeError ? getErrorCause(model.writeError) : undefined;
    return { state: hasCrashed ? 'suspended' : 'ready', bytes: model.blob.size, storageError };
  }

  async function refreshStatus(id: PretrainedModelId): Promise<void> {
    const previous = getStatus(id);
    const status = await readStatus(id);
    const isStillMissing = previous.state === 'missing' && status.state === 'missing';
    if (getStatus(id) === previous && previous.state !== 'loading' && !isStillMissing) setStatus(id, status);
  }

  const refreshStatuses = () => Promise.all(PRETRAINED_MODEL_IDS.map(refreshStatus));
  const initialised = refreshStatuses();
  changes?.subscribe(() => void refreshStatuses());

  /** Allows a suspended model to be loaded again. */
  function resumeModel(id: PretrainedModelId): void {
    const status = getStatus(id);
    if (status.state !== 'suspended') return;
    crashGuard?.forgetCrash(id);
    setStatus(id, { ...status, state: 'ready' });
  }

  function waitForChange(signal?: AbortSignal): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const onChange = () => resolve();
    const unsubscribe = store.subscribe(onChange);
    signal?.addEventListener('abort', onChange);
    return promise.finally(() => (unsubscribe(), signal?.removeEventListener('abort', onChange)));
  }

  /**
   * Resolves once all of `ids` are ready. A task that can be cancelled waits for the user to supply a missing one, and
   * any other rejects. With `isUserRequest`, suspended models are resumed.
   */
  async function requireModels(
    ids: readonly PretrainedModelId[],
    { signal, onProgress }: TaskOptions = {},
    { isUserRequest = false } = {},
  ): Promise<void> {
    if (ids.length === 0) return;
    await initialised;
    if (isUserRequest) ids.forEach(resumeModel);
    const listPendingIds = () => ids.filter((id) => !isReady(id));
    if (listPendingIds().length === 0) return;
    const awaited = [...ids];
    store.setState(({ awaitedIds }) => ({ awaitedIds: [...awaitedIds, awaited] }));
    onProgress?.({ stage: `Waiting for ${formatModelTitles(listPendingIds())}`, done: 0, total: 0 });
    try {
      while (listPendingIds().length > 0) {
        signal?.throwIfAborted();
        const id = listPendingIds().find((pendingId) => getStatus(pendingId).state !== 'loading');
        if (id && !(canPrompt && signal)) {
          const cause = getStatus(id).state === 'suspended' ? 'was in use when a tab crashed' : 'is not stored';
          throw new Error(`The pretrained model ${formatModelTitles([id])} (${id}) is needed, but ${cause}.`);
        }
        await waitForChange(signal);
      }
    } finally {
      store.setState(({ awaitedIds }) => ({ awaitedIds: awaitedIds.filter((other) => other !== awaited) }));
    }
  }

  return {
    store,
    /** Resolves once no status is `unknown`. */
    initialised,
    getStatus,
    setStatus,
    readStatus,
    refreshStatus,
    listReadyModels: () => PRETRAINED_MODEL_IDS.filter(isReady),
    resumeModel,
    requireModels,
  };
}
