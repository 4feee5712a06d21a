/**
 * Many linear SVMs on the same vectors, by coordinate descent on their duals (Hsieh et al. 2008).
 *
 *   minimise (1/2) |w|^2 + sum cost x max(0, 1 - y (w.x + b))^2
 *
 * The descent reads only a Gram matrix, which all the problems share, so the vectors' width hardly matters. Past a
 * few thousand examples it solves one block at a time (Yu et al. 2010), which keeps the work linear.
 */
import { dotFloats, range, roundUp, splitIntoChunks, sum } from '../../math/arrays.ts';
import { createZeroMatrix, getRow, getRows, type Matrix, transpose } from '../../math/matrix.ts';
import { addMatrixInPlace, addWeightedSums, projectFeatures } from '../../math/products.ts';
import { createRandom, type Random } from '../../math/random.ts';
import { createRowCache } from '../../math/row-cache.ts';
import { withKernels } from '../../math/simd.ts';
import { type Features, takeVectors, type Vectors } from '../../math/vectors.ts';
import { computeBlockGram, type Gram, type Kernel } from './gram.ts';

const MAX_EPOCHS = 15;
const TOLERANCE = 0.06;
const BLOCK_SIZE = 512;
const PASS_COUNT = 2;
/** Gram matrices, of 1 MB each, that are cached for the next pass. */
const MAX_CACHED_GRAMS = 100;

export interface Hyperplanes {
  /** problems x width */
  readonly weights: Matrix;
  readonly biases: Float32Array;
}

/** Each is problems x examples. */
export interface DualState {
  readonly coefficients: Matrix;
  readonly margins: Matrix;
}

export function createDualState(problemCount: number, exampleCount: number): DualState {
  return {
    coefficients: createZeroMatrix(problemCount, exampleCount),
    margins: createZeroMatrix(problemCount, exampleCount),
  };
}

/**
 * Updates `state` in place. `costs` is problems x examples, signed by the labels; 0 excludes an example.
 * `precision` divides the tolerance. */
export function runCoordinateDescent(
  { products }: Gram,
  costs: Matrix,
  state: DualState,
  random: Random,
  precision = 1,
): void {
  const maxEpochs = Math.round(MAX_EPOCHS * Math.sqrt(precision));
  const exampleCount = products.rows;
  const stride = roundUp(exampleCount, 4);
  const shuffles = new Int32Array(maxEpochs * exampleCount);
  // Each epoch's order is the previous one, permuted again, which takes no further random numbers.
  shuffles.set(random.shuffle(range(exampleCount)));
  const permutation = Int32Array.from(random.shuffle(range(exampleCount)));
  for (let index = exampleCount; index < shuffles.length; index++)
    shuffles[index] = permutation[shuffles[index - exampleCount]];
  withKernels((kernels, memory) => {
    const orders = memory.put(shuffles);
    const gram = kernels.allocate(exampleCount * stride * 4);
    const rowAddresses = range(3).map(() => kernels.allocateZeros(stride * 4));
    getRows(products).forEach((row, index) =>
      memory
        .view(Float32Array, gram + index * stride * 4, stride)
        .fill(0, exampleCount)
        .set(row),
    );
    const [cost, coefficients, margins] = rowAddresses.map((address) =>
      memory.view(Float32Array, address, exampleCount),
    );
    for (const problem of range(costs.rows)) {
      cost.set(getRow(costs, problem));
      coefficients.set(getRow(state.coefficients, problem));
      margins.set(getRow(state.margins, problem));
      kernels.runDualCoordinateDescent(
        gram,
        exampleCount,
        stride,
        rowAddresses[0],
        orders,
        maxEpochs,
        TOLERANCE / precision,
        rowAddresses[1],
        rowAddresses[2],
      );
      getRow(state.coefficients, problem).set(coefficients);
      getRow(state.margins, problem).set(margins);
    }
  });
}

/** For each problem, sums over the examples, weighted by their coefficients. */
interface CoefficientSums {
  /** Of the vectors, without the kernel's scale or centre. */
  readonly ofVectors: Matrix;
  readonly ofOnes: Float64Array;
  readonly ofCentreProducts: Float64Array;
}

function createSums(problemCount: number, width: number): CoefficientSums {
  const [ofOnes, ofCentreProducts] = range(2).map(() => new Float64Array(problemCount));
  return { ofVectors: createZeroMatrix(problemCount, width), ofOnes, ofCentreProducts };
}

