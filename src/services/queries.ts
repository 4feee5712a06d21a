// The engine's methods that read a finished run.
import { once } from 'es-toolkit';
import { LRUCache } from 'lru-cache';
import type { DataRecord } from '../dataset/record.ts';
import type { ExchangeKind } from '../formats/exchange-files.ts';
import type { NeighbourGraph } from '../learn/neighbours/neighbour-graph.ts';
import type { Features } from '../math/vectors.ts';
import type { EngineDataset, EngineOptions, EngineRequest, PipelineContext, WithContext } from '../pipeline/context.ts';
import { type Groups, rankDiscriminativeTextWords } from '../pipeline/explore/discriminative-words.ts';
import { explainPrediction } from '../pipeline/explore/explain.ts';
import { inspectImage } from '../pipeline/explore/inspect.ts';
import { createMeaningIndex, type MeaningIndex, scorePhrases } from '../pipeline/explore/meaning-search.ts';
import { selectShortlistFeatures } from '../pipeline/explore/shortlist-features.ts';
import {
  createSimilarityIndex,
  findRerankedMatches,
  type SimilarityQuery,
} from '../pipeline/explore/similarity-search.ts';
import { collectVisualWords, type VisualWordsRequest } from '../pipeline/explore/visual-words.ts';
import { extractFeatures } from '../pipeline/features/extract-features.ts';
import { fitExtractors } from '../pipeline/features/fit-extractors.ts';
import type { Recipe } from '../pipeline/recipe.ts';
import { type FittedExtractor, getRunRecords, type Model, type RunData, type TaskOptions } from '../pipeline/run.ts';
import { createStageClock } from '../pipeline/stage-clock.ts';
import { fitRecordTokeniser } from '../text/fit-tokeniser.ts';

/** The number of records from which an export's size is estimated. */
const SIZE_SAMPLE_COUNT = 16;
/** One for each job that can be on screen. */
const MAX_SIMILARITY_INDEXES = 3;

async function readImage({ readImages, pool, signal }: PipelineContext, path: string, maxSide: number) {
  const [bytes] = await readImages([path]);
  if ('reason' in bytes) throw new Error(`${path}: ${bytes.reason}`);
  return pool.decodeImage({ inputs: { bytes }, maxSide }, { signal });
}

/** Has a row for every one of `records`, so that a run's row indices apply to it. */
async function extractAllFeatures(context: PipelineContext, model: Model, records: readonly DataRecord[]) {
  const { features, recordIndices } = await extractFeatures(context, model, records);
  const unreadable = records.find((_, rowIndex) => recordIndices[rowIndex] !== rowIndex);
  if (unreadable) throw new Error(`${unreadable.images[0]} can no longer be read. Press Run to carry on without it.`);
  return features;
}

/** The ways to compare rows. Each index is built on first use. */
function createIndexes(features: Features, extractors: readonly FittedExtractor[]) {
  const getModelIndex = once(() => createSimilarityIndex(features));
  const getShortlistIndex = once(() => createSimilarityIndex(selectShortlistFeatures(features, extractors)));
  return {
    /** By all of the model's features. */
    model: (query: SimilarityQuery) => getModelIndex()(query),
    shortlist: ({ like, ...query }: SimilarityQuery) =>
      getShortlistIndex()({
        ...query,
        like: typeof like === 'number' ? like : selectShortlistFeatures(like, extractors),
      }),
    reranked: (query: SimilarityQuery) => findRerankedMatches(features, query),
  };
}

export type SimilarityMethod = keyof ReturnType<typeof createIndexes>;

interface SimilarRequest extends EngineRequest {
  /** Identifies `run`, whose indexes are then kept. */
  readonly key?: string;
  readonly run: Pick<RunData, 'model' | 'recordIndices'>;
  readonly query: SimilarityQuery;
  readonly method?: SimilarityMethod;
}

const takeRecords = ({ records }: EngineDataset, recordIndices: Int32Array) =>
  Array.from(recordIndices, (recordIndex) => records[recordIndex]);

interface ExplainRequest extends Pick<EngineDataset, 'embeddings'> {
  readonly model: Model;
  readonly record: DataRecord;
  readonly imageIndex?: number;
}

