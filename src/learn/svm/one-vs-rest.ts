// One feature's linear SVMs, one per class, on the splits of a nested cross-validation.
import { findIndices, range, takeElements } from '../../math/arrays.ts';
import { createZeroMatrix, getRow, getRows, type Matrix, stackRows, takeRows } from '../../math/matrix.ts';
import { addMatrixInPlace } from '../../math/products.ts';
import type { Random } from '../../math/random.ts';
import { takeVectors, type Vectors } from '../../math/vectors.ts';
import {
  computeHyperplanes,
  computeMargins,
  createDualState,
  type DualState,
  type Hyperplanes,
  runCoordinateDescent,
  solveInBlocks,
} from './dual-descent.ts';
import type { NestedFolds, Split } from './nested-folds.ts';
import { getSampleGram, selectSample } from './gram.ts';

/** The count of groups at which a class's margins have about 70% of the range of a large class's. */
const SATURATION_GROUP_COUNT = 50;
/** Below this size of the largest class, the solver's tolerance shrinks in proportion. */
const PRECISION_GROUP_COUNT = 25;

export interface OneVsRestSolver {
  /** The fraction of the vectors' squared norm that varies between examples. */
  readonly relativeVariance: number;
  /** Whether the row is in the sample, which holds every example up to `MAX_GRAM_SIZE`. */
  readonly isSampled: (row: number) => boolean;
  /** For each cost and each split, its test rows x classes, from the sample. Rows outside it get 0. */
  computeSampleMargins(splits: readonly Split[], costs: readonly number[]): Matrix[][];
  /** The hyperplanes from the sample. */
  fitSample(cost: number): Hyperplanes;
  /** The hyperplanes from every example, and for each split its test rows x classes. */
  fitAll(splits: readonly Split[], cost: number): { hyperplanes: Hyperplanes; margins: Matrix[] };
}

interface Solution {
  readonly split: Split;
  readonly cost: number;
  readonly state: DualState;
}

/** A view of the rows of one split, which has one for each class. */
function takeSplitRows({ cols, data }: Matrix, splitIndex: number, classCount: number): Matrix {
  return {
    rows: classCount,
    cols,
    data: data.subarray(splitIndex * classCount * cols, (splitIndex + 1) * classCount * cols),
  };
}

function takeSplitState({ coefficients, margins }: DualState, splitIndex: number, classCount: number): DualState {
  return {
    coefficients: takeSplitRows(coefficients, splitIndex, classCount),
    margins: takeSplitRows(margins, splitIndex, classCount),
  };
}

/** One row for each split and each class, and one column for each of `examples`. */
function createCostMatrix(
  { classes, classWeights }: NestedFolds,
  splits: readonly Split[],
  cost: number,
  examples: readonly number[],
): Matrix {
  const classCount = classWeights.length;
  const costs = createZeroMatrix(splits.length * classCount, examples.length);
  splits.forEach(({ exampleWeights, groupCounts }, splitIndex) => {
    const negativeCosts = new Float32Array(examples.map((example) => -cost * exampleWeights[example]));
    for (const output of findIndices(groupCounts, Boolean))
      getRow(costs, splitIndex * classCount + output).set(negativeCosts);
    examples.forEach((example, index) => {
      if (classes[example] >= 0) costs.data[(splitIndex * classCount + classes[example]) * costs.cols + index] *= -1;
    });
  });
  return costs;
}

/**
 * On unseen rows, the margins of a small class hardly rise above -1, so a large class always wins. Their distance from
 * -1 grows with the square root of the class's size, and these factors undo that.
 */
function computeClassScales(
  { classes, groups }: NestedFolds,
  { exampleWeights, groupCounts }: Split,
  rows: readonly number[],
) {
  const groupSets = groupCounts.map(() => new Set<number>());
  for (const row of rows) if (exampleWeights[row] > 0) groupSets[classes[row]].add(groups[row]);
  return groupSets.map(({ size }) => size && Math.sqrt(1 + SATURATION_GROUP_COUNT / size));
}

function appendNegative({ weights: { data }, biases: [bias] }: Hyperplanes): Hyperplanes {
  return { weights: stackRows([data, data.map((weight) => -weight)]), biases: Float32Array.of(bias, -bias) };
}

/** In place. */
function scaleHyperplanes(hyperplanes: Hyperplanes, classScales: readonly number[]): Hyperplanes {
  getRows(hyperplanes.weights).forEach((row, output) => {
    for (let index = 0; index < row.length; index++) row[index] *= classScales[output];
    hyperplanes.biases[output] = (hyperplanes.biases[output] + 1) * classScales[output];
  });
  return hyperplanes;
}

