// A file or directory that appears whole or not at all, even if the process is interrupted.
import { chmodSync, renameSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { createRandomId } from '../../dataset/random-id.ts';

const TERMINATION_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** Leaves room in the longest name that a file system allows. */
const MAX_PREFIX_LENGTH = 40;

/** The caller creates `path`, calls `commit` to rename it to `finalPath`, and calls `dispose` in any case. */
export function createPendingFile(finalPath: string) {
  const path = join(dirname(finalPath), `.${basename(finalPath).slice(0, MAX_PREFIX_LENGTH)}.${createRandomId()}.tmp`);

  function dispose(): void {
    process.off('exit', dispose);
    for (const signal of TERMINATION_SIGNALS) process.off(signal, onSignal);
    rmSync(path, { recursive: true, force: true });
  }

  function onSignal(signal: NodeJS.Signals): void {
    // With a handler of its own, the program decides whether it exits.
    if (process.listenerCount(signal) > 1) return;
    dispose();
    process.kill(process.pid, signal);
  }

  function commit(): void {
    const replaced = statSync(finalPath, { throwIfNoEntry: false });
    if (replaced) chmodSync(path, replaced.mode);
    // Windows cannot rename over a directory, even an empty one.
    if (replaced?.isDirectory() && process.platform === 'win32') rmdirSync(finalPath);
    renameSync(path, finalPath);
  }

  process.on('exit', dispose);
  for (const signal of TERMINATION_SIGNALS) process.on(signal, onSignal);
  return { path, commit, dispose };
}
