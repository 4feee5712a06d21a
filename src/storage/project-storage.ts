// Reads and writes projects in the browser's database. When to write is decided in workspace/persistence/.
import { difference, once, sumBy, uniq } from 'es-toolkit';
import { estimateByteSize } from '../math/byte-size.ts';
import { deleteCacheEntries, writeWithEviction } from './cache-store.ts';
import {
  commitTransaction,
  connectDatabase,
  type Database,
  getKeyRange,
  type ProjectSummary,
  type StorageErrorCause,
} from './database.ts';
import {
  CURRENT_REVISION,
  DATASET_PREFIX,
  type Documents,
  RUN_PREFIX,
  selectDocuments,
  type StoredDataset,
} from './documents.ts';
import type { Pack } from './pack.ts';
import { copyPiece, fromPieces, toPieces } from './pieces.ts';
import { FORMAT_VERSION } from './project.ts';

export interface SavedProject extends ProjectSummary {
  /** Of its documents, images and cache entries together. */
  readonly bytes: number;
}

export interface ProjectContents {
  readonly documents: Documents;
  /** By dataset id. */
  readonly packs: ReadonlyMap<string, readonly Pack[]>;
}

export interface StoredProject extends ProjectContents {
  /** The format version in the database. `documents` are always of the current version. */
  readonly version: number;
  /** By dataset id. */
  readonly handles: ReadonlyMap<string, readonly FileSystemHandle[] | undefined>;
}

/** What a project holds that its failed writes did not store. */
export interface SaveFailure {
  readonly cause: StorageErrorCause;
  readonly projectName: string;
  /** Some state of the project is in the database. */
  readonly isListed: boolean;
  readonly isDatasetStored: boolean;
  /** Absent if there are none. */
  readonly areAnnotationsStored?: boolean;
  readonly areSettingsStored: boolean;
  readonly storedRunCount: number;
  readonly unstoredRunCount: number;
  readonly storedImageCount: number;
  readonly unstoredImageCount: number;
}

export type ProjectStorage = ReturnType<typeof createProjectStorage>;

/** Long enough for a page that is being reloaded to release its lock, on a busy machine too. */
const LOCK_TIMEOUT_MS = 4000;
const SAVE_FAILURE_PREFIX = 'sightwords-save-failure/';

