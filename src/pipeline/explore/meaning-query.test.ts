import { expect, test } from 'vitest';
import { describeQuery, formatQuery, parseQuery } from './query.ts';
import { searchRecords } from './search.ts';

const LEARNED = { attributes: ['gold'], classes: ['clutch'], hasMeaning: true };

test.each([
  ['a striped tote on a wooden table', 'shows or says “striped tote on a wooden table”'],
  ['dog without a red ball', 'shows or says “dog” and neither shows nor says “red ball”'],
  ['black cat or white dog', 'shows or says “black cat” or shows or says “white dog”'],
  ['table with 4 legs SKU12', 'shows or says “table with 4 legs” and says “SKU12”'],
  ['beach, palm tree', 'shows or says “beach” and shows or says “palm tree”'],
  ['gold clutch on a table', 'looks “gold” and is “clutch” and shows or says “table”'],
  ['tote "B0 123" text:suede', 'shows or says “tote” and says “B0 123” and says “suede”'],
  ['looks:"gold clutch" -zip', 'shows or says “gold clutch” and neither shows nor says “zip”'],
])('%s', (query, expected) => {
  const conditions = parseQuery(query, LEARNED);
  expect(describeQuery(conditions)).toBe(expected);
  expect(parseQuery(formatQuery(conditions, LEARNED), LEARNED)).toEqual(conditions);
});

const RECORDS = [
  { text: 'A toy', scores: { dog: 2, cat: -4 } },
  { text: 'A dog collar', scores: { dog: -6, cat: -4 } },
  { text: 'A toy', scores: { dog: 5, cat: 1 } },
  { text: 'A toy', scores: { dog: -1, cat: -4 } },
];

test.each([
  ['dog', [2, 0, 1]],
  ['dog not cat', [0, 1]],
  ['not dog', [3]],
  ['dog text:toy', [2, 0]],
  ['dog clutch', [0]],
  ['horse', []],
])('the search %s finds %j', (query, expectedOrder) => {
  const searchable = {
    records: RECORDS.map(({ text }, index) => ({ id: `${index}`, images: [], text })),
    getClass: (row) => (row === 0 ? 'clutch' : 'tote'),
    getMeaningScores: (phrase) => Float32Array.from(RECORDS, ({ scores }) => scores[phrase] ?? -5),
  };
  expect(searchRecords(searchable, parseQuery(query, LEARNED)).order).toEqual(expectedOrder);
});
