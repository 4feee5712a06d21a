// A column's inputs other than the images: the text, the values that the text names, and the row's other cells.
import { memoize, uniq } from 'es-toolkit';
import { type Annotations, getColumnAnnotations } from '../../dataset/annotations.ts';
import { findIndices, range, sum, takeElements } from '../../math/arrays.ts';
import type { Random } from '../../math/random.ts';
import { COLOUR_SYNONYMS } from '../../text/colours.ts';
import { fitLexicon, type Lexicon } from '../../text/lexicon.ts';
import { createMentionFinder, type Mention } from '../../text/mining.ts';
import { normaliseTerm, type Tokeniser } from '../../text/tokeniser.ts';
import { countOccurrences } from '../../text/words.ts';
import { createCellReader, type Sheet } from './columns.ts';
import type { ColumnExamples } from './examples.ts';
import { createMemo, getMemoised, type Memo } from './memo.ts';
import type { Field } from './model.ts';

const DESCRIPTION = '';
const MAX_TEXT_COLUMN_COUNT = 3;
const MAX_CELL_FIELD_COUNT = 3;
/** In nats: the log-likelihood that another column must add to be an input. */
const MIN_CELL_GAIN = 3;
const CELL_PSEUDO_COUNT = 4;
const MAX_LEXICON_TEXT_COUNT = 10_000;
const MAX_WORD_COUNT = 10_000;
/** In standard errors. */
const MAX_WORD_SHIFT = 3;

export type FieldKey = Omit<Field, 'lexicon'>;

/** A field of one record. The lists hold indices in the column's values. */
export interface FieldContent {
  /** Without the names of the values, so that a record that names its value resembles one that does not. */
  readonly text: string;
  readonly named: readonly number[];
  /** Named by a shade ("charcoal"), or of a part ("gold zip"). */
  readonly implied: readonly number[];
}

const NONE: readonly number[] = [];

/** About what the mentions of a title take, or its set of words. */
const TEXT_BYTE_SIZE = 300;

interface ParsedText {
  /** By offset. In "navy blue", the longest name comes first. */
  readonly mentions: readonly (Mention & { readonly isExact: boolean })[];
  /** The text without any name. */
  readonly hiddenText: string;
}

/** Returns the mentions that count, and the text without their names. */
function hideMentions(text: string, allMentions: ParsedText['mentions']): ParsedText {
  let [hiddenText, offset] = ['', 0];
  const mentions = allMentions.filter(({ start, end, isExact }) => {
    if (end <= offset) return false;
    if (isExact) [hiddenText, offset] = [`${hiddenText}${text.slice(offset, start)} `, end];
    return true;
  });
  return { mentions, hiddenText: hiddenText + text.slice(offset) };
}

/** `sortedValues` must not depend on the values' frequencies, so that the finder's results outlast a correction. */
function createMentionCache(sortedValues: readonly string[], tokeniser: Tokeniser) {
  const getKey = memoize((name: string) => normaliseTerm(name, tokeniser));
  const valueKeys = new Set(sortedValues.map((value) => getKey(value)));
  const synonyms = COLOUR_SYNONYMS.map(({ term, words }) => ({
    term,
    words: words.filter((word) => !valueKeys.has(getKey(word))),
  }));
  const findMentions = createMentionFinder(sortedValues, { mining: 'aware', synonyms }, tokeniser);
  return memoize((text: string) => {
    const allMentions = findMentions(text)
      .sort((a, b) => a.start - b.start || b.end - a.end)
      .map((mention) => ({
        ...mention,
        isExact: getKey(text.slice(mention.start, mention.end)) === getKey(mention.term),
      }));
    return { allMentions, ...hideMentions(text, allMentions) };
  });
}

