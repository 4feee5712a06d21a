// One output's training set: its rows, with the regression target and the weight of each.
import { findIndices, takeElements, range } from '../../math/arrays.ts';
import { ANNOTATED } from '../learner.ts';
import type { Design } from './ridge.ts';

export interface TrainingSet extends Design {
  /** From 0 (negative) to 1 (positive). */
  readonly values: readonly number[];
  /** The indices into `rows` that held-out metrics are computed on. */
  readonly validationIndices: readonly number[];
  /** Where most of its negatives come from. */
  readonly negativeSource: 'unlabelled' | 'weak-labels' | 'annotations';
}

/** Beside explicit negatives, a few low-weight unlabelled rows represent the rest. Needed with few annotations. */
const BACKGROUND_COUNT = 150;
const BACKGROUND_WEIGHT = 0.05;
const MIN_NEGATIVE_COUNT = 20;

export function filterTrainingSet(trainingSet: TrainingSet, isIncluded: (row: number) => boolean): TrainingSet {
  const indices = findIndices(trainingSet.rows, isIncluded);
  const validationIndices = new Set(trainingSet.validationIndices);
  return {
    ...trainingSet,
    rows: takeElements(trainingSet.rows, indices),
    weights: takeElements(trainingSet.weights, indices),
    values: takeElements(trainingSet.values, indices),
    validationIndices: findIndices(indices, (index) => validationIndices.has(index)),
  };
}

/**
 * Most descriptions omit most terms. Treating unlabelled rows as negatives still ranks correctly (Elkan and Noto 2008),
 * but is noisier than explicit negatives, such as another colour's name, so those are preferred where there are enough.
 */
export function createTrainingSet(targets: Float32Array, annotationWeight: number): TrainingSet {
  const weakPositiveCount = targets.filter((target) => target > 0 && target < ANNOTATED).length;
  const weakNegativeCount = targets.filter((target) => target < 0 && target > -ANNOTATED).length;
  const usesAllRows = weakNegativeCount < weakPositiveCount;
  const labelledRows = findIndices(targets, (target) => target !== 0);
  const backgroundRows = findIndices(targets, (target) => target === 0).slice(0, BACKGROUND_COUNT);
  const rows = usesAllRows ? range(targets.length) : [...labelledRows, ...backgroundRows];
  const rowTargets = takeElements(targets, rows);
  const getWeight = (target: number) => {
    if (Math.abs(target) >= ANNOTATED) return annotationWeight;
    return target !== 0 || usesAllRows ? 1 : BACKGROUND_WEIGHT;
  };
  const hasEnoughNegatives = !usesAllRows && rowTargets.filter((target) => target < 0).length >= MIN_NEGATIVE_COUNT;
  const validationIndices = range(hasEnoughNegatives ? labelledRows.length : rows.length);
  return {
    rows,
    negativeSource: usesAllRows ? 'unlabelled' : weakPositiveCount > 0 ? 'weak-labels' : 'annotations',
    validationIndices,
    weights: rowTargets.map(getWeight),
    values: rowTargets.map((target) => Math.min(1, Math.max(0, target))),
  };
}
