// While the engine is busy on one core, as in k-means, the other cores are free to read the files that it needs next.
import { delay } from 'es-toolkit';
import type { FileBytes, ImageSource } from '../../dataset/record.ts';
import { sum } from '../../math/arrays.ts';

const IDLE_MS = 25;
const MAX_BUFFERED_BYTES = 24e6;
const BATCH_BYTES = 1e6;
const MAX_BATCH_SIZE = 96;

const countBytes = (files: readonly FileBytes[]) =>
  sum(files.map((file) => (file instanceof ArrayBuffer ? file.byteLength : 0)));

/** Wraps `read`, and reads `paths` in order whenever the caller is idle, until `signal` aborts. */
export function createReadAhead(
  read: ImageSource['read'],
  paths: readonly string[],
  signal: AbortSignal,
): ImageSource['read'] {
  const buffered = new Map<string, Promise<FileBytes>>();
  const startedPaths = new Set<string>();
  let bufferedBytes = 0;
  let lastRequestTime = -Infinity;

  /** Returns the batch's size in bytes. */
  async function startBatch(batch: readonly string[]): Promise<number> {
    const reading = read(batch);
    for (const [index, path] of batch.entries()) {
      startedPaths.add(path);
      const file = reading.then((files) => files[index]);
      buffered.set(path, file);
      // The error reaches whoever requests the file.
      file.catch(() => {});
    }
    const byteCount = countBytes(await reading);
    bufferedBytes += byteCount;
    return byteCount;
  }

  async function fillBuffer(): Promise<void> {
    for (let nextIndex = 0, batchSize = 4; nextIndex < paths.length && !signal.aborted;) {
      if (bufferedBytes > MAX_BUFFERED_BYTES || performance.now() - lastRequestTime < IDLE_MS) {
        await delay(IDLE_MS);
        continue;
      }
      const batch = paths.slice(nextIndex, (nextIndex += batchSize)).filter((path) => !startedPaths.has(path));
      if (batch.length === 0) continue;
      const byteCount = await startBatch(batch);
      batchSize = Math.min(Math.ceil((BATCH_BYTES * batch.length) / (byteCount + 1)), MAX_BATCH_SIZE);
    }
  }
  fillBuffer().catch(() => {});

  return async (requestedPaths) => {
    lastRequestTime = performance.now();
    startBatch(requestedPaths.filter((path) => !buffered.has(path))).catch(() => {});
    const reading = requestedPaths.flatMap((path) => buffered.get(path) ?? []);
    for (const path of requestedPaths) buffered.delete(path);
    const files = await Promise.all(reading);
    bufferedBytes -= countBytes(files);
    return files;
  };
}
