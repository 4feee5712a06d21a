// Recomputes the screens' metrics from the CSV files alone, with none of the code in evaluate/.
import Papa from 'papaparse';
import { beforeAll, describe, expect, test } from 'vitest';
import { TERMS_COLUMN } from '../dataset/annotations.ts';
import { computeMeanAveragePrecision, computePrecisionAtRank } from '../evaluate/ranking.ts';
import { mean, range, sum } from '../math/arrays.ts';
import { createRandom } from '../math/random.ts';
import { PRESETS } from '../pipeline/presets.ts';
import { createTestPlatform } from '../testing/platform.ts';
import { createTextFile, drawStripeFile } from '../testing/workspace.ts';
import { getAnnotations } from './annotating.ts';
import { findLabelErrors } from './explore/label-errors.ts';
import { getCategoryMetrics } from './metrics/categories.ts';
import { computeSharedAccuracies, getLabelSources } from './metrics/comparison.ts';
import { compareAttributeRuns, compareCategoryRuns } from './metrics/paired-comparison.ts';
import { evaluateRanking } from './metrics/rankings.ts';
import { withTerms } from './recipes.ts';
import { openWorkspace } from './workspace.ts';

/** A fifth of the labels and of the descriptions are wrong, and the last six images repeat earlier ones. */
function createNoisyDirectory() {
  const random = createRandom(3);
  return range(126).flatMap((index) => {
    const seed = index % 120;
    const [isVertical, colour] = [seed % 2 === 0, seed % 4 < 2 ? 'red' : 'blue'];
    const label = random.float() < 0.2 ? 'other' : isVertical ? 'vertical' : 'horizontal';
    const word = random.float() < 0.2 ? ['red', 'blue', 'plain'][random.below(3)] : colour;
    const stem = `stripes/${label}/${index}`;
    return [drawStripeFile(`${stem}.png`, seed, isVertical, colour), createTextFile(`${stem}.txt`, `${word} stripes`)];
  });
}

async function readTable(file) {
  const { data } = Papa.parse(await (await file).blob.text(), { header: true, skipEmptyLines: true });
  return data as Record<string, string>[];
}

const closeTo = (value) => expect.closeTo(value, 7);
const computeFraction = (rows, predicate) => rows.filter(predicate).length / rows.length;
const listDistinct = (rows, ...columns) => [...new Set(columns.flatMap((column) => rows.map((row) => row[column])))];

function recomputeAccuracy(rows, predictionColumn = 'prediction', labelColumn = 'label') {
  const isRight = (row) => row[predictionColumn] === row[labelColumn];
  const select = (column, name) => rows.filter((row) => row[column] === name);
  const computeF1 = (name) =>
    (2 * select(labelColumn, name).filter(isRight).length) /
    (select(labelColumn, name).length + select(predictionColumn, name).length);
  const recalls = listDistinct(rows, labelColumn).map((name) => computeFraction(select(labelColumn, name), isRight));
  return {
    total: rows.length,
    right: rows.filter(isRight).length,
    groupCount: listDistinct(rows, 'group').length,
    plainAccuracy: closeTo(computeFraction(rows, isRight)),
    balancedAccuracy: closeTo(mean(recalls)),
    macroF1: closeTo(mean(listDistinct(rows, labelColumn, predictionColumn).map(computeF1))),
  };
}

/** Wilson's interval on Kish's effective number of groups. */
function recomputeInterval(rows, proportion, getWeight: (row) => number = () => 1) {
  const weights = listDistinct(rows, 'group').map((name) =>
    sum(rows.filter(({ group }) => group === name).map(getWeight)),
  );
  const varianceFactor = rows.some((row) => row.out_of_fold === '1') ? 1.25 : 1;
  const [size, z] = [sum(weights) ** 2 / sum(weights.map((weight) => weight ** 2)) / varianceFactor, 1.959964];
  const root = z * Math.sqrt(z * z + 4 * size * proportion * (1 - proportion));
  return [-root, root].map((offset) => (2 * size * proportion + z * z + offset) / (2 * (size + z * z)));
}

const matchInterval = ([low, high]) => ({ low: closeTo(low), high: closeTo(high) });

/** Each end is the wider of the pooled interval and the combination of the classes' own. */
function recomputeBalancedInterval(rows, predictionColumn = 'prediction') {
  const selectClass = (name) => rows.filter(({ label }) => label === name);
  const classes = listDistinct(rows, 'label').map((name) => {
    const recall = computeFraction(selectClass(name), (row) => row[predictionColumn] === name);
    return { recall, ends: recomputeInterval(selectClass(name), recall) };
  });
  const accuracy = mean(classes.map(({ recall }) => recall));
  const [low, high] = recomputeInterval(rows, accuracy, ({ label }) => 1 / selectClass(label).length);
  const getMargin = (end) => Math.hypot(...classes.map(({ recall, ends }) => ends[end] - recall)) / classes.length;
  return matchInterval([Math.min(low, accuracy - getMargin(0)), Math.max(high, accuracy + getMargin(1))]);
}

