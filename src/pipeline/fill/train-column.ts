// Learns one column from its given and checked cells, and scores every record of the sheet.
import { clamp, memoize, partition } from 'es-toolkit';
import type { Annotations } from '../../dataset/annotations.ts';
import type { Descriptions } from '../../learn/descriptions.ts';
import { findIndices, sum, takeElements } from '../../math/arrays.ts';
import { createRandom, type Random } from '../../math/random.ts';
import type { Tokeniser } from '../../text/tokeniser.ts';
import { countOccurrences } from '../../text/words.ts';
import type { FillColumn, Sheet } from './columns.ts';
import { type ColumnExamples, findGaps, findUnseenValues, readExamples } from './examples.ts';
import { fitFieldLexicon, readFields, selectFields } from './fields.ts';
import { computeLogFrequencies } from './fusion.ts';
import { countCommonSlots, createMargins } from './margins.ts';
import type { Memo } from './memo.ts';
import type { ColumnModel, Sampling } from './model.ts';
import { fitPattern, isValidated, listPatternMasks } from './patterns.ts';
import { createColumnResult, scoreColumn } from './predict.ts';
import { selectQuestions } from './questions.ts';
import { createBlocks, fitRegression } from './regression.ts';
import type { FillColumnResult } from './result.ts';
import {
  type ColumnInputs,
  IMAGE_INPUT,
  encodeInputs,
  type ImageInputs,
  isNamed,
  listSources,
  SIBLING_INPUT,
} from './sources.ts';
import { flagNovelRecords } from './value-descriptions.ts';

/** Each regressed value costs a row of weights. A rarer one is predicted from its name, or from a sibling. */
const MIN_REGRESSED_VALUE_COUNT = 50;
const MAX_REGRESSED_VALUE_COUNT = 500;
/** Where the examples are too many, this many of each value train before any others do. */
const MIN_TRAINED_PER_VALUE = 10;
/** Limits one source's margins for the calibration examples. */
const MAX_CALIBRATION_MARGIN_COUNT = 1_500_000;
const MAX_CALIBRATION_COUNT = 4000;
/** With fewer given cells, or no more than `MAX_FEW_SHOT_COUNT` of any value, they are not taken as a random sample. */
const MIN_RANDOM_SAMPLE_SIZE = 60;
const MAX_FEW_SHOT_COUNT = 10;
/** A person is asked for this many examples of each value. */
const FEW_SHOT_COUNT = 5;

const SUGGESTION_REASON =
  'These are suggestions from what the values mean, and their precision is unknown. Do a spot check, or confirm ten or more, to fill them in.';

/** What the columns of one run share. */
export interface TrainingSheet extends Sheet {
  readonly annotations: Annotations;
  readonly images: ImageInputs;
  /** Records with the same number are held out together. */
  readonly groups: Int32Array;
  readonly precision: number;
  readonly seed: number;
  readonly memo: Memo;
  readonly tokeniser: Tokeniser;
}

function countChoices({ choiceValues, recordChoices }: ColumnExamples, recordIndices: readonly number[]): Float32Array {
  const counts = countOccurrences(takeElements(recordChoices, recordIndices));
  return Float32Array.from(choiceValues, (_, choice) => counts.get(choice) ?? 0);
}

/** For each value that the regressions learn. They are the first of `values`, which are sorted by frequency. */
function computeValuePriors(
  { values, recordValues }: ColumnExamples,
  exampleCount: number,
  singleGroupCount: number,
): Float32Array {
  const counts = countOccurrences(recordValues.flat());
  const repeatedCount = counts.size - singleGroupCount;
  const regressedValues = values.slice(0, clamp(repeatedCount, MIN_REGRESSED_VALUE_COUNT, MAX_REGRESSED_VALUE_COUNT));
  return Float32Array.from(regressedValues, (_, value) => (counts.get(value) ?? 0) / (exampleCount || 1));
}

/** Checked cells and rare values come first where not all examples can train. */
function selectTrainingIndices(
  { givenIndices, checkedIndices, recordChoices }: ColumnExamples,
  random: Random,
): number[] {
  const indices = [...checkedIndices, ...random.shuffle(givenIndices)];
  const firstIndices = [...Map.groupBy(indices, (index) => recordChoices[index]).values()].flatMap((choiceIndices) =>
    choiceIndices.slice(0, MIN_TRAINED_PER_VALUE),
  );
  return [...new Set([...firstIndices, ...indices])];
}

