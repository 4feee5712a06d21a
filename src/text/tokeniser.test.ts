import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { getRows } from '../math/matrix.ts';
import { listColourTerms } from './colour-forms.ts';
import { COLOUR_SYNONYMS } from './colours.ts';
import { findFrequentWords } from './frequent-words.ts';
import { createInflectionMatcher } from './inflection-search.ts';
import { LANGUAGE_LOADERS } from './languages.ts';
import { encodeTexts, fitLexicon } from './lexicon.ts';
import { findMentions } from './mining.ts';
import { getTokeniser, loadTokeniser } from './load-tokeniser.ts';
import { normaliseTerm } from './tokeniser.ts';
import { getColourFamily, mineWeakLabels } from './weak-labels.ts';

const AWARE = { mining: 'aware', synonyms: COLOUR_SYNONYMS };
const LANGUAGES = Object.keys(LANGUAGE_LOADERS);

const loadLanguages = (languages, minorLanguages = []) =>
  loadTokeniser({ version: 2, languages: languages.split(' '), minorLanguages });
const listMentions = (text, term, tokeniser, settings = AWARE) =>
  findMentions(text, [term], settings, tokeniser).map(({ start, end }) => text.slice(start, end));

describe('mining and search', () => {
  test.each([
    ['de', 'schwarz', 'schwarze Schwarzer SCHWARZEM', 'Schwarzwald'],
    ['de', 'weiß', 'WEISS weiße WEIẞEN weisses', 'weise'],
    ['de', 'rot', 'rote roter', 'Rotation Brot'],
    ['de', 'gestreift', 'gestreifte Gestreiftes', 'gestrickt'],
    ['de', 'Gürtel', 'GÜRTELS', 'Gurt'],
    ['fr', 'blanc', 'blanche blancs blanches', 'blanchisserie'],
    ['fr', 'bleue', 'bleu bleus', 'bleuet'],
    ['fr', 'rayé', 'rayée rayés', 'rayon'],
    ['es', 'rojo', 'roja rojos', 'reloj'],
    ['es', 'plata', 'plata', 'plato'],
    ['es', 'estampado', 'estampadas', 'estante'],
    ['it', 'bianco', 'bianca bianche', 'biancheria'],
    ['nl', 'grijs', 'grijze', 'grijns'],
    ['nl', 'gestreept', 'gestreepte', 'streep'],
    ['sv', 'röd', 'rött röda', 'rötter'],
    ['pl', 'torebka', 'torebki torebkę', 'torba'],
    ['ru en', 'белый', 'белая БЕЛЫЕ', 'белье'],
    ['ru en', 'черный', 'чёрная', 'чернила'],
    ['ru en', 'кожаный', 'кожаная кожаные', 'кожа'],
    ['el en', 'μαύρος', 'ΜΑΥΡΟΣ μαύρη', 'μάρκα'],
    ['tr', 'kırmızı', 'KIRMIZI Kırmızı', 'kırık'],
    ['tr', 'ipek', 'İPEK İpek', 'ip'],
    ['en de', 'shoe', 'shoes', 'shower'],
    ['en de', 'Tasche', 'Taschen', 'Taschenlampe'],
  ])('in %s, %s finds %s and not %s', async (languages, term, forms, otherWords) => {
    const tokeniser = await loadLanguages(languages);
    expect(listMentions(`${otherWords} ${forms}`, term, tokeniser)).toEqual(forms.split(' '));
    const matchText = createInflectionMatcher(term, tokeniser);
    for (const form of forms.split(' ')) expect(matchText(`1 ${form}.`)).toEqual({ start: 2, end: 2 + form.length });
    expect(matchText(otherWords)).toBeUndefined();
  });

  test.each([
    ['red', 'reds', 'covered'],
    ['gold', 'golden', 'goldie'],
    ['brown', 'browns', 'browning'],
    ['coat', 'coats', 'coated'],
    ['黑', '黑色', '黑板'],
    ['红色', '红', '红外线'],
    ['金色', '金色', '金属'],
    ['黒', 'ブラック', '黒板'],
    ['レッド', 'レッド', 'スレッド'],
    ['グレー', 'グレー', 'グレード'],
  ])('%s finds %s and not %s', async (term, form, otherWord) => {
    expect(listMentions(`${otherWord} ${form}`, term, await loadLanguages('en'))).toEqual([form]);
  });

  test.each([
    ['黒', '上質な黒革の財布', '黒'],
    ['ブラック', 'PUブラックレザーバッグ', 'ブラック'],
    ['黑色', '女士黑皮手提包', '黑'],
    ['革', '本革の財布', expect.stringContaining('革')],
  ])('%s is found inside %s', async (term, text, expected) => {
    expect(listMentions(text, term, await loadLanguages('en'))).toEqual([expected]);
  });

  test('search finds the other forms of a colour inside a compound', async () => {
    const tokeniser = await loadLanguages('en');
    expect(createInflectionMatcher('黑色', tokeniser)('黑板和黑皮包')).toEqual({ start: 3, end: 4 });
    expect(createInflectionMatcher('赤', tokeniser)('スレッドとワインレッドの財布')).toEqual({ start: 8, end: 11 });
    expect(createInflectionMatcher('WEISS', tokeniser)('Colour: weiß')).toEqual({ start: 8, end: 12 });
  });

  test('a phrase is inflected in each word', async () => {
    const matchText = createInflectionMatcher('rote Tasche', await loadLanguages('de'));
    expect(matchText('Roter Hut, mit roten Taschen')).toEqual({ start: 15, end: 28 });
    expect(matchText('Roter Hut, Tasche')).toBeUndefined();
  });

  test('another colour is a negative, a shade is a positive, and a negation is read', async () => {
    const texts = ['Schwarze Tasche', 'Dunkelrote Tasche', 'Tasche, nicht rot', 'Tasche'];
    const labels = mineWeakLabels(texts, ['rot'], AWARE, await loadLanguages('de'));
    expect(getRows(labels).map(([label]) => label)).toEqual([-1, 1, -1, 0]);
  });

  test('a minor language inflects its colours, and stems nothing', async () => {
    const tokeniser = await loadLanguages('en', ['de']);
    expect(listMentions('rotes', 'rot', tokeniser)).toEqual(['rotes']);
    expect(listMentions('boxer', 'box', tokeniser)).toEqual([]);
    expect(getColourFamily('rot', await loadLanguages('en'))).toBeUndefined();
  });

  test('exact mining ignores the tokeniser', async () => {
    const settings = { mining: 'exact', synonyms: [] };
    expect(listMentions('rote rot', 'rot', await loadLanguages('de'), settings)).toEqual(['rot']);
  });
});

