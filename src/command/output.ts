// Outputs are checked before the work starts, and appear whole or not at all.
import * as fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setImmediate } from 'node:timers/promises';
import { OptionError } from '../library/option-error.ts';
import { getFileId } from '../platform/node/disk-files.ts';
import { createPendingFile } from '../platform/node/pending-file.ts';
import { getErrorMessage } from '../workspace/tasks.ts';

const CHUNK_BYTES = 2 ** 24;

const statOutput = (path: string) => fs.statSync(path, { throwIfNoEntry: false });
/** A device or a pipe, such as /dev/null, which must be written to and never replaced. */
const isSpecialFile = (stats?: fs.Stats) => stats !== undefined && !stats.isFile() && !stats.isDirectory();
/** Writing through a symbolic link keeps the link. */
const resolveOutput = (path: string) => (fs.existsSync(path) ? fs.realpathSync(path) : resolve(path));

function validateParent(option: string, path: string): void {
  try {
    fs.accessSync(`${dirname(resolveOutput(path))}/.`, fs.constants.W_OK);
  } catch (cause) {
    throw new OptionError(`${option} ${path} cannot be written (${getErrorMessage(cause)}).`, { cause });
  }
}

/** `outputs` are paths by option name. None may be an input, under any name, or another output. */
export function validateOutputFiles(outputs: Record<string, string | undefined>, inputPaths: readonly string[]): void {
  const optionsByPath = new Map<string, string>();
  for (const [option, path] of Object.entries(outputs)) {
    if (path === undefined || isSpecialFile(statOutput(path))) continue;
    if (statOutput(resolve(path))?.isDirectory()) throw new OptionError(`${option} ${path} is a directory.`);
    validateParent(option, path);
    const id = getFileId(path);
    if (id !== undefined && inputPaths.some((inputPath) => getFileId(inputPath) === id))
      throw new OptionError(`${option} ${path} is one of the input files, which are never overwritten.`);
    const otherOption = optionsByPath.get(resolveOutput(path));
    if (otherOption) throw new OptionError(`${otherOption} and ${option} both name ${path}.`);
    optionsByPath.set(resolveOutput(path), option);
  }
}

export function validateOutputDirectory(option: string, path: string): void {
  const stats = statOutput(resolve(path));
  if (stats && !(stats.isDirectory() && fs.readdirSync(resolve(path)).length === 0))
    throw new OptionError(`${option} ${path} already exists. Name a new or empty directory.`);
  validateParent(option, path);
}

/** Has `write` create a file or directory beside `path`, then renames it. An error or a signal removes it. */
async function writeAtomically(path: string, write: (temporaryPath: string) => Promise<void>): Promise<void> {
  const file = createPendingFile(resolveOutput(path));
  try {
    await write(file.path);
    file.commit();
  } catch (cause) {
    throw new Error(`${path} was not written (${getErrorMessage(cause)}).`, { cause });
  } finally {
    file.dispose();
  }
}

/** A blob's own stream yields each of the small parts that it was built from. */
export async function* readChunks(blob: Blob): AsyncGenerator<Uint8Array> {
  for (let offset = 0; offset < blob.size; offset += CHUNK_BYTES)
    yield blob.slice(offset, offset + CHUNK_BYTES).bytes();
}

export function writeOutputFile(path: string, blob: Blob): Promise<void> {
  // Opened synchronously, so that a signal's clean-up cannot precede the file's creation.
  const write = (target: string) =>
    pipeline(readChunks(blob), fs.createWriteStream(target, { fd: fs.openSync(target, 'w') }));
  return isSpecialFile(statOutput(path)) ? write(path) : writeAtomically(path, write);
}

/** The paths of `entries` are relative, and already safe as file names. */
export function writeOutputDirectory(
  path: string,
  entries: AsyncIterable<{ path: string; content: Uint8Array | Blob }>,
): Promise<void> {
  return writeAtomically(path, async (directory) => {
    fs.mkdirSync(directory);
    for await (const { path: entryPath, content } of entries) {
      const bytes = content instanceof Blob ? new Uint8Array(await content.arrayBuffer()) : content;
      fs.mkdirSync(join(directory, dirname(entryPath)), { recursive: true });
      fs.writeFileSync(join(directory, entryPath), bytes, { flag: 'wx' });
      // Reads and writes are synchronous, and a signal is handled only in the event loop.
      await setImmediate();
    }
  });
}

/** Resolves once `content` has been flushed, which keeps a slow reader from filling the memory. */
export function writeStandardOutput(content: string | Uint8Array): Promise<void> {
  return new Promise((resolveWrite) => process.stdout.write(content, () => resolveWrite()));
}
