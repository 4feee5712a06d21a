import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createImageSource } from '../../dataset/stored-files.ts';
import { createTemporaryDirectory } from '../../testing/temporary-directory.ts';
import { listDiskFiles, NodeFile } from './disk-files.ts';

test('listDiskFiles follows symbolic links without looping, and skips metadata directories', () => {
  const root = createTemporaryDirectory(
    ['photos/a.jpg', 'photos/.git/config', 'other/b.jpg', 'sheet.csv'].map((path) => ({ path, bytes: path })),
  );
  symlinkSync(join(root, 'other'), join(root, 'photos/linked'));
  symlinkSync(join(root, 'photos'), join(root, 'other/loop'));
  const paths = listDiskFiles([join(root, 'photos/'), join(root, 'sheet.csv')]).map(({ path }) => path);
  expect(paths.sort()).toEqual(['photos/a.jpg', 'photos/linked/b.jpg', 'sheet.csv']);
  expect(() => listDiskFiles([join(root, 'absent')])).toThrow(/absent does not exist/);
});

test('a file that cannot be read has the cause as its reason', async () => {
  const root = createTemporaryDirectory([{ path: 'a.jpg', bytes: 'abc' }]);
  const paths = ['a.jpg', 'absent.jpg', '.'];
  const source = createImageSource(new Map(paths.map((path) => [path, new NodeFile(path, join(root, path))])));
  const [bytes, absent, directory] = await source.read(paths);
  expect(Buffer.from(bytes).toString()).toBe('abc');
  expect(absent.reason).toContain('ENOENT');
  expect(directory.reason).toContain('not a regular file');
});
