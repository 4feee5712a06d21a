// Blocks of rows are fitted apart and averaged, so the time is linear in the rows (Zhang, Duchi and Wainwright 2013).
import { sum, takeElements } from '../../math/arrays.ts';
import { toByteRow } from '../../math/byte-products.ts';
import { createZeroMatrix, getRow, getRows, type Matrix, transpose } from '../../math/matrix.ts';
import { computeDotProducts, computeWeightedSums } from '../../math/products.ts';
import { multiplySparse } from '../../math/sparse-products.ts';
import { multiplyMatrices } from '../../math/tensors.ts';
import { takeVectors, toMatrix, type Vectors } from '../../math/vectors.ts';
import { type Factorisation, factoriseKernel, fitBlock } from './block-fit.ts';
import { findDistinct, transformDistinctRows } from './gram.ts';
import { getMemoised, type Memo } from './memo.ts';
import type { Regression } from './model.ts';

const MAX_BLOCK_SIZE = 800;
const MAX_TRAINING_COUNT = 12 * MAX_BLOCK_SIZE;
/** With more blocks, only their fits are memoised: a correction factorises one block of many again. */
const MAX_FACTORISATION_COUNT = 2;

/** Record indices. No group is in two blocks. */
export interface Block {
  readonly trainingIndices: readonly number[];
  /** The other records of the same groups, which are scored without their group too. */
  readonly siblingIndices: readonly number[];
}

interface RegressionProblem {
  readonly blocks: readonly Block[];
  readonly groups: Int32Array;
  readonly valueCount: number;
  /** For each record, its values. Those from `valueCount` up are not regressed. */
  readonly recordValues: readonly (readonly number[])[];
  readonly memo: Memo;
  readonly memoKey: string;
  /** Problems with the same key probably train on the same vectors, and then share the factorisation. */
  readonly vectorsKey?: string;
}

/** What a record's own group adds to its scores for `values`: `fraction` x `entries`. */
interface Correction {
  readonly values: readonly number[];
  readonly fraction: number;
  readonly entries: Float32Array;
}

export interface RegressionFit extends Regression {
  /** By record index. */
  readonly corrections: readonly (Correction | undefined)[];
}

/**
 * `recordIndices` are the records that have the input, and `exampleIndices` those that may train, by priority. A group's
 * block follows from a hash of its number, so that a correction changes one block only.
 */
export function createBlocks(
  recordIndices: readonly number[],
  exampleIndices: readonly number[],
  groups: Int32Array,
): Block[] {
  const trainingIndices = exampleIndices.slice(0, MAX_TRAINING_COUNT);
  const blockCount = Math.ceil(trainingIndices.length / MAX_BLOCK_SIZE);
  const getBlockIndex = (group: number) => Math.floor(((Math.imul(group, 0x9e3779b1) >>> 0) / 2 ** 32) * blockCount);
  const [trainingSet, trainingGroups] = [new Set(trainingIndices), new Set(takeElements(groups, trainingIndices))];
  const memberIndices = recordIndices.filter((index) => trainingGroups.has(groups[index]));
  return [...Map.groupBy(memberIndices, (index) => getBlockIndex(groups[index]))]
    .sort(([a], [b]) => a - b)
    .map(([, indices]) => ({
      trainingIndices: indices.filter((index) => trainingSet.has(index)),
      siblingIndices: indices.filter((index) => !trainingSet.has(index)),
    }))
    .filter((block) => block.trainingIndices.length > 1);
}

