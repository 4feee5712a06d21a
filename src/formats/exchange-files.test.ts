import { strFromU8, unzipSync } from 'fflate';
import { expect, it } from 'vitest';
import { range } from '../math/arrays.ts';
import { stackRows } from '../math/matrix.ts';
import { toDenseVectors } from '../testing/examples.ts';
import { createLibsvmExchange, createNpyExchange, validateExportSize, zipExchange } from './exchange-files.ts';

const features = [toDenseVectors(stackRows([[1], [2], [3]]))];
const extractors = [{ settings: { kind: 'colour' } }];
const records = [
  { id: 'SKU-1', images: ['a.jpg', 'a2.jpg'], label: 'tote', split: 'test' },
  { id: 'b.jpg', images: ['b.jpg'], label: 'hobo', split: 'train' },
  { id: 'SKU-3', images: ['c.jpg'] },
];
const categories = { records, model: { outputs: ['hobo', 'tote'], extractors }, result: { job: 'categories' } };
const weakLabels = stackRows([
  [1, -1],
  [0, 0],
  [-1, 1],
]);
const attributes = {
  records,
  model: { outputs: ['red', '../gold'], extractors },
  result: { job: 'attributes', weakLabels, ranked: [1] },
};
const readTexts = ({ files }) => files.map(({ path, parts }) => [path, [...parts].join('')]);

it('numbers classes from 1, keeps the split, and gives the record of each line', () => {
  const exchange = createLibsvmExchange(categories, features);
  expect(readTexts(exchange)).toEqual([
    ['train.libsvm', '1 1:2\n'],
    ['test.libsvm', '2 1:1\n0 1:3\n'],
  ]);
  expect(exchange.index.at(-1)).toEqual(['test.libsvm', 2, 'c.jpg', undefined, 0, 'SKU-3']);
});

it('gives each term a training file of its own, under a safe name', () => {
  expect(readTexts(createLibsvmExchange(attributes, features))).toEqual([
    ['red.train.libsvm', '1 1:1\n-1 1:3\n'],
    [expect.stringMatching(/^[^/]*gold\.train\.libsvm$/), '-1 1:1\n1 1:3\n'],
    ['test.libsvm', '0 1:2\n'],
  ]);
  expect(createNpyExchange(attributes, features).index[1]).toEqual([0, 'a.jpg', 'tote', 'train', 1, -1, 'SKU-1']);
});

it('says which columns of the .npy file belong to which extractor', async () => {
  const settings = { kind: 'hsv', bins: 2 };
  const run = { ...categories, model: { outputs: [], extractors: [...extractors, { settings }] } };
  const wideFeatures = [...features, toDenseVectors(stackRows(range(3).map((row) => [row, 7, 8])))];
  const files = unzipSync(new Uint8Array(await (await zipExchange('npy', run, wideFeatures)).arrayBuffer()));
  const ranges = JSON.parse(strFromU8(files['columns.json'])).extractors;
  expect(ranges).toMatchObject([
    { extractor: 'colour', start: 0, stop: 1 },
    { extractor: 'hsv', start: 1, stop: 4, settings },
  ]);
  expect(new Float32Array(files['features.npy'].slice(128).buffer).slice(1, 4)).toEqual(Float32Array.of(0, 7, 8));
});

it.each(['npy', 'libsvm', 'models'])('estimates from one record whether the %s files fit in a browser', (kind) => {
  const sample = [toDenseVectors(stackRows([Array(16_000).fill(0.25)]))];
  const createRun = (count) => ({ ...categories, records: range(count).map(() => records[0]) });
  expect(() => validateExportSize(kind, createRun(100_000), sample)).toThrow(/about \d+ GB/);
  expect(() => validateExportSize(kind, createRun(10_000), sample)).not.toThrow();
});

it('streams the same bytes into the ZIP', async () => {
  const unzipExchange = async (kind) =>
    unzipSync(new Uint8Array(await (await zipExchange(kind, categories, features)).arrayBuffer()));
  const text = await unzipExchange('libsvm');
  expect(Object.keys(text)).toEqual(['train.libsvm', 'test.libsvm', 'index.csv']);
  expect(strFromU8(text['test.libsvm'])).toBe('2 1:1\n0 1:3\n');
  const npy = (await unzipExchange('npy'))['features.npy'];
  expect(new Float32Array(npy.slice(128).buffer)).toEqual(Float32Array.of(1, 2, 3));
});
