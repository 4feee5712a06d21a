// Validates the result and the model of a fill run.
import { z } from 'zod';
import {
  type ColumnModel,
  type FillModel,
  type KernelMap,
  POSTERIOR_SIZE,
  type Regression,
} from '../../pipeline/fill/model.ts';
import { CANDIDATE_COUNT, type FillResult } from '../../pipeline/fill/result.ts';
import { tokeniserSchema } from './tokeniser-schema.ts';

const strings = z.array(z.string()).readonly();

const curvePointSchema = z.looseObject({
  precision: z.number(),
  threshold: z.number(),
  minedThreshold: z.number(),
  coverage: z.number(),
  estimate: z.number(),
  low: z.number(),
  high: z.number(),
});

const columnResultSchema = z.looseObject({
  column: z.string(),
  isMultiLabel: z.boolean(),
  values: strings,
  choices: strings,
  reason: z.string().optional(),
  candidates: z.instanceof(Int32Array),
  confidences: z.instanceof(Float32Array),
  flags: z.instanceof(Uint8Array),
  curve: z.array(curvePointSchema),
  hasOnlySuggestions: z.boolean().optional(),
  isRepresentative: z.boolean(),
  questions: z.instanceof(Int32Array),
  doubtful: z.instanceof(Int32Array),
});

export const fillResultSchema = z.looseObject({ job: z.literal('fill'), columns: z.array(columnResultSchema) });

const int32s = z.instanceof(Int32Array);
const floats = z.instanceof(Float32Array);
/** The caller validates the numbers and the matrices inside. */
const createObjectSchema = <Value>() => z.custom<Value>((value) => typeof value === 'object' && value !== null);

const patternSchema = z.looseObject({
  mask: z.int(),
  weights: z.array(z.number()),
  calibration: z.array(z.number()),
  maxConfidence: z.number().min(0).max(1),
  samples: z
    .looseObject({
      choices: int32s,
      probabilities: floats,
      namedRanks: z.instanceof(Uint8Array),
      trueChoices: int32s,
      groupSizes: int32s,
    })
    .refine(({ choices, probabilities, trueChoices }) =>
      [choices, probabilities].every(({ length }) => length === trueChoices.length * POSTERIOR_SIZE),
    ),
});

const columnModelSchema = z
  .looseObject({
    column: z.string(),
    reason: z.string().optional(),
    isMultiLabel: z.boolean(),
    values: strings,
    choiceValues: z.array(z.array(z.int().nonnegative())),
    fields: z.array(
      z.looseObject({
        column: z.string(),
        isText: z.boolean(),
        lexicon: z.looseObject({ words: strings, idf: floats.optional(), tokeniser: tokeniserSchema.optional() }),
      }),
    ),
    regressions: z.array(z.looseObject({ weights: createObjectSchema<Regression['weights']>(), biases: floats })),
    valuePriors: floats,
    exampleCounts: floats,
    descriptions: createObjectSchema<NonNullable<ColumnModel['descriptions']>>().optional(),
    patterns: z.array(patternSchema),
    sampling: z.looseObject({ isRandom: z.boolean(), stratifiedCounts: floats, activeCount: z.number() }),
  })
  .refine(
    ({ values, choiceValues, regressions, valuePriors, exampleCounts, sampling }) =>
      valuePriors.length <= values.length &&
      regressions
        .flatMap(({ weights, biases }) => [weights.rows, biases])
        .every((entries) => entries?.length === valuePriors.length) &&
      [exampleCounts, sampling.stratifiedCounts].every(({ length }) => length === choiceValues.length) &&
      choiceValues.flat().every((valueIndex) => valueIndex < values.length),
  );

export const fillModelSchema: z.ZodType<FillModel> = z
  .looseObject({
    kernelMaps: z.array(createObjectSchema<KernelMap>().nullable()),
    novelty: createObjectSchema<NonNullable<FillModel['novelty']>>().optional(),
    columns: z.array(columnModelSchema),
  })
  // A column has a regression for each image feature and each field, and one for the names of its values.
  .refine(({ kernelMaps, columns }) =>
    columns.every(({ regressions, fields }) => regressions.length === kernelMaps.length + fields.length + 1),
  );

/** Whether every column has one entry for each record, and every index is in range. */
export function isFillResultConsistent({ columns }: FillResult, recordIndices: Int32Array): boolean {
  return columns.every(({ choices, candidates, confidences, flags, questions, doubtful }) => {
    const recordCount = columns[0].flags.length;
    const isRecordIndex = (index: number) => index >= 0 && index < recordCount;
    return (
      flags.length === recordCount &&
      [candidates, confidences].every(({ length }) => length === recordCount * CANDIDATE_COUNT) &&
      candidates.every((choiceIndex) => choiceIndex < choices.length) &&
      [recordIndices, questions, doubtful].every((indices) => indices.every(isRecordIndex))
    );
  });
}
