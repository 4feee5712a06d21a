// One pass over image files. Reading, decoding and arithmetic overlap in bounded memory, and rows go into the cache.
import { uniqBy } from 'es-toolkit';
import type { FileBytes } from '../../dataset/record.ts';
import { estimateByteSize } from '../../math/byte-size.ts';
import type { Row } from '../../math/vectors.ts';
import { PREPARED_FORMAT_VERSION } from '../../pretrained/catalogue.ts';
import type { Descriptors } from '../../vision/descriptors.ts';
import type { ExtractInput, ExtractOutput, PipelineContext } from '../context.ts';
import type { ExtractorInput } from '../extractors/extractor.ts';
import { getDescriptorKey } from '../extractors/local.ts';
import { getExtractor, type LocalFeatureSettings } from '../extractors/registry.ts';
import { isPretrainedFeature } from '../presets/pretrained.ts';
import { type FittedExtractor, isLocalExtractor } from '../run.ts';

const MAX_BATCH_SIZE = 96;
const MIN_FINAL_BATCH_SIZE = 8;
const BATCH_FILE_BYTES = 1.5e6;
const BATCH_OUTPUT_BYTES = 4e6;
/** Enough that a worker has one to transform while others are read and decoded, though outputs are taken in order. */
const BATCHES_PER_WORKER = 5;
/** For the pixels of large files, which the first pass retains. */
const MAX_RETAINED_IMAGE_BYTES = 400e6;
/** For the sampled images: first their descriptors, and past that budget their pixels. */
const MAX_RETAINED_DESCRIPTOR_BYTES = 200e6;
const MAX_RETAINED_SAMPLE_IMAGE_BYTES = 130e6;

export const FINGERPRINT = { settings: { kind: 'fingerprint' }, state: undefined };

type AnyExtractor = FittedExtractor<{ kind: string }>;

interface StreamOptions {
  /** The features whose descriptors are yielded. */
  readonly describedFeatures?: readonly LocalFeatureSettings[];
  /** Another pass follows, so pixels or descriptors are retained for it. */
  readonly retainsInputs?: boolean;
  readonly maxBatchSize?: number;
  readonly maxWorkerCount?: number;
}

/** Equal hashes give equal rows for the same input. */
export function getExtractorHash(
  { cache, registry, encoders }: PipelineContext,
  { settings, state }: AnyExtractor,
  maxSide?: number,
): string {
  if (isPretrainedFeature(settings))
    return cache.computeKey(settings, PREPARED_FORMAT_VERSION, state ?? encoders.getBackend(settings.kind));
  const extractor = getExtractor(registry, settings);
  return cache.computeKey(extractor.getCacheSettings?.(settings) ?? settings, state, extractor.backend, maxSide);
}

export type ImagePass = Awaited<ReturnType<typeof openImagePass>>;

