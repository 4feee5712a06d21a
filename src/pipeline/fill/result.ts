// The result of a fill run, and the functions that derive one run from another. The page imports this directory's
// result.ts, columns.ts and cells.ts, so they load no learner and no zod.
import { EXCLUSIONS_COLUMN } from '../../dataset/annotations.ts';
import type { Interval } from '../../evaluate/interval.ts';
import type { RunData } from '../run.ts';

/** The candidates that are stored for each cell. */
export const CANDIDATE_COUNT = 3;
/** In `flags`, bits 0 to 2 say that the record's text names the candidate of that rank. */
export const NOVEL_FLAG = 1 << CANDIDATE_COUNT;
/** No confidence reaches it. */
export const UNREACHABLE_THRESHOLD = 2;

/** What one target precision fills. `low` and `high` are the 95% interval of `estimate`. */
export interface CurvePoint extends Interval {
  readonly precision: number;
  /** The lowest confidence of a filled cell whose source is `predicted`. */
  readonly threshold: number;
  /** The same for `mined` cells, which must also meet the target by themselves. */
  readonly minedThreshold: number;
  /** The fraction of the gaps that are filled. */
  readonly coverage: number;
  /** The expected fraction of correct filled cells. It is 0 where `coverage` is 0. */
  readonly estimate: number;
}

/** Every record index refers to the `records` of the run's dataset, so records without an image are included. */
export interface FillColumnResult {
  readonly column: string;
  readonly isMultiLabel: boolean;
  /** The distinct values in the sheet's spelling, the commonest first. */
  readonly values: readonly string[];
  /** The cell texts that `candidates` index: `values`, and in a multi-label column their known combinations too. */
  readonly choices: readonly string[];
  /** Why the column could not be learnt, in plain English. It then fills nothing, but may have candidates. */
  readonly reason?: string;
  /** Its candidates are zero-shot suggestions, which wait for examples to measure their precision. */
  readonly hasOnlySuggestions?: boolean;
  /** records x `CANDIDATE_COUNT`, the likeliest first, or -1. Out of fold for a record that trained. */
  readonly candidates: Int32Array;
  /** records x `CANDIDATE_COUNT` */
  readonly confidences: Float32Array;
  readonly flags: Uint8Array;
  /** By ascending `precision`, from 0.5 to 0.995. */
  readonly curve: readonly CurvePoint[];
  /** The estimate rests on enough given cells, which resemble the gaps. If false, offer the spot check first. */
  readonly isRepresentative: boolean;
  /** The gaps whose values would fill most, the most useful first. */
  readonly questions: Int32Array;
  /** The given cells that the other inputs contradict, the most doubtful first. */
  readonly doubtful: Int32Array;
}

export interface FillResult {
  readonly job: 'fill';
  readonly columns: readonly FillColumnResult[];
}

/** The run's target precision, which results.json and a saved model use. */
export function getPrecision({ model: { recipe } }: RunData<FillResult>): number {
  if (recipe.job !== 'fill') throw new Error(`Expected a recipe with job "fill", got "${recipe.job}".`);
  return recipe.precision;
}

/** The same run with another target precision. Nothing is trained again. */
export function withPrecision<FillRun extends RunData<FillResult>>(run: FillRun, precision: number): FillRun {
  return { ...run, model: { ...run.model, recipe: { ...run.model.recipe, precision } } };
}

function mergeByColumn<Entry extends { readonly column: string }>(
  earlier: readonly Entry[],
  later: readonly Entry[],
): Entry[] {
  return [...new Map([...earlier, ...later].map((entry) => [entry.column, entry])).values()];
}

/**
 * `run` with the columns of `retrained`, the outcome of a job request with `columns` and the extractors of `run`, on
 * the same dataset revision. The precision stays that of `run`, since it may have changed during the training.
 */
export function mergeFillRun<FillRun extends RunData<FillResult>>(
  run: FillRun,
  retrained: RunData<FillResult>,
): FillRun {
  const { model, result } = retrained;
  const annotations = new Map(run.annotations);
  for (const column of [EXCLUSIONS_COLUMN, ...result.columns.map(({ column }) => column)]) {
    const columnAnnotations = retrained.annotations.get(column);
    if (columnAnnotations) annotations.set(column, columnAnnotations);
    else annotations.delete(column);
  }
  const fill = model.fill && {
    ...model.fill,
    columns: mergeByColumn(run.model.fill?.columns ?? [], model.fill.columns),
  };
  return withPrecision(
    {
      ...run,
      annotations,
      model: { ...run.model, recipe: model.recipe, fill },
      result: { ...result, columns: mergeByColumn(run.result.columns, result.columns) },
    },
    getPrecision(run),
  );
}
