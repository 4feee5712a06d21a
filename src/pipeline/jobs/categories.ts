// Classification: split the records, fit a classifier, and score the records that it was not trained on.
import { difference } from 'es-toolkit';
import { getColumnAnnotations } from '../../dataset/annotations.ts';
import { compareNaturally } from '../../dataset/labels.ts';
import type { DataRecord } from '../../dataset/record.ts';
import {
  applyLabelEdits,
  hasGivenSplit,
  needsSplit,
  RESERVED_RECORD_COUNT,
  reserveTrainingRecords,
  splitByNumber,
  splitStratified,
} from '../../dataset/split.ts';
import { encodeLabels } from '../../evaluate/confusion.ts';
import type { Examples } from '../../learn/learner.ts';
import { scoreNovelty } from '../../learn/novelty.ts';
import { findIndices, takeElements } from '../../math/arrays.ts';
import { createZeroMatrix, getRows, type Matrix } from '../../math/matrix.ts';
import { takeFeatureRows } from '../../math/vectors.ts';
import { getLearner, scoreModel } from '../classifiers.ts';
import type { PipelineContext } from '../context.ts';
import { isCourseRecipe } from '../presets.ts';
import { isZeroShotRecipe } from '../presets/pretrained.ts';
import type { RecipeFor } from '../recipe.ts';
import { isTextExtractor } from '../run.ts';
import {
  computeVariants,
  createVariant,
  discountNovelRows,
  findImageFeatures,
  flagNovelRows,
  replaceTextFeatures,
} from './category-scores.ts';
import { fitWithPool, prepareNovelty } from './category-fit.ts';
import { findScoredRows, selectEvaluatedRows } from './evaluated-rows.ts';
import { type GroupedRecords, type Job, listImageHashes, type TrainingInput, type TrainingOutput } from './job.ts';
import { applyTextMask, fitMaskTokeniser, getTextMask, getTextTokeniser } from './text-masking.ts';
import { describeClasses, flagUndescribedRows, listDescribedClasses } from './zero-shot.ts';

type CategoryRecipe = RecipeFor<'categories'>;

/** With fewer training records, as when labels come from annotations, unlabelled records join the vocabulary. */
const MIN_VOCABULARY_RECORD_COUNT = 30;
/** A class with fewer groups has none to spare for a test set, so it is cross-validated. */
const MIN_HOLD_OUT_GROUP_COUNT = 10;

const isTrainingRecord = ({ split, label }: DataRecord) => split === 'train' && label !== undefined;

/** Throws unless there are enough to choose between. */
function listClasses(records: readonly DataRecord[], recipe: CategoryRecipe): string[] {
  const classes = [...new Set(records.flatMap(({ label }) => label ?? []))].sort(compareNaturally);
  if (isZeroShotRecipe(recipe)) return listDescribedClasses(recipe.learner.classNames, classes);
  if (classes.length >= 2) return classes;
  const cause =
    classes.length === 0 ? 'no training image has a label' : `every training image is labelled "${classes[0]}"`;
  throw new Error(
    `Sorting needs at least two classes, and ${cause}. Put the images in a folder for each class, or label a few of each on the Data screen.`,
  );
}

/** Each label's index in `classes`, or -1 for a missing or unknown label. */
function encodeClasses(records: readonly DataRecord[], classes: readonly string[]) {
  const classIndices = encodeLabels(records, classes);
  const unknown = records.filter(({ label }, rowIndex) => label !== undefined && classIndices[rowIndex] < 0);
  const notice = `${unknown.length} of the labelled images are left out of the figures, as no training image has their class (such as "${unknown.at(0)?.label}").`;
  return { classIndices, notices: unknown.length > 0 ? [notice] : [] };
}

