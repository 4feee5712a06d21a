// Which recipes a project runs, and with which settings.
import { isEqual, memoize, pick } from 'es-toolkit';
import { getColumnAnnotations, getLabel, NO_ANNOTATIONS } from '../dataset/annotations.ts';
import { listLimitedColumns } from '../pipeline/fill/columns.ts';
import { PRESETS, type RecipeId } from '../pipeline/presets.ts';
import {
  isZeroShotRecipe,
  listPretrainedModels,
  type PretrainedModelId,
  withPretrainedModels,
} from '../pipeline/presets/pretrained.ts';
import type { Recipe } from '../pipeline/recipe.ts';
import type { JobKind } from '../pipeline/run.ts';
import { INITIAL_PROJECT_STATE, type Project, type RecipeSettings } from '../storage/project.ts';

export const RECIPE_IDS = Object.keys(PRESETS) as RecipeId[];

const DEFAULT_RECIPE_IDS = {
  categories: 'classify',
  attributes: 'attributes',
  similar: 'similar',
  fill: 'fill',
} as const;

/** Returns `name` if it is the id of a preset. */
export function parseRecipeId(name: string | null | undefined): RecipeId | undefined {
  return RECIPE_IDS.find((id) => id === name);
}

/** Returns the same object for the same arguments, so that a selector of the store is stable. */
const getDefaultRecipe = memoize(
  ([id, modelIds]: readonly [RecipeId, readonly PretrainedModelId[]]) =>
    withPretrainedModels(PRESETS[id].recipe, modelIds),
  { getCacheKey: String },
);

export function getRecipe({ editedRecipes, pretrainedModelIds }: RecipeSettings, id: RecipeId): Recipe {
  return editedRecipes.get(id) ?? getDefaultRecipe([id, pretrainedModelIds]);
}

/** The chosen recipe if it does `job`, otherwise the default one for that job. */
export function getRecipeForJob<Kind extends JobKind>(settings: RecipeSettings, job: Kind) {
  const { recipeId } = settings;
  const id = recipeId && PRESETS[recipeId].recipe.job === job ? recipeId : DEFAULT_RECIPE_IDS[job];
  return getRecipe(settings, id) as Extract<Recipe, { job: Kind }>;
}

/** The edited recipes with `recipe` in the place of the preset that it started from. */
export function withRecipe(
  { editedRecipes, pretrainedModelIds }: RecipeSettings,
  recipe: Recipe,
): RecipeSettings['editedRecipes'] {
  const id = parseRecipeId(recipe.id);
  const updated = new Map(editedRecipes);
  if (id && isEqual(recipe, getDefaultRecipe([id, pretrainedModelIds]))) updated.delete(id);
  else if (id) updated.set(id, recipe);
  return updated;
}

/** `settings` in which every recipe but the course's uses exactly `modelIds`. */
export function selectPretrainedModels(
  settings: RecipeSettings,
  modelIds: readonly PretrainedModelId[],
): RecipeSettings {
  const { recipeId, usesStoredModels } = settings;
  return [...settings.editedRecipes.values()].reduce<RecipeSettings>(
    (merged, recipe) => ({ ...merged, editedRecipes: withRecipe(merged, withPretrainedModels(recipe, modelIds)) }),
    { recipeId, usesStoredModels, pretrainedModelIds: modelIds, editedRecipes: new Map() },
  );
}

/** The terms that an attributes recipe learns, or the class names of a zero-shot one. */
export function getTerms(recipe: Recipe): readonly string[] {
  if (recipe.job === 'attributes') return recipe.labels.terms;
  return isZeroShotRecipe(recipe) ? recipe.learner.classNames : [];
}

export function withTerms(recipe: Recipe, typedTerms: readonly string[]): Recipe {
  const terms = [...new Set(typedTerms.map((term) => term.trim()).filter(Boolean))];
  if (recipe.job === 'attributes') return { ...recipe, labels: { ...recipe.labels, terms } };
  return isZeroShotRecipe(recipe) ? { ...recipe, learner: { ...recipe.learner, classNames: terms } } : recipe;
}

export function getSetting(recipe: Recipe, path: readonly string[]): unknown {
  return path.reduce<unknown>((parent, key) => (parent as Record<string, unknown> | undefined)?.[key], recipe);
}

