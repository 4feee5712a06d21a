// Workspace actions that also open the screen of their results.
import { PRESETS } from '../pipeline/presets.ts';
import type { JobKind, Model, Run } from '../pipeline/run.ts';
import type { FileInput } from '../workspace/importing.ts';
import { planRecipes } from '../workspace/recipes.ts';
import { navigate, SCREEN_OF_JOB, type ScreenId, useRoute } from './state/route.ts';
import { dispatch, workspace } from './store.ts';

/** Opens the first job's screen, unless the screen of one of `jobs` is open. */
function showJobScreen(jobs: readonly JobKind[]): void {
  const screens: ScreenId[] = jobs.map((job) => SCREEN_OF_JOB[job]);
  if (!screens.includes(useRoute.getState().screen)) navigate(screens[0]);
}

/** Runs the chosen recipe, or every job that the data allows. With `editedJob`, unchanged jobs are not run again. */
export function startRun(editedJob?: JobKind, skippedJob?: JobKind): void {
  const jobs = planRecipes(workspace.getProject(), skippedJob).map((id) => PRESETS[id].recipe.job);
  function leaveFailedJob(runs: readonly Run[]) {
    const failedJobs = jobs.filter((job) => !runs.some(({ result }) => result.job === job));
    if (failedJobs.some((job) => job === (editedJob ?? job) && SCREEN_OF_JOB[job] === useRoute.getState().screen))
      showJobScreen(runs.map(({ result }) => result.job));
  }
  showJobScreen(editedJob ? [editedJob, ...jobs] : jobs);
  dispatch(workspace.run(editedJob, skippedJob).then(leaveFailedJob));
}

/** Scores `input`, or else the project's own data, with `models`. */
export function startApply(models: readonly Model[], input?: FileInput): void {
  showJobScreen(models.map(({ recipe }) => recipe.job));
  dispatch(workspace.applyModels(models, input));
}