export function createQueryService(withContext: WithContext) {
  const similarityIndexes = new LRUCache<string, ReturnType<typeof createIndexes>>({ max: MAX_SIMILARITY_INDEXES });
  let meaningIndex: { key: string; index: MeaningIndex } | undefined;
  return {
    /** Releases the feature vectors that the indexes hold. */
    clearIndexes(this: void) {
      similarityIndexes.clear();
      meaningIndex = undefined;
    },

    exportFeatures: (request: EngineRequest & { kind: ExchangeKind; run: RunData }, options: EngineOptions) =>
      withContext(request, options, async (context) => {
        const { validateExportSize, zipExchange } = await import('../formats/exchange-files.ts');
        const run = { ...request.run, records: getRunRecords(request.dataset, request.run) };
        const step = Math.ceil(run.records.length / SIZE_SAMPLE_COUNT);
        const sample = run.records.filter((_, rowIndex) => rowIndex % step === 0);
        validateExportSize(request.kind, run, await extractAllFeatures(context, run.model, sample));
        return zipExchange(request.kind, run, await extractAllFeatures(context, run.model, run.records), options);
      }),

    /** For images from outside the project, so nothing is cached. */
    extractFeatures: ({ dataset, model }: EngineRequest & { model: Model }, options: EngineOptions) =>
      withContext(
        { dataset },
        options,
        async (context) => (await extractFeatures(context, model, dataset.records)).features,
      ),

    /** The fitted features of `recipe`. It reads only the images that their vocabularies sample. */
    fitFeatures: (request: EngineRequest & { recipe: Recipe; recordIndices: Int32Array }, options: EngineOptions) =>
      withContext(request, options, async (context) => {
        const { features, seed, maxSide } = request.recipe;
        const records = takeRecords(request.dataset, request.recordIndices);
        const fitRequests = features.map((settings) => ({
          settings,
          seed,
          imageRecords: records,
          textRecords: records,
        }));
        return (await fitExtractors(context, fitRequests, [], maxSide)).flatMap(({ extractor }) => extractor ?? []);
      }),

    async findSimilar(request: SimilarRequest, options: EngineOptions) {
      const { key, run, dataset, query, method = 'model' } = request;
      const indexes =
        (key === undefined ? undefined : similarityIndexes.get(key)) ??
        (await withContext(request, options, async (context) => {
          const features = await extractAllFeatures(context, run.model, takeRecords(dataset, run.recordIndices));
          return createIndexes(features, run.model.extractors);
        }));
      if (key !== undefined) similarityIndexes.set(key, indexes);
      return indexes[method](query);
    },

    scoreMeaning: (request: EngineRequest & { phrases: readonly string[] }, options: EngineOptions) =>
      withContext(request, options, async (context) => {
        const key = `${request.projectId} ${request.dataset.revision}`;
        const index = meaningIndex?.key === key ? meaningIndex.index : await createMeaningIndex(context);
        // An image that was out of reach is tried again by the next query.
        if (context.transientErrors.size === 0) meaningIndex = { key, index };
        return scorePhrases(context, index, request.phrases);
      }),

    /** Explains the score that the record would have with only the image at `imageIndex`, and its text. */
    explain: ({ model, record, imageIndex = 0, embeddings }: ExplainRequest, options: EngineOptions) =>
      withContext({}, options, async (context) => {
        const image = await readImage(context, record.images[imageIndex], model.recipe.maxSide);
        return explainPrediction(context, model, image, record.text, { images: record.images, embeddings });
      }),

    inspect: (
      { path, maxSide, features }: Pick<Recipe, 'maxSide' | 'features'> & { path: string },
      options: EngineOptions,
    ) => withContext({}, options, async (context) => inspectImage(await readImage(context, path, maxSide), features)),

    collectVisualWords: (request: VisualWordsRequest, options: EngineOptions) =>
      withContext({}, options, (context) => collectVisualWords(context, request)),

    rankTextWords: async ({ texts, groups }: { texts: readonly (string | undefined)[]; groups: Groups }) =>
      rankDiscriminativeTextWords(texts, groups, await fitRecordTokeniser(texts.map((text) => ({ text })))),

    async layOutMap({ graph, seed }: { graph: NeighbourGraph; seed: number }, options: TaskOptions = {}) {
      const { layOutMap } = await import('../pipeline/explore/map-layout.ts');
      return layOutMap(graph, { seed, advance: createStageClock(options).begin('Laying out the map', 1) });
    },
  };
}
