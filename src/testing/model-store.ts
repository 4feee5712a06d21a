// The tiny models as a platform stores them.
import { PRETRAINED_MODEL_IDS, type PretrainedModelId } from '../pretrained/catalogue.ts';
import { prepareVerifiedModel } from '../storage/model-preparation.ts';
import { createMemoryModelStore, type ModelStore } from '../storage/model-store.ts';
import { getTinyModelFiles, useTinyModels } from './tiny-model.ts';

/** For `createTestPlatform({ modelStore })`. It leaves the catalogue pinned to the tiny models' files. */
export async function createTinyModelStore(
  ids: readonly PretrainedModelId[] = PRETRAINED_MODEL_IDS,
): Promise<ModelStore> {
  useTinyModels();
  const store = createMemoryModelStore();
  for (const id of ids) {
    const unreadChunks = new Map(Object.entries(getTinyModelFiles(id)).map(([name, bytes]) => [name, [bytes]]));
    const readChunk = (fileName: string) => Promise.resolve(unreadChunks.get(fileName)?.pop());
    await store.put(id, await prepareVerifiedModel({ id }, { readChunk }));
  }
  return store;
}
