// Embeddings that come with the data become a feature of the general recipes, where the settings can remove them.
import { difference } from 'es-toolkit';
import type { Dataset } from '../dataset/dataset.ts';
import { listEmbeddingNames } from '../dataset/embeddings/embeddings.ts';
import { isCourseRecipe, type RecipeId } from '../pipeline/presets.ts';
import type { Recipe } from '../pipeline/recipe.ts';
import type { Project, RecipeSettings } from '../storage/project.ts';
import { getRecipe, RECIPE_IDS, withRecipe } from './recipes.ts';

/** A learner weighs the features, so embeddings join them. Similarity cannot, so there they replace the others. */
function withEmbeddings(recipe: Recipe, names: readonly string[]): Recipe {
  const listedNames = recipe.features.flatMap((settings) => (settings.kind === 'embeddings' ? settings.file : []));
  const added = difference(names, listedNames).map((file) => ({ kind: 'embeddings' as const, file }));
  const retained = recipe.features.filter(({ kind }) => recipe.job !== 'similar' || kind === 'embeddings');
  return added.length > 0 ? { ...recipe, features: [...retained, ...added] } : recipe;
}

/** The edited recipes of `settings`, with the embeddings that `dataset` has and `earlier` had not. */
export function addEmbeddingFeatures(settings: RecipeSettings, dataset: Dataset, earlier?: Dataset) {
  const names = difference(listEmbeddingNames(dataset.embeddings), listEmbeddingNames(earlier?.embeddings));
  const recipes = names.length > 0 ? RECIPE_IDS.map((id) => getRecipe(settings, id)) : [];
  return recipes
    .filter((recipe) => !isCourseRecipe(recipe) && recipe.id !== 'zero-shot')
    .reduce(
      (editedRecipes, recipe) => withRecipe({ ...settings, editedRecipes }, withEmbeddings(recipe, names)),
      settings.editedRecipes,
    );
}

/** The recipe as it was before any change of its settings: with the project's embeddings and pretrained models. */
export function getInitialRecipe(project: Project, id: RecipeId): Recipe {
  const settings = { ...project, editedRecipes: new Map() };
  return getRecipe({ ...settings, editedRecipes: addEmbeddingFeatures(settings, project.dataset) }, id);
}
