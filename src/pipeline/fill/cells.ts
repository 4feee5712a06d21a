// From a fill run, the current annotations and a precision to the state of each cell. Screens and exports share it.
import { type Annotations, getColumnAnnotations, getExclusions, type Relevance } from '../../dataset/annotations.ts';
import { normaliseLabel } from '../../dataset/labels.ts';
import { computeWilsonInterval, type Interval } from '../../evaluate/interval.ts';
import { range } from '../../math/arrays.ts';
import type { RunData } from '../run.ts';
import { createCellReader, type Sheet, VALUE_SEPARATOR } from './columns.ts';
import {
  CANDIDATE_COUNT,
  type CurvePoint,
  type FillColumnResult,
  type FillResult,
  getPrecision,
  NOVEL_FLAG,
  UNREACHABLE_THRESHOLD,
} from './result.ts';

const QUESTION_COUNT = 20;

export type FillRun = RunData<FillResult> & { readonly dataset: Sheet };

export interface Candidate {
  readonly value: string;
  readonly confidence: number;
  /** `mined` where the record's text names the value. */
  readonly source: 'predicted' | 'mined';
}

/** A `checked` cell holds what a person said, and its `value` is empty if they cleared it. */
export type CellState =
  | { readonly state: 'given' | 'checked'; readonly value: string }
  | ({ readonly state: 'filled' } & Candidate)
  | { readonly state: 'empty'; readonly value: '' };

interface Estimate extends Interval {
  readonly precision: number;
}

export interface ColumnSummary extends Readonly<Record<CellState['state'], number>> {
  /** Of the filled cells. Absent where there are none. */
  readonly estimate?: Estimate;
  /** From the spot check alone. Absent where it has no answer. */
  readonly spotCheck?: Estimate & { readonly count: number };
}

const EMPTY_CELL: CellState = { state: 'empty', value: '' };
const NOTHING_FILLED = { coverage: 0, estimate: 0, low: 0, high: 1 };

/** The point for the lowest precision on the curve that is at least `precision`. */
function findCurvePoint({ curve }: Pick<FillColumnResult, 'curve'>, precision: number): CurvePoint {
  return (
    curve.find((point) => point.precision >= precision - 1e-9) ?? {
      ...{ precision, threshold: UNREACHABLE_THRESHOLD, minedThreshold: UNREACHABLE_THRESHOLD },
      ...NOTHING_FILLED,
    }
  );
}

/** By record id: the values that the spot check confirmed, and those that it rejected. */
function indexAudits(audits: Relevance) {
  const answers = new Map<string, { confirmed: string[]; rejected: string[] }>();
  for (const [value, relevanceById] of audits) {
    for (const [recordId, isRelevant] of relevanceById) {
      const answer = answers.get(recordId) ?? { confirmed: [], rejected: [] };
      answer[isRelevant ? 'confirmed' : 'rejected'].push(value);
      answers.set(recordId, answer);
    }
  }
  return answers;
}

function getCandidate(
  { choices, candidates, confidences, flags }: FillColumnResult,
  recordIndex: number,
  rank: number,
): Candidate | undefined {
  const offset = recordIndex * CANDIDATE_COUNT + rank;
  if (!(candidates[offset] >= 0)) return undefined;
  const source = flags[recordIndex] & (1 << rank) ? 'mined' : 'predicted';
  return { value: choices[candidates[offset]], confidence: confidences[offset], source };
}

/** Up to three, the likeliest first. */
export function listCandidates(result: FillColumnResult, recordIndex: number): Candidate[] {
  return range(CANDIDATE_COUNT).flatMap((rank) => getCandidate(result, recordIndex, rank) ?? []);
}

/** The record's image is unlike those that the column learnt from: "none of these". */
export function isNovelCell({ flags }: FillColumnResult, recordIndex: number): boolean {
  return (flags[recordIndex] & NOVEL_FLAG) !== 0;
}

export type ColumnView = ReturnType<typeof createColumnView>;

