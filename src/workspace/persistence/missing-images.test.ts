// An interrupted run resumes with all of its images, or does not start.
import { beforeEach, expect, test, vi } from 'vitest';
import { fillQuota, openTab, resetBrowserProfile } from '../../testing/browser-profile.ts';
import { createExampleFiles, openExampleProject } from '../../testing/example-project.ts';
import { createTestPlatform } from '../../testing/platform.ts';
import { openWorkspace } from '../workspace.ts';

beforeEach(resetBrowserProfile);

const REQUEST = { recipeId: 'colour-svm', terms: ['red', 'black'] };
const getOutcome = ([{ records, result }]) => ({ records, result });
const expectedOutcome = getOutcome(
  await (await openWorkspace(createTestPlatform(), createExampleFiles(), REQUEST)).run(),
);

/** Its engine never answers. Resolves when the first images and the pending run are stored. */
async function startEndlessRun(open = (tab) => tab.openFiles(createExampleFiles(), REQUEST)) {
  const tab = openTab({ engine: { run: () => new Promise(() => undefined) } });
  await open(tab);
  void tab.run();
  const { id } = tab.getProject();
  await vi.waitFor(async () => {
    const { documents, packs } = await tab.storage.loadProject(id);
    expect([documents.get('state/hasPendingRun'), packs.size]).toEqual([true, 1]);
  });
  return tab;
}

async function crashAndReopen(tab, overrides) {
  const { id } = tab.getProject();
  await tab.kill();
  const reopened = openTab(overrides);
  await reopened.persistence.openProject(id);
  return reopened;
}

test('a run is refused until the directory is supplied, and then gives the uninterrupted result', async () => {
  let tab = await crashAndReopen(await startEndlessRun());
  expect(tab.getStatus().missingImages).toMatchObject({ count: 16, isIgnored: false });
  await expect(tab.run()).rejects.toThrow('stripes lacks 16 images');
  await tab.persistence.waitUntilSaved();

  tab = await crashAndReopen(tab);
  expect(tab.getProject()).toMatchObject({ hasPendingRun: true, runs: [] });
  await tab.persistence.supplyImages(createExampleFiles('renamed'));
  expect(tab.getStatus().missingImages).toBeUndefined();
  expect(getOutcome(await tab.run())).toEqual(expectedOutcome);
  await tab.persistence.waitUntilSaved();

  tab = await crashAndReopen(tab);
  expect([tab.getStatus().missingImages, tab.getProject().hasPendingRun]).toEqual([undefined, false]);
});

test('a directory with other paths, or other images under the same paths, is rejected', async () => {
  const { persistence, getStatus } = await crashAndReopen(await startEndlessRun());
  const renamed = createExampleFiles().map(({ path, bytes }) => ({ path: path.replace('/', '/x'), bytes }));
  await expect(persistence.supplyImages(renamed)).rejects.toThrow('stripes holds none of them');
  await expect(persistence.supplyImages(createExampleFiles('stripes', 32, 999))).rejects.toThrow(/differs.*485.png/);
  expect(getStatus().missingImages.count).toBe(16);
});

test('images that are gone are skipped only at the request of the user, which is remembered', async () => {
  let tab = await crashAndReopen(await startEndlessRun());
  await tab.persistence.supplyImages(createExampleFiles().filter(({ path }) => !path.endsWith('486.png')));
  await expect(tab.run()).rejects.toThrow('stripes lacks 1 image.');
  tab.persistence.ignoreMissingImages();
  await tab.persistence.waitUntilSaved();

  tab = await crashAndReopen(tab);
  expect(tab.getStatus().missingImages).toMatchObject({ count: 1, isIgnored: true });
  const [{ records, skipped }] = await tab.run();
  expect([records.length, skipped.map(({ path }) => path)]).toEqual([31, ['486.png']]);
});

test('supplied images serve a run when there is no capacity to copy them', async () => {
  const tab = await crashAndReopen(await startEndlessRun());
  fillQuota((storeName) => storeName === 'packs');
  await tab.persistence.supplyImages(createExampleFiles());
  await tab.persistence.waitUntilSaved();
  expect(getOutcome(await tab.run())).toEqual(expectedOutcome);
});

test('a file that was unreadable once does not block the next run', async () => {
  const files = createExampleFiles().map(({ path, bytes }) => new File([bytes], path.split('/')[1]));
  const flakyFile = files[1];
  const tab = openTab();
  await tab.openFiles(files, REQUEST);
  const read = vi.spyOn(flakyFile, 'arrayBuffer').mockRejectedValue(new DOMException('Busy', 'NotReadableError'));
  await tab.persistence.waitUntilSaved();
  expect(tab.getStatus().missingImages.count).toBe(1);
  read.mockRestore();
  expect(getOutcome(await tab.run())).toEqual(expectedOutcome);
});

test('the sample is regenerated without a question', async () => {
  const generateSample = vi.fn((settings) => createTestPlatform().generateSample({ ...settings, count: 40 }));
  const openSample = (tab) => tab.openSample({ recipeId: 'bags-bayes' }, () => generateSample({ seed: 1 }));
  const uninterrupted = openTab();
  await openSample(uninterrupted);
  const expected = getOutcome(await uninterrupted.run());

  const tab = await crashAndReopen(await startEndlessRun(openSample), { generateSample });
  expect(tab.getStatus().missingImages).toBeUndefined();
  expect(getOutcome(await tab.run())).toEqual(expected);
  expect(generateSample).toHaveBeenCalledTimes(3);
});

test('closing a project during a run clears the pending run, but closing an interrupted one does not', async () => {
  for (const isInterrupted of [false, true]) {
    let tab = await startEndlessRun();
    if (isInterrupted) tab = await crashAndReopen(tab);
    const { id } = tab.getProject();
    tab.closeProject();
    await tab.persistence.waitUntilSaved();
    expect((await tab.storage.loadProject(id)).documents.get('state/hasPendingRun')).toBe(isInterrupted);
  }
});

const source = await openExampleProject(['colour-svm']);
const { blob: projectFile } = await source.persistence.exportProject(source.getProject().id);

test('a project file is stored with its images by the time that it opens, as a new project', async () => {
  const tab = openTab();
  await tab.persistence.openFile(projectFile);
  const { getStatus, getProject } = await crashAndReopen(tab);
  expect([getStatus().missingImages, getProject().runs.length]).toEqual([undefined, 2]);
  expect(getProject().id).not.toBe(source.getProject().id);
});

test('a project file that cannot be stored opens from memory, and reports it', async () => {
  fillQuota(() => true);
  const tab = openTab();
  await tab.persistence.openFile(projectFile);
  await tab.persistence.waitUntilSaved();
  expect(tab.getStatus()).toMatchObject({
    failure: { isListed: false, unstoredRunCount: 2 },
    missingImages: undefined,
  });
  expect((await tab.run())[0].records).toHaveLength(32);
});
