import { openDB } from 'idb';
import { beforeEach, expect, test, vi } from 'vitest';
import { resetBrowserProfile } from '../testing/browser-profile.ts';
import { openCacheStore } from './cache-store.ts';

const MAX_BYTES = 10_000;
const createBlock = (fill) => new Uint8Array(1000).fill(fill);

beforeEach(resetBrowserProfile);

test('an entry is read in a later visit, by its own project only', async () => {
  const value = { rows: [Float32Array.of(1, NaN)], names: new Map([['a', 1]]) };
  await openCacheStore(MAX_BYTES).put('bags', 'hsv', value);
  const later = openCacheStore(MAX_BYTES);
  expect(await later.get('bags', 'hsv')).toEqual(value);
  expect(await later.get('shoes', 'hsv')).toBeUndefined();
});

test('the least recently used entries are evicted at the limit', async () => {
  let now = 0;
  vi.spyOn(Date, 'now').mockImplementation(() => now++);
  const store = openCacheStore(MAX_BYTES);
  for (let index = 0; index < 25; index++) {
    await store.put('bags', `${index}`, createBlock(index));
    expect(await store.get('bags', '0')).toEqual(createBlock(0));
    expect(await (await openDB('sightwords')).count('cache')).toBeLessThanOrEqual(10);
  }
  expect(await store.get('bags', '1')).toBeUndefined();
  expect(await store.get('bags', '24')).toEqual(createBlock(24));
});

test('an entry that would evict most others is not stored', async () => {
  const store = openCacheStore(MAX_BYTES);
  await store.put('bags', 'small', createBlock(1));
  await store.put('bags', 'huge', new Uint8Array(MAX_BYTES));
  expect(await store.get('bags', 'huge')).toBeUndefined();
  expect(await store.get('bags', 'small')).toEqual(createBlock(1));
});

test('a failing database is a miss, not an error', async () => {
  const store = openCacheStore(MAX_BYTES);
  await store.put('bags', 'hsv', createBlock(1));
  vi.spyOn(IDBDatabase.prototype, 'transaction').mockImplementation(() => {
    throw new DOMException('Closed', 'InvalidStateError');
  });
  await expect(store.put('bags', 'sift', createBlock(2))).resolves.toBeUndefined();
  await expect(store.get('bags', 'hsv')).resolves.toBeUndefined();
  await expect(store.getAll('bags', 'h')).resolves.toEqual([]);
});

test('getAll returns the entries of one project whose keys have the prefix', async () => {
  const store = openCacheStore(MAX_BYTES);
  for (const key of ['hs', 'hsv/1', 'hsv/2', 'sift/1']) await store.put('bags', key, key);
  await store.put('shoes', 'hsv/3', 'other');
  expect(await store.getAll('bags', 'hsv/')).toEqual(['hsv/1', 'hsv/2']);
});