/** A block solves only for the values that it has. Its fit does not depend on their indices, which a correction shifts. */
function getBlockFit(vectors: Vectors, blockIndex: number, problem: RegressionProblem) {
  const { blocks, valueCount, recordValues, memo, memoKey, vectorsKey = memoKey } = problem;
  const { trainingIndices, siblingIndices } = blocks[blockIndex];
  const recordIndices = [...trainingIndices, ...siblingIndices];
  const rowValues = trainingIndices.map((index) => recordValues[index].filter((value) => value < valueCount));
  const { positionsByKey: outputsByValue } = findDistinct(rowValues.flat());
  const data = {
    vectors: takeVectors(vectors, recordIndices),
    groups: takeElements(problem.groups, recordIndices),
    targets: rowValues.map((values) => values.map((value) => outputsByValue.get(value) ?? 0)),
    outputCount: outputsByValue.size,
  };
  const trainingVectors = takeVectors(vectors, trainingIndices);
  const getFactorisation = () =>
    blocks.length > MAX_FACTORISATION_COUNT
      ? factoriseKernel(trainingVectors)
      : getMemoised<Factorisation>(memo, {
          key: `factorisation ${vectorsKey} ${blockIndex}`,
          inputs: trainingVectors.rows,
          compute: (previous) => factoriseKernel(trainingVectors, previous),
          getByteSize: ({ factor, gram }) => factor.data.byteLength + (gram?.products.data.byteLength ?? 0),
        });
  const fit = getMemoised(memo, {
    key: `fit ${memoKey} ${blockIndex}`,
    inputs: [...data.vectors.rows, ...data.groups, data.targets.join(' ')],
    compute: () => fitBlock(data, getFactorisation()),
    getByteSize: ({ coefficients, corrections }) =>
      coefficients.data.byteLength + new Set(corrections).size * coefficients.cols * 4,
  });
  return { ...fit, recordIndices, values: [...outputsByValue.keys()] };
}

export function fitRegression(vectors: Vectors, problem: RegressionProblem): RegressionFit {
  const { blocks, valueCount } = problem;
  const totalRowCount = sum(blocks.map(({ trainingIndices }) => trainingIndices.length));
  const trainingVectors = takeVectors(
    vectors,
    blocks.flatMap(({ trainingIndices }) => trainingIndices),
  );
  const { firstIndices, positions } = findDistinct<object>(trainingVectors.rows);
  const coefficients = createZeroMatrix(firstIndices.length, valueCount);
  const biases = new Float32Array(valueCount);
  const corrections = Array.from<Correction | undefined>({ length: vectors.rows.length });
  let offset = 0;
  blocks.forEach(({ trainingIndices }, blockIndex) => {
    const { values, recordIndices, ...fit } = getBlockFit(vectors, blockIndex, problem);
    const fraction = trainingIndices.length / totalRowCount;
    for (const entries of getRows(fit.coefficients))
      addEntries(getRow(coefficients, positions[offset++]), { values, fraction, entries }, 1);
    fit.biases.forEach((bias, output) => (biases[values[output]] += fraction * bias));
    fit.corrections.forEach((entries, row) => (corrections[recordIndices[row]] = { values, fraction, entries }));
  });
  const { width } = vectors;
  const rows = getRows(computeWeightedSums(takeVectors(trainingVectors, firstIndices), coefficients));
  return {
    weights:
      vectors.kind === 'bytes' ? { kind: 'bytes', width, rows: rows.map(toByteRow) } : { kind: 'dense', width, rows },
    biases,
    corrections,
  };
}

function addEntries(row: Float32Array, { values, fraction, entries }: Correction, sign: number): void {
  for (let index = 0; index < values.length; index++) row[values[index]] += sign * fraction * entries[index];
}

/** Records are scored in many batches, and the weights are transposed once for all of them. */
const transposedWeights = new WeakMap<Vectors, Matrix>();

function multiplyWeights(vectors: Vectors, weights: Vectors): Matrix {
  if (vectors.kind === 'bytes') return computeDotProducts([vectors], [weights]);
  const columns = transposedWeights.get(weights) ?? transpose(toMatrix([weights]));
  transposedWeights.set(weights, columns);
  return vectors.kind === 'sparse' ? multiplySparse(vectors, columns) : multiplyMatrices(toMatrix([vectors]), columns);
}

/** `recordIndices` x values. A fit's corrections make the scores out of fold. */
export function scoreRegression(
  { weights, biases, corrections }: Regression & Partial<RegressionFit>,
  vectors: Vectors,
  recordIndices: readonly number[],
): Matrix {
  const scores = transformDistinctRows(takeVectors(vectors, recordIndices), (distinct) => {
    const products = multiplyWeights(distinct, weights);
    const { data, cols } = products;
    for (let start = 0; start < data.length; start += cols)
      for (let value = 0; value < cols; value++) data[start + value] += biases[value];
    return products;
  });
  recordIndices.forEach((recordIndex, rowIndex) => {
    const correction = corrections?.[recordIndex];
    if (correction) addEntries(getRow(scores, rowIndex), correction, -1);
  });
  return scores;
}
