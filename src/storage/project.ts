// A project: its data, its runs, and what the user has annotated and chosen.
import type { Annotations } from '../dataset/annotations.ts';
import type { Dataset, GroundTruth } from '../dataset/dataset.ts';
import type { RecipeId } from '../pipeline/presets.ts';
import type { PretrainedModelId } from '../pipeline/presets/pretrained.ts';
import type { Recipe } from '../pipeline/recipe.ts';
import type { Run } from '../pipeline/run.ts';

/** Raise it with any change that an added field with a default cannot express: see docs/projects.md. */
export const FORMAT_VERSION = 2;

/** The metric of a recipe at several values of one setting. */
export interface Sweep {
  /** The recipe that it varied, and the path of the varied setting in it. */
  readonly recipe: Recipe;
  readonly path: readonly string[];
  readonly datasetRevision: string;
  /** The annotations that its models were trained with. */
  readonly annotations: Annotations;
  readonly title: string;
  readonly metric: string;
  readonly points: readonly { readonly value: number; readonly score: number }[];
}

/** What the user typed into a report. */
export interface ReportText {
  readonly author: string;
  readonly observations: string;
}

export interface RecipeSettings {
  /** If absent, Run does every job that the data allows. */
  readonly recipeId?: RecipeId;
  /** The presets whose settings were changed. */
  readonly editedRecipes: ReadonlyMap<RecipeId, Recipe>;
  /** The pretrained models that are added to the presets. An edited recipe lists its own. */
  readonly pretrainedModelIds: readonly PretrainedModelId[];
  /** A model joins `pretrainedModelIds` once it is stored. False where an address or the user chose the models. */
  readonly usesStoredModels: boolean;
}

/** The small part of a project, which is saved at every change. Plain data. */
export interface ProjectState extends RecipeSettings {
  /** The runs that the screens and downloads describe: at most one for each job. */
  readonly selectedRunIds: readonly string[];
  /** The highest run number so far, deleted runs included. */
  readonly lastRunNumber: number;
  /** By dataset id. */
  readonly annotations: ReadonlyMap<string, Annotations>;
  /** By dataset id. `null` switches off the dataset's own ground truth. */
  readonly groundTruths: ReadonlyMap<string, GroundTruth | null>;
  /** By `${dataset id} ${recipe id}`. */
  readonly reportTexts: ReadonlyMap<string, ReportText>;
  readonly sweeps: readonly Sweep[];
  /** Set from the start of a run until it finishes, fails or is cancelled, so it outlives an interruption. */
  readonly hasPendingRun: boolean;
  /** By dataset id, the paths of missing images that the user chose to continue without. */
  readonly ignoredImages: ReadonlyMap<string, readonly string[]>;
}

export interface Project extends ProjectState {
  readonly id: string;
  /** The latest revision. */
  readonly dataset: Dataset;
  /** In the order of their numbers. */
  readonly runs: readonly Run[];
}

/** Lists every field, because its keys determine what is saved. */
export const INITIAL_PROJECT_STATE: ProjectState = {
  recipeId: undefined,
  editedRecipes: new Map(),
  pretrainedModelIds: [],
  usesStoredModels: true,
  selectedRunIds: [],
  lastRunNumber: 0,
  annotations: new Map(),
  groundTruths: new Map(),
  reportTexts: new Map(),
  sweeps: [],
  hasPendingRun: false,
  ignoredImages: new Map(),
};
