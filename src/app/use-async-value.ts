// A value that is computed while a component shows it.
import { LRUCache } from 'lru-cache';
import { use, useEffect, useEffectEvent, useMemo, useState } from 'react';
import { getObjectId } from '../math/identity.ts';
import type { Progress, TaskOptions } from '../pipeline/run.ts';
import { getErrorMessage } from '../workspace/tasks.ts';
import { MountedProject } from './store.ts';

export interface AsyncValue<Value> {
  readonly value?: Value;
  /** `value`, or while that is pending, the value of an earlier key. */
  readonly latestValue?: Value;
  readonly error?: string;
  readonly progress?: Progress;
  readonly retry: () => void;
}

interface Options {
  /** Keeps the request, so that it outlives the component. */
  readonly isCached?: boolean;
  /** Waits for earlier queued requests, and is dropped if the key changes meanwhile, so that no work piles up. */
  readonly isQueued?: boolean;
}

interface CacheEntry {
  readonly promise: Promise<unknown>;
  value?: unknown;
  /** That of the component that shows the value now. */
  onProgress?: TaskOptions['onProgress'];
}

const MAX_CACHED_VALUES = 60;

const cachesByProject = new WeakMap<object, LRUCache<string, CacheEntry>>();
let queue: Promise<unknown> = Promise.resolve();

function getCache(project: object): LRUCache<string, CacheEntry> {
  const cache = cachesByProject.get(project) ?? new LRUCache({ max: MAX_CACHED_VALUES });
  cachesByProject.set(project, cache);
  return cache;
}

/** Calls `compute` whenever `keyParts` change, objects among them by identity. Without a key it computes nothing. */
export function useAsyncValue<Value>(
  keyParts: readonly unknown[] | undefined,
  compute: (options: TaskOptions) => Promise<Value>,
  { isCached = false, isQueued = false }: Options = {},
): AsyncValue<Value> {
  const key = keyParts && JSON.stringify(keyParts.map((part) => (part instanceof Object ? [getObjectId(part)] : part)));
  const cache = getCache(use(MountedProject)!);
  const cachedValue = useMemo(() => (key ? (cache.get(key)?.value as Value | undefined) : undefined), [cache, key]);
  const [attempt, setAttempt] = useState(0);
  const [state, setState] = useState<Omit<AsyncValue<Value>, 'retry'> & { key?: string }>({});

  const startRequest = useEffectEvent((requestKey: string) => {
    const entry: CacheEntry = cache.get(requestKey) ?? {
      promise: compute({ onProgress: (progress) => queueMicrotask(() => entry.onProgress?.(progress)) }),
    };
    if (isCached) cache.set(requestKey, entry);
    entry.promise.then(
      (value) => (entry.value = value),
      () => cache.delete(requestKey),
    );
    return entry;
  });

  useEffect(() => {
    if (!key || cachedValue !== undefined) return undefined;
    let isCurrent = true;
    function publishState(update: typeof state) {
      if (isCurrent) setState(({ latestValue }) => ({ ...update, key, latestValue: update.value ?? latestValue }));
    }
    const request = async () => {
      if (!isCurrent) return;
      try {
        const entry = startRequest(key);
        entry.onProgress = (progress) => entry.value ?? publishState({ progress });
        publishState({ value: (await entry.promise) as Value });
      } catch (error) {
        publishState({ error: getErrorMessage(error) });
      }
    };
    if (isQueued) queue = queue.then(request);
    else void request();
    return () => void (isCurrent = false);
  }, [key, cachedValue, attempt, isQueued]);

  function retry() {
    setState({});
    setAttempt(attempt + 1);
  }
  const { value = cachedValue, error, progress } = state.key === key ? state : {};
  return { value, latestValue: value ?? state.latestValue, error, progress, retry };
}
