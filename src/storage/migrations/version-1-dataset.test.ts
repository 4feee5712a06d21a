import { expect, test } from 'vitest';
import { migrateDataset } from './version-1-dataset.ts';

const createDataset = (fields) => ({
  id: 'dataset',
  name: 'shop',
  images: fields.items.map(({ path }) => path),
  descriptions: new Map(),
  tables: [],
  skipped: [],
  layout: [],
  notices: [],
  ...fields,
});

test('labels from directories become the cells of a category column', () => {
  const truth = { name: 'colours', values: new Map() };
  const items = [{ path: 'cat/1.jpg', label: 'cat', text: 'Purr', split: 'test' }, { path: 'x.jpg' }];
  expect(migrateDataset(createDataset({ items, truth }))).toEqual({
    id: 'dataset',
    revision: expect.any(String),
    name: 'shop',
    images: ['cat/1.jpg', 'x.jpg'],
    originalPaths: new Map(),
    descriptions: new Map(),
    tables: [],
    skipped: [],
    layout: [],
    notices: [],
    columns: [{ name: 'category', role: 'target' }],
    labelColumn: 'category',
    records: [
      { id: 'cat/1.jpg', images: ['cat/1.jpg'], cells: ['cat'], label: 'cat', text: 'Purr', split: 'test' },
      { id: 'x.jpg', images: ['x.jpg'], cells: [] },
    ],
    groundTruth: truth,
  });
});

test('each item gets the cells of its rows, and keeps its text and label', () => {
  const rows = [
    ['S1', 'a.jpg, b.jpg', 'Hobo', 'red', 'leather'],
    ['S2', 'c.jpg', 'hobo', 'tan', 'n/a'],
    ['S3', 'c.jpg', 'tote', '', 'suede'],
    ['S4', '', 'tote', 'red', 'suede'],
  ];
  const items = [
    { path: 'a.jpg', label: 'hobo', text: 'red' },
    { path: 'b.jpg', label: 'hobo', text: 'red' },
    { path: 'c.jpg', text: 'tan' },
    { path: 'tote/d.jpg', label: 'tote' },
  ];
  const selection = { table: 0, columns: { image: 'image', label: 'type', text: ['colour'] }, chosen: true };
  const unmatched = { rowsWithoutImage: [], imagesWithoutRow: ['tote/d.jpg'] };
  const { columns, labelColumn, records, table } = migrateDataset(
    createDataset({
      items,
      tables: [{ path: 't.csv', columns: ['sku', 'image', 'type', 'colour', 'material'], rows }],
      table: { ...selection, ...unmatched, rowImages: new Map([[0, [['a.jpg', 'b.jpg'], ['c.jpg'], ['c.jpg'], []]]]) },
    }),
  );
  expect([labelColumn, ...columns.map(({ role }) => role)]).toEqual([
    'type',
    'ignored',
    'image',
    'target',
    'text',
    'target',
  ]);
  expect(records.map(({ id, label, text }) => ({ path: id, label, text }))).toEqual(items);
  expect(records.map(({ cells }) => cells)).toEqual([
    rows[0],
    rows[0],
    ['S2', 'c.jpg', '', 'tan', 'suede'],
    ['', '', 'tote'],
  ]);
  expect(table).toEqual({
    ...selection,
    ...unmatched,
    rowRecordIds: new Map([[0, ['a.jpg', 'c.jpg', 'c.jpg', undefined]]]),
  });
});
