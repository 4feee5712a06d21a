// `run`, `fill` and `sort`: the subcommands that open their input as a project.
import { existsSync, readFileSync } from 'node:fs';
import { formatCount, formatInteger } from '../dataset/limits.ts';
import { getExtension } from '../dataset/paths.ts';
import { OptionError } from '../library/option-error.ts';
import { createRecipeRequest } from '../library/recipe-request.ts';
import { openInput, readModels, requireFillRun, selectSheetPath, trackTask } from '../library/session.ts';
import type { OpenOptions, RecipeSettings } from '../library/types.ts';
import { countOccurrences } from '../text/words.ts';
import { findColumnIndex } from '../pipeline/fill/columns.ts';
import { evaluateCategories, METRIC_NAMES } from '../pipeline/jobs/category-metrics.ts';
import { listPretrainedModels, type PretrainedModelId } from '../pipeline/presets/pretrained.ts';
import { isJobRun, type Model, type Run } from '../pipeline/run.ts';
import { listDiskFiles, NodeFile, statInput } from '../platform/node/disk-files.ts';
import { getAnnotations } from '../workspace/annotating.ts';
import { getColumnViews } from '../workspace/fill/cells.ts';
import { listSheetPaths } from '../workspace/fill/exports.ts';
import type { Platform } from '../workspace/platform.ts';
import { listPlannedModels, parseRecipeId } from '../workspace/recipes.ts';
import { getErrorMessage } from '../workspace/tasks.ts';
import type { Workspace } from '../workspace/workspace.ts';
import {
  readChunks,
  validateOutputDirectory,
  validateOutputFiles,
  writeOutputDirectory,
  writeOutputFile,
  writeStandardOutput,
} from './output.ts';
import { clearProgress, printNotice, printResult, showProgress } from './terminal.ts';

interface ProjectOptions extends Omit<OpenOptions, 'recipe'> {
  /** An id, or the path of a JSON file. */
  readonly recipe?: string;
  readonly model?: string;
  readonly out?: string;
  readonly saveModel?: string;
  readonly saveProject?: string;
}

const TASK_OPTIONS = { onProgress: showProgress };
const formatPercent = (fraction: number) => `${(100 * fraction).toFixed(1)}%`;

/** The file holds a recipe, or is a results.json, whose recipe is then run again. */
function readRecipeFile(path: string): RecipeSettings {
  try {
    const json = JSON.parse(readFileSync(path, 'utf8').trim()) as { recipe?: RecipeSettings } & RecipeSettings;
    const recipe = json.recipe ?? json;
    if (typeof recipe.id !== 'string') throw new Error('it has no "id"');
    return recipe;
  } catch (cause) {
    throw new OptionError(`--recipe ${path} is not a recipe file (${getErrorMessage(cause)}).`, { cause });
  }
}

async function requireDownloads({ models }: Platform, ids: readonly PretrainedModelId[]): Promise<void> {
  for (const id of ids) {
    if (!(await models.cache.refresh(id)))
      throw new Error(`The pretrained model ${id} is needed. Fetch it with "sightwords download ${id}".`);
  }
}

export async function readModelFile(platform: Platform, path: string): Promise<Model[]> {
  if (!statInput(path).isFile()) throw new Error(`${path} is not a model file or a project file.`);
  const models = await readModels(platform, new NodeFile(path));
  await requireDownloads(platform, listPretrainedModels(...models.map(({ recipe }) => recipe)));
  return models;
}

/** Validates the options and the output files, and only then reads the input. */
export async function openProject(platform: Platform, inputs: readonly string[], options: ProjectOptions) {
  const { recipe, model, out, saveModel, saveProject } = options;
  const recipePath = recipe !== undefined && !parseRecipeId(recipe) && existsSync(recipe) ? recipe : undefined;
  const request = await createRecipeRequest({ ...options, recipe: recipePath ? readRecipeFile(recipePath) : recipe });
  const files = listDiskFiles(inputs);
  const inputPaths = [...files.map(({ diskPath }) => diskPath), recipePath, model].filter((path) => path !== undefined);
  validateOutputFiles({ '--out': out, '--save-model': saveModel, '--save-project': saveProject }, inputPaths);
  return openInput(platform, files, request, { ...options, ...TASK_OPTIONS });
}

/** Applies `models`, or else trains. Prints what the page would show as notices. */
async function computeRuns(platform: Platform, workspace: Workspace, models?: readonly Model[]): Promise<Run[]> {
  if (!models) await requireDownloads(platform, listPlannedModels(workspace.getProject()));
  const runs = await trackTask(workspace, TASK_OPTIONS, () =>
    models ? workspace.applyModels(models) : workspace.run(),
  );
  const [{ dataset, skipped: unreadable }] = runs;
  for (const notice of new Set([dataset, ...runs].flatMap(({ notices }) => notices))) printNotice(notice);
  const skipped = [...dataset.skipped, ...unreadable];
  if (skipped.length > 0)
    printNotice(`Skipped ${formatCount(skipped.length, 'file')}, such as ${skipped[0].path}: ${skipped[0].reason}`);
  return runs;
}

async function saveRequestedFiles(workspace: Workspace, runs: readonly Run[], options: ProjectOptions): Promise<void> {
  const { persistence } = workspace;
  if (options.saveModel) await writeOutputFile(options.saveModel, (await persistence.exportModels(runs)).blob);
  if (!options.saveProject) return;
  const { blob, missingImageCount } = await persistence.exportProject(workspace.getProject().id, TASK_OPTIONS);
  await writeOutputFile(options.saveProject, blob);
  if (missingImageCount > 0)
    printNotice(`${options.saveProject} lacks ${formatCount(missingImageCount, 'image')} that could not be read.`);
}

