import { naiveBayes } from '../../src/learn/learners/naive-bayes.ts';
import { normalBayes } from '../../src/learn/learners/normal-bayes.ts';
import { stackRows, getRows } from '../../src/math/matrix.ts';
import { toSparseVectors, toDenseVectors, fitWith, createLabelledExamples } from '../../src/testing/examples.ts';
import { predictLabels } from '../../src/testing/reference-metrics.ts';
import { readLibsvm, getSceneHistograms, listScenes } from '../data.ts';
import { type ComparisonResult, computeMaxAbs, compareValues, formatInteger } from '../result.ts';
import { callReference } from '../reference.ts';

const VISUAL_WORD_COUNT = 1000;

export function* compareNaiveBayes(): Iterable<ComparisonResult> {
  const splits = ['train', 'test'].map((split) => readLibsvm(`bag-features/${split}.libsvm.gz`));
  const [labels, groundTruth] = splits.map((split) => split.labels.map((label) => label - 1));
  const width = computeMaxAbs(splits.flatMap(({ rows }) => rows.map(({ length }) => length)));
  const sources = { image: [0, VISUAL_WORD_COUNT], text: [VISUAL_WORD_COUNT, width], both: [0, width] };
  for (const [source, [start, end]] of Object.entries(sources)) {
    const [train, test] = splits.map(({ rows }) =>
      stackRows(
        rows.map((row) => row.subarray(start, end)),
        end - start,
      ),
    );
    const actual = predictLabels(
      naiveBayes.score(fitWith(naiveBayes, createLabelledExamples(getRows(train), labels, 4)).model, [
        toSparseVectors(test),
      ]),
    );
    const expected = callReference<{ labels: number[] }>('predict_naive_bayes', train, labels, test).labels;
    const result = compareValues(
      `Naive Bayes, four bag classes, ${source}`,
      'scikit-learn',
      'labels',
      actual,
      expected,
    );
    const correctCount = actual.filter((label, index) => label === groundTruth[index]).length;
    yield { ...result, measured: `${result.measured}; ${formatInteger(correctCount)} correct` };
  }
}

export async function* compareNormalBayes(): AsyncIterable<ComparisonResult> {
  const takeAlternate = <T>(values: T[], split: number) => values.filter((_, index) => index % 2 === split);
  const labels = takeAlternate(listScenes(), 0).map(({ label }) => label);
  for (const width of [2, 8, 20]) {
    const rows = getRows(await getSceneHistograms()).map((row) => row.subarray(0, width).map(Math.sqrt));
    const [train, test] = [0, 1].map((split) => stackRows(takeAlternate(rows, split)));
    const { model } = fitWith(normalBayes, createLabelledExamples(getRows(train), labels, 15), { shrinkage: 'none' });
    const actual = predictLabels(normalBayes.score(model, [toDenseVectors(test)]));
    yield compareValues(
      `Normal Bayes, scenes, ${width} dimensions`,
      'OpenCV',
      'labels',
      actual,
      callReference('predict_normal_bayes', train, labels, test),
    );
  }
}
