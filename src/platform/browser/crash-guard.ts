// Detects that a tab ended abruptly while it used a pretrained model, as when the system ran out of memory.
// A tab writes a marker and holds a lock of the same name. A marker whose lock is free was left by a crash.
import { createRandomId } from '../../dataset/random-id.ts';
import type { PretrainedModelId } from '../../pretrained/catalogue.ts';
import type { Call } from '../calls.ts';

const getMarkerPrefix = (id: PretrainedModelId) => `sightwords-model-in-use ${id} `;

/** Where site data is blocked, every access throws. No model is stored there, so none is loaded unasked. */
export function createCrashGuard(getStorage: () => Storage) {
  const markers = new Map<PretrainedModelId, { isWritten: Promise<unknown>; remove: () => void }>();
  const crashMarkers = new Map<PretrainedModelId, Promise<string[]>>();
  let activeCallCount = 0;

  async function findCrashMarkers(id: PretrainedModelId): Promise<string[]> {
    const keys = Object.keys(getStorage()).filter((key) => key.startsWith(getMarkerPrefix(id)));
    if (keys.length === 0) return [];
    const { held = [] } = await navigator.locks.query();
    return keys.filter((key) => !held.some(({ name }) => name === key) && getStorage().getItem(key) !== null);
  }

  /** As of the first call, so that a model is not suspended in the middle of a session. */
  function getCrashMarkers(id: PretrainedModelId): Promise<string[]> {
    const keys = crashMarkers.get(id) ?? findCrashMarkers(id).catch(() => []);
    crashMarkers.set(id, keys);
    return keys;
  }

  function writeMarker(id: PretrainedModelId) {
    const key = getMarkerPrefix(id) + createRandomId();
    const [written, removed] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
    let state: 'pending' | 'written' | 'removed' = 'pending';
    async function holdLock(): Promise<void> {
      await navigator.locks.request(key, () => {
        if (state === 'removed') return undefined;
        getStorage().setItem(key, '');
        state = 'written';
        written.resolve();
        return removed.promise;
      });
    }
    holdLock().then(written.resolve, () => written.resolve());
    function remove(): void {
      if (state === 'written') getStorage().removeItem(key);
      state = 'removed';
      removed.resolve();
    }
    return { isWritten: written.promise, remove };
  }

  function removeMarkers(): void {
    for (const marker of markers.values()) marker.remove();
    markers.clear();
  }

  return {
    hasCrashed: async (id: PretrainedModelId) => (await getCrashMarkers(id)).length > 0,

    forgetCrash(id: PretrainedModelId): void {
      void getCrashMarkers(id).then((keys) => keys.forEach((key) => getStorage().removeItem(key)));
      crashMarkers.set(id, Promise.resolve([]));
    },

    /** Marks the model until no tracked call is in progress. */
    async markInUse(id: PretrainedModelId): Promise<void> {
      if (activeCallCount > 0 && !markers.has(id)) markers.set(id, writeMarker(id));
      await markers.get(id)?.isWritten;
    },

    /** Also for a tab that is closed or reloaded, which is no crash. */
    removeMarkers,

    trackCalls: (call: Call): Call => {
      return (...values) => {
        activeCallCount++;
        return call(...values).finally(() => --activeCallCount > 0 || removeMarkers());
      };
    },
  };
}
