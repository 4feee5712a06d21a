import { execFileSync } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { expect, test } from '@playwright/test';
import { writeZip } from '../../src/formats/zip.ts';

test('a ZIP of more than 65,535 entries is whole for unzip', async () => {
  const paths = Array.from({ length: 65_540 }, (_, index) => `${index}.txt`);
  const file = test.info().outputPath('large.zip');
  await writeFile(file, await (await writeZip(paths.map((path) => ({ path, content: path })))).bytes());
  expect(execFileSync('unzip', ['-tq', file], { encoding: 'utf8' })).toContain('No errors detected');
  expect(execFileSync('unzip', ['-Z1', file], { encoding: 'utf8' })).toBe(`${paths.join('\n')}\n`);
});
