// Reference definitions in 64 bits, used to compare our results with those of the reference tools.
import { computePairwiseSums, computeShiftedKernel } from '../learn/kernel-functions.ts';
import { createBinaryProblem } from '../learn/svm/binary-svm.ts';
import type { Examples } from '../learn/learner.ts';
import type { LinearSvmModel } from '../learn/learners/linear-svm.ts';
import { solveDual } from '../learn/svm/smo.ts';
import { argMax, dot, findIndices, sum } from '../math/arrays.ts';
import { getColumn, type Matrix, getRow, getRows } from '../math/matrix.ts';
import { type Features, toMatrix } from '../math/vectors.ts';

export const predictLabels = (scores: Matrix) => getRows(scores).map(argMax);

/** 1 for two empty descriptors. */
export function computeCosine(a: ArrayLike<number>, b: ArrayLike<number>): number {
  const normProduct = Math.sqrt(dot(a, a) * dot(b, b));
  return normProduct ? dot(a, b) / normProduct : Number(dot(a, a) === dot(b, b));
}

/** Solves SVMs on the features, and returns each solution's exact dual objective. Without `gamma`, they are linear. */
export function createDualObjective(features: Features): (signs: Float32Array, cost: number, gamma?: number) => number {
  const points = getRows(toMatrix(features));
  const products = points.map((a) => points.map((b) => dot(a, b)));
  const sums = {
    rbf: computePairwiseSums('rbf', features, features),
    linear: computePairwiseSums('linear', features, features),
  };
  return (signs, cost, gamma) => {
    const gram = gamma === undefined ? sums.linear : computeShiftedKernel('rbf', sums.rbf, gamma);
    const { coefficients } = solveDual(gram, createBinaryProblem(signs), cost);
    const kernel = (i: number, j: number) =>
      gamma === undefined ? products[i][j] : Math.exp(-gamma * (products[i][i] + products[j][j] - 2 * products[i][j]));
    const support = findIndices(coefficients, Boolean);
    const computeDecisionValue = (i: number) => sum(support.map((j) => coefficients[j] * kernel(i, j)));
    return sum(support.map((i) => coefficients[i] * (computeDecisionValue(i) / 2 - signs[i])));
  };
}

/** One for each output. */
export function computePrimalObjectives(
  { weights, biases }: LinearSvmModel,
  { features, targets }: Examples,
  lambda: number,
): number[] {
  const points = getRows(toMatrix(features));
  return Array.from(biases, (bias, output) => {
    const [weightRow, signs] = [getRow(weights, output), getColumn(targets, output)];
    const losses = points.map((point, index) => Math.max(0, 1 - signs[index] * (dot(weightRow, point) + bias)) ** 2);
    return (sum(losses) + lambda * dot(weightRow, weightRow)) / 2;
  });
}
