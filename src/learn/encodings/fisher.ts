/**
 * The improved Fisher vector (Perronnin, Sánchez and Mensink 2010). For a word with prior p, mean m and standard
 * deviation s:
 *
 *   by mean      = sum q (x - m) / s / sqrt(p)
 *   by deviation = sum q ((x - m)^2 / s^2 - 1) / sqrt(2 p)
 *
 * then signed square roots. Each word's two parts are divided by the 3/4 power of their norms, so that a repeated
 * pattern cannot dominate, and each region gets unit norm. The words come from k-means, and a descriptor's
 * responsibilities q from a softmax of its distances to them, which needs only the nearest-word integer product.
 */
import { z } from 'zod';
import { range, sum } from '../../math/arrays.ts';
import { quantiseHeapRow } from '../../math/byte-products.ts';
import type { Matrix } from '../../math/matrix.ts';
import { releaseBuffer } from '../../math/buffer-pool.ts';
import { withKernels } from '../../math/simd.ts';
import { type Descriptors, takeDescriptors } from '../../vision/descriptors.ts';
import { createVocabularyFields, type Encoding } from '../encoding.ts';
import { fitKMeans } from '../clustering/k-means.ts';
import { DISTANCE_PER_SCORE, findNearestWords, type PackedColumns, packWords } from '../clustering/nearest-word.ts';
import { fitProjection, type Projection, projectDescriptors } from './projection.ts';
import { LAYOUTS } from './regions.ts';

/** In squared bytes. Keeps a word of identical patches from dividing by zero. */
const MIN_VARIANCE = 4;
/** With inflated variances, the deviation's gradient also reflects a word's count, which it otherwise ignores. */
const VARIANCE_INFLATION = 1.2;

const settings = z
  .object({
    kind: z.literal('fisher'),
    ...createVocabularyFields({ words: 64, maxWords: 512, images: 300 }),
    dimensions: z.int().min(16).max(128).multipleOf(16).default(64).meta({
      title: 'PCA dimensions',
      description: 'Descriptors are first reduced to this many numbers, a multiple of 16.',
    }),
    position: z.number().min(0).max(1).default(0.3).meta({
      title: 'Weight of position',
      description: 'How much a patch’s place in the image counts. 0 ignores it.',
    }),
    softness: z.number().min(0).max(4).default(1).meta({
      title: 'Softness',
      description: 'How widely a descriptor is shared among nearby words. 0 gives it to the nearest alone.',
    }),
    regions: z.enum(['whole', 'bands', 'bands-and-quarters']).default('bands').meta({
      title: 'Regions',
      description: 'Also describes three horizontal bands, or those and the four quarters, each apart.',
    }),
  })
  .meta({
    title: 'Fisher vector',
    description: 'Records how the patches differ from each visual word. Long, and far more telling than counts.',
  });
type FisherSettings = z.output<typeof settings>;

interface Codebook {
  readonly projection: Projection;
  readonly words: Matrix;
  /** words x dimensions: 1 / s */
  readonly precisions: Float32Array;
  /** 1 / sqrt(p) */
  readonly wordScales: Float32Array;
  /** Of the softmax, in the units of the words' scores. */
  readonly temperature: number;
}

/** Returns the addresses of each cell's masses and moments, so it must be called within `withKernels`. */
function sumMoments(
  points: Descriptors,
  cells: Uint8Array,
  cellCount: number,
  words: Matrix,
  { packed, columns, offsets }: PackedColumns,
  temperature: number,
) {
  return withKernels((kernels, memory) => {
    const masses = kernels.allocateZeros(cellCount * words.rows * 4);
    const moments = kernels.allocateZeros(cellCount * words.data.byteLength * 2);
    kernels.sumMoments(
      memory.put(points.values),
      points.count,
      points.depth,
      memory.put(cells),
      cellCount,
      memory.put(packed),
      columns,
      memory.put(offsets),
      memory.put(words.data),
      words.rows,
      temperature,
      masses,
      moments,
    );
    return { masses, moments };
  });
}

