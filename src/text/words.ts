/** A word in lower case, and its offsets in the text. */
export interface Token {
  readonly word: string;
  readonly start: number;
  readonly end: number;
}

const WORD_PATTERN = /[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu;
const NON_ASCII_PATTERN = /[^\0-\x7f]/;
/** Scripts written without spaces. Only they need the segmenter, which is slow. */
export const UNSPACED_SCRIPT_PATTERN =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

let segmenter: Intl.Segmenter | undefined;

/**
 * Splits on everything but letters and digits, so `leather.Silver` and `gold-tone` are two words each. In scripts
 * without spaces, what `compoundPattern` captures is a word too.
 */
export function tokeniseText(text: string, compoundPattern?: RegExp): Token[] {
  const tokens: Token[] = [];
  const isAscii = !NON_ASCII_PATTERN.test(text);
  const addToken = (letters: string, start: number) => {
    const word = (isAscii ? letters : letters.normalize('NFKC')).toLowerCase();
    tokens.push({ word, start, end: start + letters.length });
  };
  for (const { 0: run, index } of text.matchAll(WORD_PATTERN)) {
    if (isAscii || !UNSPACED_SCRIPT_PATTERN.test(run)) {
      addToken(run, index);
    } else {
      // A fixed locale makes the segmentation the same on every machine.
      segmenter ??= new Intl.Segmenter('en', { granularity: 'word' });
      let offset = index;
      for (const [pieceIndex, piece] of (compoundPattern ? run.split(compoundPattern) : [run]).entries()) {
        if (pieceIndex % 2 === 1) addToken(piece, offset);
        else if (piece) for (const part of segmenter.segment(piece)) addToken(part.segment, offset + part.index);
        offset += piece.length;
      }
    }
  }
  return tokens;
}

export function splitWords(text: string, compoundPattern?: RegExp): string[] {
  if (!NON_ASCII_PATTERN.test(text)) return text.toLowerCase().match(WORD_PATTERN) ?? [];
  return tokeniseText(text, compoundPattern).map(({ word }) => word);
}

/**
 * Full case folding: ß equals ss, and Turkish ı and İ equal i. Greek capitals drop their accents, and Russian print
 * drops the dots of ё, so those go too.
 */
export function foldWord(word: string): string {
  if (!NON_ASCII_PATTERN.test(word)) return word.toLowerCase();
  return word
    .toLowerCase()
    .toUpperCase()
    .toLowerCase()
    .normalize('NFD')
    .replace(/(?<=i)\u0307+|(?<=[α-ω])\p{M}+|(?<=е)\u0308/gu, '')
    .normalize('NFC');
}

/** Counts each key, adding to any existing `counts`. */
export function countOccurrences<Key>(keys: Iterable<Key>, counts = new Map<Key, number>()): Map<Key, number> {
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}
