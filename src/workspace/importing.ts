// From the user's files to a project, and to later revisions of its dataset.
import { isEqual } from 'es-toolkit';
import type { Dataset, GroundTruth } from '../dataset/dataset.ts';
import { getFileKind } from '../dataset/file-kinds.ts';
import { findChangedImages, getInventory, importDataset, type InputFile } from '../dataset/import-dataset.ts';
import { LIMITS } from '../dataset/limits.ts';
import { createRandomId } from '../dataset/random-id.ts';
import { getConflictId, type Table, type TableSelection } from '../dataset/tables/table.ts';
import type { TaskOptions } from '../pipeline/run.ts';
import { DEFAULT_SAMPLE_SETTINGS, type SampleFiles } from '../sample/sample-files.ts';
import { INITIAL_PROJECT_STATE, type Project } from '../storage/project.ts';
import { getAnnotations, transferAnnotations } from './annotating.ts';
import { addEmbeddingFeatures } from './embedding-recipes.ts';
import { applyRecipeRequest, type RecipeRequest } from './recipes.ts';
import type { WorkspaceContext } from './store.ts';
import { runImport, type TaskContext } from './tasks.ts';

export { getTableName } from '../dataset/tables/table.ts';
export { UnreadableFile } from '../dataset/unreadable-file.ts';

/** Files, or a function that lists them: a dropped directory must first be walked. The array is emptied. */
export type FileInput = InputFile[] | ((options: TaskOptions) => Promise<InputFile[]>);

/** Changes no state. */
export async function readDataset(
  { platform }: WorkspaceContext,
  input: FileInput,
  options: TaskOptions = {},
  earlier?: Dataset,
): Promise<Dataset> {
  const files = typeof input === 'function' ? await input(options) : input;
  const dataset = await importDataset(platform.files.importFiles, files, options, earlier);
  options.signal?.throwIfAborted();
  return dataset;
}

/** A new project starts from the default settings and `request`, never from another project's. */
function createProject(context: WorkspaceContext, dataset: Dataset, request: RecipeRequest): void {
  const id = createRandomId();
  const state = { ...INITIAL_PROJECT_STATE, ...applyRecipeRequest(INITIAL_PROJECT_STATE, request) };
  context.setProject({
    ...state,
    editedRecipes: addEmbeddingFeatures(state, dataset),
    id,
    dataset: context.persistence.attachDataset(id, dataset),
    runs: [],
  });
}

export function openFiles(context: WorkspaceContext, input: FileInput, request: RecipeRequest = {}): Promise<void> {
  return runImport(context, 'Reading files', async (options) =>
    createProject(context, await readDataset(context, input, options), request),
  );
}

/** `generate` may return a sample whose generation started earlier. */
export function openSample(
  context: WorkspaceContext,
  request: RecipeRequest = {},
  generate = (options: TaskOptions): Promise<SampleFiles> =>
    context.platform.generateSample(DEFAULT_SAMPLE_SETTINGS, options),
): Promise<void> {
  return runImport(context, 'Drawing the sample', async (options) => {
    const { files, groundTruth } = await generate(options);
    const dataset = await readDataset(context, [...files], options);
    const layout = [
      'These bags and their descriptions are drawn by the app, which knows their true colours.',
      ...dataset.layout,
    ];
    const sample = { name: 'Drawn sample', layout, groundTruth, sample: DEFAULT_SAMPLE_SETTINGS };
    createProject(context, { ...dataset, ...sample }, request);
  });
}

/** A new table or key column may change record ids. Annotations follow their records, and stay for earlier runs. */
function setRevision({ getProject, updateProject, persistence }: WorkspaceContext, revision: Dataset): void {
  const project = getProject();
  const { id, dataset, annotations, undoStack, redoStack } = project;
  const transfer = (byDataset: Project['annotations']) => {
    const current = byDataset.get(dataset.id);
    if (!current) return byDataset;
    const transferred = transferAnnotations(current, dataset.records, revision.records, { keepsOriginals: true });
    return isEqual(transferred, current) ? byDataset : new Map(byDataset).set(dataset.id, transferred);
  };
  const transferred = transfer(annotations);
  updateProject({
    dataset: persistence.attachDataset(id, revision),
    editedRecipes: addEmbeddingFeatures(project, revision, dataset),
    annotations: transferred,
    // Undoing past the change of ids would hide every annotation.
    undoStack: transferred === annotations ? undoStack : [],
    redoStack: transferred === annotations ? redoStack : [],
  });
}

export function addFiles(context: WorkspaceContext, input: FileInput): Promise<void> {
  return runImport(context, 'Adding files', async (options) =>
    setRevision(context, await readDataset(context, input, options, context.getProject().dataset)),
  );
}

