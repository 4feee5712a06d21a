/**
 * The words, visual or written, that distinguish a group of rows: those whose square-rooted counts correlate most with
 * belonging to it (the point-biserial correlation).
 *
 *   r = (mean inside - mean outside) sqrt(p (1 - p)) / standard deviation,   p = the group's fraction of the rows
 */
import { rankByScore } from '../../evaluate/ranking.ts';
import { takeElements } from '../../math/arrays.ts';
import type { SparseRow, SparseVectors } from '../../math/vectors.ts';
import { encodeTexts, fitLexicon } from '../../text/lexicon.ts';
import type { Tokeniser } from '../../text/tokeniser.ts';

export interface DiscriminativeWord<Word = number> {
  readonly word: Word;
  /** The word's mean value in the group, and in the other rows. */
  readonly inside: number;
  readonly outside: number;
}

/** For each class or term, its row indices. */
export type Groups = readonly (readonly number[])[];

const MAX_WORDS = 24;

function sumRows(rows: readonly SparseRow[], width: number) {
  const [values, roots] = [new Float64Array(width), new Float64Array(width)];
  for (const row of rows) {
    row.indices.forEach((word, entry) => {
      values[word] += row.values[entry];
      roots[word] += Math.sqrt(row.values[entry]);
    });
  }
  return { values, roots };
}

/** For each group, the most discriminative first. */
export function rankDiscriminativeWords({ rows, width }: SparseVectors, groups: Groups): DiscriminativeWord[][] {
  const all = sumRows(rows, width);
  return groups.map((members) => {
    const outsideCount = rows.length - members.length;
    if (outsideCount === 0 || members.length === 0) return [];
    const group = sumRows(takeElements(rows, members), width);
    // Without the factor in p, which is the same for every word.
    const correlations = group.roots.map((roots, word) => {
      const variance = all.values[word] / rows.length - (all.roots[word] / rows.length) ** 2;
      return variance > 1e-12
        ? (roots / members.length - (all.roots[word] - roots) / outsideCount) / Math.sqrt(variance)
        : 0;
    });
    return rankByScore(correlations)
      .slice(0, MAX_WORDS)
      .filter((word) => correlations[word] > 1e-6)
      .map((word) => ({
        word,
        inside: group.values[word] / members.length,
        outside: Math.max(all.values[word] - group.values[word], 0) / outsideCount,
      }));
  });
}

/** A word's value is whether a text contains it, so its means are fractions of the texts. */
export function rankDiscriminativeTextWords(
  texts: readonly (string | undefined)[],
  groups: Groups,
  tokeniser?: Tokeniser,
): DiscriminativeWord<string>[][] {
  const lexicon = fitLexicon(texts, { minCount: 2, weighting: 'counts' }, tokeniser);
  const counts = encodeTexts(lexicon, texts);
  for (const { values } of counts.rows) values.fill(1);
  return rankDiscriminativeWords(counts, groups).map((words) =>
    words.map((ranked) => ({ ...ranked, word: lexicon.words[ranked.word] })),
  );
}
