/**
 * One soft-margin SVM per output, tuned on a grid, with Platt's probabilities (Chang and Lin, 2011).
 *
 *   log-odds = slope x (sum coefficient_i K(x, support_i) + bias) + offset
 */
import { z } from 'zod';
import { takeElements, range } from '../../math/arrays.ts';
import { getColumn, stackRows, type Matrix, getRows, createZeroMatrix } from '../../math/matrix.ts';
import type { Random } from '../../math/random.ts';
import { multiplyTransposed } from '../../math/tensors.ts';
import { getRowCount, type Features, takeFeatureRows } from '../../math/vectors.ts';
import {
  computePairwiseSums,
  isHistogramKernel,
  hasGamma,
  type Kernel,
  KERNELS,
  computeShiftedKernel,
} from '../kernel-functions.ts';
import {
  computeAccuraciesByCost,
  fitProbabilities,
  createHoldOutSplit,
  createBinaryProblem,
} from '../svm/binary-svm.ts';
import {
  canTuneOnOutput,
  describeTuningRule,
  type Examples,
  findBestCell,
  type Learner,
  sampleValidationSet,
  scoreInBatches,
  type Tuning,
  validateExampleCount,
  validateNonNegativeFeatures,
} from '../learner.ts';
import type { Sigmoid } from '../platt.ts';
import { solveDual } from '../svm/smo.ts';

/** Two matrices of this size take 200 MB. */
const MAX_EXAMPLE_COUNT = 5000;
const MAX_VALIDATION_SAMPLE_SIZE = 2000;
const SCORING_BATCH_SIZE = 1024;

const gridSchema = z.array(z.number().positive().max(1e9)).min(1).max(30).default([0.01, 0.1, 1, 10, 100, 1000]);

const settings = z
  .object({
    kind: z.literal('kernel-svm'),
    kernel: z.enum(KERNELS).default('rbf').meta({
      title: 'Kernel',
      description: 'How two images are compared. Chi-squared and intersection are made for histograms.',
    }),
    c: gridSchema.meta({
      title: 'C',
      description: 'Costs of a training error to try. Of equally good ones the smallest wins.',
    }),
    gamma: gridSchema.meta({
      title: 'Gamma',
      description: 'Kernel widths to try; larger is narrower. Only the RBF and chi-squared kernels have one.',
    }),
    holdOut: z.number().min(0.05).max(0.9).default(0.3).meta({
      title: 'Tuning share',
      description: 'The share of the training images that is held out to choose C and gamma.',
    }),
  })
  .meta({ title: 'Kernel SVM', description: 'One SVM for each class or term, on up to 5,000 training images.' });

interface BinarySvm extends Sigmoid {
  readonly cost: number;
  /** 0 for a kernel that has none. */
  readonly gamma: number;
  /** One for each support vector of the model; 0 for those that only other machines use. */
  readonly coefficients: Float64Array;
  readonly bias: number;
}

export interface KernelSvmModel {
  readonly kernel: Kernel;
  readonly supportVectors: Features;
  readonly machines: readonly BinarySvm[];
}

const sortUnique = (values: readonly number[]) => [...new Set(values)].sort((a, b) => a - b);

