import { COURSE_PRESETS } from './presets/course.ts';
import { ATTRIBUTES, CLASSIFY, CLASSIFY_BEST, FILL, SIMILAR, ZERO_SHOT } from './presets/general.ts';
import type { Preset } from './presets/preset.ts';
import type { Recipe } from './recipe.ts';

const PRESETS_BY_ID = {
  classify: CLASSIFY,
  'classify-best': CLASSIFY_BEST,
  'zero-shot': ZERO_SHOT,
  fill: FILL,
  attributes: ATTRIBUTES,
  similar: SIMILAR,
  ...COURSE_PRESETS,
};

export type RecipeId = keyof typeof PRESETS_BY_ID;
export const PRESETS: Readonly<Record<RecipeId, Preset>> = PRESETS_BY_ID;

/** Whether `recipe` started from a preset that follows a course's instructions. */
export function isCourseRecipe({ id }: Pick<Recipe, 'id'>): boolean {
  return Object.hasOwn(COURSE_PRESETS, id);
}
