/**
 * A softmax over described classes and "none of these", which examples then adapt.
 *
 *   logit(class | x) = description . x + adaptation . (x - centre)
 *
 * The adaptation minimises the examples' cross-entropy plus a ridge penalty, so it starts at 0, and an example that
 * is already classified correctly changes little. Centring keeps one class's first example from attracting every image.
 */
import { z } from 'zod';
import { argMax, dotFloats, findIndices, range, sum, takeElements } from '../../math/arrays.ts';
import { createZeroMatrix, getRow, getRows, type Matrix, stackRows } from '../../math/matrix.ts';
import { addMatrixInPlace, computeWeightedSums, projectFeatures } from '../../math/products.ts';
import { type DenseVectors, takeVectors, toMatrix, type Vectors } from '../../math/vectors.ts';
import { type Background, computeBackgroundLogits } from '../descriptions.ts';
import { getClassIndices, type Learner } from '../learner.ts';
import { computePosteriorLogOdds } from '../posterior.ts';
import { sampleTrainingRows } from '../sampling.ts';

/** The descriptions' logits are overconfident, so that an example on the right side would teach nothing. */
const DESCRIPTION_WEIGHT = 0.5;
/** The prior variance of each entry of the adaptation. */
const ADAPTATION_VARIANCE = 15;
const STEP_COUNT = 60;
const MAX_EXAMPLE_COUNT = 3000;

const settings = z
  .object({
    kind: z.literal('zero-shot'),
    classNames: z.array(z.string()).default([]).meta({
      title: 'Class names',
      description: 'In English. They need no example, and the labels of the data join them.',
    }),
  })
  .meta({
    title: 'Zero-shot',
    description: 'Starts from what the names of the classes mean to SigLIP, and adapts to each labelled image.',
  });

interface ZeroShotModel {
  /** The index of the text model's feature. */
  readonly feature: number;
  /** classes x the feature's width */
  readonly weights: Matrix;
  readonly biases: Float32Array;
  readonly background: Background;
}

/** rows x (classes, then the background). */
function computeLogits({ weights, biases, background }: ZeroShotModel, embeddings: Vectors): Matrix {
  const backgroundLogits = computeBackgroundLogits(background, embeddings);
  const rows = getRows(projectFeatures([embeddings], weights)).map((row, rowIndex) =>
    Float32Array.of(...row.map((logit, output) => logit + biases[output]), backgroundLogits[rowIndex]).map(
      (logit) => DESCRIPTION_WEIGHT * logit,
    ),
  );
  return stackRows(rows, weights.rows + 1);
}

/** examples x classes: the derivatives of the cross-entropy by the classes' logits. */
function computeResiduals(priorLogits: Matrix, changes: Matrix, classes: readonly number[]): Matrix {
  const rows = getRows(priorLogits).map((priorRow, rowIndex) => {
    const logits = priorRow.map((logit, output) => logit + (getRow(changes, rowIndex)[output] ?? 0));
    const maxLogit = logits[argMax(logits)];
    const odds = logits.map((logit) => Math.exp(logit - maxLogit));
    const total = sum(odds);
    return odds.subarray(0, -1).map((value, output) => value / total - Number(output === classes[rowIndex]));
  });
  return stackRows(rows);
}

/** Nesterov's accelerated gradient descent. Returns classes x the width of `centred`. */
function fitAdaptation(centred: DenseVectors, priorLogits: Matrix, classes: readonly number[]): Matrix {
  const penalty = 1 / ADAPTATION_VARIANCE;
  const stepSize = 1 / (penalty + estimateLargestEigenvalue(centred) / 2);
  let [current, lookahead] = range(2).map(() => createZeroMatrix(priorLogits.cols - 1, centred.width));
  for (const step of range(STEP_COUNT)) {
    const residuals = computeResiduals(priorLogits, projectFeatures([centred], lookahead), classes);
    const gradient = addMatrixInPlace(computeWeightedSums(centred, residuals), lookahead, penalty);
    const [previous, momentum] = [current, step / (step + 3)];
    current = addMatrixInPlace(lookahead, gradient, -stepSize);
    lookahead = {
      ...current,
      data: current.data.map((value, index) => value + momentum * (value - previous.data[index])),
    };
  }
  return current;
}

/** Of the rows' scatter matrix, by power iteration. */
function estimateLargestEigenvalue(vectors: DenseVectors): number {
  let [direction, eigenvalue] = [toMatrix([takeVectors(vectors, [0])]), 0];
  for (const _ of range(10)) {
    const norm = Math.sqrt(dotFloats(direction.data, direction.data)) || 1;
    const unit = { ...direction, data: direction.data.map((value) => value / norm) };
    direction = computeWeightedSums(vectors, projectFeatures([vectors], unit));
    eigenvalue = Math.sqrt(dotFloats(direction.data, direction.data));
  }
  return eigenvalue;
}

export const zeroShot: Learner<typeof settings, ZeroShotModel> = {
  settings,
  scale: 'log-odds',

  fit(examples, _, random) {
    if (!examples.descriptions)
      throw new Error(
        'The zero-shot learner sorts into categories, and needs the feature SigLIP. Choose another learner.',
      );
    const { feature, weights, background, centre } = examples.descriptions;
    const prior = { feature, weights, biases: new Float32Array(weights.rows), background };
    const allClasses = getClassIndices(examples.targets);
    if (findIndices(allClasses, (output) => output >= 0).length === 0) return { model: prior };

    const rows = sampleTrainingRows(examples, MAX_EXAMPLE_COUNT, random);
    const embeddings = takeVectors(examples.features[feature] as DenseVectors, rows);
    const centred = {
      ...embeddings,
      rows: embeddings.rows.map((row) => row.map((value, index) => value - centre[index])),
    };
    const adaptation = fitAdaptation(centred, computeLogits(prior, embeddings), takeElements(allClasses, rows));
    return {
      model: {
        ...prior,
        weights: addMatrixInPlace({ ...weights, data: weights.data.slice() }, adaptation, 1 / DESCRIPTION_WEIGHT),
        biases: Float32Array.from(getRows(adaptation), (row) => -dotFloats(row, centre) / DESCRIPTION_WEIGHT),
      },
    };
  },

  score(model, features) {
    const logOdds = computePosteriorLogOdds(computeLogits(model, features[model.feature]), true);
    return stackRows(
      getRows(logOdds).map((row) => row.subarray(0, -1)),
      model.weights.rows,
    );
  },
};