function fitKernelSvm(examples: Examples, options: z.output<typeof settings>, random: Random) {
  const { features, targets, groups } = examples;
  const { kernel } = options;
  const validation = sampleValidationSet(examples, MAX_VALIDATION_SAMPLE_SIZE);
  validateExampleCount(targets.rows, MAX_EXAMPLE_COUNT, 'A kernel SVM');
  if (isHistogramKernel(kernel))
    validateNonNegativeFeatures(features, `The ${kernel} kernel`, 'the RBF or linear kernel');
  const costs = sortUnique(options.c);
  const gammas = hasGamma(kernel) ? sortUnique(options.gamma) : [0];
  const sums = computePairwiseSums(kernel, features, features);
  const problems = range(targets.cols).map((output) => createBinaryProblem(getColumn(targets, output)));

  const tuningSets = problems.map((problem, output) => {
    const column = validation && getColumn(validation.targets, output);
    return column && canTuneOnOutput(column)
      ? { isValidation: true, train: problem, test: createBinaryProblem(column) }
      : { isValidation: false, ...createHoldOutSplit(problem, groups, options.holdOut, random) };
  });
  const validationSums =
    validation && tuningSets.some(({ isValidation }) => isValidation)
      ? computePairwiseSums(kernel, validation.features, features)
      : undefined;
  const accuracies = gammas.map((gamma) => {
    const gram = computeShiftedKernel(kernel, sums, gamma);
    const validationKernel = validationSums ? computeShiftedKernel(kernel, validationSums, gamma) : gram;
    return tuningSets.map((split) =>
      computeAccuraciesByCost(gram, split, costs, split.isValidation ? validationKernel : gram),
    );
  });
  const tunings = problems.map((_, output): Tuning => {
    const values = costs.map((_, row) => accuracies.map((byOutput) => byOutput[output][row]));
    const { isValidation } = tuningSets[output];
    const tieRule = hasGamma(kernel) ? 'the smallest C, then the smallest gamma' : 'the smallest C';
    return {
      output,
      metric: isValidation ? 'Validation accuracy' : 'Hold-out accuracy',
      rows: { name: 'C', values: costs },
      columns: hasGamma(kernel) ? { name: 'gamma', values: gammas } : { name: 'kernel', values: [kernel] },
      values,
      chosen: findBestCell(values),
      ...describeTuningRule(isValidation, (data) => `The highest accuracy on ${data} wins. A tie goes to ${tieRule}.`),
    };
  });

  const machines = new Array<BinarySvm>(problems.length);
  for (const [gamma, outputs] of Map.groupBy(range(problems.length), (output) => gammas[tunings[output].chosen[1]])) {
    const gram = computeShiftedKernel(kernel, sums, gamma);
    for (const output of outputs) {
      const [problem, cost] = [problems[output], costs[tunings[output].chosen[0]]];
      const solution = solveDual(gram, problem, cost);
      const coefficients = new Float64Array(targets.rows);
      problem.members.forEach((member, index) => (coefficients[member] = solution.coefficients[index]));
      const sigmoid = fitProbabilities(gram, problem, cost, groups, random);
      machines[output] = { cost, gamma, coefficients, bias: solution.bias, ...sigmoid };
    }
  }
  const supportRows = range(targets.rows).filter((row) => machines.some(({ coefficients }) => coefficients[row] !== 0));
  const model: KernelSvmModel = {
    kernel,
    supportVectors: takeFeatureRows(features, supportRows),
    machines: machines.map((machine) => ({
      ...machine,
      coefficients: Float64Array.from(takeElements(machine.coefficients, supportRows)),
    })),
  };
  return { model, tunings };
}

function scoreKernelSvm({ kernel, supportVectors, machines }: KernelSvmModel, features: Features): Matrix {
  const outputsByGamma = Map.groupBy(range(machines.length), (output) => machines[output].gamma);
  return scoreInBatches(features, machines.length, SCORING_BATCH_SIZE, (batch) => {
    const scores = createZeroMatrix(getRowCount(batch), machines.length);
    const sums = computePairwiseSums(kernel, batch, supportVectors);
    for (const [gamma, outputs] of outputsByGamma) {
      const coefficients = stackRows(outputs.map((output) => machines[output].coefficients));
      getRows(multiplyTransposed(computeShiftedKernel(kernel, sums, gamma), coefficients)).forEach((row, index) => {
        outputs.forEach((output, column) => {
          const { slope, bias, offset } = machines[output];
          scores.data[index * scores.cols + output] = slope * (row[column] + bias) + offset;
        });
      });
    }
    return scores;
  });
}

export const kernelSvm: Learner<typeof settings, KernelSvmModel> = {
  settings,
  scale: 'log-odds',
  fit: fitKernelSvm,
  score: scoreKernelSvm,
};
