import { execFileSync } from 'node:child_process';
import { mkdtempDisposableSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import * as fc from 'fast-check';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import Papa from 'papaparse';
import { describe, expect, it } from 'vitest';
import which from 'which';
import writeExcelFile from 'write-excel-file/node';
import { encodeText } from '../../dataset/decode-text.ts';
import { parseExcel } from '../../dataset/tables/excel.ts';
import { importTestFiles } from '../../testing/import-files.ts';
import { writeCsv } from '../csv.ts';
import { writeFilledCsv, writeFilledTable } from './write-table.ts';

const predict = (value) => ({ value, source: 'predicted', confidence: 0.97 });

/** `cells` are by record id. */
async function fillTable(name, content, cells, { column = 'colour', addsSourceColumns = true } = {}) {
  const dataset = await importTestFiles(['a.jpg', 'b.jpg', 'c.jpg', [name, content]]);
  const columns = [{ name: column, cells: new Map(Object.entries(cells)) }];
  const { name: fileName, blob } = await writeFilledTable({ dataset, columns, addsSourceColumns });
  return { name: fileName, bytes: await blob.bytes(), text: await blob.text() };
}

describe('CSV', () => {
  it('fills gaps in place, and leaves the title, quotes, spaces and formula-like cells as they were', async () => {
    const csv =
      'Spring\r\n\r\nimage;phone;Colour;delta\r\n"b.jpg";+44 20; Navy ;-5 cm\r\na.jpg;"=""007""";n/a\nc.jpg;;-;';
    const { name, text } = await fillTable('list.csv', csv, { 'a.jpg': predict('Red') });
    expect(name).toBe('list-filled.csv');
    expect(text).toBe(
      'Spring\r\n\r\nimage;phone;Colour;delta;colour source;colour confidence\r\n"b.jpg";+44 20; Navy ;-5 cm;given;\r\n' +
        'a.jpg;"=""007""";Red;;predicted;0.97\nc.jpg;;-;;;',
    );
  });

  it('gives rows that share an image, or have none, the values of their own records', async () => {
    const cells = Object.fromEntries(['A1', 'A2', 'C1'].map((id) => [id, predict(`for ${id}`)]));
    const csv = 'sku,image\nA1,a.jpg\nA2,a.jpg\nB1,b.jpg\nC1,\n';
    const { text } = await fillTable('t.csv', csv, cells, { addsSourceColumns: false });
    expect(text).toBe('sku,image,colour\nA1,a.jpg,for A1\nA2,a.jpg,for A2\nB1,b.jpg,\nC1,,for C1\n');
  });

  it('fills the first row of a product, and not the rows that only add its images', async () => {
    const csv = 'handle,title,image,colour\ntote,Big tote,a.jpg,\ntote,,b.jpg,\ncap,Wool cap,c.jpg,Red\n';
    const { text } = await fillTable('t.csv', csv, { tote: predict('Tan') }, { addsSourceColumns: false });
    expect(text).toBe(csv.replace('a.jpg,', 'a.jpg,Tan'));
  });

  it('changes a given cell only where a person corrected it', async () => {
    const cells = { 'a.jpg': predict('Tan'), 'b.jpg': { value: 'Tan', source: 'reviewed' } };
    const csv = 'image,colour\na.jpg,Red\nb.jpg,Red\n';
    const { text } = await fillTable('t.csv', csv, cells, { addsSourceColumns: false });
    expect(text).toBe('image,colour\na.jpg,Red\nb.jpg,Tan\n');
  });

  it('updates the predictions and the added columns of an earlier export', async () => {
    const header = 'image,colour,colour source,colour confidence\n';
    const csv = `${header}a.jpg,Red,predicted,0.91\nb.jpg,Red,predicted,0.92\nc.jpg,Tan,reviewed,\n`;
    const cells = { 'a.jpg': predict('Tan'), 'c.jpg': { value: 'Tan', source: 'given' } };
    const { text } = await fillTable('t.csv', csv, cells, { addsSourceColumns: false });
    expect(text).toBe(`${header}a.jpg,Tan,predicted,0.97\nb.jpg,,,\nc.jpg,Tan,reviewed,\n`);
  });

  it('guards the cells that it writes against running as formulas', async () => {
    const { text } = await fillTable('t.csv', 'image,x\na.jpg,=1\n', { 'a.jpg': predict('=2') }, { column: '@c' });
    expect(text).toBe(`image,x,"'@c","'@c source","'@c confidence"\na.jpg,=1,"'=2",predicted,0.97\n`);
  });

  it('keeps every other byte, in any encoding and around damaged characters', async () => {
    const titles = {
      'utf-8': 'Sac doré écru',
      'utf-16le': 'Sac doré écru',
      'windows-1252': 'Sac à main doré, fermé et très léger',
      shift_jis: '黒いソファの表示です、ポーチと机',
    };
    const rows = fc.array(fc.boolean(), { minLength: 3, maxLength: 3 });
    await fc.assert(
      fc.property(fc.constantFrom(...Object.keys(titles)), rows, rows, async (encoding, isFilled, isDamaged) => {
        const encode = (text) => [...encodeText(text, encoding)];
        const createFile = (values) =>
          Uint8Array.from([
            ...encode(`${encoding === 'utf-16le' ? '\ufeff' : ''}image\ttitle\tcolour\r\n`),
            ...['a', 'b', 'c'].flatMap((stem, index) => [
              ...encode(`${stem}.jpg\t${titles[encoding]}`),
              ...(encoding === 'utf-8' && isDamaged[index] ? [[0xc3], [0xe2, 0x82], [0xff]][index] : []),
              ...encode(`\t${values[index]}\r\n`),
            ]),
          ]);
        const values = isFilled.map((hasValue) => (hasValue ? titles[encoding].slice(0, 8).trim() : ''));
        const cells = Object.fromEntries(
          values.flatMap((value, index) => (value ? [[`${'abc'[index]}.jpg`, predict(value)]] : [])),
        );
        const { bytes } = await fillTable('t.tsv', createFile(['', '', '']), cells, { addsSourceColumns: false });
        expect(bytes).toEqual(createFile(values));
      }),
      { numRuns: 25 },
    );
  });

  it('refuses a value that the file’s encoding cannot hold', async () => {
    const csv = encodeText('image,title\na.jpg,Sac à main doré et très léger\nb.jpg,Étui fermé\n', 'windows-1252');
    await expect(fillTable('t.csv', csv, { 'a.jpg': predict('黒') })).rejects.toThrow(
      /t\.csv is in .* cannot hold .*黒/,
    );
  });

  it('adds record ids to a new file only where they differ from the image paths', async () => {
    const write = (id, images) => {
      const columns = [{ name: 'colour', cells: new Map([[id, predict('red')]]) }];
      return writeFilledCsv({ records: [{ id, images }], columns, addsSourceColumns: false }).text();
    };
    expect(await write('a.jpg', ['a.jpg'])).toBe('image,colour\r\na.jpg,red\r\n');
    expect(await write('A1', ['a.jpg', 'b.jpg'])).toBe('image,record,colour\r\na.jpg; b.jpg,A1,red\r\n');
  });

  it('writes a new file that reads back, with no cell that could be evaluated as a formula', async () => {
    const cell = fc.string({ unit: fc.constantFrom(...'=+-@ \t\n",;a1é') });
    await fc.assert(
      fc.property(fc.array(fc.tuple(cell, cell), { minLength: 1 }), async (rows) => {
        const text = (await writeCsv(rows).text()).slice(0, -2);
        const read = Papa.parse(text, { delimiter: ',', newline: '\r\n' }).data.flat();
        expect(read.map((value) => value.replace(/^'/, ''))).toEqual(rows.flat());
        for (const value of read) expect(value).not.toMatch(/^\s*([=@]|[+-].*[a=@+-])/s);
      }),
    );
    expect(await writeCsv([[-1.5, '-2', '=1+1', NaN, undefined]]).text()).toBe(`-1.5,-2,"'=1+1",,\r\n`);
  });
});

describe('JSON', () => {
  it.each([
    ['t.json', '{"rows": [\n', ' }]}'],
    ['t.jsonl', '', '}\n'],
  ])('changes no other character of %s', async (name, before, after) => {
    const createRecord = (value) => `{"file": "a.jpg", "colour":  ${value}, "n": 12345678901234567890, "2": 1.0`;
    await fc.assert(
      fc.property(
        fc.string({ minLength: 1 }).filter((value) => value.trim()),
        async (value) => {
          const { text } = await fillTable(name, before + createRecord('NaN') + after, { 'a.jpg': predict(value) });
          const added = ', "colour source": "predicted", "colour confidence": 0.97';
          expect(text).toBe(before + createRecord(JSON.stringify(value)) + added + after);
        },
      ),
      { numRuns: 10 },
    );
  });

  it('fills a nested list as a list, and adds a field that a record lacks', async () => {
    const lines = '{"file": "a.jpg", "tags": {"material": []}}\n{"file": "b.jpg"}\n';
    const cells = { 'a.jpg': predict('leather; suede'), 'b.jpg': predict('wool') };
    const { text } = await fillTable('t.jsonl', lines, cells, { column: 'tags.material', addsSourceColumns: false });
    expect(text).toBe(
      lines.replace('[]', '["leather","suede"]').replace('"b.jpg"', '"b.jpg", "tags.material": "wool"'),
    );
  });
});

const SHEET_PATH = 'xl/worksheets/sheet2.xml';
const RELATIONSHIP_TYPES = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

/** The products are in A3:C6 of the second sheet. `before` and `after` are XML around its rows. */
async function createWorkbook({ before = '', after = '', parts = {} } = {}) {
  const data = [['Title'], [], ['image', 'price', 'colour'], ['b.jpg', 12.5, 'Navy'], ['a.jpg', 3], ['c.jpg', 4]];
  const sheets = [
    { sheet: 'Notes', data: [['Read me'], ['first']] },
    { sheet: 'Bags & more', data },
  ];
  const files = unzipSync(await writeExcelFile(sheets).toBuffer());
  const xml = strFromU8(files[SHEET_PATH]).replace('<sheetData>', `${before}$&`).replace('</sheetData>', `$&${after}`);
  for (const [path, text] of Object.entries({ [SHEET_PATH]: xml, ...parts })) files[path] = strToU8(text);
  return zipSync(files);
}

async function fillWorkbook(layout, cells = { 'a.jpg': predict('Red') }) {
  const { bytes } = await fillTable('t.xlsx', await createWorkbook(layout), cells);
  const files = unzipSync(bytes);
  return { bytes, readPart: (path = SHEET_PATH) => strFromU8(files[path]) };
}

const TABLE_LAYOUT = {
  after: `<tableParts count="1"><tablePart xmlns:r="${RELATIONSHIP_TYPES}" r:id="t1"/></tableParts>`,
  parts: {
    'xl/worksheets/_rels/sheet2.xml.rels': `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="t1" Type="${RELATIONSHIP_TYPES}/table" Target="../tables/table1.xml"/></Relationships>`,
    'xl/tables/table1.xml': `<table xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" id="1" name="T" displayName="T" ref="A3:C6"><autoFilter ref="A3:C6"/><tableColumns count="3"><tableColumn id="1" name="image"/><tableColumn id="2" name="price"/><tableColumn id="7" name="colour"/></tableColumns></table>`,
  },
};
const HIDDEN_COLUMNS = '<cols><col min="4" max="16384" width="0" hidden="1" customWidth="1"/></cols>';
const createMerges = (...references) =>
  `<mergeCells count="${references.length}">${references.map((ref) => `<mergeCell ref="${ref}"/>`).join('')}</mergeCells>`;

describe('workbooks', () => {
  it('writes any value as text, and leaves the other sheets and cells alone', async () => {
    await fc.assert(
      fc.property(fc.stringMatching(/^=[a-z<>&"'$é]{1,9}$/u), async (value) => {
        const [notes, bags] = await parseExcel((await fillWorkbook({}, { 'a.jpg': predict(value) })).bytes);
        expect(notes.records).toEqual([['Read me'], ['first']]);
        expect(bags.records[2]).toEqual(['image', 'price', 'colour', 'colour source', 'colour confidence']);
        expect(bags.records[3].slice(0, 4)).toEqual(['b.jpg', '12.5', 'Navy', 'given']);
        expect(bags.records[4]).toEqual(['a.jpg', '3', value, 'predicted', '0.97']);
      }),
      { numRuns: 10 },
    );
  });

  it('extends a filter and a table to the added columns', async () => {
    expect((await fillWorkbook({ after: '<autoFilter ref="A3:C6"/>' })).readPart()).toContain(
      '<autoFilter ref="A3:E6"/>',
    );
    const table = (await fillWorkbook(TABLE_LAYOUT)).readPart('xl/tables/table1.xml');
    expect(table).toContain('ref="A3:E6"><autoFilter ref="A3:E6"/><tableColumns count="5">');
    expect(table).toContain('<tableColumn id="8" name="colour source"/><tableColumn id="9" name="colour confidence"/>');
  });

  it('shows the added columns, and hides the rest as before', async () => {
    const xml = (await fillWorkbook({ before: HIDDEN_COLUMNS })).readPart();
    expect(xml).toContain('<col min="4" max="5" width="18" customWidth="1"/>');
    expect(xml).toMatch(/<col [^>]*hidden="1"[^>]* min="6" max="16384"\/>/);
  });

  it('adds its columns outside a merge', async () => {
    const xml = (await fillWorkbook({ after: createMerges('C3:D3', 'C4:D4', 'C5:D5') })).readPart();
    expect(xml).toMatch(/<c r="E3"[^>]*><is><t[^>]*>colour source</);
    expect(xml).toContain('<mergeCell ref="C5:D5"/>');
  });

  it('splits a merge whose rows get different values', async () => {
    const cells = { 'a.jpg': { value: 'Red', source: 'reviewed' } };
    const { bytes, readPart } = await fillWorkbook({ after: createMerges('C4:C6') }, cells);
    expect(readPart()).not.toContain('mergeCell');
    expect((await parseExcel(bytes))[1].records.slice(3).map((row) => row[2])).toEqual(['Navy', 'Red', 'Navy']);
  });
});

const libreOffice = which.sync('soffice', { nothrow: true });
if (!libreOffice) console.warn('Skipping the LibreOffice test: `soffice` is not on PATH.');

it.skipIf(!libreOffice)('LibreOffice opens the exports, with the filled cell tinted and no formula run', async () => {
  using directory = mkdtempDisposableSync(`${tmpdir()}/filled-`);
  const cells = { 'a.jpg': predict('=1+1') };
  const csv = 'image,price,colour\nb.jpg,12.5,Navy\na.jpg,3,\n';
  writeFileSync(`${directory.path}/text.csv`, (await fillTable('t.csv', csv, cells)).bytes);
  writeFileSync(
    `${directory.path}/book.xlsx`,
    (await fillWorkbook({ ...TABLE_LAYOUT, before: HIDDEN_COLUMNS }, cells)).bytes,
  );
  const profile = `-env:UserInstallation=file://${directory.path}/profile`;
  execFileSync(libreOffice, [profile, '--headless', '--convert-to', 'html', 'text.csv', 'book.xlsx'], {
    cwd: directory.path,
    stdio: 'ignore',
  });

  const [text, book] = ['text', 'book'].map((name) => readFileSync(`${directory.path}/${name}.html`, 'utf8'));
  const listCells = (html) => Array.from(html.matchAll(/<td.*?<\/td>/gs), ([cell]) => cell.replace(/<[^>]*>/g, ''));
  expect(listCells(text).slice(-5)).toEqual(['a.jpg', '3', "'=1+1", 'predicted', '0.97']);
  expect(listCells(book).join('|')).toContain('a.jpg|3|=1+1|predicted|0.97');
  expect(book.match(/<td[^>]*bgcolor="#FFF2CC".*?<\/td>/gs).map((cell) => listCells(cell)[0])).toEqual(['=1+1']);
});
