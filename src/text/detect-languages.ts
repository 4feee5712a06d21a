// Detects the languages of a dataset. One title is too short to tell, so texts are judged together.
import { maxBy, meanBy, memoize, partition } from 'es-toolkit';
import { listColourTerms } from './colour-forms.ts';
import { COLOUR_SYNONYMS } from './colours.ts';
import * as english from './english.ts';
import { ENGLISH, isSupportedLanguage, LANGUAGE_LOADERS, NON_LATIN_LANGUAGES } from './languages.ts';
import type { TokeniserSettings } from './tokeniser.ts';
import { splitWords } from './words.ts';

const MIN_LANGUAGE_FRACTION = 0.15;
const MIN_MINOR_LANGUAGE_FRACTION = 0.02;
/** Fewer texts than this are no evidence of a second language. */
const MIN_TEXT_COUNT = 3;
/** Each text's part of a joint detection, so that many fit within the 1,000 characters that the detector reads. */
const EXCERPT_LENGTH = 80;
/** In characters: the mean length from which a second language is believed without its colour terms. */
const MIN_RELIABLE_LENGTH = 50;
const MIN_SCORE_RATIO = 0.9;
const MIN_ENGLISH_WORD_FRACTION = 1 / 4;

const ENGLISH_WORDS = new Set([
  ...[english.FUNCTION_WORDS, english.MARKETING_WORDS, english.MATERIALS].flatMap((words) => [...words]),
  ...COLOUR_SYNONYMS.map(({ term }) => term),
]);

function isEvidentlyEnglish(text: string): boolean {
  // Other languages have the shortest words too.
  const words = splitWords(text).filter(({ length }) => length > 2);
  const knownWords = words.filter((word) => ENGLISH_WORDS.has(word));
  // Titles in any language borrow English nouns and colours, but not function words.
  const isProse = knownWords.some((word) => word === 'the' || word === 'and' || word === 'with');
  return knownWords.length >= Math.max(2, MIN_ENGLISH_WORD_FRACTION * words.length * (isProse ? 0.5 : 1));
}

/** A supported language wins a close contest, as of Russian with Belarusian. Empty if there is none. */
function selectLanguage(scores: Record<string, number>): string {
  const minScore = MIN_SCORE_RATIO * Math.max(...Object.values(scores));
  const candidates = Object.keys(scores).filter(
    (language) => isSupportedLanguage(language) && scores[language] >= minScore,
  );
  return maxBy(candidates, (language) => scores[language]) ?? '';
}

/** The detector confuses related languages where the words are few, as in Spanish and Portuguese titles. */
function correctByColours(texts: readonly string[], detected: string): string {
  if (detected === ENGLISH) return detected;
  const wordLists = texts.map((text) => splitWords(text));
  const countTexts = (language: string) => countColourTexts(wordLists, language, []);
  const best = maxBy(Object.keys(LANGUAGE_LOADERS), countTexts)!;
  return countTexts(best) > 2 * countTexts(detected) + MIN_LANGUAGE_FRACTION * texts.length ? best : detected;
}

/** Texts with the same first guess are detected again as one, which corrects most guesses. */
async function groupByLanguage(texts: readonly string[]): Promise<Map<string, string[]>> {
  const { eld } = await import('eld/extrasmall');
  const textsByLanguage = new Map<string, string[]>();
  for (const group of Map.groupBy(texts, (text) => eld.detect(text).language).values()) {
    const excerpts = group.map((text) => text.slice(0, EXCERPT_LENGTH));
    const language = correctByColours(excerpts, selectLanguage(eld.detect(excerpts.join(' ')).getScores()));
    textsByLanguage.set(language, [...(textsByLanguage.get(language) ?? []), ...group]);
  }
  return textsByLanguage;
}

/** The texts that name a colour in `language` and in none of `knownLanguages`. One colour alone may be a coincidence. */
function countColourTexts(wordLists: readonly string[][], language: string, knownLanguages: readonly string[]): number {
  const knownForms = new Set(listColourTerms(knownLanguages).flatMap(({ forms }) => forms));
  const families = new Map(
    listColourTerms([language]).flatMap(({ forms, family }) => forms.map((form) => [form, family])),
  );
  const isEvidence = (word: string) => families.has(word) && !knownForms.has(word) && !ENGLISH_WORDS.has(word);
  const evidence = wordLists.flatMap((words) => words.find(isEvidence) ?? []);
  return new Set(evidence.map((word) => families.get(word))).size > 1 ? evidence.length : 0;
}

/** `texts` is a sample of a few hundred. */
export async function detectLanguages(texts: readonly string[]): Promise<Omit<TokeniserSettings, 'version'>> {
  const [englishTexts, otherTexts] = partition(texts, isEvidentlyEnglish);
  const minCount = Math.max(MIN_TEXT_COUNT, MIN_MINOR_LANGUAGE_FRACTION * texts.length);
  // The detector takes a megabyte, and is not loaded where it could find no other language.
  const isEnglish = otherTexts.length < MIN_LANGUAGE_FRACTION * texts.length || texts.length === 0;
  const groups = isEnglish ? new Map<string, string[]>() : await groupByLanguage(otherTexts);
  groups.set(ENGLISH, [...englishTexts, ...(groups.get(ENGLISH) ?? [])]);

  const wordLists = otherTexts.map((text) => splitWords(text));
  const languages: string[] = [];
  for (const [rank, [language, group]] of [...groups].sort((a, b) => b[1].length - a[1].length).entries()) {
    if (!isSupportedLanguage(language) || group.length < MIN_LANGUAGE_FRACTION * texts.length) continue;
    // Short titles of brand names look like any language.
    const isCredible =
      rank === 0 ||
      language === ENGLISH ||
      meanBy(group, ({ length }) => length) >= MIN_RELIABLE_LENGTH ||
      countColourTexts(wordLists, language, languages) >= minCount;
    if (isCredible) languages.push(language);
  }
  // Latin words amid another script are mostly English.
  if (languages.every((language) => NON_LATIN_LANGUAGES.has(language))) languages.push(ENGLISH);

  // A minor language serves only to read colours, so they are its evidence.
  const minorLanguages = !languages.includes(ENGLISH) && groups.get(ENGLISH)!.length >= minCount ? [ENGLISH] : [];
  for (let candidates = Object.keys(LANGUAGE_LOADERS); candidates.length > 0;) {
    const countTexts = memoize((language: string) =>
      countColourTexts(wordLists, language, [...languages, ...minorLanguages]),
    );
    candidates = candidates
      .filter((language) => countTexts(language) >= minCount)
      .sort((a, b) => countTexts(b) - countTexts(a));
    minorLanguages.push(...candidates.splice(0, 1));
  }
  return { languages, minorLanguages };
}
