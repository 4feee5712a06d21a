import { openDB } from 'idb';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { openCacheStore } from '../../storage/cache-store.ts';
import { STATE_KEYS } from '../../storage/documents.ts';
import { FORMAT_VERSION } from '../../storage/project.ts';
import { fillQuota, openTab, resetBrowserProfile } from '../../testing/browser-profile.ts';
import { createExampleFiles, openExampleProject } from '../../testing/example-project.ts';
import { describeSaveFailure } from './save-failure.ts';

beforeEach(resetBrowserProfile);

async function openSavedTab(recipeIds = []) {
  const tab = openTab();
  if (recipeIds.length > 0) await openExampleProject(recipeIds, tab);
  else await tab.openFiles(createExampleFiles(), { recipeId: 'colour-svm', terms: ['red', 'black'] });
  await tab.persistence.waitUntilSaved();
  return tab;
}

async function reloadTab(tab) {
  const { id } = tab.getProject();
  await tab.persistence.waitUntilSaved();
  await tab.kill();
  const reloaded = openTab();
  await reloaded.persistence.openProject(id);
  await reloaded.persistence.waitUntilSaved();
  return reloaded;
}

const annotate = (tab) => tab.setLabels(tab.getProject().dataset, [['500.png', 'wavy']]);
const readImages = async ({ files, images }) => (await files.read(images)).map((file) => new Uint8Array(file));

async function countEntries() {
  const database = await openDB('sightwords');
  const counts = [...database.objectStoreNames].map(async (name) => [name, await database.count(name)]);
  return Object.fromEntries(await Promise.all(counts));
}

test('a project is restored with its runs, its state and the images of every dataset', async () => {
  const tab = await openSavedTab(['colour-svm']);
  const project = tab.getProject();
  const restored = (await reloadTab(tab)).getProject();
  for (const key of STATE_KEYS) expect(restored[key], key).toEqual(project[key]);
  expect(restored.runs).toHaveLength(2);
  for (const [index, { dataset, ...run }] of project.runs.entries()) {
    const { dataset: restoredDataset, ...restoredRun } = restored.runs[index];
    expect(restoredRun).toEqual(run);
    expect({ ...restoredDataset, files: undefined }).toEqual({ ...dataset, files: undefined });
    expect(await readImages(restoredDataset)).toEqual(await readImages(dataset));
  }
  expect(restored.runs[0].dataset).toBe(restored.dataset);
});

test('a long dataset is restored in order', async () => {
  const tab = await openSavedTab();
  const records = Array.from({ length: 50_000 }, (_, index) => ({ id: `${index}`, images: [], cells: [] }));
  const descriptions = new Map(records.map(({ id }) => [id, `About ${id}`]));
  const project = tab.getProject();
  tab.store.setState({
    project: { ...project, dataset: { ...project.dataset, revision: 'long', records, descriptions } },
  });
  const { dataset } = (await reloadTab(tab)).getProject();
  const isEqual =
    JSON.stringify([dataset.records, [...dataset.descriptions]]) === JSON.stringify([records, [...descriptions]]);
  expect(isEqual).toBe(true);
});

test('opening writes nothing, and an annotation rewrites only the annotations', async () => {
  const first = await openSavedTab(['colour-svm']);
  const put = vi.spyOn(IDBObjectStore.prototype, 'put');
  const tab = await reloadTab(first);
  annotate(tab);
  const { annotations } = tab.getProject();
  expect((await reloadTab(tab)).getProject().annotations).toEqual(annotations);
  expect(put.mock.calls.flatMap(([, key]) => key?.[1] ?? [])).toEqual(['state/annotations']);
});

test('deleting a run removes its documents and its images', async () => {
  const tab = await openSavedTab(['colour-svm']);
  for (const run of tab.getProject().runs) tab.deleteRun(run);
  const { storage, getProject } = await reloadTab(tab);
  const { documents, packs } = await storage.loadProject(getProject().id);
  expect([...documents.keys()].filter((name) => /^(run|dataset)/.test(name))).toHaveLength(1);
  expect([...packs.keys()]).toEqual([getProject().dataset.id]);
});

test("opening a project restores its own recipes, and none of another project's", async () => {
  const tab = await openSavedTab();
  const first = tab.getProject();
  await tab.openFiles(createExampleFiles('other', 6), { recipeId: 'attributes', terms: ['plain'] });
  const second = tab.getProject();
  await tab.persistence.waitUntilSaved();
  for (const { id, recipeId, editedRecipes } of [first, second, first]) {
    await tab.persistence.openProject(id);
    expect([tab.getProject().recipeId, tab.getProject().editedRecipes]).toEqual([recipeId, editedRecipes]);
  }
});

test('the listed size includes the cache, and deleting leaves only the other project', async () => {
  const cache = openCacheStore(1e6);
  const other = await openSavedTab();
  await cache.put(other.getProject().id, 'retained', [1]);
  const countsBefore = await countEntries();

  const { persistence, getProject, getStatus } = await openSavedTab();
  const { id } = getProject();
  async function getSize() {
    await persistence.refreshProjects();
    return getStatus().savedProjects.find((project) => project.id === id).bytes;
  }
  const size = await getSize();
  await cache.put(id, 'hsv', new Uint8Array(5000));
  await cache.put('never stored', 'hsv', [1]);
  await persistence.saveHandles([{ name: 'stripes' }]);
  expect((await getSize()) - size).toBeGreaterThanOrEqual(5000);

  await persistence.deleteProject(id);
  expect(await countEntries()).toEqual(countsBefore);
  expect(getStatus().savedProjects).toMatchObject([{ id: other.getProject().id, imageCount: 32, runCount: 0 }]);
});

