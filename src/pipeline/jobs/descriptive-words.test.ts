import { expect, test } from 'vitest';
import { range } from '../../math/arrays.ts';
import { createRandom } from '../../math/random.ts';
import { loadTokeniser } from '../../text/load-tokeniser.ts';
import { mineWeakLabels } from '../../text/weak-labels.ts';
import { flagDescriptiveWords } from './descriptive-words.ts';

/** `createRecord` gets a function that draws one of its arguments. */
async function selectWords(words, createRecord, { columns = [], labelColumn = 'type', language = 'en' } = {}) {
  const random = createRandom(1);
  const records = range(300).map(() => ({ cells: [], ...createRecord((...all) => all[random.below(all.length)]) }));
  const tokeniser = await loadTokeniser({ version: 2, languages: [language], minorLanguages: [] });
  const texts = records.map(({ text }) => text);
  const weakLabels = mineWeakLabels(texts, words, { mining: 'aware', synonyms: [] }, tokeniser);
  const flags = flagDescriptiveWords({ columns, labelColumn }, records, words, weakLabels, tokeniser);
  return words.filter((_, index) => flags[index]);
}

test('a word that starts the titles is a brand, unless it is known to describe', async () => {
  const createRecord = (draw) => ({
    text: `${draw('norda', 'acme home', 'blue', 'floral')} ${draw('desk', 'floor', 'wall')} ${draw('lamp', 'light')} ${draw('wicker', 'opal')}`,
  });
  const words = ['norda', 'acme', 'home', 'blue', 'floral', 'wicker'];
  expect(await selectWords(words, createRecord)).toEqual(['blue', 'floral', 'wicker']);
});

test('an inflected word that starts the titles is no brand', async () => {
  const createRecord = (draw) => ({
    text: draw('Gestreifte Bluse', 'Gestreifter Rock', 'Norda Bluse', 'Bluse', 'Rock', 'Hose'),
  });
  expect(await selectWords(['gestreifte', 'norda'], createRecord, { language: 'de' })).toEqual(['gestreifte']);
});

test('a word that prose capitalises is a brand', async () => {
  const createRecord = (draw) => ({
    text: `This fine lamp was made by ${draw('Norda', 'Acme')} for you. ${draw('Wicker', 'Opal', 'It has a wicker')} shade.`,
  });
  expect(await selectWords(['norda', 'wicker'], createRecord)).toEqual(['wicker']);
});

test('a word of the brand column is a brand', async () => {
  function createRecord(draw) {
    const brand = draw('norda', 'acme');
    return { cells: [brand], text: `a lamp with a shade, ${draw('wicker', 'opal')}, ${draw(brand, '', '')}` };
  }
  const columns = [{ name: 'Hersteller', role: 'ignored' }];
  expect(await selectWords(['norda', 'wicker'], createRecord, { columns })).toEqual(['wicker']);
});

test('a word that the class explains is an echo, unless the class is an attribute', async () => {
  function createRecord(draw) {
    const label = draw('lamp', 'chair');
    return {
      label,
      text: `a thing for your home: ${label === 'lamp' ? 'lighting' : 'seat'}, ${draw('wicker', 'opal')}`,
    };
  }
  expect(await selectWords(['lighting', 'wicker'], createRecord)).toEqual(['wicker']);
  expect(await selectWords(['lighting'], createRecord, { labelColumn: 'Pattern' })).toEqual(['lighting']);
});

test('words that always come together are boilerplate', async () => {
  const boilerplate = ['gift', 'birthday', 'wedding', 'office', 'holiday'];
  const createRecord = (draw) => ({
    text: `a lamp with a shade, ${draw('wicker', 'opal')}. ${draw(boilerplate.join(' '), '', '', '')}`,
  });
  expect(await selectWords([...boilerplate, 'wicker'], createRecord)).toEqual(['wicker']);
});
