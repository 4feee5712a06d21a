// "Ask me": the gaps whose values would fill most. Greedy facility location picks unsure gaps that resemble many other
// unsure gaps, and not each other (Wei, Iyer and Bilmes 2015).
import { uniqBy } from 'es-toolkit';
import { argMax, mean, range } from '../../math/arrays.ts';
import { createZeroMatrix, getRow, getRows, type Matrix } from '../../math/matrix.ts';
import { addMatrixInPlace } from '../../math/products.ts';
import type { Random } from '../../math/random.ts';
import { type Features, takeFeatureRows } from '../../math/vectors.ts';
import { computeFloatMean, computeGram, expandGram, type Gram } from './gram.ts';
import { getMemoised, type Memo } from './memo.ts';
import { CANDIDATE_COUNT, type FillColumnResult } from './result.ts';

/** Twice what the screen shows, so that it has more while the column retrains. */
const QUESTION_COUNT = 40;
const POOL_SIZE = 400;
/** Of the uncertainty. Answers about hard cases alone cannot show that the easy ones are right, and so fill little. */
const CALIBRATING_EXPONENT = 0.1;

export interface QuestionInputs {
  readonly vectors: Features;
  /** For each of `vectors`. */
  readonly weights: readonly number[];
  readonly groups: Int32Array;
  /** The given cells are too few to measure the precision, so the answers measure it too. */
  readonly answersCalibrate: boolean;
  readonly memo: Memo;
  readonly memoKey: string;
}

/** The weighted sum of each feature's cosine similarities about its mean. */
function computeSimilarities(features: Features, { weights, memo, memoKey }: QuestionInputs): Matrix {
  const { length } = features[0].rows;
  const similarities = createZeroMatrix(length, length);
  features.forEach((vectors, featureIndex) => {
    if (weights[featureIndex] === 0) return;
    const gram = expandGram(
      getMemoised<Gram>(memo, {
        key: `questions ${featureIndex} ${memoKey}`,
        inputs: vectors.rows,
        compute: (previous) => computeGram(vectors, previous),
        getByteSize: ({ products }) => products.data.byteLength,
      }),
      vectors.rows,
    );
    const means = getRows(gram).map(computeFloatMean);
    const totalMean = mean(means);
    const norms = getRows(gram).map((row, index) =>
      Math.sqrt(Math.max(row[index] - 2 * means[index] + totalMean, 1e-3)),
    );
    getRows(gram).forEach((row, a) => {
      for (let b = 0; b < length; b++) row[b] = (row[b] - means[a] - means[b] + totalMean) / (norms[a] * norms[b]);
    });
    addMatrixInPlace(similarities, gram, weights[featureIndex]);
  });
  return similarities;
}

export function selectQuestions(
  { confidences }: Pick<FillColumnResult, 'confidences'>,
  gapIndices: readonly number[],
  inputs: QuestionInputs,
  random: Random,
): Int32Array {
  const { vectors, groups, answersCalibrate } = inputs;
  // Drawn for every record, so that most of the pool survives a correction.
  const draws = Float64Array.from(groups, () => -Math.log(1 - random.float()));
  const exponent = answersCalibrate ? CALIBRATING_EXPONENT : 1;
  const getUncertainty = (recordIndex: number) => (1.001 - confidences[recordIndex * CANDIDATE_COUNT]) ** exponent;
  // A sample in proportion to the uncertainty (Efraimidis and Spirakis 2006), with one record of each group.
  const sampledIndices = gapIndices
    .map((recordIndex) => ({ recordIndex, key: draws[recordIndex] / getUncertainty(recordIndex) }))
    .sort((a, b) => a.key - b.key)
    .map(({ recordIndex }) => recordIndex);
  const pool = uniqBy(sampledIndices, (recordIndex) => groups[recordIndex]).slice(0, POOL_SIZE);
  if (pool.length === 0) return new Int32Array();
  const uncertainties = Float32Array.from(pool, getUncertainty);
  const similarities = computeSimilarities(takeFeatureRows(vectors, pool), inputs);
  const coverages = new Float32Array(pool.length);
  const selected = new Set<number>();
  function computeGain(candidate: number): number {
    if (selected.has(candidate)) return -1;
    const row = getRow(similarities, candidate);
    let gain = 1e-6;
    for (let index = 0; index < row.length; index++)
      gain += uncertainties[index] * Math.max(row[index] - coverages[index], 0);
    return gain * uncertainties[candidate];
  }
  while (selected.size < Math.min(QUESTION_COUNT, pool.length)) {
    const best = argMax(range(pool.length).map(computeGain));
    selected.add(best);
    getRow(similarities, best).forEach(
      (similarity, index) => (coverages[index] = Math.max(coverages[index], similarity)),
    );
  }
  return Int32Array.from(selected, (index) => pool[index]);
}
