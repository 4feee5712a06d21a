/**
 * Chooses each output's feature weights and ridge by the correlation of its leave-one-out scores with its targets. A
 * ranking metric depends on the first few ranks, where one wrong label would decide the choice.
 */
import { computeCorrelation, takeElements, range } from '../../math/arrays.ts';
import { getRow, getRows, createZeroMatrix, stackRows, takeRows } from '../../math/matrix.ts';
import { multiplyTransposed } from '../../math/tensors.ts';
import { canTuneOnOutput, describeTuningRule, type Tuning } from '../learner.ts';
import { createTrainingSet, type TrainingSet } from './training-set.ts';
import type { NystromMap } from './nystrom.ts';
import { type Design, fitRidges } from './ridge.ts';

/** Half of the default landmark count separates the settings in a quarter of the time. */
export const TUNING_WIDTH = 192;
/** Wrong labels make the grid noisy, so a weaker ridge has to be better by this fraction. */
const MIN_RELATIVE_GAIN = 0.01;
/** With pretrained models, the default weights give way to a gain of this over the count of positives. */
const SELECTION_NOISE = 0.6;

/** Leaving out a positive lowers its own score, so a fit with no skill has a negative correlation. All such fits tie. */
function computeSkill(scores: ArrayLike<number>, targets: ArrayLike<number>): number {
  return Math.max(0, computeCorrelation(scores, targets));
}

/** Every map but the last loses `handicap`. */
function selectCell(
  values: readonly (readonly number[])[],
  ridges: readonly number[],
  handicap: number,
): Tuning['chosen'] {
  const cells = values.flatMap((row, mapIndex) =>
    row.map((value, column) => ({ mapIndex, column, value: mapIndex < values.length - 1 ? value - handicap : value })),
  );
  const best = Math.max(...cells.map(({ value }) => value));
  const [{ mapIndex, column }] = cells
    .filter(({ value }) => value >= best * (1 - MIN_RELATIVE_GAIN))
    .sort((a, b) => ridges[b.column] - ridges[a.column] || b.value - a.value || b.mapIndex - a.mapIndex);
  return [mapIndex, column];
}

/** Outputs with similar training rows are tuned in one solve, where a row has its maximum weight among them. */
function mergeDesigns(trainingSets: readonly TrainingSet[]): Design {
  const weights = new Map<number, number>();
  for (const trainingSet of trainingSets) {
    trainingSet.rows.forEach((row, index) =>
      weights.set(row, Math.max(weights.get(row) ?? 0, Math.min(1, trainingSet.weights[index]))),
    );
  }
  return { rows: [...weights.keys()], weights: [...weights.values()] };
}

/** The rows of the maps that hold one output's validation examples, and their targets from 0 to 1. */
interface ValidationRows {
  readonly rows: readonly number[];
  readonly values: readonly number[];
}

/** `firstRow` is where the validation examples start in the maps. Undefined where they are too few to tune on. */
export function listValidationRows(targets: Float32Array, firstRow: number): ValidationRows | undefined {
  const { rows, values, validationIndices } = createTrainingSet(targets, 1);
  const validation = {
    rows: validationIndices.map((index) => firstRow + rows[index]),
    values: takeElements(values, validationIndices),
  };
  return canTuneOnOutput(validation.values.map((value) => value || -1)) ? validation : undefined;
}

/** For each training set, maps x ridges. It is scored on its validation rows, or without them by leave-one-out. */
function computeGrids(
  maps: readonly NystromMap[],
  trainingSets: readonly TrainingSet[],
  validations: readonly (ValidationRows | undefined)[],
  ridges: readonly number[],
): number[][][] {
  const design = mergeDesigns(trainingSets);
  if (design.rows.length === 0) return trainingSets.map(() => maps.map(() => ridges.map(() => 0)));
  const designIndices = new Map(design.rows.map((row, index) => [row, index]));
  const targets = createZeroMatrix(trainingSets.length, design.rows.length);
  const validationIndices = trainingSets.map((trainingSet, output) => {
    const indices = trainingSet.rows.map((row) => designIndices.get(row) ?? 0);
    indices.forEach((designIndex, index) => (getRow(targets, output)[designIndex] = trainingSet.values[index]));
    return takeElements(indices, trainingSet.validationIndices);
  });
  const fitsByMap = maps.map(({ coordinates }) => fitRidges(coordinates, TUNING_WIDTH, design, targets, ridges));
  return validationIndices.map((rows, output) =>
    fitsByMap.map((fits, mapIndex) => {
      const validation = validations[output];
      if (!validation) {
        const values = takeElements(getRow(targets, output), rows);
        return fits.map(({ heldOutScores }) => computeSkill(takeElements(getRow(heldOutScores, output), rows), values));
      }
      const coordinates = takeRows(maps[mapIndex].coordinates, validation.rows);
      const coefficients = stackRows(
        fits.map((fit) => getRow(fit.coefficients, output)),
        coordinates.cols,
      );
      return getRows(multiplyTransposed(coefficients, coordinates)).map((scores) =>
        computeSkill(scores, validation.values),
      );
    }),
  );
}

/** A row of each grid is named after the dominant feature of its map. */
export function tuneRidges(
  maps: readonly NystromMap[],
  trainingSets: readonly TrainingSet[],
  ridges: readonly number[],
  featureNames: readonly string[],
  validations: readonly (ValidationRows | undefined)[] = [],
): Tuning[] {
  const grids = trainingSets.map((): number[][] => []);
  const getGroupKey = (output: number) =>
    trainingSets[output].negativeSource === 'annotations' ? output : trainingSets[output].negativeSource;
  for (const outputs of Map.groupBy(range(trainingSets.length), getGroupKey).values()) {
    computeGrids(maps, takeElements(trainingSets, outputs), takeElements(validations, outputs), ridges).forEach(
      (grid, index) => (grids[outputs[index]] = grid),
    );
  }
  const hasPretrainedMaps = maps.length > featureNames.length + 1;
  const rowNames = hasPretrainedMaps
    ? [...featureNames, 'no pretrained model', 'default mix']
    : maps.map((_, mapIndex) => (mapIndex < maps.length - 1 ? featureNames[mapIndex] : 'all alike'));
  function getHandicap(output: number): number {
    const positiveCount = trainingSets[output].values.filter((value) => value > 0).length;
    if (!hasPretrainedMaps) return 0;
    // Leaving out the only positive says nothing.
    return positiveCount > 1 ? SELECTION_NOISE / positiveCount : Infinity;
  }
  return grids.map((values, output) => ({
    output,
    metric: 'Correlation',
    rows: { name: 'Leading feature', values: rowNames },
    columns: { name: 'Ridge', values: ridges },
    values,
    chosen: selectCell(values, ridges, getHandicap(output)),
    ...describeTuningRule(
      validations[output] !== undefined,
      (data) =>
        `The largest ridge that scores at least ${100 * (1 - MIN_RELATIVE_GAIN)}% of the best score on ${data} wins, with its best leading feature. Wrong labels make smaller differences unreliable.${hasPretrainedMaps ? ' The default mix stays unless another row beats it by more than chance would.' : ''}`,
    ),
  }));
}
