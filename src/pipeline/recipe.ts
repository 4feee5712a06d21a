import { memoize } from 'es-toolkit';
import { z } from 'zod';
import { labelSettings } from '../text/label-settings.ts';
import { learnerSettings } from './classifiers.ts';
import { type ExtractorRegistry, EXTRACTORS } from './extractors/registry.ts';
import { createSettingsUnion } from './settings-union.ts';

const seed = z
  .int()
  .min(0)
  .max(2 ** 31 - 1)
  .default(1);

const commonFields = {
  /** The preset that it started from. */
  id: z.string(),
  seed: seed.meta({ title: 'Seed', description: 'The same files, settings and seed give the same results.' }),
  maxSide: z
    .int()
    .min(32)
    .max(2048)
    .default(640)
    .meta({ title: 'Longest side', description: 'Larger pictures are scaled down to this many pixels.' }),
};

const evaluation = z
  .object({
    split: z.enum(['stratified', 'by-number']).default('stratified').meta({
      title: 'Split',
      description:
        'Where the data has none of its own: a random share of each class, or by the number in the file name.',
    }),
    testShare: z.number().min(0).max(0.9).default(0.3).meta({
      title: 'Test share',
      description:
        'What a stratified split holds out. At 0 all labelled images train, and the figures are cross-validated.',
    }),
    splitSeed: seed.meta({
      title: 'Split seed',
      description: 'Chooses the images that a stratified split holds out. The other seed does not move them.',
    }),
    lastTrainingNumber: z
      .int()
      .min(0)
      .default(500)
      .meta({ title: 'Last training number', description: 'In a split by number, this one and those below it train.' }),
    crossValidate: z.boolean().default(false).meta({
      title: 'Always cross-validate',
      description: 'Scores the training images out of sample even where there is a test set.',
    }),
    compareSources: z
      .boolean()
      .default(true)
      .meta({ title: 'Compare picture and text', description: 'Also shows the figures for each of them alone.' }),
    compareTextbook: z.boolean().default(false).meta({
      title: 'Compare with the textbook',
      description: 'Also shows the figures on raw counts and without shrinkage.',
    }),
  })
  .meta({ title: 'Evaluation', description: 'How the classifier is tested.' });

const newColumn = z.object({
  name: z.string().trim().min(1).meta({ title: 'Name', description: 'The heading of the column.' }),
  values: z.array(z.string()).default([]).meta({
    title: 'Values',
    description: 'They are also looked for in the descriptions. A value that you type into a cell joins them.',
  }),
  isMultiLabel: z
    .boolean()
    .default(false)
    .meta({ title: 'Several values', description: 'A cell may list several values, such as leather; suede.' }),
});

const fillFields = {
  precision: z.number().min(0.5).max(0.995).default(0.9).meta({
    title: 'Precision',
    description: 'The share of the filled cells that must be right. A higher one fills fewer.',
  }),
  columns: z.array(z.string()).default([]).meta({
    title: 'Columns',
    description: 'The columns to fill. If none is named, every column with gaps and a limited set of values.',
  }),
  newColumns: z
    .array(newColumn)
    .default([])
    .meta({ title: 'New columns', description: 'Columns that the sheet does not have.' }),
};

const rerank = z.boolean().default(false).meta({
  title: 'Reorder the neighbours',
  description: 'Discounts what an image’s neighbours all have in common, so that another view of the same thing leads.',
});

const getRecipeSchema = memoize((registry: typeof EXTRACTORS) => {
  const features = z
    .array(createSettingsUnion(registry))
    .min(1, 'Choose at least one feature.')
    .meta({ title: 'Features', description: 'What is measured of each item.' });
  const fields = { ...commonFields, features };
  return z.discriminatedUnion('job', [
    z.object({ job: z.literal('categories'), ...fields, learner: learnerSettings, evaluation }),
    z.object({ job: z.literal('attributes'), ...fields, learner: learnerSettings, labels: labelSettings }),
    z.object({ job: z.literal('similar'), ...fields, rerank }),
    z.object({ job: z.literal('fill'), ...fields, ...fillFields }),
  ]);
});

export const recipeSchema = getRecipeSchema(EXTRACTORS);

export type Recipe = z.output<typeof recipeSchema>;
export type RecipeFor<Kind extends Recipe['job']> = Extract<Recipe, { job: Kind }>;

/** Fills in the defaults, and names the first setting that is out of range. */
export function parseRecipe(recipe: unknown, registry: ExtractorRegistry = EXTRACTORS): Recipe {
  const { data, error } = getRecipeSchema(registry as typeof EXTRACTORS).safeParse(recipe);
  if (error)
    throw new Error(`The setting ${z.core.toDotPath(error.issues[0].path)} cannot be used. ${error.issues[0].message}`);
  return data;
}
