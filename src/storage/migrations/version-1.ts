// Converts the documents and models of format version 1. In that version an image's path was its record's id.
import { isEqual, omit } from 'es-toolkit';
import { get, set } from 'es-toolkit/compat';
import {
  type Annotations,
  type ColumnAnnotations,
  getColumnAnnotations,
  NO_ANNOTATIONS,
  type Relevance,
  TERMS_COLUMN,
} from '../../dataset/annotations.ts';
import type { GroundTruth } from '../../dataset/dataset.ts';
import { type DataRecord, findRecordIndex } from '../../dataset/record.ts';
import type { Matrix } from '../../math/matrix.ts';
import { PRESETS, type RecipeId } from '../../pipeline/presets.ts';
import { parseRecipe, type Recipe, recipeSchema } from '../../pipeline/recipe.ts';
import { getOutputKeys, type JobResult, type Model, type RunData } from '../../pipeline/run.ts';
import type { ProjectSummary } from '../database.ts';
import {
  CURRENT_REVISION,
  DATASET_PREFIX,
  type Documents,
  RUN_PREFIX,
  selectDocuments,
  STATE_PREFIX,
  type StoredDataset,
  type StoredRun,
  toStateDocuments,
} from '../documents.ts';
import { INITIAL_PROJECT_STATE, type ProjectState, type ReportText, type Sweep } from '../project.ts';
import { migrateClassifier } from './version-1-classifiers.ts';
import { migrateDataset, type Version1Dataset } from './version-1-dataset.ts';
import { migrateFill, type Version1Fill } from './version-1-fill.ts';

interface Version1Model {
  recipe: unknown;
  encoders: { settings: { kind: string }; codebook?: unknown; lexicon?: unknown }[];
  outputs: string[];
  classifier?: { kind: string; model: unknown };
}

interface Version1Run extends Pick<RunData, 'applied' | 'skipped' | 'notices' | 'timings'> {
  model: Version1Model;
  items: ({ path: string } & Pick<DataRecord, 'label' | 'split'>)[];
  duplicates?: number[][];
  result: JobResult & { mined?: Matrix; taught?: Relevance };
}

interface Version1Sweep extends Pick<Sweep, 'metric' | 'points' | 'path'> {
  setting: string;
  /** The recipe as JSON, with `null` at `path`. */
  rest: string;
}

interface Version1Review extends Pick<ColumnAnnotations, 'audits' | 'labels'> {
  marks: Relevance;
}

interface Version1Notes {
  reviews: Map<string, Version1Review>;
  truths: Map<string, GroundTruth | null>;
  fillIn?: Version1Fill;
  writeUps?: Map<string, ReportText & { sweeps: Version1Sweep[] }>;
  shown: string[];
  chosenRecipe?: string;
  editedRecipes: Map<string, Recipe>;
  isRunning: boolean;
}

/** `dataset` and `run` are document names. */
interface Version1Contents {
  dataset: string;
  runs: { id: string; time: number; dataset: string; run: string }[];
}

/** A run with the dataset revision that it describes. */
type MigratedRun = StoredRun & { readonly dataset: StoredDataset };

/** A model file did not record the column that its classes came from. */
const UNKNOWN_LABEL_COLUMN = 'label';
const SAMPLE_SETTINGS = { count: 600, seed: 1 };
const AUTOMATIC_RECIPE_IDS = ['classify', 'attributes', 'similar'];
const APPEARANCE_KINDS = ['colour', 'texture', 'shape'];

const isRecipeId = (id?: string): id is RecipeId => Object.hasOwn(PRESETS, id ?? '');

export function migrateSummary(summary: ProjectSummary): ProjectSummary {
  const { images, runs } = summary as ProjectSummary & { images: number; runs: number };
  return { ...summary, imageCount: images, runCount: runs };
}

export function migrateModelFile(models: unknown): Model[] {
  return (models as Version1Model[]).map((model) => migrateModel(model, UNKNOWN_LABEL_COLUMN));
}

