import * as fc from 'fast-check';
import Papa from 'papaparse';
import { describe, expect, it } from 'vitest';
import { range } from '../../math/arrays.ts';
import { importTestFiles, summariseRecords } from '../../testing/import-files.ts';
import { buildRecords } from '../build-records.ts';
import { normaliseLabel } from '../labels.ts';
import { parseCell } from './columns.ts';

const importCsv = (images, ...lines) => importTestFiles([...images, ['t.csv', lines.join('\n')]]);
const getRowRecordIds = ({ table }) => table.rowRecordIds.get(0);

/** Imports 40 rows with an image and a label, and a column for each function from row index to cell. */
function importColumns(cellFactories) {
  const rows = range(40).map((index) => ({
    image: `p${index}.jpg`,
    category: index % 2 ? 'hobo' : 'tote',
    ...Object.fromEntries(Object.entries(cellFactories).map(([name, createCell]) => [name, createCell(index)])),
  }));
  return importCsv(
    rows.map(({ image }) => image),
    Papa.unparse(rows),
  );
}

describe('columns and cells', () => {
  it('gives each column a role, and keeps targets out of the text', async () => {
    const { columns, labelColumn, records } = await importColumns({
      title: (index) => `Soft bag number ${index}`,
      finish: (index) => (index < 4 ? ['Matt', 'gloss'][index % 2] : ''),
      colour: (index) => ['Navy', 'red', 'N/A'][index] ?? '',
      material: (index) => ['leather; suede', 'leather', 'suede', 'null'][index % 4],
      aisle: (index) => ['Bags, Cases', 'Shoes'][index % 2],
      price: (index) => `${10 + (index % 20)}.99`,
      supplier: (index) => `firm${index}`,
      currency: () => 'EUR',
    });
    expect(labelColumn).toBe('category');
    expect(columns).toEqual([
      { name: 'image', role: 'image' },
      { name: 'category', role: 'target' },
      { name: 'title', role: 'text' },
      { name: 'finish', role: 'target' },
      { name: 'colour', role: 'target' },
      { name: 'material', role: 'target', isMultiLabel: true },
      { name: 'aisle', role: 'target' },
      { name: 'price', role: 'ignored' },
      { name: 'supplier', role: 'ignored' },
      { name: 'currency', role: 'ignored' },
    ]);
    expect(records[0].text).toBe('Soft bag number 0');
    expect(records[0].cells.slice(3, 6)).toEqual(['Matt', 'Navy', 'leather; suede']);
    expect(records.find(({ id }) => id === 'p2.jpg').cells[4]).toBe('');
    expect(records.find(({ id }) => id === 'p3.jpg').cells[5]).toBe('');
  });

  it('gives a record with several labels no class, and keeps the label out of the text even if it is selected as text', async () => {
    const dataset = await importColumns({ category: (index) => ['a; b', 'a', 'b'][index % 3] });
    const selection = { table: 0, columns: { image: 'image', label: 'category', text: ['category'] } };
    const { columns, records } = buildRecords(dataset, selection);
    expect(columns[1]).toEqual({ name: 'category', role: 'target', isMultiLabel: true });
    expect(summariseRecords(records).slice(0, 2)).toEqual([{ id: 'p0.jpg' }, { id: 'p1.jpg', label: 'a' }]);
    expect(records[0].cells[1]).toBe('a; b');
  });

  it('shares unchanged rows with the table', async () => {
    const { records, tables } = await importColumns({});
    expect(records[0].cells).toBe(tables[0].rows[0]);
  });

  it('aligns sibling tables to one column list', async () => {
    const { columns, records, table } = await importTestFiles([
      ...['a.jpg', 'b.jpg'],
      ['train.csv', 'image,label,title\na.jpg,x,one'],
      ['test.csv', 'title,image\ntwo,b.jpg'],
    ]);
    expect(columns.map(({ name }) => name)).toEqual(['image', 'label', 'title']);
    expect(records.map(({ cells }) => cells)).toEqual([
      ['a.jpg', 'x', 'one'],
      ['b.jpg', '', 'two'],
    ]);
    expect(Object.fromEntries(table.rowRecordIds)).toEqual({ 0: ['b.jpg'], 1: ['a.jpg'] });
  });

  it('adds directory labels as a column whose name the table does not use', async () => {
    const dataset = await importCsv(['cat/1.jpg', 'dog/2.jpg'], 'image,Category', '1.jpg,x');
    const { labelColumn, records } = buildRecords(dataset, { table: 0, columns: { image: 'image', text: [] } });
    expect(labelColumn).toBe('category 2');
    expect(records.map(({ cells }) => cells)).toEqual([
      ['1.jpg', 'x', 'cat'],
      ['', '', 'dog'],
    ]);
  });
});