function summariseRun(workspace: Workspace, run: Run): string[] {
  if (isJobRun(run, 'fill')) {
    return getColumnViews(run, getAnnotations(workspace.getProject(), run.dataset)).map(({ result, summarise }) => {
      const { filled, empty, estimate } = summarise();
      const detail = estimate ? `, estimated precision ${formatPercent(estimate.precision)}` : '';
      const counts = `${formatInteger(filled)} of ${formatCount(filled + empty, 'gap')} filled`;
      return `${result.column}: ${counts}${detail}. ${result.reason ?? ''}`.trim();
    });
  }
  const heading = `${run.model.recipe.id}: ${formatCount(run.records.length, 'record')}`;
  if (!isJobRun(run, 'categories') || run.result.evaluated.length === 0) return [`${heading}.`];
  const [{ metric, accuracy }] = evaluateCategories(run).accuracies;
  const evaluatedCount = formatInteger(run.result.evaluated.length);
  return [`${heading}. ${METRIC_NAMES[metric]} ${formatPercent(accuracy)} on ${evaluatedCount}.`];
}

export async function executeRun(platform: Platform, inputs: readonly string[], options: ProjectOptions) {
  const models = options.model === undefined ? undefined : await readModelFile(platform, options.model);
  const workspace = await openProject(platform, inputs, options);
  const runs = await computeRuns(platform, workspace, models);
  const { blob } = await workspace.exportResults();
  await saveRequestedFiles(workspace, runs, options);
  if (options.out === undefined) {
    clearProgress();
    for await (const chunk of readChunks(blob)) await writeStandardOutput(chunk);
    return writeStandardOutput('\n');
  }
  await writeOutputFile(options.out, blob);
  for (const run of runs) summariseRun(workspace, run).forEach(printResult);
}

async function readFillModel(platform: Platform, path: string, precision?: number): Promise<Model> {
  const model = (await readModelFile(platform, path)).find(({ fill }) => fill);
  if (model?.recipe.job !== 'fill') throw new Error(`${path} holds no fill model. Save one with "sightwords fill".`);
  return { ...model, recipe: { ...model.recipe, precision: precision ?? model.recipe.precision } };
}

export async function executeFill(
  platform: Platform,
  inputs: readonly string[],
  options: ProjectOptions & { out: string; table?: string; sourceColumns: boolean },
) {
  const { model, out, precision } = options;
  const models = model === undefined ? undefined : [await readFillModel(platform, model, precision)];
  const workspace = await openProject(platform, inputs, { ...options, recipe: 'fill' });
  const { dataset } = workspace.getProject();
  const sheetPath = selectSheetPath(dataset, options.table);
  const isAssembled = dataset.tables.some((table) => table.path === sheetPath && table.isAssembled);
  const extension = sheetPath === undefined || isAssembled ? 'csv' : getExtension(sheetPath);
  if (![extension, ''].includes(getExtension(out.replaceAll('\\', '/'))))
    throw new OptionError(`--out ${out} must end in .${extension}, because the sheet keeps its format.`);

  const run = requireFillRun(await computeRuns(platform, workspace, models));
  const { blob } = await workspace.exportSheet(run, { path: sheetPath, addsSourceColumns: options.sourceColumns });
  await writeOutputFile(out, blob);
  await saveRequestedFiles(workspace, [run], options);
  if (listSheetPaths(dataset).length > 1 && options.table === undefined)
    printNotice(`${out} is a filled copy of ${sheetPath}. Choose another table with --table.`);
  summariseRun(workspace, run).forEach(printResult);
}

/** The categories model, unless `column` names a column of the fill model or there is only a fill model. */
function selectSortModel(models: readonly Model[], path: string, column?: string): { model: Model; column?: string } {
  const categoriesModel = models.find(({ recipe }) => recipe.job === 'categories');
  if (categoriesModel && column === undefined) return { model: categoriesModel };
  const model = models.find(({ fill }) => fill);
  const names = model?.fill?.columns.map((columnModel) => columnModel.column) ?? [];
  if (!model && !categoriesModel) throw new Error(`${path} holds neither a categories model nor a fill model.`);
  if (model && (column === undefined ? names.length === 1 : names.includes(column)))
    return { model, column: column ?? names[0] };
  throw new OptionError(`--column must name a column that ${path} fills: ${names.join(', ') || 'it fills none'}.`);
}

export async function executeSort(
  platform: Platform,
  inputs: readonly string[],
  { out, ...options }: ProjectOptions & { model: string; out: string; column?: string },
) {
  validateOutputDirectory('--out', out);
  const { model, column } = selectSortModel(
    await readModelFile(platform, options.model),
    options.model,
    options.column,
  );
  const workspace = await openProject(platform, inputs, options);
  const [run] = await computeRuns(platform, workspace, [model]);
  // An applied run spells a column as the new sheet does.
  const { columns, files } = run.dataset;
  const images = workspace.listImageDirectories(
    run,
    column && (columns[findColumnIndex(columns, column)]?.name ?? column),
  );
  const { readEntries } = await import('../formats/class-directories.ts');
  await writeOutputDirectory(out, readEntries(files, images, TASK_OPTIONS));
  for (const [directory, count] of countOccurrences(images.map((image) => image.directory).sort()))
    printResult(`${directory}: ${formatCount(count, 'image')}`);
}
