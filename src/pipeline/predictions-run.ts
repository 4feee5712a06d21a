// A table of another model's predictions as a categories run. It has scores, but no model that could be applied.
import { type Annotations, getColumnAnnotations, getLabel } from '../dataset/annotations.ts';
import { formatCount } from '../dataset/limits.ts';
import type { Split } from '../dataset/record.ts';
import { applyLabelEdits, hasGivenSplit } from '../dataset/split.ts';
import { readPredictions } from '../dataset/tables/predictions.ts';
import { encodeLabels } from '../evaluate/confusion.ts';
import { findIndices, takeElements } from '../math/arrays.ts';
import { stackRows } from '../math/matrix.ts';
import type { PipelineContext } from './context.ts';
import {
  findReadableRecords,
  groupRecords,
  listImagePaths,
  openFeaturePass,
  validateReadableRecords,
} from './features/extract-features.ts';
import { createVariant } from './jobs/category-scores.ts';
import { computeDataHash } from './jobs/job.ts';
import { PRESETS } from './presets.ts';
import type { RunData } from './run.ts';

export interface PredictionsRequest {
  readonly file: { readonly name: string; readonly bytes: Uint8Array };
  readonly annotations: Annotations;
}

/** Only its job and `maxSide` mean anything: the fingerprints are those of a default run. */
const RECIPE = { ...PRESETS.classify.recipe, id: 'predictions' };

export async function createPredictionsRun(
  context: PipelineContext,
  { file, annotations }: PredictionsRequest,
): Promise<RunData> {
  const { records: allRecords, labelColumn } = context.dataset;
  const { labels } = getColumnAnnotations(annotations, labelColumn);
  const dataClasses = [...new Set(allRecords.flatMap((record) => getLabel(record, labels) ?? []))];
  const { classes, scale, rows, notices } = await readPredictions(file, listImagePaths(allRecords), dataClasses);
  const coveredIndices = findIndices(allRecords, ({ images }) => images.some((path) => rows.has(path)));
  const covered = takeElements(allRecords, coveredIndices);

  const pass = await openFeaturePass(context, [], RECIPE.maxSide);
  await pass.extract(listImagePaths(covered), 'Looking for duplicates');
  const readable = findReadableRecords(pass, covered);
  validateReadableRecords(readable);
  const { groups, duplicates } = await groupRecords(context, readable, RECIPE.maxSide);

  const predictions = readable.records.map(({ images }) => images.flatMap((path) => rows.get(path) ?? [])[0]);
  const classIndices = encodeLabels(applyLabelEdits(readable.records, labels), classes);
  const splits = (hasGivenSplit(allRecords) ? readable.records : predictions).map(({ split }) => split);
  const findLabelledRows = (split?: Split) =>
    findIndices(classIndices, (classIndex, row) => classIndex >= 0 && (split === undefined || splits[row] === split));
  const evaluatedSplit = (['test', 'validation'] as const).find((split) => findLabelledRows(split).length > 0);
  const evaluated = findLabelledRows(evaluatedSplit);

  const scores = stackRows(predictions.map((prediction) => prediction.scores));
  const variant = createVariant('This model', scores, classIndices, evaluated);
  const predicted = variant.predicted.map((best, row) => predictions[row].predicted ?? best);
  const uncoveredCount = allRecords.length - covered.length;
  const coverageNotice = `${formatCount(uncoveredCount, 'record has', 'records have')} no prediction in ${file.name}.`;
  return {
    model: {
      recipe: RECIPE,
      extractors: [],
      targets: [
        { column: labelColumn, kind: 'single-label', values: classes, classifier: { kind: 'none', model: null } },
      ],
      outputs: classes,
      predictionsFile: file.name,
    },
    applied: true,
    annotations,
    recordIndices: Int32Array.from(takeElements(coveredIndices, readable.recordIndices)),
    // In an applied run, no metric counts a `train` record.
    splits: splits.map((split) => (split === 'train' && !evaluatedSplit ? undefined : split)),
    skipped: readable.skipped,
    duplicates,
    groups,
    dataHash: computeDataHash(context, readable, annotations),
    notices: [...notices, ...(uncoveredCount > 0 ? [coverageNotice] : [])],
    timings: context.clock.finish(),
    result: {
      job: 'categories',
      scores,
      scale,
      tunings: [],
      crossValidated: false,
      evaluated,
      variants: [{ ...variant, predicted }],
    },
  };
}