describe('the key column', () => {
  it.each([
    ['a unique SKU', 'SKU', (index) => `B-${index}`, true],
    ['consecutive SKUs', 'SKU', (index) => 1001 + index, true],
    ['a handle over adjacent rows', 'Handle', (index) => `bag-${index >> 1}`, true],
    ['a product id', 'productId', (index) => 7919 * (index + 1), true],
    ['a row number', 'product id', (index) => index + 1, false],
    ['shuffled row numbers that continue another file', 'id', (index) => 892 + ((index * 7) % 40), false],
    ['a kind of handle', 'Handle', (index) => ['chain', 'strap'][index % 2], false],
    ['a sorted code with few values', 'Product code', (index) => `C${Math.floor(index / 20)}`, false],
    ['the id of something else', 'supplier id', (index) => `S${index}`, false],
  ])('is guessed correctly for %s', async (_, name, createCell, isKey) => {
    const { table } = await importColumns({ [name]: createCell });
    expect(table.columns.key).toBe(isKey ? name : undefined);
  });

  it('can be changed', async () => {
    const dataset = await importCsv(['a.jpg'], 'sku,ref,image', 'S1,R1,a.jpg');
    const getId = (key) =>
      buildRecords(dataset, { table: 0, columns: { image: 'image', key, text: [] } }).records[0].id;
    expect([dataset.records[0].id, getId('ref'), getId(undefined)]).toEqual(['S1', 'R1', 'a.jpg']);
  });
});

describe('record identity', () => {
  it('merges a product’s continuation rows', async () => {
    const dataset = await importCsv(
      ['a.jpg', 'b.jpg', 'c.jpg'],
      'Handle,Title,Type,Image Src,Image Position',
      'red-bag,Red bag,hobo,b.jpg,1',
      'red-bag,,,a.jpg,2',
      'tan-bag,Tan bag,tote,c.jpg,1',
    );
    expect(dataset.records).toMatchObject([
      { id: 'red-bag', key: 'red-bag', images: ['b.jpg', 'a.jpg'], label: 'hobo', text: 'Red bag' },
      { id: 'tan-bag', images: ['c.jpg'] },
    ]);
    expect(getRowRecordIds(dataset)).toEqual(['red-bag', 'red-bag', 'tan-bag']);
  });

  it('merges the numbered captions of one image', async () => {
    const { records } = await importCsv(
      ['a.jpg', 'b.jpg'],
      ...['id,image,caption number,caption', '1,a.jpg,0,A cat', '2,b.jpg,0,A dog', '3,a.jpg,1,It sleeps'],
    );
    expect(summariseRecords(records)).toEqual([
      { id: 'a.jpg', text: 'A cat. It sleeps' },
      { id: 'b.jpg', text: 'A dog' },
    ]);
  });

  it('keeps the cells of rows that share an image apart', async () => {
    const dataset = await importCsv(['a.jpg'], 'image,label,colour', 'a.jpg,hobo,red', 'a.jpg,hobo,tan');
    expect(dataset.records.map(({ id, label, cells }) => [id, label, cells[2]])).toEqual([
      ['a.jpg', 'hobo', 'red'],
      ['a.jpg #2', 'hobo', 'tan'],
    ]);
    expect(getRowRecordIds(dataset)).toEqual(['a.jpg', 'a.jpg #2']);
  });

  it('leaves an image with conflicting labels unlabelled, unless its rows have keys', async () => {
    const { records, notices } = await importCsv(['a.jpg'], 'image,label', 'a.jpg,x', 'a.jpg,y');
    expect(records.map(({ label, cells }) => [label, cells[1]])).toEqual([
      [undefined, ''],
      [undefined, ''],
    ]);
    expect(notices).toEqual(['Left unlabelled, as their rows give different labels: 1 image, such as a.jpg.']);
    const keyed = await importCsv(['a.jpg'], 'sku,image,label', 'S,a.jpg,x', 'T,a.jpg,y');
    expect([keyed.notices, keyed.records.map(({ label }) => label)]).toEqual([[], ['x', 'y']]);
  });

  it('keeps the labels of records that share only a secondary image', async () => {
    const { records } = await importCsv(
      ['a.jpg', 'b.jpg', 'sizes.jpg'],
      ...['image,label', 'a.jpg|sizes.jpg,x', 'b.jpg|sizes.jpg,y'],
    );
    expect(records.map(({ images, label }) => [...images, label])).toEqual([
      ['a.jpg', 'sizes.jpg', 'x'],
      ['b.jpg', 'sizes.jpg', 'y'],
    ]);
  });

  it('keeps an image in one split', async () => {
    const { records } = await importCsv(['a.jpg'], 'image,split', 'a.jpg,train', 'a.jpg,test');
    expect(records.map(({ split }) => split)).toEqual(['train', 'train']);
  });

  it('makes a record of a row without an image, but not of a malformed row', async () => {
    const dataset = await importCsv(['z.jpg'], 'sku,image,title', 'A,,No photo', 'B,z.jpg,Fine', 'C,z.jpg,one, two');
    expect(dataset.records).toMatchObject([
      { id: 'B', images: ['z.jpg'] },
      { id: 'A', images: [], text: 'No photo' },
    ]);
    expect(getRowRecordIds(dataset)).toEqual(['A', 'B', undefined]);
    expect(dataset.table.rowsWithoutImage.map(({ row }) => row)).toEqual([2, 4]);
  });

  it('does not merge different rows that name the same missing image', async () => {
    const { records } = await importCsv(['a.jpg'], 'image,title', 'a.jpg,A', 'none.jpg,B', 'none.jpg,C');
    expect(records.map(({ text }) => text).sort()).toEqual(['A', 'B', 'C']);
  });
});

