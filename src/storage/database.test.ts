import { forceCloseDatabase } from 'fake-indexeddb';
import { deleteDB } from 'idb';
import { beforeEach, expect, test, vi } from 'vitest';
import { resetBrowserProfile } from '../testing/browser-profile.ts';
import { CURRENT_REVISION, DATASET_PREFIX } from './documents.ts';
import { createProjectStorage } from './project-storage.ts';

const documents = new Map([
  [CURRENT_REVISION, 'first'],
  [`${DATASET_PREFIX}first`, { id: 'data', name: 'Bags', images: [] }],
]);
const state = new Map([['state/note', 'later']]);

beforeEach(resetBrowserProfile);

/** Returns a storage that holds the project `bags`, and whose connection the browser has closed. */
async function createClosedStorage() {
  const open = vi.spyOn(indexedDB, 'open');
  const storage = createProjectStorage(() => undefined);
  await storage.writeProject('bags', { documents, packs: new Map() });
  const connection = open.mock.results[0].value.result;
  const closing = new Promise((resolve) => connection.addEventListener('close', resolve));
  forceCloseDatabase(connection);
  await closing;
  return storage;
}

test('saving continues after the browser closes the connection', async () => {
  const storage = await createClosedStorage();
  await storage.writeState('bags', state);
  expect((await storage.loadProject('bags')).documents).toEqual(new Map([...documents, ...state]));
});

test('after the site’s data is cleared, only a new project is saved', async () => {
  const storage = await createClosedStorage();
  await deleteDB('sightwords');
  const contents = { documents, packs: new Map() };
  await expect(storage.writeState('bags', state)).rejects.toThrow('cleared');
  await expect(storage.writeProject('bags', contents, [CURRENT_REVISION])).rejects.toThrow('cleared');
  await expect(storage.writePack('bags', 'data', { paths: ['a'], ends: [0], blob: new Blob() })).rejects.toThrow(
    'cleared',
  );
  await storage.writeProject('shoes', contents);
  expect((await storage.listProjects()).map(({ id }) => id)).toEqual(['shoes']);
});
