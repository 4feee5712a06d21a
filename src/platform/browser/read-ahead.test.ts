import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { range } from '../../math/arrays.ts';
import { createReadAhead } from './read-ahead.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function startReadAhead(count, size) {
  const reads = [];
  const read = async (paths) => paths.map((path) => (reads.push(path), new Uint8Array(size).fill(Number(path)).buffer));
  const controller = new AbortController();
  return { reads, controller, readImages: createReadAhead(read, range(count).map(String), controller.signal) };
}

test('returns the requested files, in any order, and reads each once', async () => {
  const { readImages, reads } = startReadAhead(200, 3);
  const readFirstBytes = async (paths) => (await readImages(paths)).map((file) => new Uint8Array(file)[0]);
  expect(await readFirstBytes(['150', '2', '77'])).toEqual([150, 2, 77]);
  await vi.advanceTimersByTimeAsync(1000);
  expect(await readFirstBytes(['199', '0'])).toEqual([199, 0]);
  expect(reads.toSorted()).toEqual(range(200).map(String).sort());
});

test('buffers a bounded amount, refills as it is consumed, and stops on abort', async () => {
  const { readImages, reads, controller } = startReadAhead(100, 2e6);
  await vi.advanceTimersByTimeAsync(1000);
  expect(reads).toHaveLength(13);
  await readImages(['0', '1']);
  await vi.advanceTimersByTimeAsync(1000);
  expect(reads).toHaveLength(15);
  controller.abort();
  await readImages(['2', '3']);
  await vi.advanceTimersByTimeAsync(1000);
  expect(reads).toHaveLength(15);
});
