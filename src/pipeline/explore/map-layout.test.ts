import { expect, test } from 'vitest';
import { mean, range } from '../../math/arrays.ts';
import { createRandom } from '../../math/random.ts';
import { layOutMap } from './map-layout.ts';

/** Each node's neighbours are drawn from its own cluster: its number modulo `clusters`. */
function createGraph(size, clusters) {
  const random = createRandom(1);
  const count = Math.min(20, Math.floor(size / clusters) - 1);
  const listClusterMembers = (node) =>
    range(size).filter((other) => other !== node && other % clusters === node % clusters);
  return {
    count,
    neighbours: Int32Array.from(range(size).flatMap((node) => random.shuffle(listClusterMembers(node), count))),
    similarities: Float32Array.from(range(size * count), (index) => 0.9 - (index % count) / 100),
  };
}

function computePurity({ x, y }, clusters) {
  const nodes = range(x.length);
  const getDistance = (a, b) => (a === b ? Infinity : Math.hypot(x[a] - x[b], y[a] - y[b]));
  const findNearest = (node) => nodes.reduce((a, b) => (getDistance(node, a) <= getDistance(node, b) ? a : b));
  return mean(nodes.map((node) => Number(findNearest(node) % clusters === node % clusters)));
}

test('keeps clusters apart', () => {
  expect(computePurity(layOutMap(createGraph(150, 3), { seed: 1 }), 3)).toBeGreaterThan(0.95);
});

test('lays out a sample, and gives the rest positions of their own among their neighbours', () => {
  const layout = layOutMap(createGraph(900, 3), { seed: 1, sampleSize: 90 });
  expect(computePurity(layout, 3)).toBeGreaterThan(0.95);
  expect(new Set(layout.x).size).toBeGreaterThan(850);
});

test('lays out clusters that the sample missed', () => {
  expect(computePurity(layOutMap(createGraph(440, 20), { seed: 1, sampleSize: 5 }), 20)).toBeGreaterThan(0.95);
});

test('repeats for a seed, and differs for another', () => {
  const [first, again, other] = [1, 1, 2].map((seed) => layOutMap(createGraph(40, 2), { seed }));
  expect(again).toEqual(first);
  expect(other).not.toEqual(first);
});

test.each([1, 2, 3, 4, 5, 14])('puts each of %i identical images on the map', (size) => {
  const graph = createGraph(size, 1);
  const { x, y } = layOutMap({ ...graph, similarities: graph.similarities.fill(1) }, { seed: 1 });
  expect([...x, ...y].filter((position) => position >= 0 && position <= 1)).toHaveLength(2 * size);
});
