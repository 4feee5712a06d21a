/**
 * Ridge regression with the predictions of the fits that each omit one group, in closed form (An, Liu and Venkatesh
 * 2007). In whitened coordinates z, with Z the group's training rows and r their residuals:
 *
 *   held out(z) = fitted(z) - z' Z' (I - Z Z')^-1 r
 */
import { solve } from 'ml-matrix';
import { dot, dotFloats, range, sum, takeElements } from '../../math/arrays.ts';
import { computeWhitener } from '../../math/decompositions.ts';
import { createZeroMatrix, getRow, getRows, type Matrix, stackRows, takeRows, transpose } from '../../math/matrix.ts';
import { multiplyMatrices, multiplyTransposed } from '../../math/tensors.ts';
import { computeRowGram, type Design, weightDesign, whitenRows } from './ridge.ts';

/** Keeps I - Z Z' invertible in 32 bits. */
const JITTER = 1e-5;

interface GroupRidgeFit {
  /** outputs x columns */
  readonly coefficients: Matrix;
  /** outputs x the rows of `groups`. NaN for a row whose group has no row in the design. */
  readonly heldOutScores: Matrix;
}

/** `targets` is outputs x the design's rows. `groups` covers the first rows of `coordinates`. */
export function fitGroupRidge(
  coordinates: Matrix,
  design: Design,
  groups: ArrayLike<number>,
  targets: Matrix,
  ridge: number,
): GroupRidgeFit {
  const { rows, weights } = design;
  const { sqrtWeights, scaled, scaledTargets } = weightDesign(coordinates, Infinity, design, targets);
  const whitener = computeWhitener(computeRowGram(transpose(scaled)), ridge);
  // Omitting a group also moves the targets' mean. The fit to a constant, as one more output, accounts for that.
  const allTargets = stackRows([...getRows(scaledTargets), sqrtWeights], rows.length);
  const whitenedCoefficients = multiplyTransposed(multiplyMatrices(allTargets, scaled), whitener);

  const designIndicesByGroup = Map.groupBy(range(rows.length), (index) => groups[rows[index]]);
  const scoredRows = range(groups.length).filter((row) => designIndicesByGroup.has(groups[row]));
  const scoredIndices = new Map(scoredRows.map((row, index) => [row, index]));
  const whitened = whitenRows(takeRows(coordinates, scoredRows), whitener);
  const fitted = multiplyTransposed(whitened, whitenedCoefficients);
  const totalWeight = sum(weights);
  const heldOutScores = createZeroMatrix(targets.rows, groups.length);
  heldOutScores.data.fill(NaN);

  for (const [group, members] of Map.groupBy(range(scoredRows.length), (index) => groups[scoredRows[index]])) {
    const designIndices = designIndicesByGroup.get(group) ?? [];
    const trainedMembers = designIndices.map((index) => scoredIndices.get(rows[index]) ?? 0);
    const factors = takeElements(sqrtWeights, designIndices);
    const computeInfluences = (member: number) =>
      trainedMembers.map(
        (other, index) => factors[index] * dotFloats(getRow(whitened, member), getRow(whitened, other)),
      );
    const system = trainedMembers.map((member, index) =>
      computeInfluences(member).map(
        (influence, other) => (index === other ? 1 + JITTER : 0) - factors[index] * influence,
      ),
    );
    const residuals = trainedMembers.map((member, index) =>
      Array.from(
        getRow(fitted, member),
        (value, output) => getRow(allTargets, output)[designIndices[index]] - factors[index] * value,
      ),
    );
    const corrections =
      system.length === 1
        ? residuals[0].map((residual) => [residual / system[0][0]])
        : solve(system, residuals).transpose().to2DArray();
    const remainingWeight = Math.max(totalWeight - dot(factors, factors), 1e-6);
    const meanShifts = getRows(scaledTargets).map(
      (row) => dot(takeElements(row, designIndices), factors) / remainingWeight,
    );
    for (const member of members) {
      const influences = computeInfluences(member);
      const scores = corrections.map(
        (correction, output) => getRow(fitted, member)[output] - dot(influences, correction),
      );
      meanShifts.forEach((shift, output) => {
        getRow(heldOutScores, output)[scoredRows[member]] = scores[output] + shift * scores[targets.rows];
      });
    }
  }
  return {
    coefficients: multiplyMatrices(takeRows(whitenedCoefficients, range(targets.rows)), whitener),
    heldOutScores,
  };
}
