// Small seeded problems for the learners' tests.
import type { z } from 'zod';
import { getClassIndices, type Examples, type Learner } from '../learn/learner.ts';
import { argMax, dot, mean, range, sum } from '../math/arrays.ts';
import { stackRows, type Matrix, getRows } from '../math/matrix.ts';
import { createRandom, type Random } from '../math/random.ts';
import type { DenseVectors, SparseVectors } from '../math/vectors.ts';

export function toDenseVectors(matrix: Matrix): DenseVectors {
  return { kind: 'dense', width: matrix.cols, rows: getRows(matrix) };
}

export function createLabelledExamples(
  rows: readonly ArrayLike<number>[],
  labels: readonly number[],
  classCount: number,
): Examples {
  return {
    features: [toDenseVectors(stackRows(rows))],
    targets: stackRows(labels.map((label) => range(classCount).map((output) => (output === label ? 1 : -1)))),
    groups: Int32Array.from(range(rows.length)),
  };
}

/** Histograms that sum to 1. The bins of a row's class are larger by a factor of 1 + `contrast`. */
export function createHistogramExamples(
  seed: number,
  { count = 90, width = 12, classes = 3, contrast = 2 } = {},
): Examples {
  const random = createRandom(seed);
  const labels = range(count).map((rowIndex) => rowIndex % classes);
  const rows = labels.map((label) => {
    const bins = range(width).map((bin) => random.float() * (bin % classes === label ? 1 + contrast : 1));
    return bins.map((value) => value / sum(bins));
  });
  return createLabelledExamples(rows, labels, classes);
}

interface ClusterOptions {
  /** Each class's count of groups. */
  readonly classSizes: readonly number[];
  /** Of the class centres, where the noise has 1. At 0 the labels are random. */
  readonly separation: number;
  /** One for each feature. */
  readonly widths?: readonly number[];
  /** A group has from 1 to this many near-duplicate rows. */
  readonly maxGroupSize?: number;
}

/** Unit vectors around a centre for each class. `centreSeed` fixes the centres, and `seed` draws the examples. */
export function createClusterExamples(
  centreSeed: number,
  seed: number,
  { classSizes, separation, widths = [60, 20], maxGroupSize = 1 }: ClusterOptions,
): Examples {
  const [centreRandom, random] = [createRandom(centreSeed, 1), createRandom(seed, 2)];
  const addNoise = (vectors: readonly number[][], amount: number, source: Random) =>
    vectors.map((vector) => vector.map((value) => value + amount * (source.float() - 0.5)));
  const origin = widths.map((width) => range(width).map(() => 0.1));
  const centres = classSizes.map(() => addNoise(origin, separation, centreRandom));
  const groupLabels = random.shuffle(classSizes.flatMap((size, label) => range(size).map(() => label)));
  const rows = groupLabels.flatMap((label, group) => {
    const vectors = addNoise(centres[label], 1, random);
    return range(1 + random.below(maxGroupSize)).map(() => ({ label, group, vectors: addNoise(vectors, 0.1, random) }));
  });
  const normalise = (vector: number[], norm = Math.sqrt(dot(vector, vector))) => vector.map((value) => value / norm);
  return {
    features: widths.map((_, feature) =>
      toDenseVectors(stackRows(rows.map(({ vectors }) => normalise(vectors[feature])))),
    ),
    targets: stackRows(rows.map(({ label }) => classSizes.map((_, output) => (output === label ? 1 : -1)))),
    groups: Int32Array.from(rows, ({ group }) => group),
  };
}

export function toSparseVectors(matrix: Matrix): SparseVectors {
  const rows = getRows(matrix).map((row) => ({
    indices: Uint32Array.from(range(row.length).filter((index) => row[index] !== 0)),
    values: row.filter((value) => value !== 0),
  }));
  return { kind: 'sparse', width: matrix.cols, rows };
}

/** Fits with the default settings and `overrides`. */
export function fitWith<Schema extends z.ZodObject, Model>(
  learner: Learner<Schema, Model>,
  examples: Examples,
  overrides: Partial<z.input<Schema>> = {},
) {
  const kind = (learner.settings.shape.kind as z.ZodLiteral).value;
  return learner.fit(examples, learner.settings.parse({ kind, ...overrides }), createRandom(1));
}

export function computeExampleAccuracy(scores: Matrix, { targets }: Examples): number {
  const groundTruth = getClassIndices(targets);
  return mean(getRows(scores).map((row, rowIndex) => Number(argMax(row) === groundTruth[rowIndex])));
}
