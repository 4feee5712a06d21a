/**
 * Ridge regression in the dual, on one block of rows. Predictions without a group g come in closed form (Pahikkala,
 * Boberg and Salakoski 2006):
 *
 *   A = (K + ridge I)^-1,   alpha = A y,   f(x) - f without g (x) = k(x)' A[:, g] A[g, g]^-1 alpha[g]
 */
import { dotFloats, mean, range } from '../../math/arrays.ts';
import { computeWhitener } from '../../math/decompositions.ts';
import { createZeroMatrix, getRow, getRows, type Matrix, transpose } from '../../math/matrix.ts';
import { computeDotProducts } from '../../math/products.ts';
import { multiplyMatrices } from '../../math/tensors.ts';
import { type Row, takeVectors, type Vectors } from '../../math/vectors.ts';
import { computeFloatMean, computeGram, expandGram, findDistinct, type Gram, transformDistinctRows } from './gram.ts';

/** For a kernel whose mean diagonal is 1. */
const RIDGES = { bytes: 0.5, dense: 0.3, sparse: 0.5 };
/** Added to the kernel, it gives an intercept that is hardly penalised. */
const INTERCEPT_VARIANCE = 4;
/** Vectors that vary less are constant but for rounding error. */
const MIN_VARIANCE = 1e-3;

interface KernelScaling {
  readonly columnMeans: Float32Array;
  readonly variance: number;
}

/** The costly part of a fit, which no target affects. */
export interface Factorisation extends KernelScaling {
  /** Only where the vectors are so long that it is worth its memory. */
  readonly gram?: Gram;
  /** A = factor factor' */
  readonly factor: Matrix;
}

/** The training rows come first in `vectors` and `groups`. The others are siblings, which do not train. */
interface BlockData {
  readonly vectors: Vectors;
  readonly groups: readonly number[];
  /** For each training row, the outputs whose target is 1. */
  readonly targets: readonly (readonly number[])[];
  readonly outputCount: number;
}

/** Centres and scales, in place, some rows' products with the training rows. */
function normaliseProducts(products: Matrix, { columnMeans, variance }: KernelScaling): Matrix {
  const totalMean = computeFloatMean(columnMeans);
  for (const row of getRows(products)) {
    const offset = totalMean - computeFloatMean(row);
    for (let index = 0; index < row.length; index++)
      row[index] = (row[index] - columnMeans[index] + offset) / variance + INTERCEPT_VARIANCE;
  }
  return products;
}

export function factoriseKernel(vectors: Vectors, previous?: Factorisation): Factorisation {
  const gram = computeGram(vectors, previous?.gram);
  const kernel = expandGram(gram, vectors.rows);
  const columnMeans = Float32Array.from(getRows(kernel), computeFloatMean);
  const variance = Math.max(mean(getRows(kernel).map((row, index) => row[index])) - mean(columnMeans), MIN_VARIANCE);
  const whitener = computeWhitener(normaliseProducts(kernel, { columnMeans, variance }), RIDGES[vectors.kind]);
  return { columnMeans, variance, factor: transpose(whitener), ...(vectors.kind === 'bytes' && { gram }) };
}

function addScaled(target: Float32Array, source: Float32Array, factor: number): void {
  for (let index = 0; index < target.length; index++) target[index] += factor * source[index];
}

/** Solves `matrix` x = `rightSides` by Gauss-Jordan elimination, for a small positive definite `matrix`. */
function solveSymmetric(matrix: readonly (readonly number[])[], rightSides: readonly Float32Array[]): Float32Array[] {
  const rows = matrix.map((row) => [...row]);
  const solutions = rightSides.map((rightSide) => rightSide.slice());
  rows.forEach((pivotRow, pivot) => {
    rows.forEach((row, rowIndex) => {
      if (rowIndex === pivot) return;
      const multiple = row[pivot] / pivotRow[pivot];
      for (let index = pivot; index < row.length; index++) row[index] -= multiple * pivotRow[index];
      addScaled(solutions[rowIndex], solutions[pivot], -multiple);
    });
  });
  solutions.forEach((solution, row) => addScaled(solution, solution, 1 / rows[row][row] - 1));
  return solutions;
}

