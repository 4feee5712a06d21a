// From a column's model and its inputs to its result. Training and Apply share it.
import { memoize } from 'es-toolkit';
import type { Annotations } from '../../dataset/annotations.ts';
import { normaliseLabel } from '../../dataset/labels.ts';
import { findIndices, splitIntoChunks } from '../../math/arrays.ts';
import { getRow } from '../../math/matrix.ts';
import { createCellReader, type Sheet, splitCell } from './columns.ts';
import { findGaps, listChoices } from './examples.ts';
import {
  calibratePosterior,
  computeLogFrequencies,
  computeProbabilities,
  createPosteriors,
  putPosterior,
} from './fusion.ts';
import { countCommonSlots, createMargins } from './margins.ts';
import { type ColumnModel, type Pattern, POSTERIOR_SIZE, type Posteriors } from './model.ts';
import { findPatternIndex, isValidated } from './patterns.ts';
import { estimatePriorRatios, type RecordPosteriors, shiftPosterior } from './priors.ts';
import { CANDIDATE_COUNT, type FillColumnResult, NOVEL_FLAG } from './result.ts';
import { type ColumnInputs, IMAGE_INPUT, isNamed, NAME_INPUT } from './sources.ts';
import { computeCurve, type Prediction, type Sample } from './thresholds.ts';
import { hasOnlySuggestions } from './value-descriptions.ts';

/** Limits one source's margins in a batch. */
const MAX_BATCH_MARGIN_COUNT = 250_000;
const MIN_DOUBTFUL_CONFIDENCE = 0.8;

export interface ColumnScores extends RecordPosteriors {
  /** 1 where the record's image is unlike those of the examples. */
  readonly isNovel: Uint8Array;
}

export function createColumnScores(recordCount: number): ColumnScores {
  const patternIndices = new Int8Array(recordCount).fill(-1);
  return { ...createPosteriors(recordCount), patternIndices, isNovel: new Uint8Array(recordCount) };
}

/** A novel image is not evidence, but the record's text and cells still are. */
export function scoreColumn(
  model: ColumnModel,
  inputs: ColumnInputs,
  isNovel: Uint8Array,
  groups?: Int32Array,
): ColumnScores {
  const { patterns, choiceValues } = model;
  const scores = { ...createColumnScores(inputs.masks.length), isNovel };
  const getPatternIndex = memoize((mask: number) => findPatternIndex(patterns, mask));
  inputs.masks.forEach((mask, recordIndex) => {
    scores.patternIndices[recordIndex] = getPatternIndex(isNovel[recordIndex] ? mask & ~IMAGE_INPUT : mask);
  });
  const scoredIndices = findIndices(scores.patternIndices, (patternIndex) => patternIndex >= 0);
  // A group's records often have the same vectors, which a batch scores once.
  if (groups) scoredIndices.sort((a, b) => groups[a] - groups[b]);
  const logFrequencies = computeLogFrequencies(model.exampleCounts);
  const batchSize = Math.ceil(MAX_BATCH_MARGIN_COUNT / (countCommonSlots(model) + 100));
  for (const [patternIndex, patternRecords] of Map.groupBy(scoredIndices, (index) => scores.patternIndices[index])) {
    const { mask, weights, calibration } = patterns[patternIndex];
    for (const recordIndices of splitIntoChunks(patternRecords, batchSize)) {
      const margins = createMargins(model, inputs, recordIndices);
      const probabilities = computeProbabilities(margins, weights);
      recordIndices.forEach((recordIndex, rowIndex) => {
        putPosterior(
          scores,
          recordIndex,
          getRow(probabilities, rowIndex),
          (slot) => margins.getChoice(rowIndex, slot),
          (choice) => (mask & NAME_INPUT) !== 0 && isNamed(inputs, recordIndex, choiceValues[choice]),
        );
        calibratePosterior(scores, recordIndex, calibration, logFrequencies);
      });
    }
  }
  return scores;
}