/** A random sample, in random order. Where few examples have an image, or few lack one, it has all of those. */
function sampleCalibrationExamples(indices: readonly number[], masks: Int32Array, count: number, random: Random) {
  const shuffled = random.shuffle(indices);
  const [smaller, larger] = partition(shuffled, (index) => (masks[index] & IMAGE_INPUT) !== 0).sort(
    (a, b) => a.length - b.length,
  );
  const selected = new Set([...smaller.slice(0, count / 2), ...larger, ...smaller].slice(0, count));
  return shuffled.filter((index) => selected.has(index));
}

/** Checked cells were actively chosen, so they calibrate only where the given cells are too few. */
function selectCalibrationExamples(examples: ColumnExamples): { indices: readonly number[]; sampling: Sampling } {
  const { givenIndices, checkedIndices } = examples;
  const givenCounts = countChoices(examples, givenIndices);
  if (givenIndices.length >= MIN_RANDOM_SAMPLE_SIZE && givenCounts.some((count) => count > MAX_FEW_SHOT_COUNT))
    return { indices: givenIndices, sampling: { isRandom: true, stratifiedCounts: givenCounts, activeCount: 0 } };
  const indices = [...givenIndices, ...checkedIndices];
  const counts = countChoices(examples, indices);
  const stratifiedCounts = counts.map((count, choice) =>
    Math.max(givenCounts[choice], Math.min(count, FEW_SHOT_COUNT)),
  );
  return { indices, sampling: { isRandom: false, stratifiedCounts, activeCount: sum(counts) - sum(stratifiedCounts) } };
}

/** Adds what the other examples of a record's group say, as evidence with its own measured weight. */
function addSiblings(inputs: ColumnInputs, { recordChoices }: ColumnExamples, groups: Int32Array) {
  const membersByGroup = Map.groupBy(
    findIndices(recordChoices, (choice) => choice >= 0),
    (index) => groups[index],
  );
  const choicesByGroup = new Map(
    [...membersByGroup].map(([group, members]) => [group, takeElements(recordChoices, members)]),
  );
  function getGroupChoices(recordIndex: number) {
    const [all, choice] = [choicesByGroup.get(groups[recordIndex]) ?? [], recordChoices[recordIndex]];
    return { all, others: choice < 0 ? all : all.toSpliced(all.indexOf(choice), 1) };
  }
  const masks = inputs.masks.map((mask, index) =>
    getGroupChoices(index).others.length > 0 ? mask | SIBLING_INPUT : mask,
  );
  return { ...inputs, masks, getGroupChoices };
}

function explainFailure({ values, givenIndices, checkedIndices }: ColumnExamples, exampleCounts: Float32Array): string {
  const exampleCount = givenIndices.length + checkedIndices.length;
  if (exampleCount === 0) return 'No cell has a value yet. Fill in about five of each value, and the rest can follow.';
  if (values.length === 1)
    return `Every cell with a value says “${values[0]}”, so there is nothing to tell apart. Fill in a few that differ.`;
  if (exampleCounts.filter((count) => count >= FEW_SHOT_COUNT).length < 2)
    return 'There are too few examples of each value to measure the precision. Fill in about five of each.';
  return `The pictures, the text and the other columns predict its ${exampleCount} known cells no better than guessing.${exampleCount < MIN_RANDOM_SAMPLE_SIZE ? ' More examples may help.' : ''}`;
}

