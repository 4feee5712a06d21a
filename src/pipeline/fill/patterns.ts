// A row is judged by the inputs that it has: each combination of inputs has its own weights and calibration samples.
import { memoize, uniq } from 'es-toolkit';
import { findIndices, range, sum, takeElements } from '../../math/arrays.ts';
import { getRow, takeRows } from '../../math/matrix.ts';
import { countOccurrences } from '../../text/words.ts';
import {
  calibratePosterior,
  computeProbabilities,
  createPosteriors,
  fitCalibration,
  fitWeights,
  putPosterior,
} from './fusion.ts';
import type { Margins } from './margins.ts';
import type { Field, Pattern } from './model.ts';
import { getFieldInput, IMAGE_INPUT, NAME_INPUT, SIBLING_INPUT, type Source } from './sources.ts';
import { MIN_THRESHOLD } from './thresholds.ts';

const MAX_COMMON_MASK_COUNT = 10;
/** With this many examples that have exactly a pattern's inputs, those that have more are not used for it. */
const MIN_EXACT_COUNT = 150;
const MAX_SAMPLE_COUNT = 2000;
/** With fewer examples, the weights can overfit, so they are cross-validated too. */
const MIN_UNFOLDED_COUNT = 150;
const FOLD_COUNT = 5;
/** In nats: the out-of-fold log-likelihood that a pattern must add to the class priors, or it fills nothing. */
const MIN_GAIN = 3;
/** The values' names beat the priors on two or three examples, which say nothing of their precision. */
const MIN_DESCRIBED_GROUP_COUNT = 10;
/** The confidence allows for this fraction of an error that the examples have not shown. */
const UNSEEN_ERROR_COUNT = 0.25;

/** The examples that calibrate, in random order. Its lists are indexed like the margins' rows. */
export interface CalibrationSet {
  readonly margins: Margins;
  readonly masks: readonly number[];
  readonly trueChoices: readonly number[];
  readonly groups: readonly number[];
  /** For each choice. */
  readonly logFrequencies: Float32Array;
  readonly isNamed: (rowIndex: number, choice: number) => boolean;
  /** The values' names are a source. */
  readonly isDescribed?: boolean;
}

const includesMask = (mask: number, subset: number) => (mask & subset) === subset;
const countBits = (mask: number) => mask.toString(2).replaceAll('0', '').length;

export const isValidated = ({ maxConfidence }: Pattern): boolean => maxConfidence >= MIN_THRESHOLD;

/** The commonest of `recordMasks`, and those of a later sheet that lacks the other columns, the text or the images. */
export function listPatternMasks(recordMasks: Int32Array, fields: readonly Field[]): number[] {
  const commonMasks = [...countOccurrences(recordMasks)]
    .sort(([, a], [, b]) => b - a)
    .slice(0, MAX_COMMON_MASK_COUNT)
    .map(([mask]) => mask);
  const textMask = sum(findIndices(fields, ({ isText }) => isText).map(getFieldInput)) & commonMasks[0];
  const basicMasks = [textMask, textMask | NAME_INPUT].flatMap((mask) => [mask | IMAGE_INPUT, mask]);
  const masksWithoutSibling = commonMasks.slice(0, 2).map((mask) => mask & ~SIBLING_INPUT);
  return uniq([...commonMasks, ...masksWithoutSibling, ...basicMasks, IMAGE_INPUT]).filter(Boolean);
}

/** The index of the pattern for a row with the inputs `mask`, or -1. A validated one is preferred, then the fullest. */
export function findPatternIndex(patterns: readonly Pattern[], mask: number): number {
  const getRank = (pattern: Pattern) =>
    100 * Number(isValidated(pattern)) + 10 * (pattern.mask & NAME_INPUT) + countBits(pattern.mask);
  const indices = findIndices(patterns, (pattern) => includesMask(mask, pattern.mask));
  return indices.sort((a, b) => getRank(patterns[b]) - getRank(patterns[a])).at(0) ?? -1;
}

