// Learns vocabularies and lexicons, from training records only.
import { uniq } from 'es-toolkit';
import type { DataRecord } from '../../dataset/record.ts';
import { sortByHash } from '../../dataset/split.ts';
import { type FindNearest, findNearestWords } from '../../learn/clustering/nearest-word.ts';
import { range } from '../../math/arrays.ts';
import { createRandom } from '../../math/random.ts';
import { fitRecordTokeniser } from '../../text/fit-tokeniser.ts';
import type { PipelineContext, Pool } from '../context.ts';
import { getDescriptorKey, getImportedCodebook } from '../extractors/local.ts';
import { type FeatureSettings, getExtractor, type LocalFeatureSettings } from '../extractors/registry.ts';
import type { FittedExtractor } from '../run.ts';
import { createDescriptorSample } from './descriptor-sample.ts';
import { listImagePaths, openFeaturePass } from './extract-features.ts';
import { getExtractorHash, openImagePass } from './image-pass.ts';

/** With fewer words, copying the points to a worker costs about as much as comparing them. */
const MIN_POOLED_WORD_COUNT = 384;

/** The records that extractors may learn from. */
export interface TrainingRecords {
  /** For vocabularies. Keep them stable: a new vocabulary extracts every image again. */
  readonly imageRecords: readonly DataRecord[];
  readonly textRecords: readonly DataRecord[];
}

export interface FitRequest extends TrainingRecords {
  readonly settings: FeatureSettings;
  readonly seed: number;
}

/** Without `extractor`, the data does not allow the feature. */
export interface FitResult {
  readonly extractor?: FittedExtractor;
  readonly notice?: string;
}

interface Vocabulary {
  readonly codebook?: unknown;
  readonly hasNoDescriptors?: boolean;
}

/** The costly step of k-means, divided among the pool. The result is the same for any number of workers. */
export function createPooledFindNearest(pool: Pool): FindNearest {
  return async (points, words) => {
    if (pool.size === 1 || words.columns < MIN_POOLED_WORD_COUNT) return findNearestWords(points, words);
    const { count, depth, values } = points;
    const nearest = new Int32Array(count);
    await Promise.all(
      range(pool.size).map(async (part) => {
        const [start, end] = [part, part + 1].map((boundary) => Math.floor((boundary * count) / pool.size));
        const inputs = { count: end - start, depth, values: values.slice(start * depth, end * depth) };
        nearest.set(await pool.findNearestWords({ inputs, words }), start);
      }),
    );
    return nearest;
  };
}

/** Chosen by hash, so that an added record rarely changes the sample. */
function sampleImagePaths(records: readonly DataRecord[], count: number, seed: number): string[] {
  return listImagePaths(sortByHash(records, ({ id }) => `vocabulary ${id}`, seed)).slice(0, count);
}

/** An order that does not depend on the seed, so that a sample is the same whichever jobs share its pass. */
const sortSampledPaths = (paths: readonly string[]) => sortByHash(paths, (path) => path, 0);