/** The appearance features had no `version` setting, and were what is now their version 1. */
function migrateFeatures(recipe: Recipe): Recipe {
  const features = recipe.features.map((settings) =>
    APPEARANCE_KINDS.includes(settings.kind) ? { ...settings, version: 1 } : settings,
  );
  return { ...recipe, features };
}

function migrateModel({ recipe: oldRecipe, encoders, outputs, classifier }: Version1Model, labelColumn: string): Model {
  const recipe = migrateFeatures(parseRecipe(oldRecipe));
  const target =
    recipe.job === 'categories'
      ? ({ column: labelColumn, kind: 'single-label' } as const)
      : ({ column: TERMS_COLUMN, kind: 'multi-label' } as const);
  return {
    recipe,
    extractors: encoders.map(({ settings, codebook, lexicon }) => ({
      settings: migrateFeatures(parseRecipe({ ...recipe, features: [settings] })).features[0],
      state: codebook ?? lexicon,
    })),
    targets: classifier ? [{ ...target, values: outputs, classifier: migrateClassifier(classifier) }] : [],
    outputs,
  };
}

function withColumn(annotations: Annotations, column: string, changes: Partial<ColumnAnnotations>): Annotations {
  if (Object.values(changes).every(({ size }) => size === 0)) return annotations;
  return new Map(annotations).set(column, { ...getColumnAnnotations(annotations, column), ...changes });
}

function migrateRun({ items, ...run }: Version1Run, { records, labelColumn }: StoredDataset): RunData {
  const recordIndices = Int32Array.from(items, ({ path }) => findRecordIndex(records, path));
  const labels = new Map<string, string>();
  for (const [rowIndex, { path, label }] of items.entries()) {
    if (label !== records[recordIndices[rowIndex]].label) labels.set(path, label ?? '');
  }
  const { mined, taught = new Map(), ...result } = run.result;
  return {
    ...run,
    model: migrateModel(run.model, labelColumn),
    annotations: withColumn(withColumn(NO_ANNOTATIONS, labelColumn, { labels }), TERMS_COLUMN, { relevance: taught }),
    recordIndices,
    splits: items.map(({ split }) => split),
    duplicates: run.duplicates ?? [],
    result: { ...result, ...(mined && { weakLabels: mined }) },
  };
}

/** An annotation had a value but no column. It goes to each column in which one of `runs` has that value. */
function migrateReview(review: Version1Review, labelColumn: string, runs: readonly MigratedRun[]): Annotations {
  const outputKeys = Map.groupBy(
    runs.flatMap(({ model }) => getOutputKeys(model)),
    ({ value }) => value,
  );
  const getColumns = (value: string) => outputKeys.get(value)?.map(({ column }) => column) ?? [TERMS_COLUMN];
  let annotations = withColumn(NO_ANNOTATIONS, labelColumn, { labels: review.labels });
  for (const column of new Set([TERMS_COLUMN, ...[...outputKeys.keys()].flatMap(getColumns)])) {
    const [relevance, audits] = [review.marks, review.audits].map(
      (byValue) => new Map([...byValue].filter(([value]) => getColumns(value).includes(column))),
    );
    annotations = withColumn(annotations, column, { relevance, audits });
  }
  return annotations;
}

/** A sweep did not record its data or annotations, so it gets those of the latest run whose report showed it. */
function migrateSweep(sweep: Version1Sweep, runs: readonly MigratedRun[], datasetRevision: string): Sweep[] {
  const { setting, metric, points, path, rest } = sweep;
  function parseWith(value: unknown): Recipe | undefined {
    const { data } = recipeSchema.safeParse(set(JSON.parse(rest) as object, path, value));
    return data && migrateFeatures(data);
  }
  const run = runs.findLast(({ model }) => isEqual(parseWith(get(model.recipe, path)), model.recipe));
  // A swept grid of values was a grid of one.
  const recipe = run?.model.recipe ?? parseWith(points[0].value) ?? parseWith([points[0].value]);
  const origin = {
    datasetRevision: run?.datasetRevision ?? datasetRevision,
    annotations: run?.annotations ?? new Map(),
  };
  return recipe ? [{ recipe, path, ...origin, title: setting, metric, points }] : [];
}

