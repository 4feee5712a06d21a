/**
 * The similarity of learn/neighbours/embedding.ts between one query and a whole dataset, without a second copy of its vectors.
 * For each feature, with centre c:
 *
 *   cosine = (q.x - q.c - x.c + c.c) / (|q - c| |x - c|)
 */
import { rankByScore } from '../../evaluate/ranking.ts';
import { fitCentres, listSimilarityWeights } from '../../learn/neighbours/embedding.ts';
import { dot, takeElements } from '../../math/arrays.ts';
import { stackRows } from '../../math/matrix.ts';
import { computeDotProducts, projectFeatures, computeSquaredNorms } from '../../math/products.ts';
import { getRowCount, type Features, isEmptyRow, takeFeatureRows, type Vectors } from '../../math/vectors.ts';

/** With fewer rows in the centre, unrelated ones from far down the list overtake those near the top. */
const NEIGHBOURHOOD_SIZE = 40;

export interface SimilarityQuery {
  /** A row index, which is then excluded from the matches, or the features of one outside record. */
  readonly like: number | Features;
  readonly count: number;
  /** Row indices. By default, all rows. */
  readonly among?: readonly number[];
}

/** Nearest first. */
export interface Matches {
  readonly order: readonly number[];
  readonly similarities: readonly number[];
}

export type SimilarityIndex = (query: SimilarityQuery) => Matches;

/** `shifts` are x.c - c.c / 2, and `scales` are 1 / |x - c|, or 0 where the row is empty. */
function computeCentringTerms(vectors: Vectors, centre: Float32Array) {
  const halfCentreNorm = dot(centre, centre) / 2;
  const squares = computeSquaredNorms([vectors]);
  // Text is not centred.
  const products = halfCentreNorm === 0 ? squares.map(() => 0) : projectFeatures([vectors], stackRows([centre])).data;
  const shifts = products.map((product) => product - halfCentreNorm);
  const scales = squares.map((square, row) => {
    const centred = square - 2 * shifts[row];
    return centred > 0 && !isEmptyRow(vectors.rows[row]) ? 1 / Math.sqrt(centred) : 0;
  });
  return { shifts, scales };
}

export function createSimilarityIndex(features: Features, centres = fitCentres(features)): SimilarityIndex {
  const centred = features.map((vectors, feature) => computeCentringTerms(vectors, centres[feature]));
  const weights = listSimilarityWeights(features);
  const totalWeights = new Float32Array(getRowCount(features));
  for (const [feature, { scales }] of centred.entries())
    scales.forEach((scale, row) => (totalWeights[row] += Math.sign(scale) * weights[feature]));

  return ({ like, count, among }) => {
    const query = typeof like === 'number' ? takeFeatureRows(features, [like]) : like;
    const sums = new Float32Array(totalWeights.length);
    let queryWeight = 0;
    centred.forEach(({ shifts, scales }, feature) => {
      const queryTerms = computeCentringTerms(query[feature], centres[feature]);
      queryWeight += Math.sign(queryTerms.scales[0]) * weights[feature];
      computeDotProducts([features[feature]], [query[feature]]).data.forEach(
        (product, row) =>
          (sums[row] +=
            (product - shifts[row] - queryTerms.shifts[0]) * scales[row] * queryTerms.scales[0] * weights[feature]),
      );
    });
    const cosines = sums.map((total, row) => Math.min(total / Math.sqrt(queryWeight * totalWeights[row] || 1), 1));
    const order = rankByScore(cosines, among)
      .filter((row) => row !== like)
      .slice(0, count);
    return { order, similarities: takeElements(cosines, order) };
  };
}

/** Centres the features on the query's nearest neighbours, for the reason in learn/neighbours/reranking.ts. */
export function findRerankedMatches(features: Features, query: SimilarityQuery): Matches {
  const { order } = createSimilarityIndex(features)({ ...query, count: NEIGHBOURHOOD_SIZE });
  const neighbourhood = typeof query.like === 'number' ? [query.like, ...order] : order;
  return createSimilarityIndex(features, fitCentres(takeFeatureRows(features, neighbourhood)))(query);
}
