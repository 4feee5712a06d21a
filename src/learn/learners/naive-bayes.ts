/**
 * Multinomial Naive Bayes with a uniform prior (Csurka, Dance, Fan, Willamowski and Bray, 2004).
 *
 *   P(word | class) = (smoothing + count in class) / (smoothing x vocabulary size + all counts in class)
 */
import { z } from 'zod';
import { mean, sum } from '../../math/arrays.ts';
import { type Matrix, getRows, transpose } from '../../math/matrix.ts';
import { projectFeatures } from '../../math/products.ts';
import { computeFeatureSums, type Learner, validateNonNegativeFeatures } from '../learner.ts';
import { areOutputsExclusive, computeMemberships, computePosteriorLogOdds } from '../posterior.ts';

const settings = z
  .object({
    kind: z.literal('naive-bayes'),
    smoothing: z.number().positive().max(1e6).default(1).meta({
      title: 'Smoothing',
      description: 'Added to the count of every word in every class. 1 is Laplace smoothing.',
    }),
  })
  .meta({ title: 'Naive Bayes', description: 'Learns how often each word, visual or written, occurs in each class.' });

interface NaiveBayesModel {
  /** classes x words: log P(word | class), minus the word's mean over the classes. */
  readonly featureLogProbabilities: Matrix;
  readonly exclusive: boolean;
}

export const naiveBayes: Learner<typeof settings, NaiveBayesModel> = {
  settings,
  scale: 'log-odds',

  fit({ features, targets }, { smoothing }) {
    validateNonNegativeFeatures(features, 'Naive Bayes', 'the linear SVM');
    const exclusive = areOutputsExclusive(targets);
    const counts = computeFeatureSums(features, computeMemberships(targets, exclusive));
    const totals = getRows(counts).map((row) => sum(row) + smoothing * row.length);
    const words = transpose(counts);
    for (const word of getRows(words)) {
      const logProbabilities = totals.map((total, label) => Math.log((word[label] + smoothing) / total));
      // The term common to all classes cancels in the odds, and would only cost precision in a 32-bit sum.
      const meanLogProbability = mean(logProbabilities);
      word.set(logProbabilities.map((log) => log - meanLogProbability));
    }
    return { model: { featureLogProbabilities: transpose(words), exclusive } };
  },

  score: ({ featureLogProbabilities, exclusive }, features) =>
    computePosteriorLogOdds(projectFeatures(features, featureLogProbabilities), exclusive),
};
