// The fill job: trains or applies each column's model.
import type { Descriptions } from '../../learn/descriptions.ts';
import { findIndices, takeElements } from '../../math/arrays.ts';
import { getTokeniser } from '../../text/load-tokeniser.ts';
import type { Job, TrainingInput } from '../jobs/job.ts';
import type { RecipeFor } from '../recipe.ts';
import type { Model } from '../run.ts';
import { findColumnIndex, listFillColumns, type Sheet } from './columns.ts';
import { readExamples } from './examples.ts';
import { readFields } from './fields.ts';
import { applyKernelMaps } from './kernel-maps.ts';
import { type ColumnModel, type FillModel, POSTERIOR_SIZE } from './model.ts';
import { type ColumnScores, createColumnResult, createColumnScores, scoreColumn } from './predict.ts';
import { encodeInputs, type ImageInputs } from './sources.ts';
import { trainColumn } from './train-column.ts';
import {
  expandToRecords,
  flagNovelRows,
  invertIndices,
  prepareTrainingSheet,
  selectImageFeatures,
} from './training-sheet.ts';
import { describeValues, findTextModelEmbeddings, flagNovelRecords } from './value-descriptions.ts';

type FillRecipe = RecipeFor<'fill'>;

function getFillModel({ fill }: Model): FillModel {
  if (!fill) throw new Error('The model has the job "fill", but no "fill" field.');
  return fill;
}

function scoreRecords(model: ColumnModel, sheet: Sheet, images: ImageInputs): ColumnScores {
  // Batches are scored before the annotations are known, so another column's checked cells are not inputs.
  const tokeniser = getTokeniser(model.fields[0].lexicon.tokeniser);
  const contents = readFields(sheet, model.fields, model.values, new Map(), { tokeniser });
  return scoreColumn(model, encodeInputs(model, images, contents), flagNovelRecords(model, images));
}

/** Copies the rows of `parts`, in order, to the rows `recordIndices` of `scores`. */
function putScores(scores: ColumnScores, recordIndices: readonly number[], parts: readonly ColumnScores[]): void {
  let offset = 0;
  for (const part of parts) {
    part.patternIndices.forEach((_, rowIndex) => {
      const recordIndex = recordIndices[offset++];
      for (const field of ['patternIndices', 'namedRanks', 'isNovel'] as const)
        scores[field][recordIndex] = part[field][rowIndex];
      for (const field of ['choices', 'probabilities'] as const)
        scores[field].set(
          part[field].subarray(rowIndex * POSTERIOR_SIZE, (rowIndex + 1) * POSTERIOR_SIZE),
          recordIndex * POSTERIOR_SIZE,
        );
    });
  }
}

export const fillJob: Job<FillRecipe, ColumnScores[]> = {
  plan(context, recipe, annotations, requestedNames) {
    const { dataset, clock } = context;
    const newColumns = recipe.newColumns.filter(({ name }) => requestedNames?.includes(name) ?? true);
    const fillColumns = listFillColumns(
      dataset,
      { columns: [...(requestedNames ?? recipe.columns)], newColumns },
      annotations,
    );

    async function train(input: TrainingInput) {
      const { sheet, sharedModel } = await prepareTrainingSheet(context, recipe, input, annotations);
      const descriptions: (Descriptions | undefined)[] = [];
      for (const fillColumn of sheet.images.embeddings ? fillColumns : [])
        descriptions.push(await describeValues(context, readExamples(sheet, fillColumn, annotations).values));
      const advance = clock.begin('Filling in', fillColumns.length);
      const trained = fillColumns.map((fillColumn, columnIndex) => {
        const column = trainColumn(sheet, fillColumn, descriptions[columnIndex]);
        advance(1);
        return column;
      });
      return {
        model: { targets: [], outputs: [], fill: { ...sharedModel, columns: trained.map(({ model }) => model) } },
        splits: input.records.map(() => undefined),
        notices: [],
        result: { job: 'fill' as const, columns: trained.map(({ result }) => result) },
      };
    }

    // No label reaches a vocabulary, so every record may.
    return { needsGroups: false, split: () => ({ imageRecords: dataset.records, textRecords: [], train }) };
  },

  scoreBatch({ dataset }, model, records, allFeatures) {
    const { kernelMaps, novelty, columns } = getFillModel(model);
    const features = selectImageFeatures(allFeatures);
    const images = {
      features: applyKernelMaps(kernelMaps, features),
      isNovel: flagNovelRows(novelty, features),
      embeddings: findTextModelEmbeddings(model.extractors, allFeatures),
      hasImage: () => true,
    };
    return columns.map((column) => scoreRecords(column, { ...dataset, records }, images));
  },

  apply({ dataset }, { model, annotations, recordIndices, batchScores }) {
    const { precision } = model.recipe as FillRecipe;
    const { kernelMaps, columns } = getFillModel(model);
    const otherIndices = findIndices(invertIndices(recordIndices, dataset.records.length), (rowIndex) => rowIndex < 0);
    const otherSheet = { ...dataset, records: takeElements(dataset.records, otherIndices) };
    const results = columns.map((columnModel, columnIndex) => {
      const emptyFeatures = columnModel.regressions
        .slice(0, kernelMaps.length)
        .map(({ weights }) => ({ ...weights, rows: [] }));
      const noImages = expandToRecords(
        emptyFeatures,
        otherIndices.map(() => -1),
        new Uint8Array(otherIndices.length),
        columnModel.descriptions && { kind: 'dense', width: columnModel.descriptions.weights.cols, rows: [] },
      );
      const scores = createColumnScores(dataset.records.length);
      putScores(
        scores,
        [...recordIndices, ...otherIndices],
        [...batchScores.map((batch) => batch[columnIndex]), scoreRecords(columnModel, otherSheet, noImages)],
      );
      const column = dataset.columns[findColumnIndex(dataset.columns, columnModel.column)]?.name ?? columnModel.column;
      const result = createColumnResult({ ...columnModel, column }, scores, dataset, annotations, precision);
      // No answer trains an applied model, so it asks nothing.
      return { ...result, questions: new Int32Array() };
    });
    return { notices: [], result: { job: 'fill', columns: results } };
  },
};
