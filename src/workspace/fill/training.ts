// Keeps the selected fill run up to date with checked cells, its precision and new columns.
import { isEqual, pick } from 'es-toolkit';
import { getColumnAnnotations } from '../../dataset/annotations.ts';
import type { Dataset } from '../../dataset/dataset.ts';
import { normaliseLabel } from '../../dataset/labels.ts';
import { findColumnIndex, listLimitedColumns } from '../../pipeline/fill/columns.ts';
import { mergeFillRun, withPrecision } from '../../pipeline/fill/result.ts';
import type { RecipeFor } from '../../pipeline/recipe.ts';
import { isJobRun, isTextExtractor } from '../../pipeline/run.ts';
import type { Project } from '../../storage/project.ts';
import { findFrequentWords } from '../../text/frequent-words.ts';
import type { Tokeniser } from '../../text/tokeniser.ts';
import { countExclusionChanges, getAnnotations, selectTrainingAnnotations } from '../annotating.ts';
import { computeRun } from '../engine-calls.ts';
import { getSelectedRun, replaceRun } from '../history.ts';
import { getRecipeForJob, withRecipe } from '../recipes.ts';
import { runRecipe } from '../running.ts';
import type { WorkspaceContext, WorkspaceCore } from '../store.ts';
import { getErrorMessage } from '../tasks.ts';
import type { FillRun } from './cells.ts';

export type NewColumn = RecipeFor<'fill'>['newColumns'][number];

const SUGGESTION_COUNT = 16;
const MAX_SAMPLED_TEXTS = 3000;
/** The fields of a run that change when a record is excluded or restored. */
const ROW_FIELDS = ['recordIndices', 'records', 'splits', 'skipped', 'duplicates', 'groups', 'dataHash'] as const;

/** The columns whose checked cells differ from those that `run` was trained on, or all if the exclusions do. */
export function listUntrainedColumns(project: Pick<Project, 'annotations'>, run: FillRun): string[] {
  const annotations = [getAnnotations(project, run.dataset), run.annotations];
  const hasSameRecords = countExclusionChanges(project, run) === 0;
  return run.result.columns.flatMap(({ column }) => {
    const [current, trained] = annotations.map((all) => getColumnAnnotations(all, column).labels);
    return run.applied || (hasSameRecords && isEqual(current, trained)) ? [] : column;
  });
}

/** Trains one round, and returns whether another may be needed. */
async function trainUntrainedColumns(context: WorkspaceContext): Promise<boolean> {
  const { project } = context.store.getState();
  const run = project && !project.task && getSelectedRun(project, 'fill');
  const columns = run ? listUntrainedColumns(project, run) : [];
  if (!run || columns.length === 0) return false;

  await context.persistence.requireImages(run.dataset, {});
  const annotations = selectTrainingAnnotations(getAnnotations(project, run.dataset));
  const extractors = run.model.extractors.filter((extractor) => !isTextExtractor(extractor));
  const retrained = await computeRun(
    context,
    run.dataset,
    { recipe: run.model.recipe, annotations, extractors, columns },
    {},
  );
  // A change of precision keeps the result, and a new Run does not.
  const current = context.store.getState().project?.runs.find(({ result }) => result === run.result);
  if (current && isJobRun(current, 'fill') && isJobRun(retrained, 'fill'))
    replaceRun(context, { ...mergeFillRun(current, retrained), ...pick(retrained, ROW_FIELDS) });
  return true;
}

/** Every correction trains in the background, whichever screen made it. Corrections made meanwhile share a round. */
export function startBackgroundTraining(context: WorkspaceContext): void {
  let isTraining = false;
  async function trainColumns(projectId: string): Promise<void> {
    isTraining = true;
    try {
      while (await trainUntrainedColumns(context));
    } catch (error) {
      const { project } = context.store.getState();
      if (project?.id === projectId && !project.task)
        context.updateProject({ taskError: `Your last changes could not be learnt: ${getErrorMessage(error)}` });
    }
    isTraining = false;
  }
  context.store.subscribe(({ project }, { project: previous }) => {
    // Selecting an earlier run must leave it as it was.
    const hasChanged = project?.annotations !== previous?.annotations || (previous?.task && !project?.task);
    if (project && project.id === previous?.id && hasChanged && !isTraining) void trainColumns(project.id);
  });
}

/** Nothing is trained again. The run's results, its saved model and later runs all take the new target. */
export function setFillPrecision(core: WorkspaceCore, run: FillRun, precision: number): void {
  const project = core.getProject();
  replaceRun(core, withPrecision(run, precision));
  core.updateProject({ editedRecipes: withRecipe(project, { ...getRecipeForJob(project, 'fill'), precision }) });
}

export function listColumnsWithGaps(project: Pick<Project, 'dataset' | 'annotations'>): string[] {
  return listLimitedColumns(project.dataset, getAnnotations(project, project.dataset));
}

/** Why `name` cannot be given to a new column, if it cannot. A target column of the sheet may be named, to give it values. */
export function findColumnNameError({ columns }: Dataset, name: string): string | undefined {
  if (!name.trim()) return 'Give the column a name.';
  const column = columns[findColumnIndex(columns, name)];
  return column && column.role !== 'target'
    ? `Your sheet already uses “${column.name}” for something else.`
    : undefined;
}

export function addFillColumn(context: WorkspaceContext, column: NewColumn) {
  const project = context.getProject();
  const error = findColumnNameError(project.dataset, column.name);
  if (error) throw new Error(error);
  const recipe = getRecipeForJob(project, 'fill');
  const others = recipe.newColumns.filter(({ name }) => normaliseLabel(name) !== normaliseLabel(column.name));
  return runRecipe(context, { ...recipe, newColumns: [...others, { ...column, name: column.name.trim() }] });
}

/** Words of the descriptions to offer as a new column's values: those that show in the images, else the commonest. */
export function suggestColumnValues(project: Project, tokeniser?: Tokeniser): string[] {
  const discovered = getSelectedRun(project, 'attributes')?.result.discovered ?? [];
  if (discovered.length > 0) return discovered.slice(0, SUGGESTION_COUNT).map(({ term }) => term);
  const { records } = project.dataset;
  const step = Math.ceil(records.length / MAX_SAMPLED_TEXTS);
  const texts = records.flatMap(({ text }, index) => (text && index % step === 0 ? text : []));
  return findFrequentWords(texts, getRecipeForJob(project, 'attributes').labels.synonyms, SUGGESTION_COUNT, tokeniser);
}
