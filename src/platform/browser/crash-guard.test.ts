import { expect, test } from 'vitest';
import { createCrashGuard } from './crash-guard.ts';

const MODEL_ID = 'siglip-base';

/** As in `localStorage`, its entries are its own keys. */
function createStorage(entries = {}) {
  const methods = {
    getItem: (key) => storage[key] ?? null,
    setItem: (key, value) => (storage[key] = value),
    removeItem: (key) => delete storage[key],
  };
  const storage = Object.assign(Object.create(methods), entries);
  return storage;
}

const hasCrashed = (storage, id = MODEL_ID) => createCrashGuard(() => storage).hasCrashed(id);

test('a model is marked during a call, and only a marker that outlives its lock is a crash', async () => {
  const storage = createStorage();
  const guard = createCrashGuard(() => storage);
  const entriesDuringCall = await guard.trackCalls(async () => {
    await guard.markInUse(MODEL_ID);
    expect(await hasCrashed(storage)).toBe(false);
    return { ...storage };
  })('run');
  expect([Object.keys(entriesDuringCall).length, Object.keys(storage)]).toEqual([1, []]);

  const crashedStorage = createStorage(entriesDuringCall);
  await expect.poll(() => hasCrashed(crashedStorage)).toBe(true);
  expect(await hasCrashed(crashedStorage, 'dinov2-small')).toBe(false);
  createCrashGuard(() => crashedStorage).forgetCrash(MODEL_ID);
  await expect.poll(() => Object.keys(crashedStorage)).toEqual([]);
});

test('where site data is blocked, a model loads without a marker', async () => {
  const guard = createCrashGuard(() => {
    throw new DOMException('Blocked', 'SecurityError');
  });
  const readModel = () => guard.markInUse(MODEL_ID).then(() => guard.hasCrashed(MODEL_ID));
  expect(await guard.trackCalls(readModel)('run')).toBe(false);
});
