import type { Tokeniser } from './tokeniser.ts';

/** A key's spellings, the commonest first, and its counts. */
export interface WordCounts {
  readonly spellings: readonly string[];
  readonly count: number;
  readonly textCount: number;
}

interface KeyCounter {
  count: number;
  textCount: number;
  lastTextIndex: number;
}

export function countWords(texts: readonly (string | undefined)[], { splitWords, getKey }: Tokeniser): WordCounts[] {
  const entriesByKey = new Map<string, KeyCounter>();
  const entriesByWord = new Map<string, { count: number; keyEntry: KeyCounter }>();
  texts.forEach((text = '', textIndex) => {
    for (const word of splitWords(text)) {
      let entry = entriesByWord.get(word);
      if (!entry) {
        const keyEntry = entriesByKey.get(getKey(word)) ?? { count: 0, textCount: 0, lastTextIndex: -1 };
        entriesByKey.set(getKey(word), keyEntry);
        entriesByWord.set(word, (entry = { count: 0, keyEntry }));
      }
      const { keyEntry } = entry;
      entry.count++;
      keyEntry.count++;
      if (keyEntry.lastTextIndex !== textIndex) keyEntry.textCount++;
      keyEntry.lastTextIndex = textIndex;
    }
  });
  return Array.from(
    Map.groupBy(entriesByWord, ([, { keyEntry }]) => keyEntry),
    ([{ count, textCount }, entries]) => {
      entries.sort(([wordA, a], [wordB, b]) => b.count - a.count || (wordA < wordB ? -1 : 1));
      return { spellings: entries.map(([word]) => word), count, textCount };
    },
  );
}
