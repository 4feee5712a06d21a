// Settings that several presets share. They are spelt out, so that the page can show presets without loading zod.
import type { Recipe, RecipeFor } from '../recipe.ts';

export interface Preset {
  readonly title: string;
  readonly summary: string;
  /** It follows a course's instructions, even where we know better. */
  readonly course: boolean;
  readonly recipe: Recipe;
}

export const EVALUATION: RecipeFor<'categories'>['evaluation'] = {
  split: 'stratified',
  testShare: 0.3,
  splitSeed: 1,
  lastTrainingNumber: 500,
  crossValidate: false,
  compareSources: true,
  compareTextbook: false,
};

export const KEYPOINT_SIFT = {
  kind: 'keypoint-sift',
  contrastThreshold: 0.04,
  edgeThreshold: 10,
  sigma: 1.6,
  octaveLayers: 3,
  maxKeypoints: 0,
  fast: true,
} as const;
