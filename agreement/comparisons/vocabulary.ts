import { readFileSync } from 'node:fs';
import { readVocabulary, serialiseVocabulary } from '../../src/formats/opencv-vocabulary.ts';
import { findNearestWords, packWords } from '../../src/learn/clustering/nearest-word.ts';
import { stackRows, type Matrix, getRow } from '../../src/math/matrix.ts';
import { startKernelBuild } from '../../src/testing/start-math.ts';
import type { Descriptors } from '../../src/vision/descriptors.ts';
import { getBagVocabulary, toByteMatrix, getSceneVocabulary } from '../data.ts';
import { type ComparisonResult, compareValues, formatSignedPercent, formatInteger } from '../result.ts';
import { callReference, writeTemporaryFile } from '../reference.ts';

const runExactSearch = (points: Descriptors, words: Matrix) =>
  callReference<{ mean: number; meanSquared: number }>('run_exact_search', toByteMatrix(points), words);

function computeMeanDistance({ values, depth }: Descriptors, words: Matrix, nearest: Int32Array): number {
  const computeDistance = (word: number, point: number) =>
    Math.sqrt(
      getRow(words, word).reduce((total, value, index) => total + (value - values[point * depth + index]) ** 2, 0),
    );
  return nearest.reduce((total, word, point) => total + computeDistance(word, point), 0) / nearest.length;
}

async function* compareNearestWords(
  subject: string,
  points: Descriptors,
  words: Matrix,
): AsyncIterable<ComparisonResult> {
  await startKernelBuild('relaxed');
  const relaxed = findNearestWords(points, packWords(words));
  await startKernelBuild('plain');
  const plain = findNearestWords(points, packWords(words));
  yield compareValues(subject, 'Our other SIMD build', 'words', plain, relaxed);
  const relativeError = computeMeanDistance(points, words, plain) / runExactSearch(points, words).mean - 1;
  const measured = `mean distance ${formatSignedPercent(relativeError, 4)}`;
  yield {
    subject,
    tool: 'faiss, exact search',
    measured,
    required: 'within 0.1%',
    passed: Math.abs(relativeError) <= 0.001,
  };
}

export async function* compareVocabularies(): AsyncIterable<ComparisonResult> {
  for (const [name, { descriptors, words }] of Object.entries({
    scenes: await getSceneVocabulary(),
    bags: await getBagVocabulary(),
  })) {
    const faissWords = stackRows(callReference<number[][]>('fit_k_means', toByteMatrix(descriptors), words.rows));
    const relativeError =
      runExactSearch(descriptors, words).meanSquared / runExactSearch(descriptors, faissWords).meanSquared - 1;
    yield {
      subject: `k-means, ${formatInteger(words.rows)} words, ${formatInteger(descriptors.count)} descriptors of the ${name}`,
      tool: 'faiss',
      measured: `mean squared distance ${formatSignedPercent(relativeError)}`,
      required: 'at most +2%',
      passed: relativeError <= 0.02,
    };

    const readByOpenCv = callReference<number[][]>(
      'read_vocabulary',
      writeTemporaryFile('yml', serialiseVocabulary(words)),
    );
    yield compareValues(`Vocabulary out, ${name}`, 'OpenCV', 'values', words.data, readByOpenCv.flat());
    const file = writeTemporaryFile('yml');
    callReference('write_vocabulary', file, faissWords);
    const imported = readVocabulary(file, readFileSync(file, 'utf8'));
    yield compareValues(`Vocabulary in, ${name}`, 'OpenCV', 'values', imported.data, faissWords.data);

    yield* compareNearestWords(`Nearest word, ${name}`, descriptors, words);
    yield* compareNearestWords(`Nearest word, ${name}, imported vocabulary`, descriptors, imported);
  }
}
