// Labelled records often have text that the unlabelled ones lack, such as a breadcrumb that names the class. It is
// hidden in as many of them as lack it, so that a metric describes the records that will be predicted.
import { memoize, uniq } from 'es-toolkit';
import type { DataRecord } from '../../dataset/record.ts';
import { hashString } from '../../dataset/split.ts';
import { fitRecordTokeniser } from '../../text/fit-tokeniser.ts';
import { getTokeniser } from '../../text/load-tokeniser.ts';
import { BASIC_TOKENISER, type Tokeniser } from '../../text/tokeniser.ts';
import { countOccurrences } from '../../text/words.ts';
import type { EngineDataset } from '../context.ts';
import { isCourseRecipe } from '../presets.ts';
import type { Recipe } from '../recipe.ts';
import { type FittedExtractor, isTextExtractor } from '../run.ts';

/** Fewer unlabelled records are strays, and not what the model is for. */
const MIN_UNLABELLED_COUNT = 5;
const MIN_UNLABELLED_FRACTION = 0.01;
/** Between the fractions of labelled and unlabelled records that have a source. It must also be significant. */
const MIN_FRACTION_GAP = 0.1;
const MIN_STANDARD_ERRORS = 2;

/** A part of a record's text. */
interface TextSource {
  /** For the user, as the subject of a sentence. */
  readonly name: string;
  /** The text feature is a bag of words, so nothing else of the text needs to be kept. */
  remove(words: readonly string[], record: DataRecord): string[];
}

interface TextMask {
  /** By record id, the text that remains. Training and metrics both use it. */
  readonly texts: ReadonlyMap<string, string>;
  /** The records that metrics score as if they had no text. They train with it, as the model handles both cases. */
  readonly textlessIds: ReadonlySet<string>;
  readonly notices: readonly string[];
}

const NO_TEXT_MASK: TextMask = { texts: new Map(), textlessIds: new Set(), notices: [] };

function listColumnSources({ columns }: EngineDataset, { splitWords }: Tokeniser): TextSource[] {
  return columns.flatMap(({ name, role }, columnIndex) => {
    function remove(words: readonly string[], { cells }: DataRecord): string[] {
      const counts = countOccurrences(splitWords(cells[columnIndex] ?? ''));
      return words.filter((word) => {
        const count = counts.get(word) ?? 0;
        if (count > 0) counts.set(word, count - 1);
        return count === 0;
      });
    }
    return role === 'text' ? { name: `The column “${name}”`, remove } : [];
  });
}

function createClassNameSource(
  labelled: readonly DataRecord[],
  { splitWords, getKey, settings }: Tokeniser,
): TextSource {
  // Class names are often English whatever the text's language, so every key also loses an English ending.
  const toStem = memoize((word: string) => (settings ? getKey(word) : word).replace(/(?<=...)e?s?$/, ''));
  const names = uniq(labelled.map(({ label = '' }) => label)).map((label) =>
    splitWords(label).map((word) => toStem(word)),
  );
  const namesByFirstWord = Map.groupBy(
    names.sort((a, b) => b.length - a.length),
    ([first]) => first,
  );
  function remove(words: readonly string[]): string[] {
    const otherWords: string[] = [];
    for (let index = 0; index < words.length; index++) {
      const isMatch = (name: string[]) => name.every((word, offset) => word === toStem(words[index + offset] ?? ''));
      const match = namesByFirstWord.get(toStem(words[index]))?.find(isMatch);
      if (match) index += match.length - 1;
      else otherWords.push(words[index]);
    }
    return otherWords;
  }
  return { name: 'The name of a class', remove };
}

