// Simulates a browser profile in Node: one database and `localStorage`, shared by workspaces that stand for tabs.
import 'fake-indexeddb/auto';
import { IDBFactory } from 'fake-indexeddb';
import { onTestFinished, vi } from 'vitest';
import { openCacheStore } from '../storage/cache-store.ts';
import { createProjectStorage, type ProjectStorage } from '../storage/project-storage.ts';
import type { Platform } from '../workspace/platform.ts';
import { createWorkspace } from '../workspace/workspace.ts';
import { createTestPlatform } from './platform.ts';

const localEntries = new Map<string, string>();

/** Starts from an empty profile. Call it before each test. */
export function resetBrowserProfile(): void {
  localEntries.clear();
  vi.restoreAllMocks();
  vi.stubGlobal('indexedDB', new IDBFactory());
}

/** `kill` ends the tab as a crash does: its locks are released, and it writes nothing more. */
export function openTab(overrides: Partial<Platform> = {}) {
  const storage = createProjectStorage(() => ({
    getItem: (key) => localEntries.get(key) ?? null,
    setItem: (key, value) => void localEntries.set(key, value),
    removeItem: (key) => void localEntries.delete(key),
  }));
  const locks: Promise<() => void>[] = [];
  const lockProject = storage.lockProject.bind(storage);
  storage.lockProject = (id) => (locks.push(lockProject(id)), locks.at(-1)!);
  const platform = { ...createTestPlatform({ storage, cacheStore: openCacheStore(1e8) }), ...overrides };
  const workspace = createWorkspace(platform);

  async function kill(): Promise<void> {
    for (const name of Object.keys(storage) as (keyof ProjectStorage)[]) {
      Object.assign(storage, { [name]: () => new Promise(() => undefined) });
    }
    workspace.closeProject();
    for (const lock of await Promise.allSettled(locks)) if (lock.status === 'fulfilled') lock.value();
  }
  onTestFinished(kill);
  return { ...workspace, platform, storage, kill, getStatus: workspace.persistence.store.getState };
}

/** Makes the writes of projects that `isRejected` selects fail as they do when the quota is full. */
export function fillQuota(isRejected: (storeName: string, documentName: string) => boolean) {
  const put = Reflect.get(IDBObjectStore.prototype, 'put');
  return vi.spyOn(IDBObjectStore.prototype, 'put').mockImplementation(function (this: IDBObjectStore, value, key) {
    const name = (key as string[] | undefined)?.[1] ?? '';
    if (this.name.startsWith('cache') || !isRejected(this.name, name)) return put.call(this, value, key);
    this.transaction.abort();
    throw new DOMException('Full', 'QuotaExceededError');
  });
}
