// The whole product without a screen: open, add, annotate, run, apply, export and save.
import { mapValues } from 'es-toolkit';
import type { RecipeId } from '../pipeline/presets.ts';
import type { Recipe } from '../pipeline/recipe.ts';
import type { TaskOptions } from '../pipeline/run.ts';
import { DEFAULT_SAMPLE_SETTINGS } from '../sample/sample-files.ts';
import { redoAnnotation, setExclusions, setLabels, setRelevance, undoAnnotation } from './annotating.ts';
import { addBaseline } from './baselines.ts';
import { exportDataset } from './dataset-export.ts';
import { explainRecord, findNearestExamples, inspectImage, scorePhoto } from './explore/explanations.ts';
import { indexMeaning, scoreMeaning } from './explore/meaning.ts';
import { findNeighbours, layOutMap } from './explore/neighbours.ts';
import { findShortlist, readPhoto, rerankShortlist } from './explore/similar-images.ts';
import { collectVisualWords, loadDatasetTokeniser, rankTextWords } from './explore/words.ts';
import { exportFeatures, exportResults, exportSample } from './exports.ts';
import { answerSpotCheck, checkCells } from './fill/cells.ts';
import { exportClassDirectories, exportSheet, writeClassDirectories } from './fill/exports.ts';
import { addFillColumn, setFillPrecision, startBackgroundTraining } from './fill/training.ts';
import { deleteRun, selectRun } from './history.ts';
import {
  addFiles,
  type FileInput,
  openFiles,
  openGroundTruth,
  openSample,
  selectColumns,
  setGroundTruth,
} from './importing.ts';
import { createPersistence } from './persistence/persistence.ts';
import type { Platform } from './platform.ts';
import { cancelModel, downloadModel, importModels, removeModel } from './pretrained/actions.ts';
import { openPredictions } from './prediction-tables.ts';
import { addPretrainedModel, followStoredModels, runWithModel, setPretrainedModels } from './pretrained/selection.ts';
import { applyRecipeRequest, type RecipeRequest, withRecipe } from './recipes.ts';
import { collectReportData, editReportText, exportRankedPages } from './reports/reports.ts';
import { applyModels, retrain, runPlanned, runRecipe } from './running.ts';
import { listImageDirectories } from './sorting.ts';
import { createCore, type WorkspaceContext } from './store.ts';
import { runSweep } from './sweeps.ts';
import { exportDuplicateGroups, exportLabelErrors, exportRelevanceTable, exportResultsTable } from './table-exports.ts';
import { cancelImport, cancelTask, runTask } from './tasks.ts';

/** An asynchronous action that fails both rejects and leaves its message in `importError` or `taskError`. */
const ACTIONS = {
  openFiles,
  openSample,
  addFiles,
  selectColumns,
  cancelImport,
  closeProject: (context: WorkspaceContext) => context.setProject(),

  /** With no `recipeId`, Run does every job that the data allows. */
  chooseRecipe: (context: WorkspaceContext, recipeId?: RecipeId) => context.updateProject({ recipeId }),
  requestRecipe: (context: WorkspaceContext, request: RecipeRequest) =>
    context.updateProject(applyRecipeRequest(context.getProject(), request)),
  editRecipe: (context: WorkspaceContext, recipe: Recipe) =>
    context.updateProject({ editedRecipes: withRecipe(context.getProject(), recipe) }),

  setLabels,
  setExclusions,
  setRelevance,
  undoAnnotation,
  redoAnnotation,
  openGroundTruth,
  setGroundTruth,

  setPretrainedModels,
  addPretrainedModel,

  run: runPlanned,
  runWithModel,
  runRecipe,
  retrain,
  applyModels,
  openPredictions,
  runSweep,
  addBaseline,
  cancelTask,
  selectRun,
  deleteRun,

  downloadModel,
  importModels,
  cancelModel,
  removeModel,

  checkCells,
  answerSpotCheck,
  setFillPrecision,
  addFillColumn,

  findNeighbours,
  readPhoto,
  findShortlist,
  rerankShortlist,
  indexMeaning,
  scoreMeaning,
  layOutMap,
  explainRecord,
  inspectImage,
  findNearestExamples,
  scorePhoto,
  collectVisualWords,
  rankTextWords,
  loadDatasetTokeniser,

  collectReportData,
  editReportText,

  exportDataset,
  exportResults,
  exportResultsTable,
  exportRelevanceTable,
  exportLabelErrors,
  exportDuplicateGroups,
  exportFeatures,
  exportSheet,
  exportClassDirectories,
  writeClassDirectories,
  listImageDirectories,
  exportRankedPages,
  exportSample,
};

type Action = (context: WorkspaceContext, ...parameters: never[]) => unknown;

type BoundActions<Actions> = {
  [Name in keyof Actions]: Actions[Name] extends (context: WorkspaceContext, ...parameters: infer Rest) => infer Result
    ? (...parameters: Rest) => Result
    : never;
};

function bindActions<Actions extends Record<string, Action>>(context: WorkspaceContext, actions: Actions) {
  return mapValues(actions, (action: Action) => action.bind(undefined, context)) as BoundActions<Actions>;
}

export function createWorkspace(platform: Platform) {
  const core = createCore(platform);
  const context: WorkspaceContext = { ...core, persistence: createPersistence(core) };
  startBackgroundTraining(context);
  followStoredModels(context);
  return {
    ...bindActions(context, ACTIONS),
    store: core.store,
    getProject: core.getProject,
    persistence: context.persistence,
    pretrained: core.pretrained,
    findModelDownload: platform.models.findDownload,
    estimateImagesPerSecond: platform.models.estimateImagesPerSecond,
    warmUp: () => platform.warmUp(),
    createPreview: (bytes: ArrayBuffer, maxSide: number) => platform.createPreview(bytes, maxSide),
    generateSample: (options?: TaskOptions) => platform.generateSample(DEFAULT_SAMPLE_SETTINGS, options),
    /** Runs `work`, such as a slow export, as the project's task, with progress and Cancel. */
    runTask: <Result>(work: Parameters<typeof runTask<Result>>[1]) => runTask(core, work),
  };
}

export type Workspace = ReturnType<typeof createWorkspace>;

export async function openWorkspace(platform: Platform, files: FileInput, request?: RecipeRequest): Promise<Workspace> {
  const workspace = createWorkspace(platform);
  await workspace.openFiles(files, request);
  return workspace;
}
