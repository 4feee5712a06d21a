// Pretrained models on disk. Each has a directory with the publisher's files, which the served page reads, and one
// prepared file, which the workers read.
import { appendFileSync, createReadStream, existsSync, mkdirSync, openAsBlob, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { ModelFile, PretrainedModelId } from '../../pretrained/catalogue.ts';
import type { ModelSource } from '../../storage/model-download.ts';
import type { ModelStore, StoredModel } from '../../storage/model-store.ts';
import { createPendingFile } from './pending-file.ts';

/** It holds the length of a JSON header as a little-endian uint32, the header, and the parts. */
const PREPARED_FILE_NAME = 'prepared.bin';
const LENGTH_BYTES = 4;
const READ_CHUNK_BYTES = 2 ** 22;

export function getModelDirectory(id: PretrainedModelId): string {
  const { SIGHTWORDS_MODELS, XDG_CACHE_HOME } = process.env;
  return resolve(SIGHTWORDS_MODELS || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'sightwords/models'), id);
}

/** Yields `chunks` as it writes them. The file at `path` appears once the last has been consumed. */
async function* saveChunks(path: string, chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  mkdirSync(dirname(path), { recursive: true });
  const file = createPendingFile(path);
  try {
    writeFileSync(file.path, '');
    for await (const chunk of chunks) {
      appendFileSync(file.path, chunk);
      yield chunk;
    }
    file.commit();
  } finally {
    file.dispose();
  }
}

async function consumeChunks(chunks: AsyncIterable<Uint8Array>): Promise<void> {
  for await (const _ of chunks);
}

const getPreparedPath = (id: PretrainedModelId) => join(getModelDirectory(id), PREPARED_FILE_NAME);

export const diskModelStore: ModelStore = {
  async get(id) {
    if (!existsSync(getPreparedPath(id))) return undefined;
    const file = await openAsBlob(getPreparedPath(id));
    const start = LENGTH_BYTES + new DataView(await file.slice(0, LENGTH_BYTES).arrayBuffer()).getUint32(0, true);
    const header = JSON.parse(await file.slice(LENGTH_BYTES, start).text()) as Omit<StoredModel, 'blob'>;
    const isComplete = Object.values(header.partRanges).every((range) => range && start + range[1] <= file.size);
    return isComplete ? { ...header, blob: file.slice(start) } : undefined;
  },
  put(id, { blob, ...fields }) {
    const header = new Blob([JSON.stringify(fields)]);
    return consumeChunks(
      saveChunks(getPreparedPath(id), new Blob([Uint32Array.of(header.size), header, blob]).stream()),
    );
  },
  remove: (id) => Promise.resolve(rmSync(getPreparedPath(id), { force: true })),
};

/** Reads each file from the model's directory. One that is absent or damaged comes from `download`, and is kept. */
export function withDiskCopies(id: PretrainedModelId, download: ModelSource): ModelSource {
  return async function* (file: ModelFile) {
    const { verifyModelFile } = await import('../../storage/model-verification.ts');
    const path = join(getModelDirectory(id), file.name);
    const readChunks = () => createReadStream(path, { highWaterMark: READ_CHUNK_BYTES });
    const isIntact =
      existsSync(path) &&
      (await consumeChunks(verifyModelFile(file, readChunks())).then(
        () => true,
        () => false,
      ));
    yield* isIntact ? readChunks() : saveChunks(path, verifyModelFile(file, download(file)));
  };
}
