import { getAnnotations, getExclusions } from '../../workspace/annotating.ts';
import { openExcludeDialog, type RecordList } from '../state/dialogs.ts';
import { workspace } from '../store.ts';

export function areAllExcluded({ dataset, records, order }: RecordList): boolean {
  const exclusions = getExclusions(getAnnotations(workspace.getProject(), dataset));
  return order.every((recordIndex) => exclusions.has(records[recordIndex].id));
}

/** Restores the records of `list` if all are excluded, and otherwise asks for the reason to exclude them. */
export function toggleExclusion(list: RecordList, onDone?: () => void): void {
  if (!areAllExcluded(list)) return openExcludeDialog(list, onDone);
  workspace.setExclusions(
    list.dataset,
    list.order.map((recordIndex) => [list.records[recordIndex].id]),
  );
  onDone?.();
}
