// Prepared pretrained models. They are outside the engine's cache, which evicts large values.
import { PREPARED_FORMAT_VERSION, PRETRAINED_MODELS, type PretrainedModelId } from '../pretrained/catalogue.ts';
import type { ModelReader } from '../pretrained/encoder.ts';
import { writeWithEviction } from './cache-store.ts';
import { commitTransaction, connectDatabase, type StoredModel } from './database.ts';

export type { StoredModel };

/** A model is written whole or not at all. */
export interface ModelStore {
  get(id: PretrainedModelId): Promise<StoredModel | undefined>;
  put(id: PretrainedModelId, model: StoredModel): Promise<void>;
  remove(id: PretrainedModelId): Promise<void>;
}

/** Changes with the publisher's files and with the format of the parts. */
export function getModelVersion(id: PretrainedModelId): string {
  return `${PRETRAINED_MODELS[id].revision} ${PREPARED_FORMAT_VERSION}`;
}

export function createMemoryModelStore(): ModelStore {
  const models = new Map<PretrainedModelId, StoredModel>();
  return {
    get: (id) => Promise.resolve(models.get(id)),
    put: (id, model) => Promise.resolve(void models.set(id, model)),
    remove: (id) => Promise.resolve(void models.delete(id)),
  };
}

/** The store in the browser's database. */
export function openModelStore(): ModelStore {
  const { getDatabase } = connectDatabase();
  return {
    get: async (id) => (await getDatabase()).get('models', id),
    async put(id, model) {
      const database = await getDatabase();
      await writeWithEviction(database, () => {
        const transaction = database.transaction('models', 'readwrite');
        const write = async () => transaction.store.put(model, id);
        return commitTransaction(transaction, [write()]);
      });
    },
    remove: async (id) => (await getDatabase()).delete('models', id),
  };
}

export type ModelCache = ReturnType<typeof createModelCache>;

/** What a platform's workers read from: the models of `store`, and those that it could not write. */
export function createModelCache(store: ModelStore) {
  const models = new Map<PretrainedModelId, StoredModel & { readonly writeError?: unknown }>();

  /** Reads `store` again, which another tab may have changed. Where storage is unavailable, nothing is stored. */
  async function refresh(id: PretrainedModelId) {
    const stored = await store.get(id).catch(() => undefined);
    if (stored?.version === getModelVersion(id)) models.set(id, stored);
    else if (stored) await store.remove(id).catch(() => undefined);
    if (stored?.version !== getModelVersion(id) && !models.get(id)?.writeError) models.delete(id);
    return models.get(id);
  }

  return {
    refresh,

    /** If the write fails, `model` stays in memory with the `writeError`. */
    async put(id: PretrainedModelId, model: StoredModel): Promise<void> {
      try {
        await store.put(id, model);
        // The stored blob is on disk, so that of `model` can be collected.
        models.delete(id);
      } catch (writeError) {
        models.set(id, { ...model, writeError });
      }
    },

    async remove(id: PretrainedModelId): Promise<void> {
      if (!models.get(id)?.writeError) await store.remove(id);
      models.delete(id);
    },

    getPart: async (id: PretrainedModelId, partName: string): Promise<Blob> => {
      const { title } = PRETRAINED_MODELS[id];
      const model = models.get(id) ?? (await refresh(id));
      if (!model) throw new Error(`The pretrained model ${title} (${id}) is needed, but is not stored.`);
      const range = model.partRanges[partName];
      if (!range) throw new Error(`The stored pretrained model ${title} has no part ${partName}.`);
      return model.blob.slice(...range);
    },
  };
}

export function createModelReader(getPart: ModelCache['getPart']): ModelReader {
  return async (id, partName) => {
    const buffer = await (await getPart(id, partName)).arrayBuffer().catch((cause: unknown) => {
      const { title } = PRETRAINED_MODELS[id];
      throw new Error(`The stored copy of ${title} cannot be read. Remove it, and get it again.`, { cause });
    });
    return new Uint8Array(buffer);
  };
}
