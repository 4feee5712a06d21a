// The public data sets, read and featurised once for all comparisons.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { once } from 'es-toolkit';
import { scaleCounts } from '../src/learn/encodings/histogram.ts';
import { fitKMeans } from '../src/learn/clustering/k-means.ts';
import { findNearestWords, packWords } from '../src/learn/clustering/nearest-word.ts';
import { range, sum } from '../src/math/arrays.ts';
import { stackRows, type Matrix } from '../src/math/matrix.ts';
import { createRandom } from '../src/math/random.ts';
import { PRESETS } from '../src/pipeline/presets.ts';
import { decodeInNode } from '../src/testing/decode.ts';
import { computeDenseSift, computeKeypointSift } from '../src/testing/reference-inputs.ts';
import { requireSharedData } from '../src/testing/shared-data.ts';
import { allocateDescriptors, type Descriptors, takeDescriptors } from '../src/vision/descriptors.ts';

export const readImage = (path: string) => decodeInNode(readFileSync(path));
export const toByteMatrix = ({ count, depth, values }: Descriptors) => ({ rows: count, cols: depth, data: values });

function listImagePaths(directory: string): string[] {
  const names = readdirSync(directory).filter((name) => name.endsWith('.jpg'));
  return names.sort().map((name) => join(directory, name));
}

export const listBagPaths = () => listImagePaths(requireSharedData('bags'));

export function listScenes(): { path: string; label: number }[] {
  const directory = requireSharedData('scenes15/train');
  return readdirSync(directory)
    .sort()
    .flatMap((name, label) => listImagePaths(join(directory, name)).map((path) => ({ path, label })));
}

export function readLibsvm(name: string): { rows: Float32Array[]; labels: number[] } {
  const bytes = readFileSync(requireSharedData(name));
  const lines = (name.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString().trim().split('\n');
  const parsed = lines.map((line) =>
    line
      .trim()
      .split(' ')
      .map((field) => field.split(':').map(Number)),
  );
  const rows = parsed.map(([, ...entries]) => {
    const row = new Float32Array(entries.at(-1)?.[0] ?? 0);
    for (const [index, value] of entries) row[index - 1] = value;
    return row;
  });
  return { rows, labels: parsed.map(([[label]]) => label) };
}

export const getBagDescriptors = once(() =>
  joinDescriptors(
    listBagPaths().map((path) => computeKeypointSift(readImage(path))),
    128,
  ),
);
const getSceneDescriptors = once(() => listScenes().map(({ path }) => computeDenseSift(readImage(path))));

function joinDescriptors(parts: readonly Descriptors[], depth: number): Descriptors {
  if (parts.length === 1) return parts[0];
  const joined = allocateDescriptors(sum(parts.map(({ count }) => count)), depth);
  let start = 0;
  for (const { count, values, frames } of parts) {
    joined.values.set(values, start * depth);
    joined.frames.set(frames, start * 3);
    start += count;
  }
  return joined;
}

const sampleDescriptors = (descriptors: Descriptors, count: number, stream = 0) =>
  takeDescriptors(descriptors, createRandom(2, stream).shuffle(range(descriptors.count), count));

/** Joins `parts`, each from one image or more, and clusters the subsample that the preset `id` would take. */
async function fitVocabulary(
  id: 'scenes-bow' | 'bags-bayes',
  parts: Descriptors[],
): Promise<{ descriptors: Descriptors; words: Matrix }> {
  const [feature] = PRESETS[id].recipe.features;
  if (!('encoding' in feature)) throw new Error(`${id} has no vocabulary.`);
  const { images, sampleSize, words } = feature.encoding;
  const sample = sampleDescriptors(joinDescriptors(createRandom(3).shuffle(parts, images), 128), sampleSize);
  return { descriptors: joinDescriptors(parts, 128), words: await fitKMeans(sample, words, createRandom(1)) };
}

export const getBagVocabulary = once(() =>
  fitVocabulary('bags-bayes', [sampleDescriptors(getBagDescriptors(), 100_000)]),
);
export const getSceneVocabulary = once(() =>
  fitVocabulary(
    'scenes-bow',
    getSceneDescriptors().map((descriptors, image) => sampleDescriptors(descriptors, 400, image)),
  ),
);

export const getSceneHistograms = once(async () => {
  const { words } = await getSceneVocabulary();
  const packed = packWords(words);
  const rows = getSceneDescriptors().map((descriptors) => {
    const counts = new Float32Array(words.rows);
    for (const word of findNearestWords(descriptors, packed)) counts[word]++;
    return scaleCounts(counts, 'l2');
  });
  return stackRows(rows);
});
