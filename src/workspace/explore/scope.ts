// What there is to explore: one dataset, and the selected runs, which may describe an earlier revision of it.
import { type ColumnAnnotations, getLabel } from '../../dataset/annotations.ts';
import type { Dataset } from '../../dataset/dataset.ts';
import { alignRecords } from '../../dataset/record.ts';
import type { JobRun, ScoredRun } from '../../pipeline/run.ts';

export interface ScopeRuns {
  readonly dataset: Dataset;
  readonly categories?: JobRun<'categories'>;
  readonly attributes?: JobRun<'attributes'>;
  readonly fill?: JobRun<'fill'>;
}

/** Indices refer to `dataset.records`. */
export interface Scope extends ScopeRuns {
  readonly getLabel: (recordIndex: number) => string | undefined;
  readonly getPrediction: (recordIndex: number) => string | undefined;
}

export function createScope(runs: ScopeRuns, labelEdits: ColumnAnnotations['labels']): Scope {
  const { dataset, categories } = runs;
  const rows = categories ? alignRecords(dataset.records, categories.records) : [];
  return {
    ...runs,
    getLabel: (recordIndex) => getLabel(dataset.records[recordIndex], labelEdits),
    getPrediction: (recordIndex) =>
      categories?.model.outputs[categories.result.variants[0].predicted[rows[recordIndex]]],
  };
}

/** The scores of `output` by record index in `dataset`. NaN where `run` has none. */
export function getAlignedScores({ records }: Dataset, run: ScoredRun, output: number): Float32Array {
  const { data, cols } = run.result.scores;
  return new Float32Array(alignRecords(records, run.records)).map((row) => (row < 0 ? NaN : data[row * cols + output]));
}
