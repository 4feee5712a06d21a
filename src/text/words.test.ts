import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { tokeniseText, splitWords } from './words.ts';

test('splits on punctuation and converts to lower case', () => {
  expect(splitWords('Soft leather.Silver, gold-tone 9"')).toEqual(['soft', 'leather', 'silver', 'gold', 'tone', '9']);
});

test('splits other scripts, with or without spaces', () => {
  expect(splitWords('Красная сумка, लाल बैग')).toEqual(['красная', 'сумка', 'लाल', 'बैग']);
  expect(splitWords('黒いバッグ')).toEqual(['黒い', 'バッグ']);
});

test('gives composed and decomposed accents the same word', () => {
  expect(splitWords('Doré'.normalize('NFD'))).toEqual(splitWords('doré'));
});

test('the offsets of every token delimit its word', async () => {
  await fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), (text) => {
      for (const { word, start, end } of tokeniseText(text)) {
        expect(text.slice(start, end).normalize('NFKC').toLowerCase()).toBe(word);
      }
    }),
  );
});
