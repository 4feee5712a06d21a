// Scores batches of images outside any project, for callers that stream more of them than a project can hold.
import type { Dataset } from '../dataset/dataset.ts';
import { toPlainText } from '../dataset/import/plain-text.ts';
import { createRandomId } from '../dataset/random-id.ts';
import { createImageSource, type StoredFile } from '../dataset/stored-files.ts';
import type { RecordPrediction } from '../pipeline/predict-records.ts';
import type { Model, TaskOptions } from '../pipeline/run.ts';
import { getEngineOptions } from './engine-calls.ts';
import type { Platform } from './platform.ts';

export type RecordBatch = Pick<Dataset, 'columns' | 'labelColumn' | 'records' | 'embeddings' | 'files'>;

export interface ImageInput {
  readonly path: string;
  readonly file: StoredFile;
  readonly text?: string;
  /** By column name. A fill model reads the other cells of a row. */
  readonly cells?: Readonly<Record<string, string>>;
}

export interface ImagePrediction extends RecordPrediction {
  readonly path: string;
  /** The record's id, where that is not the path. */
  readonly record?: string;
  /** Why the image has no prediction. */
  readonly reason?: string;
}

export function validatePredictionModels(models: readonly Model[]): void {
  if (models.every(({ recipe }) => recipe.job === 'similar'))
    throw new Error('The model only finds similar images, so it predicts no label.');
}

/** One prediction for each image of each record, in order. */
export async function predictBatch(
  { engine }: Platform,
  models: readonly Model[],
  batch: RecordBatch,
  options?: TaskOptions,
): Promise<ImagePrediction[]> {
  validatePredictionModels(models);
  const { columns, labelColumn, records, embeddings } = batch;
  const id = createRandomId();
  const dataset = { id, revision: id, columns, labelColumn, records, embeddings };
  const { predictions, skipped } = await engine.predict({ dataset, models }, getEngineOptions(batch, options));
  const reasons = new Map(skipped.map(({ path, reason }) => [path, reason]));
  return records.flatMap((record, recordIndex) =>
    record.images.map((path) => ({
      path,
      ...(record.id !== path && { record: record.id }),
      ...(reasons.has(path) ? { reason: reasons.get(path) } : predictions.get(recordIndex)),
    })),
  );
}

/** One prediction for each of `inputs`, in order. Their paths need not be distinct. */
export async function predictImages(
  platform: Platform,
  models: readonly Model[],
  inputs: readonly ImageInput[],
  options?: TaskOptions,
): Promise<ImagePrediction[]> {
  const names = [...new Set(inputs.flatMap(({ cells = {} }) => Object.keys(cells)))];
  const batch: RecordBatch = {
    columns: names.map((name) => ({ name, role: 'ignored' })),
    labelColumn: '',
    records: inputs.map(({ text, cells = {} }, index) => ({
      id: String(index),
      images: [String(index)],
      cells: names.map((name) => (Object.hasOwn(cells, name) ? cells[name] : '')),
      text: (text && toPlainText(text)) || undefined,
    })),
    files: createImageSource(new Map(inputs.map(({ file }, index) => [String(index), file]))),
  };
  const predictions = await predictBatch(platform, models, batch, options);
  return predictions.map((prediction, index) => ({ ...prediction, path: inputs[index].path }));
}