/** The parser ignores the names of `unseenValues`. */
function createContentParser(values: readonly string[], parseText: ReturnType<typeof createMentionCache>) {
  const valueIndices = new Map(values.map((value, index) => [value, index]));
  const getValue = ({ term }: Mention) => valueIndices.get(term) ?? 0;
  function toContent({ mentions, hiddenText }: ParsedText): FieldContent {
    if (mentions.length === 0) return { text: hiddenText, named: NONE, implied: NONE };
    const [named, implied]: number[][] = [[], []];
    for (const mention of mentions)
      if (mention.role !== 'negated')
        (mention.isExact && mention.role === 'whole' ? named : implied).push(getValue(mention));
    return { text: hiddenText, named: uniq(named), implied: uniq(implied) };
  }
  const parseContent = memoize((text: string) => toContent(parseText(text)));
  return (text: string, unseenValues: readonly number[]): FieldContent => {
    if (unseenValues.length === 0) return parseContent(text);
    const mentions = parseText(text).allMentions.filter((mention) => !unseenValues.includes(getValue(mention)));
    return toContent(hideMentions(text, mentions));
  };
}

function readCells(sheet: Sheet, column: string, annotations: Annotations): string[] {
  const readCell = createCellReader(sheet, column);
  const { labels } = getColumnAnnotations(annotations, column);
  return sheet.records.map((record) => labels.get(record.id) ?? readCell(record));
}