/** A row's choices under the gaps' priors, the likeliest first. */
function listCandidates(posteriors: Posteriors, rowIndex: number, { maxConfidence }: Pattern, ratios?: Float64Array) {
  const probabilities = shiftPosterior(posteriors, rowIndex, ratios, new Float64Array(POSTERIOR_SIZE));
  return findIndices(probabilities, (probability) => probability > 0)
    .map((rank) => ({
      choice: posteriors.choices[rowIndex * POSTERIOR_SIZE + rank],
      confidence: Math.fround(probabilities[rank] * maxConfidence),
      isMined: (posteriors.namedRanks[rowIndex] & (1 << rank)) !== 0,
    }))
    .sort((a, b) => b.confidence - a.confidence);
}

function listSamples({ patterns }: ColumnModel, ratios?: Float64Array): Sample[] {
  return patterns.flatMap((pattern, patternIndex) =>
    Array.from(pattern.samples.trueChoices, (trueChoice, rowIndex) => {
      const [{ choice, confidence, isMined }] = listCandidates(pattern.samples, rowIndex, pattern, ratios);
      const [weight, groupSize] = [ratios?.[trueChoice] ?? 1, pattern.samples.groupSizes[rowIndex]];
      return { patternIndex, confidence, isMined, isCorrect: choice === trueChoice, weight, groupSize };
    }),
  );
}

/** The given cells whose first candidate is another value, and is sure. */
function findDoubtful(sheet: Sheet, result: Omit<FillColumnResult, 'doubtful' | 'questions'>): Int32Array {
  const { column, isMultiLabel, choices, candidates, confidences } = result;
  const readCell = createCellReader(sheet, column);
  const getKey = memoize((cell: string) => splitCell(cell, isMultiLabel).map(normaliseLabel).sort().join('\0'));
  const getConfidence = (recordIndex: number) => confidences[recordIndex * CANDIDATE_COUNT];
  const recordIndices = findIndices(sheet.records, (record, recordIndex) => {
    const cell = getConfidence(recordIndex) >= MIN_DOUBTFUL_CONFIDENCE && readCell(record);
    return cell && getKey(cell) !== getKey(choices[candidates[recordIndex * CANDIDATE_COUNT]]);
  });
  return Int32Array.from(recordIndices.sort((a, b) => getConfidence(b) - getConfidence(a)));
}

/** Corrects the priors and finds the thresholds for the gaps of `sheet`, whose records `scores` describe. */
export function createColumnResult(
  model: ColumnModel,
  scores: ColumnScores,
  sheet: Sheet,
  annotations: Annotations,
  precision: number,
): Omit<FillColumnResult, 'questions'> {
  const { column, isMultiLabel, values, patterns, reason } = model;
  const { patternIndices } = scores;
  const gapIndices = findGaps(sheet, column, annotations);
  const validatedGaps = gapIndices.filter(
    (index) => patternIndices[index] >= 0 && isValidated(patterns[patternIndices[index]]),
  );
  const ratios = estimatePriorRatios(model, scores, validatedGaps);
  const gapSet = new Set(gapIndices);
  const candidates = new Int32Array(patternIndices.length * CANDIDATE_COUNT).fill(-1);
  const confidences = new Float32Array(candidates.length);
  const flags = scores.isNovel.map((isNovel) => isNovel * NOVEL_FLAG);
  patternIndices.forEach((patternIndex, recordIndex) => {
    if (patternIndex < 0) return;
    listCandidates(scores, recordIndex, patterns[patternIndex], gapSet.has(recordIndex) ? ratios : undefined)
      .slice(0, CANDIDATE_COUNT)
      .forEach(({ choice, confidence, isMined }, rank) => {
        candidates[recordIndex * CANDIDATE_COUNT + rank] = choice;
        confidences[recordIndex * CANDIDATE_COUNT + rank] = confidence;
        flags[recordIndex] |= Number(isMined) << rank;
      });
  });
  const gaps = gapIndices.map((recordIndex): Prediction => ({
    patternIndex: patternIndices[recordIndex],
    confidence: confidences[recordIndex * CANDIDATE_COUNT],
    isMined: (flags[recordIndex] & 1) !== 0,
  }));
  const result = {
    ...{ column, isMultiLabel, values, choices: listChoices(model), candidates, confidences, flags },
    ...(reason !== undefined && { reason }),
    ...(hasOnlySuggestions(model) && { hasOnlySuggestions: true }),
    curve: computeCurve(gaps, listSamples(model, ratios), precision),
    isRepresentative: model.sampling.isRandom && !ratios,
  };
  return { ...result, doubtful: findDoubtful(sheet, result) };
}
