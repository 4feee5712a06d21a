// Fits the outputs at their chosen settings, and calibrates their held-out scores.
import { mean, takeElements } from '../../math/arrays.ts';
import { getRow, stackRows } from '../../math/matrix.ts';
import { multiplyMatrices } from '../../math/tensors.ts';
import type { Tuning } from '../learner.ts';
import { fitSigmoid, type Sigmoid } from '../platt.ts';
import { fitGroupRidge } from './group-ridge.ts';
import type { NystromMap } from './nystrom.ts';
import type { TrainingSet } from './training-set.ts';

/** One output's fit at one cell of its tuning grid. */
interface CellFit {
  /** One for each landmark. */
  readonly coefficients: Float32Array;
  /** For each row, from the fit without its group. */
  readonly heldOutScores: Float32Array;
}

/** Fits each output at each of its `cells`. Training sets with the same rows and weights share the costly steps. */
export function fitCells(
  maps: readonly NystromMap[],
  trainingSets: readonly TrainingSet[],
  groups: readonly number[],
  ridges: readonly number[],
  cells: readonly (readonly Tuning['chosen'][])[],
): CellFit[][] {
  const designKeys = trainingSets.map(({ rows, weights }) => JSON.stringify([rows, weights]));
  const requests = cells.flatMap((outputCells, output) => outputCells.map((cell, index) => ({ output, cell, index })));
  const fits = cells.map((): CellFit[] => []);
  for (const batch of Map.groupBy(
    requests,
    ({ output, cell }) => `${cell.join()} ${designKeys.indexOf(designKeys[output])}`,
  ).values()) {
    const [mapIndex, ridgeIndex] = batch[0].cell;
    const { coordinates, whitener } = maps[mapIndex];
    const targets = stackRows(batch.map(({ output }) => trainingSets[output].values));
    const fit = fitGroupRidge(coordinates, trainingSets[batch[0].output], groups, targets, ridges[ridgeIndex]);
    const coefficients = multiplyMatrices(fit.coefficients, whitener);
    batch.forEach(({ output, index }, row) => {
      fits[output][index] = { coefficients: getRow(coefficients, row), heldOutScores: getRow(fit.heldOutScores, row) };
    });
  }
  return fits;
}

const takeEvaluatedScores = (scores: Float32Array, { rows, validationIndices }: TrainingSet) =>
  Float64Array.from(validationIndices, (index) => scores[rows[index]]);

export function calibrateScores(scores: Float32Array, trainingSet: TrainingSet): Sigmoid {
  const values = Float64Array.from(takeElements(trainingSet.values, trainingSet.validationIndices));
  return fitSigmoid(takeEvaluatedScores(scores, trainingSet), values);
}

/**
 * Each row takes the held-out score of the fit at the cell that its half of the groups did not choose. One sigmoid
 * serves both halves: with one each, their offsets would rank the halves by the other's fraction of positives.
 */
export function mergeHalves(
  halfFits: readonly CellFit[],
  halves: readonly number[],
  trainingSet: TrainingSet,
): Float32Array {
  const standardised = halfFits.map(({ heldOutScores }) => {
    const scores = takeEvaluatedScores(heldOutScores, trainingSet);
    const centre = mean(scores);
    const standardDeviation = Math.sqrt(mean(scores.map((score) => (score - centre) ** 2))) || 1;
    return heldOutScores.map((score) => (score - centre) / standardDeviation);
  });
  const scores = Float32Array.from(halves, (half, row) => standardised[half][row]);
  const { slope, offset } = calibrateScores(scores, trainingSet);
  return scores.map((score) => slope * score + offset);
}
