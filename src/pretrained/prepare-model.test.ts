import { expect, test, vi } from 'vitest';
import { getTinyModelFiles, readTinyModel } from '../testing/tiny-model.ts';
import { prepareModel } from './prepare-model.ts';

const FILE = getTinyModelFiles('dinov2-small')['model.safetensors'];

async function* streamChunks(bytes, chunkSize = 4099, onChunk = () => {}) {
  for (let offset = 0; offset < bytes.length; offset += chunkSize) {
    onChunk();
    yield await Promise.resolve(bytes.subarray(offset, offset + chunkSize));
  }
}

const prepareAll = (chunks) => Array.fromAsync(prepareModel('dinov2-small', () => chunks));
const replaceText = (search, replacement) =>
  Buffer.from(Buffer.from(FILE).toString('latin1').replace(search, replacement), 'latin1');

test('the parts do not depend on the chunks, and the first is emitted before the rest is read', async () => {
  const onChunk = vi.fn();
  const parts = prepareModel('dinov2-small', () => streamChunks(FILE, 1001, onChunk), {
    includeFloats: true,
    includeTextFloats: true,
  });
  await parts.next();
  expect(onChunk.mock.calls.length).toBeLessThan(10);
  for await (const { name, bytes } of parts)
    expect(Buffer.from(bytes).equals(await readTinyModel('dinov2-small', name))).toBe(true);
});

test.for([
  [FILE.subarray(0, -1), /model.safetensors is truncated/],
  [Buffer.from('<!doctype html>'), /its header has \d+ bytes/],
  [replaceText('{', '['), /its header is malformed/],
  [replaceText('F32', 'F16'), /cls_token has type F16, expected F32/],
  [replaceText('[0,256]', '[0,252]'), /cls_token has the invalid byte range 0 to 252/],
])('an invalid file is rejected with its cause: %#', async ([bytes, message]) => {
  await expect(prepareAll(streamChunks(bytes))).rejects.toThrow(message);
});

test.for([FILE, replaceText('{', '[')])('an error at the end of the source takes precedence: %#', async (bytes) => {
  async function* failAtEnd() {
    yield* streamChunks(bytes);
    throw new Error('Hash mismatch');
  }
  await expect(prepareAll(failAtEnd())).rejects.toThrow('Hash mismatch');
});