/** `getFailureStore` returns `localStorage`, whose quota is separate from the database's. It may throw. */
export function createProjectStorage(getFailureStore: () => Pick<Storage, 'getItem' | 'setItem' | 'removeItem'>) {
  const connect = once(connectDatabase);
  const getDatabase = () => connect().getDatabase();
  /** By project id, the connection through which it was last known to be stored. */
  const connections = new Map<string, Database>();

  /** Writes are incremental, so after the site's data was cleared they would store half a project. */
  async function getProjectDatabase(projectId: string): Promise<Database> {
    const database = await getDatabase();
    if ((connections.get(projectId) ?? database) === database) return database;
    if (!(await database.getKey('projects', projectId)))
      throw new Error(`Project ${projectId} is no longer stored: the site's data was cleared.`);
    connections.set(projectId, database);
    return database;
  }

  /** All or nothing. Deletes each of `names` that is not in `documents`; without `names`, all that are not. */
  async function writeContents(
    projectId: string,
    { documents, packs }: ProjectContents,
    names: readonly string[] | undefined,
    summary?: ProjectSummary,
  ): Promise<void> {
    const database = await getProjectDatabase(projectId);
    await writeWithEviction(database, () => {
      const hasDocuments = documents.size > 0;
      // Images and documents lock separate stores unless both are written, so neither waits for the other.
      const transaction = database.transaction(
        [...(hasDocuments ? (['projects', 'documents'] as const) : []), ...(packs.size > 0 ? ['packs' as const] : [])],
        'readwrite',
      );
      async function putContents(): Promise<void> {
        for (const [datasetId, datasetPacks] of packs) {
          for (const pack of datasetPacks) {
            const value = { ...pack, project: projectId, bytes: pack.blob.size };
            await transaction.objectStore('packs').put(value, [projectId, datasetId, pack.paths[0]]);
          }
        }
        if (!hasDocuments) return;
        const [projectStore, store] = [transaction.objectStore('projects'), transaction.objectStore('documents')];
        if (!names) await store.delete(getKeyRange(projectId));
        for (const name of names ?? documents.keys()) {
          await store.delete(getKeyRange(projectId, name));
          for (const [index, view] of documents.has(name) ? toPieces(documents.get(name)).entries() : []) {
            const piece = copyPiece(view);
            await store.put({ project: projectId, piece, bytes: estimateByteSize(piece) }, [projectId, name, index]);
          }
        }
        await projectStore.put({ ...(summary ?? (await projectStore.get(projectId)))!, savedAt: Date.now() });
      }
      // A failed request aborts the transaction, but a value that cannot be cloned only throws.
      const putting = putContents().catch((error: Error) => {
        if (error.name === 'DataCloneError') transaction.abort();
        throw error;
      });
      return commitTransaction(transaction, [putting]);
    });
    connections.set(projectId, database);
  }

  return {
    /** Stays pending for as long as an older tab blocks the upgrade. */
    waitUntilOpen: async (): Promise<void> => void (await connect().opening),

    /** Resolves to the function that releases it. Without it, two tabs would overwrite each other's annotations. */
    lockProject(projectId: string): Promise<() => void> {
      return new Promise((resolve, reject) => {
        const signal = AbortSignal.timeout(LOCK_TIMEOUT_MS);
        const lockedMessage = 'This project is open in another tab. Carry on there, or close that tab and try again.';
        navigator.locks
          .request(`sightwords/${projectId}`, { signal }, () => new Promise<void>(resolve))
          .catch((error: Error) => reject(signal.aborted ? new Error(lockedMessage) : error));
      });
    },

    /** The most recently saved first. */
    async listProjects(): Promise<SavedProject[]> {
      const database = await getDatabase();
      const summaries = (await database.getAll('projects')).sort((a, b) => b.savedAt - a.savedAt);
      return Promise.all(
        summaries.map(async (summary) => ({
          ...(summary.version === 1 ? (await importMigration()).migrateSummary(summary) : summary),
          bytes: await measureProject(database, summary.id),
        })),
      );
    },

    /** Requires the project's lock. Resolves to `undefined` if it is not stored. */
    async loadProject(projectId: string): Promise<StoredProject | undefined> {
      const database = await getDatabase();
      const version = (await database.get('projects', projectId))?.version;
      if (version === undefined) return undefined;
      connections.set(projectId, database);
      if (version > FORMAT_VERSION) {
        throw new Error('A newer version of Sightwords saved it. Close every Sightwords tab and open the page again.');
      }
      const stored = new Map<string, unknown>();
      const range = getKeyRange(projectId);
      for (const [name, keys] of Map.groupBy(await database.getAllKeys('documents', range), (key) => key[1])) {
        const entries = await Promise.all(keys.map((key) => database.get('documents', key)));
        stored.set(name, fromPieces(entries.map((entry) => entry?.piece)));
      }
      const documents = version === 1 ? (await importMigration()).migrateDocuments(stored) : stored;

      const datasetIds = [...selectDocuments<StoredDataset>(documents, DATASET_PREFIX).values()].map(({ id }) => id);
      const packs = new Map<string, Pack[]>();
      for (const datasetId of uniq((await database.getAllKeys('packs', range)).map((key) => key[1]))) {
        const packRange = getKeyRange(projectId, datasetId);
        // The last run on a directory that a model was applied to may have been deleted.
        if (datasetIds.includes(datasetId)) packs.set(datasetId, await database.getAll('packs', packRange));
        else await database.delete('packs', packRange);
      }
      const handles = new Map<string, readonly FileSystemHandle[] | undefined>();
      for (const id of datasetIds)
        handles.set(id, await database.get('handles', [projectId, id]).catch(() => undefined));
      return { version, documents, packs, handles };
    },

    /** Makes `contents.documents` the stored ones, in one transaction. `names` limits it to those that changed. */
    writeProject(projectId: string, contents: ProjectContents, names?: readonly string[]): Promise<void> {
      const { documents } = contents;
      const dataset = documents.get(DATASET_PREFIX + (documents.get(CURRENT_REVISION) as string)) as StoredDataset;
      return writeContents(projectId, contents, names, {
        id: projectId,
        version: FORMAT_VERSION,
        name: dataset.name,
        imageCount: dataset.images.length,
        runCount: selectDocuments(documents, RUN_PREFIX).size,
        savedAt: Date.now(),
      });
    },

    /** Adds `documents` to a stored project. Its summary and format version stay as they are. */
    writeState: (projectId: string, documents: Documents): Promise<void> =>
      writeContents(projectId, { documents, packs: new Map() }, [...documents.keys()]),

    /** Resolves to the stored pack, whose blob is on disk. */
    async writePack(projectId: string, datasetId: string, pack: Pack): Promise<Pack | undefined> {
      await writeContents(projectId, { documents: new Map(), packs: new Map([[datasetId, [pack]]]) }, []);
      return (await getDatabase()).get('packs', [projectId, datasetId, pack.paths[0]]);
    },

    writeHandles: async (projectId: string, datasetId: string, handles: readonly FileSystemHandle[]) =>
      (await getProjectDatabase(projectId)).put('handles', handles, [projectId, datasetId]),

    /** Requires the project's lock. */
    async deleteProject(projectId: string): Promise<void> {
      const database = await getDatabase();
      const storeNames = ['documents', 'packs', 'handles'] as const;
      const transaction = database.transaction(['projects', ...storeNames], 'readwrite');
      await commitTransaction(transaction, [
        transaction.objectStore('projects').delete(projectId),
        ...storeNames.map((name) => transaction.objectStore(name).delete(getKeyRange(projectId))),
      ]);
      // This also removes the cache of any project that was never stored.
      const cachedIds = uniq((await database.getAllKeys('cacheUses')).map((key) => key[0]));
      const orphanIds = difference(cachedIds, await database.getAllKeys('projects'));
      await deleteCacheEntries(
        database,
        orphanIds.map((id) => getKeyRange(id)),
      );
    },

    readSaveFailure(projectId: string): SaveFailure | undefined {
      try {
        return (
          (JSON.parse(getFailureStore().getItem(SAVE_FAILURE_PREFIX + projectId)!) as SaveFailure | null) ?? undefined
        );
      } catch {
        return undefined;
      }
    },

    writeSaveFailure(projectId: string, failure: SaveFailure | undefined): void {
      try {
        if (failure) getFailureStore().setItem(SAVE_FAILURE_PREFIX + projectId, JSON.stringify(failure));
        else getFailureStore().removeItem(SAVE_FAILURE_PREFIX + projectId);
      } catch {
        // Site data is blocked, so no project will be reopened.
      }
    },
  };
}

const importMigration = () => import('./migrations/version-1.ts');

async function measureProject(database: Database, projectId: string): Promise<number> {
  let bytes = sumBy(await database.getAll('cacheUses', getKeyRange(projectId)), (use) => use.bytes);
  for (const storeName of ['documents', 'packs'] as const) {
    let cursor = await database.transaction(storeName).store.index('sizes').openKeyCursor(getKeyRange(projectId));
    for (; cursor; cursor = await cursor.continue()) bytes += cursor.key[1];
  }
  return bytes;
}
