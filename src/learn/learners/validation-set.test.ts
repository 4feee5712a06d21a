import { describe, expect, it } from 'vitest';
import { range } from '../../math/arrays.ts';
import { computeExampleAccuracy, createHistogramExamples, fitWith } from '../../testing/examples.ts';
import { takeExamples } from '../learner.ts';
import { fusedSvm } from './fused-svm.ts';
import { kernelRidge } from './kernel-ridge.ts';
import { kernelSvm } from './kernel-svm.ts';
import { normalBayes } from './normal-bayes.ts';

describe.each([
  ['the fused SVM', fusedSvm, {}],
  ['kernel ridge', kernelRidge, {}],
  ['the kernel SVM', kernelSvm, { c: [1, 100], gamma: [1, 10] }],
  ['normal Bayes', normalBayes, {}],
])('%s', (_, learner, settings) => {
  const [train, validation, unseen] = [1, 2, 3].map((seed) => createHistogramExamples(seed));
  const fitWithValidation = (validationSet) => fitWith(learner, { ...train, validation: validationSet }, settings);
  const getBestValue = ({ tunings }) => Math.max(...tunings[0].values.flat());

  it('scores its grid on the validation set, and says so', () => {
    const shiftedTargets = takeExamples(
      validation,
      range(90).map((row) => (row + 1) % 90),
    ).targets;
    const [fit, mislabelledFit] = [validation, { ...validation, targets: shiftedTargets }].map(fitWithValidation);
    expect(fit.tunings[0]).toMatchObject({ source: 'validation', rule: expect.stringContaining('validation set') });
    expect(getBestValue(mislabelledFit)).toBeLessThan(getBestValue(fit) - 0.1);
    expect(computeExampleAccuracy(learner.score(fit.model, unseen.features), unseen)).toBeGreaterThan(0.8);
  });

  it('does not train on the validation set', () => {
    const noise = createHistogramExamples(4, { contrast: 0 });
    const { model } = fitWith(learner, { ...noise, validation: createHistogramExamples(2, { count: 600 }) }, settings);
    expect(computeExampleAccuracy(learner.score(model, unseen.features), unseen)).toBeLessThan(0.65);
  });

  it('ignores a validation set that is too small', () => {
    const { tunings } = fitWithValidation(takeExamples(validation, range(9)));
    expect(tunings).toEqual(fitWithValidation(undefined).tunings);
    expect(tunings[0].rule).toContain('held-out training images');
  });
});
