import { once } from 'es-toolkit';
import { describe, expect, test } from 'vitest';
import { argMax, mean, range, sigmoid } from '../../math/arrays.ts';
import { toByteRow } from '../../math/byte-products.ts';
import { createZeroMatrix, getRow, getRows } from '../../math/matrix.ts';
import { takeFeatureRows } from '../../math/vectors.ts';
import {
  computeExampleAccuracy,
  createClusterExamples,
  fitWith,
  toDenseVectors,
  toSparseVectors,
} from '../../testing/examples.ts';
import { takeExamples } from '../learner.ts';
import { fusedSvm } from './fused-svm.ts';

const CLASS_COUNT = 104;
const createClassSizes = (size) => range(CLASS_COUNT).map(() => size);

/** The first feature is wider than the subspace, and is quantised. */
function createExamples(seed, classSizes) {
  const examples = createClusterExamples(1, seed, { classSizes, separation: 0.3, widths: [256, 9] });
  const [{ width, rows }, narrow] = examples.features;
  return { ...examples, features: [{ kind: 'bytes', width, rows: rows.map(toByteRow) }, narrow] };
}

describe('on thousands of examples in small classes', () => {
  const getFit = once(() => {
    const train = createExamples(1, createClassSizes(30).fill(2, 0, 4));
    return { train, testExamples: createExamples(2, createClassSizes(8)), ...fitWith(fusedSvm, train) };
  });

  test('the discriminants are calibrated, and their out-of-fold accuracy is near that on new rows', () => {
    const { train, testExamples, model, outOfFoldScores, tunings } = getFit();
    const scores = fusedSvm.score(structuredClone(model), testExamples.features);
    const accuracy = computeExampleAccuracy(scores, testExamples);
    expect(model.hyperplanes[0].subspace.basis.rows).toBeLessThan(256);
    expect(tunings).toEqual([]);
    expect(accuracy).toBeGreaterThan(0.7);
    expect(Math.abs(mean(getRows(scores).map((row) => sigmoid(row[argMax(row)]))) - accuracy)).toBeLessThan(0.06);
    expect(Math.abs(computeExampleAccuracy(outOfFoldScores, train) - accuracy)).toBeLessThan(0.06);
  });

  test('the part outside the subspace adds accuracy', () => {
    const { testExamples, model } = getFit();
    const hyperplanes = model.hyperplanes.map((feature) => ({ ...feature, partWeights: [feature.partWeights[0], 0] }));
    const [accuracy, subspaceAccuracy] = [model, { ...model, hyperplanes }].map((scoredModel) =>
      computeExampleAccuracy(fusedSvm.score(scoredModel, testExamples.features), testExamples),
    );
    expect(accuracy).toBeGreaterThan(subspaceAccuracy + 0.02);
  });

  test('a row’s scores do not depend on the other rows', () => {
    const { testExamples, model } = getFit();
    const { data } = fusedSvm.score(model, takeFeatureRows(testExamples.features, [5]));
    expect(data).toEqual(getRow(fusedSvm.score(model, testExamples.features), 5));
  });
});

test('random labels on near-duplicates score at chance, beside a constant feature and text that no row has', () => {
  const clusters = createClusterExamples(1, 1, { classSizes: createClassSizes(16), separation: 0, widths: [40] });
  const examples = takeExamples(
    clusters,
    range(3100).map((row) => row % clusters.targets.rows),
  );
  const zeros = createZeroMatrix(examples.targets.rows, 4);
  const features = [...examples.features, toDenseVectors(zeros), toSparseVectors(zeros)];
  const { model, outOfFoldScores } = fitWith(fusedSvm, { ...examples, features });
  expect(model.hyperplanes[0]).toHaveProperty('subspace');
  expect(computeExampleAccuracy(outOfFoldScores, examples)).toBeLessThan(2 / CLASS_COUNT);
  expect(outOfFoldScores.data.every(Number.isFinite)).toBe(true);
  // JSON writes NaN and the infinities as null.
  expect(JSON.stringify(model)).not.toContain('null');
});
