import type { SparseRow } from '../../math/vectors.ts';
import { encodeTexts, fitLexicon, type Lexicon, textSettings } from '../../text/lexicon.ts';
import { loadTokeniser } from '../../text/load-tokeniser.ts';
import type { Extractor } from './extractor.ts';

export const textWords: Extractor<typeof textSettings, Lexicon> = {
  settings: textSettings,
  input: 'text',
  fit(settings, { texts, tokeniser }) {
    const lexicon = fitLexicon(texts, settings, tokeniser);
    return Promise.resolve(lexicon.words.length > 0 ? lexicon : undefined);
  },
  async load(_, lexicon) {
    await loadTokeniser(lexicon.tokeniser);
    return {
      // Each call of `encodeTexts` indexes the lexicon.
      batchSize: Number.MAX_SAFE_INTEGER,
      transform(inputs) {
        const texts = inputs.map(({ text }) => text);
        return Promise.resolve([...encodeTexts(lexicon, texts).rows]);
      },
    };
  },
  assemble: (rowsByRecord, _, { words }) => ({
    kind: 'sparse',
    width: words.length,
    rows: rowsByRecord.map(([row]) => row as SparseRow),
  }),
};
