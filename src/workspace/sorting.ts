// The class directory of each image, by a fill run or a categories run.
import { isJobRun, type JobRun, type Run } from '../pipeline/run.ts';
import { getAnnotations, getExclusions } from './annotating.ts';
import { listSortedImages, UNSORTED_DIRECTORY } from './fill/exports.ts';
import type { WorkspaceCore } from './store.ts';

function listClassifiedImages(core: WorkspaceCore, { dataset, model, recordIndices, result }: JobRun<'categories'>) {
  const exclusions = getExclusions(getAnnotations(core.getProject(), dataset));
  const labels = new Map<number, string | undefined>();
  recordIndices.forEach((recordIndex, rowIndex) => {
    if (!result.isNovel?.[rowIndex]) labels.set(recordIndex, model.outputs[result.variants[0].predicted[rowIndex]]);
  });
  return dataset.records.flatMap(({ id, images }, recordIndex) =>
    exclusions.has(id)
      ? []
      : images.map((path) => ({ path, directory: labels.get(recordIndex) ?? UNSORTED_DIRECTORY })),
  );
}

/** `column` chooses among the columns of a fill run. The default is the first. */
export function listImageDirectories(core: WorkspaceCore, run: Run, column?: string) {
  if (isJobRun(run, 'categories')) return listClassifiedImages(core, run);
  if (isJobRun(run, 'fill')) return listSortedImages(core, run, column ?? run.result.columns[0].column);
  throw new Error(`Run ${run.number} has the job "${run.result.job}", which assigns no classes.`);
}
