/**
 * Each source's evidence for each choice, for some records. A row has a slot for each regressed value and combination,
 * then one for each rarer value that its text or siblings mention. No source tells the other rare values apart, so they
 * share the last slot, and their number costs nothing.
 */
import { findIndices, mean, range, roundUp, sum } from '../../math/arrays.ts';
import { createZeroMatrix, getRow, type Matrix } from '../../math/matrix.ts';
import { withKernels } from '../../math/simd.ts';
import type { ColumnModel, ColumnValues } from './model.ts';
import { scoreRegression } from './regression.ts';
import type { ColumnInputs } from './sources.ts';
import { scoreValueNames } from './value-descriptions.ts';

const PRIOR_PSEUDO_COUNT = 0.5;
/** Divided by the square root of the example count, it is about the error of a regression's estimate of 0. */
const PROBABILITY_NOISE = 0.3;
/** Gives the regressions' weights the same scale as the other sources', so that one prior suits all. */
const MARGIN_SCALE = 0.3;
const MAX_MENTION_SLOT_COUNT = 15;
const UNUSED_SLOT_OFFSET = -1e4;

type MarginModel = Pick<
  ColumnModel,
  keyof ColumnValues | 'fields' | 'regressions' | 'valuePriors' | 'exampleCounts' | 'descriptions'
>;

export interface Margins {
  /** rows x slots: the log of the number of choices in each slot. */
  readonly offsets: Matrix;
  /** Computes rows x slots for one of `listSources`. */
  readonly computeSource: (sourceIndex: number) => Matrix;
  /** -1 for the shared slot and for an unused one. */
  readonly getChoice: (rowIndex: number, slot: number) => number;
  readonly findSlot: (rowIndex: number, choice: number) => number;
}

/** The slots that every row has. */
export function countCommonSlots({ values, choiceValues, valuePriors }: MarginModel): number {
  return valuePriors.length + choiceValues.length - values.length;
}

function createSlots(model: MarginModel, inputs: ColumnInputs, recordIndices: readonly number[]) {
  const [valueCount, regressedCount, commonCount] = [
    model.values.length,
    model.valuePriors.length,
    countCommonSlots(model),
  ];
  const rareCount = valueCount - regressedCount;
  let maxMentionCount = 0;
  const mentions = recordIndices.map((recordIndex) => {
    const choices: number[] = [];
    if (rareCount === 0) return choices;
    const addMention = (choice: number) => {
      const isRare = choice >= regressedCount && choice < valueCount;
      if (isRare && choices.length < MAX_MENTION_SLOT_COUNT && !choices.includes(choice)) choices.push(choice);
    };
    for (const content of inputs.contents) content[recordIndex].named.forEach(addMention);
    inputs.getGroupChoices?.(recordIndex).others.forEach(addMention);
    for (const content of inputs.contents) content[recordIndex].implied.forEach(addMention);
    maxMentionCount = Math.max(maxMentionCount, choices.length);
    return choices;
  });
  const slotCount = roundUp(commonCount + maxMentionCount + 1, 4);
  const offsets = createZeroMatrix(recordIndices.length, slotCount);
  mentions.forEach(({ length }, rowIndex) => {
    const end = (rowIndex + 1) * slotCount;
    offsets.data.fill(UNUSED_SLOT_OFFSET, end - slotCount + commonCount + length, end);
    if (length < rareCount) offsets.data[end - 1] = Math.log(rareCount - length);
  });
  function getChoice(rowIndex: number, slot: number): number {
    if (slot >= commonCount) return mentions[rowIndex].at(slot - commonCount) ?? -1;
    return slot < regressedCount ? slot : slot + rareCount;
  }
  function findSlot(rowIndex: number, choice: number): number {
    if (choice < regressedCount || choice >= valueCount) return choice < regressedCount ? choice : choice - rareCount;
    const index = mentions[rowIndex].indexOf(choice);
    return index < 0 ? slotCount - 1 : commonCount + index;
  }
  return { offsets, getChoice, findSlot };
}

/** From a regression's scores to each choice's log-likelihood ratio. That of a combination is the sum of its values'. */
function convertScores(scores: Matrix, slotCount: number, model: MarginModel): Matrix {
  const { isMultiLabel, values, choiceValues, valuePriors, exampleCounts } = model;
  const softness = PROBABILITY_NOISE / Math.sqrt(sum(exampleCounts) + 1);
  const { rows, cols } = scores;
  const data = withKernels((kernels, memory) => {
    const paddedCount = roundUp(cols, 4);
    const priors = memory.put(valuePriors, paddedCount * 4);
    const address = kernels.allocateZeros(rows * slotCount * 4);
    const staging = memory.view(Float32Array, address, rows * slotCount);
    for (let row = 0; row < rows; row++) staging.set(getRow(scores, row), row * slotCount);
    kernels.convertScoresToMargins(address, rows, slotCount, priors, paddedCount, softness, isMultiLabel, MARGIN_SCALE);
    return memory.view(Float32Array, address, rows * slotCount).slice();
  });
  const combinations = choiceValues.slice(values.length).map((indices) => indices.filter((value) => value < cols));
  for (let start = 0; start < data.length && combinations.length > 0; start += slotCount)
    for (let index = 0; index < combinations.length; index++)
      for (const value of combinations[index]) data[start + cols + index] += data[start + value];
  return { rows, cols: slotCount, data };
}