/** Builds the records again. What `changes` does not mention stays as the user chose it, or is guessed as before. */
export function selectColumns(context: WorkspaceContext, changes: TableSelection): Promise<void> {
  return runImport(context, 'Reading the table', async (options) => {
    const { dataset } = context.getProject();
    const { table, choices } = dataset;
    const selection: TableSelection = {
      ...choices,
      ...(changes.table === undefined && table?.chosen && { table: table.table, columns: table.columns }),
      // To choose a label column is to prefer it to the directory names.
      ...(changes.columns?.label && changes.columns.label !== table?.columns.label && { keepsDirectoryLabels: false }),
      ...changes,
    };
    const recordSet = await context.platform.files.buildRecords(
      { inventory: getInventory(dataset), selection },
      options,
    );
    options.signal.throwIfAborted();
    setRevision(context, { ...dataset, question: undefined, ...recordSet, revision: createRandomId() });
  });
}

const SAMPLE_ROW_COUNT = 50;

/** Whether the first rows of `table` name an image file in column `name`. */
export function hasFileNames({ columns, rows }: Table, name: string): boolean {
  const columnIndex = columns.indexOf(name);
  return rows.slice(0, SAMPLE_ROW_COUNT).some((row) => getFileKind(row[columnIndex]?.split('?')[0] ?? '') === 'image');
}

/** The changes for `selectColumns` that resolve each of the dataset's conflicts with its option in `chosenIndices`. */
export function resolveConflicts({ table, choices }: Dataset, chosenIndices: readonly number[]): TableSelection {
  const resolutions = new Map(choices?.resolutions);
  table?.conflicts?.forEach(({ options, ...conflict }, index) =>
    resolutions.set(getConflictId(conflict), {
      value: options[chosenIndices[index]].value,
      optionCount: options.length,
    }),
  );
  // Directory names that lose every conflict must not fill the table's gaps either.
  const overridesDirectories = choices?.keepsDirectoryLabels && !chosenIndices.includes(0);
  return overridesDirectories ? { resolutions, keepsDirectoryLabels: false } : { resolutions };
}

/**
 * Reads a directory to apply a model to. If the project has seen it before, it is the same dataset again, or,
 * where its images have changed, a new one that inherits the annotations of the unchanged records.
 */
export async function readApplyDataset(
  context: WorkspaceContext,
  input: FileInput,
  options: TaskContext,
): Promise<Dataset> {
  let dataset = await readDataset(context, input, options);
  const { id, dataset: own, runs } = context.getProject();
  const earlier = [own, ...runs.map((run) => run.dataset).filter((other) => other.id !== own.id)].findLast(
    ({ name }) => name === dataset.name,
  );
  if (earlier) {
    const earlierPaths = new Set(earlier.images);
    const sharedPaths = dataset.images.filter((path) => earlierPaths.has(path));
    const changedPaths = new Set(await findChangedImages(earlier.files, dataset.files, sharedPaths, options));
    options.signal.throwIfAborted();
    if (changedPaths.size === 0 && isEqual(dataset.images, earlier.images)) {
      const getContents = ({ records, tables, embeddings }: Dataset) => [records, tables, embeddings];
      if (isEqual(getContents(dataset), getContents(earlier))) return earlier;
      dataset = { ...dataset, id: earlier.id };
    } else {
      const project = context.getProject();
      const unchanged = earlier.records.filter(({ images }) => !images.some((path) => changedPaths.has(path)));
      const inherited = transferAnnotations(getAnnotations(project, earlier), unchanged, dataset.records);
      if (inherited.size > 0)
        context.updateProject({ annotations: new Map(project.annotations).set(dataset.id, inherited) });
    }
  }
  return context.persistence.attachDataset(id, dataset);
}

/** What stands in for annotations in the metrics of `dataset`. */
export function getGroundTruth(project: Pick<Project, 'groundTruths'>, dataset: Dataset): GroundTruth | undefined {
  const chosen = project.groundTruths.get(dataset.id);
  return chosen === undefined ? dataset.groundTruth : (chosen ?? undefined);
}

/** `null` switches off the dataset's own ground truth, and `undefined` restores it. */
export function setGroundTruth(
  { getProject, updateProject }: WorkspaceContext,
  dataset: Dataset,
  groundTruth: GroundTruth | null | undefined,
): void {
  const groundTruths = new Map(getProject().groundTruths);
  if (groundTruth === undefined) groundTruths.delete(dataset.id);
  else groundTruths.set(dataset.id, groundTruth);
  updateProject({ groundTruths });
}

export async function openGroundTruth(context: WorkspaceContext, dataset: Dataset, file: File): Promise<void> {
  const projectId = context.getProject().id;
  const bytes = new Uint8Array(await file.slice(0, LIMITS.tableBytes + 1).arrayBuffer());
  const groundTruth = await context.platform.files.readGroundTruth({ name: file.name, bytes, images: dataset.images });
  if (context.store.getState().project?.id === projectId) setGroundTruth(context, dataset, groundTruth);
}
