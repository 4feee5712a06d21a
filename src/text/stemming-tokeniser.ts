// Version 2 of the tokeniser: full case folding, stemming, and colours inside Chinese and Japanese compounds.
import { createCompoundPattern, listColourTerms } from './colour-forms.ts';
import { singulariseWord } from './english.ts';
import { ENGLISH, isSupportedLanguage, LANGUAGE_LOADERS } from './languages.ts';
import { BASIC_TOKENISER, type Tokeniser, type TokeniserSettings } from './tokeniser.ts';
import { foldWord, splitWords, tokeniseText } from './words.ts';

/** A shorter stem is shared by unrelated words. */
const MIN_STEM_LENGTH = 3;
/** Bounds the memory of a long session. */
const MAX_CACHED_WORD_COUNT = 200_000;

export async function createStemmingTokeniser(settings: TokeniserSettings): Promise<Tokeniser> {
  const { languages, minorLanguages } = settings;
  const unsupported = [...languages, ...minorLanguages].find((language) => !isSupportedLanguage(language));
  if (unsupported !== undefined)
    throw new Error(`The tokeniser's language "${unsupported}" is not supported by this version of Sightwords.`);
  const hasEnglish = languages.includes(ENGLISH);
  const rules = await Promise.all(
    languages.filter((language) => language !== ENGLISH).map((language) => LANGUAGE_LOADERS[language]()),
  );
  const colourTerms = listColourTerms([...languages, ...minorLanguages]);
  // Reversed, so that a form that two languages share belongs to the commoner one.
  const colourKeys = new Map(
    colourTerms.toReversed().flatMap(({ term, forms }) => forms.map((form) => [foldWord(form), foldWord(term)])),
  );
  const englishColours = BASIC_TOKENISER.colourFamilies;
  const stopWords = new Set(rules.flatMap((rule) => rule.stopWords.map(foldWord)));

  /** In mixed text a word's own language is unknown, so it passes through the stemmer of each. */
  function computeKey(word: string): string {
    const folded = foldWord(word);
    const singular = hasEnglish ? singulariseWord(folded) : folded;
    const colourKey = colourKeys.get(folded) ?? colourKeys.get(singular);
    if (colourKey !== undefined) return colourKey;
    if (englishColours.has(singular) || /\p{N}/u.test(folded)) return singular;
    return rules.reduce((key, { stem }) => {
      const stemmed = stem(key);
      return stemmed.length >= MIN_STEM_LENGTH ? stemmed : key;
    }, singular);
  }

  const cachedKeys = new Map<string, string>();
  function getKey(word: string): string {
    let key = cachedKeys.get(word);
    if (key !== undefined) return key;
    if (cachedKeys.size === MAX_CACHED_WORD_COUNT) cachedKeys.clear();
    cachedKeys.set(word, (key = computeKey(word)));
    return key;
  }

  const compoundPattern = createCompoundPattern();
  const colourFamilies = new Map([
    ...Array.from(englishColours, ([name, family]) => [name.split(' ').map(getKey).join(' '), family] as const),
    ...colourTerms.map(({ term, family }) => [getKey(term), family] as const),
  ]);
  const readsEnglish = hasEnglish || minorLanguages.includes(ENGLISH);
  return {
    settings,
    tokenise: (text) => tokeniseText(text, compoundPattern),
    splitWords: (text) => splitWords(text, compoundPattern),
    getKey,
    isStopWord: (word) =>
      BASIC_TOKENISER.isStopWord(word) || (stopWords.has(foldWord(word)) && !colourFamilies.has(getKey(word))),
    colourFamilies,
    colourTerms: [...(readsEnglish ? BASIC_TOKENISER.colourTerms : []), ...colourTerms],
  };
}
