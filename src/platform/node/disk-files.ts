// Files on disk, as inputs that are opened only when they are read.
import { closeSync, constants, fstatSync, openAsBlob, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { basename, resolve, sep } from 'node:path';
import { getFileKind } from '../../dataset/file-kinds.ts';
import type { DiskFile } from '../../dataset/stored-files.ts';

export class NodeFile implements DiskFile {
  readonly path: string;
  readonly diskPath: string;

  constructor(path: string, diskPath = path) {
    this.path = path;
    this.diskPath = diskPath;
  }

  /** Synchronous, because the thread pool's round trips cost several times as much as reading a small file. */
  read(maxBytes = Infinity): ArrayBuffer {
    // Without the flag, opening a named pipe would block.
    const descriptor = openSync(this.diskPath, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      const stats = fstatSync(descriptor);
      if (!stats.isFile()) throw new Error(`${this.diskPath} is not a regular file`);
      const bytes = new Uint8Array(Math.min(stats.size, maxBytes));
      for (let offset = 0; offset < bytes.length;) {
        const byteCount = readSync(descriptor, bytes, offset, bytes.length - offset, offset);
        if (byteCount === 0) return bytes.buffer.slice(0, offset);
        offset += byteCount;
      }
      return bytes.buffer;
    } finally {
      closeSync(descriptor);
    }
  }

  openBlob(): Promise<Blob> {
    return openAsBlob(this.diskPath);
  }
}

/** Throws an error that names `path` if there is nothing there. */
export function statInput(path: string) {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  if (!stats) throw new Error(`${path} does not exist.`);
  return stats;
}

/** The same for every path to one file or directory. Undefined if there is none, or if it cannot be reached. */
export function getFileId(path: string): string | undefined {
  try {
    const { dev, ino } = statSync(path, { bigint: true });
    return `${dev}:${ino}`;
  } catch {
    return undefined;
  }
}

function isLinkToDirectory(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    // A broken link is listed as a file, and reported when it is read.
    return false;
  }
}

/** Follows symbolic links, except those that lead to one of `ancestorIds`. */
function* walkDirectory(path: string, diskPath: string, ancestorIds: readonly unknown[] = []): Generator<NodeFile> {
  const id = getFileId(diskPath);
  if (ancestorIds.includes(id)) return;
  for (const entry of readdirSync(diskPath, { withFileTypes: true })) {
    const [entryPath, entryDiskPath] = [`${path}/${entry.name}`, diskPath + sep + entry.name];
    const isDirectory = entry.isDirectory() || (entry.isSymbolicLink() && isLinkToDirectory(entryDiskPath));
    if (!isDirectory) yield new NodeFile(entryPath, entryDiskPath);
    else if (getFileKind(`${entry.name}/`) !== 'junk')
      yield* walkDirectory(entryPath, entryDiskPath, [...ancestorIds, id]);
  }
}

/** The files that dropping `inputPaths` on the page would give. */
export function listDiskFiles(inputPaths: readonly string[]): NodeFile[] {
  return inputPaths.flatMap((inputPath) => {
    const diskPath = resolve(inputPath);
    const name = basename(diskPath) || 'root';
    return statInput(inputPath).isDirectory() ? [...walkDirectory(name, diskPath)] : new NodeFile(name, diskPath);
  });
}
