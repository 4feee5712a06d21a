// The Gram matrices that a feature's SVMs share. Changed settings and corrected labels leave them valid, so they are cached.
import { dotFloats, mean, range, sum } from '../../math/arrays.ts';
import { multiplyFloatRows } from '../../math/float-products.ts';
import { getRow, type Matrix, stackRows } from '../../math/matrix.ts';
import { computeDotProducts, projectFeatures } from '../../math/products.ts';
import { createRandom } from '../../math/random.ts';
import { createRowCache } from '../../math/row-cache.ts';
import { computeMeanRow } from '../../math/row-means.ts';
import { takeVectors, type Vectors } from '../../math/vectors.ts';
import type { MultiplyRows } from '../learner.ts';

/** Up to this count, one Gram matrix holds all examples. Above it, the cost is tuned on a sample. */
export const MAX_GRAM_SIZE = 3000;
const TUNING_SAMPLE_SIZE = 2000;
/** Below this count of multiplications, other threads take longer to receive the rows than to multiply them. */
const MIN_PREPARED_PRODUCT_COUNT = 2e9;
/**
 * From this count up, the vectors are centred, which halves the steps of coordinate descent. The bias is then held
 * closer to its prior, which fewer examples could not overrule.
 */
const MIN_CENTRED_COUNT = 500;
const SQUARED_BIAS_FEATURE = 0.25;
/** Relative to the variance. */
const CENTRED_SQUARED_BIAS_FEATURE = 0.1;
const MIN_RELATIVE_VARIANCE = 0.01;

/** The SVMs' kernel is `scale` (x - `centre`).(y - `centre`) + `squaredBiasFeature`. */
export interface Kernel {
  /** Normalises the vectors' mean squared norm to 1, so that a cost is comparable between features. */
  readonly scale: number;
  readonly isCentred: boolean;
  /** Zeros unless `isCentred`. */
  readonly centre: Float32Array;
  readonly squaredCentreNorm: number;
  /** The bias is the weight of a constant feature. */
  readonly squaredBiasFeature: number;
  /** The fraction of the vectors' squared norm that varies between examples. */
  readonly relativeVariance: number;
}

export interface Gram {
  readonly kernel: Kernel;
  /** The kernel's values. */
  readonly products: Matrix;
  /** Each vector's dot product with the kernel's centre. */
  readonly centreProducts: Float32Array;
}

function multiplyAllPairs(vectors: Vectors): Matrix {
  return vectors.kind === 'dense'
    ? multiplyFloatRows(vectors.rows, vectors.rows, vectors.width)
    : computeDotProducts([vectors], [vectors]);
}

/** In place, from dot products to the kernel's values. */
function applyKernel(kernel: Kernel, products: Matrix, centreProducts: Float32Array): Gram {
  const { scale, squaredCentreNorm, squaredBiasFeature } = kernel;
  const { data, rows } = products;
  for (let row = 0, index = 0; row < rows; row++) {
    const offset = (squaredCentreNorm - centreProducts[row]) * scale + squaredBiasFeature;
    for (let column = 0; column < rows; column++, index++)
      data[index] = (data[index] - centreProducts[column]) * scale + offset;
  }
  return { kernel, products, centreProducts };
}

/** Fits the kernel to `vectors`. It overwrites `products`, their dot products. */
export function computeGram(vectors: Vectors, products = multiplyAllPairs(vectors)): Gram {
  const rows = range(products.rows);
  const scale = 1 / (mean(rows.map((row) => products.data[row * products.cols + row])) || 1);
  const ones = new Float32Array(rows.length).fill(1);
  const meanProducts = Float32Array.from(rows, (row) => dotFloats(getRow(products, row), ones) / rows.length);
  const relativeVariance = Math.max(1 - scale * mean(meanProducts) || 0, MIN_RELATIVE_VARIANCE);
  const isCentred = rows.length >= MIN_CENTRED_COUNT;
  const centreProducts = isCentred ? meanProducts : new Float32Array(rows.length);
  const kernel = {
    scale,
    isCentred,
    centre: computeMeanRow(vectors, isCentred ? rows : []),
    squaredCentreNorm: sum(centreProducts) / (rows.length || 1),
    squaredBiasFeature: isCentred ? CENTRED_SQUARED_BIAS_FEATURE * relativeVariance : SQUARED_BIAS_FEATURE,
    relativeVariance,
  };
  return applyKernel(kernel, products, centreProducts);
}

/** With the `kernel` of a sample. */
export function computeBlockGram(vectors: Vectors, kernel: Kernel): Gram {
  return applyKernel(kernel, multiplyAllPairs(vectors), projectFeatures([vectors], stackRows([kernel.centre])).data);
}

const sampleGrams = createRowCache<Gram>();

/** `rows` itself up to `MAX_GRAM_SIZE`. The sample depends on nothing but `rows`. */
export function selectSample(rows: readonly number[]): readonly number[] {
  return rows.length <= MAX_GRAM_SIZE ? rows : createRandom(0).shuffle(rows, TUNING_SAMPLE_SIZE);
}

export function getSampleGram(sampleVectors: Vectors): Gram {
  return sampleGrams.getOrCompute(sampleVectors.rows, () => computeGram(sampleVectors));
}

/** Caches what `getSampleGram` would compute for `rows`, if that is costly. */
export async function prepareSampleGram(vectors: Vectors, rows: readonly number[], multiplyRows: MultiplyRows) {
  // A larger collection spends little of its time here, and has no memory to spare for the pool's copies.
  if (rows.length > MAX_GRAM_SIZE) return;
  const sample = takeVectors(vectors, rows);
  if (sample.kind !== 'bytes' || (sample.rows.length ** 2 * sample.width) / 2 < MIN_PREPARED_PRODUCT_COUNT) return;
  if (!sampleGrams.get(sample.rows)) sampleGrams.set(sample.rows, computeGram(sample, await multiplyRows(sample)));
}
