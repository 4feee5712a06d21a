// Guesses which columns are the key, parent, text, label and split, from their names and their contents.
import { parsePartition, type LabelSource } from '../import/directory-layout.ts';
import { LIMITS } from '../limits.ts';
import { getNameHints, hasAnyHint, splitColumnName, TARGET_HINTS } from './column-names.ts';
import { computeFraction, getFilledCells, isRowNumberColumn, profileColumn, type ColumnProfile } from './columns.ts';
import { guessOneHotColumns } from './derived-labels.ts';
import type { ColumnSelection, Table } from './table.ts';

/** In order of preference. A handle names a product, where a SKU may name one of its variants. */
const KEY_NAMES = [
  /^((product|url) )?handle$/,
  /^((product|item|variant|seller) )?sku( (id|code|number|no))?$/,
  /^((product|item|article|style) ?(id|code|number|no|ref|key)|artikel ?(nummer|nr)|referenc(e|ia)|артикул|品番|商品(番号|编号)|货号)$/,
  /^(asin|ean|upc|gtin|isbn)$/,
  /^id$/,
];
const PARENT_NAME = /^(parent( (sku|id|handle|code|asin))?|item group id)$/;
/** On average. A sorted column that repeats more holds categories. */
const MAX_ROWS_PER_KEY = 10;
/** What shops call the type of a row. */
const RECORD_KIND = /^(simple|variable|variation|variant|grouped|external|configurable|bundle|virtual|parent|child)\b/i;
/** With fewer cells, a single value is no evidence of a placeholder. */
const MIN_CONSTANT_CELLS = 6;
const NEARLY_CONSTANT_FRACTION = 0.95;
/** A column with more values is filled in, and is not the classes unless its name says so. */
const MAX_ATTRIBUTE_CLASSES = 30;
const MAX_VALUE_LENGTH = 60;
const UNNAMED_SCORE = 1;

const normaliseName = (name: string) => splitColumnName(name).join(' ');

export function guessKeyColumns(table: Table, image?: string): Pick<ColumnSelection, 'key' | 'parent'> {
  const names = table.columns.filter((name) => name !== image);
  const parent = names.find((name) => PARENT_NAME.test(normaliseName(name)) && getFilledCells(table, name).length > 0);
  const key = KEY_NAMES.flatMap((pattern) => names.filter((name) => pattern.test(normaliseName(name)))).find((name) =>
    isKeyColumn(table, name),
  );
  return { key, parent };
}

/** A key is nearly unique, or repeats only over the adjacent rows of one product. */
function isKeyColumn(table: Table, name: string): boolean {
  const cells = getFilledCells(table, name);
  const { distinctCount, isFileName, isUrl } = profileColumn(name, cells);
  if (cells.length < table.rows.length / 2 || isFileName || isUrl || isRowNumberColumn(table, name)) return false;
  if (distinctCount >= 0.9 * cells.length) return true;
  const runCount = cells.filter((cell, index) => cell !== cells[index - 1]).length;
  const isProductCode =
    cells.length <= MAX_ROWS_PER_KEY * distinctCount || (/handle/i.test(name) && distinctCount > MAX_ROWS_PER_KEY);
  // A plain `id` that repeats is as likely to be a class, such as the individual in a photo.
  return runCount === distinctCount && isProductCode && !/^id$/i.test(name);
}

