import * as fc from 'fast-check';
import Papa from 'papaparse';
import { describe, expect, it } from 'vitest';
import writeExcelFile from 'write-excel-file/node';
import { importTestFiles, summariseRecords } from '../../testing/import-files.ts';
import { buildRecords } from '../build-records.ts';
import { readGroundTruth } from './ground-truth.ts';

const IMAGES = ['photos/007.jpg', 'photos/008.JPG', 'photos/009.png'];
const ROWS = [
  ['image', 'title', 'category'],
  ['007.jpg', 'Sac à main, rouge', 'hobo'],
  ['008.JPG', 'A "big" one; black', 'totes'],
  ['009.png', 'Soft and small', 'hobo'],
];
const EXPECTED = IMAGES.map((id, index) => ({ id, text: ROWS[index + 1][1], label: ROWS[index + 1][2] }));
const toObjects = ([names, ...rows]) =>
  rows.map((row) => Object.fromEntries(names.map((name, index) => [name, row[index]])));
const writeWithImageCells = (...cells) =>
  Papa.unparse(ROWS.map((row, index) => (index ? [cells[index - 1], ...row.slice(1)] : row)));
const importLabels = async (...files) => (await importTestFiles(files)).records.map(({ label }) => label);

describe('a table as people save it', () => {
  it.each([
    ['semicolons in Windows-1252', 'csv', Buffer.from(Papa.unparse(ROWS, { delimiter: ';' }), 'latin1')],
    ['tabs in UTF-16', 'tsv', Buffer.from(`\ufeff${Papa.unparse(ROWS, { delimiter: '\t' })}`, 'utf16le')],
    [
      'title, empty and total rows',
      'csv',
      Papa.unparse([['Spring list'], ['Made by', 'Ann'], [], ...ROWS, ['', '', ''], ['Total', '3']]),
      [{ id: expect.stringMatching(/^row-/), text: '3' }],
    ],
    [
      'spaces before quotes',
      'csv',
      ROWS.map((row) => row.map((cell) => ` "${cell.replaceAll('"', '""')}" `).join()).join('\r'),
    ],
    ['labels in mixed case', 'csv', Papa.unparse(ROWS).replace('totes', 'totes ') + '\n007.jpg,,HOBO'],
    ['ids without their zeros', 'csv', writeWithImageCells('7', '8.0', '009')],
    [
      'paths and URLs',
      'csv',
      writeWithImageCells('C:\\shop\\PHOTOS\\007.jpg', 'https://a.example/x/%3008.jpg?w=1', './009.jpg'),
    ],
    ['records in a wrapper', 'json', JSON.stringify({ version: 1, data: toObjects(ROWS) })],
    [
      'records by image',
      'json',
      JSON.stringify(Object.fromEntries(toObjects(ROWS).map(({ image, ...rest }) => [image, rest]))),
    ],
    [
      'columns',
      'json',
      JSON.stringify(
        Object.fromEntries(ROWS[0].map((name, index) => [name, { ...ROWS.slice(1).map((row) => row[index]) }])),
      ),
    ],
  ])('is read with %s', async (_, extension, content, expectedWithoutImage = []) => {
    const { records } = await importTestFiles([...IMAGES, [`list.${extension}`, content]]);
    expect(summariseRecords(records)).toEqual([...EXPECTED, ...expectedWithoutImage]);
  });

  it('round-trips any text through every format', async () => {
    const text = fc.stringMatching(/^[a-zé猫][a-zé猫,;"'| ]{0,12}[a-z]$/u).map((cell) => cell.replace(/ +/g, ' '));
    const writers = {
      csv: (rows) => Papa.unparse(rows),
      tsv: (rows) => Papa.unparse(rows, { delimiter: '\t', newline: '\n' }),
      json: (rows) => JSON.stringify(toObjects(rows), null, 1),
      jsonl: (rows) =>
        toObjects(rows)
          .map((record) => JSON.stringify(record))
          .join('\n'),
      xlsx: (rows) => writeExcelFile(rows).toBuffer(),
    };
    await fc.assert(
      fc.property(
        fc.constantFrom(...Object.keys(writers)),
        fc.array(text, { minLength: 1, maxLength: 9 }),
        async (extension, texts) => {
          const images = texts.map((_, index) => `${index}.jpg`);
          const table = await writers[extension]([
            ['caption', 'file'],
            ...texts.map((cell, index) => [cell, images[index]]),
          ]);
          expect(
            (await importTestFiles([...images, [`t.${extension}`, table]])).records.map((record) => record.text),
          ).toEqual(texts);
        },
      ),
    );
  });

  it('reads Python’s NaN as missing, and points out a split that it does not know', async () => {
    const lines =
      '{"image": "a", "split": "Train.", "label": NaN}\n{"image": "b", "split": "spare", "label": "NaN bread"}';
    const { records, notices } = await importTestFiles(['a.jpg', 'b.jpg', ['t.jsonl', lines]]);
    expect(summariseRecords(records)).toEqual([
      { id: 'a.jpg', split: 'train' },
      { id: 'b.jpg', label: 'NaN bread' },
    ]);
    expect(notices).toEqual([expect.stringContaining('b.jpg')]);
  });

  it('names the row or line that cannot be read, and keeps the images', async () => {
    const importNotices = async (name, content) =>
      (await importTestFiles(['a.jpg', 'b.jpg', [name, content]])).notices.join();
    expect(await importNotices('t.csv', 'image,text\na.jpg,"open\nb.jpg,x')).toContain('Row 2 has a quotation mark');
    expect(await importNotices('t.csv', 'image,text\na.jpg,x\nb.jpg,one, two')).toContain(
      'Row 3 of t.csv: The row has more cells',
    );
    expect(await importNotices('t.jsonl', '{"image":"a.jpg"}\n{"image":}')).toContain('Line 2');
    expect(await importNotices('t.xlsx', 'not a workbook')).toContain('t.xlsx was not read');
  });
});

describe('matching and guessing', () => {
  it('lists rows without an image and images without a row', async () => {
    const { table } = await importTestFiles([
      'cat/1.jpg',
      'dog/2.jpg',
      ['t.csv', 'file,label\ncat/1.jpg,x\ncat/2.jpg,y'],
    ]);
    expect(table).toMatchObject({
      rowsWithoutImage: [{ row: 3, value: 'cat/2.jpg' }],
      imagesWithoutRow: ['dog/2.jpg'],
    });
  });

  it('reads a metadata.jsonl in each split directory', async () => {
    const writeLine = (text) => JSON.stringify({ file_name: '1.png', text });
    const { records } = await importTestFiles([
      'train/1.png',
      'test/1.png',
      ['train/metadata.jsonl', writeLine('one')],
      ['test/metadata.jsonl', writeLine('two')],
    ]);
    expect(summariseRecords(records)).toEqual([
      { id: 'test/1.png', text: 'two', split: 'test' },
      { id: 'train/1.png', text: 'one', split: 'train' },
    ]);
  });

  it('takes a split from a column or from the tables’ names, and no label from a sample submission', async () => {
    const expected = [
      { id: 'a.jpg', label: 'x', split: 'train' },
      { id: 'b.jpg', split: 'test' },
    ];
    const importRecords = async (...tables) =>
      summariseRecords((await importTestFiles(['a.jpg', 'b.jpg', ...tables])).records);
    expect(await importRecords(['t.csv', 'id,label,use\na,x,Train\nb,,TEST'])).toEqual(expected);
    expect(
      await importRecords(
        ['train.csv', 'id,label\na,x'],
        ['test.csv', 'id\nb'],
        ['sample_submission.csv', 'id,label\nb,x'],
      ),
    ).toEqual(expected);
  });

  it('overrides directory labels, unless it is a ground truth file', async () => {
    const images = ['a/1.jpg', 'a/2.jpg', 'b/3.jpg', 'b/4.jpg'];
    const createTable = (name) => ['t.csv', `image,${name}\n1.jpg,red\n2.jpg,tan\n3.jpg,red\n4.jpg,tan`];
    expect(await importLabels(...images, createTable('animal'))).toEqual(['red', 'tan', 'red', 'tan']);
    expect(await importLabels(...images, createTable('colour'))).toEqual(['a', 'a', 'b', 'b']);
  });

  it('reads a table without a header', async () => {
    expect(
      await importLabels('a.jpg', 'b.jpg', 'c.jpg', 'd.jpg', ['t.csv', 'a.jpg,cat\nb.jpg,dog\nc.jpg,cat\nd.jpg,dog']),
    ).toEqual(['cat', 'dog', 'cat', 'dog']);
  });

  it('asks when two columns name different images, until one is chosen', async () => {
    const dataset = await importTestFiles([
      'a.jpg',
      'b.jpg',
      ['t.csv', 'left,right,label\na.jpg,b.jpg,x\nb.jpg,a.jpg,y'],
    ]);
    expect(dataset.question).toContain('“left” and “right”');
    const chosen = buildRecords(dataset, { table: 0, columns: { image: 'right', label: 'label', text: [] } });
    expect([chosen.question, ...chosen.records.map(({ label }) => label)]).toEqual([undefined, 'y', 'x']);
  });

  it('resolves equal file names by a cell that names their directory, and otherwise asks', async () => {
    const images = ['cat/1.jpg', 'dog/1.jpg'];
    const { records } = await importTestFiles([
      ...images,
      ['t.csv', 'file,label,text\n1.jpg,dog,woof\n1.jpg,cat,purr'],
    ]);
    expect(records.map(({ text }) => text)).toEqual(['purr', 'woof']);
    expect((await importTestFiles([...images, ['t.csv', 'file,text\n1.jpg,woof']])).question).toContain(
      'several images',
    );
  });

  it('ignores an unrelated table', async () => {
    const dataset = await importTestFiles(['cat/a.jpg', 'dog/b.jpg', ['costs.csv', 'month,sum\nMay,3']]);
    expect([dataset.question, dataset.records[0].label, dataset.notices]).toEqual([
      undefined,
      'cat',
      [expect.stringContaining('not used')],
    ]);
  });
});

describe('a ground truth file', () => {
  const readValues = async (text) =>
    Object.fromEntries((await readGroundTruth('t.csv', Buffer.from(text), ['x/a.jpg', 'x/b.jpg', 'x/c.jpg'])).values);

  it('lists values, or has a yes-or-no column for each', async () => {
    const expected = { 'x/a.jpg': ['red', 'gold'], 'x/b.jpg': ['gold'] };
    expect(await readValues('image,colour\na.jpg,Red; gold\nb,gold\nc.jpg,')).toEqual(expected);
    expect(await readValues('image,red,gold\na.jpg,1,yes\nb.jpg,0,1')).toEqual(expected);
  });

  it('is rejected if it names none of the images', () =>
    expect(readValues('image,colour\nz.jpg,red')).rejects.toThrow('No column of t.csv'));
});
