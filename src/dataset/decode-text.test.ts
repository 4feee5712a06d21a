import { expect, it } from 'vitest';
import { range } from '../math/arrays.ts';
import { importTestFiles } from '../testing/import-files.ts';
import { buildRecords } from './build-records.ts';
import { decodeText, encodeText } from './decode-text.ts';

const writeSheet = (titles, rowCount = 30) =>
  ['image;title', ...range(rowCount).map((index) => `${index}.jpg;${titles[index % titles.length]}`)].join('\r\n');

it.each([
  ['windows-1252', ['Sac à main en cuir', 'Sac à dos imperméable', 'Pochette de soirée dorée']],
  ['windows-1252', ['Große Tasche für Damen', 'Geldbörse aus Leder, grün']],
  ['windows-1250', ['Duża skórzana torebka na ramię', 'Mały portfel z łańcuszkiem, żółty']],
  ['windows-1251', ['Большая кожаная сумка', 'Маленький кошелёк на молнии']],
  ['windows-1254', ['Büyük deri omuz çantası', 'Küçük bağcıklı sırt çantası, yeşil']],
  ['macroman', ['Sac à main en cuir véritable', 'Pochette de soirée dorée, très légère']],
  ['big5', ['黑色真皮手提包，適合每天使用', '這是一個紅色的小錢包']],
  ['shift_jis', ['黒い革のハンドバッグです', '赤い小さな財布']],
  ['utf-16be', ['Sac à main', '財布']],
])('decodeText detects a sheet in %s', (encoding, titles) => {
  const text = writeSheet(titles);
  expect(decodeText(encodeText(text, encoding))).toBe(text);
});

it('keeps a UTF-8 sheet with one damaged byte in UTF-8, and names the line', async () => {
  const bytes = Buffer.concat([Buffer.from('image,title\na.jpg,doré\nb.jpg,caf'), Buffer.of(0xc3), Buffer.from('\n')]);
  const { tables, records, notices } = await importTestFiles(['a.jpg', 'b.jpg', ['t.csv', bytes]]);
  expect([tables[0].encoding, ...records.map(({ text }) => text)]).toEqual(['utf-8', 'doré', 'caf\ufffd']);
  expect(notices).toEqual([expect.stringContaining('t.csv: Line 3')]);
});

it('reads a table again in the encoding that the user selects', async () => {
  const dataset = await importTestFiles([
    'a.jpg',
    ['t.csv', encodeText('image,Größe,label,title\na.jpg,S,Größe,Eine schöne Tasche für die Reise', 'windows-1252')],
  ]);
  const columns = { image: 'image', label: 'Größe', text: [] };
  const { tables, records } = buildRecords(dataset, { table: 0, columns, encoding: 'windows-1251' });
  expect([dataset.tables[0].encoding, dataset.records[0].label]).toEqual(['windows-1252', 'Größe']);
  expect([tables[0].encoding, records[0].label]).toEqual(['windows-1251', 'GrцЯe']);
});
