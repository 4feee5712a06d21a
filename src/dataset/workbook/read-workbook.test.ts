import { strToU8, zipSync } from 'fflate';
import { expect, it } from 'vitest';
import { importTestFiles } from '../../testing/import-files.ts';
import { parseExcel } from '../tables/excel.ts';

/** Each sheet is `{ name, rows, after, state, type }`, with XML in `rows` and `after`. */
function createWorkbook(sheets, { strings = '', styles = '', properties = '' } = {}) {
  const relate = (id, type, target) => `<Relationship Id="${id}" Type="http://x/${type}" Target="${target}"/>`;
  const tabs = sheets.map(
    ({ name = 'Sheet', state = 'visible' }, index) => `<sheet name="${name}" state="${state}" r:id="r${index}"/>`,
  );
  const parts = {
    'xl/workbook.xml': `<workbook>${properties}<sheets>${tabs.join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': [
      ...sheets.map(({ type = 'worksheet' }, index) => relate(`r${index}`, type, `${index}.xml`)),
      relate('s', 'sharedStrings', '/xl/strings.xml'),
      relate('f', 'styles', 'styles.xml'),
    ].join(''),
    'xl/strings.xml': `<sst>${strings}</sst>`,
    'xl/styles.xml': `<styleSheet>${styles}</styleSheet>`,
  };
  for (const [index, { rows = '', after = '' }] of sheets.entries())
    parts[`xl/${index}.xml`] = `<worksheet><sheetData>${rows}</sheetData>${after}</worksheet>`;
  return zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)])));
}

const createCell = (text, attributes = '') => `<c${attributes} t="inlineStr"><is><t>${text}</t></is></c>`;
const createRows = (...rows) =>
  rows.map((row) => `<row>${row.map((text) => createCell(text)).join('')}</row>`).join('');
const readRecords = async (sheet, options) => (await parseExcel(createWorkbook([sheet], options)))[0].records;

it('reads visible worksheets only, with cells that have no reference', async () => {
  const workbook = createWorkbook([
    { name: 'Old', state: 'hidden', rows: createRows(['old']) },
    { name: 'Chart', type: 'chartsheet' },
    { name: 'Bags &amp; shoes', rows: createRows(['a', 'b'], ['c', 'd']) },
    { name: 'Lists', state: 'veryHidden', rows: createRows(['list']) },
  ]);
  expect(await parseExcel(workbook)).toEqual([
    {
      sheet: 'Bags & shoes',
      records: [
        ['a', 'b'],
        ['c', 'd'],
      ],
    },
  ]);
});

it('repeats a merged value on each row that exists, in its first column', async () => {
  const records = await readRecords({
    rows: createRows(['Title'], ['tote', '1'], ['', '2'], ['hobo', '3'], ['', '4']),
    after: '<mergeCells><mergeCell ref="A1:B1"/><mergeCell ref="A2:A3"/><mergeCell ref="A4:A1048576"/></mergeCells>',
  });
  expect(records.map((row) => row.join())).toEqual(['Title', 'tote,1', 'tote,2', 'hobo,3', 'hobo,4']);
});

it('stores nothing for the cells between a table and a stray value', async () => {
  const stray = `<row r="1048576">${createCell('x', ' r="XFD1048576"')}</row>`;
  const rows = createRows(['image', 'label'], ['1.jpg', 'tote'], ['2.jpg', 'hobo']) + stray;
  expect(Object.values(await readRecords({ rows })).map((row) => Object.keys(row).length)).toEqual([2, 2, 2, 1]);
  const { records } = await importTestFiles(['1.jpg', '2.jpg', ['t.xlsx', createWorkbook([{ rows }])]]);
  expect(records.map(({ label }) => label)).toEqual(['tote', 'hobo']);
});

it.each([
  ['<c t="s"><v>0</v></c>', '赤 bag\r'],
  ['<c t="str"><f>A2</f><v>a &lt; b</v></c>', 'a < b'],
  ['<c t="b"><v>1</v></c>', 'true'],
  ['<c t="e"><v>#N/A</v></c>', undefined],
  ['<c><v>1.1000000000000001</v></c>', '1.1'],
  ['<c><v>12345678901234567890</v></c>', '12345678901234567890'],
  ['<c s="1"><v>45292</v></c>', '2024-01-01'],
  ['<c s="2"><v>45292.5</v></c>', '2024-01-01T12:00:00.000Z'],
  ['<c s="3"><v>123</v></c>', '00123'],
  ['<c s="4"><v>12.5</v></c>', '12.5'],
])('reads %s as %j', async (cell, expected) => {
  const codes = ['d/m/yy h:mm', '00000', '[Red]0.0&quot; days&quot;'];
  const formats = codes.map((code, index) => `<numFmt numFmtId="${164 + index}" formatCode="${code}"/>`);
  const cellStyles = [0, 14, 164, 165, 166].map((id) => `<xf numFmtId="${id}"/>`);
  const records = await readRecords(
    { rows: `<row>${cell}</row>` },
    {
      strings: '<si><r><t>赤</t></r><r><t xml:space="preserve"> bag_x000D_</t></r><rPh><t>アカ</t></rPh></si>',
      styles: `<numFmts>${formats.join('')}</numFmts><cellXfs>${cellStyles.join('')}</cellXfs>`,
    },
  );
  expect(records[0]?.[0]).toBe(expected);
});

it('counts days from 1904 where the workbook says so', async () => {
  const options = { properties: '<workbookPr date1904="1"/>', styles: '<cellXfs><xf numFmtId="14"/></cellXfs>' };
  expect(await readRecords({ rows: '<row><c><v>1</v></c></row>' }, options)).toEqual([['1904-01-02']]);
});

it('rejects a missing shared string, and XML over the limit', async () => {
  await expect(readRecords({ rows: '<row><c t="s"><v>3</v></c></row>' })).rejects.toThrow('damaged');
  const workbook = Buffer.from(createWorkbook([{}]));
  workbook.writeUInt32LE(200_000_001, workbook.indexOf('PK\x01\x02') + 24);
  await expect(parseExcel(workbook)).rejects.toThrow('over the limit of 200 MB');
});
