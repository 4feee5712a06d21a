// Run, Retrain and Apply: from a project's state to engine calls, and from their results to runs.
import { isEqual } from 'es-toolkit';
import type { Dataset } from '../dataset/dataset.ts';
import { listPretrainedModels, withPretrainedModels } from '../pipeline/presets/pretrained.ts';
import type { Recipe } from '../pipeline/recipe.ts';
import { isTextExtractor, type JobKind, type Model, type Run, type RunData } from '../pipeline/run.ts';
import type { Project } from '../storage/project.ts';
import {
  countExclusionChanges,
  countTrainedAnnotations,
  getAnnotations,
  selectTrainingAnnotations,
} from './annotating.ts';
import { callEngine, type JobRequest } from './engine-calls.ts';
import { addRun, getCompanionRuns, getSelectedRun, getSelectedRuns, replaceRun } from './history.ts';
import { type FileInput, readApplyDataset } from './importing.ts';
import { getRecipe, parseRecipeId, planRecipes, withRecipe } from './recipes.ts';
import type { WorkspaceContext } from './store.ts';
import { runTask, type TaskContext } from './tasks.ts';

const JOB_TITLES = {
  categories: 'Categories',
  attributes: 'Attributes',
  similar: 'Similar images',
  fill: 'Filling in',
};

/**
 * Relevance annotations are a test set until the first Retrain. From then on every run of that job trains on them,
 * for as long as the run that it follows did.
 */
function createJobRequest(project: Project, recipe: Recipe, trainsOnRelevance?: boolean): JobRequest {
  const selected = getSelectedRun(project, recipe.job);
  const previous =
    selected && !selected.applied
      ? selected
      : project.runs.findLast((run) => !run.applied && run.result.job === recipe.job);
  const isRetrained = trainsOnRelevance ?? (previous !== undefined && countTrainedAnnotations(previous) > 0);
  const annotations = getAnnotations(project, project.dataset);
  return { recipe, annotations: selectTrainingAnnotations(annotations, isRetrained ? recipe : undefined) };
}

/** Each job's run is selected as it finishes, beside `companions`. A job that fails leaves its error on the others. */
async function runJobs(
  context: WorkspaceContext,
  jobs: readonly JobRequest[],
  companions: readonly Run[],
  options: TaskContext,
): Promise<Run[]> {
  const { dataset, recipeId } = context.getProject();
  await context.persistence.requireImages(dataset, options);
  const modelIds = listPretrainedModels(...jobs.map(({ recipe }) => recipe));
  await context.pretrained.requireModels(modelIds, options, { isUserRequest: true });
  const runs: Run[] = [];
  const errors: string[] = [];
  function onOutcome(jobIndex: number, outcome: RunData | { error: string }): void {
    if (options.signal.aborted) return;
    if (!('error' in outcome)) {
      runs.push(addRun(context, outcome, { dataset, isAutomatic: !recipeId }, [...companions, ...runs]));
    } else if (jobs.length === 1) errors.push(outcome.error);
    else errors.push(`${JOB_TITLES[jobs[jobIndex].recipe.job]} could not be learned: ${outcome.error}`);
  }
  await callEngine(context, dataset, options, (request, engineOptions) =>
    context.platform.engine.run({ ...request, jobs: [...jobs] }, { ...engineOptions, onOutcome }),
  );
  if (runs.length === 0) throw new Error(errors.join(' '));
  if (errors.length === 0) return runs;
  const annotated = runs.map((run) => ({ ...run, notices: [...errors, ...run.notices] }));
  for (const run of annotated) replaceRun(context, run);
  return annotated;
}

/** The same jobs without their pretrained models, whose results are on screen while the images are embedded. */
function listPreviewJobs(jobs: readonly JobRequest[]): JobRequest[] {
  return jobs.flatMap((job) => {
    const recipe = withPretrainedModels(job.recipe, []);
    return recipe === job.recipe ? [] : { ...job, recipe };
  });
}

/**
 * Runs the chosen recipe, or every job that the data allows. With `editedJob`, the selected run of another job
 * stays if its recipe and data are unchanged.
 */
