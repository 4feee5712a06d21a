// The interface of a job: what one kind of recipe does before and after its features are extracted.
import { uniq } from 'es-toolkit';
import type { Annotations } from '../../dataset/annotations.ts';
import type { DataRecord, Split } from '../../dataset/record.ts';
import { findIndices, takeElements } from '../../math/arrays.ts';
import type { Matrix } from '../../math/matrix.ts';
import type { Features } from '../../math/vectors.ts';
import type { PipelineContext } from '../context.ts';
import type { ReadableRecords } from '../features/extract-features.ts';
import type { TrainingRecords } from '../features/fit-extractors.ts';
import type { FittedExtractor, JobResult, Model } from '../run.ts';

export interface GroupedRecords extends ReadableRecords {
  /** Records with the same number stay in one split and one fold. */
  readonly groups: Int32Array;
}

export interface TrainingInput extends GroupedRecords {
  readonly extractors: readonly FittedExtractor[];
  /** One for each of `extractors`. */
  readonly features: Features;
}

export interface JobOutput {
  readonly result: JobResult;
  /** For the user to read beside the result. */
  readonly notices: readonly string[];
}

export interface TrainingOutput extends JobOutput {
  readonly model: Omit<Model, 'recipe' | 'extractors'>;
  readonly splits: readonly (Split | undefined)[];
}

/** A job whose recipe was validated against the records, before any image was read. */
interface JobPlan {
  /** Its split depends on the near-duplicates, which a first pass over the images finds. */
  readonly needsGroups: boolean;
  /** Records that its split is expected to return as `imageRecords`, so that the first pass can encode too. */
  readonly expectedImageRecords?: readonly DataRecord[];
  /** `grouped` is present if `needsGroups`. */
  split(
    grouped?: GroupedRecords,
  ): TrainingRecords & { train(input: TrainingInput): TrainingOutput | Promise<TrainingOutput> };
}

interface ApplyInput<BatchScores = unknown> extends GroupedRecords {
  readonly model: Model;
  readonly annotations: Annotations;
  /** `train` where the model was trained on one of the record's images. */
  readonly splits: readonly (Split | undefined)[];
  /** records x outputs */
  readonly scores: Matrix;
  /** Empty unless the job is `similar`. */
  readonly features: Features;
  /** The results of `Job.scoreBatch`, in the order of the records. */
  readonly batchScores: readonly BatchScores[];
}

export interface Job<JobRecipe, BatchScores = unknown> {
  plan(
    context: PipelineContext,
    recipe: JobRecipe,
    annotations: Annotations,
    columns?: readonly string[],
  ): JobPlan | Promise<JobPlan>;
  /** For a model whose scores are not those of its `targets`. `features` has one row for each of `records`. */
  scoreBatch?(context: PipelineContext, model: Model, records: readonly DataRecord[], features: Features): BatchScores;
  apply(context: PipelineContext, input: ApplyInput<BatchScores>): JobOutput;
}

export function listImageHashes({ images }: ReadableRecords, rowIndices: readonly number[]): string[] {
  const selectedImages = takeElements(images, rowIndices).flat();
  return uniq(selectedImages.map(({ contentHash }) => contentHash)).sort();
}

/** The same on every machine and for any order of the files. Paths and record ids are no part of it. */
export function computeDataHash(
  { cache, dataset }: PipelineContext,
  { records, images }: ReadableRecords,
  annotations: Annotations,
): string {
  const { columns, labelColumn } = dataset;
  const targetIndices = findIndices(columns, ({ name, role }) => role === 'target' && name !== labelColumn);
  const lines = records.map(({ id, label, text, split, cells }, rowIndex) => {
    const annotated = [...annotations].flatMap(([column, { labels, relevance }]) => [
      ...(column !== labelColumn && labels.has(id) ? [[column, labels.get(id)]] : []),
      ...[...relevance].flatMap(([value, byId]) => (byId.has(id) ? [[column, value, byId.get(id)]] : [])),
    ]);
    return JSON.stringify([
      images[rowIndex].map(({ contentHash }) => contentHash).sort(),
      (annotations.get(labelColumn)?.labels.get(id) ?? label) || undefined,
      text,
      split,
      targetIndices.map((index) => JSON.stringify([columns[index].name, cells[index] ?? ''])).sort(),
      annotated.map((entry) => JSON.stringify(entry)).sort(),
    ]);
  });
  return cache.hashContent(new TextEncoder().encode(lines.sort().join('\n')));
}