/** Loads the cached rows of `extractors`, which all take images. */
export async function openImagePass(context: PipelineContext, extractors: readonly AnyExtractor[], maxSide: number) {
  const { cache, pool, signal, transientErrors, retainedInputs } = context;
  const extractorsByHash = new Map(
    extractors.map((extractor) => [getExtractorHash(context, extractor, maxSide), extractor]),
  );
  const extractorHashes = [...extractorsByHash.keys()];
  const [contentHashes, invalidImageErrors, ...tables] = await Promise.all([
    // Under one dataset id, a path always refers to the same bytes.
    cache.openTable<string>(cache.computeKey('content hashes', context.dataset.id)),
    cache.openTable<string>(cache.computeKey('invalid images')),
    ...extractorHashes.map((extractorHash) => cache.openTable<Row>(extractorHash)),
  ]);
  const rowTables = Object.fromEntries(extractorHashes.map((extractorHash, index) => [extractorHash, tables[index]]));

  /** Empty for a file that has not been read. */
  const getContentHash = (path: string) => contentHashes.get(path) ?? '';
  const getError = (path: string) =>
    transientErrors.get(path) ??
    transientErrors.get(getContentHash(path)) ??
    invalidImageErrors.get(getContentHash(path));
  const findMissingHashes = (path: string) =>
    extractorHashes.filter((extractorHash) => !rowTables[extractorHash].get(getContentHash(path)));

  const listPendingPaths = (paths: readonly string[]) =>
    uniqBy(paths, (path) => getContentHash(path) || path).filter(
      (path) => getError(path) === undefined && findMissingHashes(path).length > 0,
    );

  /** Extracts the missing rows of `paths`, and yields each path's descriptors, in order. */
  async function* stream(
    paths: readonly string[],
    {
      describedFeatures = [],
      retainsInputs = false,
      maxBatchSize = MAX_BATCH_SIZE,
      maxWorkerCount,
    }: StreamOptions = {},
  ): AsyncGenerator<ExtractorInput['descriptors']> {
    const isDescribing = describedFeatures.length > 0;
    const submittedHashes = new Set<string>();
    const imageBytes = 4 * maxSide ** 2;
    let availableImageBytes = isDescribing ? MAX_RETAINED_SAMPLE_IMAGE_BYTES : MAX_RETAINED_IMAGE_BYTES;
    let availableDescriptorBytes = MAX_RETAINED_DESCRIPTOR_BYTES;
    let batchSize = 1;

    /** Removes the retained input of `path`, and returns it if it makes the file unnecessary. */
    function takeRetainedInput(path: string): ExtractorInput | undefined {
      const input = retainedInputs.get(getContentHash(path));
      retainedInputs.delete(getContentHash(path));
      if (!input || input.image) return input;
      const hasDescriptors = (extractorHash: string) => {
        const extractor = extractorsByHash.get(extractorHash) as FittedExtractor;
        return isLocalExtractor(extractor) && input.descriptors?.[getDescriptorKey(extractor.settings)];
      };
      return !isDescribing && findMissingHashes(path).every(hasDescriptors) ? input : undefined;
    }

    /** Returns undefined if there is nothing to do, as for a copy of a file that is cached or already submitted. */
    function createInput(path: string, file?: FileBytes, retainedInput?: ExtractorInput): ExtractInput | undefined {
      if (file && 'reason' in file) return void transientErrors.set(path, file.reason);
      if (file) contentHashes.set(path, cache.hashContent(file));
      const missingHashes = findMissingHashes(path);
      const isNeeded = isDescribing || (missingHashes.length > 0 && !submittedHashes.has(getContentHash(path)));
      if (!isNeeded || getError(path) !== undefined) return undefined;
      submittedHashes.add(getContentHash(path));
      // A file that is larger than its reduced image is slow to decode.
      const isWorthRetaining = isDescribing ? availableDescriptorBytes <= 0 : (file?.byteLength ?? 0) > imageBytes;
      const returnsImage = retainsInputs && isWorthRetaining && (availableImageBytes -= imageBytes) >= 0;
      return { ...retainedInput, bytes: file, extractorHashes: missingHashes, returnsImage };
    }

    function storeOutput(contentHash: string, { rows, error, image }: ExtractOutput): void {
      if (error) (error.isTransient ? transientErrors : invalidImageErrors).set(contentHash, error.reason);
      for (const [extractorHash, row] of Object.entries(rows)) rowTables[extractorHash].set(contentHash, row);
      if (!image) return;
      retainedInputs.set(contentHash, { image });
      availableImageBytes += imageBytes - image.rgba.buffer.byteLength;
    }

    async function processBatch(batchPaths: readonly string[]) {
      const retained = batchPaths.map(takeRetainedInput);
      const filePaths = batchPaths.filter((path, index) => !retained[index] && getError(path) === undefined);
      const files = filePaths.length > 0 ? await context.readImages(filePaths) : [];
      const fileBytes = estimateByteSize(files);
      const batchInputs = batchPaths.map((path, index) =>
        createInput(path, files[filePaths.indexOf(path)], retained[index]),
      );
      const inputs = batchInputs.filter((input) => input !== undefined);
      const requestedHashes = new Set(inputs.flatMap((input) => input.extractorHashes));
      const requested = Object.fromEntries([...extractorsByHash].filter(([hash]) => requestedHashes.has(hash)));
      const retainsDescriptors = retainsInputs && isDescribing && availableDescriptorBytes > 0;
      const request = { maxSide, maxWorkerCount, extractors: requested, describedFeatures, inputs };
      const outputs = inputs.length > 0 ? await pool.extract(request, { signal }) : [];
      const outputBytes = estimateByteSize(outputs);
      if (retainsDescriptors) availableDescriptorBytes -= outputBytes;
      const load = Math.max(fileBytes / BATCH_FILE_BYTES, outputBytes / BATCH_OUTPUT_BYTES);
      batchSize = Math.min(Math.ceil(batchPaths.length / load), batchPaths.length * 8, maxBatchSize);
      return batchInputs.map((input, index) => {
        if (!input) return undefined;
        const [contentHash, output] = [getContentHash(batchPaths[index]), outputs[inputs.indexOf(input)]];
        storeOutput(contentHash, output);
        if (retainsDescriptors) retainedInputs.set(contentHash, { descriptors: output.descriptors });
        return output.descriptors;
      });
    }

    const maxPendingCount = Math.min(pool.size, maxWorkerCount ?? pool.size) * BATCHES_PER_WORKER;
    const pendingBatches: ReturnType<typeof processBatch>[] = [];
    for (let offset = 0; offset < paths.length || pendingBatches.length > 0;) {
      signal?.throwIfAborted();
      while (offset < paths.length && pendingBatches.length < maxPendingCount) {
        // Batches shrink towards the end, so that the workers finish together.
        const size = Math.min(
          batchSize,
          Math.max(Math.ceil((paths.length - offset) / maxPendingCount), MIN_FINAL_BATCH_SIZE),
        );
        const batch = processBatch(paths.slice(offset, (offset += size)));
        // The first rejection ends the pass. Later ones would otherwise be unhandled.
        batch.catch(() => undefined);
        pendingBatches.push(batch);
      }
      yield* (await pendingBatches.shift()) ?? [];
    }
    cache.flush();
  }

  return {
    getContentHash,
    /** Why the image is skipped, if it is. */
    getError,
    listPendingPaths,
    stream,

    /** Extracts the rows that are not cached. */
    async extract(paths: readonly string[], stage: string, options?: StreamOptions): Promise<void> {
      const pendingPaths = listPendingPaths(paths);
      const advance = context.clock.begin(stage, pendingPaths.length);
      for await (const _ of stream(pendingPaths, options)) advance(1);
    },

    /** Returns the function from an extracted image's path to its row. */
    createRowGetter(extractor: AnyExtractor): (path: string) => Row {
      const table = rowTables[getExtractorHash(context, extractor, maxSide)];
      return (path) => table.get(getContentHash(path)) as Row;
    },
  };
}

/** Yields the descriptors of each of `paths`, or undefined where the image is unreadable. */
export async function* streamDescriptors(
  context: PipelineContext,
  settings: LocalFeatureSettings,
  maxSide: number,
  paths: readonly string[],
): AsyncGenerator<Descriptors | undefined> {
  const pass = await openImagePass(context, [], maxSide);
  for await (const descriptors of pass.stream(paths, { describedFeatures: [settings] }))
    yield descriptors?.[getDescriptorKey(settings)];
}