describe('keys', () => {
  test.each(LANGUAGES)('every colour form in %s has its own family', async (language) => {
    const tokeniser = await loadLanguages(language);
    const entries = listColourTerms([language]).flatMap(({ forms, family }) => forms.map((form) => [form, family]));
    expect(entries.map(([form]) => [form, getColourFamily(form, tokeniser)])).toEqual(entries);
    expect(new Set(listColourTerms([language]).map(({ family }) => family)).size).toBe(14);
  });

  test('do not depend on letter case', async () => {
    const word = fc.string({ unit: fc.constantFrom(...'aeinrstßüéıiçåłσςάοαиеёйн'), minLength: 1 });
    await fc.assert(
      fc.asyncProperty(fc.constantFrom('en', ...LANGUAGES), word, async (language, text) => {
        const tokeniser = await loadLanguages(language);
        expect(normaliseTerm(text.toUpperCase(), tokeniser)).toBe(normaliseTerm(text, tokeniser));
      }),
      { numRuns: 500 },
    );
  });

  test('any text gives ordered tokens, whose words find themselves', async () => {
    const unit = fc.oneof(fc.string({ unit: 'grapheme', maxLength: 1 }), fc.constantFrom(' ', '黒', 'レッド', 'rote'));
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(...LANGUAGES), fc.string({ unit }), async (language, text) => {
        const tokeniser = await loadLanguages(language);
        const tokens = tokeniser.tokenise(text);
        expect(tokens.map(({ word }) => word)).toEqual(tokeniser.splitWords(text));
        const offsets = tokens.flatMap(({ start, end }) => [start, end]);
        expect(offsets).toEqual(offsets.toSorted((a, b) => a - b));
        const lexicon = fitLexicon([text], { minCount: 1, weighting: 'counts' }, tokeniser);
        const [{ values }] = encodeTexts(lexicon, [text]).rows;
        expect(values.reduce((total, count) => total + count, 0)).toBe(tokens.length);
        expect(() => createInflectionMatcher(text, tokeniser)?.(text)).not.toThrow();
      }),
      { numRuns: 200 },
    );
  });
});

describe('words that are shown', () => {
  const texts = ['rote Taschen', 'rote Taschen mit Gurt', 'roter Hut', 'Tasche, rot'];

  test('a lexicon holds the commonest spelling, and reads the others', async () => {
    const lexicon = fitLexicon(texts, { minCount: 2, weighting: 'counts' }, await loadLanguages('de'));
    expect(lexicon).toEqual({
      words: ['rote', 'taschen'],
      tokeniser: { version: 2, languages: ['de'], minorLanguages: [] },
    });
    expect([...encodeTexts(lexicon, ['ROTEM Tasche rotes']).rows[0].values]).toEqual([2, 1]);
  });

  test('a version 1 lexicon reads only its own spellings', () => {
    const { rows } = encodeTexts({ words: ['bag', 'weiß'] }, ['bags WEISS weiße', 'Bag Weiß']);
    expect(rows.map(({ indices }) => [...indices])).toEqual([[], [0, 1]]);
  });

  test('frequent words list each word once, without stop words', async () => {
    expect(findFrequentWords(texts, [], 10, await loadLanguages('de'))).toEqual(['rot', 'taschen', 'gurt', 'hut']);
  });
});

test('an unknown or unloaded language is an error', async () => {
  await expect(loadLanguages('xx')).rejects.toThrow('"xx" is not supported');
  expect(() => getTokeniser({ version: 2, languages: ['hu', 'fi'], minorLanguages: [] })).toThrow('not loaded');
});
