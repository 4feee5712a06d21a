// From a caller's options, which may hold anything, to a validated recipe request.
import { PRESETS, type RecipeId } from '../pipeline/presets.ts';
import { PRETRAINED_MODEL_IDS, type PretrainedModelId } from '../pipeline/presets/pretrained.ts';
import type { Recipe } from '../pipeline/recipe.ts';
import { parseRecipeId, RECIPE_IDS, type RecipeRequest, withTerms } from '../workspace/recipes.ts';
import { OptionError } from './option-error.ts';
import type { OpenOptions, RecipeSettings } from './types.ts';

function requireRecipeId(name: string): RecipeId {
  const id = parseRecipeId(name);
  if (!id) throw new OptionError(`Unknown recipe "${name}": expected one of ${RECIPE_IDS.join(', ')}.`);
  return id;
}

export function requireModelId(name: string): PretrainedModelId {
  const id = PRETRAINED_MODEL_IDS.find((modelId) => modelId === name);
  if (!id) throw new OptionError(`Unknown pretrained model "${name}": expected ${PRETRAINED_MODEL_IDS.join(' or ')}.`);
  return id;
}

/** The preset that `settings` names, with their top-level fields in place of its own. */
async function parseRecipeSettings(settings: RecipeSettings): Promise<Recipe> {
  const preset = PRESETS[requireRecipeId(settings.id)].recipe;
  const draft = { ...preset, ...settings };
  if (draft.job !== preset.job)
    throw new OptionError(`Recipe "${preset.id}" must have the job "${preset.job}", got "${draft.job}".`);
  // They import zod, which a preset does not need.
  const [{ validateRecipe }, { findUnknownKey }] = await Promise.all([
    import('../workspace/settings/schema.ts'),
    import('../workspace/settings/link.ts'),
  ]);
  const { recipe, error } = validateRecipe(draft);
  if (!recipe) throw new OptionError(`Recipe "${preset.id}" has an invalid setting. ${error}`);
  const unknownKey = findUnknownKey(draft, recipe);
  if (unknownKey !== undefined) throw new OptionError(`Recipe "${preset.id}" has the unknown setting "${unknownKey}".`);
  return recipe;
}

export async function createRecipeRequest(options: OpenOptions): Promise<RecipeRequest> {
  const { recipe, terms, columns, precision, pretrained } = options;
  const recipes = typeof recipe === 'object' ? [await parseRecipeSettings(recipe)] : undefined;
  const recipeId = recipe === undefined ? undefined : requireRecipeId(typeof recipe === 'object' ? recipe.id : recipe);
  const preset = recipeId && PRESETS[recipeId].recipe;
  if (preset && terms && withTerms(preset, terms) === preset)
    throw new OptionError(`Recipe "${recipeId}" takes no terms.`);
  if (preset && preset.job !== 'fill' && (columns || precision !== undefined))
    throw new OptionError(`Recipe "${recipeId}" takes neither columns nor precision.`);
  if (precision !== undefined) await parseRecipeSettings({ id: 'fill', precision });
  return { recipeId, recipes, terms, columns, precision, pretrainedModelIds: pretrained?.map(requireModelId) };
}
