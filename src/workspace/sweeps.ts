// Runs a recipe once for each value of one setting. Stages that the setting does not affect come from the cache.
import { isEqual } from 'es-toolkit';
import { computeMeanAveragePrecision } from '../evaluate/ranking.ts';
import { mean } from '../math/arrays.ts';
import type { Recipe } from '../pipeline/recipe.ts';
import { isJobRun, type JobRun, type Progress, type Run, type ScoredRun } from '../pipeline/run.ts';
import type { Project, Sweep } from '../storage/project.ts';
import { getAnnotations } from './annotating.ts';
import { computeRun } from './engine-calls.ts';
import { getGroundTruth } from './importing.ts';
import { getCategoryMetrics, METRIC_NAMES } from './metrics/categories.ts';
import { evaluateRanking, type RelevanceSources } from './metrics/rankings.ts';
import { getSetting, withSetting } from './recipes.ts';
import type { WorkspaceContext } from './store.ts';
import { runTask } from './tasks.ts';

/** A grid of values to tune over becomes a grid of one. */
export function withSweptValue(recipe: Recipe, path: readonly string[], value: number): Recipe {
  return withSetting(recipe, path, Array.isArray(getSetting(recipe, path)) ? [value] : value);
}

/** Whether `sweep` differs from `run` in nothing but the swept setting. */
function isSweepOfRun({ recipe, path, datasetRevision, annotations }: Sweep, run: Run): boolean {
  const value = getSetting(run.model.recipe, path);
  return (
    !run.applied &&
    value !== undefined &&
    datasetRevision === run.dataset.revision &&
    isEqual(withSetting(recipe, path, value), run.model.recipe) &&
    isEqual(annotations, run.annotations)
  );
}

/** The latest first. */
export function getSweeps({ sweeps }: Pick<Project, 'sweeps'>, run: Run): Sweep[] {
  return sweeps.filter((sweep) => isSweepOfRun(sweep, run));
}

/** Without a labelled test set, the validation set gives the headline metric, so nothing may be selected on it. */
function hasTuningSet(run: JobRun<'categories'>): boolean {
  const { validation, test } = getCategoryMetrics(run).splits;
  return validation !== undefined && test !== undefined;
}

/** A value is selected on this score, so it never comes from a test set. */
function evaluateRun(run: ScoredRun, sources: RelevanceSources): { metric: string; score: number } {
  if (isJobRun(run, 'categories')) {
    const { metric, splits } = getCategoryMetrics(run);
    const usesValidation = hasTuningSet(run);
    const { accuracy } = (usesValidation ? splits.validation : splits.train) ?? {};
    if (accuracy === undefined)
      throw new Error(
        'A sweep needs two labelled training images of a class, and this run has fewer. Label some more.',
      );
    const source = usesValidation ? 'Validation' : 'Cross-validated';
    return { metric: `${source} ${METRIC_NAMES[metric].toLowerCase()}`, score: accuracy };
  }
  const { model, records, result } = run as JobRun<'attributes'>;
  // What a course recipe ranks is its test set.
  const outputs = result.ranked.length === records.length ? model.outputs : [];
  const { value, names } = computeMeanAveragePrecision(
    outputs.map((_, output) => evaluateRanking(run, output, sources)),
  );
  if (names.length > 0) {
    const coverage = names.length < outputs.length ? ` (${names.join(', ')})` : '';
    return { metric: `Mean average precision${coverage}`, score: value };
  }
  const { tunings } = result;
  if (tunings.length === 0) {
    throw new Error(
      outputs.length > 0
        ? 'A sweep needs something to measure. Mark more images right or wrong, or open a truth file.'
        : 'A sweep may not choose on the test set, and this learner holds no training images out. Choose the kernel SVM.',
    );
  }
  return {
    metric: tunings[0].metric,
    score: mean(tunings.map(({ values, chosen: [row, column] }) => values[row][column])),
  };
}

/** Without a validation set, a categories trial needs out-of-fold scores. */
function createTrialRecipe(run: ScoredRun, path: readonly string[], value: number): Recipe {
  const recipe = withSweptValue(run.model.recipe, path, value);
  const needsFolds = isJobRun(run, 'categories') && !hasTuningSet(run);
  return needsFolds ? withSetting(recipe, ['evaluation', 'crossValidate'], true) : recipe;
}

export interface SweepRequest extends Pick<Sweep, 'path' | 'title'> {
  readonly values: readonly number[];
}

/** Each point is stored as it is computed, so cancelling loses none. */
export function runSweep(context: WorkspaceContext, run: ScoredRun, request: SweepRequest): Promise<void> {
  const { path, title, values } = request;
  const { dataset, annotations, model } = run;
  const project = context.getProject();
  const sources = { annotations: getAnnotations(project, dataset), groundTruth: getGroundTruth(project, dataset) };
  const others = project.sweeps.filter((sweep) => !(isEqual(sweep.path, path) && isSweepOfRun(sweep, run)));
  return runTask(context, async ({ signal, onProgress }) => {
    await context.persistence.requireImages(dataset, { signal, onProgress });
    let points: Sweep['points'] = [];
    let firstMetric: string | undefined;
    for (const value of values) {
      const report = (progress: Progress) =>
        onProgress({ ...progress, stage: `${title} ${value}: ${progress.stage.toLowerCase()}` });
      const job = { recipe: createTrialRecipe(run, path, value), annotations };
      const trial = await computeRun(context, dataset, job, { signal, onProgress: report });
      const { metric, score } = evaluateRun(trial as ScoredRun, sources);
      // Points of different metrics would look comparable on one chart.
      if ((firstMetric ??= metric) !== metric)
        throw new Error(
          `The sweep stopped at ${title} ${value}: it is measured by “${metric}”, and the earlier values by “${firstMetric}”.`,
        );
      points = [...points, { value, score }];
      const sweep = {
        recipe: model.recipe,
        path,
        datasetRevision: dataset.revision,
        annotations,
        title,
        metric,
        points,
      };
      context.updateProject({ sweeps: [sweep, ...others] });
    }
  });
}
