import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** Returns the path of a new directory with `files`, which is removed after the current test. */
export function createTemporaryDirectory(files: readonly { path: string; bytes: Uint8Array | string }[] = []): string {
  const directory = mkdtempSync(join(tmpdir(), 'sightwords-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  for (const { path, bytes } of files) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), bytes);
  }
  return directory;
}
