import type { RecipeFor } from './recipe.ts';

/** The recipe without the steps that a preset adds to the course's: raw counts, and no shrinkage. */
export function getBaseline(recipe: RecipeFor<'categories'>): { name: string; recipe: RecipeFor<'categories'> } {
  const hasShrinkage = 'shrinkage' in recipe.learner;
  return {
    name: hasShrinkage ? 'Textbook: raw counts, no shrinkage' : 'Textbook: raw counts',
    recipe: {
      ...recipe,
      features: recipe.features.map((feature) =>
        'encoding' in feature && feature.encoding.kind === 'histogram'
          ? { ...feature, encoding: { ...feature.encoding, scaling: 'none' } }
          : feature,
      ),
      learner: { ...recipe.learner, ...(hasShrinkage && { shrinkage: 'none' }) },
      evaluation: { ...recipe.evaluation, compareSources: false, compareTextbook: false },
    },
  };
}