function listHeldOutRows(table, term) {
  return table
    .filter((row) => row.term === term && row.held_out_rank !== '')
    .sort((a, b) => Number(a.held_out_rank) - Number(b.held_out_rank));
}

const recomputePrecision = (rows) => mean(rows.flatMap(({ annotation }) => (annotation ? Number(annotation) : [])));
const recomputeAveragePrecision = (rows) =>
  mean(rows.flatMap(({ annotation }, rank) => (annotation === '1' ? recomputePrecision(rows.slice(0, rank + 1)) : [])));

let workspace;
beforeAll(async () => {
  workspace = await openWorkspace(createTestPlatform(), createNoisyDirectory());
});

describe('a categories run', () => {
  let [before, after, table] = [];
  beforeAll(async () => {
    const runFeatures = (...kinds) =>
      workspace.runRecipe({
        ...PRESETS.classify.recipe,
        features: PRESETS.classify.recipe.features.filter(({ kind }) => kinds.includes(kind)),
      });
    [before, after] = [await runFeatures('text'), await runFeatures('texture', 'text')];
    table = await readTable(workspace.exportResultsTable(after));
  });

  test('every variant’s metrics follow from the results table', () => {
    const { variants, classes, metric, majorityAccuracy } = getCategoryMetrics(after);
    const rows = table.filter((row) => row.in_headline === '1');
    expect([table.length, variants.length, metric]).toEqual([126, 3, 'balanced-accuracy']);
    expect(variants[0].right).toBeLessThan(rows.length);
    for (const [index, variant] of variants.entries()) {
      const suffix = index === 0 ? '' : `[${variant.name}]`;
      const getScore = (row, name) => Number(row[`score${suffix}:${name}`]);
      const ranks = rows.map(
        (row) => 1 + classes.filter((name) => getScore(row, name) > getScore(row, row.label)).length,
      );
      const isPredicted = (name) => (row) => row[`prediction${suffix}`] === name;
      const rowsByClass = classes.map((name) => rows.filter(({ label }) => label === name));
      expect(variant).toMatchObject({
        ...recomputeAccuracy(rows, `prediction${suffix}`),
        interval: recomputeBalancedInterval(rows, `prediction${suffix}`),
        meanRank: closeTo(mean(ranks)),
        confusion: rowsByClass.map((own) => Int32Array.from(classes, (name) => own.filter(isPredicted(name)).length)),
        classMetrics: classes.map((name, output) => {
          const recall = computeFraction(rowsByClass[output], isPredicted(name));
          const precision = computeFraction(rows.filter(isPredicted(name)), ({ label }) => label === name);
          const f1 = closeTo((2 * precision * recall) / (precision + recall) || 0);
          return { recall, precision, f1, interval: matchInterval(recomputeInterval(rowsByClass[output], recall)) };
        }),
      });
    }
    expect(majorityAccuracy).toBe(1 / listDistinct(rows, 'label').length);
  });

  test('each split’s metrics follow, from out-of-fold scores on the training set', () => {
    const { splits } = getCategoryMetrics(after);
    expect(Object.keys(splits)).toEqual(['train', 'test']);
    for (const [split, accuracy] of Object.entries(splits)) {
      const rows = table.filter((row) => row.split === split && row.in_split_metric === '1');
      expect(listDistinct(rows, 'out_of_fold', 'trained_on')).toEqual([split === 'train' ? '1' : '0']);
      const interval = recomputeBalancedInterval(rows);
      expect(accuracy).toMatchObject({ ...recomputeAccuracy(rows), interval });
    }
  });

  test('each class’s average precision follows from the relevance table', async () => {
    const relevance = await readTable(workspace.exportRelevanceTable(after));
    for (const [output, name] of after.model.outputs.entries()) {
      const { averagePrecision } = evaluateRanking(after, output, after, after.result.scores);
      expect(recomputeAveragePrecision(listHeldOutRows(relevance, name))).toBeCloseTo(averagePrecision, 10);
    }
  });

  test('the audit tables list the disputed labels and the duplicates', async () => {
    const errors = await readTable(workspace.exportLabelErrors(after));
    expect(errors.map(({ record }) => record)).toEqual(
      findLabelErrors(after).order.map((row) => after.records[row].id),
    );
    expect(errors).toHaveLength(table.filter(({ label, prediction }) => label !== prediction).length);
    const margins = errors.map(({ margin }) => Number(margin));
    expect(margins).toEqual(margins.toSorted((a, b) => b - a));
    const duplicates = await readTable(workspace.exportDuplicateGroups(after));
    const findGroup = (index) => duplicates.find(({ path }) => path.endsWith(`/${index}.png`))!.duplicate_group;
    expect(range(6).map(findGroup)).toEqual(range(6).map((index) => findGroup(120 + index)));
  });

  test('the comparison follows from two tables, after a correction and an exclusion', async () => {
    const [corrected, excluded] = findLabelErrors(after).order.filter((row) => after.result.evaluated.includes(row));
    workspace.setLabels(after.dataset, [[after.records[corrected].id, table[corrected].prediction]]);
    workspace.setExclusions(after.dataset, [[after.records[excluded].id, 'blurred']]);
    const sources = getLabelSources(workspace.getProject(), after);
    const tables = await Promise.all([before, after].map((run) => readTable(workspace.exportResultsTable(run))));
    const isShared = (_, index) => tables.every((rows) => rows[index].in_headline === '1' && rows[index].current_label);
    const [beforeRows, afterRows] = tables.map((rows) => rows.filter(isShared));
    expect(afterRows).toHaveLength(after.result.evaluated.length - 1);
    expect(computeSharedAccuracies(after, [before, after], sources).variants[0]).toMatchObject(
      recomputeAccuracy(afterRows, 'prediction', 'current_label'),
    );
    const changes = afterRows.map(
      ({ prediction, current_label: label }, index) =>
        Number(prediction === label) - Number(beforeRows[index].prediction === label),
    );
    const classChanges = listDistinct(afterRows, 'current_label').map((name) =>
      mean(changes.filter((_, index) => afterRows[index].current_label === name)),
    );
    const comparison = compareCategoryRuns(before, after, sources)!;
    expect(comparison).toMatchObject({
      difference: closeTo(mean(classChanges)),
      winCount: changes.filter((change) => change > 0).length,
      lossCount: changes.filter((change) => change < 0).length,
      groupCount: listDistinct(afterRows, 'group').length,
    });
    expect(comparison.interval.low).toBeGreaterThan(0);
    const errors = await readTable(workspace.exportLabelErrors(after));
    expect(listDistinct(errors, 'record')).not.toContain(after.records[excluded].id);
  });
});

