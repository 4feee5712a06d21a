// The engine's cache on disk, from which an interrupted run resumes. It can be recomputed, so errors count as misses.
import { once, sumBy } from 'es-toolkit';
import { estimateByteSize } from '../math/byte-size.ts';
import type { CacheStore } from '../pipeline/cache.ts';
import { type CacheKey, commitTransaction, connectDatabase, type Database, getErrorCause } from './database.ts';

const MAX_CACHE_BYTES = 2 ** 31;
/** The rest of the quota is for data that cannot be recomputed. */
const QUOTA_FRACTION = 0.25;
/** An eviction reads the whole list of entries, so it frees enough to last a while. */
const RETAINED_FRACTION = 0.8;

/** Evicts the least recently used entries once all projects' entries together exceed `maxBytes`. */
export function openCacheStore(maxBytes?: number): CacheStore {
  // Opening takes a tenth of a second, so it starts before the first run.
  const { getDatabase } = connectDatabase();

  const measureUsage = once(async (database: Database) => ({
    capacity:
      maxBytes ?? Math.min(MAX_CACHE_BYTES, QUOTA_FRACTION * ((await navigator.storage.estimate()).quota ?? Infinity)),
    usedBytes: sumBy(await database.getAll('cacheUses'), ({ bytes }) => bytes),
  }));

  async function readEntries(firstKey: CacheKey, lastKey: CacheKey): Promise<unknown[]> {
    const database = await getDatabase();
    const range = IDBKeyRange.bound(firstKey, lastKey);
    const values = await database.getAll('cache', range);
    if (values.length > 0) recordUses(database, range).catch(() => undefined);
    return values;
  }

  async function writeEntry(key: CacheKey, value: unknown): Promise<void> {
    const database = await getDatabase();
    const usage = await measureUsage(database);
    const bytes = estimateByteSize(value);
    if (bytes > usage.capacity * (1 - RETAINED_FRACTION)) return;
    if (usage.usedBytes + bytes > usage.capacity) {
      usage.usedBytes = await trimCache(database, usage.capacity * RETAINED_FRACTION);
    }
    usage.usedBytes += bytes;
    const transaction = database.transaction(['cache', 'cacheUses'], 'readwrite', { durability: 'relaxed' });
    await commitTransaction(transaction, [
      transaction.objectStore('cache').put(value, key),
      transaction.objectStore('cacheUses').put({ key, bytes, usedAt: Date.now() }),
    ]);
  }

  return {
    get: async (projectId, key) => (await readEntries([projectId, key], [projectId, key]).catch(() => []))[0],
    getAll: (projectId, prefix) => readEntries([projectId, prefix], [projectId, `${prefix}\uffff`]).catch(() => []),
    put: (projectId, key, value) => writeEntry([projectId, key], value).catch(() => undefined),
  };
}

async function recordUses(database: Database, range: IDBKeyRange): Promise<void> {
  const transaction = database.transaction('cacheUses', 'readwrite', { durability: 'relaxed' });
  const uses = await transaction.store.getAll(range);
  await commitTransaction(
    transaction,
    uses.map((use) => transaction.store.put({ ...use, usedAt: Date.now() })),
  );
}

/** Retains the most recently used entries that fit in `maxBytes`, and returns their size. */
async function trimCache(database: Database, maxBytes: number): Promise<number> {
  const uses = (await database.getAll('cacheUses')).sort((a, b) => a.usedAt - b.usedAt);
  let usedBytes = sumBy(uses, ({ bytes }) => bytes);
  const evictedKeys: CacheKey[] = [];
  for (const { key, bytes } of uses) {
    if (usedBytes <= maxBytes) break;
    evictedKeys.push(key);
    usedBytes -= bytes;
  }
  await deleteCacheEntries(database, evictedKeys);
  return usedBytes;
}

export async function deleteCacheEntries(database: Database, keys: readonly (CacheKey | IDBKeyRange)[]): Promise<void> {
  const transaction = database.transaction(['cache', 'cacheUses'], 'readwrite');
  const stores = [transaction.objectStore('cache'), transaction.objectStore('cacheUses')];
  await commitTransaction(
    transaction,
    keys.flatMap((key) => stores.map((store) => store.delete(key))),
  );
}

/** Calls `write`. On `QuotaExceededError`, evicts the whole cache and retries once. */
export async function writeWithEviction(database: Database, write: () => Promise<void>): Promise<void> {
  try {
    await write();
  } catch (error) {
    if (getErrorCause(error) !== 'quota') throw error;
    await trimCache(database, 0);
    await write();
  }
}
