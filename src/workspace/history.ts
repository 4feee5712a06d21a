// A project's runs, and which of them the screens and downloads describe.
import { isEqual } from 'es-toolkit';
import type { Dataset } from '../dataset/dataset.ts';
import { createRandomId } from '../dataset/random-id.ts';
import { range } from '../math/arrays.ts';
import { getRunRecords, isJobRun, type JobKind, type JobRun, type Run, type RunData } from '../pipeline/run.ts';
import type { Project } from '../storage/project.ts';
import { parseRecipeId, withRecipe } from './recipes.ts';
import type { WorkspaceCore } from './store.ts';

/** Any difference in training moves nearly every score, so a sample tells two runs apart. */
const COMPARED_SCORE_COUNT = 10_007;

export function getSelectedRuns({ runs, selectedRunIds }: Project): Run[] {
  return runs.filter(({ id }) => selectedRunIds.includes(id));
}

export function getSelectedRun<Kind extends JobKind>(project: Project, job: Kind): JobRun<Kind> | undefined {
  return getSelectedRuns(project).find((run) => isJobRun(run, job));
}

/** The latest run of `job` on the selected dataset, or else on the project's own, whether it is selected or not. */
export function findLatestRun(project: Project, job: JobKind): Run | undefined {
  const findOn = ({ id }: Dataset) => project.runs.findLast((run) => run.result.job === job && run.dataset.id === id);
  return findOn(getSelectedDataset(project)) ?? findOn(project.dataset);
}

/** The dataset that the selected runs describe: a directory that a model was applied to, or the project's own. */
export function getSelectedDataset(project: Project): Dataset {
  const dataset = getSelectedRuns(project).at(0)?.dataset;
  return dataset && dataset.id !== project.dataset.id ? dataset : project.dataset;
}

/** The runs to return to from applied results: those whose models were applied, else the latest that were trained. */
export function findSourceRuns(project: Project): Run[] {
  const { runs } = project;
  const sources = getSelectedRuns(project).flatMap(({ applied, sourceRunId, result }) => {
    if (!applied) return [];
    const source = runs.find(({ id }) => id === sourceRunId);
    return source ?? runs.findLast((run) => !run.applied && run.result.job === result.job) ?? [];
  });
  return [...new Set(sources)];
}

export function arePeers(a: Run, b: Run): boolean {
  return a.result.job === b.result.job && a.dataset.id === b.dataset.id;
}

type RunOrigin = Pick<Run, 'dataset' | 'isAutomatic' | 'sourceRunId'>;

export function createRun(data: RunData, origin: RunOrigin, number = 0): Run {
  const records = getRunRecords(origin.dataset, data);
  return { ...data, ...origin, id: createRandomId(), number, time: Date.now(), records };
}

function isRepeat(run: Run, earlier: Run): boolean {
  const [scores, earlierScores] = [run, earlier].map(({ result }) => {
    if (result.job === 'fill') return result.columns.at(0)?.confidences ?? [];
    return result.job === 'similar' ? result.similarities : result.scores.data;
  });
  const getInputs = ({ dataset, model, applied, annotations }: Run) => [
    dataset.revision,
    model.recipe,
    applied,
    annotations,
  ];
  return (
    scores.length === earlierScores.length &&
    isEqual(getInputs(run), getInputs(earlier)) &&
    range(COMPARED_SCORE_COUNT)
      .map((step) => Math.floor((step * scores.length) / COMPARED_SCORE_COUNT))
      .every((index) => Object.is(scores[index], earlierScores[index]))
  );
}

/** Adds a run, and selects it with `otherRuns` alone. An exact repeat takes the earlier run's id and number. */
export function addRun(core: WorkspaceCore, data: RunData, origin: RunOrigin, otherRuns: readonly Run[]): Run {
  const { runs, lastRunNumber } = core.getProject();
  const created = createRun(data, origin, lastRunNumber + 1);
  const twin = runs.find((earlier) => isRepeat(created, earlier));
  const run = twin ? { ...created, id: twin.id, number: twin.number } : created;
  core.updateProject({
    runs: twin ? runs.with(runs.indexOf(twin), run) : [...runs, run],
    lastRunNumber: Math.max(lastRunNumber, run.number),
    selectedRunIds: [...otherRuns, run].map(({ id }) => id),
  });
  return run;
}

/** Puts a new value in the place of the run with its id. */
export function replaceRun({ getProject, updateProject }: WorkspaceCore, run: Run): void {
  updateProject({ runs: getProject().runs.map((other) => (other.id === run.id ? run : other)) });
}

/** The selected runs that can stay selected beside a run of `job` on `dataset`. */
export function getCompanionRuns(project: Project, job: JobKind, dataset: Dataset): Run[] {
  return getSelectedRuns(project).filter((run) => run.dataset.id === dataset.id && run.result.job !== job);
}

/** The recipe choice and settings become those of `run`, so that the whole page describes it. */
export function selectRun({ getProject, updateProject }: WorkspaceCore, run: Run): void {
  const project = getProject();
  const { recipe } = run.model;
  updateProject({
    selectedRunIds: [...getCompanionRuns(project, recipe.job, run.dataset), run].map(({ id }) => id),
    recipeId: run.isAutomatic ? undefined : parseRecipeId(recipe.id),
    editedRecipes: withRecipe(project, recipe),
  });
}

/** If it was selected, its latest peer is selected instead. Returns a function that restores it. */
export function deleteRun(core: WorkspaceCore, run: Run): () => void {
  const { id: projectId, runs, selectedRunIds } = core.getProject();
  const remaining = runs.filter(({ id }) => id !== run.id);
  const wasSelected = selectedRunIds.includes(run.id);
  core.updateProject({ runs: remaining, selectedRunIds: selectedRunIds.filter((id) => id !== run.id) });
  const successor = remaining.findLast((other) => arePeers(other, run));
  if (wasSelected && successor) selectRun(core, successor);
  return () => {
    const project = core.getProject();
    if (project.id !== projectId || project.runs.includes(run)) return;
    core.updateProject({ runs: [...project.runs, run].sort((a, b) => a.number - b.number) });
    if (wasSelected) selectRun(core, run);
  };
}
