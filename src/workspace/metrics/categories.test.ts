import { strFromU8, unzipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { computeAveragePrecision } from '../../evaluate/ranking.ts';
import { range } from '../../math/arrays.ts';
import { findLabelErrors } from '../../pipeline/explore/label-errors.ts';
import { PRESETS } from '../../pipeline/presets.ts';
import { drawBlobs, drawUniformImage, toPng } from '../../testing/images.ts';
import { createTestPlatform } from '../../testing/platform.ts';
import { createStripeDirectory, createTextFile, drawStripeFile, readResults } from '../../testing/workspace.ts';
import { findLatestRun, getSelectedRun } from '../history.ts';
import { getSweeps } from '../sweeps.ts';
import { openWorkspace } from '../workspace.ts';
import { findPredictions, getCategoryMetrics } from './categories.ts';
import { computeSharedAccuracies, getLabelSources } from './comparison.ts';
import { evaluateRanking } from './rankings.ts';

const TEXT = { kind: 'text', minCount: 2, weighting: 'tf-idf' };
const RECIPE = { ...PRESETS.classify.recipe, features: [{ kind: 'texture' }, { kind: 'shape' }, TEXT] };
const COURSE_RECIPE = { ...RECIPE, id: 'scenes-bow' };

async function classify(files, recipe = RECIPE) {
  const workspace = await openWorkspace(createTestPlatform(), structuredClone(files));
  const run = await workspace.runRecipe(recipe);
  return { workspace, run, metrics: getCategoryMetrics(run), results: await readResults(workspace) };
}

/** `count` images in `directory`, of the class that its last name gives. */
const drawStripes = (directory, count, firstSeed) =>
  range(count).map((index) =>
    drawStripeFile(
      `data/${directory}/${firstSeed + index}.png`,
      firstSeed + index,
      directory.endsWith('vertical'),
      'red',
    ),
  );
const drawSplit = (split, count, firstSeed) => [
  ...drawStripes(`${split}/vertical`, count, firstSeed),
  ...drawStripes(`${split}/horizontal`, count, firstSeed + count),
];
/** An image that says nothing of any label. */
const drawNoise = (path, seed) => ({ path: `data/${path}`, bytes: toPng(drawBlobs(seed, 32)) });
const createSheet = (header, rows) => createTextFile('data/sheet.csv', [header, ...rows].join('\n'));

describe('groups', () => {
  test('rows with one description stay in one split, and count once in the interval', async () => {
    const rows = range(80).map(
      (index) => `${index}.png,${'ab'[(index >> 1) % 2]},Handmade article number p${index >> 1}`,
    );
    const images = range(80).map((index) => drawNoise(`${index}.png`, index));
    const { run, results } = await classify([createSheet('image,category,title', rows), ...images]);
    expect(new Set(run.records.map(({ text, split }) => `${text} ${split}`)).size).toBe(40);
    const [{ total, groupCount, interval }] = results.evaluation.variants;
    expect([total, groupCount]).toEqual([24, 12]);
    // 24 independent images could give no more than 0.38.
    expect(interval.high - interval.low).toBeGreaterThan(0.4);
  });

  test('a given test image that also trains counts in a course recipe only, until its label is removed', async () => {
    const files = [...drawSplit('train', 6, 0), ...drawSplit('test', 3, 100), ...drawStripes('test/vertical', 1, 0)];
    const { metrics, results } = await classify(files);
    expect([metrics.variants[0].total, results.predictions.length, metrics.leakingDuplicates]).toEqual([6, 7, []]);
    expect(results.notices).toEqual([expect.stringContaining('leave out 1 held-out image')]);

    const course = await classify(files, COURSE_RECIPE);
    expect([course.metrics.variants[0].total, course.metrics.leakingDuplicates.length]).toEqual([7, 1]);
    course.workspace.setLabels(course.run.dataset, [['test/vertical/0.png', '']]);
    expect(getCategoryMetrics(await course.workspace.retrain(course.run)).leakingDuplicates).toEqual([]);
  });
});

describe('a validation set', () => {
  // Every test label is wrong, so a metric shows which split it came from.
  const testFiles = drawSplit('test', 4, 200).map((file) => ({
    ...file,
    path: file.path.replace(/vertical|horizontal/, (name) => (name === 'vertical' ? 'horizontal' : 'vertical')),
  }));
  const [trainingFiles, validationFiles] = [drawSplit('train', 12, 0), drawSplit('val', 20, 100)];
  async function sweep({ workspace, run }) {
    await workspace.runSweep(run, { path: ['learner', 'balance'], title: 'Class balance', values: [1] });
    const [{ metric, points }] = getSweeps(workspace.getProject(), run);
    return [metric, points[0].score];
  }

  test('has its own metric and file, and tunes and sweeps in place of the test set', async () => {
    const classified = await classify([...trainingFiles, ...validationFiles, ...testFiles]);
    const { workspace, run, results } = classified;
    expect(results.evaluation).toMatchObject({
      on: 'test',
      variants: [{ accuracy: 0, total: 8 }],
      splits: { train: { total: 24 }, validation: { accuracy: 1, total: 40 }, test: { accuracy: 0, total: 8 } },
    });
    expect(run.result.tunings.map(({ source }) => source)).toEqual(['validation', 'validation']);
    expect(new Set(results.items.map(({ split, validation }) => `${split} ${validation}`))).toEqual(
      new Set(['train undefined', 'test undefined', 'undefined true']),
    );
    expect(await sweep(classified)).toEqual(['Validation accuracy', 1]);

    const entries = unzipSync(await (await workspace.exportFeatures(run, 'libsvm')).bytes());
    const countLines = (name) => strFromU8(entries[`${name}.libsvm`]).trim().split('\n').length;
    expect(['train', 'validation', 'test'].map(countLines)).toEqual([24, 40, 8]);
  });

  test('is replaced by folds of the training set where there is none, in a course recipe too', async () => {
    const recipe = { ...COURSE_RECIPE, learner: { kind: 'linear-svm', lambda: 0.1 } };
    const { workspace, run } = await classify([...trainingFiles, ...testFiles], recipe);
    await workspace.runSweep(run, { path: ['learner', 'lambda'], title: 'Lambda', values: [0.1] });
    expect(getSweeps(workspace.getProject(), run)).toMatchObject([
      { metric: 'Cross-validated accuracy', points: [{ score: 1 }] },
    ]);
  });

  test('is the test set where there is no other, and then tunes nothing', async () => {
    const { run, results } = await classify([...trainingFiles, ...validationFiles]);
    expect(results.items.filter(({ split }) => split === 'test')).toHaveLength(40);
    expect(run.result.tunings.map(({ source }) => source)).toEqual([undefined, undefined]);
  });
});

describe('text that only labelled rows have', () => {
  const images = range(100).map((index) => drawNoise(`${index}.png`, index));
  const getClass = (index) => ['boot', 'sandal'][index % 2];
  /** The first 80 rows are labelled. `getCells` gives the title and the breadcrumb. */
  function createFiles(getCells) {
    const rows = range(100).map((index) =>
      [`${index}.png`, index < 80 ? getClass(index) : '', ...getCells(index)].join(),
    );
    return [createSheet('image,category,title,description', rows), ...images];
  }
  const getTitle = (index) => `Fine article p${index}`;
  const getBreadcrumb = (index) => `Home > Fashion > ${['Winter', 'Summer'][index % 2]}`;

  test('counts where the unlabelled rows have it too', async () => {
    const { metrics, run } = await classify(createFiles((index) => [getTitle(index), getBreadcrumb(index)]));
    expect([metrics.variants[0].accuracy, run.notices]).toEqual([1, []]);
  });

  test.each([
    ['a column', (index) => [getTitle(index), index < 80 ? getBreadcrumb(index) : ''], /“description” is in 100%/],
    ['all the text', (index) => ['', index < 80 ? getBreadcrumb(index) : ''], /^Text is in 100%/],
    ['a class name', (index) => [`${getTitle(index)} ${index < 80 ? getClass(index) : ''}`, ''], /name of a class/],
  ])('does not count if it is %s', async (_, getCells, notice) => {
    const { workspace, run, metrics } = await classify(createFiles(getCells));
    expect(metrics.variants[0].accuracy).toBeLessThan(0.75);
    expect(run.notices).toEqual([expect.stringMatching(notice)]);
    const [applied] = await workspace.applyModels([run.model]);
    expect(getCategoryMetrics(applied).variants[0].accuracy).toBe(metrics.variants[0].accuracy);
  });

  test('each variant has its own ranking and average precision', async () => {
    const { run, metrics } = await classify(createFiles((index) => [getTitle(index), getBreadcrumb(index)]));
    const [both, imageOnly, textOnly] = metrics.variants.map(({ scores }) => evaluateRanking(run, 0, run, scores));
    expect([both.averagePrecision, textOnly.averagePrecision]).toEqual([1, 1]);
    expect(imageOnly.averagePrecision).toBeLessThan(0.85);
    expect(computeAveragePrecision(imageOnly.order.map(imageOnly.isRelevant))).toBe(imageOnly.averagePrecision);
  });
});

describe('imbalanced classes', () => {
  // Three of the five rare images look like the common class.
  const rareFiles = range(5).map((index) => drawStripeFile(`data/rare/${index}.png`, 500 + index, index < 3, 'red'));
  const files = [...drawStripes('vertical', 60, 0), ...rareFiles];

  test('lead with the balanced accuracy, and the small class is cross-validated whole', async () => {
    const { run, metrics, results } = await classify(files);
    expect(run.records.filter(({ split }) => split === 'test').map(({ label }) => label)).toEqual(
      range(18).map(() => 'vertical'),
    );
    const [rare, common] = metrics.variants[0].classMetrics;
    expect([rare.support, common.support]).toEqual([5, 60]);
    expect(rare.interval.high - rare.interval.low).toBeGreaterThan(0.6);
    expect(results.evaluation.classes[0]).toMatchObject({ label: 'rare', total: 5, interval: rare.interval });
    const [headline] = results.evaluation.variants;
    expect(headline).toMatchObject({
      metric: 'balanced-accuracy',
      accuracy: (rare.recall + common.recall) / 2,
      plainAccuracy: headline.right / 65,
    });
    expect(headline.accuracy).toBeLessThan(headline.plainAccuracy - 0.1);
    expect([results.evaluation.on, metrics.majorityAccuracy]).toEqual(['cross-validation', 0.5]);
  });

  test('keep the split and the plain accuracy in a course recipe', async () => {
    const { results } = await classify(files, COURSE_RECIPE);
    expect(results.evaluation).toMatchObject({ on: 'test', variants: [{ metric: 'accuracy', total: 20 }] });
  });

  test('a class with one image has no metric, and classes sort by number', async () => {
    const numbered = ['10', '2', '1', '0'].map((name, index) => drawNoise(`${name}/${index}.png`, index));
    const { run, results } = await classify(numbered);
    expect(run.model.outputs).toEqual(['0', '1', '2', '10']);
    expect(results).not.toHaveProperty('evaluation');
    expect(findLabelErrors(run).order).toEqual([]);
    expect(results.notices).toEqual([expect.stringContaining('4 classes with only one example')]);
  });
});

describe('an out-of-distribution image', () => {
  const outliers = [drawNoise('blobs.png', 1), { path: 'data/white.png', bytes: toPng(drawUniformImage(255, 40)) }];
  const files = [...drawStripes('vertical', 30, 0), ...drawStripes('horizontal', 30, 100), ...outliers];
  const findNovel = ({ predictions }) => predictions.filter(({ outOfDistribution }) => outOfDistribution);

  test('is none of the classes with a low score, in a run and when its model is applied', async () => {
    const { workspace, run, results } = await classify(files, PRESETS.classify.recipe);
    await workspace.applyModels(
      [structuredClone(run.model)],
      structuredClone([...drawStripes('vertical', 6, 300), ...outliers]),
    );
    for (const novel of [findNovel(results), findNovel(await readResults(workspace))]) {
      expect(novel.map(({ path }) => path).sort()).toEqual(['blobs.png', 'white.png']);
      expect(novel.every(({ label, score }) => run.model.outputs.includes(label) && score < 0.5)).toBe(true);
    }
    expect(findPredictions(run, { subset: 'novel' })).toHaveLength(2);
  });

  test('is scored as before by a course recipe', async () => {
    const { run, results } = await classify(files, COURSE_RECIPE);
    expect(run.model).not.toHaveProperty('noveltyDetector');
    expect(results.predictions.filter((prediction) => 'outOfDistribution' in prediction)).toEqual([]);
  });
});

describe('runs on one dataset', () => {
  test('are compared on the current labels, and a hand-in says which were edited', async () => {
    const correct = drawSplit('test', 5, 100);
    const mislabelled = correct.with(0, { ...correct[0], path: 'data/test/horizontal/100.png' });
    const { workspace, run, metrics, results } = await classify([...drawSplit('train', 8, 0), ...mislabelled]);
    workspace.setLabels(run.dataset, [['test/horizontal/100.png', 'vertical']]);
    const runs = [run, await workspace.retrain(run)];
    const sources = getLabelSources(workspace.getProject(), run);
    expect(metrics.variants[0].accuracy).toBe(0.9);
    expect(runs.map((other) => computeSharedAccuracies(other, runs, sources).variants[0].accuracy)).toEqual([1, 1]);

    const [before, after] = [results, await readResults(workspace)].map(({ provenance }) => provenance[0]);
    expect([before.editedTestLabelCount, after.editedTestLabelCount, after.editedTrainingLabelCount]).toEqual([
      0, 1, 0,
    ]);
    expect([after.recipeHash === before.recipeHash, after.dataHash === before.dataHash]).toEqual([true, false]);
  });

  test('have hashes that depend on the data and the recipe alone', async () => {
    const getHashes = async (files, recipe?) => {
      const [{ dataHash, recipeHash }] = (await classify(files, recipe)).results.provenance;
      return [dataHash, recipeHash];
    };
    const files = createStripeDirectory('first', { count: 8 });
    const [dataHash, recipeHash] = await getHashes(files);
    const reorderedRecipe = Object.fromEntries(Object.entries(RECIPE).reverse());
    expect(await getHashes(createStripeDirectory('second', { count: 8 }).reverse(), reorderedRecipe)).toEqual([
      dataHash,
      recipeHash,
    ]);
    const otherText = files.with(1, createTextFile(files[1].path, 'Other words'));
    const otherImage = files.with(0, drawStripeFile(files[0].path, 99, true, 'red'));
    for (const changed of [otherText, otherImage]) expect((await getHashes(changed))[0]).not.toBe(dataHash);
    const [sameDataHash, otherRecipeHash] = await getHashes(files, { ...RECIPE, seed: 2 });
    expect([sameDataHash, otherRecipeHash === recipeHash]).toEqual([dataHash, false]);
  });

  test('a categories run is found after another recipe has replaced it on screen', async () => {
    const { workspace, run } = await classify(createStripeDirectory('stripes', { count: 8 }));
    workspace.chooseRecipe('similar');
    await workspace.run();
    expect(getSelectedRun(workspace.getProject(), 'categories')).toBeUndefined();
    expect(findLatestRun(workspace.getProject(), 'categories')).toBe(run);
  });
});
