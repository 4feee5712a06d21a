// Turns mentions into training targets: above 0 is positive, below 0 is negative, 0 is unlabelled.
import { range } from '../math/arrays.ts';
import { getColumn, type Matrix, getRow, createZeroMatrix } from '../math/matrix.ts';
import { type Mention, createMentionFinder, type MiningSettings } from './mining.ts';
import { BASIC_TOKENISER, normaliseTerm } from './tokeniser.ts';

/** The course's rule: a text with exactly one of the terms is positive for it and negative for the others. */
function computeExactTargets(terms: readonly string[], mentions: readonly Mention[]): number[] {
  const mentionedTerms = new Set(mentions.map(({ term }) => term));
  return mentionedTerms.size === 1 ? terms.map((term) => (mentionedTerms.has(term) ? 1 : -1)) : [];
}

/** The English basic colour that a term names or is a shade of, if any. */
export function getColourFamily(term: string, tokeniser = BASIC_TOKENISER): string | undefined {
  return tokeniser.colourFamilies.get(normaliseTerm(term, tokeniser));
}

/** An object has one main colour, so mentioning another is a negative, and mentioning several splits the weight. */
function computeAwareTargets(
  terms: readonly string[],
  families: ReadonlyMap<string, string | undefined>,
  mentions: readonly Mention[],
): number[] {
  const mentionedTerms = new Set(mentions.filter(({ role }) => role === 'whole').map(({ term }) => term));
  const colours = new Set([...mentionedTerms].flatMap((term) => families.get(term) ?? []));
  const negatedTerms = new Set(mentions.filter(({ role }) => role === 'negated').map(({ term }) => term));
  return terms.map((term) => {
    const family = families.get(term);
    if (mentionedTerms.has(term)) return family ? 1 / colours.size : 1;
    if (negatedTerms.has(term)) return -1;
    return family && colours.size > 0 && !colours.has(family) ? -1 : 0;
  });
}

/** Returns texts x terms. */
export function mineWeakLabels(
  texts: readonly (string | undefined)[],
  terms: readonly string[],
  settings: MiningSettings,
  tokeniser = BASIC_TOKENISER,
): Matrix {
  const isAware = settings.mining === 'aware';
  const searchTerms = isAware ? [...new Set([...terms, ...tokeniser.colourTerms.map(({ term }) => term)])] : terms;
  const families = new Map(searchTerms.map((term) => [term, getColourFamily(term, tokeniser)]));
  const findMentions = createMentionFinder(searchTerms, settings, tokeniser);
  const targets = createZeroMatrix(texts.length, terms.length);
  texts.forEach((text = '', rowIndex) => {
    getRow(targets, rowIndex).set(
      isAware
        ? computeAwareTargets(terms, families, findMentions(text))
        : computeExactTargets(terms, findMentions(text)),
    );
  });
  return targets;
}

export function countPositives(targets: Matrix): number[] {
  return range(targets.cols).map((term) => getColumn(targets, term).filter((target) => target > 0).length);
}
