// A brand, an echo of the class and a seller's boilerplate all predict the image, but describe nothing in it.
import { sumBy } from 'es-toolkit';
import type { DataRecord } from '../../dataset/record.ts';
import { getNameHints, hasAnyHint, isBrandColumnName } from '../../dataset/tables/column-names.ts';
import { findIndices, range, takeElements } from '../../math/arrays.ts';
import { getColumn, getRow, type Matrix } from '../../math/matrix.ts';
import { findNames, isKnownDescriptor, MAX_NAME_POSITION } from '../../text/names.ts';
import type { Tokeniser } from '../../text/tokeniser.ts';
import { countOccurrences } from '../../text/words.ts';
import type { EngineDataset } from '../context.ts';

/** Of the variance of a word's mentions: the most that the class may explain, and the class and brand together. */
const MAX_CLASS_VARIANCE = 0.25;
const MAX_BRAND_VARIANCE = 0.5;
/** Of a word's records, those whose brand cell has it. */
const MAX_BRAND_CELL_FRACTION = 0.5;
/** A companion of a word is in this fraction of its texts, and this many times as frequent there as overall. */
const MIN_COMPANION_FRACTION = 0.7;
const MIN_COMPANION_LIFT = 2;
/** A phrase such as "top zip closure" has fewer. */
const MAX_COMPANION_COUNT = 3;

type Columns = Pick<EngineDataset, 'columns' | 'labelColumn'>;

function joinCells({ cells }: DataRecord, columnIndices: readonly number[]): string {
  return takeElements(cells, columnIndices).join(' ');
}

/** A column such as colour or pattern is no class, even as the label column: its values are what is sought. */
function listClasses({ columns, labelColumn }: Columns, records: readonly DataRecord[]): string[] {
  if (!getNameHints(labelColumn).has('attribute')) return records.map(({ label = '' }) => label);
  const classIndices = findIndices(columns, ({ name }) => hasAnyHint(getNameHints(name), 'label', 'category', 'kind'));
  return records.map((record) => joinCells(record, classIndices));
}

/** Returns a function of the rows that mention a word: the adjusted R² of predicting them from `strata`. */
function createVarianceEstimator(strata: readonly string[]) {
  const [sizes, { length: rowCount }] = [countOccurrences(strata), strata];
  return (rows: readonly number[]): number => {
    const counts = [...countOccurrences(takeElements(strata, rows))];
    const withinSquares = sumBy(counts, ([stratum, count]) => count * (1 - count / sizes.get(stratum)!));
    const totalSquares = rows.length * (1 - rows.length / rowCount);
    // NaN, which exceeds no limit, where every stratum is one row.
    return 1 - withinSquares / (rowCount - sizes.size) / (totalSquares / (rowCount - 1));
  };
}

/** For each word, the other words that it rarely comes without. */
function countCompanions(weakLabels: Matrix, rowsByWord: readonly (readonly number[])[]): number[] {
  const wordsByRow = range(weakLabels.rows).map((row) => findIndices(getRow(weakLabels, row), (label) => label > 0));
  return rowsByWord.map((rows, word) => {
    const sharedCounts = new Int32Array(weakLabels.cols);
    for (const row of rows) for (const other of wordsByRow[row]) sharedCounts[other]++;
    const getMinFraction = (other: number) =>
      Math.max(MIN_COMPANION_FRACTION, (MIN_COMPANION_LIFT * rowsByWord[other].length) / weakLabels.rows);
    return sharedCounts.filter((count, other) => other !== word && count >= getMinFraction(other) * rows.length).length;
  });
}

/** For each of `words`, whether it may describe a thing. `weakLabels` is `records` x `words`. */
export function flagDescriptiveWords(
  dataset: Columns,
  records: readonly DataRecord[],
  words: readonly string[],
  weakLabels: Matrix,
  tokeniser: Tokeniser,
): boolean[] {
  const listKeys = (text: string) => tokeniser.splitWords(text).map((word) => tokeniser.getKey(word));
  const texts = records.map(({ text = '' }) => text);
  const names = findNames(texts, words, tokeniser);
  const nameKeys = new Set([...names].flatMap(listKeys));

  const brandIndices = findIndices(dataset.columns, ({ name }) => isBrandColumnName(name));
  const brandCellKeys = records.map((record) => listKeys(joinCells(record, brandIndices)));
  const getBrand = (row: number) =>
    brandCellKeys[row].join() ||
    listKeys(texts[row])
      .slice(0, MAX_NAME_POSITION)
      .filter((key) => nameKeys.has(key))
      .join();
  const classes = listClasses(dataset, records);
  const estimateClassVariance = createVarianceEstimator(classes);
  const estimateBrandVariance = createVarianceEstimator(classes.map((name, row) => `${name}\n${getBrand(row)}`));

  const rowsByWord = words.map((_, index) => findIndices(getColumn(weakLabels, index), (label) => label > 0));
  const companionCounts = countCompanions(weakLabels, rowsByWord);
  return words.map((word, index) => {
    const [rows, key] = [rowsByWord[index], tokeniser.getKey(word)];
    const isBrand =
      names.has(word) ||
      rows.filter((row) => brandCellKeys[row].includes(key)).length > MAX_BRAND_CELL_FRACTION * rows.length;
    const isEcho = estimateClassVariance(rows) > MAX_CLASS_VARIANCE || estimateBrandVariance(rows) > MAX_BRAND_VARIANCE;
    return isKnownDescriptor(word, tokeniser) || !(isBrand || isEcho || companionCounts[index] > MAX_COMPANION_COUNT);
  });
}