export function runPlanned(context: WorkspaceContext, editedJob?: JobKind, skippedJob?: JobKind): Promise<Run[]> {
  const project = context.getProject();
  const recipes = planRecipes(project, skippedJob).map((id) => getRecipe(project, id));
  const isCurrent = ({ applied, dataset, model }: Run) =>
    !applied &&
    model.recipe.job !== editedJob &&
    dataset.revision === project.dataset.revision &&
    recipes.some((recipe) => isEqual(recipe, model.recipe));
  // If the edited job failed, the other runs carry its error, which must not outlive it.
  const companions = editedJob && getSelectedRun(project, editedJob) ? getSelectedRuns(project).filter(isCurrent) : [];
  const jobs = recipes
    .filter(({ job }) => !companions.some(({ result }) => result.job === job))
    .map((recipe) => createJobRequest(project, recipe));
  const previewJobs = project.usesStoredModels && getSelectedRuns(project).length === 0 ? listPreviewJobs(jobs) : [];
  async function runAllJobs(options: TaskContext): Promise<Run[]> {
    // The full run may succeed where the preview fails, and otherwise reports the same error.
    if (previewJobs.length > 0) await runJobs(context, previewJobs, [], options).catch(() => undefined);
    options.signal.throwIfAborted();
    return runJobs(context, jobs, companions, options);
  }
  return runTask(context, runAllJobs, { isRun: true });
}

async function runSingleJob(context: WorkspaceContext, job: JobRequest): Promise<Run> {
  const project = context.getProject();
  const { recipe } = job;
  // The top bar and Settings describe the run that is about to be selected.
  const isPlanned = planRecipes(project).some((id) => id === recipe.id);
  context.updateProject({
    editedRecipes: withRecipe(project, recipe),
    recipeId: isPlanned ? project.recipeId : parseRecipeId(recipe.id),
  });
  const companions = getCompanionRuns(project, recipe.job, project.dataset);
  const [run] = await runTask(context, (options) => runJobs(context, [job], companions, options));
  return run;
}

/** Makes `recipe` the project's settings for its preset, and runs it. The other jobs' runs stay selected. */
export function runRecipe(context: WorkspaceContext, recipe: Recipe): Promise<Run> {
  return runSingleJob(context, createJobRequest(context.getProject(), recipe));
}

/** Trains `run`'s recipe again with the current annotations. */
export function retrain(context: WorkspaceContext, run: Run): Promise<Run> {
  const project = context.getProject();
  const listLabelled = ({ records }: Dataset) => records.flatMap(({ id, label }) => (label ? [id, label] : []));
  // New labelled records and exclusions can move a record that a vocabulary was fitted on into the test set.
  const hasSameSplit =
    isEqual(listLabelled(run.dataset), listLabelled(project.dataset)) && countExclusionChanges(project, run) === 0;
  // A lexicon is quick to fit, and must learn the words of the records that were labelled since.
  const extractors = hasSameSplit ? run.model.extractors.filter((extractor) => !isTextExtractor(extractor)) : undefined;
  return runSingleJob(context, { ...createJobRequest(project, run.model.recipe, true), extractors });
}

/** Scores `input`, or else the project's own data, with trained models. The selected runs then describe that data. */
export function applyModels(context: WorkspaceContext, models: readonly Model[], input?: FileInput): Promise<Run[]> {
  return runTask(context, async (options) => {
    options.onProgress({ stage: 'Reading the folder', done: 0, total: 0 });
    const dataset = input ? await readApplyDataset(context, input, options) : context.getProject().dataset;
    if (!input) await context.persistence.requireImages(dataset, options);
    const modelIds = listPretrainedModels(...models.map(({ recipe }) => recipe));
    await context.pretrained.requireModels(modelIds, options, { isUserRequest: true });
    const project = context.getProject();
    const annotations = selectTrainingAnnotations(getAnnotations(project, dataset));
    const results = await callEngine(context, dataset, options, (request, engineOptions) =>
      context.platform.engine.apply({ ...request, models: [...models], annotations }, engineOptions),
    );
    const runs: Run[] = [];
    for (const [index, model] of models.entries()) {
      const source = project.runs.find((run) => run.model === model);
      const origin = {
        dataset,
        isAutomatic: source?.isAutomatic ?? models.length > 1,
        sourceRunId: source?.applied ? source.sourceRunId : source?.id,
      };
      runs.push(addRun(context, { ...results[index], model }, origin, runs));
    }
    return runs;
  });
}
