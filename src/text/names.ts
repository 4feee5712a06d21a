// Tells the names of brands from ordinary words, by how the descriptions use them.
import { sum } from 'es-toolkit';
import { MATERIALS, PATTERNS_AND_SHAPES, PRODUCT_NOUNS, singulariseWord } from './english.ts';
import type { Tokeniser } from './tokeniser.ts';
import { countOccurrences } from './words.ts';

/** A brand is among the first words of a title, and nearly always after the same ones: often none. */
export const MAX_NAME_POSITION = 4;
const MAX_PREFIX_COUNT = 2;
const MIN_LEADING_FRACTION = 0.6;
/** A word that prose writes in lower case this often is no name. */
const MAX_LOWER_CASE_FRACTION = 0.15;
/** A name is not inflected: this fraction of its texts spell it alike. */
const MIN_SPELLING_FRACTION = 0.85;
const MIN_CAPITALISED_COUNT = 3;
/** Of the words of a sentence. With more capitals it is a title, where they say nothing. */
const MAX_PROSE_CAPITAL_FRACTION = 0.4;
const SENTENCE_SEPARATOR = /[.;:!?\n|•]/;
const CAPITAL_PATTERN = /^\p{Lu}/u;

interface Usage {
  /** One for each text that has it. */
  readonly spellings: string[];
  /** The words before it, for each text in which it comes early. */
  readonly prefixes: string[];
  /** In the texts that have both cases. */
  occurrenceCount: number;
  lowerCaseCount: number;
  /** Inside a sentence of prose. */
  capitalisedCount: number;
}

/** A colour, or an English material, pattern or shape. */
export function isKnownDescriptor(word: string, { colourFamilies, getKey }: Tokeniser): boolean {
  const singular = singulariseWord(word);
  return colourFamilies.has(getKey(word)) || MATERIALS.has(singular) || PATTERNS_AND_SHAPES.has(singular);
}

function addCaseUsage(text: string, { tokenise, getKey }: Tokeniser, usages: ReadonlyMap<string, Usage>): void {
  if (text === text.toLowerCase()) return;
  for (const sentence of text.split(SENTENCE_SEPARATOR)) {
    const tokens = tokenise(sentence);
    const capitals = tokens.map(({ start }) => CAPITAL_PATTERN.test(sentence[start]));
    const isProse = capitals.filter(Boolean).length <= MAX_PROSE_CAPITAL_FRACTION * tokens.length;
    tokens.forEach(({ word }, index) => {
      const usage = usages.get(getKey(word));
      if (!usage) return;
      usage.occurrenceCount++;
      if (!capitals[index]) usage.lowerCaseCount++;
      else if (isProse && index > 0) usage.capitalisedCount++;
    });
  }
}

function addPositionUsage(text: string, tokeniser: Tokeniser, usages: ReadonlyMap<string, Usage>): void {
  const { splitWords, getKey } = tokeniser;
  const words = splitWords(text);
  const keys = words.map((word) => getKey(word));
  // An article or a descriptor starts the name of the product itself.
  const startsProduct = (word: string) => /^an?$/.test(word) || isKnownDescriptor(word, tokeniser);
  const productStart = words.slice(0, MAX_NAME_POSITION).findIndex(startsProduct);
  const nameEnd = productStart < 0 ? MAX_NAME_POSITION : productStart;
  for (const key of new Set(keys)) {
    const usage = usages.get(key);
    if (!usage) continue;
    const position = keys.indexOf(key);
    usage.spellings.push(words[position]);
    if (position < nameEnd) usage.prefixes.push(keys.slice(0, position).join(' '));
  }
}

/** How many of `values` are among the `distinctCount` commonest. */
function countCommonest(values: readonly string[], distinctCount: number): number {
  return sum([...countOccurrences(values).values()].sort((a, b) => b - a).slice(0, distinctCount));
}

/** Those of `words` that start the titles or that prose capitalises. */
export function findNames(texts: readonly string[], words: readonly string[], tokeniser: Tokeniser): Set<string> {
  const createUsage = () => ({
    spellings: [],
    prefixes: [],
    occurrenceCount: 0,
    lowerCaseCount: 0,
    capitalisedCount: 0,
  });
  const usages = new Map<string, Usage>(words.map((word) => [tokeniser.getKey(word), createUsage()]));
  for (const text of texts) {
    addPositionUsage(text, tokeniser, usages);
    addCaseUsage(text, tokeniser, usages);
  }
  const capitalisesNouns = tokeniser.settings?.languages.includes('de');
  function isName({ spellings, prefixes, occurrenceCount, lowerCaseCount, capitalisedCount }: Usage): boolean {
    if (lowerCaseCount > MAX_LOWER_CASE_FRACTION * occurrenceCount) return false;
    if (!capitalisesNouns && capitalisedCount >= MIN_CAPITALISED_COUNT) return true;
    const isInflected = countCommonest(spellings, 1) < MIN_SPELLING_FRACTION * spellings.length;
    return !isInflected && countCommonest(prefixes, MAX_PREFIX_COUNT) > MIN_LEADING_FRACTION * spellings.length;
  }
  const isOrdinary = (word: string) =>
    isKnownDescriptor(word, tokeniser) || PRODUCT_NOUNS.has(singulariseWord(word)) || /.{3}ed$/.test(word);
  return new Set(words.filter((word) => !isOrdinary(word) && isName(usages.get(tokeniser.getKey(word))!)));
}
