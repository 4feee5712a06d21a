/**
 * How visible each word is (after Berg, Berg and Shih 2010): the correlation between its mentions and their
 * leave-one-out prediction from the images, under its best feature weights. All words share one solve per map.
 */
import { computeCorrelation, takeElements, range } from '../../math/arrays.ts';
import { getColumn, stackRows, type Matrix, getRow } from '../../math/matrix.ts';
import type { Features } from '../../math/vectors.ts';
import { createTrainingSet } from './training-set.ts';
import { fitNystromMaps } from './nystrom.ts';
import { fitRidges } from './ridge.ts';
import { TUNING_WIDTH } from './tuning.ts';

const RIDGE = 0.5;

export interface WordVisibility {
  /** From 0, no better than chance, to 1. */
  readonly visibility: number;
  /** Each example's held-out score. */
  readonly scores: Float32Array;
}

/** `targets` is examples x words. The examples must be distinct and in random order. */
export function estimateWordVisibility(features: Features, targets: Matrix): WordVisibility[] {
  const targetColumns = range(targets.cols).map((word) => getColumn(targets, word));
  const mentions = stackRows(
    targetColumns.map((column) => column.map((target) => Math.max(0, target))),
    targets.rows,
  );
  const rows = range(targets.rows);
  const design = { rows, weights: rows.map(() => 1) };
  const fits = fitNystromMaps(features, TUNING_WIDTH).maps.flatMap(({ coordinates }) =>
    fitRidges(coordinates, TUNING_WIDTH, design, mentions, [RIDGE]),
  );
  return targetColumns.map((column, word) => {
    const trainingSet = createTrainingSet(column, 1);
    const [validationIndices, values] = [
      takeElements(trainingSet.rows, trainingSet.validationIndices),
      takeElements(trainingSet.values, trainingSet.validationIndices),
    ];
    return fits
      .map(({ heldOutScores }) => getRow(heldOutScores, word))
      .map((scores) => ({
        scores,
        visibility: Math.max(0, computeCorrelation(takeElements(scores, validationIndices), values)),
      }))
      .reduce((best, next) => (next.visibility > best.visibility ? next : best));
  });
}
