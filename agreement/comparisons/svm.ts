import { readFileSync } from 'node:fs';
import { serialiseLibsvmData, serialiseLibsvmModel } from '../../src/formats/libsvm.ts';
import { serialiseNpy } from '../../src/formats/feature-files.ts';
import { getClassIndices, takeExamples } from '../../src/learn/learner.ts';
import { kernelSvm } from '../../src/learn/learners/kernel-svm.ts';
import { linearSvm } from '../../src/learn/learners/linear-svm.ts';
import { findIndices, range, sigmoid } from '../../src/math/arrays.ts';
import { getColumn, stackRows, getRows } from '../../src/math/matrix.ts';
import { getRowCount, type Features, toMatrix } from '../../src/math/vectors.ts';
import { toDenseVectors, fitWith, createLabelledExamples } from '../../src/testing/examples.ts';
import { createDualObjective, computePrimalObjectives } from '../../src/testing/reference-metrics.ts';
import { labelSettings } from '../../src/text/label-settings.ts';
import { mineWeakLabels } from '../../src/text/weak-labels.ts';
import { hsv } from '../../src/vision/hsv.ts';
import { listBagPaths, readImage, readLibsvm, getSceneHistograms, listScenes } from '../data.ts';
import { type ComparisonResult, computeMaxAbs, formatPercent, compareValues, formatInteger } from '../result.ts';
import { computeLibsvmObjective, predictWithLibsvm, callReference, writeTemporaryFile } from '../reference.ts';

const GRID = [0.01, 0.1, 1, 10, 100, 1000];
const TERMS = ['black', 'brown', 'red', 'silver', 'gold'];

export const writeLibsvmData = (features: Features, signs?: Float32Array) =>
  writeTemporaryFile(
    'libsvm',
    serialiseLibsvmData(features, range(getRowCount(features)), (rowIndex) => signs?.[rowIndex] ?? 0),
  );

function compareObjectives(subject: string, tool: string, ratios: number[]): ComparisonResult {
  const maxError = computeMaxAbs(ratios.map((ratio) => ratio - 1));
  const measured = `objective within ${formatPercent(maxError, 4)} on all ${ratios.length} problems`;
  return { subject, tool, measured, required: 'within 0.1%', passed: maxError <= 0.001 };
}

function compareGridObjectives(
  subject: string,
  features: Features,
  columns: Float32Array[],
  gammas: (number | undefined)[],
): ComparisonResult {
  const computeObjective = createDualObjective(features);
  const ratios = columns.flatMap((signs) => {
    const file = writeLibsvmData(features, signs);
    return GRID.flatMap((cost) =>
      gammas.map((gamma) => computeObjective(signs, cost, gamma) / computeLibsvmObjective(file, cost, gamma)),
    );
  });
  return compareObjectives(subject, 'LIBSVM', ratios);
}

function buildBagColourExamples() {
  const texts = listBagPaths().map((path) => readFileSync(path.replace(/img(_[^/]*)jpg$/, 'descr$1txt'), 'utf8'));
  const rows = listBagPaths().map((path) => hsv.extract(readImage(path), hsv.settings.parse({ kind: 'hsv' })));
  const targets = mineWeakLabels(texts, TERMS, labelSettings.parse({ mining: 'exact', synonyms: [] }));
  const all = { features: [toDenseVectors(stackRows(rows))], targets, groups: Int32Array.from(range(rows.length)) };
  return [true, false].map((isTraining) =>
    takeExamples(
      all,
      findIndices(getClassIndices(targets), (term) => term >= 0 === isTraining),
    ),
  );
}

export function* compareKernelSvm(): Iterable<ComparisonResult> {
  const heart = readLibsvm('libsvm/heart_scale');
  const heartFeatures = [toDenseVectors(stackRows(heart.rows, 13))];
  yield compareGridObjectives(
    'Kernel SVM, heart_scale, RBF and linear',
    heartFeatures,
    [Float32Array.from(heart.labels)],
    [...GRID, undefined],
  );

  const [train, test] = buildBagColourExamples();
  const columns = TERMS.map((_, term) => getColumn(train.targets, term));
  yield compareGridObjectives(
    `Kernel SVM, ${train.targets.rows} bag histograms, the whole grid`,
    train.features,
    columns,
    GRID,
  );

  const testFile = writeLibsvmData(test.features);
  for (const name of ['rbf', 'linear'] as const) {
    const { model } = fitWith(kernelSvm, train, { kernel: name });
    const scores = kernelSvm.score(model, test.features);
    const actual = TERMS.flatMap((_, term) => Array.from(getColumn(scores, term), sigmoid));
    const expected = TERMS.flatMap((_, term) =>
      predictWithLibsvm(testFile, writeTemporaryFile('model', serialiseLibsvmModel(model, term))),
    );
    const signs = actual.map((probability) => (probability > 0.5 ? 1 : -1));
    const result = compareValues(
      `Our ${name} models and features`,
      'svm-predict',
      'labels',
      signs,
      expected.map(({ label }) => label),
    );
    const maxError = computeMaxAbs(actual.map((probability, index) => probability - expected[index].probability));
    const measured = `${result.measured}; probabilities within ${maxError.toFixed(6)}`;
    yield { ...result, measured, required: 'all; within 0.001', passed: result.passed && maxError <= 0.001 };
  }

  const testMatrix = toMatrix(test.features);
  const npyFile = writeTemporaryFile('npy', serialiseNpy(test.features, range(testMatrix.rows)));
  const equalCounts = callReference<number[]>('count_equal_values', npyFile, testFile, testMatrix);
  for (const [index, [format, tool]] of [
    ['.npy', 'NumPy'],
    ['LIBSVM text', 'scikit-learn'],
  ].entries()) {
    const measured = `${formatInteger(equalCounts[index])} of ${formatInteger(testMatrix.data.length)} values equal`;
    yield {
      subject: `Features as ${format}`,
      tool,
      measured,
      required: 'all',
      passed: equalCounts[index] === testMatrix.data.length,
    };
  }
}

export async function* compareLinearSvm(): AsyncIterable<ComparisonResult> {
  const histograms = await getSceneHistograms();
  const examples = createLabelledExamples(
    getRows(histograms),
    listScenes().map(({ label }) => label),
    15,
  );
  const ratios = [0.01, 0.1, 1].flatMap((lambda) => {
    const optima = callReference<number[]>('minimise_svm_objective', histograms, examples.targets, lambda);
    const actual = computePrimalObjectives(fitWith(linearSvm, examples, { lambda }).model, examples, lambda);
    return actual.map((value, output) => value / optima[output]);
  });
  yield compareObjectives('Linear SVM, scenes, lambda 0.01, 0.1 and 1', "SciPy's L-BFGS", ratios);
}
