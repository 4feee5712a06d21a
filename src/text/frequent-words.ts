import { sumBy } from 'es-toolkit';
import type { Synonyms } from './colours.ts';
import { MARKETING_WORDS, singulariseWord } from './english.ts';
import { BASIC_TOKENISER, normaliseTerm } from './tokeniser.ts';
import { countWords } from './word-counts.ts';

/** Numbers, codes, Latin and Cyrillic abbreviations of a letter or two, and Japanese particles. */
const NON_WORD_PATTERN = /\p{N}|^[a-zа-я]{1,2}$|^\p{sc=Hiragana}+$/u;

/**
 * Returns candidate attribute words by descending document frequency. The inflected forms of a word count as one, and
 * a synonym counts for its term. Each is spelt as in the texts: as a colour's dictionary form, else the commonest form.
 */
export function findFrequentWords(
  texts: readonly string[],
  synonyms: readonly Synonyms[],
  maxCount: number,
  tokeniser = BASIC_TOKENISER,
): string[] {
  const getKey = (word: string) => normaliseTerm(word, tokeniser);
  const isCandidate = (word: string) =>
    !NON_WORD_PATTERN.test(word) && !tokeniser.isStopWord(word) && !MARKETING_WORDS.has(singulariseWord(word));
  const termsBySynonym = new Map(synonyms.flatMap(({ term, words }) => words.map((word) => [getKey(word), term])));
  const dictionaryForms = new Set(tokeniser.colourTerms.map(({ term }) => term));
  const candidates = countWords(texts, tokeniser)
    .filter(({ spellings }) => isCandidate(spellings[0]))
    .map(({ spellings, textCount }) => {
      const word = spellings.find((spelling) => dictionaryForms.has(spelling)) ?? spellings[0];
      return { word: termsBySynonym.get(tokeniser.getKey(word)) ?? word, textCount };
    })
    .sort((a, b) => b.textCount - a.textCount);
  return [...Map.groupBy(candidates, ({ word }) => getKey(word)).values()]
    .map((variants) => ({ word: variants[0].word, count: sumBy(variants, ({ textCount }) => textCount) }))
    .sort((a, b) => b.count - a.count)
    .slice(0, maxCount)
    .map(({ word }) => word);
}