/** Completes `known`. `labelSource` is where the labels come from without the table. */
export function guessOtherColumns(
  table: Table,
  known: Omit<ColumnSelection, 'text'>,
  labelSource?: LabelSource,
): { columns: ColumnSelection; question?: string } {
  const usedNames = [known.image, known.key, known.parent, ...(known.otherImages ?? [])];
  const allProfiles = table.columns
    .filter((name) => !usedNames.includes(name))
    .map((name) => profileColumn(name, getFilledCells(table, name)));
  const profiles = allProfiles.filter(({ filledCount }) => filledCount > 0);
  const split = profiles.find(({ sample, hints, distinctCount }) => {
    const partitionFraction = computeFraction(sample, (cell) => cell.length < 20 && parsePartition(cell));
    return hints.has('split') ? partitionFraction >= 0.5 : partitionFraction >= 0.9 && distinctCount > 1;
  })?.name;
  const remaining = profiles.filter(({ name, isUrl, isFileName }) => name !== split && !isUrl && !isFileName);

  const context = {
    table,
    labelSource,
    hasKey: known.key !== undefined,
    isOnlyColumn: remaining.length === 1 && !known.key,
  };
  const candidates = remaining
    .map((profile) => ({ ...profile, score: scoreLabelColumn(profile, context) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score || +a.isNumeric - +b.isNumeric);
  const best = candidates.at(0);
  const oneHot = !best || best.score <= UNNAMED_SCORE ? guessOneHotColumns(table, remaining) : undefined;
  const tied = oneHot ? [] : candidates.filter(({ score }) => score === UNNAMED_SCORE && best?.score === score);
  const emptyLabel = allProfiles.find(
    ({ name, filledCount }) => filledCount === 0 && /^(label|class|category)$/i.test(name),
  );
  const label = oneHot ? undefined : ((tied.length > 1 ? undefined : best) ?? emptyLabel)?.name;
  // Filling in needs no label, so a sheet with gaps is not held up.
  const hasGaps = allProfiles.some(
    (profile) =>
      profile.filledCount < table.rows.length &&
      (hasAnyHint(profile.hints, ...TARGET_HINTS) || isRepeating(profile)) &&
      !isTextColumn(profile),
  );
  const question =
    tied.length > 1 && !labelSource && !hasGaps
      ? `“${tied[0].name}” and “${tied[1].name}” in ${table.path} could each be the label. Choose the label column.`
      : undefined;
  const text = remaining.filter((profile) => profile.name !== label && isTextColumn(profile)).map(({ name }) => name);
  return { columns: { ...known, text, label, oneHot, split }, question };
}

const isRepeating = ({ distinctCount, filledCount }: ColumnProfile) =>
  distinctCount >= 2 && distinctCount <= filledCount / 2;
const isConstant = ({ distinctCount, filledCount }: ColumnProfile) =>
  distinctCount === 1 && filledCount >= MIN_CONSTANT_CELLS;

function isTextColumn(profile: ColumnProfile): boolean {
  const { hints, isProse, isNumeric, distinctCount, filledCount, sample } = profile;
  if (isNumeric || isConstant(profile)) return false;
  // Another spelling of the label would leak it into the features.
  if (hasAnyHint(hints, ...TARGET_HINTS, 'metadata', 'id'))
    return isProse && distinctCount > filledCount / 2 && !hints.has('attribute');
  // Short phrases that keep repeating, such as `Mid century modern`, are the values of a target.
  return (
    hints.has('text') ||
    (isProse && (distinctCount > filledCount / 3 || sample.some((cell) => cell.length > MAX_VALUE_LENGTH)))
  );
}

interface LabelContext {
  readonly table: Table;
  readonly labelSource?: LabelSource;
  readonly hasKey: boolean;
  /** The table has no other column than this one and its images. */
  readonly isOnlyColumn: boolean;
}

/** Returns 0 for a column that cannot be the label. Any name that fits scores higher than `UNNAMED_SCORE`. */
function scoreLabelColumn(profile: ColumnProfile, { table, labelSource, hasKey, isOnlyColumn }: LabelContext): number {
  const { name, hints, sample, filledCount, distinctCount, modeCount, isNumeric } = profile;
  // The JSON file beside an image describes its boxes or its download, and does not outrank its class directory.
  if (table.isAssembled && labelSource) return 0;
  if (distinctCount > LIMITS.classes || isConstant(profile) || /desc|text|mime|content|file.?type/i.test(name))
    return 0;
  if (computeFraction(sample, (cell) => RECORD_KIND.test(cell)) > 0.9 && !hints.has('label')) return 0;
  if (hints.has('measure') || describesOtherColumn(name, table.columns)) return 0;
  const isNearlyConstant = filledCount >= MIN_CONSTANT_CELLS && modeCount >= NEARLY_CONSTANT_FRACTION * filledCount;
  const isFull = filledCount >= 0.9 * table.rows.length;

  if (!hints.has('metadata')) {
    // A rare class is no reason to doubt a column that is called `label`.
    if (hints.has('label')) return distinctCount > 1 ? 5 : 1.5;
    if (hints.has('category') && !hints.has('attribute')) {
      if (isNearlyConstant) return 0.5;
      return distinctCount < 2 ? 1.5 : filledCount < table.rows.length / 4 ? 2.5 : 4;
    }
  }
  if (labelSource === 'file names' || distinctCount < 2 || (isNearlyConstant && !isOnlyColumn)) return 0;
  if (hasAnyHint(hints, 'attribute', 'metadata')) {
    // A table of colours for images that have their classes already is ground truth, and gives no labels.
    const isCandidate = !labelSource && (isOnlyColumn || !hints.has('metadata'));
    return isCandidate && isFull && isRepeating(profile) && distinctCount <= MAX_ATTRIBUTE_CLASSES ? 0.7 : 0;
  }
  if (hints.has('image')) return 0;
  if (hints.has('kind')) return distinctCount <= Math.max(10, 0.8 * filledCount) ? (isNumeric ? 2 : 3) : 0;
  if (!isRepeating(profile) || hints.has('id') || isTextColumn(profile) || (isNumeric && !isOnlyColumn)) return 0;
  if (distinctCount > MAX_ATTRIBUTE_CLASSES && (hasKey || !isFull)) return 0;
  const isFlag = computeFraction(sample, (cell) => /^(true|false|yes|no)$/i.test(cell)) > 0.9;
  return isFlag && !isOnlyColumn ? 0 : UNNAMED_SCORE;
}

/** `dx_type` says how `dx` was found. */
function describesOtherColumn(name: string, columns: readonly string[]): boolean {
  const subject = /^(.+) (type|kind|method|origin)$/.exec(normaliseName(name))?.[1];
  return columns.some(
    (other) => normaliseName(other) === subject && hasAnyHint(getNameHints(other), 'label', 'category'),
  );
}
