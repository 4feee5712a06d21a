/**
 * Reorders a row's neighbours by their cosine about the neighbourhood's mean m, so that what they all share counts
 * for little (Jégou and Chum 2012, "Negative evidences and co-occurrences in image retrieval"):
 *
 *   cosine = (q.x - q.m - x.m + m.m) / (|q - m| |x - m|)
 */
import { rankByScore } from '../../evaluate/ranking.ts';
import { sum, takeElements } from '../../math/arrays.ts';
import { getRows, type Matrix } from '../../math/matrix.ts';
import { PRIOR_ROW_COUNT } from './embedding.ts';
import type { NeighbourGraph } from './neighbour-graph.ts';

/** The cosine of the first row with each of the others, given the dot `products` of all pairs. */
function computeCentredCosines(products: Matrix): Float32Array {
  const rows = getRows(products);
  const meanProducts = rows.map((row) => sum(row) / (rows.length + PRIOR_ROW_COUNT));
  const squaredMeanNorm = sum(meanProducts) / (rows.length + PRIOR_ROW_COUNT);
  const getCentredProduct = (a: number, b: number) => rows[a][b] - meanProducts[a] - meanProducts[b] + squaredMeanNorm;
  // An empty row is similar to none.
  const scales = rows.map((row, index) => row[index] && 1 / Math.sqrt(getCentredProduct(index, index)));
  return rows[0].map((_, index) => getCentredProduct(0, index) * scales[0] * scales[index]).subarray(1);
}

/** Changes `graph` in place. `computeProducts` returns the dot products of all pairs of `rowIndices`. */
export function rerankNeighbours(
  { count, neighbours, similarities }: NeighbourGraph,
  computeProducts: (rowIndices: readonly number[]) => Matrix,
): void {
  for (let offset = 0; offset < neighbours.length; offset += count) {
    const candidates = neighbours.subarray(offset, offset + count);
    const cosines = computeCentredCosines(computeProducts([offset / count, ...candidates]));
    const order = rankByScore(cosines);
    neighbours.set(takeElements(candidates, order), offset);
    similarities.set(takeElements(cosines, order), offset);
  }
}
