// The statistics that compare two runs, on seeded random samples.
import { compareRankings, type RankingPair } from '../../src/evaluate/bootstrap.ts';
import { computeAccuracy } from '../../src/evaluate/confusion.ts';
import { compareAccuracies, computeMcNemarPValue } from '../../src/evaluate/paired.ts';
import { computePrecisionRecallCurve, getPrecision, rankByScore } from '../../src/evaluate/ranking.ts';
import { range, takeElements } from '../../src/math/arrays.ts';
import { getColumn, type Matrix, stackRows } from '../../src/math/matrix.ts';
import { createRandom, type Random } from '../../src/math/random.ts';
import { callReference } from '../reference.ts';
import { type ComparisonResult, computeMaxAbs, formatInteger, formatPercent } from '../result.ts';

const SAMPLE_COUNT = 40;
const TERM_COUNT = 3;

function compareNumbers(subject: string, tool: string, actual: number[], expected: number[], tolerance: number) {
  const error = computeMaxAbs(actual.map((value, index) => value - expected[index]));
  return {
    subject,
    tool,
    measured: `${formatInteger(actual.length)} values within ${error.toExponential(0)}`,
    required: `within ${tolerance.toExponential(0)}`,
    passed: actual.length === expected.length && error <= tolerance,
  };
}

const drawGroups = (random: Random, groupCount: number, maxSize: number) =>
  range(groupCount).flatMap((group) => Array<number>(1 + random.below(maxSize)).fill(group));

/** Half the samples have groups of several rows, and half weigh a rare class up, as the balanced accuracy does. */
function drawSample(seed: number) {
  const random = createRandom(seed);
  const groups = drawGroups(random, 400, seed % 2 === 0 ? 1 : 4);
  const drawChange = () => (random.float() < 0.8 ? 0 : random.float() < 0.62 ? 1 : -1);
  const groupChanges = range(400).map(drawChange);
  const changes = groups.map((group) => (random.float() < 0.8 ? groupChanges[group] : drawChange()));
  return { groups, changes, weights: groups.map((group) => (seed % 4 > 1 && group % 5 === 0 ? 4 : 1)) };
}

function* compareClassifierTests(): Iterable<ComparisonResult> {
  const counts = [...range(900).map((index) => [index % 30, Math.floor(index / 30)]), [1500, 1400], [20_196, 19_804]];
  yield compareNumbers(
    'McNemar’s exact test',
    'statsmodels',
    counts.map(([winCount, lossCount]) => computeMcNemarPValue(winCount, lossCount)),
    callReference('compute_mcnemar_p_values', counts),
    1e-9,
  );

  const samples = range(SAMPLE_COUNT).map(drawSample);
  const comparisons = samples.map(({ groups, changes, weights }) =>
    compareAccuracies(
      range(groups.length),
      (row) => changes[row],
      { groups },
      (row) => weights[row],
    ),
  );
  yield compareNumbers(
    'Interval of a paired difference, with groups and weights',
    'statsmodels',
    comparisons.flatMap(({ interval }) => [interval.low, interval.high]),
    callReference<number[][]>('compute_cluster_intervals', samples).flat(),
    1e-8,
  );

  const expected = callReference<number[]>('compute_sign_flip_p_values', samples);
  const countRejections = (pValues: number[]) => pValues.filter((pValue) => pValue < 0.05).length;
  const rejectedIndices = range(SAMPLE_COUNT).filter((index) => comparisons[index].pValue < 0.05);
  const confirmedCount = countRejections(takeElements(expected, rejectedIndices));
  yield {
    subject: 'McNemar’s test, with groups and weights',
    tool: 'SciPy’s permutation test',
    measured: `p < 0.05 on ${rejectedIndices.length} of ${SAMPLE_COUNT} samples against ${countRejections(expected)}; ${confirmedCount} in common`,
    required: 'none of ours alone; 80% as many',
    passed: confirmedCount === rejectedIndices.length && confirmedCount >= 0.8 * countRejections(expected),
  };
}

async function compareBootstrap(): Promise<ComparisonResult> {
  const random = createRandom(1);
  const groups = drawGroups(random, 300, 4);
  const relevance = groups.map((group) => range(TERM_COUNT).map((term) => group % 5 === term));
  const [before, after] = [0.3, 0.45].map((signal) => {
    const groupNoise = range(300 * TERM_COUNT).map(() => random.float());
    const getScore = (row: number, term: number) =>
      signal * Number(relevance[row][term]) + groupNoise[groups[row] * TERM_COUNT + term] + random.float() / 5;
    return stackRows(groups.map((_, row) => range(TERM_COUNT).map((term) => getScore(row, term))));
  });
  function rankTerm(scores: Matrix, term: number) {
    const order = rankByScore(getColumn(scores, term));
    return { groups: takeElements(groups, order), relevance: order.map((row) => relevance[row][term]) };
  }
  const pairs = range(TERM_COUNT).map((term): RankingPair => [rankTerm(before, term), rankTerm(after, term)]);
  const { difference, interval } = await compareRankings(pairs);
  type Expected = { difference: number; interval: [low: number, high: number] };
  const expected = callReference<Expected>('bootstrap_average_precision', groups, relevance, before, after);
  const [low, high] = expected.interval;
  const differenceError = Math.abs(difference - expected.difference);
  const endError = computeMaxAbs([interval.low - low, interval.high - high]) / (high - low);
  return {
    subject: 'Paired bootstrap of mean average precision',
    tool: 'SciPy, scikit-learn',
    measured: `difference within ${differenceError.toExponential(0)}; interval ends within ${formatPercent(endError, 1)} of its width`,
    required: 'within 1e-9; within 7%',
    passed: differenceError <= 1e-9 && endError <= 0.07,
  };
}

function* compareMetrics(): Iterable<ComparisonResult> {
  const random = createRandom(2);
  // Some classes are never predicted, and some are never the label.
  const problems = range(SAMPLE_COUNT).map(() => {
    const labels = range(30).map(() => random.below(10));
    return [labels, labels.map((label) => (random.float() < 0.5 ? label : random.below(12)))];
  });
  yield compareNumbers(
    'Macro-F1',
    'scikit-learn',
    problems.map(
      ([labels, predicted]) =>
        computeAccuracy(Int32Array.from(labels), Int32Array.from(predicted), range(labels.length)).macroF1,
    ),
    callReference('compute_macro_f1', problems),
    1e-12,
  );
  const relevance = range(500).map((rank) => random.below(500) > rank);
  yield compareNumbers(
    'Precision-recall curve',
    'scikit-learn',
    computePrecisionRecallCurve(relevance).map(getPrecision),
    callReference('compute_precision_recall_curve', relevance),
    1e-12,
  );
}

export async function* compareStatistics(): AsyncIterable<ComparisonResult> {
  yield* compareClassifierTests();
  yield await compareBootstrap();
  yield* compareMetrics();
}
