// Vectors whose dot product is a cosine similarity that averages those of the features.
import { dotFloats, range, roundUp, sum } from '../../math/arrays.ts';
import { quantiseHeapRow } from '../../math/byte-products.ts';
import { stackRows, transpose } from '../../math/matrix.ts';
import { computeSquaredNorms, computeWeightedSums } from '../../math/products.ts';
import { withKernels } from '../../math/simd.ts';
import {
  BYTE_ZERO,
  type ByteRow,
  type ByteVectors,
  getRowCount,
  type Features,
  isEmptyRow,
  type Row,
} from '../../math/vectors.ts';

/** Text is hashed into this many entries, so that a large lexicon costs no more than an image feature. */
const TEXT_WIDTH = 2048;
/** The mean of a few rows is dominated by those rows, so it is shrunk as if this many zero rows were included. */
export const PRIOR_ROW_COUNT = 10;

/** Each feature's mean, which is common to all rows and so does not discriminate between pairs. */
type Centres = readonly Float32Array[];

export function fitCentres(features: Features): Centres {
  const rowWeights = transpose(
    stackRows([new Float32Array(getRowCount(features)).fill(1 / (getRowCount(features) + PRIOR_ROW_COUNT))]),
  );
  return features.map((vectors) =>
    vectors.kind === 'sparse' ? new Float32Array(TEXT_WIDTH) : computeWeightedSums(vectors, rowWeights).data,
  );
}

/** Each feature's weight in a similarity. Pretrained models together count as much as all other features. */
export function listSimilarityWeights(features: Features): number[] {
  const pretrainedCount = features.filter(({ isPretrained }) => isPretrained).length;
  const pretrainedWeight = Math.max(features.length - pretrainedCount, 1) / pretrainedCount;
  return features.map(({ isPretrained }) => (isPretrained ? pretrainedWeight : 1));
}

function writeCentredBytes({ bytes, scale }: ByteRow, centre: Float32Array, target: Float32Array): number {
  let squaredNorm = 0;
  for (let index = 0; index < bytes.length; index++) {
    const value = (bytes[index] - BYTE_ZERO) * scale - centre[index];
    target[index] = value;
    squaredNorm += value * value;
  }
  return squaredNorm;
}

/** Writes `row` - `centre` to `target`, which holds zeros, and returns its squared norm. */
function writeCentredRow(row: Row, centre: Float32Array, target: Float32Array): number {
  if ('bytes' in row) return writeCentredBytes(row, centre, target);
  if (row instanceof Float32Array) row.forEach((value, index) => (target[index] = value - centre[index]));
  else
    row.indices.forEach(
      (index, entry) => (target[index % TEXT_WIDTH] += (Math.imul(index, 0x9e3779b1) < 0 ? -1 : 1) * row.values[entry]),
    );
  return dotFloats(target, target);
}

function embedRow(features: Features, centres: Centres, rowIndex: number, width: number): ByteRow {
  const weights = listSimilarityWeights(features);
  const { bytes } = withKernels((kernels, memory) => {
    const concatenated = kernels.allocateZeros(width * 4);
    let offset = 0;
    features.forEach(({ rows }, feature) => {
      const { length } = centres[feature];
      if (!isEmptyRow(rows[rowIndex])) {
        const centred = kernels.allocateZeros(length * 4);
        const squaredNorm = writeCentredRow(
          rows[rowIndex],
          centres[feature],
          memory.view(Float32Array, centred, length),
        );
        kernels.addScaledFloats(
          concatenated + offset * 4,
          centred,
          squaredNorm && Math.sqrt(weights[feature] / squaredNorm),
          length,
        );
      }
      offset += length;
    });
    return quantiseHeapRow(concatenated, width);
  });
  // The norm is that of the rounded bytes, so a row's cosine with its duplicate is 1.
  const [squaredNorm] = computeSquaredNorms([{ kind: 'bytes', width, rows: [{ bytes, scale: 1 }] }]);
  return { bytes, scale: squaredNorm && 1 / Math.sqrt(squaredNorm) };
}

/** Each row has unit norm, or is zero where all its features are empty. */
export function embedFeatures(features: Features, centres: Centres): ByteVectors {
  const width = roundUp(sum(centres.map(({ length }) => length)), 16);
  return {
    kind: 'bytes',
    width,
    rows: range(getRowCount(features)).map((rowIndex) => embedRow(features, centres, rowIndex, width)),
  };
}
