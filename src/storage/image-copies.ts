// The stored copies of one dataset's images. A small file costs more to read than to store, so its bytes are buffered
// on their way to a run or a gallery. A large one is left to `copy`, because storing it would slow the run by half.
import type { FileBytes, ImageSource } from '../dataset/record.ts';
import { createPacks, type Pack, PackIndex, readRemainingFiles } from './pack.ts';

const MAX_SMALL_FILE_BYTES = 500e3;
/** Writing slows a run, so it is deferred until the run ends, or until one of these two limits is reached. */
const MAX_WRITE_DELAY_MS = 12_000;
const MAX_BUFFERED_BYTES = 100e6;
/** Once a run has exceeded those limits, deferring gains nothing, so less is buffered. */
const LONG_RUN_BUFFERED_BYTES = 16e6;
/** When the buffer exceeds its limit by this much, reads wait for the disk. */
const BACKPRESSURE_BYTES = 50e6;
/** Lets a gallery's images share a pack. */
const MIN_WRITE_DELAY_MS = 300;

/**
 * The garbage collector cannot see the size of an unused blob and its files' readers, and would let 600 MB accumulate.
 * A buffer that lives as long as the blob reports that size. It is never written to, so it takes no memory itself.
 */
const ballast = new WeakMap<Blob, ArrayBuffer>();
const BALLAST_FACTOR = 4;

interface ImageCopiesOptions {
  readonly storedPacks?: readonly Pack[];
  /** Resolves to the stored pack, or to `undefined` if it could not be stored. */
  readonly writePack: (pack: Pack) => Promise<Pack | undefined>;
  readonly waitUntilIdle: () => Promise<void>;
}

export class ImageCopies {
  readonly #options: ImageCopiesOptions;
  readonly #buffered = new Map<string, ArrayBuffer>();
  readonly #releasableSources = new Set<ImageSource>();
  #bufferedBytes = 0;
  #maxBufferedBytes = MAX_BUFFERED_BYTES;
  #writing?: Promise<void>;
  #endDelay?: (nextMaxBufferedBytes: number) => void;
  readonly stored: PackIndex;
  /** The paths that have no copy and could not be read at the last attempt. */
  readonly missingPaths = new Set<string>();
  /** By path, readers of the files that the user has supplied again. They take precedence over any source. */
  readonly suppliedReaders = new Map<string, () => Promise<FileBytes>>();
  /** Cleared when a pack cannot be stored. Files are then read from their source each time. */
  isCopying = true;

  constructor(options: ImageCopiesOptions) {
    this.#options = options;
    this.stored = new PackIndex(options.storedPacks);
  }

  /** Whether `path` is stored or buffered. */
  has(path: string): boolean {
    return this.stored.has(path) || this.#buffered.has(path);
  }

  /** Returns the same files as `source`, which is read only for those without a copy. */
  wrapSource(source: ImageSource): ImageSource {
    if (source.release) this.#releasableSources.add(source);
    const readAndCopy = async (paths: readonly string[]) => {
      if (this.#bufferedBytes > this.#maxBufferedBytes + BACKPRESSURE_BYTES) await this.flush();
      const supplied = await Promise.all(paths.map(async (path) => this.suppliedReaders.get(path)?.()));
      const files = await readRemainingFiles(paths, supplied, source);
      for (const [index, file] of files.entries()) {
        if (!(file instanceof ArrayBuffer)) {
          this.missingPaths.add(paths[index]);
          continue;
        }
        this.missingPaths.delete(paths[index]);
        // A copy, because the reader owns `file` and may transfer it to a worker.
        if (file.byteLength <= MAX_SMALL_FILE_BYTES && this.#needsCopy(paths[index]))
          this.#bufferFile(paths[index], file.slice(0));
      }
      return files;
    };
    return {
      read: (paths) =>
        readRemainingFiles(
          paths,
          paths.map((path) => this.#buffered.get(path)?.slice(0)),
          { read: (unbufferedPaths) => this.stored.read(unbufferedPaths, { read: readAndCopy }) },
        ),
    };
  }

  /** Buffers `paths` for writing, whatever their size. `source` is from `wrapSource`. */
  async copy(source: ImageSource, paths: readonly string[]): Promise<void> {
    for (const [index, file] of (await source.read(paths)).entries())
      if (file instanceof ArrayBuffer && this.#needsCopy(paths[index])) this.#bufferFile(paths[index], file);
  }

  /** Writes the files that are buffered now. Those that are read later are deferred as usual. */
  startWriting(): void {
    this.#endDelay?.(this.#maxBufferedBytes);
  }

  /** Writes without delay until the buffer is empty. */
  async flush(): Promise<void> {
    while (this.#writing) {
      this.startWriting();
      await this.#writing;
    }
  }

  #needsCopy(path: string): boolean {
    return this.isCopying && !this.has(path);
  }

  #bufferFile(path: string, bytes: ArrayBuffer): void {
    this.#buffered.set(path, bytes);
    this.#bufferedBytes += bytes.byteLength;
    this.#writing ??= this.#writeBuffer();
    if (this.#bufferedBytes > this.#maxBufferedBytes) this.#endDelay?.(LONG_RUN_BUFFERED_BYTES);
  }

  async #writeBuffer(): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<number>();
    this.#endDelay = resolve;
    const timers = [
      setTimeout(() => resolve(LONG_RUN_BUFFERED_BYTES), MAX_WRITE_DELAY_MS),
      setTimeout(() => void this.#options.waitUntilIdle().then(() => resolve(MAX_BUFFERED_BYTES)), MIN_WRITE_DELAY_MS),
    ];
    this.#maxBufferedBytes = await promise;
    for (const timer of timers) clearTimeout(timer);

    for await (const pack of createPacks([...this.#buffered])) {
      ballast.set(pack.blob, new ArrayBuffer(BALLAST_FACTOR * pack.blob.size));
      const storedPack = await this.#options.writePack(pack);
      if (!storedPack) {
        this.isCopying = false;
        this.#buffered.clear();
        this.#bufferedBytes = 0;
        break;
      }
      this.stored.add(storedPack);
      for (const source of this.#releasableSources) source.release?.(pack.paths);
      for (const path of pack.paths) this.#buffered.delete(path);
      this.#bufferedBytes -= pack.blob.size;
    }
    this.#writing = this.#buffered.size > 0 ? this.#writeBuffer() : undefined;
  }
}
