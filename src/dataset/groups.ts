// Finds the records that show one product. Splits, folds and intervals treat each such group as a single example.
import { once } from 'es-toolkit';
import { findIndices, range } from '../math/arrays.ts';
import { countOccurrences, splitWords } from '../text/words.ts';
import type { DataRecord } from './record.ts';
import { groupByKeys } from './split.ts';

/** A longer description is less likely to be shared by chance, so it may join more records. */
const MAX_SHARERS_PER_WORD = 2;
const MAX_SHARER_COUNT = 40;
/** What more of the records share says nothing about one product, unless they are `MAX_SMALL_SHARER_COUNT` or fewer. */
const MAX_SHARER_FRACTION = 0.2;
const MAX_SMALL_SHARER_COUNT = 4;
/** A template's word is in over half of the distinct descriptions, and in at least this many. */
const MIN_TEMPLATE_TEXT_COUNT = 5;
const MAX_SAMPLED_TEXT_COUNT = 500;

function isBoilerplate(sharerCount: number, totalCount: number): boolean {
  return sharerCount > Math.min(MAX_SHARER_COUNT, Math.max(MAX_SHARER_FRACTION * totalCount, MAX_SMALL_SHARER_COUNT));
}

/** Drops the images that many records share and none lists first, such as a size chart. */
function selectOwnImages(imageKeys: readonly (readonly number[])[]): number[][] {
  const firstKeys = new Set(imageKeys.map(([first]) => first));
  const sharers = Map.groupBy(
    imageKeys.flatMap((keys) => [...new Set(keys)]),
    (key) => key,
  );
  const isOwn = (key: number) => firstKeys.has(key) || !isBoilerplate(sharers.get(key)?.length ?? 0, imageKeys.length);
  return imageKeys.map((keys) => keys.filter(isOwn));
}

/** Whether most classes have a single description, such as "A photo of a tulip", for all of their records. */
function describesClasses(records: readonly DataRecord[]): boolean {
  const described = records.filter(({ label, text }) => label !== undefined && text);
  const classes = [...Map.groupBy(described, ({ label }) => label).values()].filter(({ length }) => length > 1);
  const uniformClasses = classes.filter((members) => members.every(({ text }) => text === members[0].text));
  return 2 * uniformClasses.length > classes.length;
}

/** They make a description longer, but no less likely to be shared by chance. */
function findTemplateWords(distinctTexts: readonly string[]): Set<string> {
  const step = Math.ceil(distinctTexts.length / MAX_SAMPLED_TEXT_COUNT);
  const sample = distinctTexts.filter((_, index) => index % step === 0);
  const textCounts = countOccurrences(sample.flatMap((text) => [...new Set(splitWords(text))]));
  const minCount = Math.max(MIN_TEMPLATE_TEXT_COUNT, (sample.length + 1) / 2);
  return new Set([...textCounts].flatMap(([word, count]) => (count >= minCount ? word : [])));
}

/** The sets of rows that share a description of their own. The rows of one of `groups` count as one sharer. */
function findSharedDescriptions(records: readonly DataRecord[], groups: Int32Array): number[][] {
  if (describesClasses(records)) return [];
  const describedRows = findIndices(records, ({ text }) => text);
  const countGroups = (rows: readonly number[]) => new Set(rows.map((rowIndex) => groups[rowIndex])).size;
  const totalCount = countGroups(describedRows);
  const rowsByText = Map.groupBy(describedRows, (rowIndex) => records[rowIndex].text?.toLowerCase() ?? '');
  const getTemplateWords = once(() => findTemplateWords([...rowsByText.keys()]));
  return [...rowsByText].flatMap(([text, rows]) => {
    const sharerCount = countGroups(rows);
    if (sharerCount === 1 || isBoilerplate(sharerCount, totalCount)) return [];
    const ownWords = splitWords(text).filter((word) => !getTemplateWords().has(word));
    return sharerCount <= MAX_SHARERS_PER_WORD * ownWords.length ? [rows] : [];
  });
}

/**
 * `imageKeys` has a number for each image of each record, which near-duplicates share. `groups` joins the records
 * that share an image, a key or a description of their own. `duplicates` lists those that an image alone joins.
 */
export function findGroups(records: readonly DataRecord[], imageKeys: readonly (readonly number[])[]) {
  const imageGroups = groupByKeys(selectOwnImages(imageKeys));
  const keysByRow = records.map(({ key }, rowIndex): unknown[] => [imageGroups[rowIndex], ...(key ? [key] : [])]);
  for (const rows of findSharedDescriptions(records, groupByKeys(keysByRow)))
    for (const rowIndex of rows) keysByRow[rowIndex].push(rows);
  const members = Map.groupBy(range(records.length), (rowIndex) => imageGroups[rowIndex]).values();
  return { groups: groupByKeys(keysByRow), duplicates: [...members].filter(({ length }) => length > 1) };
}
