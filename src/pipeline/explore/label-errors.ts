// Label errors: labels that the out-of-sample scores contradict, and near-duplicates whose labels disagree.
import type { DataRecord } from '../../dataset/record.ts';
import { encodeLabels } from '../../evaluate/confusion.ts';
import { rankByScore } from '../../evaluate/ranking.ts';
import { findIndices } from '../../math/arrays.ts';
import { getRow } from '../../math/matrix.ts';
import type { CategoryResult, Run } from '../run.ts';

interface LabelErrors {
  /** The row indices of the records that are predicted as another class, by descending margin over their label. */
  readonly order: number[];
  readonly checkedCount: number;
}

export function findLabelErrors({ records, model, result, applied }: Run<CategoryResult>): LabelErrors {
  const { predicted } = result.variants[0];
  const labels = encodeLabels(records, model.outputs);
  // An applied model's scores for its own training records are in-sample, and so only repeat their labels.
  // Those in a table of predictions may be out of fold.
  const hasInSampleScores = applied && !model.predictionsFile;
  const isOutOfSample = (row: number) => predicted[row] >= 0 && !(hasInSampleScores && records[row].split === 'train');
  const checked = findIndices(labels, (label, row) => label >= 0 && isOutOfSample(row));
  const errors = checked.filter((row) => predicted[row] !== labels[row]);
  const margins = new Float32Array(records.length);
  for (const row of errors) {
    const scores = getRow(result.scores, row);
    margins[row] = scores[predicted[row]] - scores[labels[row]];
  }
  return { order: rankByScore(margins, errors), checkedCount: checked.length };
}

export interface DuplicateGroup {
  readonly members: readonly number[];
  /** Two or more mean that the duplicates disagree. */
  readonly labels: readonly string[];
  /** It has labelled members in both the training set and the test set. */
  readonly crossesSplit: boolean;
  /** The member to keep: a labelled training one if there is any, so that the model loses no example. */
  readonly representative: number;
  /** The other members. */
  readonly redundant: readonly number[];
}

export function describeDuplicateGroup(
  members: readonly number[],
  records: readonly DataRecord[],
  getLabel: (rowIndex: number) => string | undefined,
): DuplicateGroup {
  const labelled = members.filter((row) => getLabel(row) !== undefined);
  const [trainRow, testRow] = ['train', 'test'].map((split) => labelled.find((row) => records[row].split === split));
  const representative = trainRow ?? labelled.at(0) ?? members[0];
  return {
    members,
    representative,
    labels: [...new Set(labelled.flatMap((row) => getLabel(row) ?? []))],
    crossesSplit: trainRow !== undefined && testRow !== undefined,
    redundant: members.filter((row) => row !== representative),
  };
}

const getSeverity = ({ labels, crossesSplit }: DuplicateGroup) => 2 * Number(labels.length > 1) + Number(crossesSplit);

/** Sorts groups with conflicting labels first, then those that cross the split. */
export function compareBySeverity(a: DuplicateGroup, b: DuplicateGroup): number {
  return getSeverity(b) - getSeverity(a);
}
