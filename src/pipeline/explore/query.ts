// Parses a search such as `red clutches that are not gold`. A learned name refers to the model's scores, not to the text.
import { FUNCTION_WORDS, singulariseWord } from '../../text/english.ts';
import { BASIC_TOKENISER, normaliseTerm, type Tokeniser } from '../../text/tokeniser.ts';
import { splitWords } from '../../text/words.ts';

export interface Condition {
  readonly kind: 'attribute' | 'class' | 'meaning' | 'text';
  /** An attribute or class as the model spells it, a phrase that describes the image, or the words to look for. */
  readonly name: string;
  readonly negated: boolean;
  /** It is joined to the previous condition by "or". */
  readonly isAlternative?: boolean;
}

export interface LearnedNames {
  readonly attributes: readonly string[];
  readonly classes: readonly string[];
  /** Other words then form phrases that describe the image, unless they are quoted. */
  readonly hasMeaning?: boolean;
  /** That of the dataset's languages, by which an inflected name is recognised. */
  readonly tokeniser?: Tokeniser;
}

const TOKEN_PATTERN = /(,\s*)?(-?)(text:|looks:)?(?:["“]([^"”]*)["”]?|([^\s,"“”]*))/giu;
const NEGATION_PATTERN = /^(not?|non|without|except|excluding|neither|nor|(is|are|do|does)n['’]?t)$/i;
const REQUEST_PATTERN = /^\s*(show|find) (me|all|the) /i;
/** A product code or a file name, which no image shows. A small number may be a count. */
const CODE_PATTERN = /\d{3}|\d\p{L}|\p{L}\d|_|\.\p{L}/u;
const MAX_NAME_WORDS = 6;
const FORCED_KINDS: Readonly<Record<string, Condition['kind']>> = { 'text:': 'text', 'looks:': 'meaning' };

/** `word`, and each singular that it may be the plural of. Not all of them are words. */
export function listSingularForms(word: string): string[] {
  const irregularForms = [
    word.replace(/(?<=..[os])es$/, ''),
    ...['f', 'fe'].map((end) => word.replace(/(?<=..)ves$/, end)),
  ];
  const withoutSuffix = word.replace(/(?<=..(i|ch)e)s$/, '');
  return [...new Set([word, singulariseWord(word), withoutSuffix, ...irregularForms])];
}

/** Looks up a name by its exact spelling, then by its words, then by its singular, then by its stems. */
function createNameLookup({ attributes, classes, tokeniser = BASIC_TOKENISER }: LearnedNames) {
  function listKeys(name: string): string[] {
    const words = splitWords(name);
    const last = words.pop();
    return last === undefined ? [] : listSingularForms(last).map((form) => [...words, form].join(' '));
  }
  const entries = [
    ...attributes.map((name) => ({ kind: 'attribute' as const, name })),
    ...classes.map((name) => ({ kind: 'class' as const, name })),
  ];
  // Later keys replace earlier ones. The exact spelling distinguishes classes such as `A` and `a`.
  const entriesByKey = new Map([
    ...entries.flatMap((entry) => listKeys(entry.name).map((key) => [key, entry] as const)),
    ...entries.map((entry) => [listKeys(entry.name).at(0) ?? entry.name, entry] as const),
    ...entries.map((entry) => [entry.name, entry] as const),
  ]);
  const entriesByStems = new Map(entries.map((entry) => [normaliseTerm(entry.name, tokeniser) || entry.name, entry]));
  return (phrase: string) =>
    [phrase, ...listKeys(phrase)].map((key) => entriesByKey.get(key)).find(Boolean) ??
    entriesByStems.get(normaliseTerm(phrase, tokeniser));
}

export function parseQuery(query: string, learned: LearnedNames): Condition[] {
  const findLearned = createNameLookup(learned);
  const matches = query.replace(REQUEST_PATTERN, '').matchAll(TOKEN_PATTERN);
  const tokens = Array.from(matches, ([, comma, minus, forced, quoted, bare]) => ({
    words: (quoted ?? bare).trim(),
    followsComma: Boolean(comma),
    hasMinus: Boolean(minus),
    forcedKind: forced ? FORCED_KINDS[forced.toLowerCase()] : undefined,
    isQuoted: quoted !== undefined,
    isPlain: !minus && !forced && quoted === undefined,
  })).filter(({ words }) => words);

  const conditions: Condition[] = [];
  /** The index of the first condition of the latest comma-separated list. */
  let listStart = 0;
  let pending = { isNegated: false, isAlternative: false };
  function addCondition(condition: Condition, followsComma: boolean) {
    const [previous, isAlternative] = [conditions.at(-1), pending.isAlternative];
    const isSameKind = previous?.kind === condition.kind;
    if (!isSameKind || !(followsComma || isAlternative)) listStart = conditions.length;
    conditions.push(condition);
    if (!previous || !isAlternative) return;
    // "red, black or gold" is any of the three, and "not red, black or gold" is none of them.
    const isExcluded = !condition.negated && (conditions[listStart].negated || previous.negated);
    for (let index = Math.min(listStart + 1, conditions.length - 1); index < conditions.length; index++)
      conditions[index] = { ...conditions[index], ...(isExcluded ? { negated: true } : { isAlternative }) };
  }

  /** While the last condition is a phrase that a further word would continue: the stop words since its end. */
  let trailingWords: string[] | undefined;
  for (let index = 0; index < tokens.length; index++) {
    const { words, followsComma, hasMinus, forcedKind, isQuoted, isPlain } = tokens[index];
    let match = forcedKind ? undefined : findLearned(words);
    let phrase = words;
    // A name of several words needs no quotes.
    for (
      let next = index + 1, end = index + MAX_NAME_WORDS;
      !forcedKind && next < end && tokens[next]?.isPlain;
      next++
    ) {
      phrase += ` ${tokens[next].words}`;
      if (findLearned(phrase)) [match, index] = [findLearned(phrase), next];
    }
    const keyword = !match && isPlain ? words.toLowerCase() : '';
    // A query of one stop word, such as "can", means that word.
    const isStopWord =
      tokens.length > 1 && keyword !== '' && splitWords(keyword).every((word) => FUNCTION_WORDS.has(word));
    const joiningWords = followsComma ? undefined : trailingWords;
    trailingWords = undefined;
    if (NEGATION_PATTERN.test(keyword)) pending.isNegated = true;
    else if (keyword === 'or') pending.isAlternative = true;
    else if (isStopWord || (!match && splitWords(words).length === 0)) trailingWords = joiningWords?.concat(words);
    else if (keyword && joiningWords && !CODE_PATTERN.test(words)) {
      const previous = conditions.pop()!;
      conditions.push({ ...previous, name: [previous.name, ...joiningWords, words].join(' ') });
      trailingWords = [];
    } else {
      const kind = learned.hasMeaning
        ? (forcedKind ?? (isQuoted || CODE_PATTERN.test(words) ? 'text' : 'meaning'))
        : 'text';
      addCondition({ ...(match ?? { kind, name: words }), negated: pending.isNegated || hasMinus }, followsComma);
      pending = { isNegated: false, isAlternative: false };
      if (kind === 'meaning' && keyword) trailingWords = [];
    }
  }
  return conditions;
}

/** The inverse of `parseQuery`. */
export function formatQuery(conditions: readonly Condition[], learned: LearnedNames): string {
  const format = (isQuoted: boolean) =>
    conditions
      .map(({ kind, name, negated, isAlternative }) => {
        const isLearnedName = kind === 'text' && parseQuery(`"${name}"`, learned).at(0)?.kind !== 'text';
        const prefix = `${isAlternative ? 'or ' : ''}${negated ? 'not ' : ''}${isLearnedName ? 'text:' : kind === 'meaning' && isQuoted ? 'looks:' : ''}`;
        return `${prefix}${isQuoted ? `"${name}"` : name}`;
      })
      .join(' ');
  const serialise = (all: readonly Condition[]) =>
    JSON.stringify(all.map(({ kind, name, negated, isAlternative }) => [kind, name, negated, Boolean(isAlternative)]));
  // Quotes only where the words would otherwise be parsed as other conditions.
  return format(serialise(parseQuery(format(false), learned)) !== serialise(conditions));
}

/** Any one of its conditions satisfies it. */
export type Clause = Condition[];

/**
 * Returns branches, of which a record must satisfy one, and in it every clause. "Or" joins conditions of one kind
 * ("red or gold clutch"), and otherwise starts a branch ("red clutch or gold hobo").
 */
export function groupConditions(conditions: readonly Condition[]): Clause[][] {
  const branches: Clause[][] = [];
  for (const [index, condition] of conditions.entries()) {
    const { kind, negated, isAlternative } = condition;
    if (index === 0 || (isAlternative && kind !== conditions[index - 1].kind)) branches.push([]);
    const clauses = branches.at(-1)!;
    const joined = clauses.find((clause) =>
      isAlternative
        ? clause.includes(conditions[index - 1])
        : // A record has one class, so several requested classes mean any of them.
          kind === 'class' && !negated && clause.every((other) => other.kind === 'class' && !other.negated),
    );
    if (joined) joined.push(condition);
    else clauses.push([condition]);
  }
  return branches;
}

const VERBS = {
  attribute: ['looks', 'does not look'],
  class: ['is', 'is not'],
  meaning: ['shows or says', 'neither shows nor says'],
  text: ['says', 'does not say'],
};

/** How the conditions are evaluated, in words for the user. */
export function describeQuery(conditions: readonly Condition[]): string {
  const describeCondition = ({ kind, name, negated }: Condition) => `${VERBS[kind][Number(negated)]} “${name}”`;
  const joinParts = (parts: string[], conjunction: string, hasSiblings: boolean) =>
    parts.length > 1 && hasSiblings ? `(${parts.join(conjunction)})` : parts.join(conjunction);
  return groupConditions(conditions)
    .map((clauses, _, branches) => {
      const parts = clauses.map((clause) => joinParts(clause.map(describeCondition), ' or ', clauses.length > 1));
      return joinParts(parts, ' and ', branches.length > 1);
    })
    .join(' or ');
}

/** Cycles the condition on `name` through required, negated and absent. */
export function toggleCondition(conditions: readonly Condition[], kind: Condition['kind'], name: string): Condition[] {
  const index = conditions.findIndex((condition) => condition.kind === kind && condition.name === name);
  if (index < 0) return [...conditions, { kind, name, negated: false }];
  const { negated, isAlternative } = conditions[index];
  const next = conditions.at(index + 1);
  const negation = negated ? [] : [{ kind, name, negated: true }];
  if (!isAlternative && !next?.isAlternative) return conditions.toSpliced(index, 1, ...negation);
  // A negation applies to the whole query, so it leaves its list of alternatives.
  const remaining = conditions.toSpliced(index, 1);
  if (next && !isAlternative) remaining[index] = { ...next, isAlternative: false };
  return [...remaining, ...negation];
}
