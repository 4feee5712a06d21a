// A table of another model's predictions: a column of images, with the predicted class, a score for each class, or both.
import { sum } from '../../math/arrays.ts';
import { compareNaturally, normaliseLabel } from '../labels.ts';
import { formatCount, LIMITS } from '../limits.ts';
import { foldCase } from '../paths.ts';
import type { Split } from '../record.ts';
import { parsePartition } from '../import/directory-layout.ts';
import { isRowNumberColumn, parseCell } from './columns.ts';
import { PREDICTION_NAME } from './exported-columns.ts';
import { guessImageColumns } from './guess-image-columns.ts';
import { unescapeFormula } from './manifest.ts';
import { getImageMatcher, matchColumn } from './match-images.ts';
import { readTables } from './read-table.ts';
import type { Table } from './table.ts';

interface PredictionRow {
  /** An index into `classes`. Absent where the highest score decides. */
  readonly predicted?: number;
  /** One for each of `classes`. */
  readonly scores: Float32Array;
  readonly split?: Split;
}

export interface Predictions {
  /** The data's classes and any others that the table names. */
  readonly classes: readonly string[];
  readonly scale: 'log-odds' | 'margin';
  /** By image path. */
  readonly rows: ReadonlyMap<string, PredictionRow>;
  readonly notices: readonly string[];
}

const SCORE_NAME = /^(?:score|prob(?:a|ability)?|p|logit)(?:[\s_:]+(.+)|\((.+)\))$/i;
const CONFIDENCE_NAME = /^(confidence|conf|score|prob(a|ability)?)$/i;
/** A submission file has its predictions under such a name. */
const LABEL_NAME = /^(label|class|category|target|y)$/i;
const OTHER_NUMBER_NAME =
  /^(id|index|row|fold|group|loss|entropy|rank|correct|width|height|(true|y)[ _]?(label|class|true))$/i;
/** Bounds the log-odds of a class that has a probability of 0 or 1, or no column. */
const MAX_LOG_ODDS = 100;

const isNumber = (cell: string) => cell !== '' && Number.isFinite(Number(cell));

function getCells({ columns, rows }: Table, name: string | undefined): string[] {
  const columnIndex = columns.indexOf(name ?? '');
  return rows.map((row) => unescapeFormula(row[columnIndex] ?? ''));
}

/** By column name, the class that it scores: `score:cat`, `prob_cat`, `p(cat)`, or else plain `cat`. */
function findScoreColumns(
  table: Table,
  names: readonly string[],
  classKeys: ReadonlySet<string>,
  hasPrediction: boolean,
) {
  const isClass = (name: string) => classKeys.has(normaliseLabel(name));
  const prefixed = names.flatMap((name) => {
    const [, suffix, argument] = (!isClass(name) && SCORE_NAME.exec(name)) || [];
    return (suffix ?? argument) ? [[name, suffix ?? argument] as const] : [];
  });
  if (prefixed.length > 1) return new Map(prefixed);
  const isOtherNumber = (name: string) =>
    [CONFIDENCE_NAME, LABEL_NAME, OTHER_NUMBER_NAME].some((pattern) => pattern.test(name)) ||
    isRowNumberColumn(table, name);
  const plain = names.filter(
    (name) => isClass(name) || (!isOtherNumber(name) && getCells(table, name).every(isNumber)),
  );
  return new Map(plain.length > 1 && (!hasPrediction || plain.some(isClass)) ? plain.map((name) => [name, name]) : []);
}

/** Maps the table's class names to the data's spelling. Integers index the sorted classes, as in ImageFolder. */
function resolveClassNames(names: readonly string[], dataClasses: readonly string[]) {
  const spellings = new Map([...names.toReversed(), ...dataClasses].map((name) => [normaliseLabel(name), name]));
  const byName = new Map(names.map((name) => [name, spellings.get(normaliseLabel(name)) ?? name]));
  if (dataClasses.length === 0 || [...byName.values()].some((name) => dataClasses.includes(name))) return { byName };
  const sorted = dataClasses.toSorted();
  if (!names.every((name) => /^\d+$/.test(name) && Number(name) < sorted.length))
    throw new Error(`None of its classes, such as “${names[0]}”, is a class of this data, such as “${sorted[0]}”.`);
  return {
    byName: new Map(names.map((name) => [name, sorted[Number(name)]])),
    notice: `The table’s classes are numbers, which were read as indices into the sorted class names: 0 is “${sorted[0]}”.`,
  };
}

const clampLogOdds = (logOdds: number) => Math.min(MAX_LOG_ODDS, Math.max(-MAX_LOG_ODDS, logOdds));
const convertProbabilities = (values: readonly number[]) => values.map((p) => clampLogOdds(Math.log(p / (1 - p))));

/** The log-odds of each class under a softmax. The best class's complement is summed, since subtracting would round it to 0. */
function convertLogits(logits: readonly number[]): number[] {
  const maxLogit = Math.max(...logits);
  const bestIndex = logits.indexOf(maxLogit);
  const weights = logits.map((logit) => Math.exp(logit - maxLogit));
  const otherWeight = sum(weights.toSpliced(bestIndex, 1));
  return weights.map((weight, index) =>
    clampLogOdds(logits[index] - maxLogit - Math.log(index === bestIndex ? otherWeight : 1 + otherWeight - weight)),
  );
}