/** One pass samples the descriptors of every vocabulary that is not cached. */
async function fitVocabularies(
  context: PipelineContext,
  requests: readonly (FitRequest & { settings: LocalFeatureSettings })[],
  readyExtractors: readonly FittedExtractor[],
  maxSide: number,
): Promise<FitResult[]> {
  const { cache, clock, registry, signal, transientErrors } = context;
  const { getContentHash } = await openImagePass(context, [], maxSide);
  const hasTransientError = (path: string) => transientErrors.has(path) || transientErrors.has(getContentHash(path));
  const tasks = await Promise.all(
    requests.map(async ({ settings, seed, imageRecords }) => {
      const paths = sortSampledPaths(sampleImagePaths(imageRecords, settings.encoding.images, seed));
      const settingsHash = getExtractorHash(context, { settings, state: undefined }, maxSide);
      // A file that has not been read has an empty hash, which no cached key contains.
      const computeKey = () => cache.computeKey('vocabulary', settingsHash, seed, paths.map(getContentHash));
      const codebook = getImportedCodebook(settings);
      const vocabulary: Vocabulary | undefined = codebook ? { codebook } : await cache.get(computeKey());
      const { perImage, sampleSize } = settings.encoding;
      const sample = createDescriptorSample(perImage, sampleSize, createRandom(seed, 1));
      return { settings, seed, paths: new Set(paths), computeKey, vocabulary, sample };
    }),
  );
  const getResults = () =>
    tasks.map(({ settings, vocabulary }): FitResult => {
      if (vocabulary?.codebook) return { extractor: { settings, state: vocabulary.codebook } };
      const notice = `The feature ${settings.kind} is left out: the training images are too small or too plain for it.`;
      return vocabulary?.hasNoDescriptors ? { notice } : {};
    });
  const pendingTasks = tasks.filter(({ vocabulary }) => !vocabulary);
  if (pendingTasks.length === 0) return getResults();

  // The sampled images get all their other rows now, so that their descriptors suffice for the last pass.
  const cachedExtractors = getResults().flatMap(({ extractor }) => extractor ?? []);
  const pass = await openFeaturePass(context, [...readyExtractors, ...cachedExtractors], maxSide);
  const paths = sortSampledPaths(uniq(pendingTasks.flatMap((task) => [...task.paths])));
  const describedFeatures = pendingTasks.map(({ settings }) => settings);
  const advanceSampling = clock.begin('Sampling descriptors', paths.length);
  let pathIndex = 0;
  for await (const descriptors of pass.stream(paths, { describedFeatures, retainsInputs: true })) {
    const path = paths[pathIndex++];
    for (const task of pendingTasks)
      if (descriptors && task.paths.has(path)) task.sample.add(descriptors[getDescriptorKey(task.settings)]);
    advanceSampling(1);
  }

  const advanceFitting = clock.begin('Finding visual words', pendingTasks.length);
  for (const task of pendingTasks) {
    const { settings, seed } = task;
    const data = {
      texts: [],
      descriptors: task.sample.finish(),
      seed,
      findNearest: createPooledFindNearest(context.pool),
    };
    const codebook = await getExtractor(registry, settings).fit?.(settings, data, signal);
    task.vocabulary = { codebook, hasNoDescriptors: !data.descriptors };
    if (![...task.paths].some(hasTransientError)) cache.put(task.computeKey(), task.vocabulary);
    advanceFitting(1);
  }
  return getResults();
}

/** Fits an extractor that samples no images. */
async function fitOnTexts(context: PipelineContext, request: FitRequest): Promise<FitResult> {
  const { settings, seed, textRecords, imageRecords } = request;
  const { cache, registry, pool, signal } = context;
  const extractor = getExtractor(registry, settings);
  if (!extractor.fit) return { extractor: { settings, state: undefined } };
  if (extractor.input === 'embeddings') {
    const { embeddings } = context.dataset;
    const data = { texts: [], records: imageRecords, embeddings, seed, findNearest: createPooledFindNearest(pool) };
    return { extractor: { settings, state: await extractor.fit(settings, data) } };
  }
  const texts = textRecords.map(({ text }) => text);
  const usesStemming = settings.kind === 'text' && settings.stemming;
  const tokeniser = usesStemming ? await fitRecordTokeniser(context.dataset.records) : undefined;
  const fitState = async () => ({
    state: await extractor.fit?.(
      settings,
      { texts, tokeniser, seed, findNearest: createPooledFindNearest(pool) },
      signal,
    ),
  });
  const { state } = await cache.getOrCompute(
    cache.computeKey(settings, seed, tokeniser?.settings, texts.join('\0')),
    fitState,
    false,
  );
  return state === undefined ? {} : { extractor: { settings, state } };
}

/** Returns one result per request. `readyExtractors` need no fit, and run on the images that are sampled. */
export async function fitExtractors(
  context: PipelineContext,
  requests: readonly FitRequest[],
  readyExtractors: readonly FittedExtractor[],
  maxSide: number,
): Promise<FitResult[]> {
  const isLocal = (request: FitRequest): request is FitRequest & { settings: LocalFeatureSettings } =>
    'encoding' in request.settings;
  const localRequests = requests.filter(isLocal);
  const localResults = await fitVocabularies(context, localRequests, readyExtractors, maxSide);
  return Promise.all(
    requests.map(async (request) =>
      isLocal(request) ? localResults[localRequests.indexOf(request)] : fitOnTexts(context, request),
    ),
  );
}
