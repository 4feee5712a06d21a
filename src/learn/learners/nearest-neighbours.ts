/** The k nearest training examples vote (Cover and Hart, 1967). A tie goes to the output with the nearer positive. */
import { z } from 'zod';
import { findIndices } from '../../math/arrays.ts';
import { type Matrix, getRow, getRows, takeRows, transpose, stackRows } from '../../math/matrix.ts';
import { type Features, takeFeatureRows } from '../../math/vectors.ts';
import { computePairwiseSums } from '../kernel-functions.ts';
import { type Learner, scoreInBatches, validateExampleCount, validateNonNegativeFeatures } from '../learner.ts';

const MAX_EXAMPLE_COUNT = 10_000;
const SCORING_BATCH_SIZE = 1024;

const settings = z
  .object({
    kind: z.literal('nearest-neighbours'),
    neighbours: z.int().min(1).max(200).default(5).meta({
      title: 'Neighbours',
      description: 'How many of the nearest training images vote.',
    }),
    distance: z.enum(['euclidean', 'chi-squared']).default('euclidean').meta({
      title: 'Distance',
      description: 'Chi-squared is made for histograms.',
    }),
  })
  .meta({ title: 'Nearest neighbours', description: 'A baseline: the most alike training images vote.' });

interface NearestNeighboursModel extends Omit<z.output<typeof settings>, 'kind'> {
  readonly examples: Features;
  readonly targets: Matrix;
}

/** The indices of the `count` smallest distances, nearest first. */
function findSmallestIndices(distances: Float32Array, count: number): number[] {
  const best: number[] = [];
  distances.forEach((distance, example) => {
    let rank = best.length;
    while (rank > 0 && distances[best[rank - 1]] > distance) rank--;
    if (rank >= count) return;
    best.splice(rank, 0, example);
    if (best.length > count) best.pop();
  });
  return best;
}

function scoreNearestNeighbours(
  { examples, targets, neighbours, distance }: NearestNeighboursModel,
  features: Features,
): Matrix {
  const positivesByOutput = getRows(transpose(targets)).map((column) => findIndices(column, (target) => target > 0));
  return scoreInBatches(features, targets.cols, SCORING_BATCH_SIZE, (batch) => {
    const block = computePairwiseSums(distance === 'euclidean' ? 'rbf' : distance, batch, examples);
    const scores = getRows(block).map((distances) => {
      const voters = findSmallestIndices(distances, neighbours);
      const radius = distances[voters[voters.length - 1]] || 1;
      return positivesByOutput.map((positives, output) => {
        const votes = voters.reduce((total, voter) => total + Math.sign(getRow(targets, voter)[output]), 0);
        const nearestPositiveDistance = positives.reduce(
          (minDistance, member) => Math.min(minDistance, distances[member]),
          Infinity,
        );
        // Less than one vote, so it only breaks ties.
        return (votes + (0.5 * radius) / (radius + nearestPositiveDistance)) / (voters.length || 1);
      });
    });
    return stackRows(scores);
  });
}

export const nearestNeighbours: Learner<typeof settings, NearestNeighboursModel> = {
  settings,
  scale: 'margin',

  fit({ features, targets }, { neighbours, distance }) {
    const labelledRows = findIndices(getRows(targets), (row) => row.some((target) => target !== 0));
    validateExampleCount(labelledRows.length, MAX_EXAMPLE_COUNT, 'Nearest neighbours');
    if (distance === 'chi-squared')
      validateNonNegativeFeatures(features, 'The chi-squared distance', 'the Euclidean distance');
    return {
      model: {
        neighbours,
        distance,
        examples: takeFeatureRows(features, labelledRows),
        targets: takeRows(targets, labelledRows),
      },
    };
  },

  score: scoreNearestNeighbours,
};
