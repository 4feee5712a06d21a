// Predictions that depend on nothing but their own record, so that any batching or sharding gives the same ones.
import { type Annotations, getColumnAnnotations, NO_ANNOTATIONS } from '../dataset/annotations.ts';
import type { DataRecord, SkippedFile } from '../dataset/record.ts';
import { toDisplayScore } from '../evaluate/ranking.ts';
import { argMax } from '../math/arrays.ts';
import { getRow } from '../math/matrix.ts';
import { applyModels } from './apply-models.ts';
import type { PipelineContext } from './context.ts';
import { UnreadableImagesError } from './features/extract-features.ts';
import { listCandidates } from './fill/cells.ts';
import type { Model, RunData } from './run.ts';

export interface RecordPrediction {
  /** From a categories model, else from the first column of a fill model, else the best term. */
  readonly label?: string;
  readonly score?: number;
  readonly outOfDistribution?: boolean;
  /** From a fill model: each column's likeliest value. */
  readonly columns?: Readonly<Record<string, { readonly label: string; readonly score: number }>>;
  /** From an attributes model: each term's score. */
  readonly terms?: Readonly<Record<string, number>>;
}

export interface BatchPredictions {
  /** By record index, for the records that have a readable image. */
  readonly predictions: ReadonlyMap<number, RecordPrediction>;
  readonly skipped: readonly SkippedFile[];
}

/** A later job's label replaces an earlier one's. */
const JOB_ORDER = ['attributes', 'fill', 'categories'];

function getPrediction({ model, result, recordIndices }: RunData, rowIndex: number): RecordPrediction {
  if (result.job === 'similar') return {};
  if (result.job === 'fill') {
    const entries = result.columns.flatMap((column) =>
      listCandidates(column, recordIndices[rowIndex])
        .slice(0, 1)
        .map(({ value, confidence }) => [column.column, { label: value, score: confidence }] as const),
    );
    const columns = Object.fromEntries(entries);
    return { ...columns[result.columns[0]?.column], columns };
  }
  const scores = Array.from(getRow(result.scores, rowIndex), (score) => toDisplayScore(score, result.scale));
  const bestIndex = result.job === 'categories' ? result.variants[0].predicted[rowIndex] : argMax(scores);
  const best = { label: model.outputs[bestIndex], score: scores[bestIndex] };
  if (result.job === 'categories')
    return { ...best, outOfDistribution: result.isNovel && result.isNovel[rowIndex] === 1 };
  return { ...best, terms: Object.fromEntries(model.outputs.map((term, index) => [term, scores[index]])) };
}

/** A fill model corrects its class priors on the gaps of the batch. Where every cell is checked, there is no gap. */
function annotateAllCells(models: readonly Model[], { columns, records }: PipelineContext['dataset']): Annotations {
  const labels = new Map(records.map(({ id }) => [id, '']));
  const modelColumns = models.flatMap(({ fill }) => fill?.columns.map(({ column }) => column) ?? []);
  const names = modelColumns.length > 0 ? [...modelColumns, ...columns.map(({ name }) => name)] : [];
  return new Map(names.map((name) => [name, { ...getColumnAnnotations(NO_ANNOTATIONS, name), labels }]));
}

export async function predictRecords(context: PipelineContext, models: readonly Model[]): Promise<BatchPredictions> {
  // Text is masked by comparing the labelled records of a batch with the others.
  const records = context.dataset.records.map((record): DataRecord => ({ ...record, label: undefined }));
  const dataset = { ...context.dataset, records };
  const orderedModels = JOB_ORDER.flatMap((job) => models.filter(({ recipe }) => recipe.job === job));
  const predictions = new Map<number, RecordPrediction>();
  try {
    const runs = await applyModels({ ...context, dataset }, orderedModels, annotateAllCells(models, dataset));
    for (const run of runs) {
      run.recordIndices.forEach((recordIndex, rowIndex) =>
        predictions.set(recordIndex, { ...predictions.get(recordIndex), ...getPrediction(run, rowIndex) }),
      );
    }
    return { predictions, skipped: runs.flatMap(({ skipped }) => skipped) };
  } catch (error) {
    if (error instanceof UnreadableImagesError) return { predictions, skipped: error.skipped };
    throw error;
  }
}
