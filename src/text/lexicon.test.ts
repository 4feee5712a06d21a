import { expect, test } from 'vitest';
import { encodeTexts, fitLexicon } from './lexicon.ts';

const TEXTS = ['red red bag', 'blue bag', 'constructor constructor', undefined];

test('keeps the words that reach minCount, and counts them', () => {
  const lexicon = fitLexicon(TEXTS, { kind: 'text', minCount: 2, weighting: 'counts' });
  expect(lexicon.words).toEqual(['bag', 'constructor', 'red']);
  const { rows } = encodeTexts(lexicon, ['Red bag, red shoe', undefined]);
  expect(rows.map(({ indices, values }) => [...indices, ...values])).toEqual([[0, 2, 1, 2], []]);
});

test('tf-idf is sublinear, favours rare words and has unit norm', () => {
  const lexicon = fitLexicon(TEXTS, { kind: 'text', minCount: 2, weighting: 'tf-idf' });
  const [bag, red] = encodeTexts(lexicon, TEXTS).rows[0].values;
  expect(Math.hypot(bag, red)).toBeCloseTo(1);
  expect(red / bag).toBeCloseTo(((1 + Math.log(2)) * (1 + Math.log(2))) / (1 + Math.log(4 / 3)));
});
