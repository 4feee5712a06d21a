import { beforeAll, describe, expect, test } from 'vitest';
import { NO_ANNOTATIONS, TERMS_COLUMN } from '../../dataset/annotations.ts';
import { argMax } from '../../math/arrays.ts';
import { PRESETS } from '../../pipeline/presets.ts';
import { createTestPlatform } from '../../testing/platform.ts';
import { createStripeDirectory, createTextFile, drawStripeFile } from '../../testing/workspace.ts';
import { getAnnotations, getLabelEdits } from '../annotating.ts';
import { getSelectedRun } from '../history.ts';
import { getCategoryMetrics } from '../metrics/categories.ts';
import { describeTrainingOverlap, evaluateRanking } from '../metrics/rankings.ts';
import { openWorkspace } from '../workspace.ts';
import { createTrainingLabelLookup, listPredictions } from './explanations.ts';
import { findDuplicateRun, findLabelErrors, listDuplicateGroups } from './label-errors.ts';
import { getNeighbourRun } from './neighbours.ts';
import { createScope } from './scope.ts';
import { findSearchedPrediction, listLearnedNames, parseQuery, searchScope } from './search.ts';
import { findShortlistRun, getStoredNeighbours } from './similar-images.ts';
import { listVocabularies, sampleGroups } from './words.ts';

const isRed = ({ id }) => Number(/\d+/.exec(id)[0]) % 4 < 2;

async function openAndRun(files = createStripeDirectory()) {
  const workspace = await openWorkspace(createTestPlatform(), files, { terms: ['red', 'blue'] });
  await workspace.run();
  return workspace;
}

function getScope(workspace) {
  const project = workspace.getProject();
  const [categories, attributes] = ['categories', 'attributes'].map((job) => getSelectedRun(project, job));
  return createScope({ dataset: project.dataset, categories, attributes }, getLabelEdits(project, project.dataset));
}

describe('with both jobs run', () => {
  let workspace;
  let scope;
  beforeAll(async () => {
    workspace = await openAndRun();
    scope = getScope(workspace);
  });

  test('a search filters by class, ranks by attribute, and obeys annotations', () => {
    const { dataset } = scope;
    const conditions = parseQuery('red vertical', listLearnedNames(scope));
    const search = (annotations) =>
      searchScope(scope, annotations, conditions).order.map((row) => dataset.records[row]);
    const matches = search(NO_ANNOTATIONS);
    expect(matches.map(({ label }) => label)).toEqual(Array(20).fill('vertical'));
    expect(matches.slice(0, 10).every(isRed)).toBe(true);

    workspace.setRelevance(dataset, {
      column: TERMS_COLUMN,
      value: 'red',
      recordIds: [matches[0].id],
      isRelevant: false,
    });
    expect(search(getAnnotations(workspace.getProject(), dataset))).toEqual(matches.slice(1));
  });

  test.each([
    ['blue verticals', 'blue'],
    ['red', 'red'],
    ['vertical not red', 'vertical'],
    ['stripes', undefined],
  ])('a hit for %j explains %s', (query, expected) => {
    const predictions = [scope.categories, scope.attributes].flatMap((run) => listPredictions(run, 0));
    expect(findSearchedPrediction(predictions, parseQuery(query, listLearnedNames(scope)))?.name).toBe(expected);
  });

  test('the neighbour run is not listed, and its map has a position for each record', async () => {
    const { runs, selectedRunIds } = workspace.getProject();
    await workspace.findNeighbours(scope.dataset);
    expect(workspace.getProject()).toMatchObject({ runs, selectedRunIds });

    const run = getNeighbourRun(workspace.getProject(), scope.dataset);
    expect(run.records[getStoredNeighbours(run, 0).order[0]].label).toBe(run.records[0].label);
    expect(getNeighbourRun(workspace.getProject(), { ...scope.dataset, revision: 'later' })).toBeUndefined();
    const { x, y } = await workspace.layOutMap(run);
    expect([...x, ...y].filter(Number.isFinite)).toHaveLength(80);
  });

  test.each(['categories', 'attributes'])(
    'the %s run and the reranking find the record that a photo copies',
    async (job) => {
      const run = scope[job];
      const photo = await workspace.readPhoto(drawStripeFile('photo.png', 4, true, 'red'));
      const shortlist = await workspace.findShortlist(run, photo);
      for (const { order, similarities } of [shortlist, await workspace.rerankShortlist(run, photo, shortlist.order)])
        expect([run.records[order[0]].id, similarities[0]]).toEqual(['vertical/4.png', expect.closeTo(1)]);
    },
  );

  test('reranking orders only the shortlist, and changes no state', async () => {
    const project = workspace.getProject();
    const run = findShortlistRun(scope, 'vertical/4.png');
    const [like, ...shortlist] = ['vertical/4.png', 'horizontal/3.png', 'vertical/8.png'].map((id) =>
      run.records.findIndex((record) => record.id === id),
    );
    expect((await workspace.rerankShortlist(run, like, shortlist)).order).toEqual(shortlist.toReversed());
    expect(workspace.getProject()).toBe(project);
  });

  test('a shortlist needs a run on this revision that has the record', () => {
    expect(findShortlistRun(scope)).toBe(scope.categories);
    expect(findShortlistRun(scope, 'missing.png')).toBeUndefined();
    expect(findShortlistRun({ ...scope, dataset: { ...scope.dataset, revision: 'later' } })).toBeUndefined();
  });

  test('scoring a photo uses every selected model, and changes no state', async () => {
    const project = workspace.getProject();
    const { runs } = await workspace.scorePhoto(drawStripeFile('photo.png', 99, false, 'blue'));
    expect(runs.map(({ model, result }) => model.outputs[argMax(result.scores.data)])).toEqual(['horizontal', 'blue']);
    expect(workspace.getProject()).toBe(project);
  });

  test('a prediction is explained by its words and by its nearest training records', async () => {
    const run = scope.categories;
    const [prediction] = listPredictions(run, run.result.evaluated[0]);
    expect((await workspace.explainRecord(run, prediction.row)).words).toContain('stripes');
    const { order } = await workspace.findNearestExamples(prediction, 3);
    expect(order.map((row) => run.records[row].split)).toEqual(['train', 'train', 'train']);
    expect(createTrainingLabelLookup(prediction)(prediction.row)).toBeUndefined();
  });

  test('words are compared on the training records of each class', async () => {
    const run = scope.categories;
    const { names, records, groups } = sampleGroups(run, 'images');
    expect(groups.map((group) => [...new Set(group.map((index) => records[index].label))])).toEqual(
      names.map((name) => [name]),
    );
    expect(records.every(({ split }) => split === 'train')).toBe(true);
    expect((await workspace.collectVisualWords(run, listVocabularies(run)[0])).discriminative).toHaveLength(2);
    expect((await workspace.rankTextWords(scope.attributes)).map(([{ word }]) => word)).toEqual(['red', 'blue']);
  });

  test('the records that an applied model was trained on count in no metric', async () => {
    const [categories, attributes] = await workspace.applyModels([scope.categories.model, scope.attributes.model]);
    expect(describeTrainingOverlap(scope.categories)).toBe('');
    expect(describeTrainingOverlap(categories)).toMatch(/trained on 28 images/);
    expect([getCategoryMetrics(categories).variants[0].total, findLabelErrors(categories).checkedCount]).toEqual([
      12, 12,
    ]);
    expect(evaluateRanking(attributes, 0, { annotations: NO_ANNOTATIONS }).heldOutRelevance).toEqual([]);

    const model = { ...categories.model, trainingImageHashes: undefined };
    expect(describeTrainingOverlap({ ...categories, model })).toMatch(/not known/);
  });
});

