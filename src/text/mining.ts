// Finds where a description mentions a term. It needs no schema, so the page can use it to highlight.
import { memoize, uniq } from 'es-toolkit';
import type { Synonyms } from './colours.ts';
import { MATERIALS, singulariseWord } from './english.ts';
import { getSeparatorBefore, type TokenisedText, type Role, classifyRole, type TokenSpan } from './roles.ts';
import { BASIC_TOKENISER, EXACT_TOKENISER, normaliseTerm, type Tokeniser } from './tokeniser.ts';
import { splitWords } from './words.ts';

export interface MiningSettings {
  readonly mining: 'exact' | 'aware';
  readonly synonyms: readonly Synonyms[];
}

export interface Mention {
  /** The requested term, not normalised. */
  readonly term: string;
  /** In code units; `end` is not included. */
  readonly start: number;
  readonly end: number;
  readonly role: Role;
}

interface Pattern {
  readonly keys: readonly string[];
  /** Absent for a colour that was not requested, which is matched only to recognise lists. */
  readonly term?: string;
  readonly isColourOrMaterial: boolean;
}

interface Match extends TokenSpan, Pattern {}

const LIST_WORDS = new Set(['and', 'or', 'nor', 'light', 'dark', 'tone']);
const HAN_WORD_PATTERN = /^\p{sc=Han}+$/u;

function createAwarePatterns(terms: readonly string[], synonyms: readonly Synonyms[], tokeniser: Tokeniser): Pattern[] {
  const { colourFamilies, colourTerms } = tokeniser;
  const getKey = (name: string) => normaliseTerm(name, tokeniser);
  const synonymsByKey = Map.groupBy([...synonyms, ...colourTerms], ({ term }) => getKey(term));
  const requestedPatterns = terms.flatMap((term) => {
    const key = getKey(term);
    const synonymWords = synonymsByKey.get(key)?.flatMap(({ words }) => words) ?? [];
    const lastWord = tokeniser.splitWords(term).at(-1) ?? '';
    const isColourOrMaterial =
      colourFamilies.has(key) || colourFamilies.has(getKey(lastWord)) || MATERIALS.has(singulariseWord(lastWord));
    return uniq([key, ...synonymWords.map(getKey)]).map((name) => ({
      keys: name.split(' '),
      term,
      isColourOrMaterial,
    }));
  });
  const colourPatterns = [...colourFamilies.keys()].map((name) => ({
    keys: name.split(' '),
    isColourOrMaterial: true,
  }));
  return [...requestedPatterns, ...colourPatterns];
}

/** Returns the patterns that start with a word. Each Han character has a meaning, so 革 (leather) is found in 本革. */
function createPatternLookup(patterns: readonly Pattern[], { getKey, settings, colourFamilies }: Tokeniser) {
  const patternsByKey = Map.groupBy(patterns, ({ keys }) => keys[0]);
  const hanPatterns = patterns.filter(
    ({ keys }) => settings && keys.length === 1 && HAN_WORD_PATTERN.test(keys[0]) && !colourFamilies.has(keys[0]),
  );
  return memoize((word: string): readonly Pattern[] => {
    const key = getKey(word);
    const contained = hanPatterns.filter(({ keys: [part] }) => part !== key && word.includes(part));
    return [...contained, ...(patternsByKey.get(key) ?? [])];
  });
}

function continuesList(tokenised: TokenisedText, previous: Match, next: Match): boolean {
  if (!previous.isColourOrMaterial || !next.isColourOrMaterial || next.from - previous.to > 2) return false;
  for (let index = previous.to; index <= next.from; index++) {
    if (!/^[\s,/&+-]*$/.test(getSeparatorBefore(tokenised, index))) return false;
    if (index < next.from && !LIST_WORDS.has(tokenised.tokens[index].word)) return false;
  }
  return true;
}

/** Colours and materials that follow one another form a list. Any other match is a list of its own. */
function groupIntoLists(tokenised: TokenisedText, matches: readonly Match[]): Match[][] {
  const lists: Match[][] = [];
  let currentList: Match[] = [];
  for (const match of matches) {
    if (!match.isColourOrMaterial) lists.push([match]);
    else if (currentList.length > 0 && continuesList(tokenised, currentList[currentList.length - 1], match))
      currentList.push(match);
    else lists.push((currentList = [match]));
  }
  return lists;
}

/** Compiles `terms` once, for use on many texts. Mentions are sorted by offset. Exact mining has its own tokeniser. */
export function createMentionFinder(
  terms: readonly string[],
  { mining, synonyms }: MiningSettings,
  awareTokeniser = BASIC_TOKENISER,
): (text: string) => Mention[] {
  const isAware = mining === 'aware';
  const tokeniser = isAware ? awareTokeniser : EXACT_TOKENISER;
  const patterns = isAware
    ? createAwarePatterns(terms, synonyms, tokeniser)
    : terms.map((term) => ({ keys: splitWords(term), term, isColourOrMaterial: false }));
  const findPatterns = createPatternLookup(patterns, tokeniser);
  return (text) => {
    // Most texts contain no term, and a substring search is far cheaper than tokenising.
    const normalisedText = isAware ? undefined : text.normalize('NFKC').toLowerCase();
    if (normalisedText !== undefined && !patterns.some(({ keys }) => normalisedText.includes(keys[0]))) return [];
    const tokens = tokeniser.tokenise(text);
    const tokenised = { text, tokens };
    const getKeyAt = (index: number) => tokens[index] && tokeniser.getKey(tokens[index].word);
    const matches: Match[] = [];
    tokens.forEach(({ word }, from) => {
      for (const pattern of findPatterns(word)) {
        const isDuplicate = pattern.term === undefined && matches.at(-1)?.from === from;
        if (isDuplicate || pattern.keys.some((key, step) => step > 0 && getKeyAt(from + step) !== key)) continue;
        matches.push({ ...pattern, from, to: from + pattern.keys.length });
      }
    });
    const mentions = groupIntoLists(tokenised, matches).flatMap((list) => {
      const role = isAware ? classifyRole(tokenised, list, list[0].isColourOrMaterial) : 'whole';
      return list.flatMap(({ term, from, to }) =>
        term === undefined ? [] : [{ term, start: tokens[from].start, end: tokens[to - 1].end, role }],
      );
    });
    return mentions.sort((a, b) => a.start - b.start);
  };
}

export function findMentions(
  text: string,
  terms: readonly string[],
  settings: MiningSettings,
  tokeniser?: Tokeniser,
): Mention[] {
  return createMentionFinder(terms, settings, tokeniser)(text);
}