/** `rows` are the labelled examples that have this feature. Every margin is shifted by 1, and scaled by class size. */
export function createOneVsRestSolver(
  vectors: Vectors,
  rows: readonly number[],
  folds: NestedFolds,
  random: Random,
): OneVsRestSolver {
  const classCount = folds.classWeights.length;
  const sample = selectSample(rows);
  const sampleIndices = new Map(sample.map((row, index) => [row, index]));
  const sampleVectors = takeVectors(vectors, sample);
  const gram = getSampleGram(sampleVectors);
  // The mean of the labels. Centred vectors need a bias near it.
  const priorBias = gram.kernel.isCentred ? 2 / classCount - 1 : 0;
  // Where every class is small, the margins on unseen rows differ by less than the default tolerance.
  const precision = Math.max(PRECISION_GROUP_COUNT / Math.max(...folds.fullSplit.groupCounts, 2), 1);

  function readMargins(split: Split, { data }: Matrix): Matrix {
    const classScales = computeClassScales(folds, split, sample);
    const margins = createZeroMatrix(split.testRows.length, classCount);
    split.testRows.forEach((row, index) => {
      const sampleIndex = sampleIndices.get(row);
      if (sampleIndex === undefined) return;
      for (let output = 0; output < classCount; output++) {
        const margin = data[output * sample.length + sampleIndex];
        margins.data[index * classCount + output] = (margin + 1) * classScales[output];
      }
    });
    return margins;
  }

  const solutions: Solution[] = [];

  /** Starts from the mean of the nearest earlier solutions, among those that saw no test row of `split`. */
  function writeStartState(split: Split, cost: number, target: DualState, splitIndex: number): void {
    const usable = solutions.filter((solution) =>
      split.excludedFolds.every((fold) => solution.split.excludedFolds.includes(fold)),
    );
    const getDistance = (solution: Solution) =>
      Math.abs(Math.log(solution.cost / cost)) + solution.split.excludedFolds.length / 10;
    const minDistance = Math.min(...usable.map(getDistance));
    const nearest = usable.filter((solution) => getDistance(solution) === minDistance);
    const start = takeSplitState(target, splitIndex, classCount);
    if (nearest.length === 0) start.margins.data.fill(priorBias);
    for (const { state } of nearest) {
      addMatrixInPlace(start.coefficients, state.coefficients, 1 / nearest.length);
      addMatrixInPlace(start.margins, state.margins, 1 / nearest.length);
    }
  }

  function solveSplits(splits: readonly Split[], cost: number): DualState[] {
    const state = createDualState(splits.length * classCount, sample.length);
    splits.forEach((split, splitIndex) => writeStartState(split, cost, state, splitIndex));
    runCoordinateDescent(gram, createCostMatrix(folds, splits, cost, sample), state, random, precision);
    const states = splits.map((_, splitIndex) => takeSplitState(state, splitIndex, classCount));
    splits.forEach((split, splitIndex) => solutions.push({ split, cost, state: states[splitIndex] }));
    return states;
  }

  function computeSampleMargins(splits: readonly Split[], costs: readonly number[]): Matrix[][] {
    return costs.map((cost) =>
      solveSplits(splits, cost).map(({ margins }, index) => readMargins(splits[index], margins)),
    );
  }

  function fitSample(cost: number): Hyperplanes {
    const [state] = solveSplits([folds.fullSplit], cost);
    const classScales = computeClassScales(folds, folds.fullSplit, sample);
    return scaleHyperplanes(computeHyperplanes(sampleVectors, gram, state.coefficients, priorBias), classScales);
  }

  function fitInBlocks(splits: readonly Split[], cost: number) {
    // The best cost is about inversely proportional to the square root of the example count.
    const fullCost = cost * Math.sqrt(sample.length / rows.length);
    const allSplits = [folds.fullSplit, ...splits];
    // With two classes, the second's SVM is the negative of the first's.
    const solvedCount = classCount === 2 ? 1 : classCount;
    const { weights, biases } = solveInBlocks(
      takeVectors(vectors, rows),
      { kernel: gram.kernel, problemCount: allSplits.length * solvedCount, priorBias },
      (block) => {
        const costs = createCostMatrix(folds, allSplits, fullCost, takeElements(rows, block));
        return solvedCount === classCount
          ? costs
          : takeRows(
              costs,
              allSplits.map((_, index) => index * classCount),
            );
      },
      random,
    );
    const [hyperplanes, ...splitHyperplanes] = allSplits.map((split, splitIndex) => {
      const solved = {
        weights: takeSplitRows(weights, splitIndex, solvedCount),
        biases: biases.slice(splitIndex * solvedCount, (splitIndex + 1) * solvedCount),
      };
      return scaleHyperplanes(
        solvedCount === classCount ? solved : appendNegative(solved),
        computeClassScales(folds, split, rows),
      );
    });
    const margins = splits.map(({ testRows }, splitIndex) =>
      computeMargins(splitHyperplanes[splitIndex], [takeVectors(vectors, testRows)]),
    );
    // A copy, so that the model does not retain the folds' weights.
    return { hyperplanes: { ...hyperplanes, weights: takeRows(hyperplanes.weights, range(classCount)) }, margins };
  }

  return {
    relativeVariance: gram.kernel.relativeVariance,
    isSampled: (row) => sampleIndices.has(row),
    computeSampleMargins,
    fitSample,
    fitAll: (splits, cost) =>
      sample === rows
        ? { margins: computeSampleMargins(splits, [cost])[0], hyperplanes: fitSample(cost) }
        : fitInBlocks(splits, cost),
  };
}
