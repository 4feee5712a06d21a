// A project as named documents, the form in which both the database and a project file hold it.
import { isPlainObject, omit } from 'es-toolkit';
import type { Dataset } from '../dataset/dataset.ts';
import type { ImageSource } from '../dataset/record.ts';
import { getRunRecords, type Run } from '../pipeline/run.ts';
import { INITIAL_PROJECT_STATE, type Project, type ProjectState } from './project.ts';

export type Documents = ReadonlyMap<string, unknown>;
export type StoredDataset = Omit<Dataset, 'files'>;
export type StoredRun = Omit<Run, 'dataset' | 'records'> & { readonly datasetRevision: string };

/** The name of the document that holds the revision of the project's dataset. */
export const CURRENT_REVISION = 'current-revision';
// Prefixes of document names. A dataset revision, a run id or a field of `ProjectState` follows.
export const DATASET_PREFIX = 'dataset/';
export const RUN_PREFIX = 'run/';
export const STATE_PREFIX = 'state/';

export const STATE_KEYS = Object.keys(INITIAL_PROJECT_STATE) as (keyof ProjectState)[];

/** One revision for each dataset id. Images are only ever added, so the one with the most has them all. */
export function getDatasets({ dataset, runs }: Pick<Project, 'dataset' | 'runs'>): Dataset[] {
  const datasets = new Map([[dataset.id, dataset]]);
  for (const { dataset: other } of runs) {
    if (other.images.length > (datasets.get(other.id)?.images.length ?? -1)) datasets.set(other.id, other);
  }
  return [...datasets.values()];
}

export function toStateDocuments(state: ProjectState): Map<string, unknown> {
  return new Map(STATE_KEYS.map((key) => [STATE_PREFIX + key, state[key]]));
}

export function toDocuments(project: Project): Documents {
  const documents = toStateDocuments(project).set(CURRENT_REVISION, project.dataset.revision);
  for (const { dataset } of [...project.runs, project]) {
    documents.set(DATASET_PREFIX + dataset.revision, omit(dataset, ['files']) satisfies StoredDataset);
  }
  for (const run of project.runs) {
    const storedRun: StoredRun = { ...omit(run, ['dataset', 'records']), datasetRevision: run.dataset.revision };
    documents.set(RUN_PREFIX + run.id, storedRun);
  }
  return documents;
}

/** Compares one level deep, which suffices because every value in a project is immutable. */
export function isSameDocument(a: unknown, b: unknown): boolean {
  if (!isPlainObject(a) || !isPlainObject(b)) return a === b;
  return Object.keys({ ...a, ...b }).every((key) => a[key] === b[key]);
}

/** The documents whose names start with `prefix`, by the rest of the name. */
export function selectDocuments<Value>(documents: Documents, prefix: string): Map<string, Value> {
  const selected = [...documents].filter(([name]) => name.startsWith(prefix));
  return new Map(selected.map(([name, value]) => [name.slice(prefix.length), value as Value]));
}

export function fromDocuments(id: string, documents: Documents, getFiles: (datasetId: string) => ImageSource): Project {
  const datasets = new Map<unknown, Dataset>();
  for (const [revision, dataset] of selectDocuments<StoredDataset>(documents, DATASET_PREFIX)) {
    datasets.set(revision, { ...dataset, files: getFiles(dataset.id) });
  }
  function getDataset(revision: unknown): Dataset {
    const dataset = datasets.get(revision);
    if (!dataset) throw new Error(`The project has no document ${DATASET_PREFIX}${String(revision)}.`);
    return dataset;
  }
  const runs = [...selectDocuments<StoredRun>(documents, RUN_PREFIX).values()]
    .map(({ datasetRevision, ...run }) => {
      const dataset = getDataset(datasetRevision);
      return { ...run, dataset, records: getRunRecords(dataset, run) };
    })
    .sort((a, b) => a.number - b.number);

  const state = { ...INITIAL_PROJECT_STATE, ...Object.fromEntries(selectDocuments(documents, STATE_PREFIX)) };
  // The state is also written on its own, so it can select a run that was never stored.
  const isStored = (runId: string) => documents.has(RUN_PREFIX + runId);
  if (!state.selectedRunIds.every(isStored)) {
    const storedIds = state.selectedRunIds.filter(isStored);
    state.selectedRunIds = storedIds.length > 0 ? storedIds : runs.slice(-1).map((run) => run.id);
  }
  return { ...state, id, dataset: getDataset(documents.get(CURRENT_REVISION)), runs };
}
