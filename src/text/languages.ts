// The languages whose inflections are matched, by ISO 639-1 code. Each one's code loads on first use.

export interface LanguageRules {
  /** Takes a case-folded word. */
  readonly stem: (word: string) => string;
  readonly stopWords: readonly string[];
}

async function loadRules(
  stemmerModule: Promise<{ stemmer: (word: string) => string }>,
  stopWordModule: Promise<{ stopwords: string[] }>,
): Promise<LanguageRules> {
  const [{ stemmer }, { stopwords }] = await Promise.all([stemmerModule, stopWordModule]);
  return { stem: stemmer, stopWords: stopwords };
}

/** For a language that the stemmer library lacks: strips a case ending. */
function createSuffixRules(suffixPattern: RegExp): Promise<LanguageRules> {
  return Promise.resolve({ stem: (word) => word.replace(suffixPattern, ''), stopWords: [] });
}

/** Case folding merges ı with i, but Turkish suffixes follow vowel harmony: after a back vowel it was ı. */
async function loadTurkishRules(): Promise<LanguageRules> {
  const { stem, stopWords } = await loadRules(import('@orama/stemmers/turkish'), import('@orama/stopwords/turkish'));
  return { stem: (word) => stem(word.replace(/(?<=a[^eöüou]{1,8})i/g, 'ı')).replaceAll('ı', 'i'), stopWords };
}

/** English is not among them: its stemmer also merges "coated" with "coat" and "organic" with "organiser". */
export const LANGUAGE_LOADERS: Readonly<Record<string, () => Promise<LanguageRules>>> = {
  cs: () => createSuffixRules(/([ýí](ch|mi?)|[éí](ho|mu?)|ami|ách|ou|[aáeéěiíouůyý])$/),
  da: () => loadRules(import('@orama/stemmers/danish'), import('@orama/stopwords/danish')),
  de: () => loadRules(import('@orama/stemmers/german'), import('@orama/stopwords/german')),
  el: () => loadRules(import('@orama/stemmers/greek'), import('@orama/stopwords/greek')),
  es: () => loadRules(import('@orama/stemmers/spanish'), import('@orama/stopwords/spanish')),
  fi: () => loadRules(import('@orama/stemmers/finnish'), import('@orama/stopwords/finnish')),
  fr: () => loadRules(import('@orama/stemmers/french'), import('@orama/stopwords/french')),
  hu: () => loadRules(import('@orama/stemmers/hungarian'), import('@orama/stopwords/hungarian')),
  it: () => loadRules(import('@orama/stemmers/italian'), import('@orama/stopwords/italian')),
  nl: () => loadRules(import('@orama/stemmers/dutch'), import('@orama/stopwords/dutch')),
  no: () => loadRules(import('@orama/stemmers/norwegian'), import('@orama/stopwords/norwegian')),
  pl: () => createSuffixRules(/i?([yi](ch|mi?)|e(go|mu|j|m)|ami|ach|ów|[aąeęiouy])$/),
  pt: () => loadRules(import('@orama/stemmers/portuguese'), import('@orama/stopwords/portuguese')),
  ro: () => loadRules(import('@orama/stemmers/romanian'), import('@orama/stopwords/romanian')),
  ru: () => loadRules(import('@orama/stemmers/russian'), import('@orama/stopwords/russian')),
  sv: () => loadRules(import('@orama/stemmers/swedish'), import('@orama/stopwords/swedish')),
  tr: loadTurkishRules,
  uk: () => loadRules(import('@orama/stemmers/ukrainian'), import('@orama/stopwords/ukrainian')),
};

export const ENGLISH = 'en';
export const NON_LATIN_LANGUAGES: ReadonlySet<string> = new Set(['el', 'ru', 'uk']);

export const isSupportedLanguage = (language: string): boolean =>
  language === ENGLISH || Object.hasOwn(LANGUAGE_LOADERS, language);
