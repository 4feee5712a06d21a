import * as fc from 'fast-check';
import { gzipSync, strToU8, zipSync } from 'fflate';
import { packTar } from 'modern-tar';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { importTestFiles } from '../../testing/import-files.ts';
import { encodeText } from '../decode-text.ts';
import { getPackedBlob } from '../packed-files.ts';
import { unpackArchive } from './unpack.ts';

const toBytes = (content) => (typeof content === 'string' ? strToU8(content) : content);
const PACKERS = {
  zip: async (files) => zipSync(Object.fromEntries(files.map(([path, content]) => [path, toBytes(content)]))),
  'tar.gz': async (files) =>
    gzipSync(
      await packTar(
        files.map(([name, content]) => ({ header: { name, size: toBytes(content).length }, body: toBytes(content) })),
      ),
    ),
};

describe.each(Object.entries(PACKERS))('a .%s', (extension, pack) => {
  const name = `data.${extension}`;

  it('returns every file', async () => {
    const path = fc.stringMatching(/^top\/([a-zé猫]{1,40}\/){0,3}[a-z]{1,9}\.jpg$/u);
    const files = fc.uniqueArray(fc.tuple(path, fc.uint8Array({ maxLength: 1500, size: 'max' })), {
      selector: ([path]) => path,
    });
    await fc.assert(
      fc.property(files, async (given) => {
        const { files } = await unpackArchive(name, new Blob([await pack(given)]));
        const read = [...files].map(async ([path, file]) => [
          path,
          new Uint8Array(await getPackedBlob(file).arrayBuffer()),
        ]);
        expect(await Promise.all(read)).toEqual(given);
      }),
      { numRuns: 15 },
    );
  });

  it('is read like the directory that it holds', async () => {
    const archive = await pack([
      ['./pets/cat/1.jpg', 'x'],
      ['./pets/cat/1.txt', 'purr'],
      ['./pets/dog/1.jpg', 'x'],
      ['__MACOSX/._pets', 'x'],
    ]);
    expect(await importTestFiles([[name, archive]])).toMatchObject({
      name: 'pets',
      records: [
        { images: ['cat/1.jpg'], label: 'cat', text: 'purr' },
        { images: ['dog/1.jpg'], label: 'dog' },
      ],
    });
  });

  it('keeps every path inside its directory', async () => {
    const archive = await pack([
      ['../../a.jpg', 'x'],
      ['/etc/b.jpg', 'x'],
      ['C:\\x\\..\\c.jpg', 'x'],
    ]);
    expect([...(await unpackArchive(name, new Blob([archive]))).files.keys()]).toEqual([
      'data/a.jpg',
      'data/etc/b.jpg',
      'data/x/c.jpg',
    ]);
  });

  it('opens three deep and no deeper', async () => {
    let archive = await pack([['4.jpg', 'x']]);
    for (const depth of [3, 2, 1])
      archive = await pack([
        [`${depth}.jpg`, 'x'],
        [name, archive],
      ]);
    const { images, skipped } = await importTestFiles([[name, archive]]);
    expect(images).toEqual(['1.jpg', 'data/2.jpg', 'data/data/3.jpg']);
    expect(skipped[0].reason).toContain('nested 3 deep');
  });

  it('is rejected entirely, by name, when truncated', async () => {
    const archive = await pack([
      ['a.jpg', 'x'],
      ['b.jpg', crypto.getRandomValues(new Uint8Array(5000))],
    ]);
    await expect(importTestFiles([[name, archive.subarray(0, 3000)]])).rejects.toThrow(
      `${name}: The archive is damaged`,
    );
  });

  it('is not read twice where it lies beside its own files', async () => {
    const { images } = await importTestFiles(['root/a.jpg', [`root/${name}`, await pack([['root/a.jpg', 'x']])]]);
    expect(images).toEqual(['a.jpg']);
  });
});

it('follows a hard link to a file in the archive, and no symbolic link', async () => {
  const createLink = (name, type) => ({ header: { name, type, size: 0, linkname: 'a.jpg' } });
  const tar = await packTar([
    { header: { name: 'a.jpg', size: 1 }, body: 'x' },
    createLink('b.jpg', 'link'),
    createLink('c.jpg', 'symlink'),
  ]);
  expect((await importTestFiles([['t.tar.gz', gzipSync(tar)]])).images).toEqual(['a.jpg', 'b.jpg']);
});