/** The labelled records to hide a source in, if the unlabelled ones have it clearly less often. */
function selectMaskedRecords(
  labelled: readonly DataRecord[],
  unlabelled: readonly DataRecord[],
  sourceName: string,
  hasSource: (record: DataRecord) => boolean,
) {
  if (unlabelled.length < Math.max(MIN_UNLABELLED_COUNT, MIN_UNLABELLED_FRACTION * labelled.length)) return undefined;
  const [holders, unlabelledHolders] = [labelled, unlabelled].map((records) => records.filter(hasSource));
  const [fraction, unlabelledFraction] = [
    holders.length / labelled.length,
    unlabelledHolders.length / unlabelled.length,
  ];
  const pooled = (holders.length + unlabelledHolders.length) / (labelled.length + unlabelled.length);
  const standardError = Math.sqrt(pooled * (1 - pooled) * (1 / labelled.length + 1 / unlabelled.length));
  if (!(fraction - unlabelledFraction > Math.max(MIN_FRACTION_GAP, MIN_STANDARD_ERRORS * standardError)))
    return undefined;
  const [percent, unlabelledPercent] = [fraction, unlabelledFraction].map((value) => Math.round(100 * value));
  const isMasked = ({ id }: DataRecord) =>
    hashString(`${sourceName} ${id}`, 0) / 2 ** 32 >= unlabelledFraction / fraction;
  return {
    records: holders.filter(isMasked),
    finding: `${sourceName} is in ${percent}% of the labelled rows, but in ${unlabelledPercent}% of those to be predicted.`,
  };
}

/** It follows the data's own labels, so that an edit changes no other record's text. */
function computeTextMask(dataset: EngineDataset, tokeniser: Tokeniser): TextMask {
  const { splitWords } = tokeniser;
  const records = dataset.records.filter(({ images }) => images.length > 0);
  const labelled = records.filter(({ label }) => label !== undefined);
  const unlabelled = records.filter(({ label }) => label === undefined);
  const texts = new Map<string, string>();
  const getText = ({ id, text = '' }: DataRecord) => texts.get(id) ?? text;
  const notices: string[] = [];

  for (const source of [...listColumnSources(dataset, tokeniser), createClassNameSource(labelled, tokeniser)]) {
    function hasSource(record: DataRecord): boolean {
      const words = splitWords(getText(record));
      return source.remove(words, record).length < words.length;
    }
    const masked = selectMaskedRecords(labelled.filter(getText), unlabelled.filter(getText), source.name, hasSource);
    if (!masked) continue;
    for (const record of masked.records)
      texts.set(record.id, source.remove(splitWords(getText(record)), record).join(' '));
    notices.push(
      `${masked.finding} It is hidden in enough labelled rows to match, so that the figures hold for those.`,
    );
  }

  const textless = selectMaskedRecords(labelled, unlabelled, 'Text', (record) => getText(record) !== '');
  if (textless)
    notices.push(
      `${textless.finding} Enough labelled rows are judged by their picture alone to match, so that the figures hold for those.`,
    );
  return { texts, textlessIds: new Set(textless?.records.map(({ id }) => id)), notices };
}

/** The tokeniser for a mask that is needed before the text extractor is fitted. */
export async function fitMaskTokeniser({ records }: EngineDataset, { features }: Recipe): Promise<Tokeniser> {
  const usesStemming = features.some((feature) => feature.kind === 'text' && feature.stemming);
  return usesStemming ? fitRecordTokeniser(records) : BASIC_TOKENISER;
}

export function getTextTokeniser(extractors: readonly FittedExtractor[]): Tokeniser {
  return getTokeniser(extractors.find(isTextExtractor)?.state.tokeniser);
}

const masksByRecords = new WeakMap<readonly DataRecord[], Map<Tokeniser, TextMask>>();

export function getTextMask(dataset: EngineDataset, recipe: Recipe, tokeniser: Tokeniser): TextMask {
  if (isCourseRecipe(recipe) || !recipe.features.some(({ kind }) => kind === 'text')) return NO_TEXT_MASK;
  const masks = masksByRecords.get(dataset.records) ?? new Map<Tokeniser, TextMask>();
  const mask = masks.get(tokeniser) ?? computeTextMask(dataset, tokeniser);
  masksByRecords.set(dataset.records, masks.set(tokeniser, mask));
  return mask;
}

/** Returns `records` itself if the mask changes none of them. */
export function applyTextMask(
  records: readonly DataRecord[],
  { texts, textlessIds }: TextMask,
  purpose: 'training' | 'scoring',
): readonly DataRecord[] {
  const maskedRecords = records.map((record) => {
    const text = purpose === 'scoring' && textlessIds.has(record.id) ? '' : texts.get(record.id);
    return text === undefined ? record : { ...record, text: text || undefined };
  });
  return maskedRecords.some((record, index) => record !== records[index]) ? maskedRecords : records;
}