/** By row of `vectors`: k(x)' factor, for each sibling whose vector is not that of a training row of its group. */
function whitenSiblings({ vectors, groups, targets }: BlockData, factorisation: Factorisation) {
  const trainingVectors = takeVectors(vectors, range(targets.length));
  const { positions } = findDistinct<Row>(vectors.rows);
  const getKey = (row: number) => `${groups[row]} ${positions[row]}`;
  const trainingKeys = new Set(range(targets.length).map(getKey));
  const rows = range(groups.length).filter((row) => !trainingKeys.has(getKey(row)));
  if (rows.length === 0) return new Map<number, Float32Array>();
  const whitened = transformDistinctRows(takeVectors(vectors, rows), (siblings) => {
    const products = transformDistinctRows(trainingVectors, (distinct) => computeDotProducts([distinct], [siblings]));
    return multiplyMatrices(normaliseProducts(transpose(products), factorisation), factorisation.factor);
  });
  return new Map(rows.map((row, index) => [row, getRow(whitened, index)]));
}

/** For each row of `vectors`, what its own group adds to its scores. Identical rows of a group share the array. */
function computeCorrections(data: BlockData, factorisation: Factorisation, alphas: Matrix, meanTargets: Float32Array) {
  const { vectors, groups, targets } = data;
  const whitenedSiblings = whitenSiblings(data, factorisation);
  const ridge = RIDGES[vectors.kind];
  const corrections = groups.map(() => new Float32Array());
  for (const members of Map.groupBy(range(groups.length), (row) => groups[row]).values()) {
    const rows = members.filter((row) => row < targets.length);
    const factorRows = rows.map((row) => getRow(factorisation.factor, row));
    const inverse = factorRows.map((a) => factorRows.map((b) => dotFloats(a, b)));
    const residuals = solveSymmetric(
      inverse,
      rows.map((row) => getRow(alphas, row)),
    );
    // Without the group, the mean targets differ too.
    const otherCount = targets.length - rows.length || 1;
    const meanShifts = new Float32Array(meanTargets.length);
    addScaled(meanShifts, meanTargets, rows.length / otherCount);
    for (const row of rows) for (const output of targets[row]) meanShifts[output] -= 1 / otherCount;

    const correctionsByVector = new Map<Row, Float32Array<ArrayBuffer>>();
    function computeCorrection(row: number, member: number) {
      const sibling = whitenedSiblings.get(row);
      const correction = meanShifts.slice();
      residuals.forEach((residual, other) => {
        // For a training row, k(x)' A is a row of I - ridge A.
        const influence = sibling
          ? dotFloats(factorRows[other], sibling)
          : Number(other === member) - ridge * inverse[member][other];
        addScaled(correction, residual, influence);
      });
      return correction;
    }
    members.forEach((row, member) => {
      corrections[row] = correctionsByVector.get(vectors.rows[row]) ?? computeCorrection(row, member);
      correctionsByVector.set(vectors.rows[row], corrections[row]);
    });
  }
  return corrections;
}

/** The scores are deviations from the mean targets. The weights are `coefficients`' sums of the training rows. */
export function fitBlock(data: BlockData, factorisation: Factorisation) {
  const { targets, outputCount } = data;
  const { factor, columnMeans, variance } = factorisation;
  const rowCount = targets.length;
  const meanTargets = new Float32Array(outputCount);
  const whitenedTargets = createZeroMatrix(outputCount, rowCount);
  targets.forEach((outputs, row) => {
    for (const output of outputs) {
      meanTargets[output] += 1 / rowCount;
      addScaled(getRow(whitenedTargets, output), getRow(factor, row), 1);
    }
  });
  const alphas = multiplyMatrices(factor, transpose(whitenedTargets));
  const outputCoefficients = transpose(alphas);
  const biases = getRows(outputCoefficients).map((coefficients, output) => {
    const meanAlpha = computeFloatMean(coefficients);
    for (let row = 0; row < rowCount; row++) coefficients[row] = (coefficients[row] - meanAlpha) / variance;
    return INTERCEPT_VARIANCE * meanAlpha * rowCount - dotFloats(coefficients, columnMeans) - meanTargets[output];
  });
  const corrections = computeCorrections(data, factorisation, alphas, meanTargets);
  return { coefficients: transpose(outputCoefficients), biases, corrections };
}
