import * as fc from 'fast-check';
import Papa from 'papaparse';
import { expect, it } from 'vitest';
import { parseCsv, scanCsv } from './csv.ts';

it('scanCsv reads what a standard writer writes, and its offsets enclose each field', async () => {
  const cell = fc.string({ unit: fc.constantFrom('a', '1', ' ', '"', ',', ';', '\t', '\n', '\r\n'), maxLength: 6 });
  const rows = fc.array(fc.array(cell, { minLength: 2, maxLength: 4 }), { minLength: 1, maxLength: 5 });
  await fc.assert(
    fc.property(
      rows,
      fc.constantFrom(',', ';', '\t'),
      fc.constantFrom('\n', '\r\n', '\r'),
      (body, delimiter, newline) => {
        const expected = [['x', 'y'], ...body];
        const text = Papa.unparse(expected, { delimiter, newline });
        const scanned = [...scanCsv(text, delimiter)];
        expect(scanned.map(({ cells }) => cells)).toEqual(expected);
        const copyRow = ({ cells, offsets }) =>
          cells.map((_, index) => text.slice(offsets[2 * index], offsets[2 * index + 1])).join(delimiter);
        expect(scanned.map(copyRow).join(newline)).toBe(text);
      },
    ),
  );
});

it.each([
  ['a quoted first word', '"Nova" tote', '"Nova" tote'],
  ['an inch mark', 'Tote 12" wide', 'Tote 12" wide'],
  ['a mark that a later inch mark would close', '"Nova tote', '"Nova tote'],
  ['marks that are not doubled', '"12" wide; black"', '12" wide; black'],
  ['marks escaped with a backslash', '"The \\"Nova\\" tote"', 'The "Nova" tote'],
])('parseCsv keeps every row despite %s', (_, field, expected) => {
  expect(parseCsv(`image;title;type\na.jpg;${field};x\nb.jpg;Sleeve 13";y\n`).records.slice(1)).toEqual([
    ['a.jpg', expected, 'x'],
    ['b.jpg', 'Sleeve 13"', 'y'],
  ]);
});

it.each([
  ['a.jpg 0\nb.jpg  1', ['b.jpg', '1']],
  ['a.jpg A red bag\nb.jpg A tote, in black leather', ['b.jpg', 'A tote, in black leather']],
  ['my photo.jpg\nyour photo.jpg', ['your photo.jpg']],
  ['\ufeffsep=;\na,b;c,d', ['a,b', 'c,d']],
])('parseCsv finds the delimiter of %j', (text, expected) => expect(parseCsv(text).records[1]).toEqual(expected));
