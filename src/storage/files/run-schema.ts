// Validates a run or a model from a file before any screen or worker receives it. Unknown fields pass through.
import { z } from 'zod';
import type { Matrix } from '../../math/matrix.ts';
import { recipeSchema } from '../../pipeline/recipe.ts';
import { type FittedExtractor, type FittedTarget, getOutputKeys, type Model } from '../../pipeline/run.ts';
import type { Lexicon } from '../../text/lexicon.ts';
import type { StoredRun } from '../documents.ts';
import { fillModelSchema, fillResultSchema, isFillResultConsistent } from './fill-schema.ts';
import { tokeniserSchema } from './tokeniser-schema.ts';

export const strings = z.array(z.string()).readonly();
export const indices = z.array(z.int().nonnegative()).readonly();
export const createMapSchema = <Value extends z.ZodType>(value: Value) => z.map(z.string(), value).readonly();

const relevanceSchema = createMapSchema(createMapSchema(z.boolean()));
export const annotationsSchema = createMapSchema(
  z.looseObject({ labels: createMapSchema(z.string()), relevance: relevanceSchema, audits: relevanceSchema }),
);
export const skippedSchema = z.array(z.looseObject({ path: z.string(), reason: z.string() }));
export const splitSchema = z.enum(['train', 'validation', 'test']).optional();

/** Unlike `z.number()`, it accepts NaN, the value of a metric without data. */
export const metricSchema = z.custom<number>((value) => typeof value === 'number');
const hasValidShape = ({ rows, cols, data }: Matrix) => data.length === rows * cols;
export const matrix = z
  .object({ rows: z.int(), cols: z.int(), data: z.instanceof(Float32Array) })
  .refine(hasValidShape);

/** Each learner and encoding has its own parameters, but all are finite numbers and matrices of a valid shape. */
function hasValidParameters(value: unknown): boolean {
  if (typeof value === 'number') return Number.isFinite(value);
  if (typeof value !== 'object' || value === null) return true;
  if (ArrayBuffer.isView(value)) return (value as Float32Array).every(Number.isFinite);
  if ('cols' in value && 'data' in value && !hasValidShape(value as Matrix)) return false;
  return Object.values(value).every(hasValidParameters);
}
const createParametersSchema = <Value>() =>
  z.custom<Value>((value) => typeof value === 'object' && value !== null && hasValidParameters(value));

const hasValidTokeniser = (extractor: FittedExtractor) =>
  tokeniserSchema.optional().safeParse((extractor.state as Partial<Lexicon> | undefined)?.tokeniser).success;

const targetSchema = z.looseObject({
  column: z.string(),
  kind: z.enum(['single-label', 'multi-label']),
  values: strings,
  classifier: createParametersSchema<FittedTarget['classifier']>(),
});

const modelSchema = z
  .looseObject({
    recipe: recipeSchema,
    extractors: z.array(createParametersSchema<FittedExtractor>().refine(hasValidTokeniser)),
    targets: z.array(targetSchema),
    outputs: strings,
    tokeniser: tokeniserSchema.optional(),
    fill: createParametersSchema<unknown>().pipe(fillModelSchema).optional(),
    noveltyDetector: createParametersSchema<Model['noveltyDetector']>().optional(),
    trainingImageHashes: strings.optional(),
    predictionsFile: z.string().optional(),
  })
  .refine(({ extractors, predictionsFile }) => (extractors.length === 0) === (predictionsFile !== undefined))
  .refine((model) => getOutputKeys(model).length === model.outputs.length)
  .refine(({ recipe, fill }) => (recipe.job === 'fill') === (fill !== undefined))
  .refine(({ recipe, targets, predictionsFile }) =>
    'learner' in recipe
      ? targets.length > 0 &&
        targets.every(
          ({ classifier }) => classifier.kind === (predictionsFile === undefined ? recipe.learner.kind : 'none'),
        )
      : targets.length === 0,
  );

export const modelsSchema: z.ZodType<Model[]> = z.array(modelSchema).min(1);

