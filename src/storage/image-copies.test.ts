import * as fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { ImageCopies } from './image-copies.ts';
import { NO_FILES, PACK_BYTES } from './pack.ts';

afterEach(() => void vi.useRealTimers());

function createSource(contents) {
  const reads = [];
  const read = async (paths) =>
    paths.map((path) => {
      reads.push(path);
      return contents.has(path) ? contents.get(path).slice().buffer : { path, reason: 'Gone' };
    });
  return { reads, read };
}

/** The workspace is never idle. */
const createCopies = (storedPacks, writePack) =>
  new ImageCopies({ storedPacks, writePack, waitUntilIdle: () => new Promise(() => undefined) });

function createStoredCopies() {
  const packs = [];
  return { packs, copies: createCopies([], async (pack) => (packs.push(pack), pack)) };
}

test('files read in any order are read from the directory once, and are then read from the packs alone', async () => {
  const directories = fc.array(fc.uint8Array({ maxLength: 40 }), { minLength: 1, maxLength: 20 });
  await fc.assert(
    fc.property(directories, fc.array(fc.uniqueArray(fc.nat(19))), async (files, batches) => {
      const contents = new Map(files.map((bytes, index) => [`${index}.jpg`, bytes]));
      const directory = createSource(contents);
      const { packs, copies } = createStoredCopies();
      const allPaths = [...contents.keys()];
      const expectFiles = async (source, paths) => {
        const read = await source.read(paths);
        expect(read.map((bytes) => new Uint8Array(bytes))).toEqual(paths.map((path) => contents.get(path)));
        structuredClone(read, { transfer: read });
      };
      for (const batch of batches)
        await expectFiles(
          copies.wrapSource(directory),
          batch.flatMap((index) => allPaths[index] ?? []),
        );
      await expectFiles(copies.wrapSource(directory), allPaths);
      await copies.flush();
      expect(directory.reads.sort()).toEqual(allPaths.toSorted());
      await expectFiles(createCopies(packs, async () => undefined).wrapSource(NO_FILES), allPaths);
    }),
  );
});

test('many small files share a pack', async () => {
  const contents = new Map(Array.from({ length: 100 }, (_, index) => [`${index}`, new Uint8Array(PACK_BYTES / 64)]));
  const { packs, copies } = createStoredCopies();
  await copies.wrapSource(createSource(contents)).read([...contents.keys()]);
  await copies.flush();
  expect(packs.map(({ paths }) => paths.length)).toEqual([64, 36]);
});

test('during a run, writing is deferred for 12 seconds only', async () => {
  vi.useFakeTimers();
  const { packs, copies } = createStoredCopies();
  await copies.wrapSource(createSource(new Map([['a', Uint8Array.of(7)]]))).read(['a']);
  await vi.advanceTimersByTimeAsync(11_000);
  expect(packs).toHaveLength(0);
  await vi.advanceTimersByTimeAsync(2000);
  expect(packs).toHaveLength(1);
});

test('reading waits for a slow disk instead of filling the memory', async () => {
  const megabytes = { read: 0, written: 0, maxBuffered: 0 };
  const copies = createCopies([], async (pack) => {
    await new Promise((resolve) => setTimeout(resolve));
    megabytes.written += 10;
    return { ...pack, blob: new Blob() };
  });
  const files = copies.wrapSource({ read: async () => [new ArrayBuffer(10e6)] });
  for (; megabytes.read < 300; megabytes.read += 10) {
    await copies.copy(files, [`${megabytes.read}`]);
    megabytes.maxBuffered = Math.max(megabytes.maxBuffered, megabytes.read - megabytes.written);
  }
  expect(megabytes.maxBuffered).toBeLessThan(200);
});

test('a large file is stored when it is copied, and not when a run reads it', async () => {
  const { packs, copies } = createStoredCopies();
  const files = copies.wrapSource(createSource(new Map([['photo', new Uint8Array(1e6)]])));
  await files.read(['photo']);
  await copies.flush();
  expect(packs).toEqual([]);
  await copies.copy(files, ['photo']);
  await copies.flush();
  expect(packs).toMatchObject([{ paths: ['photo'], ends: [1e6] }]);
});

test('a file that cannot be read keeps its reason and gets no copy', async () => {
  const { copies } = createStoredCopies();
  expect(await copies.wrapSource(createSource(new Map())).read(['a'])).toEqual([{ path: 'a', reason: 'Gone' }]);
  expect(copies.has('a')).toBe(false);
});

test('on a full disk copying stops and the directory is still read', async () => {
  const copies = createCopies([], async () => undefined);
  const files = copies.wrapSource(createSource(new Map([['a', Uint8Array.of(7)]])));
  await files.read(['a']);
  await copies.flush();
  expect(await files.read(['a'])).toEqual([Uint8Array.of(7).buffer]);
  expect([copies.isCopying, copies.has('a')]).toEqual([false, false]);
});

test('the directory is the fallback for a pack that was deleted', async () => {
  const blob = { slice: () => ({ arrayBuffer: () => Promise.reject(new DOMException('', 'NotFoundError')) }) };
  const copies = createCopies([{ paths: ['a'], ends: [1], blob }], async () => undefined);
  const [bytes] = await copies.wrapSource(createSource(new Map([['a', Uint8Array.of(7)]]))).read(['a']);
  expect(new Uint8Array(bytes)).toEqual(Uint8Array.of(7));
});

test('a source releases the files that are stored, and no others', async () => {
  const releasedPaths = [];
  const directory = {
    ...createSource(new Map([['a', Uint8Array.of(1)]])),
    release: (paths) => releasedPaths.push(...paths),
  };
  const [failing, { copies }] = [createCopies([], async () => undefined), createStoredCopies()];
  for (const [imageCopies, expected] of [
    [failing, []],
    [copies, ['a']],
  ]) {
    await imageCopies.wrapSource(directory).read(['a', 'gone']);
    await imageCopies.flush();
    expect(releasedPaths).toEqual(expected);
  }
});
