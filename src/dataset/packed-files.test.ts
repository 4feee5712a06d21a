import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readPackedFiles } from './packed-files.ts';

const contents = [1, 2].map((seed) => Uint8Array.from({ length: 1_000_000 }, (_, index) => (index * seed) % 251));
const packs = contents.map((bytes) => new Blob([bytes]));

test('returns each file’s bytes in the requested order, wherever its range is', async () => {
  const rangeLists = fc.array(fc.tuple(fc.nat(1), fc.nat(999_000), fc.nat(40)));
  await fc.assert(
    fc.property(rangeLists, async (ranges) => {
      const results = await readPackedFiles(
        ranges.map(([pack, start, size]) => ({ pack: packs[pack], start, end: start + size })),
      );
      expect(results.map((bytes) => new Uint8Array(bytes))).toEqual(
        ranges.map(([pack, start, size]) => contents[pack].slice(start, start + size)),
      );
    }),
  );
});

test('an unreadable pack affects only its own files', async () => {
  const unreadablePack = { slice: () => ({ arrayBuffer: () => Promise.reject(new Error('Gone')) }) };
  const results = await readPackedFiles([unreadablePack, packs[0]].map((pack) => ({ pack, start: 0, end: 3 })));
  expect(results.map((bytes) => bytes?.byteLength)).toEqual([undefined, 3]);
});
