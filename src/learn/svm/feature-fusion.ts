// Fits and applies the two sets of fusion weights: one for rows with text, and one for rows without.
import { findIndices, range, takeElements } from '../../math/arrays.ts';
import { createZeroMatrix, type Matrix, putRows, takeRows } from '../../math/matrix.ts';
import { type Features, getRowCount } from '../../math/vectors.ts';
import { computePosteriorLogOdds } from '../posterior.ts';
import { createBlock, type FeatureFit, findInnerSplits, lacksText, type TuningMode } from './feature-fit.ts';
import { fitFusion, type HeldOutBlock } from './fusion.ts';
import type { NestedFolds } from './nested-folds.ts';
import { computeFusedLogits, type Fusion } from './softmax-regression.ts';

/** Limits the examples x classes that the model's fusion weights are fitted on, and those of all folds together. */
const MAX_FUSION_MARGIN_COUNT = 400_000;
/** Overrides that limit where there are very many classes. */
const MIN_FUSION_EXAMPLE_COUNT = 200;

export interface Fusions {
  readonly fusionWithText: Fusion;
  /** Over the features that are not text. Absent where there are none. */
  readonly fusionWithoutText?: Fusion;
}

export interface TrainingData {
  readonly features: Features;
  readonly folds: NestedFolds;
  readonly mode: TuningMode;
  readonly validation?: { readonly features: Features; readonly classes: Int32Array };
}

const findImageFeatures = (features: Features) => findIndices(features, ({ kind }) => kind !== 'sparse');
const hasAllText = (features: Features, rowIndex: number) => !features.some((vectors) => lacksText(vectors, rowIndex));

export function fuseMargins(
  { fusionWithText, fusionWithoutText }: Fusions,
  features: Features,
  margins: readonly Matrix[],
): Matrix {
  const logits = computeFusedLogits(fusionWithText, margins);
  const rowsWithoutText = range(getRowCount(features)).filter((rowIndex) => !hasAllText(features, rowIndex));
  const imageMargins = takeElements(margins, findImageFeatures(features)).map((featureMargins) =>
    takeRows(featureMargins, rowsWithoutText),
  );
  putRows(
    logits,
    rowsWithoutText,
    fusionWithoutText
      ? computeFusedLogits(fusionWithoutText, imageMargins)
      : createZeroMatrix(rowsWithoutText.length, logits.cols),
  );
  return computePosteriorLogOdds(logits, true);
}

/** The held-out margins that the fusion weights for `fold` are fitted on, or without `fold` the model's own. */
function collectBlocks(
  { features, folds, validation }: TrainingData,
  fits: readonly FeatureFit[],
  fold?: number,
): HeldOutBlock[] {
  const { classes, foldIndices, fullSplit, outerSplits, innerSplits } = folds;
  if (validation) {
    const split = { ...fullSplit, testRows: range(validation.classes.length) };
    const margins = fits.flatMap(({ validationMargins }) => validationMargins ?? []);
    return [createBlock(validation.classes, split, margins, (row) => hasAllText(validation.features, row))];
  }
  const isIncluded = (row: number) => foldIndices[row] !== fold && hasAllText(features, row);
  if (fold !== undefined && fits[0].nestedMargins) {
    return findInnerSplits(folds, fold).map((splitIndex, index) => {
      const margins = fits.flatMap(({ nestedMargins }) => nestedMargins?.[fold].inner[index] ?? []);
      return createBlock(classes, innerSplits[splitIndex], margins, isIncluded);
    });
  }
  return outerSplits.map((split, index) =>
    createBlock(
      classes,
      split,
      fits.map(({ outerMargins }) => outerMargins[index]),
      isIncluded,
    ),
  );
}

export function takeFeatures(data: TrainingData, featureIndices: readonly number[]): TrainingData {
  const { features, validation } = data;
  return {
    ...data,
    features: takeElements(features, featureIndices),
    validation: validation && { ...validation, features: takeElements(validation.features, featureIndices) },
  };
}

export function fitFusions(data: TrainingData, fits: readonly FeatureFit[], fold?: number): Fusions {
  const { classWeights, fullSplit, outerSplits } = data.folds;
  const fitOn = (featureIndices: readonly number[]) => {
    const selectedFits = takeElements(fits, featureIndices);
    return fitFusion(
      collectBlocks(takeFeatures(data, featureIndices), selectedFits, fold),
      {
        featureWeights: selectedFits.map(({ priorWeight }) => priorWeight),
        pretrainedFeatures: findIndices(featureIndices, (feature) => data.features[feature].isPretrained),
        classWeights,
        groupCounts: (fold === undefined ? fullSplit : outerSplits[fold]).groupCounts,
        isFixed: data.mode === 'fixed',
      },
      Math.max(
        MAX_FUSION_MARGIN_COUNT / (fold === undefined ? 1 : outerSplits.length),
        MIN_FUSION_EXAMPLE_COUNT * classWeights.length,
      ),
    ).fusion;
  };
  const imageFeatures = findImageFeatures(data.features);
  const fusionWithText = fitOn(range(fits.length));
  const isNeeded = fold === undefined || outerSplits[fold].testRows.some((row) => !hasAllText(data.features, row));
  if (imageFeatures.length === 0 || !isNeeded) return { fusionWithText };
  return {
    fusionWithText,
    fusionWithoutText: imageFeatures.length === fits.length ? fusionWithText : fitOn(imageFeatures),
  };
}
