import { openDB } from 'idb';
import { beforeEach, expect, test, vi } from 'vitest';
import { getColumnAnnotations, TERMS_COLUMN } from '../../dataset/annotations.ts';
import { fillQuota, openTab, resetBrowserProfile } from '../../testing/browser-profile.ts';
import { createExampleFiles } from '../../testing/example-project.ts';
import { readVersion1Dump, restoreVersion1Database } from '../../testing/version-1-database.ts';
import { getSweeps } from '../../workspace/sweeps.ts';

const { stores, results } = readVersion1Dump();
const getEntries = (name) => stores.find((store) => store.name === name).entries;
const [[projectId]] = getEntries('projects');

beforeEach(resetBrowserProfile);

async function openProject() {
  const tab = openTab();
  await tab.persistence.openProject(projectId);
  await tab.persistence.waitUntilSaved();
  return tab;
}

async function expectWholeProject({ getProject, getStatus, exportResults }) {
  const project = getProject();
  const { dataset, runs } = project;
  expect(runs.map(({ number, model, applied }) => [number, model.recipe.id, applied])).toEqual([
    [1, 'colour-svm', false],
    [2, 'colour-svm', false],
    [3, 'scenes-bow', false],
    [4, 'scenes-bow', true],
  ]);
  expect(project).toMatchObject({
    recipeId: 'scenes-bow',
    selectedRunIds: [runs[3].id],
    lastRunNumber: 4,
  });
  expect(project.editedRecipes.get('fill').precision).toBe(0.95);
  expect(runs[3].sourceRunId).toBe(runs[2].id);
  expect(project.editedRecipes.get('colour-svm').labels.terms).toEqual(['red', 'black']);
  expect(project.groundTruths.get(dataset.id).values.size).toBe(40);
  expect(project.reportTexts.get(`${dataset.id} scenes-bow`).observations).toBe('Rings are easy.');
  expect(getSweeps(project, runs[2])).toMatchObject([
    { title: 'Vocabulary size', points: [{ value: 2 }, { value: 8 }] },
  ]);

  const annotations = project.annotations.get(dataset.id);
  const { relevance, audits } = annotations.get(TERMS_COLUMN);
  expect([relevance.get('red').size, audits.get('red').size]).toEqual([2, 1]);
  expect(annotations.get(dataset.labelColumn).labels.get('img_bags_checked_481.jpg')).toBe('round');
  expect(runs[0].annotations.size).toBe(0);
  expect(getColumnAnnotations(runs[1].annotations, TERMS_COLUMN).relevance).toEqual(relevance);

  // The audit and the label were added after the first of these files was written.
  const withoutMarks = (key, value) => (key === 'mark' ? undefined : value);
  for (const [index, expected] of results.entries()) {
    const actual = JSON.parse(await (await exportResults([runs[index + 1]])).blob.text());
    expect(actual).toMatchObject(JSON.parse(JSON.stringify({ ...expected, version: undefined }, withoutMarks)));
    expect(actual.items.map(({ split }) => split)).toEqual(expected.items.map(({ split }) => split));
  }
  expect(getStatus()).toMatchObject({ missingImages: undefined, failure: undefined });
  for (const { files, images } of [dataset, runs[3].dataset]) {
    expect((await files.read(images)).filter((file) => !(file instanceof ArrayBuffer))).toEqual([]);
  }
}

test('a version 1 database is listed, opens whole, and is rewritten without its cached stages', async () => {
  (await restoreVersion1Database(stores)).close();
  const tab = openTab();
  await tab.persistence.refreshProjects();
  expect(tab.getStatus().savedProjects).toMatchObject([{ name: 'products', imageCount: 41, runCount: 4 }]);
  const first = await openProject();
  await expectWholeProject(first);
  await first.kill();

  const database = await openDB('sightwords');
  expect(getEntries('stages').length).toBeGreaterThan(0);
  expect([...database.objectStoreNames]).toEqual([
    'cache',
    'cacheUses',
    'documents',
    'handles',
    'models',
    'packs',
    'projects',
  ]);
  expect(await database.count('cache')).toBe(0);
  expect((await database.get('projects', projectId)).version).toBe(2);
  expect((await database.getAllKeys('documents')).filter(([, name]) => /^(note|contents)/.test(name))).toEqual([]);
  await expectWholeProject(await openProject());
});

test('a migrated project can be written to a file and opened from it', async () => {
  (await restoreVersion1Database(stores)).close();
  const tab = await openProject();
  await tab.persistence.openFile((await tab.persistence.exportProject(projectId)).blob);
  expect(tab.getProject().id).not.toBe(projectId);
  await expectWholeProject(tab);
});

test('an annotation on a class goes to the label column', async () => {
  const edited = structuredClone(stores);
  const [, { piece }] = edited
    .find(({ name }) => name === 'records')
    .entries.find(([key]) => key[1] === 'note/reviews');
  const [[datasetId, { marks }]] = piece.mapEntries;
  marks.mapEntries.push(['round', { mapEntries: [['img_bags_round_482.jpg', true]] }]);
  (await restoreVersion1Database(edited)).close();
  const { annotations, dataset } = (await openProject()).getProject();
  const listValues = (column) => [...annotations.get(datasetId).get(column).relevance.keys()];
  expect([listValues(TERMS_COLUMN), listValues(dataset.labelColumn)]).toEqual([['red'], ['round']]);
});

test('a rewrite that fails part-way loses nothing, and later annotations are stored', async () => {
  (await restoreVersion1Database(stores)).close();
  const quota = fillQuota((_, name) => name.endsWith('-categories'));
  const tab = await openProject();
  tab.setLabels(tab.getProject().dataset, [['img_bags_round_482.jpg', 'oval']]);
  await tab.persistence.waitUntilSaved();
  const { annotations } = tab.getProject();
  await expectWholeProject(tab);
  await tab.kill();
  expect((await (await openDB('sightwords')).get('projects', projectId)).version).toBe(1);

  quota.mockRestore();
  const reopened = await openProject();
  await expectWholeProject(reopened);
  expect(reopened.getProject().annotations).toEqual(annotations);
});

test('while an old tab holds the database a run still works, and it is saved once that tab closes', async () => {
  const oldTab = await restoreVersion1Database(stores);
  const tab = openTab();
  await tab.persistence.refreshProjects();
  expect(tab.getStatus()).toMatchObject({ isUpgradeBlocked: true, savedProjects: [] });
  await tab.openFiles(createExampleFiles(), { recipeId: 'similar' });
  await tab.run();
  await tab.persistence.waitUntilSaved();
  expect(tab.getStatus().failure).toMatchObject({ cause: 'upgrade-blocked', unstoredRunCount: 1 });

  oldTab.close();
  await vi.waitFor(() => expect(tab.getStatus().isUpgradeBlocked).toBe(false));
  await tab.persistence.waitUntilSaved();
  await tab.persistence.refreshProjects();
  expect(tab.getStatus()).toMatchObject({ failure: undefined, savedProjects: [{ runCount: 1 }, { runCount: 4 }] });
});