/** An example with more inputs than `mask` stands in for one without, since the extra inputs are not used. */
export function fitPattern(mask: number, sources: readonly Source[], calibrationSet: CalibrationSet): Pattern {
  const { margins, masks, groups, logFrequencies, isNamed } = calibrationSet;
  // A sibling is a matter of chance, so having one does not make an example less like the rows of this pattern.
  const exactRows = findIndices(masks, (rowMask) => (rowMask & (mask | ~SIBLING_INPUT)) === mask);
  const allRows =
    exactRows.length >= MIN_EXACT_COUNT ? exactRows : findIndices(masks, (rowMask) => includesMask(rowMask, mask));
  const rows = allRows.slice(0, MAX_SAMPLE_COUNT);
  const trueChoices = Int32Array.from(takeElements(calibrationSet.trueChoices, rows));
  const groupSizes = countOccurrences(takeElements(groups, rows));
  const priorWeights = sources.map(({ input, priorWeight }) => (includesMask(mask, input) ? priorWeight : 0));
  const trueSlots = rows.map((row, index) => (trueChoices[index] < 0 ? -1 : margins.findSlot(row, trueChoices[index])));
  const sampleMargins = {
    offsets: takeRows(margins.offsets, rows),
    computeSource: memoize((source: number) => takeRows(margins.computeSource(source), rows)),
  };
  const knownIndices = findIndices(trueSlots, (slot) => slot >= 0);
  const fitOn = (sampleIndices: readonly number[], weights = priorWeights) =>
    fitWeights(sampleMargins, weights, sampleIndices, trueSlots);

  const weights = fitOn(knownIndices);
  const folds = new Map([...groupSizes.keys()].map((group, index) => [group, index % FOLD_COUNT]));
  const getFold = (sampleIndex: number) => folds.get(groups[rows[sampleIndex]]) ?? 0;
  const foldWeights =
    groupSizes.size < MIN_UNFOLDED_COUNT
      ? range(FOLD_COUNT).map((fold) => fitOn(knownIndices.filter((index) => getFold(index) !== fold)))
      : [weights];
  const foldProbabilities = foldWeights.map((sourceWeights) => computeProbabilities(sampleMargins, sourceWeights));
  const baselineWeights = sources.map(({ input, priorWeight }) => (input === 0 ? priorWeight : 0));
  const baselines = computeProbabilities(sampleMargins, fitOn(knownIndices, baselineWeights));
  const samples = createPosteriors(rows.length);
  const gains = rows.map((row, sampleIndex) => {
    const trueSlot = trueSlots[sampleIndex];
    const probabilities = getRow(foldProbabilities[getFold(sampleIndex) % foldWeights.length], sampleIndex);
    putPosterior(
      samples,
      sampleIndex,
      probabilities,
      (slot) => margins.getChoice(row, slot),
      (choice) => (mask & NAME_INPUT) !== 0 && isNamed(row, choice),
    );
    if (trueSlot < 0) return 0;
    const ratio = probabilities[trueSlot] / getRow(baselines, sampleIndex)[trueSlot];
    return Math.log(ratio + 1e-3) / (groupSizes.get(groups[row]) ?? 1);
  });
  const calibration = fitCalibration(samples, trueChoices, logFrequencies);
  for (const sampleIndex of range(rows.length)) calibratePosterior(samples, sampleIndex, calibration, logFrequencies);
  const isMeasured = !calibrationSet.isDescribed || groupSizes.size >= MIN_DESCRIBED_GROUP_COUNT;
  return {
    ...{ mask, weights, calibration },
    maxConfidence:
      isMeasured && sum(gains) >= MIN_GAIN ? 1 - UNSEEN_ERROR_COUNT / (groupSizes.size + 1) : 0.9 * MIN_THRESHOLD,
    samples: { ...samples, trueChoices, groupSizes: Int32Array.from(rows, (row) => groupSizes.get(groups[row]) ?? 1) },
  };
}
