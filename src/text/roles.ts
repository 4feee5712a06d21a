// Classifies a mention by its context: whether it describes the object in the image.
import {
  FUNCTION_WORDS,
  HIDDEN_PARTS,
  NEGATIONS,
  VARIANT_PATTERN,
  OTHER_OBJECT_PATTERN,
  singulariseWord,
  SMALL_PARTS,
  PRODUCT_NOUNS,
} from './english.ts';
import type { Token } from './words.ts';

/** `whole` describes the object, `part` only a component or the contents, and `variant` another version on sale. */
export type Role = 'whole' | 'part' | 'negated' | 'variant';

export interface TokenisedText {
  readonly text: string;
  readonly tokens: readonly Token[];
}

/** Tokens `from` up to, not including, `to`. */
export interface TokenSpan {
  readonly from: number;
  readonly to: number;
}

const CONTEXT_WORD_COUNT = 5;
const MAX_SENTENCE_LENGTH = 200;
/** A space or a hyphen keeps a phrase together. A spaced dash or any other punctuation ends it. */
const PHRASE_SEPARATOR = /^([^\S\n]*|[-‐‑/'’]|\s[&/]\s)$/;
const SENTENCE_END = /[.;!?\n|•]/;
const LINKING_WORDS = new Set(['in', 'is', 'are', 'with', 'of', 'color', 'colour', 'material']);
const ARTICLES = new Set(['a', 'an', 'any', 'the']);

export function getSeparatorBefore({ text, tokens }: TokenisedText, index: number): string {
  return text.slice(tokens[index - 1].end, tokens[index].start);
}

/** Returns the next words in direction `step`, nearest first, while the text between them matches `separator`. */
function listNeighbourWords(tokenised: TokenisedText, first: number, step: 1 | -1, separator: RegExp): string[] {
  const words: string[] = [];
  for (let index = first; tokenised.tokens[index] && words.length < CONTEXT_WORD_COUNT; index += step) {
    if (!separator.test(getSeparatorBefore(tokenised, step > 0 ? index : index + 1))) break;
    words.push(tokenised.tokens[index].word);
  }
  return words;
}

function isNegated(tokenised: TokenisedText, { from, to }: TokenSpan): boolean {
  const before = listNeighbourWords(tokenised, from - 1, -1, PHRASE_SEPARATOR).filter((word) => !ARTICLES.has(word));
  const isContraction = before[0] === 't' && before[1]?.endsWith('n');
  const hasFreeSuffix = tokenised.tokens[to]?.word === 'free' && getSeparatorBefore(tokenised, to) === '-';
  return NEGATIONS.has(before[0]) || isContraction || hasFreeSuffix;
}

function describesPart(tokenised: TokenisedText, { from, to }: TokenSpan, isColourOrMaterial: boolean): boolean {
  const isPart = (word = '') =>
    HIDDEN_PARTS.has(singulariseWord(word)) || (isColourOrMaterial && SMALL_PARTS.has(singulariseWord(word)));
  const after = listNeighbourWords(tokenised, to, 1, PHRASE_SEPARATOR);
  const end = after.findIndex((word) => FUNCTION_WORDS.has(word));
  const phrase = end < 0 ? after : after.slice(0, end);
  if (phrase.some((word) => PRODUCT_NOUNS.has(singulariseWord(word)))) return false;
  if (phrase.some(isPart)) return true;
  // The part may come first: "lined in red", "hardware colour: gold".
  const before = listNeighbourWords(tokenised, from - 1, -1, /^[\s:]*$/);
  const subjectIndex = before.findIndex((word) => !LINKING_WORDS.has(word) && !ARTICLES.has(word));
  const isLinked = subjectIndex > 0 || (subjectIndex === 0 && getSeparatorBefore(tokenised, from).includes(':'));
  return isLinked && isPart(before[subjectIndex]);
}

/** The rest of a mention's sentence, on either side. */
function getSentenceContext({ text, tokens }: TokenisedText, { from, to }: TokenSpan): [before: string, after: string] {
  const [start, end] = [tokens[from].start, tokens[to - 1].end];
  const before = text.slice(Math.max(0, start - MAX_SENTENCE_LENGTH), start).split(SENTENCE_END);
  return [before[before.length - 1], text.slice(end, end + MAX_SENTENCE_LENGTH).split(SENTENCE_END)[0]];
}

/** "Available in red" alone describes the product shown. A variant needs a list of alternatives. */
function isVariant(tokenised: TokenisedText, list: readonly TokenSpan[], before: string, after: string): boolean {
  if (list.some(({ from }) => from > list[0].from && tokenised.tokens[from - 1].word === 'or')) return true;
  const variantOffset = before.search(VARIANT_PATTERN);
  if (variantOffset < 0) return false;
  return /\b(also|other)\b/i.test(before) || /,|\b(and|or)\b/i.test(before.slice(variantOffset) + after);
}

/**
 * The role that a list of mentions shares, as in "black and gold hardware"; most lists have one member.
 * `isColourOrMaterial` matters because a gold chain does not make a bag gold, though it does give it a chain.
 */
export function classifyRole(tokenised: TokenisedText, list: readonly TokenSpan[], isColourOrMaterial: boolean): Role {
  const span = { from: list[0].from, to: list.reduce((end, { to }) => Math.max(end, to), 0) };
  if (isNegated(tokenised, span)) return 'negated';
  const [before, after] = getSentenceContext(tokenised, list[0]);
  if (OTHER_OBJECT_PATTERN.test(before) || describesPart(tokenised, span, isColourOrMaterial)) return 'part';
  return isColourOrMaterial && isVariant(tokenised, list, before, after) ? 'variant' : 'whole';
}
