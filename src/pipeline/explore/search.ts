// Text and class conditions filter a search. Attribute conditions rank the rest by their joint probability.
// A meaning condition does both.
import type { DataRecord } from '../../dataset/record.ts';
import { rankByScore } from '../../evaluate/ranking.ts';
import { findIndices, sigmoid } from '../../math/arrays.ts';
import { createInflectionMatcher, type TextMatcher } from '../../text/inflection-search.ts';
import { BASIC_TOKENISER, type Tokeniser } from '../../text/tokeniser.ts';
import { splitWords, UNSPACED_SCRIPT_PATTERN } from '../../text/words.ts';
import { type Condition, groupConditions, listSingularForms, parseQuery } from './query.ts';

interface Searchable {
  readonly records: readonly DataRecord[];
  readonly tokeniser?: Tokeniser;
  /** A record's label, or else its prediction. */
  readonly getClass: (rowIndex: number) => string | undefined;
  /** A score for each record. An annotated positive is Infinity, a negative is -Infinity, and NaN is unknown. */
  readonly getScores: (attribute: string) => Float32Array;
  /** For each record, the log-odds that an image of it shows `phrase`. */
  readonly getMeaningScores?: (phrase: string) => Float32Array | undefined;
  /** The values of a record's cells, which are searched like its text. */
  readonly getValues?: (rowIndex: number) => readonly (string | undefined)[];
}

/** Keeps the probabilities of good matches distinct, so that they still rank beside an attribute's. */
const MEANING_TEMPERATURE = 3;
/** Scripts without capitals may be written without spaces, so only these characters continue a word. */
const WORD_CHARACTER = String.raw`[\p{Lu}\p{Ll}\p{N}]`;

/** Matches the whole words of `phrase` in order, in any inflection that `tokeniser` knows. */
export function createPhraseMatcher(phrase: string, tokeniser = BASIC_TOKENISER): TextMatcher {
  const words = splitWords(phrase);
  const forms = listSingularForms(words.pop()!).flatMap((form) => [
    form,
    form.replace(/(?<=.[^aeiou])y$/, 'ies').replace(/(?<=..)fe?$/, 'ves'),
  ]);
  const patterns = [...words, `(?:${[...new Set(forms)].join('|')})`];
  const body = patterns.join(String.raw`[^\p{L}\p{N}]*`);
  const isUnspaced = (edge: string) => UNSPACED_SCRIPT_PATTERN.test(edge);
  const before = isUnspaced(phrase.slice(0, 1)) ? '' : `(?<!${WORD_CHARACTER})`;
  const after = isUnspaced(phrase.slice(-1)) ? '' : `(?:e?s)?(?!${WORD_CHARACTER})`;
  const pattern = new RegExp(before + body + after, 'iu');
  // Without the Unicode flag, a text that lacks the word is rejected far sooner.
  const prefilter = new RegExp(patterns[0], 'i');
  const matchInflection = createInflectionMatcher(phrase, tokeniser);
  return (text = '') => {
    const match = prefilter.test(text) && pattern.exec(text);
    return match ? { start: match.index, end: match.index + match[0].length } : matchInflection?.(text);
  };
}

/** The probability that a row satisfies a part of the query, or NaN if the row is filtered out. */
type Evaluator = (rowIndex: number) => number;

/** A record whose text has every word of the phrase matches whatever its image shows, but its image ranks it. */
function createMeaningEvaluator(searchable: Searchable, { name, negated }: Condition): Evaluator {
  const scores = searchable.getMeaningScores?.(name);
  const textConditions = parseQuery(name, { attributes: [], classes: [] });
  const evaluateText = combineWithAnd(textConditions.map((condition) => createEvaluator(searchable, condition)));
  return (row) => {
    const score = scores?.[row] ?? -Infinity;
    const isInText = textConditions.length > 0 && evaluateText(row) === 1;
    if (negated) return isInText || score > 0 ? NaN : 1;
    const probability = sigmoid(score / MEANING_TEMPERATURE);
    return isInText ? (1 + probability) / 2 : score > 0 ? probability : NaN;
  };
}

function createEvaluator(searchable: Searchable, condition: Condition): Evaluator {
  const { records, getClass, getScores, getValues } = searchable;
  const { kind, name, negated } = condition;
  if (kind === 'meaning') return createMeaningEvaluator(searchable, condition);
  if (kind === 'class') return (row) => ((getClass(row) === name) === negated ? NaN : 1);
  if (kind === 'attribute') {
    const scores = getScores(name);
    if (negated) return (row) => (scores[row] <= 0 ? sigmoid(-scores[row]) : NaN);
    return (row) => (scores[row] > -Infinity ? sigmoid(scores[row]) : NaN);
  }
  const matchText = createPhraseMatcher(name, searchable.tokeniser);
  return (row) => {
    const { text, id, images } = records[row];
    const isMatch =
      matchText(text) ??
      matchText(id) ??
      (images.some((path) => path !== id && matchText(path)) || getValues?.(row).some((value) => matchText(value)));
    return Boolean(isMatch) === negated ? NaN : 1;
  };
}

function combineWithAnd(evaluators: readonly Evaluator[]): Evaluator {
  return (row) => evaluators.reduce((product, evaluate) => (Number.isNaN(product) ? NaN : product * evaluate(row)), 1);
}

/** The best alternative counts: two colours are not independent evidence. */
function combineWithOr(evaluators: readonly Evaluator[]): Evaluator {
  return (row) =>
    evaluators.reduce((best, evaluate) => {
      const probability = evaluate(row);
      return Number.isNaN(best) || probability > best ? probability : best;
    }, NaN);
}

interface SearchResult {
  /** Row indices, best first. */
  readonly order: number[];
  /** For each record in `order`, by row index. Absent where no condition names an attribute or a meaning. */
  readonly probabilities?: Float32Array;
}

export function searchRecords(searchable: Searchable, conditions: readonly Condition[]): SearchResult {
  const { records } = searchable;
  if (conditions.length === 0) return { order: [...records.keys()] };
  const evaluate = combineWithOr(
    groupConditions(conditions).map((clauses) =>
      combineWithAnd(clauses.map((clause) => combineWithOr(clause.map((each) => createEvaluator(searchable, each))))),
    ),
  );
  const probabilities = new Float32Array(records.length).map((_, row) => evaluate(row));
  const order = findIndices(probabilities, (probability) => !Number.isNaN(probability));
  if (!conditions.some(({ kind, negated }) => kind === 'attribute' || (kind === 'meaning' && !negated)))
    return { order };
  return { order: rankByScore(probabilities, order), probabilities };
}
