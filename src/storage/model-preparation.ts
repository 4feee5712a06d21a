// From a publisher's files to the one value that a `ModelStore` holds.
import type { TaskOptions } from '../pipeline/run.ts';
import type { ModelFile, PretrainedModelId } from '../pretrained/catalogue.ts';
import { hasHardwareAdapter } from '../pretrained/gpu-adapter.ts';
import { prepareModel } from '../pretrained/prepare-model.ts';
import { getModelVersion, type StoredModel } from './model-store.ts';
import { verifyModelFile } from './model-verification.ts';

interface PreparationOptions extends TaskOptions {
  /** Returns the next chunk of the file, or undefined at its end. */
  readonly readChunk: (fileName: string) => Promise<Uint8Array | undefined>;
}

/** Resolves only if every file has its pinned size and hash. */
export async function prepareVerifiedModel(
  { id }: { readonly id: PretrainedModelId },
  { readChunk }: PreparationOptions,
): Promise<StoredModel> {
  async function* readChunks({ name }: ModelFile): AsyncGenerator<Uint8Array> {
    for (let chunk = await readChunk(name); chunk; chunk = await readChunk(name)) yield chunk;
  }
  let openChunks: AsyncGenerator<Uint8Array> | undefined;
  function openFile(file: ModelFile): AsyncIterable<Uint8Array> {
    const chunks = (openChunks = verifyModelFile(file, readChunks(file)));
    // It has no `return`, so a reader that gives up leaves the verification unfinished, not ended.
    return { [Symbol.asyncIterator]: () => ({ next: () => chunks.next() }) };
  }

  const blobs: Blob[] = [];
  const partRanges: Record<string, [number, number]> = {};
  let offset = 0;
  try {
    for await (const { name, bytes } of prepareModel(id, openFile, { includeFloats: await hasHardwareAdapter() })) {
      partRanges[name] = [offset, (offset += bytes.length)];
      blobs.push(new Blob([bytes]));
    }
  } finally {
    // A wrong file may fail to parse before it fails to verify. The error of the verification names the cause.
    while (openChunks && !(await openChunks.next()).done);
  }
  return { version: getModelVersion(id), blob: new Blob(blobs), partRanges };
}