/** By field: each record's cell of a text column, or for the description the part of its text that is in none of them. */
function readTexts(sheet: Sheet, columns: readonly string[], annotations: Annotations): Map<string, string[]> {
  const descriptions = sheet.records.map(({ text = '' }) => text);
  const readColumn = (column: string) =>
    readCells(sheet, column, annotations).map((cell, recordIndex) => {
      const text = cell.replace(/\s+/g, ' ');
      // The plain text of a cell with markup is only in the record's text, so it stays in the description.
      if (/<\/?[a-z]|&#?\w+;/i.test(text)) return '';
      descriptions[recordIndex] = descriptions[recordIndex].replace(/\s+/g, ' ').replace(text, '').trim();
      return text;
    });
  return new Map(columns.map((column) => [column, column === DESCRIPTION ? descriptions : readColumn(column)]));
}

interface FieldOptions {
  readonly tokeniser: Tokeniser;
  /** For each record, the values that would be unknown without its group. */
  readonly unseenValues?: readonly (readonly number[])[];
  readonly memo?: Memo;
  readonly memoKey?: string;
}

/** fields x records */
export function readFields(
  sheet: Sheet,
  fields: readonly FieldKey[],
  values: readonly string[],
  annotations: Annotations,
  { tokeniser, unseenValues = [], memo = createMemo(), memoKey }: FieldOptions,
): FieldContent[][] {
  const textColumns = fields.filter(({ isText }) => isText).map(({ column }) => column);
  const getByteSize = () => sheet.records.length * TEXT_BYTE_SIZE;
  const texts = getMemoised(memo, {
    key: 'texts',
    // The memo belongs to one revision of the sheet.
    inputs: textColumns.flatMap((column) => [column, ...[...getColumnAnnotations(annotations, column).labels].flat()]),
    compute: () => readTexts(sheet, textColumns, annotations),
    getByteSize: () => getByteSize() / 3,
  });
  const sortedValues = values.toSorted();
  const { parseText } = getMemoised(memo, {
    ...{ key: `mentions ${memoKey}`, inputs: [tokeniser, ...sortedValues], getByteSize },
    compute: () => ({ parseText: createMentionCache(sortedValues, tokeniser) }),
  });
  const parseContent = createContentParser(values, parseText);
  return fields.map(
    ({ column }) =>
      texts.get(column)?.map((text, recordIndex) => parseContent(text, unseenValues[recordIndex] ?? NONE)) ??
      readCells(sheet, column, annotations).map((text) => ({ text, named: NONE, implied: NONE })),
  );
}

/** The leave-one-out log-likelihood that knowing `cells` adds to the class priors. */
function computeCellGain(cells: readonly string[], { recordChoices }: ColumnExamples): number {
  const exampleIndices = findIndices(recordChoices, (choice, recordIndex) => choice >= 0 && cells[recordIndex]);
  const totalCounts = countOccurrences(takeElements(recordChoices, exampleIndices));
  const gains = [...Map.groupBy(exampleIndices, (recordIndex) => cells[recordIndex].toLowerCase()).values()].flatMap(
    (recordIndices) =>
      [...countOccurrences(takeElements(recordChoices, recordIndices))].map(([choice, count]) => {
        const prior = ((totalCounts.get(choice) ?? 0) - 0.5) / exampleIndices.length;
        const posterior = (count - 1 + CELL_PSEUDO_COUNT * prior) / (recordIndices.length - 1 + CELL_PSEUDO_COUNT);
        return count * Math.log(posterior / prior);
      }),
  );
  return sum(gains);
}

/** The text columns that most gaps have, the description, and the other target columns that predict `column` best. */
export function selectFields(
  sheet: Sheet,
  column: string,
  examples: ColumnExamples,
  gapIndices: readonly number[],
  annotations: Annotations,
): FieldKey[] {
  const candidates = sheet.columns
    .filter(({ name, role }) => name !== column && (role === 'text' || role === 'target'))
    .map(({ name, role }) => {
      const cells = readCells(sheet, name, annotations);
      const presence = (takeElements(cells, gapIndices).filter(Boolean).length + 1) / (gapIndices.length + 1);
      const gain = role === 'text' ? Infinity : computeCellGain(cells, examples);
      return { column: name, isText: role === 'text', gain, priority: role === 'text' ? presence : presence * gain };
    })
    .filter(({ gain }) => gain >= MIN_CELL_GAIN)
    .sort((a, b) => b.priority - a.priority)
    .map(({ column, isText }) => ({ column, isText }));
  return [
    ...candidates.filter(({ isText }) => isText).slice(0, MAX_TEXT_COLUMN_COUNT),
    { column: DESCRIPTION, isText: true },
    ...candidates.filter(({ isText }) => !isText).slice(0, MAX_CELL_FIELD_COUNT),
  ];
}

function countTexts(
  contents: readonly FieldContent[],
  recordIndices: readonly number[],
  random: Random,
  { splitWords, getKey }: Tokeniser,
) {
  const texts = takeElements(contents, random.shuffle(recordIndices, MAX_LEXICON_TEXT_COUNT)).filter(
    ({ text }) => text,
  );
  const counts = new Map<string, number>();
  for (const { text } of texts) countOccurrences(new Set(splitWords(text).map((word) => getKey(word))), counts);
  return { total: texts.length, getCount: (word: string) => counts.get(getKey(word)) ?? 0 };
}

/** The commonest words, without those that the examples have and the gaps lack: they would flatter the estimate. */
export function fitFieldLexicon(
  contents: readonly FieldContent[],
  exampleIndices: readonly number[],
  gapIndices: readonly number[],
  random: Random,
  tokeniser: Tokeniser,
): Lexicon {
  const texts = random.shuffle(contents, MAX_LEXICON_TEXT_COUNT).map(({ text }) => text);
  const { words, idf = new Float32Array() } = fitLexicon(texts, { minCount: 2, weighting: 'tf-idf' }, tokeniser);
  const [examples, gaps] = [exampleIndices, gapIndices].map((indices) =>
    countTexts(contents, indices, random, tokeniser),
  );
  function isShifted(word: string): boolean {
    const [exampleRate, gapRate] = [examples, gaps].map(({ getCount, total }) => getCount(word) / total);
    const rate = (examples.getCount(word) + gaps.getCount(word)) / (examples.total + gaps.total);
    const standardError = Math.sqrt(rate * (1 / examples.total + 1 / gaps.total));
    return (
      gapRate < exampleRate / 4 && exampleRate - gapRate > MAX_WORD_SHIFT * standardError && examples.getCount(word) > 5
    );
  }
  const wordIndices = range(words.length)
    .filter((index) => !isShifted(words[index]))
    .sort((a, b) => idf[a] - idf[b])
    .slice(0, MAX_WORD_COUNT)
    .sort((a, b) => a - b);
  return {
    words: takeElements(words, wordIndices),
    idf: Float32Array.from(takeElements(idf, wordIndices)),
    tokeniser: tokeniser.settings,
  };
}
