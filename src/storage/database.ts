// The browser's database. Each kind of data has its own store, so that an annotation never queues behind images.
import { type DBSchema, type IDBPDatabase, openDB } from 'idb';
import type { Pack } from './pack.ts';

export interface ProjectSummary {
  readonly id: string;
  /** The format version of its documents. */
  readonly version: number;
  readonly name: string;
  readonly imageCount: number;
  readonly runCount: number;
  /** In milliseconds since 1970. */
  readonly savedAt: number;
}

/** The `sizes` index gives a project's size without loading any of it. */
interface SizedStore<Value> {
  key: [projectId: string, name: string, part: number | string];
  value: Value & { project: string; bytes: number };
  indexes: { sizes: [projectId: string, bytes: number] };
}

/** A pretrained model, as `prepareModel` emitted it. */
export interface StoredModel {
  readonly version: string;
  /** All the parts, end to end. */
  readonly blob: Blob;
  /** By part name, its byte offsets in `blob`. */
  readonly partRanges: Readonly<Record<string, readonly [start: number, end: number] | undefined>>;
}

export type CacheKey = [projectId: string, key: string];

interface Schema extends DBSchema {
  projects: { key: string; value: ProjectSummary };
  documents: SizedStore<{ piece: unknown }>;
  /** A key's `name` is the dataset id, and its `part` is the pack's first path. */
  packs: SizedStore<Pack>;
  handles: { key: [projectId: string, datasetId: string]; value: readonly FileSystemHandle[] };
  cache: { key: CacheKey; value: unknown };
  /** Separate from `cache`, so that recording a use does not rewrite the value. */
  cacheUses: { key: CacheKey; value: { key: CacheKey; bytes: number; usedAt: number } };
  /** By pretrained model id. */
  models: { key: string; value: StoredModel };
}

export type Database = IDBPDatabase<Schema>;

/** Why a write failed. */
export type StorageErrorCause = 'quota' | 'upgrade-blocked' | 'unavailable';

const DATABASE_VERSION = 2;
/** Only the first waiting connection gets a `blocked` event. Those queued behind it get none. */
const OPEN_TIMEOUT_MS = 3000;

class UpgradeBlockedError extends Error {
  override message = 'A tab with an older version of Sightwords is still open. Close it, and try again.';
}

/**
 * The browser closes a connection when its storage process fails or the site's data is cleared. `getDatabase` then
 * opens another, so a caller that gets a different connection must check that its data is still there.
 * While an older tab blocks the upgrade, `getDatabase` rejects and `opening` stays pending.
 */
export function connectDatabase(): { opening: Promise<Database>; getDatabase: () => Promise<Database> } {
  const firstAttempt = Promise.withResolvers<Database>();
  const reportBlocked = () => firstAttempt.reject(new UpgradeBlockedError());
  const timeout = setTimeout(reportBlocked, OPEN_TIMEOUT_MS);
  let isClosed = false;
  let reconnection: ReturnType<typeof connectDatabase> | undefined;

  async function openDatabase(): Promise<Database> {
    if (globalThis.isSecureContext === false) throw new Error('Locks between tabs are unavailable over plain HTTP.');
    return openDB<Schema>('sightwords', DATABASE_VERSION, {
      blocked: reportBlocked,
      terminated: () => (isClosed = true),
      // It writes no values, so it needs no quota. Version 1 projects are migrated when they are loaded.
      upgrade(database, oldVersion, _newVersion, transaction) {
        clearTimeout(timeout);
        if (oldVersion === 0) {
          database.createObjectStore('projects', { keyPath: 'id' });
          database.createObjectStore('documents').createIndex('sizes', ['project', 'bytes']);
          database.createObjectStore('packs').createIndex('sizes', ['project', 'bytes']);
        } else {
          transaction.objectStore('records' as 'documents').name = 'documents';
          for (const name of ['stages', 'stageUses']) database.deleteObjectStore(name as 'cache');
        }
        database.createObjectStore('handles');
        database.createObjectStore('models');
        database.createObjectStore('cache');
        database.createObjectStore('cacheUses', { keyPath: 'key' });
      },
    });
  }

  const opening = openDatabase().finally(() => clearTimeout(timeout));
  opening.then(firstAttempt.resolve, firstAttempt.reject);
  firstAttempt.promise.catch(() => undefined);

  function getDatabase(): Promise<Database> {
    // Once both have settled, the first one wins.
    if (!isClosed) return Promise.race([opening, firstAttempt.promise]);
    if (!reconnection) {
      reconnection = connectDatabase();
      // The storage process may still be restarting, so the next call tries again.
      reconnection.opening.catch(() => (reconnection = undefined));
    }
    return reconnection.getDatabase();
  }
  return { opening, getDatabase };
}

/** The range of all keys that start with `prefix`. An array sorts after any string or number. */
export function getKeyRange(...prefix: string[]): IDBKeyRange {
  return IDBKeyRange.bound(prefix, [...prefix, []]);
}

export function getErrorCause(error: unknown): StorageErrorCause {
  if (error instanceof UpgradeBlockedError) return 'upgrade-blocked';
  return error instanceof DOMException && error.name === 'QuotaExceededError' ? 'quota' : 'unavailable';
}

/** Awaits `transaction`. Throws the original error, such as `QuotaExceededError`, rather than a resulting abort. */
export async function commitTransaction(
  transaction: { done: Promise<void> },
  requests: Promise<unknown>[],
): Promise<void> {
  const outcomes = await Promise.allSettled([transaction.done, ...requests]);
  const errors = outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? [outcome.reason as Error] : []));
  if (errors.length > 0) throw errors.find(({ name }) => name !== 'AbortError') ?? errors[0];
}