/** A copy of `parent` with the value at `path` replaced. */
export function withSetting<Parent>(parent: Parent, [key, ...rest]: readonly string[], value: unknown): Parent {
  const child = rest.length > 0 ? withSetting((parent as Record<string, unknown>)[key], rest, value) : value;
  return (Array.isArray(parent) ? parent.with(Number(key), child) : { ...parent, [key]: child }) as Parent;
}

/** A recipe and its settings, as a link or a script names them. */
export interface RecipeRequest {
  readonly recipeId?: RecipeId;
  /** Whole recipes, validated. They replace the project's, and an absent `recipeId` then means Automatic. */
  readonly recipes?: readonly Recipe[];
  readonly terms?: readonly string[];
  /** For `fill`. */
  readonly precision?: number;
  /** For `fill`. */
  readonly columns?: readonly string[];
  /** If absent, a request that names a recipe uses no pretrained model, and any other uses the stored ones. */
  readonly pretrainedModelIds?: readonly PretrainedModelId[];
}

export function applyRecipeRequest(current: RecipeSettings, request: RecipeRequest): RecipeSettings {
  const { recipeId, recipes = [], terms, precision, columns } = request;
  const namedIds = recipeId || recipes.length > 0 ? listPretrainedModels(...recipes) : undefined;
  const modelIds = request.pretrainedModelIds ?? namedIds;
  const settings = recipes.reduce<RecipeSettings>(
    (merged, whole) => ({ ...merged, recipeId, editedRecipes: withRecipe(merged, whole) }),
    modelIds ? { ...selectPretrainedModels(current, modelIds), usesStoredModels: false } : current,
  );
  const recipe = getRecipe(settings, recipeId ?? 'attributes');
  const updated = {
    ...pick(settings, ['pretrainedModelIds', 'usesStoredModels']),
    recipeId: recipeId ?? settings.recipeId,
    editedRecipes: terms ? withRecipe(settings, withTerms(recipe, terms)) : settings.editedRecipes,
  };
  if (precision === undefined && !columns) return updated;
  const fillRecipe = getRecipeForJob(updated, 'fill');
  const changes = {
    precision: precision ?? fillRecipe.precision,
    columns: columns?.map((name) => name.trim()).filter(Boolean) ?? fillRecipe.columns,
  };
  return { ...updated, editedRecipes: withRecipe(updated, { ...fillRecipe, ...changes }) };
}

/** What Run does: the chosen recipe, or else every job that the data allows, except `skippedJob`. */
export function planRecipes(project: Project, skippedJob?: JobKind): RecipeId[] {
  if (project.recipeId) return [project.recipeId];
  const { id, records, labelColumn } = project.dataset;
  const annotations = project.annotations.get(id) ?? NO_ANNOTATIONS;
  const { labels } = getColumnAnnotations(annotations, labelColumn);
  const usable = records.filter(({ images }) => images.length > 0);
  const { columns } = getRecipeForJob(project, 'attributes').labels;
  const planned: RecipeId[] = [];
  const fillRecipe = getRecipeForJob(project, 'fill');
  const hasSheet = project.dataset.table?.columns.image !== undefined;
  const hasNamedColumns = fillRecipe.columns.length + fillRecipe.newColumns.length > 0;
  if (hasNamedColumns || (hasSheet && listLimitedColumns(project.dataset, annotations).length > 0))
    planned.push('fill');
  if (usable.some((record) => getLabel(record, labels))) planned.push('classify');
  if (columns.length > 0 || usable.some(({ text }) => text)) planned.push('attributes');
  const recipeIds = planned.filter((recipeId) => PRESETS[recipeId].recipe.job !== skippedJob);
  return recipeIds.length > 0 ? recipeIds : ['similar'];
}

/** The pretrained models that Run needs. */
export function listPlannedModels(project: Project): PretrainedModelId[] {
  return listPretrainedModels(...planRecipes(project).map((id) => getRecipe(project, id)));
}

/** The pretrained models that a new project with `request` will need. */
export function listRequestedModels(request: RecipeRequest): PretrainedModelId[] {
  const settings = applyRecipeRequest(INITIAL_PROJECT_STATE, request);
  const recipeIds = settings.recipeId ? [settings.recipeId] : Object.values(DEFAULT_RECIPE_IDS);
  return listPretrainedModels(...recipeIds.map((id) => getRecipe(settings, id)));
}