function addToSums(sums: CoefficientSums, vectors: Vectors, { centreProducts }: Gram, coefficients: Matrix) {
  addWeightedSums(sums.ofVectors, vectors, transpose(coefficients));
  getRows(coefficients).forEach((row, problem) => {
    sums.ofOnes[problem] += sum(row);
    sums.ofCentreProducts[problem] += dotFloats(row, centreProducts);
  });
  return sums;
}

function computeBias({ ofOnes, ofCentreProducts }: CoefficientSums, kernel: Kernel, problem: number): number {
  const { scale, squaredCentreNorm, squaredBiasFeature } = kernel;
  return ofOnes[problem] * (squaredBiasFeature + scale * squaredCentreNorm) - scale * ofCentreProducts[problem];
}

/** Overwrites `sums`. */
function convertToHyperplanes(sums: CoefficientSums, kernel: Kernel, priorBias: number): Hyperplanes {
  const { scale, centre } = kernel;
  getRows(sums.ofVectors).forEach((row, problem) => {
    const total = sums.ofOnes[problem];
    for (let index = 0; index < row.length; index++) row[index] = scale * (row[index] - total * centre[index]);
  });
  const biases = Float32Array.from(sums.ofOnes, (_, problem) => priorBias + computeBias(sums, kernel, problem));
  return { weights: sums.ofVectors, biases };
}

export function computeHyperplanes(vectors: Vectors, gram: Gram, coefficients: Matrix, priorBias = 0): Hyperplanes {
  const sums = addToSums(createSums(coefficients.rows, vectors.width), vectors, gram, coefficients);
  return convertToHyperplanes(sums, gram.kernel, priorBias);
}

/** rows x problems */
export function computeMargins({ weights, biases }: Hyperplanes, features: Features): Matrix {
  const margins = projectFeatures(features, weights);
  for (const row of getRows(margins))
    for (let problem = 0; problem < row.length; problem++) row[problem] += biases[problem];
  return margins;
}

/** problems x the block's examples */
function computeBlockMargins(
  sums: CoefficientSums,
  vectors: Vectors,
  { kernel, centreProducts }: Gram,
  priorBias: number,
) {
  const margins = transpose(projectFeatures([vectors], sums.ofVectors));
  getRows(margins).forEach((row, problem) => {
    const [total, bias] = [sums.ofOnes[problem], priorBias + computeBias(sums, kernel, problem)];
    for (let index = 0; index < row.length; index++)
      row[index] = kernel.scale * (row[index] - total * centreProducts[index]) + bias;
  });
  return margins;
}

/** Those of byte vectors, which are long, also serve the next fit on the same rows. */
const blockGrams = createRowCache<Gram[]>();

/** `getBlockCosts` returns problems x examples for a block. `kernel` comes from the Gram matrix of a sample of `vectors`. */
export function solveInBlocks(
  vectors: Vectors,
  { kernel, problemCount, priorBias = 0 }: { kernel: Kernel; problemCount: number; priorBias?: number },
  getBlockCosts: (block: number[]) => Matrix,
  random: Random,
): Hyperplanes {
  const sums = createSums(problemCount, vectors.width);
  const blocks = splitIntoChunks(createRandom(0, 1).shuffle(range(vectors.rows.length)), BLOCK_SIZE);
  const blockCoefficients = blocks.map((block) => createZeroMatrix(problemCount, block.length));
  const grams = vectors.kind === 'bytes' ? blockGrams.getOrCompute(vectors.rows, () => []) : [];
  for (let pass = 0; pass < PASS_COUNT; pass++) {
    blocks.forEach((block, index) => {
      const blockVectors = takeVectors(vectors, block);
      const gram = grams.at(index) ?? computeBlockGram(blockVectors, kernel);
      if (index < MAX_CACHED_GRAMS) grams[index] = gram;
      const coefficients = blockCoefficients[index];
      const changes = addMatrixInPlace(createZeroMatrix(problemCount, block.length), coefficients, -1);
      const margins = computeBlockMargins(sums, blockVectors, gram, priorBias);
      runCoordinateDescent(gram, getBlockCosts(block), { coefficients, margins }, random);
      addToSums(sums, blockVectors, gram, addMatrixInPlace(changes, coefficients));
    });
  }
  return convertToHyperplanes(sums, kernel, priorBias);
}
