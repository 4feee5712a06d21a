import { Mutex } from 'es-toolkit';
import { afterAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { PRETRAINED_MODELS } from '../../pretrained/catalogue.ts';
import { STALL_TIMEOUT_MS } from '../../storage/model-download.ts';
import { createMemoryModelStore, openModelStore } from '../../storage/model-store.ts';
import { fillQuota, resetBrowserProfile } from '../../testing/browser-profile.ts';
import { HTML_PAGE, LFS_POINTER, startMockHub } from '../../testing/mock-hub.ts';
import { createTinyModelStore } from '../../testing/model-store.ts';
import { createTestPlatform } from '../../testing/platform.ts';
import { getTinyModelFiles, useTinyModels } from '../../testing/tiny-model.ts';
import { createStripeDirectory, readResults } from '../../testing/workspace.ts';
import { createWorkspace } from '../workspace.ts';

const [DINO, SIGLIP] = ['dinov2-small', 'siglip-base'];
const REQUEST = { recipeId: 'similar', pretrainedModelIds: [DINO] };
const createImages = () => createStripeDirectory('stripes', { count: 6 });
const WEIGHTS = getTinyModelFiles(DINO)['model.safetensors'];

afterAll(useTinyModels());
beforeEach(resetBrowserProfile);

async function openTab({ modelStore = createMemoryModelStore(), hubUrl = undefined, ...models } = {}) {
  const platform = createTestPlatform({ modelStore, hubUrl });
  const workspace = createWorkspace({ ...platform, models: { ...platform.models, ...models } });
  await workspace.pretrained.initialised;
  return { ...workspace, modelStore, getStatus: (id = DINO) => workspace.pretrained.getStatus(id) };
}

async function startHub() {
  const hub = await startMockHub();
  onTestFinished(hub.stop);
  return hub;
}

function createFile(path, content) {
  return Object.assign(new File([content], path.split('/').at(-1)), { webkitRelativePath: path });
}

const listModelFiles = (id) =>
  Object.entries(getTinyModelFiles(id)).map(([name, bytes]) => createFile(`models/a/b/${id}/${name}`, bytes));

const alterByte = (bytes, offset) => bytes.with(offset, bytes.at(offset) ^ 0x40);

const BAD_CONTENTS = [
  ['a truncated file', WEIGHTS.slice(0, 100_000), /model.safetensors is truncated: it has 100,000 of/],
  ['an empty file', '', /is truncated: it has 0 of/],
  ['an altered weight', alterByte(WEIGHTS, -5), /is altered.*SHA-256/],
  ['an altered header', alterByte(WEIGHTS, 8), /is altered.*SHA-256/],
  ['an altered header length', alterByte(WEIGHTS, 5), /is altered.*SHA-256/],
  ['a longer file', Buffer.concat([WEIGHTS, Buffer.from('\n')]), /is altered.*larger than/],
  ['an HTML page', HTML_PAGE, /is an HTML page/],
  ['a Git LFS pointer', LFS_POINTER, /is a Git LFS pointer/],
];

describe('downloadModel', () => {
  test('requests each pinned file once, reports progress, and stores the model for the next tab', async () => {
    const hub = await startHub();
    const tab = await openTab({ hubUrl: hub.url, modelStore: openModelStore() });
    const stages = new Set();
    tab.pretrained.store.subscribe(({ statuses }) => stages.add(statuses[SIGLIP].progress?.stage));
    await tab.downloadModel(SIGLIP);

    const { repository, revision, files } = PRETRAINED_MODELS[SIGLIP];
    expect(hub.requests.map(({ url }) => url)).toEqual(
      files.map(({ name }) => `/${repository}/resolve/${revision}/${name}`),
    );
    expect([...stages]).toEqual([undefined, 'Starting', 'Downloading', 'Storing']);
    const nextTab = await openTab({ modelStore: openModelStore() });
    expect(nextTab.getStatus(SIGLIP)).toEqual({ state: 'ready', bytes: tab.getStatus(SIGLIP).bytes });
    expect(nextTab.pretrained.listReadyModels()).toEqual([SIGLIP]);
  });

  test.for([
    ...BAD_CONTENTS.map(([name, content, message]) => [name, (response) => response.end(content), message]),
    [
      'a lost connection',
      (response) => response.write('12345678', () => response.destroy()),
      /truncated: the connection/,
    ],
    ['a refusal', (response) => response.writeHead(403).end(), /HTTP 403. The network may block/],
    ['a reset', (response) => response.destroy(), /127.0.0.1:\d+ could not be reached/],
  ])('names %s, stores nothing, and succeeds on a retry', async ([, responder, message]) => {
    const hub = await startHub();
    const tab = await openTab({ hubUrl: hub.url });
    hub.respondOnce(responder);
    await expect(tab.downloadModel(DINO)).rejects.toThrow(message);
    expect(tab.getStatus()).toEqual({ state: 'missing', error: expect.stringMatching(message) });
    expect(await tab.modelStore.get(DINO)).toBeUndefined();
    await tab.downloadModel(DINO);
    expect(tab.getStatus().state).toBe('ready');
  });

  test('fails when the hub sends nothing until the timeout', async () => {
    const hub = await startHub();
    const tab = await openTab({ hubUrl: hub.url });
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    hub.respondOnce(() => vi.advanceTimersByTime(STALL_TIMEOUT_MS));
    await expect(tab.downloadModel(DINO)).rejects.toThrow(/sent nothing of model.safetensors for 60 seconds/);
  });

  test('cancelModel closes the connection, and leaves no error and nothing stored', async () => {
    const hub = await startHub();
    const tab = await openTab({ hubUrl: hub.url });
    const [suspended, downloading] = [hub.suspendOnce(), tab.downloadModel(DINO)];
    const { closed } = await suspended;
    tab.cancelModel(DINO);
    await expect(downloading).rejects.toThrow(/abort/i);
    await closed;
    expect([tab.getStatus(), await tab.modelStore.get(DINO)]).toEqual([{ state: 'missing' }, undefined]);
  });

  test('two tabs download once', async () => {
    const [hub, mutex] = [await startHub(), new Mutex()];
    const runExclusively = (_id, _options, work) =>
      mutex
        .acquire()
        .then(work)
        .finally(() => mutex.release());
    const options = { hubUrl: hub.url, modelStore: createMemoryModelStore(), runExclusively };
    const tabs = [await openTab(options), await openTab(options)];
    await Promise.all(tabs.map((tab) => tab.downloadModel(DINO)));
    expect([hub.requests.length, ...tabs.map((tab) => tab.getStatus().state)]).toEqual([1, 'ready', 'ready']);
  });
});

describe('importModels', () => {
  test('finds several models at any depth and under any name, beside files of the same size', async () => {
    const tab = await openTab();
    const files = [
      createFile('models/fine-tuned/model.safetensors', alterByte(WEIGHTS, -5)),
      createFile('models/hub/blobs/ae1e99', WEIGHTS),
      createFile('models/README.md', 'Models'),
      ...listModelFiles(SIGLIP),
    ];
    await tab.importModels(files, [DINO]);
    expect(tab.pretrained.listReadyModels()).toEqual([DINO, SIGLIP]);
  });

  test.for(BAD_CONTENTS)('names %s and stores nothing', async ([, content, message]) => {
    const tab = await openTab();
    await expect(tab.importModels([createFile('clone/model.safetensors', content)], [DINO])).rejects.toThrow(message);
    expect([tab.getStatus(SIGLIP), await tab.modelStore.get(DINO)]).toEqual([{ state: 'missing' }, undefined]);
  });

  test('names an absent file, unless the directory holds another requested model', async () => {
    const tab = await openTab();
    const weightsOnly = listModelFiles(SIGLIP).filter(({ name }) => name !== 'tokenizer.json');
    await expect(tab.importModels(weightsOnly, [SIGLIP])).rejects.toThrow(/does not hold tokenizer.json of google/);
    tab.cancelModel(SIGLIP);
    await tab.importModels(listModelFiles(DINO), [DINO, SIGLIP]);
    expect([tab.getStatus().state, tab.getStatus(SIGLIP)]).toEqual(['ready', { state: 'missing' }]);
  });

  test('continues while data is opened, and a run waits for it', async () => {
    const tab = await openTab();
    const { promise: unblocked, resolve: unblock } = Promise.withResolvers();
    const file = createFile('model.safetensors', WEIGHTS);
    file.slice = (...range) => ({ arrayBuffer: () => unblocked.then(() => WEIGHTS.buffer.slice(...range)) });
    const importing = tab.importModels([file]);
    await tab.openFiles(createImages(), REQUEST);
    const running = tab.run();
    await vi.waitUntil(() => tab.getProject().task.stages.at(-1)?.stage === 'Waiting for DINOv2 small');
    unblock();
    await Promise.all([importing, running]);
    expect((await readResults(tab)).pretrainedModels).toMatchObject([{ id: DINO }]);
  });
});

describe('storage', () => {
  test('with no quota left, a model runs from memory', async () => {
    const tab = await openTab({ modelStore: openModelStore() });
    fillQuota((storeName) => storeName === 'models');
    await tab.importModels(listModelFiles(DINO));
    expect(tab.getStatus()).toMatchObject({ state: 'ready', storageError: 'quota' });
    await tab.openFiles(createImages(), REQUEST);
    await tab.run();
    expect((await readResults(tab)).pretrainedModels).toMatchObject([{ id: DINO }]);
    expect(await tab.modelStore.get(DINO)).toBeUndefined();
  });

  test('removeModel deletes one model, and another tab follows', async () => {
    const listeners = [];
    const changes = {
      publish: () => listeners.forEach((listener) => listener()),
      subscribe: (listener) => listeners.push(listener),
    };
    const options = { modelStore: await createTinyModelStore(), changes };
    const [tab, otherTab] = [await openTab(options), await openTab(options)];
    await tab.removeModel(DINO);
    await vi.waitUntil(() => otherTab.getStatus().state === 'missing');
    expect([otherTab.pretrained.listReadyModels(), await tab.modelStore.get(DINO)]).toEqual([[SIGLIP], undefined]);
  });

  test('a model of another version is deleted', async () => {
    const modelStore = await createTinyModelStore([DINO]);
    await modelStore.put(DINO, { ...(await modelStore.get(DINO)), version: 'old' });
    expect([(await openTab({ modelStore })).getStatus(), await modelStore.get(DINO)]).toEqual([
      { state: 'missing' },
      undefined,
    ]);
  });
});

describe('a model that is needed', () => {
  async function trainModelFile() {
    const tab = await openTab({ modelStore: await createTinyModelStore([DINO]) });
    await tab.openFiles(createImages(), { ...REQUEST, recipeId: 'classify' });
    return (await tab.persistence.exportModels(await tab.run())).blob;
  }

  test('by a model file is asked for, and nothing is scored without it', async () => {
    const modelFile = await trainModelFile();
    const [script, tab] = [await openTab(), await openTab({ canPrompt: true })];
    for (const workspace of [script, tab]) await workspace.openFiles(createImages());
    const models = await tab.persistence.openFile(modelFile);
    await expect(script.applyModels(models)).rejects.toThrow(/DINOv2 small \(dinov2-small\) is needed/);

    const applying = tab.applyModels(models);
    await vi.waitUntil(() => tab.pretrained.store.getState().awaitedIds.flat().includes(DINO));
    expect([script.getProject().runs, tab.getProject().runs]).toEqual([[], []]);
    await tab.importModels(listModelFiles(DINO));
    expect(await applying).toHaveLength(1);
    expect(tab.pretrained.store.getState().awaitedIds).toEqual([]);
  });

  test('after a crash is loaded by Run, but not by a task that starts by itself', async () => {
    let hasCrashed = true;
    const crashGuard = { hasCrashed: async () => hasCrashed, forgetCrash: () => (hasCrashed = false) };
    const tab = await openTab({ modelStore: await createTinyModelStore([DINO]), crashGuard });
    await tab.openFiles(createImages(), REQUEST);
    await expect(tab.findNeighbours(tab.getProject().dataset)).rejects.toThrow(/was in use when a tab crashed/);
    expect([tab.getStatus().state, hasCrashed]).toEqual(['suspended', true]);
    await tab.run();
    expect([tab.getStatus().state, hasCrashed]).toEqual(['ready', false]);
  });
});