/** Rows x `names`. A row whose cells are all empty gives no values. */
function readNumbers(table: Table, names: readonly string[]): number[][] {
  const columns = names.map((name) => getCells(table, name));
  return table.rows.map((_, rowIndex) => {
    const cells = columns.map((column) => column[rowIndex]);
    if (!cells.some(Boolean)) return [];
    const index = cells.findIndex((cell) => !isNumber(cell));
    if (index < 0) return cells.map(Number);
    throw new Error(
      `Expected a number in “${names[index]}” of row ${table.positions[rowIndex] + 1}, got “${cells[index]}”.`,
    );
  });
}

const areProbabilities = (rows: readonly number[][]) =>
  rows.every((row) => row.every((value) => value >= 0 && value <= 1));

function parsePredictions(
  table: Table,
  imageColumn: string,
  images: readonly string[],
  dataClasses: readonly string[],
): Predictions {
  const names = table.columns.filter((name) => name !== imageColumn);
  const findName = (pattern: RegExp) => names.find((name) => pattern.test(name));
  const namedColumn = findName(PREDICTION_NAME);
  const classKeys = new Set(dataClasses.map(normaliseLabel));
  const scoreColumns = findScoreColumns(
    table,
    names.filter((name) => name !== namedColumn),
    classKeys,
    namedColumn !== undefined,
  );
  const predictionColumn = namedColumn ?? (scoreColumns.size === 0 ? findName(LABEL_NAME) : undefined);
  if (!predictionColumn && scoreColumns.size === 0)
    throw new Error(
      `Expected a column “prediction”, or a column of scores for each class, got ${table.columns.slice(0, 10).join(', ')}.`,
    );

  const predictions = getCells(table, predictionColumn).map((cell) =>
    classKeys.has(normaliseLabel(cell)) ? cell : parseCell(cell),
  );
  const tableClasses = [...new Set([...scoreColumns.values(), ...predictions])].filter(Boolean);
  if (tableClasses.length === 0) throw new Error(`Its column “${predictionColumn}” is empty.`);
  const { byName, notice } = resolveClassNames(tableClasses, dataClasses);
  const classes = [...new Set([...dataClasses, ...byName.values()])].sort(compareNaturally);
  if (classes.length < 2 || classes.length > LIMITS.classes)
    throw new Error(`Expected 2 to ${LIMITS.classes} classes, got ${classes.length}.`);
  const classIndices = new Map([...byName].map(([name, value]) => [name, classes.indexOf(value)]));
  const outputs = [...scoreColumns.values()].map((name) => classIndices.get(name)!);

  const values = readNumbers(table, [...scoreColumns.keys()]);
  const confidenceColumn = outputs.length === 0 ? findName(CONFIDENCE_NAME) : undefined;
  const confidences = readNumbers(table, confidenceColumn ? [confidenceColumn] : []);
  const hasConfidences = confidenceColumn !== undefined && areProbabilities(confidences);
  // Our own results table states its scale.
  const statedScale = (['log-odds', 'margin'] as const).find((name) => name === getCells(table, 'scale')[0]);
  const convertScores = statedScale
    ? (row: number[]) => row
    : areProbabilities(values)
      ? convertProbabilities
      : convertLogits;

  function getScores(rowIndex: number, predicted?: number): Float32Array | undefined {
    const scores = new Float32Array(classes.length).fill(-MAX_LOG_ODDS);
    if (values[rowIndex].length > 0)
      convertScores(values[rowIndex]).forEach((score, index) => (scores[outputs[index]] = score));
    else if (predicted === undefined) return undefined;
    else {
      const [confidence = 1] = confidences[rowIndex];
      const [best, other] = hasConfidences
        ? convertProbabilities([confidence, Math.min(confidence, (1 - confidence) / (classes.length - 1))])
        : [1, -1];
      scores.fill(other)[predicted] = best;
    }
    return scores;
  }

  const splits = getCells(table, findName(/^split$/i)).map(parsePartition);
  const matches = matchColumn(table, imageColumn, images);
  const rows = new Map<string, PredictionRow>();
  matches.forEach(({ images: [path] }, rowIndex) => {
    const predicted = classIndices.get(predictions[rowIndex]);
    const scores = getScores(rowIndex, predicted);
    if (path === undefined || !scores) return;
    if (!rows.has(path)) rows.set(path, { predicted, scores, split: splits[rowIndex] });
  });
  const unusedCount = table.rows.length - rows.size;
  const unusedNotice = `${formatCount(unusedCount, 'row was', 'rows were')} not used: the image is missing, excluded or repeated, or there is no prediction.`;
  const scale = outputs.length > 0 ? (statedScale ?? 'log-odds') : hasConfidences ? 'log-odds' : 'margin';
  return { classes, scale, rows, notices: [...(notice ? [notice] : []), ...(unusedCount > 0 ? [unusedNotice] : [])] };
}

/** An error names the file and the cause. */
export async function readPredictions(
  { name, bytes }: { readonly name: string; readonly bytes: Uint8Array },
  images: readonly string[],
  dataClasses: readonly string[],
): Promise<Predictions> {
  try {
    for (const table of await readTables(name, bytes, getImageMatcher(images))) {
      const imageColumn =
        table.columns.find((column) => foldCase(column) === 'path') ?? guessImageColumns(table, images).image;
      const predictions = imageColumn ? parsePredictions(table, imageColumn, images, dataClasses) : undefined;
      if (predictions && predictions.rows.size > 0) return predictions;
    }
    throw new Error('No row has both one of these images and a prediction. It needs a column “path”.');
  } catch (error) {
    throw new Error(`${name} cannot be opened as a run. ${(error as Error).message}`, { cause: error });
  }
}
