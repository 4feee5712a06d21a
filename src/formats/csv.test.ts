import { expect, test } from 'vitest';
import { range } from '../math/arrays.ts';
import { serialiseCsv, streamCsv, writeCsv } from './csv.ts';

const readText = async (blob) => Buffer.from(await blob.arrayBuffer()).toString();

test('chunks join to the text of the whole table, with one byte-order mark if any chunk needs it', async () => {
  const rows = range(25_000).map((row) => [row, 'a,"b"']);
  expect(await readText(await streamCsv(rows))).toBe(`${serialiseCsv(rows)}\r\n`);
  rows.push([1, 'écru']);
  for (const blob of [writeCsv(rows), await streamCsv(rows.values())])
    expect(await readText(blob)).toBe(`\ufeff${serialiseCsv(rows)}\r\n`);
});

test('streamCsv reads rows lazily, and stops when it is aborted', async () => {
  const controller = new AbortController();
  let readCount = 0;
  function* listRows() {
    while (readCount++ < 1e6) yield range(100);
  }
  const options = { signal: controller.signal, onProgress: () => controller.abort() };
  await expect(streamCsv(listRows(), options)).rejects.toMatchObject({ name: 'AbortError' });
  expect(readCount).toBeLessThan(1000);
});
