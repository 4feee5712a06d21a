// Validates the documents of a project file. Unknown fields pass through, and absent state fields get their defaults.
import { z } from 'zod';
import { PRESETS, type RecipeId } from '../../pipeline/presets.ts';
import { PRETRAINED_MODEL_IDS } from '../../pipeline/presets/pretrained.ts';
import { recipeSchema } from '../../pipeline/recipe.ts';
import {
  CURRENT_REVISION,
  DATASET_PREFIX,
  type Documents,
  RUN_PREFIX,
  selectDocuments,
  STATE_PREFIX,
  type StoredDataset,
  toStateDocuments,
} from '../documents.ts';
import { INITIAL_PROJECT_STATE, type ProjectState } from '../project.ts';
import {
  annotationsSchema,
  areIndicesBelow,
  createMapSchema,
  indices,
  matrix,
  metricSchema,
  runSchema,
  skippedSchema,
  splitSchema,
  strings,
} from './run-schema.ts';

const optionalString = z.string().optional();
const groundTruthSchema = z.looseObject({ name: z.string(), values: createMapSchema(strings) });

const tableSchema = z.looseObject({
  path: z.string(),
  format: z.enum(['csv', 'excel', 'json', 'json-lines']),
  bytes: z.instanceof(Uint8Array),
  sheet: optionalString,
  encoding: optionalString,
  columns: strings,
  rows: z.array(strings),
  positions: indices,
  headerPosition: z.int().optional(),
  imageAliases: createMapSchema(z.string()).optional(),
  isAssembled: z.boolean().optional(),
  classNames: createMapSchema(z.string()).optional(),
  notices: strings.optional(),
});

const conflictSchema = z
  .looseObject({
    recordId: z.string(),
    column: z.string(),
    options: z.array(z.looseObject({ source: z.string(), value: z.string() })),
    chosenIndex: z.int().nonnegative(),
    isResolved: z.boolean(),
  })
  .refine(({ options, chosenIndex }) => chosenIndex < options.length);

const tableMappingSchema = z.looseObject({
  table: z.int().nonnegative(),
  columns: z.looseObject({
    image: optionalString,
    otherImages: strings.optional(),
    key: optionalString,
    parent: optionalString,
    text: strings,
    label: optionalString,
    oneHot: strings.optional(),
    split: optionalString,
  }),
  chosen: z.boolean(),
  rowRecordIds: z.map(z.int(), z.array(optionalString)),
  rowsWithoutImage: z.array(z.looseObject({ table: z.string(), row: z.int(), value: z.string(), reason: z.string() })),
  imagesWithoutRow: strings,
  conflicts: z.array(conflictSchema).optional(),
  unusedTables: skippedSchema.optional(),
});

const choicesSchema = z.looseObject({
  labelSource: z.enum(['directories', 'file names', 'none']).optional(),
  keepsDirectoryLabels: z.boolean().optional(),
  resolutions: createMapSchema(z.looseObject({ value: z.string(), optionCount: z.int() })).optional(),
});

const columnSchema = z.looseObject({
  name: z.string(),
  role: z.enum(['image', 'text', 'target', 'split', 'ignored']),
  isMultiLabel: z.boolean().optional(),
});

const recordSchema = z.looseObject({
  id: z.string(),
  images: strings,
  cells: strings,
  key: optionalString,
  text: optionalString,
  label: optionalString,
  split: splitSchema,
});

const embeddingFileSchema = z
  .looseObject({ path: z.string(), name: z.string(), images: strings, vectors: matrix })
  .refine(({ images, vectors }) => images.length === vectors.rows && vectors.data.every(Number.isFinite));

const datasetSchema: z.ZodType<StoredDataset> = z
  .looseObject({
    id: z.string(),
    revision: z.string(),
    name: z.string(),
    images: strings,
    originalPaths: createMapSchema(z.string()),
    descriptions: createMapSchema(z.string()),
    tables: z.array(tableSchema),
    skipped: skippedSchema,
    unusedFiles: skippedSchema.optional(),
    columns: z.array(columnSchema),
    labelColumn: z.string(),
    records: z.array(recordSchema),
    layout: strings,
    notices: strings,
    table: tableMappingSchema.optional(),
    choices: choicesSchema.optional(),
    question: optionalString,
    sample: z.looseObject({ count: z.int().positive(), seed: z.int() }).optional(),
    groundTruth: groundTruthSchema.optional(),
    embeddings: z.array(embeddingFileSchema).optional(),
  })
  .refine(({ table, tables }) => !table || table.table < tables.length);

const sweepSchema = z.looseObject({
  recipe: recipeSchema,
  path: strings,
  datasetRevision: z.string(),
  annotations: annotationsSchema,
  title: z.string(),
  metric: z.string(),
  points: z.array(z.looseObject({ value: z.number(), score: metricSchema })),
});

const recipeIdSchema = z.enum(Object.keys(PRESETS) as RecipeId[]).optional();

const stateSchema: z.ZodType<ProjectState> = z.object({
  recipeId: recipeIdSchema,
  // A setting may have been left half typed, which is no reason to reject the project or its other recipes.
  editedRecipes: z
    .map(recipeIdSchema.unwrap(), recipeSchema.optional().catch(undefined))
    .transform((recipes) => new Map([...recipes].flatMap(([id, recipe]) => (recipe ? [[id, recipe] as const] : [])))),
  pretrainedModelIds: z.array(z.enum(PRETRAINED_MODEL_IDS)).readonly(),
  usesStoredModels: z.boolean(),
  selectedRunIds: strings,
  lastRunNumber: z.int().nonnegative(),
  annotations: createMapSchema(annotationsSchema),
  groundTruths: createMapSchema(groundTruthSchema.nullable()),
  reportTexts: createMapSchema(z.looseObject({ author: z.string(), observations: z.string() })),
  sweeps: z.array(sweepSchema),
  // A file that was saved during a run is not an interrupted run.
  hasPendingRun: z.boolean().transform(() => false),
  ignoredImages: createMapSchema(strings),
});

export const packListSchema = z.array(
  z
    .object({ entry: z.string(), collection: z.string(), paths: strings, ends: indices })
    .refine(
      ({ paths, ends }) => paths.length === ends.length && ends.every((end, index) => end >= (ends[index - 1] ?? 0)),
    ),
);

/** Throws unless `unverified` make a consistent project. */
export function parseDocuments(unverified: Documents): Documents {
  const state = { ...INITIAL_PROJECT_STATE, ...Object.fromEntries(selectDocuments(unverified, STATE_PREFIX)) };
  const documents = toStateDocuments(stateSchema.parse(state));

  function parseDataset(revision: string): StoredDataset {
    const name = DATASET_PREFIX + revision;
    const dataset = (documents.get(name) as StoredDataset | undefined) ?? datasetSchema.parse(unverified.get(name));
    if (dataset.revision !== revision) throw new Error(`Document ${name} has the revision ${dataset.revision}.`);
    documents.set(name, dataset);
    return dataset;
  }
  documents.set(CURRENT_REVISION, parseDataset(z.string().parse(unverified.get(CURRENT_REVISION))).revision);

  for (const document of selectDocuments(unverified, RUN_PREFIX).values()) {
    const run = runSchema.parse(document);
    if (!areIndicesBelow(run.recordIndices, parseDataset(run.datasetRevision).records.length)) {
      throw new Error(`The recordIndices of run ${run.id} exceed the records of its dataset.`);
    }
    documents.set(RUN_PREFIX + run.id, run);
  }
  return documents;
}
