/**
 * Each row's nearest neighbours by dot product. A small collection is compared exhaustively. A large one is partitioned
 * several times into cells around random landmarks, and compared within the cells, which takes n log n time.
 */
import { argMax, splitIntoChunks, takeElements, range } from '../../math/arrays.ts';
import { getRow, type Matrix } from '../../math/matrix.ts';
import { computeDotProducts } from '../../math/products.ts';
import type { Random } from '../../math/random.ts';
import { takeVectors, type Vectors } from '../../math/vectors.ts';
import { rerankNeighbours } from './reranking.ts';

const MAX_EXACT_ROW_COUNT = 5000;
const MAX_CELL_SIZE = 1200;
const LANDMARK_COUNT = 8;
const PARTITION_COUNT = 6;

export interface NeighbourGraph {
  readonly count: number;
  /** rows x `count`, nearest first. */
  readonly neighbours: Int32Array;
  readonly similarities: Float32Array;
}

function insertNeighbour(
  { count, neighbours, similarities }: NeighbourGraph,
  rowIndex: number,
  candidate: number,
  similarity: number,
): void {
  const offset = rowIndex * count;
  let index = offset + count - 1;
  if (
    similarity <= similarities[index] ||
    candidate === rowIndex ||
    neighbours.subarray(offset, index + 1).includes(candidate)
  )
    return;
  for (; index > offset && similarities[index - 1] < similarity; index--) {
    neighbours[index] = neighbours[index - 1];
    similarities[index] = similarities[index - 1];
  }
  neighbours[index] = candidate;
  similarities[index] = similarity;
}

function computePairProducts(vectors: Vectors, rowIndices: readonly number[]): Matrix {
  const cell = [takeVectors(vectors, rowIndices)];
  return computeDotProducts(cell, cell);
}

function takeSubmatrix({ data, cols }: Matrix, indices: readonly number[]): Matrix {
  const size = indices.length;
  const values = new Float32Array(size * size);
  for (let row = 0; row < size; row++)
    for (let column = 0; column < size; column++)
      values[row * size + column] = data[indices[row] * cols + indices[column]];
  return { rows: size, cols: size, data: values };
}

/** Returns the pairs' dot products. */
function compareAllPairs(graph: NeighbourGraph, vectors: Vectors, rowIndices: readonly number[]): Matrix {
  const products = computePairProducts(vectors, rowIndices);
  rowIndices.forEach((rowIndex, row) => {
    const similarities = getRow(products, row);
    for (let column = 0; column < similarities.length; column++)
      insertNeighbour(graph, rowIndex, rowIndices[column], similarities[column]);
  });
  return products;
}

function partitionIntoCells(vectors: Vectors, rowIndices: readonly number[], random: Random): (readonly number[])[] {
  if (rowIndices.length <= MAX_CELL_SIZE) return [rowIndices];
  const products = computeDotProducts(
    [takeVectors(vectors, rowIndices)],
    [takeVectors(vectors, random.shuffle(rowIndices, LANDMARK_COUNT))],
  );
  const clusters = [...Map.groupBy(range(rowIndices.length), (row) => argMax(getRow(products, row))).values()];
  // Duplicates of one image are all assigned to the same landmark.
  if (clusters.some(({ length }) => length > 0.9 * rowIndices.length))
    return splitIntoChunks(random.shuffle(rowIndices), Math.ceil(rowIndices.length / 2)).flatMap((half) =>
      partitionIntoCells(vectors, half, random),
    );
  return clusters.flatMap((rows) => partitionIntoCells(vectors, takeElements(rowIndices, rows), random));
}

/** Returns fewer than `requestedCount` in a smaller collection. `onProgress` receives each completed fraction. */
export function buildNeighbourGraph(
  vectors: Vectors,
  requestedCount: number,
  random: Random,
  { rerank, onProgress }: { rerank?: boolean; onProgress?: (fraction: number) => void } = {},
): NeighbourGraph {
  const rowIndices = range(vectors.rows.length);
  const count = Math.min(requestedCount, rowIndices.length - 1);
  const entryCount = rowIndices.length * count;
  const graph = {
    count,
    neighbours: new Int32Array(entryCount).fill(-1),
    similarities: new Float32Array(entryCount).fill(-Infinity),
  };
  if (count === 0) return graph;
  if (rowIndices.length <= MAX_EXACT_ROW_COUNT) {
    const products = compareAllPairs(graph, vectors, rowIndices);
    if (rerank) rerankNeighbours(graph, (indices) => takeSubmatrix(products, indices));
    return graph;
  }
  const cells = range(PARTITION_COUNT).flatMap(() => partitionIntoCells(vectors, rowIndices, random));
  for (const cell of cells) {
    compareAllPairs(graph, vectors, cell);
    onProgress?.(1 / cells.length);
  }
  // A row whose cells were all too small is compared with a random sample.
  const incompleteRows = rowIndices.filter((rowIndex) => graph.neighbours[(rowIndex + 1) * count - 1] < 0);
  for (const batch of splitIntoChunks(incompleteRows, MAX_CELL_SIZE / 2))
    compareAllPairs(graph, vectors, [...batch, ...random.shuffle(rowIndices, MAX_CELL_SIZE / 2)]);
  if (rerank) rerankNeighbours(graph, (indices) => computePairProducts(vectors, indices));
  return graph;
}
