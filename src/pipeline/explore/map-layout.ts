/**
 * A 2D map of a dataset from its neighbour graph, by UMAP (McInnes, Healy and Melville 2018). In a large one,
 * each node joins the cell of a sampled node, UMAP lays out the cells, and positions are smoothed over the neighbours.
 */
import { UMAP } from 'umap-js';
import type { NeighbourGraph } from '../../learn/neighbours/neighbour-graph.ts';
import { range } from '../../math/arrays.ts';
import { createRandom, type Random } from '../../math/random.ts';

const NEIGHBOUR_COUNT = 12;
const EPOCH_COUNT = 200;
const SMOOTHING_ROUNDS = 6;
/** The weight of a node's cell position in each smoothing round, so that the cells do not merge. */
const ANCHOR_WEIGHT = 0.25;
/** This fraction of the nodes at each end of an axis is compressed, so that outliers do not shrink the rest. */
const OUTLIER_FRACTION = 0.01;

/** Nearest first. */
type Links = (readonly [node: number, distance: number])[];
type Advance = (fraction: number) => void;

function getLinks({ count, neighbours, similarities }: NeighbourGraph, node: number): Links {
  return range(Math.min(count, NEIGHBOUR_COUNT)).map((rank) => [
    neighbours[node * count + rank],
    Math.max(1 - similarities[node * count + rank], 0),
  ]);
}

function runUmap(nodes: readonly Links[], random: Random, advance: Advance): number[][] {
  const count = Math.min(NEIGHBOUR_COUNT + 1, nodes.length - 1);
  if (count < 3) return nodes.map((_, node) => [node % 2, node >> 1]);
  // UMAP expects each list to start with the node itself, and ignores it at any other index.
  const lists = nodes.map((links, node) => range(count).map((rank) => links[rank - 1] ?? [node, Math.sign(rank)]));
  const umap = new UMAP({ nNeighbors: count, nEpochs: EPOCH_COUNT, minDist: 0.6, random: () => random.float() });
  const [indices, distances] = [0, 1].map((part) => lists.map((links) => links.map((link) => link[part])));
  umap.setPrecomputedKNN(indices, distances);
  umap.initializeFit(nodes.map(() => []));
  while (umap.step() < EPOCH_COUNT) advance(1 / EPOCH_COUNT);
  return umap.getEmbedding();
}

/** Each node takes the cell of its nearest neighbour that has one. Those that no cell reaches start their own. */
function growCells(graph: NeighbourGraph, size: number, sampleSize: number, random: Random) {
  const getNeighbours = (node: number) => graph.neighbours.subarray(node * graph.count, (node + 1) * graph.count);
  const cellIndices = new Int32Array(size).fill(-1);
  let cells = 0;
  let unassigned = random.shuffle(range(size));
  for (const node of unassigned.splice(0, sampleSize)) cellIndices[node] = cells++;
  for (let isStalled = false; unassigned.length > 0;) {
    const previousCount = unassigned.length;
    const assignedCells = isStalled ? cellIndices : cellIndices.slice();
    unassigned = unassigned.filter((node) => {
      const nearest = getNeighbours(node).find((other) => assignedCells[other] >= 0);
      if (nearest !== undefined || isStalled)
        cellIndices[node] = nearest === undefined ? cells++ : assignedCells[nearest];
      return cellIndices[node] < 0;
    });
    isStalled = unassigned.length === previousCount;
  }
  const crossings = range(cells).map(() => new Map<number, number>());
  cellIndices.forEach((cell, node) => {
    const counts = crossings[cell];
    for (const other of getNeighbours(node))
      if (cellIndices[other] !== cell) counts.set(cellIndices[other], (counts.get(cellIndices[other]) ?? 0) + 1);
  });
  const links = crossings.map((counts): Links =>
    [...counts].sort((a, b) => b[1] - a[1]).map(([cell, edges]) => [cell, 1 / Math.sqrt(edges)]),
  );
  return { cellIndices, links };
}

/** One axis. Only the nearer half of the neighbours count, so that the nodes of a cell separate. */
function smoothPositions({ count, neighbours }: NeighbourGraph, anchors: Float32Array): Float32Array {
  const nearCount = Math.ceil(count / 2);
  let positions = anchors;
  for (let round = 0; round < SMOOTHING_ROUNDS; round++) {
    positions = positions.map((_, node, previous) => {
      let total = 0;
      for (let rank = 0; rank < nearCount; rank++) total += previous[neighbours[node * count + rank]];
      return ANCHOR_WEIGHT * anchors[node] + ((1 - ANCHOR_WEIGHT) * total) / nearCount;
    });
  }
  return positions;
}

function toUnitRange(positions: Float32Array): Float32Array {
  const sorted = positions.toSorted();
  const outlierCount = Math.floor(OUTLIER_FRACTION * sorted.length);
  const [low, high] = [sorted[outlierCount], sorted[sorted.length - 1 - outlierCount]];
  const margin = 0.08 * (high - low) || 1;
  return positions.map((position) => {
    const inside = Math.min(Math.max(position, low), high);
    return (inside + margin * Math.tanh((position - inside) / margin) - low + margin) / (high - low + 2 * margin);
  });
}

/** Each node's position, from 0 to 1. */
export interface MapLayout {
  readonly x: Float32Array;
  readonly y: Float32Array;
}

interface Options {
  readonly seed: number;
  /** The maximum number of nodes that UMAP lays out one by one. */
  readonly sampleSize?: number;
  /** Receives the fraction of the work just completed. */
  readonly advance?: Advance;
}

export function layOutMap(graph: NeighbourGraph, { seed, sampleSize = 3000, advance = () => {} }: Options): MapLayout {
  const size = graph.count > 0 ? graph.neighbours.length / graph.count : 1;
  const random = createRandom(seed);
  const cells = size > sampleSize ? growCells(graph, size, sampleSize, random) : undefined;
  const points = runUmap(cells?.links ?? range(size).map((node) => getLinks(graph, node)), random, advance);
  const [x, y] = [0, 1].map((axis) => {
    const positions = Float32Array.from(cells?.cellIndices ?? range(size), (node) => points[node][axis]);
    return toUnitRange(cells ? smoothPositions(graph, positions) : positions);
  });
  return { x, y };
}
