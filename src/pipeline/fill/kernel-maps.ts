// The costly, unsupervised step that all columns share: Nyström coordinates for the dense image features.
import { computeLandmarkKernel, computeSquaredDistances } from '../../learn/landmarks/nystrom.ts';
import { mean, range, splitIntoChunks } from '../../math/arrays.ts';
import { computeWhitener } from '../../math/decompositions.ts';
import { getRows, transpose } from '../../math/matrix.ts';
import type { Random } from '../../math/random.ts';
import { multiplyMatrices } from '../../math/tensors.ts';
import { type Features, getRowCount, takeFeatureRows, type Vectors } from '../../math/vectors.ts';
import type { FillModel, KernelMap } from './model.ts';

const MAX_LANDMARK_COUNT = 512;
/** Limits the memory of one feature's coordinates. */
const MAX_COORDINATE_COUNT = 25_000_000;
/** A multiple of the default gamma of the landmark kernel. */
const GAMMA_FACTOR = 2;
/** Keeps the whitener finite where two landmarks are nearly identical. */
const JITTER = 0.003;
const BATCH_SIZE = 2048;

export function fitKernelMaps(features: Features, random: Random): FillModel['kernelMaps'] {
  const rowCount = getRowCount(features);
  const landmarkCount = Math.min(MAX_LANDMARK_COUNT, Math.ceil(MAX_COORDINATE_COUNT / rowCount));
  return takeFeatureRows(features, random.shuffle(range(rowCount), landmarkCount)).map((vectors) => {
    if (vectors.kind !== 'dense') return null;
    const distances = computeSquaredDistances([vectors], [vectors]);
    // The distances of a constant feature are only rounding error, which must not be amplified.
    const meanSquaredDistance = Math.max(mean(distances[0].data), 1e-3);
    const kernel = computeLandmarkKernel(distances, [meanSquaredDistance], [GAMMA_FACTOR]);
    return { landmarks: [vectors], meanSquaredDistance, whitener: computeWhitener(kernel, JITTER) };
  });
}

function mapVectors({ landmarks, meanSquaredDistance, whitener }: KernelMap, vectors: Vectors): Vectors {
  const transposedWhitener = transpose(whitener);
  const rows = splitIntoChunks(range(vectors.rows.length), BATCH_SIZE).flatMap((rowIndices) => {
    const distances = computeSquaredDistances(landmarks, takeFeatureRows([vectors], rowIndices));
    const kernel = computeLandmarkKernel(distances, [meanSquaredDistance], [GAMMA_FACTOR]);
    return getRows(multiplyMatrices(kernel, transposedWhitener));
  });
  return { kind: 'dense', width: whitener.rows, rows, isPretrained: vectors.isPretrained };
}

export function applyKernelMaps(kernelMaps: FillModel['kernelMaps'], features: Features): Features {
  return kernelMaps.map((kernelMap, index) => (kernelMap ? mapVectors(kernelMap, features[index]) : features[index]));
}
