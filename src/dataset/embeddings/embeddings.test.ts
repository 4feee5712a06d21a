import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { importTestFiles } from '../../testing/import-files.ts';
import { encodeNpy } from '../../testing/npy.ts';
import { findEmbedding, listEmbeddingNames } from './embeddings.ts';
import { parseNpy } from './npy.ts';

const ROWS = [
  [1, 2],
  [3, 4],
];
const importArray = (array: Uint8Array, index = 'path\nb.jpg\na.jpg\n') =>
  importTestFiles(['d/a.jpg', 'd/b.jpg', ['d/e/features.npy', array], ['d/e/index.csv', index]]);

test('parseNpy reads every float type, byte order and memory order', async () => {
  const value = fc.double({ min: -60_000, max: 60_000, noNaN: true });
  const matrix = fc.array(fc.tuple(value, value, fc.double({ min: -1e-4, max: 1e-4, noNaN: true })), {
    minLength: 1,
    maxLength: 4,
  });
  const dtypes = fc.constantFrom('<f2', '>f2', '<f4', '>f4', '<f8', '>f8');
  await fc.assert(
    fc.property(matrix, dtypes, fc.boolean(), (rows, dtype, isFortranOrder) => {
      const expected = Float32Array.from(rows.flat(), dtype.endsWith('2') ? Math.f16round : Math.fround);
      const { buffer } = encodeNpy(rows, { dtype, isFortranOrder });
      expect(parseNpy(buffer as ArrayBuffer)).toEqual({ rows: rows.length, cols: 3, data: expected });
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('an import gives each image the row that index.csv names, and does not use the index as a table', async () => {
  const { embeddings = [], tables } = await importArray(encodeNpy(ROWS));
  expect(findEmbedding(embeddings, 'a.jpg')).toEqual(Float32Array.of(3, 4));
  expect(tables).toEqual([]);
});

test('an index with labels is also a table', async () => {
  const { records } = await importArray(encodeNpy(ROWS), 'path,label\nb.jpg,cat\na.jpg,dog\n');
  expect(records.map(({ label }) => label)).toEqual(['dog', 'cat']);
});

test.each([
  ['It has 1 row, but e/index.csv has 2 paths', encodeNpy([[1, 2]])],
  [
    'got NaN at index [1, 0]',
    encodeNpy(
      [
        [1, 2],
        [NaN, 4],
      ],
      { dtype: '<f2' },
    ),
  ],
  [
    'got 1e+300 at index [0, 1]',
    encodeNpy(
      [
        [1, 1e300],
        [3, 4],
      ],
      { dtype: '<f8' },
    ),
  ],
  ['It is an object array', encodeNpy(ROWS, { dtype: '|O' })],
  ['float64, got <i8', encodeNpy(ROWS, { dtype: '<i8' })],
  ['got (2, 1, 2)', encodeNpy(ROWS, { shape: [2, 1, 2] })],
  ['It is truncated', encodeNpy(ROWS).slice(0, -1)],
  ['Its header is damaged', encodeNpy(ROWS).slice(0, 40)],
  ['It is not a .npy file', new Uint8Array(3)],
])('an import fails with the file and the cause: %s', async (cause, array) => {
  const error = await importArray(array).catch(String);
  expect(error).toContain('e/features.npy');
  expect(error).toContain(cause);
});

test('an index that names none of the images is an error', async () => {
  await expect(importArray(encodeNpy(ROWS), 'path\nx.jpg\ny.jpg\n')).rejects.toThrow('No path in e/index.csv');
});

test('an array without an index gets a notice', async () => {
  const { notices } = await importTestFiles(['d/a.jpg', 'd/b.jpg', ['d/features.npy', encodeNpy(ROWS)]]);
  expect(notices).toEqual([expect.stringMatching(/^features.npy was not read.*index.csv/)]);
});

test('shards of one model share a name, other models do not, and a file added again replaces its rows', async () => {
  const createShard = (directory: string, image: string, row: number[]) =>
    [
      [`d/${directory}/x.npy`, encodeNpy([row])],
      [`d/${directory}/index.csv`, `path\n${image}\n`],
    ] as const;
  const dataset = await importTestFiles([
    ...['d/a.jpg', 'd/b.jpg'],
    ...createShard('1', 'a.jpg', [1, 2]),
    ...createShard('2', 'b.jpg', [3, 4]),
    ...createShard('3', 'a.jpg', [5, 6]),
  ]);
  expect(listEmbeddingNames(dataset.embeddings)).toEqual(['1/x.npy', '3/x.npy']);
  const { embeddings = [] } = await importTestFiles(createShard('2', 'b.jpg', [7, 8]), dataset);
  expect(embeddings).toHaveLength(3);
  expect(findEmbedding(embeddings, 'b.jpg')).toEqual(Float32Array.of(7, 8));
});