describe('the records of any table', () => {
  const IMAGES = ['a.jpg', 'b.jpg', 'c.jpg', 'd.jpg'];
  const COLUMNS = ['sku', 'image', 'label', 'colour', 'title'];
  const anyRows = fc.array(
    fc.tuple(
      fc.constantFrom('', 'S', 'T', 'S #2', 'a.jpg', 'd.jpg'),
      fc.shuffledSubarray(['a.jpg', 'b.jpg', 'c.jpg', 'missing.jpg'], { maxLength: 2 }).map((paths) => paths.join(';')),
      fc.constantFrom('', 'n/a', 'x', 'X', 'y'),
      fc.constantFrom('', 'red', 'tan'),
      fc.constantFrom('', 'one', 'two'),
    ),
    { maxLength: 12 },
  );
  const anyKey = fc.constantFrom('sku', undefined);

  function buildFromRows(rows, key, images = IMAGES) {
    const table = { path: 't.csv', format: 'csv', columns: COLUMNS, rows, positions: range(rows.length) };
    return buildRecords(
      { images, originalPaths: new Map(), descriptions: new Map(), tables: [table], skipped: [] },
      { table: 0, columns: { image: 'image', key, label: 'label', text: ['title'] } },
    );
  }

  it('have unique ids, are sorted, and cover every image', async () => {
    await fc.assert(
      fc.property(anyRows, anyKey, (rows, key) => {
        const { records } = buildFromRows(rows, key);
        expect(new Set(records.map(({ id }) => id)).size).toBe(records.length);
        expect(new Set(records.flatMap(({ images }) => images))).toEqual(new Set(IMAGES));
        const sortKeys = records.map(({ images, id }) => `${images[0] ?? '~'}\0${id}`);
        expect(sortKeys).toEqual(sortKeys.toSorted());
        expect(buildFromRows(structuredClone(rows), key).records).toEqual(records);
      }),
    );
  });

  it('hold the images, text and cells of each of their rows', async () => {
    await fc.assert(
      fc.property(anyRows, anyKey, (rows, key) => {
        const recordSet = buildFromRows(rows, key);
        rows.forEach(([sku, imageCell, label, colour, title], rowIndex) => {
          const record = recordSet.records.find(({ id }) => id === getRowRecordIds(recordSet)[rowIndex]);
          expect(record.images).toEqual(expect.arrayContaining(IMAGES.filter((path) => imageCell.includes(path))));
          expect(record.text ?? '').toContain(title);
          // A continuation row's own colour yields to that of its product.
          const isContinuation = key && sku && !title && !parseCell(label);
          expect(record.cells[3]).toMatch(isContinuation && colour ? /^(red|tan)$/ : colour);
          expect(record.key).toBe((key && sku) || undefined);
          expect(normaliseLabel(record.label ?? '')).toBe(normaliseLabel(record.cells[2]));
        });
      }),
    );
  });

  it('never give a first image two labels without a key', async () => {
    await fc.assert(
      fc.property(anyRows, (rows) => {
        const { records } = buildFromRows(rows, undefined);
        for (const path of records.flatMap(({ images }) => images.slice(0, 1))) {
          const labels = records.flatMap(({ images, label }) => (images.includes(path) && label) || []);
          expect(new Set(labels).size).toBeLessThan(2);
        }
      }),
    );
  });

  it('keep their ids when unrelated rows are inserted', async () => {
    await fc.assert(
      fc.property(anyRows, anyKey, fc.nat(12), (rows, key, position) => {
        const unrelatedRows = [
          ['U', 'e.jpg', 'x', 'red', 'one'],
          ['U', 'e.jpg', 'y', 'tan', 'two'],
          ['', '', 'z', '', 'three'],
        ];
        const index = Math.min(position, rows.length);
        const ids = getRowRecordIds(
          buildFromRows(rows.toSpliced(index, 0, ...unrelatedRows), key, [...IMAGES, 'e.jpg']),
        );
        expect(ids.toSpliced(index, unrelatedRows.length)).toEqual(getRowRecordIds(buildFromRows(rows, key)));
      }),
    );
  });
});
