import pMap from 'p-map';
import { getDirectory, getFileName } from '../dataset/paths.ts';
import type { ImageSource, SkippedFile } from '../dataset/record.ts';
import { splitIntoChunks } from '../math/arrays.ts';
import type { TaskOptions } from '../pipeline/run.ts';
import { writeCsv } from './csv.ts';
import { allocateFileNames, createNameAllocator, writeZip } from './zip.ts';

interface ClassifiedImage {
  readonly path: string;
  /** Any text, such as a label. */
  readonly directory: string;
}

const READ_BATCH_SIZE = 32;
const WRITE_CONCURRENCY = 8;

/** The original files, each in its directory. Any that can no longer be read are listed in `missing.csv`. */
export async function* readEntries(
  files: ImageSource,
  images: readonly ClassifiedImage[],
  { signal, onProgress }: TaskOptions,
) {
  const groups = Map.groupBy(images, ({ directory }) => directory);
  const directoryNames = allocateFileNames(groups.keys());
  const missing: SkippedFile[] = [];
  let done = 0;
  for (const [directory, members] of groups) {
    const allocateName = createNameAllocator();
    // Records that share an image and a class give one copy of it.
    for (const paths of splitIntoChunks([...new Set(members.map(({ path }) => path))], READ_BATCH_SIZE)) {
      signal?.throwIfAborted();
      for (const [index, bytes] of (await files.read(paths)).entries()) {
        if ('reason' in bytes) missing.push(bytes);
        else
          yield {
            path: `${directoryNames.get(directory)}/${allocateName(getFileName(paths[index]))}`,
            content: new Uint8Array(bytes),
          };
      }
      onProgress?.({ stage: 'Packing images', done: (done += paths.length), total: images.length });
    }
  }
  const rows = missing.map(({ path, reason }) => [path, reason]);
  if (rows.length > 0) yield { path: 'missing.csv', content: writeCsv([['path', 'reason'], ...rows]) };
}

export function zipImages(
  files: ImageSource,
  images: readonly ClassifiedImage[],
  options: TaskOptions = {},
): Promise<Blob> {
  return writeZip(readEntries(files, images, options));
}

/** Writes into a new directory of `parent`, so that nothing is overwritten, and returns its name. */
export async function writeImages(
  files: ImageSource,
  images: readonly ClassifiedImage[],
  { parent, name }: { parent: FileSystemDirectoryHandle; name: string },
  options: TaskOptions = {},
): Promise<string> {
  const allocateName = createNameAllocator();
  for await (const existingName of parent.keys()) allocateName(existingName);
  const root = await parent.getDirectoryHandle(allocateName(name), { create: true });
  async function writeEntry({ path, content }: { path: string; content: FileSystemWriteChunkType }) {
    const directoryName = getDirectory(path).slice(0, -1);
    const directory = directoryName ? await root.getDirectoryHandle(directoryName, { create: true }) : root;
    const stream = await (await directory.getFileHandle(getFileName(path), { create: true })).createWritable();
    await stream.write(content);
    await stream.close();
  }
  await pMap(readEntries(files, images, options), writeEntry, { concurrency: WRITE_CONCURRENCY });
  return root.name;
}