const axis = z.looseObject({ name: z.string(), values: z.array(z.union([metricSchema, z.string()])) });
const tuning = z.looseObject({
  output: z.int().optional(),
  metric: z.string(),
  rows: axis,
  columns: axis,
  values: z.array(z.array(metricSchema)),
  chosen: z.tuple([z.int(), z.int()]),
  rule: z.string().optional(),
  source: z.literal('validation').optional(),
});
const variant = z.looseObject({
  name: z.string(),
  predicted: z.instanceof(Int32Array),
  meanRank: metricSchema,
  scores: matrix.optional(),
});
const scoreFields = { scores: matrix, scale: z.enum(['log-odds', 'margin']), tunings: z.array(tuning) };

const resultSchema = z.discriminatedUnion('job', [
  z.looseObject({
    job: z.literal('categories'),
    ...scoreFields,
    crossValidated: z.boolean(),
    evaluated: indices,
    scoredRows: z.object({ train: indices, validation: indices, test: indices }).optional(),
    isNovel: z.instanceof(Uint8Array).optional(),
    variants: z.array(variant).min(1),
  }),
  z.looseObject({
    job: z.literal('attributes'),
    ...scoreFields,
    ranked: indices,
    weakLabels: matrix,
    heldOutScores: matrix.optional(),
    discovered: z.array(z.looseObject({ term: z.string(), count: metricSchema, visibility: metricSchema })),
  }),
  z.looseObject({
    job: z.literal('similar'),
    count: z.int(),
    neighbours: z.instanceof(Int32Array),
    similarities: z.instanceof(Float32Array),
  }),
  fillResultSchema,
]);

export const areIndicesBelow = (values: Iterable<number>, length: number): boolean =>
  [...values].every((index) => index >= 0 && index < length);

/** Whether every index and every matrix row refers to one of `recordIndices`. */
function isRunConsistent({ recordIndices, splits, model, duplicates, groups, result }: StoredRun): boolean {
  const rowCount = recordIndices.length;
  const areRowIndices = (values: Iterable<number>) => areIndicesBelow(values, rowCount);
  const hasScoreShape = ({ rows, cols }: Matrix) => rows === rowCount && cols === model.outputs.length;
  if (result.job !== model.recipe.job || splits.length !== rowCount || !duplicates.every(areRowIndices)) return false;
  if (groups && groups.length !== rowCount) return false;
  switch (result.job) {
    case 'categories':
      return (
        [result, ...result.variants].every(({ scores }) => !scores || hasScoreShape(scores)) &&
        [result.evaluated, ...Object.values(result.scoredRows ?? {})].every(areRowIndices) &&
        (result.isNovel?.length ?? rowCount) === rowCount &&
        result.variants.every(
          ({ predicted }) => predicted.length === rowCount && predicted.every((index) => index < model.outputs.length),
        )
      );
    case 'attributes':
      return (
        [result.scores, result.weakLabels, result.heldOutScores ?? result.scores].every(hasScoreShape) &&
        areRowIndices(result.ranked)
      );
    case 'fill':
      return isFillResultConsistent(result, recordIndices);
    case 'similar':
      return (
        areRowIndices(result.neighbours) &&
        [result.neighbours, result.similarities].every(({ length }) => length === rowCount * result.count)
      );
  }
}

export const runSchema: z.ZodType<StoredRun> = z
  .looseObject({
    id: z.string(),
    number: z.int().positive(),
    time: z.number(),
    datasetRevision: z.string(),
    isAutomatic: z.boolean(),
    sourceRunId: z.string().optional(),
    model: modelSchema,
    pretrainedModels: z.array(z.object({ id: z.string(), revision: z.string(), backend: z.string() })).optional(),
    applied: z.boolean(),
    annotations: annotationsSchema,
    recordIndices: z.instanceof(Int32Array),
    splits: z.array(splitSchema),
    skipped: skippedSchema,
    duplicates: z.array(indices),
    groups: z.instanceof(Int32Array).optional(),
    dataHash: z.string().optional(),
    notices: strings,
    timings: z.array(z.looseObject({ stage: z.string(), seconds: metricSchema })),
    result: resultSchema,
  })
  .refine(isRunConsistent);
