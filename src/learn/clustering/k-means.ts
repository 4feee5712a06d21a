/**
 * k-means by Lloyd's iterations with k-means++ seeding (Arthur and Vassilvitskii 2007).
 *
 *   minimise sum over descriptors of min over words |descriptor - word|^2
 *
 * A descriptor is compared with every word once. From then on it is compared only with its own word's neighbours.
 */
import { argMax, findIndices, range, sum } from '../../math/arrays.ts';
import { stackRows, type Matrix, getRow, takeRows } from '../../math/matrix.ts';
import type { Random } from '../../math/random.ts';
import { withKernels } from '../../math/simd.ts';
import { type Descriptors, truncateDescriptors, takeDescriptors } from '../../vision/descriptors.ts';
import { type FindNearest, findNearestWords, packWords } from './nearest-word.ts';
import { findNeighbourWords, type NeighbourWords, reassignPoints } from './neighbour-words.ts';

const SEEDING_POINTS_PER_WORD = 4;
const MIN_SEEDING_POINTS = 2000;
/** The fraction of the sample for each iteration. Early iterations need only an approximate update. */
const SAMPLE_FRACTIONS = [0.25, 0.25, 0.25, 0.5, 0.5, 0.5, 0.5, 1, 1, 1, 1, 1, 1];
const MIN_POINTS_PER_WORD = 20;
const NEIGHBOUR_UPDATE_INTERVAL = 3;
const TESTED_MEMBERS_PER_WORD = 4;
const MAX_REPAIR_ITERATIONS = 10;

function getPoint({ values, depth }: Descriptors, point: number): Uint8Array {
  return values.subarray(point * depth, (point + 1) * depth);
}

/** Each next word is drawn in proportion to its squared distance from those before. Stops when no point is new. */
function seedCentroids(points: Descriptors, wordCount: number, random: Random): Matrix {
  const { values, count, depth } = points;
  const centroids: Uint8Array[] = [];
  withKernels((kernels, memory) => {
    const pointsAddress = memory.put(values);
    const distancesAddress = memory.put(new Int32Array(count).fill(2 ** 31 - 1));
    const distances = memory.view(Int32Array, distancesAddress, count);
    for (let total = sum(distances); centroids.length < wordCount && total > 0; total = sum(distances)) {
      let point = 0;
      for (let remainder = random.float() * total - distances[0]; remainder >= 0; remainder -= distances[point])
        point++;
      centroids.push(getPoint(points, point));
      kernels.updateMinDistances(pointsAddress, count, depth, pointsAddress + point * depth, distancesAddress);
    }
  });
  return stackRows(centroids, depth);
}

function countClusterMembers(nearest: Int32Array, wordCount: number): Int32Array {
  const clusterSizes = new Int32Array(wordCount);
  for (const word of nearest) clusterSizes[word]++;
  return clusterSizes;
}

/** Moves each word to the mean of its points, and an empty word to a point of the largest cluster. */
function updateCentroids(words: Matrix, points: Descriptors, nearest: Int32Array, random: Random): void {
  const clusterSizes = countClusterMembers(nearest, words.rows);
  withKernels((kernels, memory) => {
    const sums = kernels.allocateZeros(words.data.byteLength);
    kernels.sumByWord(memory.put(points.values), points.count, points.depth, memory.put(nearest), sums);
    words.data.set(memory.view(Float32Array, sums, words.data.length));
  });
  for (let word = 0, index = 0; word < words.rows; word++)
    for (const end = index + words.cols; index < end; index++) words.data[index] /= clusterSizes[word] || 1;
  for (const emptyCluster of findIndices(clusterSizes, (count) => count === 0)) {
    const largestCluster = argMax(clusterSizes);
    const candidates = findIndices(nearest, (word) => word === largestCluster);
    getRow(words, emptyCluster).set(getPoint(points, candidates[random.below(candidates.length)]));
    clusterSizes[largestCluster] >>= 1;
  }
}

/** Runs Lloyd's iterations on a growing prefix of `points`, and returns the last assignment. */
async function refineCentroids(
  words: Matrix,
  points: Descriptors,
  random: Random,
  findNearest: FindNearest,
): Promise<Int32Array> {
  const nearest = new Int32Array(points.count);
  let assignedCount = 0;
  let neighbours: NeighbourWords | undefined;
  for (const [iteration, fraction] of SAMPLE_FRACTIONS.entries()) {
    const packed = packWords(words);
    if (iteration % NEIGHBOUR_UPDATE_INTERVAL === 1) neighbours = findNeighbourWords(words, packed);
    if (neighbours)
      nearest.set(reassignPoints(truncateDescriptors(points, assignedCount), nearest, packed, neighbours));
    const subsample = truncateDescriptors(
      points,
      Math.max(Math.ceil(fraction * points.count), words.rows * MIN_POINTS_PER_WORD),
    );
    const { count, depth, values } = subsample;
    if (count > assignedCount) {
      const addedPoints = { count: count - assignedCount, depth, values: values.subarray(assignedCount * depth) };
      nearest.set(await findNearest(addedPoints, packed), assignedCount);
      assignedCount = count;
    }
    updateCentroids(words, subsample, nearest.subarray(0, count), random);
  }
  return nearest;
}

/** Tests the first few members of each cluster, which usually shows that no word is empty without a full search. */
function hasMemberInEachCluster(words: Matrix, points: Descriptors, assignment: Int32Array): boolean {
  const memberCounts = new Int32Array(words.rows);
  const members = findIndices(assignment, (word) => memberCounts[word]++ < TESTED_MEMBERS_PER_WORD);
  return new Set(findNearestWords(takeDescriptors(points, members), packWords(words))).size === words.rows;
}

/** words x depth. No word is empty, so a sample with few distinct descriptors gives fewer than `wordCount`. */
export async function fitKMeans(
  sample: Descriptors,
  wordCount: number,
  random: Random,
  findNearest: FindNearest = findNearestWords,
): Promise<Matrix> {
  const points = takeDescriptors(sample, random.shuffle(range(sample.count)));
  const seedingCount = Math.max(wordCount * SEEDING_POINTS_PER_WORD, MIN_SEEDING_POINTS);
  let words = seedCentroids(truncateDescriptors(points, seedingCount), wordCount, random);
  // Where most descriptors are identical, the seeding subsample may not hold enough distinct ones.
  if (words.rows < wordCount) words = seedCentroids(points, wordCount, random);
  if (words.rows === 0) return words;
  if (hasMemberInEachCluster(words, points, await refineCentroids(words, points, random, findNearest))) return words;
  for (let iteration = 0; ; iteration++) {
    const nearest = await findNearest(points, packWords(words));
    const nonEmptyClusters = findIndices(countClusterMembers(nearest, words.rows), (count) => count > 0);
    if (nonEmptyClusters.length === words.rows || iteration === MAX_REPAIR_ITERATIONS)
      return takeRows(words, nonEmptyClusters);
    updateCentroids(words, points, nearest, random);
  }
}
