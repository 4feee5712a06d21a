import { expect, it } from 'vitest';
import { sigmoid } from '../../math/arrays.ts';
import { getColumn } from '../../math/matrix.ts';
import { fitWith } from '../../testing/examples.ts';
import expected from '../../testing/fixtures/learners.json';
import { REFERENCE_INPUTS } from '../../testing/reference-inputs.ts';
import { createDualObjective, predictLabels, computePrimalObjectives } from '../../testing/reference-metrics.ts';
import { linearSvm } from './linear-svm.ts';
import { naiveBayes } from './naive-bayes.ts';
import { normalBayes } from './normal-bayes.ts';

const { train, test } = REFERENCE_INPUTS;

it("gives scikit-learn's Naive Bayes labels and probabilities", () => {
  const scores = naiveBayes.score(fitWith(naiveBayes, train).model, test.features);
  expect(predictLabels(scores)).toEqual(expected.naiveBayes.labels);
  expect(Array.from(scores.data, sigmoid)).toEqual(
    expected.naiveBayes.probabilities.flat().map((probability) => expect.closeTo(probability, 5)),
  );
});

it("gives OpenCV's normal Bayes labels", () => {
  const { model } = fitWith(normalBayes, train, { shrinkage: 'none' });
  expect(predictLabels(normalBayes.score(model, test.features))).toEqual(expected.normalBayes);
});

it.each(expected.kernelSvm)("reaches LIBSVM's objective at C $cost and gamma $gamma", ({ cost, gamma, objective }) => {
  expect(createDualObjective(train.features)(getColumn(train.targets, 0), cost, gamma) / objective).toBeCloseTo(1, 3);
});

it.each(expected.linearSvm)("reaches L-BFGS's optimum of the linear SVM at lambda $lambda", ({ lambda, optima }) => {
  const objectives = computePrimalObjectives(fitWith(linearSvm, train, { lambda }).model, train, lambda);
  objectives.forEach((value, output) => expect(value / optima[output]).toBeCloseTo(1, 4));
});