test('duplicates whose labels disagree come first, and stay there once corrected', async () => {
  const copy = drawStripeFile('stripes/horizontal/copy.png', 38, true, 'blue');
  const workspace = await openAndRun([...createStripeDirectory(), copy]);
  const getFirstGroup = () =>
    listDuplicateGroups(getScope(workspace), getScope(workspace).categories, new Map()).groups[0];
  const { members, labels } = getFirstGroup();
  expect(labels.toSorted()).toEqual(['horizontal', 'vertical']);
  workspace.setLabels(workspace.getProject().dataset, [['horizontal/copy.png', 'vertical']]);
  expect(getFirstGroup()).toMatchObject({ members, labels: ['vertical'] });
});

test('after files are added, duplicates come from a run on the new revision', async () => {
  const workspace = await openAndRun();
  expect(findDuplicateRun(getScope(workspace))).toBe(getScope(workspace).categories);
  await workspace.addFiles([drawStripeFile('stripes/vertical/copy.png', 38, true, 'blue')]);
  const scope = getScope(workspace);
  expect(findDuplicateRun(scope)).toBeUndefined();

  await workspace.findNeighbours(scope.dataset);
  const run = getNeighbourRun(workspace.getProject(), scope.dataset);
  const members = listDuplicateGroups(scope, run, new Map()).groups.flatMap((group) => group.members);
  expect(members.map((row) => run.records[row].id)).toContainEqual(expect.stringContaining('copy.png'));
});

test('with a fill run selected, a search finds given and filled values, and features can be exported', async () => {
  const colours = Array.from({ length: 100 }, (_, index) => (index % 2 ? 'blue' : 'red'));
  const rows = colours.map(
    (colour, index) => `p${index}.png,${index < 70 ? colour : ''},${index % 4 < 2 ? 'up' : 'across'}`,
  );
  const workspace = await openWorkspace(createTestPlatform(), [
    ...colours.map((colour, index) => drawStripeFile(`shop/p${index}.png`, index, index % 4 < 2, colour)),
    createTextFile('shop/sheet.csv', ['photo,colour,category', ...rows].join('\n')),
  ]);
  const fill = await workspace.runRecipe({ ...PRESETS.fill.recipe, features: [{ kind: 'colour' }] });
  const scope = createScope({ dataset: fill.dataset, fill }, new Map());
  const { order } = searchScope(scope, NO_ANNOTATIONS, parseQuery('blue', listLearnedNames(scope)));
  expect(order.length).toBeGreaterThan(35);
  expect(order.every((index) => colours[parseInt(fill.dataset.records[index].id.slice(1))] === 'blue')).toBe(true);
  for (const kind of ['npy', 'libsvm']) expect((await workspace.exportFeatures(fill, kind)).size).toBeGreaterThan(1000);
});
