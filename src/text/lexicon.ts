/**
 * Bags of text words: raw counts, or sublinear tf-idf scaled to unit norm (Salton and Buckley 1988).
 *
 *   weight = (1 + ln count) (1 + ln((1 + texts) / (1 + texts with the word)))
 */
import { memoize } from 'es-toolkit';
import { z } from 'zod';
import { dotFloats } from '../math/arrays.ts';
import type { SparseRow, SparseVectors } from '../math/vectors.ts';
import { getTokeniser } from './load-tokeniser.ts';
import { EXACT_TOKENISER, type Tokeniser, type TokeniserSettings } from './tokeniser.ts';
import { countWords, type WordCounts } from './word-counts.ts';
import { countOccurrences } from './words.ts';

export const textSettings = z
  .object({
    kind: z.literal('text'),
    minCount: z.int().min(1).default(2).meta({
      title: 'Minimum count',
      description: 'A word enters the lexicon once the training descriptions use it this many times.',
    }),
    weighting: z.enum(['counts', 'tf-idf']).default('tf-idf').meta({
      title: 'Weighting',
      description: 'Raw counts, or tf-idf, which favours rare words and evens out long and short descriptions.',
    }),
    stemming: z.boolean().default(false).meta({
      title: 'Stemming',
      description: 'Counts the inflected forms of a word as one, in the language of the descriptions.',
    }),
  })
  .meta({ title: 'Text words', description: 'The words of each description.' });

export interface Lexicon {
  /** Sorted, in code units. With a `tokeniser`, each is the commonest of the spellings that share its key. */
  readonly words: readonly string[];
  /** Each word's inverse document frequency. Absent for raw counts. */
  readonly idf?: Float32Array;
  /** Absent without stemming, as in version 1. */
  readonly tokeniser?: TokeniserSettings;
}

type Texts = readonly (string | undefined)[];

/** It must have been loaded in this thread. */
export function getLexiconTokeniser({ tokeniser }: Lexicon): Tokeniser {
  return tokeniser ? getTokeniser(tokeniser) : EXACT_TOKENISER;
}

export function fitLexicon(
  texts: Texts,
  { minCount, weighting }: Pick<z.output<typeof textSettings>, 'minCount' | 'weighting'>,
  tokeniser = EXACT_TOKENISER,
): Lexicon {
  const nonEmptyCount = texts.filter(Boolean).length;
  const entries = countWords(texts, tokeniser)
    .filter(({ count }) => count >= minCount)
    .sort((a, b) => (a.spellings[0] < b.spellings[0] ? -1 : 1));
  const computeIdf = ({ textCount }: WordCounts) => 1 + Math.log((1 + nonEmptyCount) / (1 + textCount));
  return {
    words: entries.map(({ spellings }) => spellings[0]),
    ...(weighting === 'tf-idf' && { idf: Float32Array.from(entries, computeIdf) }),
    ...(tokeniser.settings && { tokeniser: tokeniser.settings }),
  };
}

/** Words outside the lexicon are dropped. A record without text gets an empty row. */
export function encodeTexts(lexicon: Lexicon, texts: Texts): SparseVectors {
  const { words, idf } = lexicon;
  const { splitWords, getKey } = getLexiconTokeniser(lexicon);
  const indicesByKey = new Map(words.map((word, wordIndex) => [getKey(word), wordIndex]));
  const findWordIndex = memoize((word: string) => indicesByKey.get(getKey(word)) ?? -1);
  const rows = texts.map((text = ''): SparseRow => {
    const counts = countOccurrences(splitWords(text).map((word) => findWordIndex(word)));
    counts.delete(-1);
    const indices = new Uint32Array([...counts.keys()]).sort();
    const values = new Float32Array(indices.length);
    indices.forEach((index, entry) => {
      const count = counts.get(index) ?? 0;
      values[entry] = idf ? (1 + Math.log(count)) * idf[index] : count;
    });
    const norm = idf ? Math.sqrt(dotFloats(values, values)) : 1;
    for (let entry = 0; entry < values.length; entry++) values[entry] /= norm;
    return { indices, values };
  });
  return { kind: 'sparse', width: words.length, rows };
}
