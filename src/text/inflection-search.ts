// Finds a phrase in any inflection and letter case, without tokenising the texts that lack it.
import { memoize, range } from 'es-toolkit';
import { ENGLISH } from './languages.ts';
import type { Tokeniser } from './tokeniser.ts';
import { foldWord } from './words.ts';

/** In code units; `end` is not included. */
interface TextMatch {
  readonly start: number;
  readonly end: number;
}

export type TextMatcher = (text?: string) => TextMatch | undefined;

/** The end of the Latin, Greek and Cyrillic blocks. */
const MAX_CASED_CODE = 0x530;
/** How much longer than the phrase a match may be, for each of its words. */
const MAX_EXTRA_LENGTH = 20;

/** Enough on either side of a colour to recognise a compound that only looks like one. */
const COMPOUND_CONTEXT_LENGTH = 4;

const getBaseLetter = (word: string) => foldWord(word).normalize('NFD')[0];

/** Matches the words that start with `letter`, in either case and with any accent. Inflection keeps that letter. */
const getCandidatePattern = memoize((letter: string) => {
  const variants = range(MAX_CASED_CODE)
    .map((code) => String.fromCharCode(code))
    .filter((variant) => getBaseLetter(variant) === letter);
  // The lookbehind comes second, because a leading character class is scanned for far faster.
  return variants.length > 0
    ? new RegExp(String.raw`[${variants.join('')}](?<![\p{L}\p{M}\p{N}].)[\p{L}\p{M}\p{N}]*`, 'gu')
    : undefined;
});

/** Returns undefined where a case-insensitive search for the phrase and its English plural finds everything. */
export function createInflectionMatcher(phrase: string, tokeniser: Tokeniser): TextMatcher | undefined {
  const { settings, splitWords, tokenise, getKey } = tokeniser;
  const words = splitWords(phrase);
  if (!settings || words.length === 0) return undefined;
  const isEnglish = [...settings.languages, ...settings.minorLanguages].every((language) => language === ENGLISH);
  if (isEnglish && !/[^\0-\x7f]|ss/i.test(phrase)) return undefined;
  const keys = words.map((word) => getKey(word));

  function findKeys(text: string, offset: number): TextMatch | undefined {
    const tokens = tokenise(text);
    const from = tokens.findIndex((_, index) =>
      keys.every((key, step) => tokens[index + step] && getKey(tokens[index + step].word) === key),
    );
    return from < 0
      ? undefined
      : { start: offset + tokens[from].start, end: offset + tokens[from + keys.length - 1].end };
  }

  const candidatePattern = getCandidatePattern(getBaseLetter(words[0]));
  if (!candidatePattern) {
    // In the other scripts only colours have several forms, which need not start alike: 黒 and ブラック.
    const forms = tokeniser.colourTerms.find(({ term }) => getKey(term) === keys[0])?.forms;
    const formPattern = forms && new RegExp(forms.join('|'), 'g');
    return (
      formPattern &&
      ((text = '') => {
        for (const { index } of text.matchAll(formPattern)) {
          const start = Math.max(0, index - COMPOUND_CONTEXT_LENGTH);
          const match = findKeys(text.slice(start, index + phrase.length + 2 * COMPOUND_CONTEXT_LENGTH), start);
          if (match?.start === index) return match;
        }
        return undefined;
      })
    );
  }
  const startsPhrase = memoize((candidate: string) => getKey(splitWords(candidate)[0]) === keys[0]);
  return (text = '') => {
    candidatePattern.lastIndex = 0;
    for (let candidate; (candidate = candidatePattern.exec(text));) {
      const { index, 0: word } = candidate;
      if (!startsPhrase(word)) continue;
      if (keys.length === 1) return { start: index, end: index + word.length };
      const match = findKeys(text.slice(index, index + phrase.length + MAX_EXTRA_LENGTH * keys.length), index);
      if (match?.start === index) return match;
    }
    return undefined;
  };
}
