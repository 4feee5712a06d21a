// A course recipe's baseline is too slow to wait for, so it is computed in the background and joins the run's variants.
import { delay } from 'es-toolkit';
import { getBaseline } from '../pipeline/baseline.ts';
import { isJobRun, type JobRun } from '../pipeline/run.ts';
import { computeRun } from './engine-calls.ts';
import { replaceRun } from './history.ts';
import type { WorkspaceCore } from './store.ts';
import { getErrorMessage } from './tasks.ts';

/** Lets the first thumbnails load before the cores are taken again. */
const START_DELAY_MS = 500;

/** The baseline that `run` asks for and does not have yet. */
export function getPendingBaseline({ model, result, applied }: JobRun<'categories'>) {
  if (applied || model.recipe.job !== 'categories' || !model.recipe.evaluation.compareTextbook) return undefined;
  const baseline = getBaseline(model.recipe);
  return result.variants.some(({ name }) => name === baseline.name) ? undefined : baseline;
}

/** Adds the pending baseline to `run`, or records why it failed. Does nothing once `signal` is aborted. */
export async function addBaseline(core: WorkspaceCore, run: JobRun<'categories'>, signal?: AbortSignal): Promise<void> {
  const baseline = getPendingBaseline(run);
  if (!baseline) return;
  const isCurrent = () => !signal?.aborted && core.store.getState().project?.runs.includes(run);
  try {
    await delay(START_DELAY_MS, { signal });
    const job = { recipe: baseline.recipe, annotations: run.annotations };
    const other = await computeRun(core, run.dataset, job, { signal }, core.platform.backgroundEngine);
    if (!isCurrent() || !isJobRun(other, 'categories')) return;
    if (other.skipped.length !== run.skipped.length) throw new Error('Some images could not be read this time.');
    const variants = [
      ...run.result.variants,
      { ...other.result.variants[0], name: baseline.name, scores: other.result.scores },
    ];
    replaceRun(core, { ...run, result: { ...run.result, variants } });
  } catch (error) {
    if (!isCurrent()) return;
    core.updateProject({
      baselineErrors: new Map(core.getProject().baselineErrors).set(run.id, getErrorMessage(error)),
    });
  }
}
