import { spawnSync } from 'node:child_process';
import { linkSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTemporaryDirectory } from '../testing/temporary-directory.ts';
import { validateOutputDirectory, validateOutputFiles, writeOutputDirectory, writeOutputFile } from './output.ts';

test('an output may not be an input under any name, another output, or in a missing directory', () => {
  const root = createTemporaryDirectory([{ path: 'sheet.csv', bytes: 'a' }]);
  const [input, symbolicLink, hardLink, fresh] = ['sheet.csv', 'b', 'c', 'd'].map((name) => join(root, name));
  symlinkSync(input, symbolicLink);
  linkSync(input, hardLink);
  for (const path of [input, symbolicLink, hardLink])
    expect(() => validateOutputFiles({ '--out': path }, [input])).toThrow('is one of the input files');
  expect(() => validateOutputFiles({ '--out': fresh, '--save-model': fresh }, [])).toThrow('both name');
  expect(() => validateOutputFiles({ '--out': join(fresh, 'e') }, [])).toThrow('cannot be written');
  expect(() => validateOutputFiles({ '--out': root }, [])).toThrow('is a directory');
  expect(() => validateOutputDirectory('--out', root)).toThrow('already exists');
  expect(() => validateOutputFiles({ '--out': fresh }, [input])).not.toThrow();
});

test('writeOutputFile replaces the target of a symbolic link', async () => {
  const root = createTemporaryDirectory([{ path: 'target', bytes: 'earlier' }]);
  symlinkSync('target', join(root, 'link'));
  await writeOutputFile(join(root, 'link'), new Blob(['later']));
  expect(readlinkSync(join(root, 'link'))).toBe('target');
  expect(readFileSync(join(root, 'target'), 'utf8')).toBe('later');
  expect(readdirSync(root)).toEqual(['link', 'target']);
});

test('an error during a write leaves nothing', async () => {
  const root = createTemporaryDirectory();
  async function* generateEntries() {
    yield { path: 'a/1.jpg', content: Uint8Array.of(1) };
    throw new Error('The disk is full');
  }
  await expect(writeOutputDirectory(join(root, 'sorted'), generateEntries())).rejects.toThrow(/not written.*full/);
  expect(readdirSync(root)).toEqual([]);
});

test('SIGINT during a write leaves nothing, and ends the process by that signal', () => {
  const root = createTemporaryDirectory();
  const script = `
    const { writeOutputDirectory } = await import(${JSON.stringify(new URL('./output.ts', import.meta.url).href)});
    await writeOutputDirectory('sorted', (async function* () {
      for (let index = 0; index < 10000; index++) {
        yield { path: 'a/' + index, content: new Uint8Array(1) };
        if (index === 3) process.kill(process.pid, 'SIGINT');
      }
    })());`;
  const { signal } = spawnSync(process.execPath, ['--input-type=module', '--eval', script], { cwd: root });
  expect(signal).toBe('SIGINT');
  expect(readdirSync(root)).toEqual([]);
});
