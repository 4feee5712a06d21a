import { describe, expect, test } from 'vitest';
import { TERMS_COLUMN } from '../../dataset/annotations.ts';
import { range } from '../../math/arrays.ts';
import { createZeroMatrix, stackRows } from '../../math/matrix.ts';
import { getCategoryMetrics } from './categories.ts';
import { listChanges } from './comparison-changes.ts';
import { computeSharedAccuracies, computeSharedPrecisions } from './comparison.ts';
import { compareCategoryRuns } from './paired-comparison.ts';

/** Each example is three letters: a record id, its label and the prediction. */
function createCategoryRun(outputs, examples) {
  const predicted = Int32Array.from(examples, (example) => outputs.indexOf(example[2]));
  const records = examples.map(([id, label]) => ({ id, label, images: [id] }));
  const scores = stackRows(Array.from(predicted, (best) => outputs.map((_, output) => Number(output === best))));
  return {
    records,
    dataset: { records, labelColumn: 'label' },
    model: { outputs, recipe: { id: 'classify' } },
    duplicates: [],
    result: { job: 'categories', scores, evaluated: range(examples.length), variants: [{ predicted, meanRank: 1 }] },
  };
}

const createAnnotations = (relevance, audits = {}) => {
  const [byValue, auditsByValue] = [relevance, audits].map((byId) => new Map([['red', new Map(Object.entries(byId))]]));
  return new Map([[TERMS_COLUMN, { labels: new Map(), relevance: byValue, audits: auditsByValue }]]);
};

function createAttributeRun(scores, annotations = new Map()) {
  return {
    records: scores.map((_, row) => ({ id: `r${row}`, images: [], cells: [] })),
    dataset: { columns: [] },
    model: { outputs: ['red'], targets: [{ column: TERMS_COLUMN, values: ['red'] }] },
    annotations,
    duplicates: [],
    result: {
      job: 'attributes',
      scores: stackRows(scores.map((score) => [score])),
      weakLabels: createZeroMatrix(scores.length, 1),
      ranked: range(scores.length),
    },
  };
}

test('matches records by id and classes by name, whatever was added between two runs', () => {
  const before = createCategoryRun(['x', 'y'], ['bxy', 'cxx', 'dyy']);
  const after = createCategoryRun(['w', 'x', 'y'], ['aww', 'bxx', 'cxw', 'dyy']);
  const runs = [before, after];
  const lists = listChanges(before, after).map(({ name, compute }) => [name, compute().order]);
  expect(Object.fromEntries(lists)).toEqual({ 'All changes (2)': [1, 2], 'Now right (1)': [1], 'Now wrong (1)': [2] });
  expect(runs.map((run) => getCategoryMetrics(run).variants[0].accuracy)).toEqual([2 / 3, 3 / 4]);
  const sources = { dataset: after.dataset, annotations: new Map() };
  for (const run of runs)
    expect(computeSharedAccuracies(run, runs, sources).variants).toMatchObject([{ accuracy: 2 / 3, total: 3 }]);
});

test('a corrected label that a run never learnt is an error, and a removed one counts in no run', () => {
  const run = createCategoryRun(['x', 'y'], ['axx', 'bxx', 'cyy', 'dyx']);
  const labels = new Map([
    ['a', 'z'],
    ['d', ''],
  ]);
  const sources = { dataset: run.dataset, annotations: new Map([['label', { labels }]]) };
  expect(computeSharedAccuracies(run, [run], sources).variants).toMatchObject([{ right: 2, total: 3 }]);
});

describe('two runs, of which the later is better on 2 records and worse on 17', () => {
  const createRun = (isWrong) =>
    createCategoryRun(
      ['x', 'y'],
      range(200).map((row) => [`r${row}`, 'xy'[row % 2], 'xy'[(row + Number(isWrong(row))) % 2]]),
    );
  const [before, after] = [createRun((row) => row >= 17 && row < 60), createRun((row) => row < 58)];
  const sources = { dataset: after.dataset, annotations: new Map() };

  test('differ significantly, although their intervals overlap', () => {
    const [first, second] = [before, after].map((run) => getCategoryMetrics(run).variants[0].interval);
    expect(second.high).toBeGreaterThan(first.low);
    const comparison = compareCategoryRuns(before, after, sources)!;
    expect(comparison).toMatchObject({ winCount: 2, lossCount: 17, pValue: expect.closeTo(0.00073, 5) });
    expect(comparison.interval.high).toBeLessThan(0);
  });

  test('do not, if either run knows the 17 to be one product', () => {
    const duplicates = [range(17)];
    for (const [first, second] of [
      [{ ...before, duplicates }, after],
      [before, { ...after, duplicates }],
    ])
      expect(compareCategoryRuns(first, second, sources)).toMatchObject({ groupCount: 184, pValue: 1 });
  });

  test('get no verdict if they learnt different columns', () => {
    const other = { ...before, dataset: { ...before.dataset, labelColumn: 'colour' } };
    expect(compareCategoryRuns(other, after, sources)).toBeUndefined();
  });
});

test('finds the records that entered and left the top of a ranking', () => {
  const scores = range(60).map((row) => -row);
  const [entered, left] = listChanges(createAttributeRun(scores), createAttributeRun(scores.with(55, 1))).map(
    ({ compute }) => compute(),
  );
  expect([entered.order, left.order]).toEqual([[55], [49]]);
  expect([entered.describeBefore(55), entered.describeAfter(55)]).toEqual(['#56', '#1']);
});

describe('an annotation that one run trained on', () => {
  // Of the records r1 to r10, ranked in that order, the even ones are relevant.
  const scores = range(11).map((row) => -row);
  const relevance = range(10).map((rank) => rank % 2 === 1);
  const audits = Object.fromEntries(relevance.map((isRelevant, rank) => [`r${rank + 1}`, isRelevant]));
  const annotations = createAnnotations({ r0: true }, audits);
  const [original, retrained] = [
    createAttributeRun(scores.with(0, -99)),
    createAttributeRun(scores, createAnnotations({ r0: true })),
  ];

  test('counts in no run’s metric without an out-of-fold score', () => {
    for (const run of [original, retrained]) {
      expect(computeSharedPrecisions(run, [original, retrained], { annotations })).toMatchObject({
        outputs: [{ name: 'red', relevance, averagePrecision: 0.5 }],
        meanAveragePrecision: { value: 0.5, names: ['red'] },
      });
    }
  });

  test('is ranked by its out-of-fold score where it has one', () => {
    const run = { ...retrained, result: { ...retrained.result, heldOutScores: original.result.scores } };
    expect(computeSharedPrecisions(run, [original, run], { annotations }).outputs[0].relevance).toEqual([
      ...relevance,
      true,
    ]);
  });

  test('gives no average precision by itself', () => {
    expect(computeSharedPrecisions(original, [original], { annotations: createAnnotations({ r0: true }) })).toEqual({
      outputs: [],
      meanAveragePrecision: { value: NaN, names: [] },
    });
  });
});
