/** One linear SVM per output, one versus the rest. The score is the margin w.x + b. */
import { z } from 'zod';
import { range } from '../../math/arrays.ts';
import { getColumn, stackRows, type Matrix, getRow, transpose } from '../../math/matrix.ts';
import { projectFeatures } from '../../math/products.ts';
import { multiplyTransposed } from '../../math/tensors.ts';
import { getRowCount, type Features, toMatrix, getFeatureWidth } from '../../math/vectors.ts';
import { computeFeatureSums, type Learner } from '../learner.ts';
import { computeMargins, type Hyperplanes } from '../svm/dual-descent.ts';
import { type Hyperplane, solvePrimal, type Solver } from '../svm/primal-newton.ts';

/** Dense examples of up to this many floats are copied into one matrix once, instead of for every product. */
const MAX_RESIDENT_FLOATS = 1 << 22;

const settings = z
  .object({
    kind: z.literal('linear-svm'),
    lambda: z.number().min(1e-6).max(1e6).default(0.1).meta({
      title: 'Lambda',
      description: "Larger values give a smoother model. LIBLINEAR's C is 1 / (2 lambda).",
    }),
  })
  .meta({ title: 'Linear SVM', description: 'One hyperplane for each class or term. Quick at any size.' });

export type LinearSvmModel = Hyperplanes;

/** Takes one vector per row, and returns one product per row. */
type Product = (vectors: Matrix) => Matrix;

function createProducts(features: Features): [transposed: Product, plain: Product] {
  if (
    features.every(({ kind }) => kind === 'dense') &&
    getRowCount(features) * getFeatureWidth(features) <= MAX_RESIDENT_FLOATS
  ) {
    const examples = toMatrix(features);
    const createProduct = (matrix: Matrix) => (vectors: Matrix) => transpose(multiplyTransposed(matrix, vectors));
    return [createProduct(transpose(examples)), createProduct(examples)];
  }
  return [
    (vectors) => computeFeatureSums(features, transpose(vectors)),
    (vectors) => transpose(projectFeatures(features, vectors)),
  ];
}

/** Runs the solvers in lockstep, so that one matrix product serves all that have not converged. */
function runSolvers(solvers: readonly Solver[], products: readonly Product[]): Hyperplane[] {
  const states = solvers.map((solver) => solver.next());
  for (let iteration = 0; ; iteration++) {
    const requests = states.flatMap(({ done, value }, output) => (done ? [] : [{ output, vector: value }]));
    if (requests.length === 0) return states.flatMap(({ done, value }) => (done ? [value] : []));
    const responses = products[iteration % 2](stackRows(requests.map(({ vector }) => vector)));
    requests.forEach(({ output }, row) => (states[output] = solvers[output].next(getRow(responses, row))));
  }
}

export const linearSvm: Learner<typeof settings, LinearSvmModel> = {
  settings,
  scale: 'margin',

  fit({ features, targets }, { lambda }) {
    const signs = range(targets.cols).map((output) => getColumn(targets, output).map(Math.sign));
    const solvers = signs.map((column) => solvePrimal(column, getFeatureWidth(features), lambda));
    const hyperplanes = runSolvers(solvers, createProducts(features));
    const biases = Float32Array.from(hyperplanes, ({ bias }) => bias);
    return { model: { weights: stackRows(hyperplanes.map(({ weights }) => weights)), biases } };
  },

  score: computeMargins,
};
