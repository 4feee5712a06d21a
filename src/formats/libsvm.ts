// LIBSVM's data and model files, a line at a time. Feature numbers start at 1, and zeros are left out.
import { memoize } from 'es-toolkit';
import type { KernelSvmModel } from '../learn/learners/kernel-svm.ts';
import { findIndices, range } from '../math/arrays.ts';
import { type Features, getFeatureWidth } from '../math/vectors.ts';
import { formatFloat, getDenseRow } from './feature-files.ts';

/** A line for each of `rowIndices`. `getLabel` gives its first number: a class, a sign or a coefficient. */
export function* serialiseLibsvmData(
  features: Features,
  rowIndices: readonly number[],
  getLabel: (rowIndex: number) => number,
): Generator<string> {
  const keys = range(getFeatureWidth(features)).map((index) => ` ${index + 1}:`);
  for (const rowIndex of rowIndices) {
    const row = getDenseRow(features, rowIndex);
    let line = String(getLabel(rowIndex));
    // Counts and bytes repeat within a row, and formatting a number is slow.
    const formatValue = memoize(formatFloat);
    for (let index = 0; index < row.length; index++)
      if (row[index] !== 0) line += keys[index] + formatValue(row[index]);
    yield `${line}\n`;
  }
}

/** LIBSVM has no chi-squared or intersection kernel. */
export function hasLibsvmKernel({ kernel }: KernelSvmModel): boolean {
  return kernel === 'rbf' || kernel === 'linear';
}

/** One output's binary SVM. Label 1 is the positive class and always comes first, so `svm-predict -b 1` gives it the first column. */
export function* serialiseLibsvmModel(model: KernelSvmModel, outputIndex: number): Generator<string> {
  if (!hasLibsvmKernel(model)) {
    throw new Error(`LIBSVM has no ${model.kernel} kernel. Train with the RBF or linear kernel to save LIBSVM models.`);
  }
  const { gamma, coefficients, bias, slope, offset } = model.machines[outputIndex];
  const positives = findIndices(coefficients, (coefficient) => coefficient > 0);
  const negatives = findIndices(coefficients, (coefficient) => coefficient < 0);
  yield* [
    'svm_type c_svc',
    `kernel_type ${model.kernel}`,
    ...(model.kernel === 'rbf' ? [`gamma ${gamma}`] : []),
    'nr_class 2',
    `total_sv ${positives.length + negatives.length}`,
    `rho ${-bias}`,
    'label 1 -1',
    `probA ${-slope}`,
    `probB ${-offset}`,
    `nr_sv ${positives.length} ${negatives.length}`,
    'SV',
  ].map((line) => `${line}\n`);
  yield* serialiseLibsvmData(
    model.supportVectors,
    [...positives, ...negatives],
    (vectorIndex) => coefficients[vectorIndex],
  );
}