/** `input.records` have the splits and the label edits. `uneditedRecords` have only the splits. */
async function trainClassifier(
  context: PipelineContext,
  recipe: CategoryRecipe,
  input: TrainingInput,
  uneditedRecords: readonly DataRecord[],
): Promise<TrainingOutput> {
  const { clock, dataset } = context;
  const { learner, evaluation } = recipe;
  const { records, groups, extractors } = input;
  const isCourse = isCourseRecipe(recipe);
  const trainingRows = findIndices(records, isTrainingRecord);
  const classes = listClasses(takeElements(records, trainingRows), recipe);
  const descriptions = isZeroShotRecipe(recipe) ? await describeClasses(context, classes, input) : undefined;
  clock.begin('Training');
  const { classIndices, notices: classNotices } = encodeClasses(records, classes);

  // A course tests on its whole test set. Even there, a label that a person added must not leak into it.
  const seenRows = trainingRows.filter((rowIndex) => !isCourse || !isTrainingRecord(uneditedRecords[rowIndex]));
  const labelledRows = { records, groups, classIndices, classes };
  const { scoredRows, notices: leakNotices } = findScoredRows(labelledRows, new Set(takeElements(groups, seenRows)));
  const mayPool = !isCourse && !hasGivenSplit(dataset.records);
  const { evaluated, isCrossValidated, notices } = selectEvaluatedRows(labelledRows, scoredRows, mayPool);

  const mask = getTextMask(dataset, recipe, getTextTokeniser(extractors));
  const getFeatures = (purpose: 'training' | 'scoring') =>
    replaceTextFeatures(input.features, extractors, applyTextMask(records, mask, purpose));
  const features = mask.texts.size > 0 ? getFeatures('training') : input.features;
  const textlessRows = new Set(
    findIndices(records, ({ id }) => mask.textlessIds.has(id) && extractors.some(isTextExtractor)),
  );
  const textless = textlessRows.size > 0 ? { features: getFeatures('scoring'), rows: textlessRows } : undefined;

  function createExamples(rows: readonly number[]): Examples {
    const targets = createZeroMatrix(rows.length, classes.length);
    getRows(targets).forEach((row, index) => (row.fill(-1)[classIndices[rows[index]]] = 1));
    return {
      features: takeFeatureRows(features, rows),
      featureNames: extractors.map(({ settings }) => settings.kind),
      targets,
      groups: Int32Array.from(takeElements(groups, rows)),
    };
  }
  // Without a labelled test set, the validation set gives the headline metric, so it must not tune as well.
  const isTunedOnValidation = scoredRows.validation.length > 0 && scoredRows.test.length > 0;
  const validation = isTunedOnValidation ? createExamples(scoredRows.validation) : undefined;
  const examples = { ...createExamples(trainingRows), validation, descriptions };
  const detectNovelty =
    isCourse || descriptions ? undefined : await prepareNovelty(context, recipe, input, trainingRows);
  const { mainFit, pendingNovelty } = await fitWithPool(context, recipe, examples, detectNovelty);

  clock.begin('Scoring');
  const mustCrossValidate = isCrossValidated || evaluation.crossValidate;
  const scoringInput = { recipe, extractors, features, textless, trainingRows, examples, mainFit, mustCrossValidate };
  const { scale } = getLearner(learner);
  // A class with one group is always wrong out of fold, which says nothing of its label.
  const unscoredRows = difference(trainingRows, scoredRows.train);
  const { scores, variants, crossValidated } = await computeVariants(scoringInput, {
    ...{ classIndices, evaluated, unscoredRows, scale },
    getNovelties: async () => (await pendingNovelty)?.novelties ?? [],
  });
  const novelty = await pendingNovelty;

  return {
    model: {
      targets: [{ column: dataset.labelColumn, kind: 'single-label', values: classes, classifier: mainFit.model }],
      outputs: classes,
      trainingImageHashes: listImageHashes(input, trainingRows),
      ...(novelty && { noveltyDetector: novelty.detector }),
    },
    splits: records.map(({ split, label }) => (split === 'train' && label === undefined ? undefined : split)),
    notices: [...classNotices, ...leakNotices, ...notices, ...mask.notices],
    result: {
      job: 'categories',
      scores,
      scale,
      tunings: mainFit.tunings ?? [],
      crossValidated,
      evaluated,
      scoredRows: crossValidated ? scoredRows : { ...scoredRows, train: [] },
      variants,
      ...(novelty && { isNovel: flagNovelRows(novelty.novelties) }),
      ...(descriptions && { isNovel: flagUndescribedRows(scores) }),
    },
  };
}

interface CategoryBatchScores {
  /** Present if the text mask changes a record of the batch. */
  readonly maskedScores?: Matrix;
  readonly novelties?: Float32Array;
  readonly rowCount: number;
}