export function createMargins(model: MarginModel, inputs: ColumnInputs, recordIndices: readonly number[]): Margins {
  const { values, choiceValues, fields, regressions, valuePriors, exampleCounts } = model;
  const slots = createSlots(model, inputs, recordIndices);
  const slotCount = slots.offsets.cols;

  function writeRows(
    writeRow: (row: Float32Array, recordIndex: number, rowIndex: number) => void,
    sharedMargin = 0,
  ): Matrix {
    const margins = createZeroMatrix(recordIndices.length, slotCount);
    recordIndices.forEach((recordIndex, rowIndex) => {
      const row = getRow(margins, rowIndex);
      writeRow(row, recordIndex, rowIndex);
      row[slotCount - 1] = sharedMargin;
    });
    return margins;
  }

  /** The Jaccard index of each choice and the mentioned values. */
  const computeOverlaps = (fieldIndex: number, kind: 'named' | 'implied') =>
    writeRows((row, recordIndex, rowIndex) => {
      const mentioned = inputs.contents[fieldIndex][recordIndex][kind];
      if (mentioned.length === 0) return;
      for (const value of mentioned) row[slots.findSlot(rowIndex, value)] = 1 / mentioned.length;
      for (let choice = values.length; choice < choiceValues.length; choice++) {
        let sharedCount = 0;
        for (const value of choiceValues[choice]) sharedCount += Number(mentioned.includes(value));
        row[slots.findSlot(rowIndex, choice)] =
          sharedCount / (choiceValues[choice].length + mentioned.length - sharedCount);
      }
    });

  const computeSiblingVotes = () =>
    writeRows((row, recordIndex, rowIndex) => {
      const choices = inputs.getGroupChoices?.(recordIndex).others ?? [];
      for (const choice of choices) row[slots.findSlot(rowIndex, choice)] += 1 / choices.length;
    });

  /** The examples are counted without those of the record's own group. */
  function computeLogPriors(): Matrix {
    const getLogPrior = (count: number) => Math.log(count + PRIOR_PSEUDO_COUNT);
    const commonCount = countCommonSlots(model);
    const commonPriors = Float32Array.from(range(commonCount), (slot) =>
      getLogPrior(exampleCounts[slots.getChoice(0, slot)]),
    );
    const rareCounts = exampleCounts.subarray(valuePriors.length, values.length);
    return writeRows(
      (row, recordIndex, rowIndex) => {
        row.set(commonPriors);
        for (let slot = commonCount; slots.getChoice(rowIndex, slot) >= 0; slot++)
          row[slot] = getLogPrior(exampleCounts[slots.getChoice(rowIndex, slot)]);
        for (const choice of inputs.getGroupChoices?.(recordIndex).all ?? []) {
          const slot = slots.findSlot(rowIndex, choice);
          row[slot] = Math.log(Math.max(Math.exp(row[slot]) - 1, PRIOR_PSEUDO_COUNT));
        }
      },
      getLogPrior(sum(rareCounts) / (rareCounts.length || 1)),
    );
  }

  /** That of a combination is the mean of its values'. */
  function computeNameMargins(): Matrix {
    const valueMargins = scoreValueNames(model.descriptions!, inputs.embeddings!, recordIndices);
    return writeRows((row, _, rowIndex) => {
      row.set(valueMargins[rowIndex]);
      for (let choice = values.length; choice < choiceValues.length; choice++)
        row[slots.findSlot(rowIndex, choice)] = mean(
          choiceValues[choice].map((value) => valueMargins[rowIndex][value] ?? 0),
        );
    });
  }

  const sources = [
    ...regressions.map(
      (regression, index) => () =>
        convertScores(scoreRegression(regression, inputs.vectors[index], recordIndices), slotCount, model),
    ),
    ...findIndices(fields, ({ isText }) => isText).flatMap((fieldIndex) => [
      () => computeOverlaps(fieldIndex, 'named'),
      () => computeOverlaps(fieldIndex, 'implied'),
    ]),
    computeSiblingVotes,
    computeLogPriors,
    computeNameMargins,
  ];
  return { ...slots, computeSource: (sourceIndex) => sources[sourceIndex]() };
}
