/**
 * An explicit map for a Gaussian kernel, from its values at a few landmark rows (Williams and Seeger 2001).
 *
 *   k(x, y) = exp(-gamma sum over features of weight |x - y|² / mean squared distance)
 *   map(x) = R k(landmarks, x)
 *
 * R whitens the landmarks' own kernel matrix. It is triangular, so the first columns of a map are a smaller map.
 */
import { findIndices, mean, range } from '../../math/arrays.ts';
import { computeExponentials } from '../../math/exponentials.ts';
import { type Matrix, createZeroMatrix } from '../../math/matrix.ts';
import { addMatrixInPlace } from '../../math/products.ts';
import { type Features, takeFeatureRows } from '../../math/vectors.ts';
import { computeWhitener } from '../../math/decompositions.ts';
import { computePairwiseSums } from '../kernel-functions.ts';
import { whitenRows } from './ridge.ts';

export interface Landmarks {
  readonly features: Features;
  /** Each feature's mean squared distance between landmarks, which puts the features on one scale. */
  readonly meanSquaredDistances: readonly number[];
}

/** Each feature's weight in the distance. They sum to 1. */
export type FeatureWeights = readonly number[];

export interface NystromMap {
  readonly featureWeights: FeatureWeights;
  readonly whitener: Matrix;
  /** rows x landmarks */
  readonly coordinates: Matrix;
}

const GAMMA = 0.7;
const DOMINANT_WEIGHT = 0.7;
const PRETRAINED_FRACTION = 0.75;
/** Keeps the whitener finite where two landmarks are nearly identical. */
const JITTER = 0.003;

/** One weighting dominated by each feature, then the uniform one. */
function listDominantWeights(featureCount: number): FeatureWeights[] {
  const uniformWeights = range(featureCount).map(() => 1 / featureCount);
  if (featureCount === 1) return [uniformWeights];
  const otherWeights = uniformWeights.map(() => (1 - DOMINANT_WEIGHT) / (featureCount - 1));
  return [...range(featureCount).map((feature) => otherWeights.with(feature, DOMINANT_WEIGHT)), uniformWeights];
}

/**
 * With pretrained models, each of them is tried alone, and the other features without them, so that neither can drag
 * the other down. The last weighting is then the default mix.
 */
function listFeatureWeights(features: Features): FeatureWeights[] {
  const otherFeatures = findIndices(features, ({ isPretrained }) => !isPretrained);
  if ([0, features.length].includes(otherFeatures.length)) return listDominantWeights(features.length);
  const expandWeights = (weights: FeatureWeights) =>
    features.map((_, feature) => weights[otherFeatures.indexOf(feature)] ?? 0);
  const otherWeights = listDominantWeights(otherFeatures.length).map(expandWeights);
  const pretrainedWeight = PRETRAINED_FRACTION / (features.length - otherFeatures.length);
  return [
    ...features.map(
      (_, feature) =>
        otherWeights[otherFeatures.indexOf(feature)] ?? features.map((_, other) => Number(other === feature)),
    ),
    otherWeights.at(-1)!,
    features.map(({ isPretrained }) =>
      isPretrained ? pretrainedWeight : (1 - PRETRAINED_FRACTION) / otherFeatures.length,
    ),
  ];
}

/** For each feature, rows x landmarks squared distances. */
export function computeSquaredDistances(landmarks: Features, features: Features): Matrix[] {
  return features.map((vectors, index) => computePairwiseSums('rbf', [vectors], [landmarks[index]]));
}

export function computeLandmarkKernel(
  distances: readonly Matrix[],
  meanSquaredDistances: readonly number[],
  featureWeights: FeatureWeights,
): Matrix {
  const kernel = createZeroMatrix(distances[0].rows, distances[0].cols);
  for (let feature = 0; feature < distances.length; feature++)
    addMatrixInPlace(kernel, distances[feature], (GAMMA * featureWeights[feature]) / meanSquaredDistances[feature]);
  computeExponentials(kernel.data, -1, 0, kernel.data);
  return kernel;
}

/** Maps the rows under every weighting. The first `maxLandmarkCount` rows become the landmarks. */
export function fitNystromMaps(
  features: Features,
  maxLandmarkCount: number,
): { landmarks: Landmarks; maps: NystromMap[] } {
  const landmarkCount = Math.min(maxLandmarkCount, features[0].rows.length);
  const landmarkFeatures = takeFeatureRows(features, range(landmarkCount));
  const distances = computeSquaredDistances(landmarkFeatures, features);
  const takeLandmarkRows = ({ data }: Matrix) => ({
    rows: landmarkCount,
    cols: landmarkCount,
    data: data.subarray(0, landmarkCount * landmarkCount),
  });
  // The distances of a constant feature are only rounding error, which must not be amplified.
  const meanSquaredDistances = distances.map((squaredDistances) =>
    Math.max(mean(takeLandmarkRows(squaredDistances).data), 1e-3),
  );
  const maps = listFeatureWeights(features).map((featureWeights) => {
    const kernel = computeLandmarkKernel(distances, meanSquaredDistances, featureWeights);
    const whitener = computeWhitener(takeLandmarkRows(kernel), JITTER);
    return { featureWeights, whitener, coordinates: whitenRows(kernel, whitener) };
  });
  return { landmarks: { features: landmarkFeatures, meanSquaredDistances }, maps };
}