export const categoriesJob: Job<CategoryRecipe, CategoryBatchScores> = {
  async plan(context, recipe, annotations) {
    const { dataset } = context;
    const { split, lastTrainingNumber, testShare, splitSeed } = recipe.evaluation;
    const { labels } = getColumnAnnotations(annotations, dataset.labelColumn);
    listClasses(applyLabelEdits(dataset.records, labels), recipe);

    const tokeniser = await fitMaskTokeniser(dataset, recipe);
    const isSplitGiven = hasGivenSplit(dataset.records);
    const isByNumber = !isSplitGiven && split === 'by-number';
    const numberedRecords = isByNumber ? splitByNumber(dataset.records, lastTrainingNumber) : dataset.records;
    const fallbackNotice = `The numbers in the file names give no split at ${lastTrainingNumber}, so a random share of each class is held out.`;
    const presplitRecords = numberedRecords ?? dataset.records;
    const reservedRecords = isSplitGiven ? [] : reserveTrainingRecords(presplitRecords, splitSeed);
    const samplesReserved =
      reservedRecords.length > 0 &&
      recipe.features.every((feature) => !('encoding' in feature) || feature.encoding.images <= RESERVED_RECORD_COUNT);

    function completeSplit({ recordIndices, groups }: GroupedRecords): DataRecord[] {
      const records = [...presplitRecords];
      const minGroupCount = isCourseRecipe(recipe) ? undefined : MIN_HOLD_OUT_GROUP_COUNT;
      splitStratified(
        takeElements(records, recordIndices),
        groups,
        testShare,
        splitSeed,
        minGroupCount,
        reservedRecords,
      ).forEach((record, rowIndex) => (records[recordIndices[rowIndex]] = record));
      return records;
    }

    return {
      needsGroups: !isSplitGiven && presplitRecords.some(needsSplit),
      expectedImageRecords: samplesReserved ? reservedRecords : undefined,
      split(grouped) {
        // Labels are edited after the split and the vocabulary's sample, so that an edit moves neither.
        const uneditedRecords = grouped ? completeSplit(grouped) : presplitRecords;
        const records = applyLabelEdits(uneditedRecords, labels);
        const trainingRecords = records.filter(isTrainingRecord);
        listClasses(trainingRecords, recipe);
        const labelledRecords = uneditedRecords.filter(isTrainingRecord);
        const hasEnoughLabels = labelledRecords.length >= (isSplitGiven ? 1 : MIN_VOCABULARY_RECORD_COUNT);
        const isHeldOut = (record: DataRecord) => record.split === 'test' || record.split === 'validation';
        const sampledRecords = hasEnoughLabels
          ? labelledRecords
          : uneditedRecords.filter((record) => !isHeldOut(record));
        // A class whose groups nearly all hold a reserved record has to test on some of those.
        const heldOutIds = new Set(uneditedRecords.filter(isHeldOut).map(({ id }) => id));
        const isReserveIntact = samplesReserved && !reservedRecords.some(({ id }) => heldOutIds.has(id));
        return {
          imageRecords: isReserveIntact ? reservedRecords : sampledRecords,
          textRecords: applyTextMask(trainingRecords, getTextMask(dataset, recipe, tokeniser), 'training'),
          async train(input) {
            const editedInput = { ...input, records: takeElements(records, input.recordIndices) };
            const output = await trainClassifier(
              context,
              recipe,
              editedInput,
              takeElements(uneditedRecords, input.recordIndices),
            );
            return numberedRecords ? output : { ...output, notices: [fallbackNotice, ...output.notices] };
          },
        };
      },
    };
  },

  scoreBatch({ dataset }, model, records, features) {
    const { recipe, extractors, noveltyDetector } = model;
    const maskedRecords = applyTextMask(records, getTextMask(dataset, recipe, getTextTokeniser(extractors)), 'scoring');
    const isMasked = maskedRecords !== records && extractors.some(isTextExtractor);
    return {
      maskedScores: isMasked ? scoreModel(model, replaceTextFeatures(features, extractors, maskedRecords)) : undefined,
      novelties:
        noveltyDetector && scoreNovelty(noveltyDetector, takeElements(features, findImageFeatures(extractors))),
      rowCount: records.length,
    };
  },

  apply({ dataset }, { model, records, groups, annotations, splits, scores, batchScores }) {
    const [{ values, classifier }] = model.targets;
    const { scale } = getLearner(classifier);
    const novelties = new Float32Array(records.length);
    let offset = 0;
    for (const batch of batchScores) {
      if (batch.maskedScores) scores.data.set(batch.maskedScores.data, offset * scores.cols);
      novelties.set(batch.novelties ?? [], offset);
      offset += batch.rowCount;
    }
    const { labels } = getColumnAnnotations(annotations, dataset.labelColumn);
    const { classIndices, notices } = encodeClasses(applyLabelEdits(records, labels), values);
    const seenGroups = new Set(isCourseRecipe(model.recipe) ? [] : takeElements(groups, findIndices(splits, Boolean)));
    const evaluated = findIndices(
      classIndices,
      (classIndex, rowIndex) => classIndex >= 0 && !splits[rowIndex] && !seenGroups.has(groups[rowIndex]),
    );
    discountNovelRows(scores, scale, novelties);
    const variants = [createVariant('This model', scores, classIndices, evaluated)];
    const isMasked = batchScores.some(({ maskedScores }) => maskedScores);
    return {
      notices: [
        ...notices,
        ...(isMasked ? getTextMask(dataset, model.recipe, getTextTokeniser(model.extractors)).notices : []),
      ],
      result: {
        ...{ job: 'categories', scores, scale, tunings: [], crossValidated: false, evaluated, variants },
        ...(model.noveltyDetector && { isNovel: flagNovelRows(novelties) }),
        ...(isZeroShotRecipe(model.recipe) && { isNovel: flagUndescribedRows(scores) }),
      },
    };
  },
};