/** Creating a view is cheap. `getCell` takes constant time, and `summarise` and `listByValue` visit every record. */
export function createColumnView(
  run: FillRun,
  result: FillColumnResult,
  annotations: Annotations,
  precision = getPrecision(run),
) {
  const { records } = run.dataset;
  const { choices } = result;
  const { labels, audits } = getColumnAnnotations(annotations, result.column);
  const auditAnswers = indexAudits(audits);
  const readGivenCell = createCellReader(run.dataset, result.column);
  const point = findCurvePoint(result, precision);

  const exclusions = getExclusions(annotations);
  const isExcluded = (recordIndex: number) => exclusions.has(records[recordIndex].id);

  function getCell(recordIndex: number): CellState {
    if (isExcluded(recordIndex)) return EMPTY_CELL;
    const record = records[recordIndex];
    const auditAnswer = auditAnswers.get(record.id);
    const checkedValue = labels.get(record.id) ?? (auditAnswer?.confirmed.join(VALUE_SEPARATOR) || undefined);
    if (checkedValue !== undefined) return { state: 'checked', value: checkedValue };
    const givenValue = readGivenCell(record);
    if (givenValue) return { state: 'given', value: givenValue };
    const best = getCandidate(result, recordIndex, 0);
    if (!best || auditAnswer?.rejected.includes(best.value)) return EMPTY_CELL;
    const threshold = best.source === 'mined' ? point.minedThreshold : point.threshold;
    return best.confidence >= threshold ? { state: 'filled', ...best } : EMPTY_CELL;
  }

  /** The zero-shot value of an empty cell. It is shown, but not exported. */
  function getSuggestion(recordIndex: number): Candidate | undefined {
    const isOpen = result.hasOnlySuggestions && !isExcluded(recordIndex) && getCell(recordIndex).state === 'empty';
    return isOpen ? getCandidate(result, recordIndex, 0) : undefined;
  }

  function summarise(): ColumnSummary {
    const counts = { given: 0, checked: 0, filled: 0, empty: 0 };
    for (let recordIndex = 0; recordIndex < records.length; recordIndex++)
      if (!isExcluded(recordIndex)) counts[getCell(recordIndex).state]++;
    const count = auditAnswers.size;
    const correctCount = [...auditAnswers.values()].filter(({ rejected }) => rejected.length === 0).length;
    return {
      ...counts,
      ...(counts.filled > 0 && { estimate: { precision: point.estimate, low: point.low, high: point.high } }),
      ...(count > 0 && {
        spotCheck: { count, precision: correctCount / count, ...computeWilsonInterval(correctCount, count) },
      }),
    };
  }

  /** By value, in the order of `choices`: the record indices of filled or suggested cells, least sure first, then checked, then given. */
  function listByValue(): Map<string, number[]> {
    const cells = range(records.length).map((recordIndex) => getSuggestion(recordIndex) ?? getCell(recordIndex));
    const sortKeys = cells.map((cell) => ('confidence' in cell ? cell.confidence : cell.state === 'checked' ? 2 : 3));
    const spellings = new Map(choices.map((choice) => [normaliseLabel(choice), choice]));
    const galleries = new Map(choices.map((choice): [string, number[]] => [choice, []]));
    for (const [value, recordIndices] of Map.groupBy(range(cells.length), (recordIndex) => cells[recordIndex].value)) {
      const spelling = spellings.get(normaliseLabel(value)) ?? value;
      if (value) galleries.set(spelling, (galleries.get(spelling) ?? []).concat(recordIndices));
    }
    for (const recordIndices of galleries.values()) recordIndices.sort((a, b) => sortKeys[a] - sortKeys[b] || a - b);
    return galleries;
  }

  const isUnchecked = (recordIndex: number) => !isExcluded(recordIndex) && getCell(recordIndex).state !== 'checked';

  return {
    result,
    point,
    getCell,
    getSuggestion,
    /** An excluded record's cell is empty, but is no gap. */
    isExcluded,
    summarise,
    listByValue,
    /** The sheet's own cell, whatever was checked. */
    getGivenValue: (recordIndex: number) => readGivenCell(records[recordIndex]),
    getCandidates: (recordIndex: number) => listCandidates(result, recordIndex),
    isNovel: (recordIndex: number) => isNovelCell(result, recordIndex),
    /** Record indices for "Ask me", the most useful first. */
    listQuestions: (count = QUESTION_COUNT) => [...result.questions].filter(isUnchecked).slice(0, count),
    /** Record indices of the unchecked given cells that are contradicted by their first candidate. */
    listDoubtful: () => [...result.doubtful].filter(isUnchecked),
  };
}

/** One view for each column of `run`. */
export function createColumnViews(run: FillRun, annotations: Annotations, precision?: number): ColumnView[] {
  return run.result.columns.map((result) => createColumnView(run, result, annotations, precision));
}
