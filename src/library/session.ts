// The steps that the library and the command both take on a workspace.
import { getInputPath, type InputFile, openBlob } from '../dataset/import-dataset.ts';
import { type JobRun, isJobRun, type Model, type Run, validateTrainedModels } from '../pipeline/run.ts';
import { raceAbort } from '../platform/calls.ts';
import type { Dataset } from '../dataset/dataset.ts';
import { listSheetPaths } from '../workspace/fill/exports.ts';
import type { PretrainedModelId } from '../pretrained/catalogue.ts';
import { getSelectedRuns } from '../workspace/history.ts';
import { MODEL_EXTENSION, PROJECT_EXTENSION } from '../workspace/persistence/persistence.ts';
import type { Platform } from '../workspace/platform.ts';
import type { RecipeRequest } from '../workspace/recipes.ts';
import { getErrorMessage } from '../workspace/tasks.ts';
import { createWorkspace, type Workspace } from '../workspace/workspace.ts';
import { OptionError } from './option-error.ts';
import type { OpenOptions, TaskOptions } from './types.ts';

/** Reports the progress of the import or task that `start` begins, and cancels it if `signal` aborts. */
export async function trackTask<Result>(
  workspace: Workspace,
  { signal, onProgress }: TaskOptions,
  start: () => Promise<Result>,
): Promise<Result> {
  signal?.throwIfAborted();
  const getTask = ({ importTask, project } = workspace.store.getState()) => importTask ?? project?.task;
  const unsubscribe = workspace.store.subscribe((state, previous) => {
    const progress = getTask(state)?.stages.at(-1);
    if (progress && getTask(state) !== getTask(previous)) onProgress?.(progress);
  });
  try {
    return await raceAbort([signal], start);
  } finally {
    unsubscribe();
    if (signal?.aborted) workspace.cancelImport();
    if (signal?.aborted && workspace.store.getState().project) workspace.cancelTask();
  }
}

async function openSavedFile(workspace: Workspace, file: InputFile, options?: TaskOptions) {
  return workspace.persistence.openFile(await openBlob(file), options).catch((cause: unknown) => {
    throw new Error(`${getInputPath(file)} was not opened. ${getErrorMessage(cause)}`, { cause });
  });
}

/** The models of a model file, or those of a project file's selected runs. */
export async function readModels(platform: Platform, file: InputFile): Promise<Model[]> {
  const workspace = createWorkspace(platform);
  const models =
    (await openSavedFile(workspace, file)) ?? getSelectedRuns(workspace.getProject()).map(({ model }) => model);
  if (models.length === 0) throw new Error(`Project ${getInputPath(file)} has no run, so it holds no model.`);
  validateTrainedModels(models);
  return models;
}

async function selectNamedColumns(workspace: Workspace, { imageColumn, labelColumn }: OpenOptions): Promise<void> {
  const names = [imageColumn, labelColumn].filter((name) => name !== undefined);
  if (names.length === 0) return;
  const { table: mapping, tables } = workspace.getProject().dataset;
  if (!mapping) throw new OptionError(`Column "${names[0]}" was named, but the input has no table.`);
  const tableIndex = [mapping.table, ...tables.keys()].find((index) =>
    names.every((name) => tables[index].columns.includes(name)),
  );
  if (tableIndex === undefined) {
    const { path, columns } = tables[mapping.table];
    throw new OptionError(`No table has column "${names.join('" and "')}". ${path} has ${columns.join(', ')}.`);
  }
  if (tableIndex !== mapping.table) await workspace.selectColumns({ table: tableIndex });
  const guessed = workspace.getProject().dataset.table!.columns;
  const isOther = (name: string) => !names.includes(name);
  const columns = {
    ...guessed,
    image: imageColumn ?? guessed.image,
    label: labelColumn ?? guessed.label,
    text: guessed.text.filter(isOther),
    otherImages: guessed.otherImages?.filter(isOther),
  };
  await workspace.selectColumns({ table: tableIndex, columns });
}

/** Opens `files`, which are data or one project file. Empties the array. */
export async function openInput(
  platform: Platform,
  files: InputFile[],
  request: RecipeRequest,
  options: OpenOptions,
): Promise<Workspace> {
  const workspace = createWorkspace(platform);
  // The page would use whichever models happen to be stored. A script's results must not depend on that.
  const pretrainedModelIds = request.pretrainedModelIds ?? (request.recipeId ? undefined : []);
  await workspace.pretrained.initialised;
  const soleName = files.length === 1 ? getInputPath(files[0]).toLowerCase() : '';
  await trackTask(workspace, options, async () => {
    if (![PROJECT_EXTENSION, MODEL_EXTENSION].some((extension) => soleName.endsWith(extension)))
      await workspace.openFiles(files, { ...request, pretrainedModelIds });
    else if (await openSavedFile(workspace, files[0], options))
      throw new OptionError(`${getInputPath(files[0])} is a model file, which holds no images.`);
    else workspace.requestRecipe(request);
    await selectNamedColumns(workspace, options);
  });
  const { question } = workspace.getProject().dataset;
  if (question) throw new OptionError(`${question} Name it with the option for the image column or the label column.`);
  return workspace;
}

/** Makes no request if the model is stored already. */
export async function downloadModel(platform: Platform, id: PretrainedModelId, options: TaskOptions): Promise<void> {
  const workspace = createWorkspace(platform);
  const unsubscribe = workspace.pretrained.store.subscribe(({ statuses: { [id]: status } }) => {
    if (status.state === 'loading') options.onProgress?.(status.progress);
  });
  try {
    await raceAbort([options.signal], () => workspace.downloadModel(id));
  } finally {
    unsubscribe();
    workspace.cancelModel(id);
  }
  const cause = (await platform.models.cache.refresh(id))?.writeError;
  if (cause) throw new Error(`${id} could not be stored (${getErrorMessage(cause)}).`, { cause });
}

export function requireFillRun(runs: readonly Run[]): JobRun<'fill'> {
  const run = runs.find((candidate) => isJobRun(candidate, 'fill'));
  if (!run) throw new Error('There is no sheet to export: run the recipe "fill", or apply a fill model, first.');
  return run;
}

/** The table to fill in place: `requestedPath`, or else the last, as on the page. Undefined if the data has none. */
export function selectSheetPath(dataset: Dataset, requestedPath?: string): string | undefined {
  const paths = listSheetPaths(dataset);
  if (requestedPath === undefined || paths.includes(requestedPath)) return requestedPath ?? paths.at(-1);
  throw new OptionError(`Table "${requestedPath}" was not read. The tables in use are: ${paths.join(', ') || 'none'}.`);
}
