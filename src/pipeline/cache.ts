// Intermediate results, cached under a hash of everything that they depend on.
import { sumBy } from 'es-toolkit';
import { LRUCache } from 'lru-cache';
import { estimateByteSize } from '../math/byte-size.ts';

/** Increment it when a result changes for the same inputs, so that stored results are not used again. */
const CACHE_VERSION = 3;
const MAX_SPARE_BYTES = 128e6;
/** Saving takes time from the workers, so it waits for the end of a call that is shorter than this. */
const SAVE_DELAY_MS = 12_000;
/** A table is stored in append-only segments, because a write for each image is too slow. */
const SEGMENT_SIZE = 256;

/** Persists the cache across a reload. It never rejects: what it cannot store is computed again. */
export interface CacheStore {
  get(projectId: string, key: string): Promise<unknown>;
  getAll(projectId: string, keyPrefix: string): Promise<unknown[]>;
  put(projectId: string, key: string, value: unknown): Promise<void>;
}

export type HashContent = (bytes: ArrayBuffer | Uint8Array) => string;

/** One value for each image. */
export interface CacheTable<Value> {
  get(key: string): Value | undefined;
  set(key: string, value: Value): void;
}

/** One call's access to the cache. A value that is not `isPersistent` is quick to compute, and stays in memory only. */
export interface PipelineCache {
  readonly hashContent: HashContent;
  /** `inputs` are plain data, and may contain typed arrays. */
  computeKey(...inputs: unknown[]): string;
  get<Value extends object>(key: string, isPersistent?: boolean): Promise<Value | undefined>;
  put(key: string, value: object, isPersistent?: boolean): void;
  getOrCompute<Value extends object>(
    key: string,
    compute: () => Value | Promise<Value>,
    isPersistent?: boolean,
  ): Promise<Value>;
  openTable<Value>(key: string): Promise<CacheTable<Value>>;
  /** Queues the tables' incomplete segments for saving. */
  flush(): void;
  /** Starts saving. What a run used stays in memory until a run ends that displaces it. */
  close(isRun: boolean): void;
}

/** Memory holds all that the latest run used, and up to `MAX_SPARE_BYTES` from other calls. */
export function createCache(store?: CacheStore) {
  const spareValues = new LRUCache<string, object>({
    maxSize: MAX_SPARE_BYTES,
    sizeCalculation: (value) => estimateByteSize(value) + 1,
  });
  let latestRunValues = new Map<string, object>();
  let latestRunProjectId: string | undefined;
  // A query about one job's run may arrive while the next job of the call is still training.
  const openCallValues = new Set<Map<string, object>>();

  /** A small run, such as the retraining of another job, must not cost a large run its vectors. */
  function displacesLatestRun(projectId: string, values: ReadonlyMap<string, object>): boolean {
    const exceedsSpareBytes = (entries: [string, object][]) =>
      sumBy(entries, ([, value]) => estimateByteSize(value)) > MAX_SPARE_BYTES;
    return (
      projectId !== latestRunProjectId ||
      !exceedsSpareBytes([...latestRunValues]) ||
      exceedsSpareBytes([...values].filter(([key]) => !latestRunValues.has(key)))
    );
  }

  function open(projectId: string, hashContent: HashContent): PipelineCache {
    const usedValues = new Map<string, object>();
    openCallValues.add(usedValues);
    const segments = new Map<string, [string, unknown][]>();
    const unsavedValues = new Map<string, object>();
    let isSaveDeferred = true;
    let saveTimer: ReturnType<typeof setTimeout> | undefined;

    function startSaving(): void {
      isSaveDeferred = false;
      for (const [key, value] of unsavedValues) void store?.put(projectId, key, value);
      unsavedValues.clear();
    }

    function save(key: string, value: object): void {
      if (!store) return;
      saveTimer ??= setTimeout(startSaving, SAVE_DELAY_MS);
      unsavedValues.set(key, value);
      if (!isSaveDeferred) startSaving();
    }

    function saveSegment(segment: [string, unknown][], tableKey: string): void {
      segments.delete(tableKey);
      save(`${tableKey}/${cache.computeKey(segment.map(([key]) => key))}`, segment);
    }

    const replaceTypedArray = (_: string, value: unknown) =>
      ArrayBuffer.isView(value) ? hashContent(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)) : value;

    const cache: PipelineCache = {
      hashContent,
      computeKey: (...inputs) =>
        hashContent(new TextEncoder().encode(JSON.stringify([CACHE_VERSION, projectId, inputs], replaceTypedArray))),

      async get<Value extends object>(key: string, isPersistent = true) {
        const value =
          [usedValues, latestRunValues, ...openCallValues].find((values) => values.has(key))?.get(key) ??
          spareValues.get(key) ??
          (isPersistent ? await store?.get(projectId, key) : undefined);
        if (value) usedValues.set(key, value);
        return value as Value | undefined;
      },

      put(key, value, isPersistent = true) {
        usedValues.set(key, value);
        if (isPersistent) save(key, value);
      },

      async getOrCompute<Value extends object>(
        key: string,
        compute: () => Value | Promise<Value>,
        isPersistent = true,
      ) {
        const cachedValue = await cache.get<Value>(key, isPersistent);
        if (cachedValue) return cachedValue;
        const value = await compute();
        cache.put(key, value, isPersistent);
        return value;
      },

      async openTable<Value>(tableKey: string): Promise<CacheTable<Value>> {
        const loadEntries = async () =>
          new Map((await store?.getAll(projectId, `${tableKey}/`))?.flat() as [string, Value][] | undefined);
        const entries = await cache.getOrCompute(tableKey, loadEntries, false);
        return {
          get: (key) => entries.get(key),
          set(key, value) {
            if (entries.get(key) === value) return;
            entries.set(key, value);
            const segment = segments.get(tableKey) ?? [];
            segments.set(tableKey, segment);
            if (segment.push([key, value]) === SEGMENT_SIZE) saveSegment(segment, tableKey);
          },
        };
      },

      flush: () => segments.forEach(saveSegment),

      close(isRun) {
        cache.flush();
        clearTimeout(saveTimer);
        openCallValues.delete(usedValues);
        // In a later task, so that the call's response goes out first.
        setTimeout(startSaving);
        const isLatestRun = isRun && displacesLatestRun(projectId, usedValues);
        const releasedValues = isLatestRun ? latestRunValues : usedValues;
        if (isLatestRun) [latestRunValues, latestRunProjectId] = [usedValues, projectId];
        // Deleted first, so that a table that has grown is measured again.
        for (const key of usedValues.keys()) spareValues.delete(key);
        for (const [key, value] of releasedValues) if (!latestRunValues.has(key)) spareValues.set(key, value);
      },
    };
    return cache;
  }

  return { open };
}

/** A cache that shares nothing and stores nothing: its values are freed with it. */
export function createTemporaryCache(hashContent: HashContent): PipelineCache {
  return createCache().open('', hashContent);
}
