// Prepares pretrained models in memory, for tests and benchmarks.
import { createReadStream, existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { PRETRAINED_MODELS, type PretrainedModelId } from '../pretrained/catalogue.ts';
import type { ModelReader } from '../pretrained/encoder.ts';
import { prepareModel } from '../pretrained/prepare-model.ts';

type PrepareOptions = Parameters<typeof prepareModel>[2];

/** Holds the publishers' files, as `<id>/<file name>`. */
export const MODELS_DIRECTORY =
  process.env.SIGHTWORDS_MODELS ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'sightwords-models');

/** Prepares each model when it is first read. */
export function createModelReader(
  openFile: (id: PretrainedModelId, fileName: string) => AsyncIterable<Uint8Array>,
  options?: PrepareOptions,
): ModelReader {
  const partsById: Partial<Record<PretrainedModelId, Promise<Map<string, Uint8Array>>>> = {};
  async function collectParts(id: PretrainedModelId) {
    const parts = await Array.fromAsync(prepareModel(id, ({ name }) => openFile(id, name), options));
    return new Map(parts.map(({ name, bytes }) => [name, bytes]));
  }
  return async (id, partName) => {
    const bytes = (await (partsById[id] ??= collectParts(id))).get(partName);
    if (!bytes) throw new Error(`The pretrained model ${id} has no part ${partName}.`);
    return bytes;
  };
}

/** If a file of the real model is missing, logs a warning and returns false. */
export function hasRealModel(id: PretrainedModelId): boolean {
  const isPresent = PRETRAINED_MODELS[id].files.every(({ name }) => existsSync(join(MODELS_DIRECTORY, id, name)));
  if (!isPresent)
    console.warn(
      `Model ${id} not found in ${MODELS_DIRECTORY}: run "npm run models". Skipping the tests that need it.`,
    );
  return isPresent;
}

export function createRealModelReader(options?: PrepareOptions): ModelReader {
  return createModelReader(
    (id, name) => createReadStream(join(MODELS_DIRECTORY, id, name), { highWaterMark: 2 ** 20 }),
    options,
  );
}