it('notices a changed byte in a small or a large file of a ZIP', async () => {
  for (const size of [100, 600_000]) {
    const archive = zipSync({ 'a.jpg': new Uint8Array(size) }, { level: 0 });
    expect((await importTestFiles([['t.zip', archive]])).images).toEqual(['a.jpg']);
    archive[60] ^= 1;
    await expect(importTestFiles([['t.zip', archive]])).rejects.toThrow('damaged');
  }
});

it('rejects a bomb by its central directory, and an entry that is larger than it declares', async () => {
  const importWithDeclaredSize = (size) => {
    const archive = Buffer.from(zipSync({ 'a.jpg': new Uint8Array(100_000) }));
    archive.writeUInt32LE(size, 22);
    archive.writeUInt32LE(size, archive.indexOf('PK\x01\x02') + 24);
    return importTestFiles([['bomb.zip', archive]]);
  };
  await expect(importWithDeclaredSize(900_000_000)).rejects.toThrow('100 times its size');
  await expect(importWithDeclaredSize(10)).rejects.toThrow('damaged');
});

describe('a .tar.gz that the native decoder rejects', async () => {
  const content = Uint8Array.from({ length: 300_000 }, (_, index) => (index * index) % 251);
  const tar = await packTar([{ header: { name: 'top/a.jpg', size: content.length }, body: content }]);
  const compress = (bytes) => gzipSync(bytes, { level: 0 });

  it.each([
    ['padded', [compress(tar), new Uint8Array(9000)]],
    ['padded by two bytes', [compress(tar), new Uint8Array(2)]],
    [
      'of several members',
      [compress(tar.subarray(0, 200_000)), compress(tar.subarray(200_000)), compress(new Uint8Array())],
    ],
  ])('is read when %s, unless a byte has changed', async (_, parts) => {
    const { files } = await unpackArchive('t.tar.gz', new Blob(parts));
    expect(Buffer.from(await getPackedBlob(files.get('top/a.jpg')).arrayBuffer()).equals(content)).toBe(true);
    parts[0][5000] ^= 1;
    expect((await unpackArchive('t.tar.gz', new Blob(parts))).skipped[0].reason).toContain('damaged');
  });
});

async function packLegacyZip(paths, encoding, otherFiles = []) {
  const names = paths.map((path) => encodeText(path, encoding));
  const placeholders = names.map((name, index) => String(index).repeat(name.length));
  const archive = Buffer.from(await PACKERS.zip([...placeholders.map((name) => [name, 'x']), ...otherFiles]));
  for (const [index, placeholder] of placeholders.entries())
    while (archive.includes(placeholder)) archive.set(names[index], archive.indexOf(placeholder));
  return archive;
}

it('reads a short ZIP name as the table beside it spells it', async () => {
  const archive = await packLegacyZip(['鞄1.jpg'], 'shift_jis', [['t.csv', 'image,label\n鞄1.jpg,tote']]);
  expect((await importTestFiles([['t.zip', archive]])).records).toMatchObject([{ images: ['鞄1.jpg'], label: 'tote' }]);
});

it.each([
  ['utf-8', ['größe', '猫']],
  ['cp850', ['calções', 'grøn']],
  ['cp866', ['сумки', 'обувь']],
  ['shift_jis', ['ソファ', '机']],
])('reads ZIP names in %s that have no UTF-8 flag', async (encoding, directories) => {
  const paths = directories.map((directory) => `top/${directory}/1.jpg`);
  const archive = await packLegacyZip(paths, encoding);
  expect(new Set((await unpackArchive('t.zip', new Blob([archive]))).files.keys())).toEqual(new Set(paths));
});

it('blames the browser when it cannot hold the unpacked files', async () => {
  const archive = new Blob([await PACKERS.zip([['a.jpg', 'x']])]);
  const { slice } = Blob.prototype;
  const unreadable = { arrayBuffer: () => Promise.reject(new DOMException('', 'NotReadableError')) };
  const spy = vi.spyOn(Blob.prototype, 'slice').mockImplementation(function (...range) {
    return this === archive ? slice.apply(this, range) : unreadable;
  });
  onTestFinished(() => spy.mockRestore());
  await expect(unpackArchive('t.zip', archive)).rejects.toThrow(/no room for the files of t.zip.*private window/);
});