test('a project that is open in another tab is neither opened nor deleted', async () => {
  const { id } = (await openSavedTab()).getProject();
  const { persistence } = openTab();
  await Promise.all(
    [persistence.openProject(id), persistence.deleteProject(id)].map((attempt) =>
      expect(attempt).rejects.toThrow(/open in another tab/),
    ),
  );
});

test('a project that a newer version saved is rejected', async () => {
  const tab = await openSavedTab();
  const database = await openDB('sightwords');
  await database.put('projects', {
    ...(await database.get('projects', tab.getProject().id)),
    version: FORMAT_VERSION + 1,
  });
  await expect(reloadTab(tab)).rejects.toThrow(/newer version/);
});

describe('with the quota full', () => {
  async function runWithoutCapacity(isRejected) {
    const tab = await openSavedTab();
    const quota = fillQuota(isRejected);
    await tab.run();
    annotate(tab);
    await tab.persistence.waitUntilSaved();
    return { tab, quota };
  }
  const isRunDocument = (storeName, name) => storeName === 'documents' && name.startsWith('run/');

  test('a run that does not fit leaves the annotations stored, which is reported before and after a reload', async () => {
    const { tab } = await runWithoutCapacity(isRunDocument);
    const { annotations } = tab.getProject();
    const message = describeSaveFailure(tab.getStatus().failure);
    expect(message).toMatch(/no room left.\nNot stored: 1 run.\nStored: 32 images; your marks and labels;/);
    expect(tab.persistence.prepareToExit()).toBe(true);

    const reloaded = await reloadTab(await reloadTab(tab));
    expect(reloaded.getProject()).toMatchObject({ runs: [], selectedRunIds: [], annotations });
    expect(describeSaveFailure(reloaded.getStatus().earlierFailure)).toBe(message);
    await reloaded.persistence.refreshProjects();
    expect(reloaded.getStatus().savedProjects[0].runCount).toBe(0);
    reloaded.persistence.dismissEarlierFailure();
    expect((await reloadTab(reloaded)).getStatus().earlierFailure).toBeUndefined();
  });

  test('annotations that do not fit are reported as not stored', async () => {
    const { tab } = await runWithoutCapacity(() => true);
    const { earlierFailure } = (await reloadTab(tab)).getStatus();
    expect(describeSaveFailure(earlierFailure)).toMatch(
      /Not stored: 1 run; the latest changes to your marks.*Stored: 32 images/s,
    );
  });

  test('the cache is evicted first, and a retry stores the run once there is capacity', async () => {
    const { tab, quota } = await runWithoutCapacity(isRunDocument);
    const cache = openCacheStore(1e6);
    await cache.put('another project', 'hsv', [1]);
    tab.persistence.retrySaving();
    await tab.persistence.waitUntilSaved();
    expect(await cache.get('another project', 'hsv')).toBeUndefined();

    quota.mockRestore();
    tab.persistence.retrySaving();
    await tab.persistence.waitUntilSaved();
    expect(tab.getStatus().failure).toBeUndefined();
    const reloaded = await reloadTab(tab);
    expect([reloaded.getProject().runs.length, reloaded.getStatus().earlierFailure]).toEqual([1, undefined]);
  });

  test('images that do not fit are counted, and a retry copies them', async () => {
    const quota = fillQuota((storeName) => storeName === 'packs');
    const tab = await openSavedTab();
    expect(describeSaveFailure(tab.getStatus().failure)).toMatch(/Not stored: 32 images\./);
    expect(tab.getStatus().missingImages).toBeUndefined();
    quota.mockRestore();
    tab.persistence.retrySaving();
    expect((await reloadTab(tab)).getStatus()).toMatchObject({ missingImages: undefined, earlierFailure: undefined });
  });

  test('a project that was never stored leaves no images, and a reload reports its loss', async () => {
    fillQuota((storeName) => storeName === 'documents');
    const tab = await openSavedTab();
    expect(tab.getStatus()).toMatchObject({ failure: { cause: 'quota', isListed: false }, missingImages: undefined });
    expect(await countEntries()).toMatchObject({ projects: 0, packs: 0 });
    await expect(reloadTab(tab)).rejects.toThrow(/stripes was never saved.*no room left.*Stored: nothing/s);
  });

  test('a closed project stays in memory until it is discarded', async () => {
    const { tab } = await runWithoutCapacity(isRunDocument);
    const { id } = tab.getProject();
    tab.closeProject();
    await tab.persistence.waitUntilSaved();
    expect(tab.getStatus().unsavedProjects).toMatchObject([{ id, runs: [{ number: 1 }] }]);
    await tab.persistence.discardProject(id);
    expect(tab.getStatus().unsavedProjects).toEqual([]);
  });
});
