// Chooses one feature's cost, and collects the held-out margins that the fusion weights are fitted on.
import { argMax, findIndices, mean, takeElements } from '../../math/arrays.ts';
import { type Matrix, takeRows } from '../../math/matrix.ts';
import type { Random } from '../../math/random.ts';
import { isEmptyRow, type Vectors } from '../../math/vectors.ts';
import { computeMargins, type Hyperplanes } from './dual-descent.ts';
import { fitFusion, type GetMargins, type HeldOutBlock } from './fusion.ts';
import type { NestedFolds, Split } from './nested-folds.ts';
import { createOneVsRestSolver } from './one-vs-rest.ts';

/** Limits the examples x classes that a cost is evaluated on, for each fold. */
const MAX_TUNING_MARGIN_COUNT = 20_000;
/** Untuned, a low cost keeps the SVMs near the nearest class mean, which a few examples estimate best. */
const FIXED_COST_FACTOR = 0.2;

/**
 * What the cost and the fusion weights are chosen on.
 * - `fixed`: nothing, as there are too few examples.
 * - `nested`: inner splits, separately for each outer fold.
 * - `sampled`: as `nested`, but all folds share the cost, and a fold's weights come from the other outer folds. On
 *   thousands of examples, the bias of that is well below the standard error.
 * - `validation`: the validation set.
 */
export type TuningMode = 'fixed' | 'nested' | 'sampled' | 'validation';

export interface FeatureFit<Model = unknown> {
  readonly model: Model;
  /** The prior of its fusion weight, relative to the other features. */
  readonly priorWeight: number;
  /** For each cost. Empty in the `fixed` mode. */
  readonly likelihoods: readonly number[];
  /** For each outer split, the margins of its test rows at the chosen cost. */
  readonly outerMargins: readonly GetMargins[];
  /** In the `nested` mode, for each fold: margins at the cost that was chosen without it. */
  readonly nestedMargins?: readonly { readonly outer: GetMargins; readonly inner: readonly GetMargins[] }[];
  readonly validationMargins?: GetMargins;
}

export interface FeatureFitOptions {
  readonly folds: NestedFolds;
  readonly costs: readonly number[];
  readonly mode: TuningMode;
  readonly validation?: { readonly vectors: Vectors; readonly classes: Int32Array };
}

export const lacksText = ({ kind, rows }: Vectors, rowIndex: number) => kind === 'sparse' && isEmptyRow(rows[rowIndex]);

/** The labelled rows that have this feature. */
export const findExampleRows = (vectors: Vectors, classes: Int32Array) =>
  findIndices(classes, (output, row) => output >= 0 && !lacksText(vectors, row));

const toGetter =
  (margins: Matrix): GetMargins =>
  (rows) =>
    takeRows(margins, rows);

/** `margins` is for each feature. Only the rows that pass `isIncluded` count. */
export function createBlock(
  classes: Int32Array,
  { testRows, groupCounts }: Pick<Split, 'testRows' | 'groupCounts'>,
  margins: readonly GetMargins[],
  isIncluded: (row: number) => boolean,
): HeldOutBlock {
  return {
    margins,
    classes: testRows.map((row) => (isIncluded(row) ? classes[row] : -1)),
    groupCounts,
  };
}

/** The indices of the inner splits that did not train on `fold`. */
export const findInnerSplits = ({ innerSplits }: NestedFolds, fold: number) =>
  findIndices(innerSplits, ({ excludedFolds }) => excludedFolds.includes(fold));

export function fitFeature(vectors: Vectors, options: FeatureFitOptions, random: Random): FeatureFit<Hyperplanes> {
  const { folds, costs, mode, validation } = options;
  const { classes, classWeights, foldIndices, fullSplit, outerSplits, innerSplits } = folds;
  const rows = findExampleRows(vectors, classes);
  const solver = createOneVsRestSolver(vectors, rows, folds, random);
  const prior = { featureWeights: [1], classWeights, groupCounts: fullSplit.groupCounts, isFixed: false };
  const computeLikelihood = (blocks: HeldOutBlock[], foldCount = 1) =>
    fitFusion(blocks, prior, foldCount * MAX_TUNING_MARGIN_COUNT).likelihood;

  function fitAtCost(cost: number, likelihoods: readonly number[]): FeatureFit<Hyperplanes> {
    const { hyperplanes, margins } = solver.fitAll(outerSplits, cost);
    return {
      model: hyperplanes,
      priorWeight: solver.relativeVariance,
      likelihoods,
      outerMargins: margins.map(toGetter),
    };
  }

  if (mode === 'fixed') {
    // At a low cost, classes of unequal size are told apart by their biases more than by the features.
    const sizes = fullSplit.groupCounts.filter(Boolean);
    const imbalance = Math.max(1, ...sizes) / Math.min(...sizes) || 1;
    return fitAtCost((FIXED_COST_FACTOR * Math.min(...costs) * imbalance ** 2) / solver.relativeVariance, []);
  }

  if (validation) {
    const split = { ...fullSplit, testRows: [...validation.classes.keys()] };
    const likelihoods = costs.map((cost) => {
      const margins = toGetter(computeMargins(solver.fitSample(cost), [validation.vectors]));
      return computeLikelihood(
        [createBlock(validation.classes, split, [margins], (row) => !lacksText(validation.vectors, row))],
        outerSplits.length,
      );
    });
    const fit = fitAtCost(costs[argMax(likelihoods)], likelihoods);
    return { ...fit, validationMargins: toGetter(computeMargins(fit.model, [validation.vectors])) };
  }

  const innerMargins = solver.computeSampleMargins(innerSplits, costs).map((margins) => margins.map(toGetter));
  const likelihoodsByFold = outerSplits.map((_, fold) => {
    const isIncluded = (row: number) => solver.isSampled(row) && foldIndices[row] !== fold;
    return innerMargins.map((margins) =>
      computeLikelihood(
        findInnerSplits(folds, fold).map((index) =>
          createBlock(classes, innerSplits[index], [margins[index]], isIncluded),
        ),
      ),
    );
  });
  const likelihoods = costs.map((_, index) => mean(likelihoodsByFold.map((foldLikelihoods) => foldLikelihoods[index])));
  const fit = fitAtCost(costs[argMax(likelihoods)], likelihoods);
  if (mode === 'sampled') return fit;

  const nestedMargins = outerSplits.map((split, fold) => {
    const costIndex = argMax(likelihoodsByFold[fold]);
    const isSameCost = costIndex === argMax(likelihoods);
    const outer = isSameCost
      ? fit.outerMargins[fold]
      : toGetter(solver.computeSampleMargins([split], [costs[costIndex]])[0][0]);
    return { outer, inner: takeElements(innerMargins[costIndex], findInnerSplits(folds, fold)) };
  });
  return { ...fit, nestedMargins };
}
