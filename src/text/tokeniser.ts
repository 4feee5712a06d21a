// Splits text into words, and gives each word a key that its inflected forms share. A key is never shown.
import { COLOUR_SYNONYMS, type Synonyms } from './colours.ts';
import { FUNCTION_WORDS, singulariseWord } from './english.ts';
import { splitWords, type Token, tokeniseText } from './words.ts';

/** Raise it with any change to the words or keys of a text, and keep the old rules for the models that name them. */
export const TOKENISER_VERSION = 2;

/** Stored in a model, so that it reads new text as it read its training text. Version 1 models store none. */
export interface TokeniserSettings {
  readonly version: typeof TOKENISER_VERSION;
  /** ISO 639-1 codes, the commonest first. */
  readonly languages: readonly string[];
  /** Languages of a few of the texts. Only their colour terms are inflected: their stemmers would harm the others. */
  readonly minorLanguages: readonly string[];
}

export interface Tokeniser {
  readonly settings?: TokeniserSettings;
  readonly tokenise: (text: string) => Token[];
  readonly splitWords: (text: string) => string[];
  /** Takes one of the words of `splitWords`. */
  readonly getKey: (word: string) => string;
  readonly isStopWord: (word: string) => boolean;
  /** For each colour name's keys, joined by spaces: the English basic term that it is a shade of. */
  readonly colourFamilies: ReadonlyMap<string, string>;
  /** The colour terms of the text's languages. The English shades are a recipe's setting, and are not among them. */
  readonly colourTerms: readonly (Synonyms & { readonly forms?: readonly string[] })[];
}

/** Version 1: lower case, and English plurals. */
export const BASIC_TOKENISER: Tokeniser = {
  tokenise: tokeniseText,
  splitWords,
  getKey: singulariseWord,
  isStopWord: (word) => FUNCTION_WORDS.has(word),
  colourFamilies: new Map(COLOUR_SYNONYMS.flatMap(({ term, words }) => [term, ...words].map((name) => [name, term]))),
  colourTerms: COLOUR_SYNONYMS.map(({ term }) => ({ term, words: [] })),
};

/** The course's rule: every spelling is a word of its own. */
export const EXACT_TOKENISER: Tokeniser = { ...BASIC_TOKENISER, getKey: (word) => word };

/** Spellings of one term share a key: "Ankle-boots" and "ankle boot". */
export function normaliseTerm(term: string, tokeniser = BASIC_TOKENISER): string {
  return tokeniser
    .splitWords(term)
    .map((word) => tokeniser.getKey(word))
    .join(' ');
}
