import * as fc from 'fast-check';
import { strFromU8, strToU8, unzipSync } from 'fflate';
import { expect, it } from 'vitest';
import { createImageSource } from '../dataset/stored-files.ts';
import { zipImages } from './class-directories.ts';

const unzipBlob = async (blob) => Object.entries(unzipSync(new Uint8Array(await blob.arrayBuffer())));

it('gives every image a unique, safe path in its class’s directory', async () => {
  const name = fc.oneof(
    fc.constantFrom('..', '', 'CON', 'a', 'A', 'a (2)', '../x', 'a/b', 'c:\\', 'é'.repeat(300)),
    fc.string(),
  );
  await fc.assert(
    fc.property(fc.array(fc.tuple(name, name)), async (given) => {
      const images = given.map(([directory, file], index) => ({ directory, path: `${index}/${file}.jpg` }));
      const files = createImageSource(new Map(images.map(({ path }, index) => [path, strToU8(String(index))])));
      const entries = await unzipBlob(await zipImages(files, images));
      expect(new Set(entries.map(([path]) => path.toLowerCase())).size).toBe(images.length);
      for (const [path] of entries)
        expect(path).toMatch(/^(?!\.\.?\/|con\/)[^\\/:*?"<>|]{1,90}\/[^\\/:*?"<>|]{1,90}$/i);
      const pairs = entries.map(([path, bytes]) => [path.split('/')[0], images[Number(strFromU8(bytes))].directory]);
      const countDistinct = (pick) => new Set(pairs.map(pick)).size;
      expect([countDistinct(([directory]) => directory), countDistinct(([, label]) => label)]).toEqual([
        countDistinct(String),
        countDistinct(String),
      ]);
    }),
    { numRuns: 25 },
  );
});

it('lists an image that can no longer be read', async () => {
  const [[path, bytes]] = await unzipBlob(
    await zipImages(createImageSource(new Map()), [{ path: 'gone.jpg', directory: 'a' }]),
  );
  expect([path, strFromU8(bytes)]).toEqual(['missing.csv', expect.stringContaining('gone.jpg')]);
});
