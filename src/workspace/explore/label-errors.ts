// Labels that a model disputes, and groups of near-duplicates.
import type { Exclusions } from '../../dataset/annotations.ts';
import { alignRecords } from '../../dataset/record.ts';
import { compareBySeverity, describeDuplicateGroup, type DuplicateGroup } from '../../pipeline/explore/label-errors.ts';
import type { Run } from '../../pipeline/run.ts';
import type { Scope } from './scope.ts';

export { findLabelErrors } from '../../pipeline/explore/label-errors.ts';

/** A selected run that compared the images of this revision. An earlier one knows nothing of files added since. */
export function findDuplicateRun({ dataset, categories, attributes }: Scope): Run | undefined {
  // A table of predictions may cover only the test set.
  const isPartial = ({ model, records }: Run) => model.predictionsFile && records.length < dataset.records.length;
  return [categories, attributes].find((run) => run?.dataset.revision === dataset.revision && !isPartial(run));
}

/** Sorted by the run's own labels, so that a group keeps its position while it is cleaned. Excluded records stay among its `members`, and count for nothing else. */
export function listDuplicateGroups(scope: Scope, { records, duplicates }: Run, exclusions: Exclusions) {
  const recordIndices = alignRecords(records, scope.dataset.records);
  const getLabel = (row: number) => (recordIndices[row] < 0 ? undefined : scope.getLabel(recordIndices[row]));
  const groups = duplicates
    .map((members) => describeDuplicateGroup(members, records, (row) => records[row].label))
    .sort(compareBySeverity)
    .map(({ members }) => {
      const included = members.filter((row) => !exclusions.has(records[row].id));
      return { ...describeDuplicateGroup(included, records, getLabel), members };
    });
  /** The edits for `setExclusions` that leave one member of each of `selected`, unless its labels disagree. */
  const listExclusions = (selected: readonly DuplicateGroup[]) =>
    selected.flatMap(({ labels, redundant, representative }) =>
      labels.length > 1
        ? []
        : redundant.map((row) => [records[row].id, `Duplicate of ${records[representative].id}`] as const),
    );
  return { groups, listExclusions, getLabel };
}
