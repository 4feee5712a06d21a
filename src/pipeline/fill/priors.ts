// Corrects for examples whose values are not as frequent as the gaps' (Saerens, Latinne and Decaestecker 2002).
import { range, sum } from '../../math/arrays.ts';
import { type ColumnModel, POSTERIOR_SIZE, type Posteriors, type Sampling } from './model.ts';
import { DESCRIPTION_EXAMPLE_COUNT } from './sources.ts';

const ITERATION_COUNT = 10;
/** The examples' own priors keep this weight, so that a poor classifier cannot drive a value's prior to 0. */
const SHRINKAGE = 0.1;
const PSEUDO_GAP_COUNT = 20;
/** In standard errors. */
const MIN_SHIFT_SCORE = 4;

/** The posteriors of a sheet's records, and the index of the pattern that gave each, or -1. */
export interface RecordPosteriors extends Posteriors {
  readonly patternIndices: Int8Array;
}

/** Writes a row's probabilities under priors that are multiplied by `ratios` to `shifted`. */
export function shiftPosterior(
  { choices, probabilities }: Posteriors,
  rowIndex: number,
  ratios: Float64Array | undefined,
  shifted: Float64Array,
): Float64Array {
  const start = rowIndex * POSTERIOR_SIZE;
  // The choices that are not listed keep their probability.
  let total = 1;
  for (let rank = 0; rank < POSTERIOR_SIZE; rank++) {
    shifted[rank] = probabilities[start + rank] * (ratios?.[choices[start + rank]] ?? 1);
    total += shifted[rank] - probabilities[start + rank];
  }
  for (let rank = 0; rank < POSTERIOR_SIZE; rank++) shifted[rank] /= total;
  return shifted;
}

/** For each choice, its mean probability over `rowIndices`. */
function computeMeanPosterior(
  posteriors: Posteriors,
  rowIndices: readonly number[],
  choiceCount: number,
  ratios?: Float64Array,
) {
  const [means, shifted] = [new Float64Array(choiceCount), new Float64Array(POSTERIOR_SIZE)];
  for (const rowIndex of rowIndices) {
    shiftPosterior(posteriors, rowIndex, ratios, shifted).forEach((probability, rank) => {
      if (probability > 0)
        means[posteriors.choices[rowIndex * POSTERIOR_SIZE + rank]] += probability / rowIndices.length;
    });
  }
  return means;
}

/** Whether some choice is far likelier, or far less likely, among the gaps than among the calibration samples. */
function hasPriorShift(
  { patterns, choiceValues }: ColumnModel,
  posteriors: RecordPosteriors,
  gapIndices: readonly number[],
): boolean {
  const gapMeans = computeMeanPosterior(posteriors, gapIndices, choiceValues.length);
  const sampleMeans = new Float64Array(choiceValues.length);
  let inverseSampleCount = 0;
  for (const [patternIndex, { length }] of Map.groupBy(gapIndices, (index) => posteriors.patternIndices[index])) {
    const { samples } = patterns[patternIndex];
    const [fraction, sampleCount] = [length / gapIndices.length, samples.trueChoices.length];
    computeMeanPosterior(samples, range(sampleCount), choiceValues.length).forEach(
      (mean, choice) => (sampleMeans[choice] += fraction * mean),
    );
    inverseSampleCount += fraction / sampleCount;
  }
  // The arcsine makes the variance of a proportion independent of its size.
  const stabilise = (proportion: number) => 2 * Math.asin(Math.sqrt(Math.min(proportion, 1)));
  const maxDifference = MIN_SHIFT_SCORE * Math.sqrt(inverseSampleCount + 1 / gapIndices.length);
  return gapMeans.some((mean, choice) => Math.abs(stabilise(mean) - stabilise(sampleMeans[choice])) > maxDifference);
}

function normaliseCounts(counts: ArrayLike<number>): Float64Array {
  const total = sum(counts);
  return Float64Array.from(counts, (count) => count / total);
}

/** Examples that were chosen before their value was known need no correction, so they count as drawn from `priors`. */
function computeRatios(priors: Float64Array, { stratifiedCounts, activeCount }: Sampling): Float64Array {
  const examplePriors = normaliseCounts(
    priors.map((prior, choice) => stratifiedCounts[choice] + 0.5 + activeCount * prior),
  );
  return priors.map((prior, choice) => prior / examplePriors[choice]);
}

/**
 * For each choice, its prior among the gaps divided by its prior among the examples. Undefined where the examples are
 * a random sample. `gapIndices` are records with a validated pattern.
 */
export function estimatePriorRatios(
  model: ColumnModel,
  posteriors: RecordPosteriors,
  gapIndices: readonly number[],
): Float64Array | undefined {
  const { sampling, choiceValues, descriptions, exampleCounts } = model;
  // Until the examples outweigh the values' names, the posteriors do not carry the examples' priors.
  if (descriptions && sum(exampleCounts) <= DESCRIPTION_EXAMPLE_COUNT) return undefined;
  if (gapIndices.length === 0 || (sampling.isRandom && !hasPriorShift(model, posteriors, gapIndices))) return undefined;
  const initialPriors = normaliseCounts(sampling.stratifiedCounts.map((count) => count + 0.5));
  const shrinkage = SHRINKAGE + ((1 - SHRINKAGE) * PSEUDO_GAP_COUNT) / (PSEUDO_GAP_COUNT + gapIndices.length);
  let priors = initialPriors;
  for (let iteration = 0; iteration < ITERATION_COUNT; iteration++) {
    const means = computeMeanPosterior(posteriors, gapIndices, choiceValues.length, computeRatios(priors, sampling));
    priors = normaliseCounts(means).map((mean, choice) => (1 - shrinkage) * mean + shrinkage * initialPriors[choice]);
  }
  return computeRatios(priors, sampling);
}