export function trainColumn(
  sheet: TrainingSheet,
  fillColumn: FillColumn,
  descriptions?: Descriptions,
): { model: ColumnModel; result: FillColumnResult } {
  const { annotations, images, groups, seed, memo, tokeniser } = sheet;
  const { name: column } = fillColumn;
  const examples = readExamples(sheet, fillColumn, annotations);
  const { isMultiLabel, values, choiceValues, recordValues, recordChoices } = examples;
  const exampleIndices = findIndices(recordValues, ({ length }) => length > 0);
  const gapIndices = findGaps(sheet, column, annotations);

  const fieldKeys = selectFields(sheet, column, examples, gapIndices, annotations);
  const { unseenValues, singleGroupCount } = findUnseenValues(examples, groups);
  const contents = readFields(sheet, fieldKeys, values, annotations, {
    tokeniser,
    unseenValues,
    memo,
    memoKey: column,
  });
  const fields = fieldKeys.map((key, index) => ({
    ...key,
    lexicon: fitFieldLexicon(contents[index], exampleIndices, gapIndices, createRandom(seed), tokeniser),
  }));
  const inputs = addSiblings(encodeInputs({ column, fields, values }, images, contents, memo), examples, groups);
  const sources = listSources(images.features, fields, descriptions && { exampleCount: exampleIndices.length });

  const valuePriors = computeValuePriors(examples, exampleIndices.length, singleGroupCount);
  const trainingIndices = selectTrainingIndices(examples, createRandom(seed, 1));
  const getBlocks = memoize((input: number) =>
    createBlocks(
      findIndices(inputs.masks, (mask) => mask & input),
      trainingIndices.filter((index) => inputs.masks[index] & input),
      groups,
    ),
  );
  // Columns whose given cells are in the same rows have the same key, and so share the images' factorisations.
  const givenChecksum = sum(examples.givenIndices);
  const regressions = inputs.vectors.map((vectors, index) =>
    fitRegression(vectors, {
      ...{ blocks: getBlocks(sources[index].input), groups, valueCount: valuePriors.length, recordValues, memo },
      memoKey: `${index} ${column}`,
      vectorsKey: givenChecksum > 0 && vectors.kind !== 'sparse' ? `${index} rows ${givenChecksum}` : undefined,
    }),
  );
  const exampleCounts = countChoices(examples, exampleIndices);
  const fit = {
    column,
    isMultiLabel,
    values,
    choiceValues,
    fields,
    regressions,
    valuePriors,
    exampleCounts,
    ...(descriptions && { descriptions }),
  };

  const { indices, sampling } = selectCalibrationExamples(examples);
  const calibrationCount = Math.min(
    MAX_CALIBRATION_COUNT,
    Math.ceil(MAX_CALIBRATION_MARGIN_COUNT / countCommonSlots(fit)),
  );
  const calibrationIndices = sampleCalibrationExamples(indices, inputs.masks, calibrationCount, createRandom(seed, 2));
  const margins = createMargins(fit, inputs, calibrationIndices);
  const calibrationSet = {
    margins: { ...margins, computeSource: memoize(margins.computeSource) },
    masks: takeElements(inputs.masks, calibrationIndices),
    groups: takeElements(groups, calibrationIndices),
    trueChoices: calibrationIndices.map((recordIndex) => {
      const choice = recordChoices[recordIndex];
      const isUnseen = choice < values.length ? unseenValues[recordIndex].includes(choice) : exampleCounts[choice] < 2;
      return isUnseen ? -1 : choice;
    }),
    isDescribed: descriptions !== undefined,
    logFrequencies: computeLogFrequencies(exampleCounts),
    isNamed: (row: number, choice: number) => isNamed(inputs, calibrationIndices[row], choiceValues[choice]),
  };
  const masks = values.length > 0 ? listPatternMasks(inputs.masks, fields) : [];
  const patterns = masks.map((mask) => fitPattern(mask, sources, calibrationSet));
  const isLearnt = patterns.some(isValidated);
  const model = {
    ...fit,
    patterns,
    sampling,
    ...(!isLearnt && {
      reason: descriptions && !sampling.isRandom ? SUGGESTION_REASON : explainFailure(examples, exampleCounts),
    }),
  };

  const result = createColumnResult(
    model,
    scoreColumn(model, inputs, flagNovelRecords(model, images), groups),
    sheet,
    annotations,
    sheet.precision,
  );
  const weights = isLearnt ? patterns[0].weights : sources.map(({ priorWeight }) => priorWeight);
  const questionInputs = {
    vectors: inputs.vectors,
    weights,
    groups,
    answersCalibrate: !sampling.isRandom,
    memo,
    memoKey: column,
  };
  return {
    model: { ...model, regressions: regressions.map(({ weights, biases }) => ({ weights, biases })) },
    result: {
      ...result,
      questions: selectQuestions(result, gapIndices, questionInputs, createRandom(seed, 3)),
    },
  };
}
