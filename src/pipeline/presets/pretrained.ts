// A recipe names a pretrained model by listing it as a feature. This module is light, so the page may import it.
import { PRETRAINED_MODEL_IDS, PRETRAINED_MODELS, type PretrainedModelId } from '../../pretrained/catalogue.ts';
import type { FeatureSettings } from '../extractors/registry.ts';
import { isCourseRecipe, PRESETS } from '../presets.ts';
import type { Recipe, RecipeFor } from '../recipe.ts';

const DEFAULT_FEATURES = {
  'dinov2-small': { kind: 'dinov2-small', inputSize: PRETRAINED_MODELS['dinov2-small'].inputSize },
  'siglip-base': { kind: 'siglip-base' },
} as const satisfies Record<PretrainedModelId, FeatureSettings>;

export { PRETRAINED_MODEL_IDS, type PretrainedModelId };
export type PretrainedSettings = Extract<FeatureSettings, { kind: PretrainedModelId }>;

/** The model that also embeds text, for search by meaning and for zero-shot labels. */
export const TEXT_MODEL_ID = 'siglip-base';

export function isPretrainedFeature(settings: { readonly kind: string }): settings is PretrainedSettings {
  return Object.hasOwn(DEFAULT_FEATURES, settings.kind);
}

type ZeroShotRecipe = RecipeFor<'categories'> & { readonly learner: { readonly kind: 'zero-shot' } };

export function isZeroShotRecipe(recipe: Recipe): recipe is ZeroShotRecipe {
  return recipe.job === 'categories' && recipe.learner.kind === 'zero-shot';
}

/** The pretrained models that `recipes` need. For a trained model or a run, pass its `recipe`. */
export function listPretrainedModels(...recipes: readonly Pick<Recipe, 'features'>[]): PretrainedModelId[] {
  return PRETRAINED_MODEL_IDS.filter((id) => recipes.some(({ features }) => features.some(({ kind }) => kind === id)));
}

/** Another learner would reject an embedding's negative values, or could not weigh it against the other features. */
const canAddModels = (recipe: Recipe) =>
  !('learner' in recipe) || ['fused-svm', 'kernel-ridge'].includes(recipe.learner.kind);

/** `recipe` with the models `modelIds` and no others. A course recipe or a zero-shot one stays as it is. */
export function withPretrainedModels<R extends Recipe>(recipe: R, modelIds: readonly PretrainedModelId[]): R {
  if (isCourseRecipe(recipe) || isZeroShotRecipe(recipe)) return recipe;
  const preset = Object.values(PRESETS).find((candidate) => candidate.recipe.id === recipe.id);
  const currentIds = listPretrainedModels(recipe);
  const requestedIds = (canAddModels(recipe) ? PRETRAINED_MODEL_IDS : currentIds).filter((id) => modelIds.includes(id));
  if (requestedIds.join() === currentIds.join()) return recipe;
  const features = [
    ...recipe.features.filter((settings) => !isPretrainedFeature(settings)),
    ...requestedIds.map((id) => recipe.features.find(({ kind }) => kind === id) ?? DEFAULT_FEATURES[id]),
  ];
  return { ...recipe, features: features.length > 0 || !preset ? features : preset.recipe.features };
}
