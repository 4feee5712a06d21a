/**
 * Kernel ridge regression on landmarks, one for each output (Rifkin, Yeo and Poggio 2003).
 *
 *   score(x) = sum over landmarks of coefficient x k(landmark, x) + offset
 *
 * Squared loss suits weak labels: labels flipped at random scale and shift its solution without changing its ranking,
 * whereas with the hinge loss they become support vectors.
 */
import { z } from 'zod';
import { dotFloats, range, takeElements } from '../../math/arrays.ts';
import { createZeroMatrix, getColumn, getRow, takeRows } from '../../math/matrix.ts';
import { getRowCount, takeFeatureRows, type Vectors } from '../../math/vectors.ts';
import { calibrateScores, fitCells, mergeHalves } from '../landmarks/held-out.ts';
import {
  computeLandmarkKernel,
  computeSquaredDistances,
  type FeatureWeights,
  fitNystromMaps,
  type Landmarks,
} from '../landmarks/nystrom.ts';
import { createTrainingSet, filterTrainingSet } from '../landmarks/training-set.ts';
import { listValidationRows, tuneRidges } from '../landmarks/tuning.ts';
import { getFeatureNames, type Learner, sampleValidationSet, scoreInBatches } from '../learner.ts';
import { findGroupMates, sampleTrainingRows } from '../sampling.ts';

const settings = z
  .object({
    kind: z.literal('kernel-ridge'),
    ridges: z.array(z.number().min(0.01)).min(1).default([0.2, 0.7, 2.5]).meta({
      title: 'Ridges to try',
      description: 'A larger ridge smooths over more wrong labels. Each class or term takes the one that ranks best.',
    }),
    landmarks: z.int().min(16).max(2048).default(384).meta({
      title: 'Landmarks',
      description: 'Images that every other is compared with. More catch finer attributes and take longer.',
    }),
    maxExamples: z.int().min(100).max(20_000).default(6000).meta({
      title: 'Maximum examples',
      description: 'A larger collection trains on a sample of this size, which keeps every mark and favours mentions.',
    }),
    markWeight: z.number().min(1).max(100).default(4).meta({
      title: 'Weight of a mark',
      description: 'How many mined labels one of your own judgments is worth.',
    }),
  })
  .meta({
    title: 'Kernel ridge',
    description: 'Stands up to wrong labels, and picks the features that rank each class or term best.',
  });

interface OutputModel {
  readonly featureWeights: FeatureWeights;
  /** One for each landmark. */
  readonly coefficients: Float32Array;
  readonly offset: number;
}

interface KernelRidgeModel {
  readonly landmarks: Landmarks;
  readonly outputModels: readonly OutputModel[];
}

const SCORING_BATCH_SIZE = 2048;
const MAX_VALIDATION_SAMPLE_SIZE = 2000;

export const kernelRidge: Learner<typeof settings, KernelRidgeModel> = {
  settings,
  scale: 'log-odds',
  supportsWeakLabels: true,

  fit(examples, { ridges, landmarks: landmarkCount, maxExamples, markWeight }, random) {
    const sample = sampleTrainingRows(examples, maxExamples, random);
    // The other rows of a sampled group do not train, but the model's own scores for them would not be held out.
    const scoredRows = [...sample, ...findGroupMates(examples.groups, sample).slice(0, maxExamples)];
    const groups = takeElements(examples.groups, scoredRows);
    const validation = sampleValidationSet(examples, MAX_VALIDATION_SAMPLE_SIZE);
    const features = takeFeatureRows(examples.features, scoredRows).map(
      (vectors, feature) =>
        ({ ...vectors, rows: [...vectors.rows, ...(validation?.features[feature].rows ?? [])] }) as Vectors,
    );
    const { landmarks, maps } = fitNystromMaps(features, Math.min(landmarkCount, sample.length));
    const targets = takeRows(examples.targets, sample);
    const outputs = range(targets.cols);
    const trainingSets = outputs.map((output) => createTrainingSet(getColumn(targets, output), markWeight));
    const validations = outputs.map(
      (output) => validation && listValidationRows(getColumn(validation.targets, output), scoredRows.length),
    );
    const featureNames = getFeatureNames(examples);
    const tunings = tuneRidges(maps, trainingSets, ridges, featureNames, validations);

    const halvesByGroup = new Map([...new Set(groups)].map((group, index) => [group, index % 2]));
    const halves = groups.map((group) => halvesByGroup.get(group) ?? 0);
    const halfTunings = range(2).map((half) => {
      if (validations.every(Boolean)) return tunings;
      const otherHalves = trainingSets.map((trainingSet) =>
        filterTrainingSet(trainingSet, (row) => halves[row] !== half),
      );
      return tuneRidges(maps, otherHalves, ridges, featureNames);
    });
    const cells = outputs.map((output) =>
      [tunings, ...halfTunings].map((grids) => (validations[output] ? tunings : grids)[output].chosen),
    );

    const outOfFoldScores = createZeroMatrix(examples.targets.rows, targets.cols);
    outOfFoldScores.data.fill(NaN);
    const outputModels = fitCells(maps, trainingSets, groups, ridges, cells).map(
      ([fit, ...halfFits], output): OutputModel => {
        mergeHalves(halfFits, halves, trainingSets[output]).forEach(
          (score, index) => (getRow(outOfFoldScores, scoredRows[index])[output] = score),
        );
        const { slope, offset } = calibrateScores(fit.heldOutScores, trainingSets[output]);
        const { featureWeights } = maps[tunings[output].chosen[0]];
        return { featureWeights, offset, coefficients: fit.coefficients.map((value) => slope * value) };
      },
    );
    return { model: { landmarks, outputModels }, tunings, outOfFoldScores };
  },

  score({ landmarks, outputModels }, features) {
    const outputsByWeights = Map.groupBy(range(outputModels.length), (output) =>
      outputModels[output].featureWeights.join(),
    );
    return scoreInBatches(features, outputModels.length, SCORING_BATCH_SIZE, (batch) => {
      const scores = createZeroMatrix(getRowCount(batch), outputModels.length);
      const distances = computeSquaredDistances(landmarks.features, batch);
      for (const outputs of outputsByWeights.values()) {
        const kernel = computeLandmarkKernel(
          distances,
          landmarks.meanSquaredDistances,
          outputModels[outputs[0]].featureWeights,
        );
        for (const output of outputs) {
          const { coefficients, offset } = outputModels[output];
          for (let row = 0; row < scores.rows; row++)
            scores.data[row * scores.cols + output] = dotFloats(getRow(kernel, row), coefficients) + offset;
        }
      }
      return scores;
    });
  },
};