test('the precisions of attribute runs, and their difference, follow from the relevance tables', async () => {
  const recipe = withTerms(PRESETS.attributes.recipe, ['red', 'blue']);
  const runFeature = (kind) => workspace.runRecipe({ ...recipe, features: [{ kind }] });
  const runs = [await runFeature('shape'), await runFeature('colour')];
  const [{ dataset, records }] = runs;
  const getSeed = (id) => Number(/(\d+)\.png/.exec(id)![1]);
  for (const value of ['red', 'blue']) {
    for (const isRelevant of [true, false]) {
      const isMatch = (id) => getSeed(id) % 4 < 2 === (value === 'red');
      const recordIds = records.map(({ id }) => id).filter((id) => getSeed(id) % 7 > 0 && isMatch(id) === isRelevant);
      workspace.setRelevance(dataset, { column: TERMS_COLUMN, value, recordIds, isRelevant });
    }
  }
  const sources = { annotations: getAnnotations(workspace.getProject(), dataset) };
  const means = [];
  for (const run of runs) {
    const table = await readTable(workspace.exportRelevanceTable(run));
    const results = await readTable(workspace.exportResultsTable(run));
    const rankings = range(2).map((output) => evaluateRanking(run, output, sources));
    for (const { name, order, heldOutRelevance, averagePrecision } of rankings) {
      const rows = listHeldOutRows(table, name);
      const listed = table.filter(({ term }) => term === name);
      expect(listed.map(({ rank, record }) => [Number(rank), record])).toEqual(
        order.map((row, index) => [index + 1, run.records[row].id]),
      );
      expect(recomputeAveragePrecision(rows)).toBeCloseTo(averagePrecision, 10);
      for (const k of [10, 20, 50])
        expect(recomputePrecision(rows.slice(0, k))).toBe(computePrecisionAtRank(heldOutRelevance, k));
      const trained = rows.find((row) => row.trained_on === '1')!;
      expect(trained.held_out_score).not.toBe(trained.score);
      expect(results.find(({ record }) => record === trained.record)).toMatchObject({
        [`score:${name}`]: trained.score,
        [`held_out_score:${name}`]: trained.held_out_score,
      });
    }
    means.push(mean(rankings.map(({ name }) => recomputeAveragePrecision(listHeldOutRows(table, name)))));
    expect(means.at(-1)).toBeCloseTo(computeMeanAveragePrecision(rankings).value, 10);
  }
  const comparison = await compareAttributeRuns(runs[0], runs[1], sources);
  expect(comparison!.difference).toBeCloseTo(means[1] - means[0], 10);
  expect(comparison!.interval.low).toBeGreaterThan(0);
});