/** Each word's fraction of the points, and the mean and mean square of their residuals. */
function computeWordStatistics(points: Descriptors, words: Matrix, temperature: number) {
  return withKernels((_, memory) => {
    const sums = sumMoments(points, new Uint8Array(points.count), 1, words, packWords(words), temperature);
    const masses = memory.view(Float32Array, sums.masses, words.rows);
    const moments = memory.view(Float32Array, sums.moments, words.data.length * 2);
    const getMoment = (order: number) =>
      words.data.map((_, index) => {
        const word = Math.floor(index / words.cols);
        return moments[index + (word + order) * words.cols] / (masses[word] || 1);
      });
    return {
      priors: masses.map((mass) => (mass + 1) / points.count),
      meanResiduals: getMoment(0),
      meanSquares: getMoment(1),
    };
  });
}

export function computeFisherWidth({ words, dimensions, regions }: FisherSettings): number {
  return 2 * words * dimensions * LAYOUTS[regions].regions.length;
}

export const fisher: Encoding<typeof settings, Codebook> = {
  settings,

  async fit(sample, { words: wordCount, dimensions, position, softness }, random, findNearest) {
    const shuffled = takeDescriptors(sample, random.shuffle(range(sample.count)));
    const projection = fitProjection(shuffled, dimensions, position);
    const points = projectDescriptors(shuffled, projection);
    const words = await fitKMeans(points, wordCount, random, findNearest);
    // At a softness of 1, the softmax is the posterior of equal isotropic Gaussians.
    const meanVariance = sum(computeWordStatistics(points, words, 0).meanSquares) / words.data.length;
    const temperature = (softness * 2 * meanVariance) / DISTANCE_PER_SCORE;
    computeWordStatistics(points, words, temperature).meanResiduals.forEach(
      (shift, index) => (words.data[index] += shift),
    );
    const { priors, meanSquares } = computeWordStatistics(points, words, temperature);
    const precisions = meanSquares.map((variance) => 1 / Math.sqrt(VARIANCE_INFLATION * variance + MIN_VARIANCE));
    return { projection, words, precisions, wordScales: priors.map((prior) => 1 / Math.sqrt(prior)), temperature };
  },

  assignWords: ({ projection, words }, descriptors) =>
    findNearestWords(projectDescriptors(descriptors, projection), packWords(words)),

  createEncoder({ projection, words, precisions, wordScales, temperature }, options) {
    const packed = packWords(words);
    const { cellCount, assignCells, regions } = LAYOUTS[options.regions];
    const length = 2 * words.data.length;
    return (descriptors) =>
      withKernels((kernels, memory) => {
        const points = projectDescriptors(descriptors, projection);
        const { masses, moments } = sumMoments(points, assignCells(descriptors), cellCount, words, packed, temperature);
        releaseBuffer(points.values);
        const [precisionsAddress, scalesAddress] = [memory.put(precisions), memory.put(wordScales)];
        const vector = kernels.allocateZeros(regions.length * length * 4);
        const gradients = kernels.allocate(length * 4);
        regions.forEach(({ cells, weight }, region) => {
          const [mass, regionMoments] = [kernels.allocateZeros(words.rows * 4), kernels.allocateZeros(length * 4)];
          for (const cell of cells) {
            kernels.addScaledFloats(mass, masses + cell * words.rows * 4, 1, words.rows);
            kernels.addScaledFloats(regionMoments, moments + cell * length * 4, 1, length);
          }
          const squaredNorm = kernels.computeFisherGradients(
            mass,
            regionMoments,
            words.rows,
            words.cols,
            precisionsAddress,
            scalesAddress,
            gradients,
          );
          kernels.addScaledFloats(
            vector + region * length * 4,
            gradients,
            squaredNorm && Math.sqrt(weight / squaredNorm),
            length,
          );
        });
        return quantiseHeapRow(vector, regions.length * length);
      });
  },
};
