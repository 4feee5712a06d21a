// Scores a dataset with trained models. Vectors exist for two batches of records at a time, and are not cached,
// except for the embeddings of pretrained models.
import { uniqBy } from 'es-toolkit';
import pMap from 'p-map';
import type { Annotations } from '../dataset/annotations.ts';
import type { DataRecord } from '../dataset/record.ts';
import { splitIntoChunks } from '../math/arrays.ts';
import { getRows, type Matrix, stackRows } from '../math/matrix.ts';
import type { Features, Row, Vectors } from '../math/vectors.ts';
import { createTemporaryCache } from './cache.ts';
import { scoreModel } from './classifiers.ts';
import type { PipelineContext } from './context.ts';
import { describePretrainedModels, embedImages } from './features/embedding-pass.ts';
import {
  addEmbeddings,
  assembleFeatures,
  findReadableRecords,
  groupRecords,
  listImagePaths,
  openFeaturePass,
  type ReadableRecords,
  validateReadableRecords,
} from './features/extract-features.ts';
import { fitVectorBudget } from './features/vector-budget.ts';
import { computeDataHash } from './jobs/job.ts';
import { isPretrainedFeature } from './presets/pretrained.ts';
import { JOBS } from './run-jobs.ts';
import { loadModelTokenisers, type Model, type RunData } from './run.ts';

const RECORD_BATCH_SIZE = 512;

interface ScoredBatch extends ReadableRecords {
  /** For each model: its scores, or the features of a similarity model, which compares all records. */
  readonly outputs: readonly { scores: Matrix; features: Features; batchScores: unknown }[];
}

function validateVectorBudget({ recipe, extractors }: Model, recordCount: number): void {
  const features = extractors.map(({ settings }) => settings);
  if (recipe.job !== 'similar' || fitVectorBudget(features, recordCount) === features) return;
  throw new Error(
    `The vectors of this similarity model do not fit in memory for ${recordCount} images. Open the folder and run "Find similar images" on it, which uses shorter vectors.`,
  );
}

async function scoreBatch(
  sharedContext: PipelineContext,
  models: readonly Model[],
  records: readonly DataRecord[],
  advance: (imageCount: number) => void,
): Promise<ScoredBatch> {
  const context = { ...sharedContext, cache: createTemporaryCache(sharedContext.cache.hashContent) };
  const allExtractors = models.flatMap(({ extractors }) => extractors);
  const featurePass = await openFeaturePass(context, allExtractors, models[0].recipe.maxSide);
  for await (const _ of featurePass.stream(listImagePaths(records))) advance(1);
  const pass = await addEmbeddings(sharedContext, featurePass, allExtractors, listImagePaths(records));
  const readable = findReadableRecords(pass, records);
  if (readable.records.length === 0) return { ...readable, outputs: [] };
  const outputs = models.map(async (model) => {
    const features = await assembleFeatures(context, pass, model.extractors, readable);
    const { job } = model.recipe;
    const batchScores = JOBS[job].scoreBatch?.(context, model, readable.records, features);
    return { scores: scoreModel(model, features), features: job === 'similar' ? features : [], batchScores };
  });
  return { ...readable, outputs: await Promise.all(outputs) };
}

function concatenateFeatures(batches: readonly Features[]): Features {
  return batches[0].map(
    (vectors, index) => ({ ...vectors, rows: batches.flatMap<Row>((features) => features[index].rows) }) as Vectors,
  );
}

/** One pass over the images, for models that have the same `maxSide`. */
async function applyTogether(context: PipelineContext, models: readonly Model[], annotations: Annotations) {
  for (const { settings } of models.flatMap(({ extractors }) => extractors))
    if (isPretrainedFeature(settings)) await embedImages(context, settings, listImagePaths(context.dataset.records));
  const recordBatches = splitIntoChunks(context.dataset.records, RECORD_BATCH_SIZE);
  const advance = context.clock.begin('Describing images', recordBatches.flatMap(listImagePaths).length);
  // The pool extracts one batch while this thread scores the other.
  const batches = await pMap(recordBatches, (records) => scoreBatch(context, models, records, advance), {
    concurrency: 2,
  });
  const readable: ReadableRecords = {
    recordIndices: batches.flatMap(({ recordIndices }, batchIndex) =>
      recordIndices.map((index) => batchIndex * RECORD_BATCH_SIZE + index),
    ),
    records: batches.flatMap(({ records }) => records),
    images: batches.flatMap(({ images }) => images),
    skipped: uniqBy(
      batches.flatMap(({ skipped }) => skipped),
      ({ path }) => path,
    ),
  };
  validateReadableRecords(readable);
  const { groups, duplicates } = await groupRecords(context, readable, models[0].recipe.maxSide);
  const dataHash = computeDataHash(context, readable, annotations);
  const sharedTimings = context.clock.finish();

  return models.map((model, modelIndex): RunData => {
    context.clock.begin('Scoring');
    const outputs = batches.flatMap((batch) => batch.outputs.at(modelIndex) ?? []);
    const scores = stackRows(outputs.flatMap((output) => getRows(output.scores)));
    const features = concatenateFeatures(outputs.map((output) => output.features));
    const batchScores = outputs.map((output) => output.batchScores);
    const trainingHashes = new Set(model.trainingImageHashes);
    // The dataset's own splits do not apply: the model was trained elsewhere.
    const splits = readable.images.map((images) =>
      images.some(({ contentHash }) => trainingHashes.has(contentHash)) ? ('train' as const) : undefined,
    );
    return {
      ...JOBS[model.recipe.job].apply(context, {
        ...readable,
        groups,
        model,
        annotations,
        splits,
        scores,
        features,
        batchScores,
      }),
      model,
      ...describePretrainedModels(context, model),
      applied: true,
      annotations,
      recordIndices: Int32Array.from(readable.recordIndices),
      splits,
      skipped: readable.skipped,
      duplicates,
      groups,
      dataHash,
      timings: [...sharedTimings, ...context.clock.finish()],
    };
  });
}

/** Returns one run per model. */
export async function applyModels(
  context: PipelineContext,
  models: readonly Model[],
  annotations: Annotations,
): Promise<RunData[]> {
  for (const model of models) validateVectorBudget(model, context.dataset.records.length);
  for (const model of models) await loadModelTokenisers(model);
  const runs: RunData[] = [];
  for (const sharingModels of Map.groupBy(models, ({ recipe }) => recipe.maxSide).values())
    runs.push(...(await applyTogether(context, sharingModels, annotations)));
  return runs.sort((a, b) => models.indexOf(a.model) - models.indexOf(b.model));
}
