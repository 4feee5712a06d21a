import { expect, it } from 'vitest';
import { stackRows } from '../../math/matrix.ts';
import { toDenseVectors, fitWith, createLabelledExamples } from '../../testing/examples.ts';
import { predictLabels } from '../../testing/reference-metrics.ts';
import { nearestNeighbours } from './nearest-neighbours.ts';

const examples = createLabelledExamples([[0], [2], [3], [10], [11]], [0, 1, 1, 0, 0], 2);

function predictLabelAt(position, neighbours) {
  const { model } = fitWith(nearestNeighbours, examples, { neighbours });
  return predictLabels(nearestNeighbours.score(model, [toDenseVectors(stackRows([[position]]))]))[0];
}

it('counts the votes of the requested number of neighbours', () => {
  expect([1, 3, 5].map((neighbours) => predictLabelAt(0.5, neighbours))).toEqual([0, 1, 0]);
});

it('breaks a tie in favour of the nearer class', () => {
  expect([0.9, 1.1].map((position) => predictLabelAt(position, 2))).toEqual([0, 1]);
});
