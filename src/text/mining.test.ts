import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { getRows } from '../math/matrix.ts';
import { labelSettings } from './label-settings.ts';
import { mineWeakLabels } from './weak-labels.ts';
import { findMentions } from './mining.ts';

const aware = labelSettings.parse({});
const exact = labelSettings.parse({ mining: 'exact' });
const formatMentions = (text, term, settings = aware) =>
  findMentions(text, [term], settings).map(({ start, end, role }) => `${text.slice(start, end)}: ${role}`);
const mineLabelRows = (texts, terms, settings) =>
  getRows(mineWeakLabels(texts, terms, settings)).map((row) => [...row]);

test('exact mining matches only whole words, ignoring case', () => {
  expect(formatMentions('Tailored, crimson, reds.RED lining', 'red', exact)).toEqual(['RED: whole']);
});

test.each([
  ['A crimson purse', 'red', 'crimson: whole'],
  ['Ankle-Boots for winter', 'ankle boot', 'Ankle-Boots: whole'],
  ['Two clutches', 'clutch', 'clutches: whole'],
  ['Black zip wallet', 'black', 'Black: whole'],
  ['Black leather with studs', 'black', 'Black: whole'],
  ['Colour: red. Lining: silk', 'red', 'red: whole'],
  ['Has a chain strap', 'chain', 'chain: whole'],
  ['Gold-tone hardware adds shine', 'gold', 'Gold: part'],
  ['Black and gold buckles', 'black', 'Black: part'],
  ['Lined in red satin', 'red', 'red: part'],
  ['Hardware colour: silver', 'silver', 'silver: part'],
  ['Canvas with leather trim', 'leather', 'leather: part'],
  ['A quilted lining', 'quilted', 'quilted: part'],
  ['Comes without a bow', 'bow', 'bow: negated'],
  ["It isn't red", 'red', 'red: negated'],
  ['A leather-free bag', 'leather', 'leather: negated'],
  ['Available colours: black, navy, red', 'red', 'red: variant'],
  ['Available colours: saddle leather, red leather', 'red', 'red: variant'],
  ['Available in red. Light, roomy', 'red', 'red: whole'],
  ['Holds your phone, keys and wallet', 'wallet', 'wallet: part'],
  ['Holds its shape. Red suede', 'red', 'Red: whole'],
  ['In brown or blue', 'brown', 'brown: variant'],
  ['Also comes in red', 'red', 'red: variant'],
])('aware mining classifies "%s"', (text, term, expected) => {
  expect(formatMentions(text, term)).toEqual([expected]);
});

test('terms that overlap are each found', () => {
  const mentions = findMentions('Navy leather, available in navy', ['blue', 'navy', 'navy leather'], aware);
  expect(mentions.map(({ term, role }) => `${term} ${role}`)).toEqual([
    'blue whole',
    'navy whole',
    'navy leather whole',
    'blue whole',
    'navy whole',
  ]);
});

test('any sequence of description words gives mentions that lie inside the text', async () => {
  const words = fc.constantFrom(
    'red',
    'Navy',
    'blue',
    'or',
    'no',
    'lining',
    'in',
    'leather',
    'available',
    ',',
    '.',
    '-',
  );
  await fc.assert(
    fc.property(fc.array(words), (parts) => {
      const text = parts.join(' ');
      const mentions = findMentions(text, ['Red', 'red', 'navy', 'blue', '?'], aware);
      for (const { start, end } of mentions) expect(text.slice(start, end)).toMatch(/^(red|Navy|blue)$/);
    }),
  );
});

test('synonyms can be replaced', () => {
  const settings = { ...aware, synonyms: [{ term: 'Red', words: ['rot', 'fire engine'] }] };
  expect(formatMentions('crimson; rot; fire-engine', 'red', settings)).toEqual(['rot: whole', 'fire-engine: whole']);
});

test('exact labels need exactly one of the terms', () => {
  expect(mineLabelRows(['red, red', 'red and black', 'blue', undefined], ['red', 'black'], exact).flat()).toEqual([
    1, -1, 0, 0, 0, 0, 0, 0,
  ]);
});

test('aware labels are negative for another colour, and split the weight between two', () => {
  const texts = ['navy bag', 'red/black bag with a bow', 'red lining', 'no bow'];
  expect(mineLabelRows(texts, ['red', 'bow'], aware).flat()).toEqual([-1, 0, 0.5, 1, 0, 0, 0, -1]);
});
