import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeQuery, formatQuery, parseQuery, toggleCondition } from './query.ts';
import { searchRecords } from './search.ts';

const learned = { attributes: ['red', 'gold', 'rose gold'], classes: ['clutch', 'hobo', 'living_room', 'no entry'] };
const readConditions = (query) =>
  parseQuery(query, learned).map(({ kind, name, negated }) => `${negated ? '-' : ''}${kind}:${name}`);

test.each([
  'red clutch not gold',
  'red clutches not gold',
  'red clutches that are not gold',
  'show me the red clutches that aren’t gold',
  '"red", "clutch", not "gold"',
  'Red and CLUTCH -gold',
  '“red” clutch without gold',
])('reads %s as two attributes and a class', (query) =>
  expect(readConditions(query)).toEqual(['attribute:red', 'class:clutch', '-attribute:gold']),
);

test('takes the longest learned name, and anything else as text', () => {
  expect(readConditions('rose gold living room no entry zip "card slots" -text:red constructor')).toEqual([
    'attribute:rose gold',
    'class:living_room',
    'class:no entry',
    'text:zip',
    'text:card slots',
    '-text:red',
    'text:constructor',
  ]);
});

test.each(['', 'not', '- , ( *', '""', 'text:'])('finds no condition in the unfinished %j', (query) => {
  expect(readConditions(query)).toEqual([]);
});

test.each([
  ['red or gold hobos', '(looks “red” or looks “gold”) and is “hobo”'],
  ['zip, strap or buckle', 'says “zip” or says “strap” or says “buckle”'],
  ['not red or gold', 'does not look “red” and does not look “gold”'],
  ['not zip, strap or buckle', 'does not say “zip” and does not say “strap” and does not say “buckle”'],
  ['neither red nor gold', 'does not look “red” and does not look “gold”'],
  ['red or not gold', 'looks “red” or does not look “gold”'],
  ['red clutch or gold hobo', '(looks “red” and is “clutch”) or (looks “gold” and is “hobo”)'],
  ['clutch hobo without a zip', '(is “clutch” or is “hobo”) and does not say “zip”'],
  ['or living rooms or', 'is “living_room”'],
  ['can', 'says “can”'],
])('describes %j as %s, and formats it as an equivalent query', (query, expected) => {
  const conditions = parseQuery(query, learned);
  expect(describeQuery(conditions)).toBe(expected);
  expect(parseQuery(formatQuery(conditions, learned), learned)).toEqual(conditions);
});

test.each([
  ['shoe', 'shoes'],
  ['accessories', 'Accessory'],
  ['scarves', 'scarf'],
  ['knife', 'knives'],
  ['hoboes', 'hobo'],
  ['dresses', 'dress'],
])('%s finds the class and the text %s', (query, name) => {
  expect(parseQuery(query, { attributes: [], classes: [name] })).toEqual([{ kind: 'class', name, negated: false }]);
  const searchable = { records: [{ id: '1', images: [], text: `One ${name}.` }] };
  expect(searchRecords(searchable, [{ kind: 'text', name: query, negated: false }]).order).toEqual([0]);
});

test('prefers the exact class to its singular or plural', () => {
  const names = { attributes: [], classes: ['glass', 'glasses'] };
  expect(parseQuery('Glass Glasses', names).map(({ name }) => name)).toEqual(['glass', 'glasses']);
});

test('negating one alternative keeps the others required', () => {
  const conditions = toggleCondition(parseQuery('clutch red or gold', learned), 'attribute', 'red');
  expect(formatQuery(conditions, learned)).toBe('clutch gold not red');
});

test('a formatted query parses back the same', async () => {
  const arbitraryCondition = (kind, names) =>
    fc.record({ kind: fc.constant(kind), name: fc.constantFrom(...names), negated: fc.boolean() });
  const condition = fc.oneof(
    arbitraryCondition('attribute', learned.attributes),
    arbitraryCondition('class', learned.classes),
    arbitraryCondition('text', ['red', 'rose', 'not', 'and', 'card slots']),
  );
  await fc.assert(
    fc.property(fc.array(condition), (conditions) => {
      expect(parseQuery(formatQuery(conditions, learned), learned)).toEqual(conditions);
    }),
  );
});

const records = [
  { id: 'a.jpg', images: ['a.jpg'], label: 'clutch', text: 'Two zips, card-slots' },
  { id: 'SKU-77', images: ['b.jpg', 'b_lining.jpg'], label: 'clutch', text: 'Unzipped. A zip.' },
  { id: 'zip_c.jpg', images: ['zip_c.jpg'], label: 'hobo' },
  { id: 'd.jpg', images: ['d.jpg'], label: 'clutch', text: 'Unzip 赤い鞄です' },
  { id: 'e.jpg', images: ['e.jpg'] },
];
const SCORES = { red: [1, 3, 5, -Infinity, NaN], gold: [-4, -1, 2, -1, NaN] };
const search = (query) =>
  searchRecords(
    { records: records, getClass: (row) => records[row].label, getScores: (term) => Float32Array.from(SCORES[term]) },
    parseQuery(query, learned),
  ).order;

test.each([
  ['', [0, 1, 2, 3, 4]],
  ['zip', [0, 1, 2]],
  ['zips', [0, 1, 2]],
  ['not zip', [3, 4]],
  ['lining or slots', [0, 1]],
  ['red or gold', [2, 1, 0, 3]],
  ['hobo or lining', [1, 2]],
  ['"card slot"', [0]],
  ['鞄', [3]],
  ['sku-77', [1]],
  ['lining', [1]],
  ['(zip*', [0, 1, 2]],
  ['clutch hobo', [0, 1, 2, 3]],
  ['not clutch', [2, 4]],
  ['red', [2, 1, 0]],
  ['red clutch', [1, 0]],
  ['red not gold', [0, 1]],
])('%j finds %j', (query, order) => expect(search(query)).toEqual(order));
