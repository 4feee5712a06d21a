// Jobs never see an excluded record: they run on the other records, and their indices are then mapped back.
import { type Annotations, getExclusions } from '../dataset/annotations.ts';
import { findIndices, takeElements } from '../math/arrays.ts';
import type { EngineDataset } from './context.ts';
import { CANDIDATE_COUNT, type FillColumnResult } from './fill/result.ts';
import type { RunData } from './run.ts';

/** Copies row `i` of `source` to row `recordIndices[i]` of `target`. */
function scatterRows<Values extends Int32Array | Float32Array | Uint8Array>(
  source: Values,
  target: Values,
  recordIndices: readonly number[],
): Values {
  const width = source.length / recordIndices.length;
  recordIndices.forEach((recordIndex, rowIndex) =>
    target.set(source.subarray(rowIndex * width, (rowIndex + 1) * width), recordIndex * width),
  );
  return target;
}

/** Returns `dataset` without the records that `annotations` exclude, and a function that maps a run on it back. */
export function removeExcludedRecords(dataset: EngineDataset, annotations: Annotations) {
  const exclusions = getExclusions(annotations);
  const recordCount = dataset.records.length;
  const includedIndices = findIndices(dataset.records, ({ id }) => !exclusions.has(id));
  if (includedIndices.length === recordCount) return { dataset, restoreIndices: (run: RunData) => run };
  if (includedIndices.length === 0) throw new Error('Every record is excluded. Restore some on the Data screen.');

  const mapIndices = (indices: Int32Array) => indices.map((index) => includedIndices[index]);
  const restoreColumn = (column: FillColumnResult): FillColumnResult => ({
    ...column,
    candidates: scatterRows(column.candidates, new Int32Array(recordCount * CANDIDATE_COUNT).fill(-1), includedIndices),
    confidences: scatterRows(column.confidences, new Float32Array(recordCount * CANDIDATE_COUNT), includedIndices),
    flags: scatterRows(column.flags, new Uint8Array(recordCount), includedIndices),
    questions: mapIndices(column.questions),
    doubtful: mapIndices(column.doubtful),
  });
  return {
    dataset: { ...dataset, records: takeElements(dataset.records, includedIndices) },
    restoreIndices: ({ recordIndices, result, ...run }: RunData): RunData => ({
      ...run,
      recordIndices: mapIndices(recordIndices),
      result: result.job === 'fill' ? { ...result, columns: result.columns.map(restoreColumn) } : result,
    }),
  };
}
