// A pool worker's methods. Descriptors are encoded where they are computed, so they never accumulate.
import pMap from 'p-map';
import { InvalidImageError } from '../dataset/file-kinds.ts';
import { findNearestWords } from '../learn/clustering/nearest-word.ts';
import { computeResiduals } from '../learn/novelty-residuals.ts';
import { findIndices, splitIntoChunks, takeElements } from '../math/arrays.ts';
import { detachBuffer, releaseBuffer } from '../math/buffer-pool.ts';
import { sumPackedByteProducts } from '../math/byte-products.ts';
import type { ExtractInput, ExtractOutput, ExtractRequest, PoolService } from '../pipeline/context.ts';
import { readMissingModel } from '../pipeline/encoders.ts';
import { type Transformer, transformInBatches } from '../pipeline/extractors/extractor.ts';
import { getDescriptorKey } from '../pipeline/extractors/local.ts';
import { describeImage, type ExtractorRegistry, EXTRACTORS, getExtractor } from '../pipeline/extractors/registry.ts';
import type { ModelReader } from '../pretrained/encoder.ts';
import { releaseForegroundMask } from '../vision/appearance/foreground-mask.ts';
import type { RgbaImage } from '../vision/image.ts';

/** The browser decodes on other threads, so concurrent decodes hide the latency of each. */
const DECODE_CONCURRENCY = 4;
/** The engine cannot address one worker, so each disposes of a transformer that no call has used for this long. */
export const TRANSFORMER_IDLE_TIMEOUT_MS = 5000;

interface TransformerEntry {
  readonly transformer: Promise<Transformer>;
  readonly loadController: AbortController;
  callCount: number;
  idleTimer?: ReturnType<typeof setTimeout>;
}

/** Keeps transformers loaded across calls, by extractor hash. */
function createTransformerCache(registry: ExtractorRegistry, readModel: ModelReader) {
  const entries = new Map<string, TransformerEntry>();

  function dispose(extractorHash: string, entry: TransformerEntry): void {
    if (entries.get(extractorHash) === entry) entries.delete(extractorHash);
    entry.loadController.abort();
    entry.transformer.then((transformer) => transformer.dispose?.()).catch(() => undefined);
  }

  function createEntry(extractorHash: string, { settings, state }: ExtractRequest['extractors'][string]) {
    // Calls share a load, so it has its own signal, which aborts when the last of them does.
    const loadController = new AbortController();
    const load = async () =>
      getExtractor(registry, settings).load(settings, state, loadController.signal, { readModel });
    const transformer = load();
    const entry: TransformerEntry = { transformer, loadController, callCount: 0 };
    entries.set(extractorHash, entry);
    // After a failed load, the next call loads again.
    transformer.catch(() => dispose(extractorHash, entry));
    return entry;
  }

  return function acquireTransformer(extractorHash: string, extractor: ExtractRequest['extractors'][string]) {
    const entry = entries.get(extractorHash) ?? createEntry(extractorHash, extractor);
    clearTimeout(entry.idleTimer);
    entry.callCount++;
    function release(isAborted = false): void {
      if (--entry.callCount > 0) return;
      if (isAborted) return dispose(extractorHash, entry);
      entry.idleTimer = setTimeout(() => dispose(extractorHash, entry), TRANSFORMER_IDLE_TIMEOUT_MS);
      // In Node, the timer must not keep the process alive.
      (entry.idleTimer as { unref?: () => void }).unref?.();
    }
    return { transformer: entry.transformer, release };
  };
}

function waitUnlessAborted<Result>(promise: Promise<Result>, signal?: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const onAbort = () => reject(signal?.reason as Error);
    signal?.addEventListener('abort', onAbort);
    void promise.then(resolve, reject).finally(() => signal?.removeEventListener('abort', onAbort));
  });
}

export function createPoolService(
  decodeImage: (bytes: ArrayBuffer, maxSide: number) => Promise<RgbaImage>,
  registry: ExtractorRegistry = EXTRACTORS,
  readModel = readMissingModel,
): PoolService {
  const acquireTransformer = createTransformerCache(registry, readModel);

  // A file's bytes must not be freed early. Decoding leaves as much memory again that the garbage collector cannot
  // see, and only these bytes make it run.
  async function decodeInput(
    { maxSide, describedFeatures }: ExtractRequest,
    input: ExtractInput,
  ): Promise<ExtractOutput> {
    let { image } = input;
    try {
      if (input.bytes) image = await decodeImage(input.bytes, maxSide);
    } catch (error) {
      const reason = error instanceof Error ? error.message : String(error);
      return { rows: {}, error: { reason, isTransient: !(error instanceof InvalidImageError) } };
    }
    const descriptors = { ...input.descriptors };
    for (const settings of describedFeatures)
      descriptors[getDescriptorKey(settings)] ??= describeImage(registry, settings, image as RgbaImage);
    return { rows: {}, image, descriptors };
  }

  async function extractBatch(
    request: ExtractRequest,
    inputs: readonly ExtractInput[],
    transformers: readonly Transformer[],
    signal?: AbortSignal,
  ): Promise<ExtractOutput[]> {
    const outputs = await pMap(inputs, (input) => decodeInput(request, input), { concurrency: DECODE_CONCURRENCY });
    for (const [transformerIndex, hash] of Object.keys(request.extractors).entries()) {
      const indices = findIndices(
        inputs,
        (input, index) => !outputs[index].error && input.extractorHashes.includes(hash),
      );
      const rows = await transformInBatches(transformers[transformerIndex], takeElements(outputs, indices), signal);
      indices.forEach((inputIndex, rowIndex) => (outputs[inputIndex].rows[hash] = rows[rowIndex]));
    }
    return outputs.map(({ image, descriptors, ...output }, index) => {
      const { returnsImage } = inputs[index];
      if (image) releaseForegroundMask(image);
      if (image && !returnsImage) releaseBuffer(image.rgba);
      return {
        ...output,
        image: returnsImage ? image : undefined,
        descriptors: request.describedFeatures.length > 0 ? descriptors : undefined,
      };
    });
  }

  return {
    async extract(request, { signal } = {}) {
      signal?.throwIfAborted();
      const leases = Object.entries(request.extractors).map(([hash, extractor]) => acquireTransformer(hash, extractor));
      try {
        const transformers = await waitUnlessAborted(Promise.all(leases.map((lease) => lease.transformer)), signal);
        const batchSize = Math.max(1, ...transformers.map((transformer) => transformer.batchSize ?? 1));
        const outputs = await pMap(
          splitIntoChunks(request.inputs, batchSize),
          (inputs) => extractBatch(request, inputs, transformers, signal),
          { concurrency: Math.ceil(DECODE_CONCURRENCY / batchSize) },
        );
        return outputs.flat();
      } finally {
        for (const { release } of leases) release(signal?.aborted);
      }
    },

    findNearestWords({ inputs, words }) {
      const nearest = findNearestWords(inputs, words);
      detachBuffer(inputs.values.buffer);
      return Promise.resolve(nearest);
    },

    sumByteProducts({ inputs }) {
      const sums = sumPackedByteProducts(inputs);
      detachBuffer(inputs.bytes.buffer);
      return Promise.resolve(sums);
    },

    computeResiduals(request) {
      const residuals = computeResiduals(request);
      detachBuffer(request.inputs.bytes.buffer);
      return Promise.resolve(residuals);
    },

    decodeImage: ({ inputs, maxSide }) => decodeImage(inputs.bytes, maxSide),
  };
}