function migrateNotes(notes: Version1Notes, current: StoredDataset, runs: readonly MigratedRun[]): ProjectState {
  const { fillIn, chosenRecipe } = notes;
  const writeUps = [...(notes.writeUps ?? [])];
  const annotations = new Map<string, Annotations>();
  for (const [datasetId, review] of notes.reviews) {
    const datasetRuns = runs.filter(({ dataset }) => dataset.id === datasetId);
    const { labelColumn } = datasetId === current.id ? current : (datasetRuns.at(-1)?.dataset ?? current);
    annotations.set(datasetId, migrateReview(review, labelColumn, datasetRuns));
  }
  const state: ProjectState = {
    ...INITIAL_PROJECT_STATE,
    recipeId: isRecipeId(chosenRecipe) ? chosenRecipe : undefined,
    // A setting may have been left half typed.
    editedRecipes: new Map(
      [...notes.editedRecipes].flatMap(([id, recipe]) =>
        isRecipeId(id) ? [[id, recipeSchema.safeParse(recipe).data ?? recipe] as const] : [],
      ),
    ),
    selectedRunIds: notes.shown,
    lastRunNumber: runs.length,
    annotations,
    groundTruths: notes.truths,
    reportTexts: new Map(writeUps.map(([key, { author, observations }]) => [key, { author, observations }])),
    sweeps: writeUps.flatMap(([key, { sweeps }]) => {
      const reportRuns = runs.filter(({ dataset, model }) => key === `${dataset.id} ${model.recipe.id}`);
      return sweeps.flatMap((sweep) => migrateSweep(sweep, reportRuns, current.revision));
    }),
    hasPendingRun: notes.isRunning,
  };
  return migrateFill(state, fillIn, current.columns);
}

/** Deterministic, because a project that cannot be rewritten is migrated again each time that it opens. */
export function migrateDocuments(oldDocuments: Documents): Documents {
  const contents = oldDocuments.get('contents') as Version1Contents;
  const notes = Object.fromEntries(selectDocuments(oldDocuments, 'note/')) as unknown as Version1Notes;
  const datasets = new Map<string, StoredDataset>();
  for (const name of new Set([contents, ...contents.runs].map(({ dataset }) => dataset))) {
    const dataset = migrateDataset(oldDocuments.get(name) as Version1Dataset);
    // Only the sample had a ground truth of its own.
    const sample = dataset.groundTruth && SAMPLE_SETTINGS;
    datasets.set(name, { ...dataset, revision: name.slice(DATASET_PREFIX.length), sample });
  }
  const current = datasets.get(contents.dataset)!;

  const runs: MigratedRun[] = [];
  for (const { id, time, ...names } of contents.runs) {
    const dataset = datasets.get(names.dataset)!;
    const run = migrateRun(oldDocuments.get(names.run) as Version1Run, dataset);
    const getClassifiers = ({ model }: RunData) => [model.recipe, model.targets.map(({ classifier }) => classifier)];
    const isSource = (other: RunData) => !other.applied && isEqual(getClassifiers(other), getClassifiers(run));
    runs.push({
      ...run,
      id,
      number: runs.length + 1,
      time,
      dataset,
      datasetRevision: dataset.revision,
      isAutomatic: notes.chosenRecipe === undefined && AUTOMATIC_RECIPE_IDS.includes(run.model.recipe.id),
      sourceRunId: run.applied ? runs.findLast(isSource)?.id : undefined,
    });
  }

  return new Map<string, unknown>([
    [CURRENT_REVISION, current.revision],
    ...datasets,
    ...runs.map((run) => [RUN_PREFIX + run.id, omit(run, ['dataset'])] as const),
    ...toStateDocuments(migrateNotes(notes, current, runs)),
    // Changes that were saved while the disk had no capacity for the migrated runs.
    ...[...oldDocuments].filter(([name]) => name.startsWith(STATE_PREFIX)),
  ]);
}
