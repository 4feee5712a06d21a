// Changes to a project's annotations, with undo and redo.
import { xor } from 'es-toolkit';
import {
  type Annotations,
  type ColumnAnnotations,
  EXCLUSIONS_COLUMN,
  getColumnAnnotations,
  getExclusions,
  getLabel,
  NO_ANNOTATIONS,
  type Relevance,
  TERMS_COLUMN,
} from '../dataset/annotations.ts';
import type { Dataset } from '../dataset/dataset.ts';
import { findCanonicalSpellings, normaliseLabel } from '../dataset/labels.ts';
import { alignRecords, type DataRecord } from '../dataset/record.ts';
import { sum } from '../math/arrays.ts';
import { createCellReader } from '../pipeline/fill/columns.ts';
import type { Recipe } from '../pipeline/recipe.ts';
import { getOutputKeys, type OutputKey, type Run } from '../pipeline/run.ts';
import type { Project } from '../storage/project.ts';
import type { WorkspaceCore } from './store.ts';

const MAX_UNDO_STEPS = 200;
/** In the manifest, an empty reason means that the record is included. */
const DEFAULT_EXCLUSION_REASON = 'No reason given';

export function getAnnotations(project: Pick<Project, 'annotations'>, { id }: Pick<Dataset, 'id'>): Annotations {
  return project.annotations.get(id) ?? NO_ANNOTATIONS;
}

/** The corrections to the label column of `dataset`, by record id. */
export function getLabelEdits(project: Pick<Project, 'annotations'>, dataset: Dataset): ColumnAnnotations['labels'] {
  return getColumnAnnotations(getAnnotations(project, dataset), dataset.labelColumn).labels;
}

/** The `classes` that start with `query`, and the one that is the same label in any spelling. */
export function matchClasses(classes: readonly string[], query: string) {
  const key = normaliseLabel(query);
  const matching = classes.filter((name) => normaliseLabel(name).startsWith(key));
  return { matching, existing: matching.find((name) => normaliseLabel(name) === key) };
}

/** The values that `column` has in the data or in annotations, in natural order. */
export function listLabelChoices(dataset: Dataset, annotations: Annotations, column = dataset.labelColumn): string[] {
  const readCell = createCellReader(dataset, column);
  const { labels } = getColumnAnnotations(annotations, column);
  const cells = dataset.records.map((record) => labels.get(record.id) ?? readCell(record)).filter(Boolean);
  return [...new Set(findCanonicalSpellings(cells).values())].sort(new Intl.Collator('en', { numeric: true }).compare);
}

/** Applies `changes`, which are by column, as one undo step. */
export function updateColumns(
  core: WorkspaceCore,
  dataset: Dataset,
  changes: ReadonlyMap<string, Partial<ColumnAnnotations>>,
): void {
  const project = core.getProject();
  const updated = new Map(getAnnotations(project, dataset));
  for (const [column, change] of changes) updated.set(column, { ...getColumnAnnotations(updated, column), ...change });
  core.updateProject({
    annotations: new Map(project.annotations).set(dataset.id, updated),
    undoStack: [...project.undoStack.slice(1 - MAX_UNDO_STEPS), project.annotations],
    redoStack: [],
  });
}

function updateColumn(
  core: WorkspaceCore,
  dataset: Dataset,
  column: string,
  getChange: (current: ColumnAnnotations) => Partial<ColumnAnnotations>,
): void {
  const current = getColumnAnnotations(getAnnotations(core.getProject(), dataset), column);
  updateColumns(core, dataset, new Map([[column, getChange(current)]]));
}

export interface RelevanceChange extends OutputKey {
  readonly recordIds: readonly string[];
  /** `undefined` removes the annotations. */
  readonly isRelevant: boolean | undefined;
  /** The records were sampled at random, so their annotations are never trained on. */
  readonly isAudit?: boolean;
}

/** An audited record stays in the audit, and one that joins it leaves `relevance`, so that the two never disagree. */
export function setRelevance(core: WorkspaceCore, dataset: Dataset, change: RelevanceChange): void {
  const { column, value, recordIds, isRelevant, isAudit } = change;
  updateColumn(core, dataset, column, (current) => {
    const relevance = new Map(current.relevance.get(value));
    const audits = new Map(current.audits.get(value));
    for (const recordId of recordIds) {
      const destination = isAudit || audits.has(recordId) ? audits : relevance;
      relevance.delete(recordId);
      if (isRelevant === undefined) destination.delete(recordId);
      else destination.set(recordId, isRelevant);
    }
    return {
      relevance: new Map(current.relevance).set(value, relevance),
      audits: new Map(current.audits).set(value, audits),
    };
  });
}

/** An empty label clears the cell. `undefined` restores the value that the data gave. */
export function setLabels(
  core: WorkspaceCore,
  dataset: Dataset,
  edits: readonly (readonly [recordId: string, label?: string])[],
  column = dataset.labelColumn,
): void {
  updateColumn(core, dataset, column, (current) => {
    const labels = new Map(current.labels);
    for (const [recordId, label] of edits) {
      if (label === undefined) labels.delete(recordId);
      else labels.set(recordId, label);
    }
    return { labels };
  });
}

/** One undo step. An entry with a reason excludes its record, and one without restores it. */
export function setExclusions(
  core: WorkspaceCore,
  dataset: Dataset,
  edits: readonly (readonly [recordId: string, reason?: string])[],
): void {
  const trimmed = edits.map(
    ([recordId, reason]) => [recordId, reason?.trim() === '' ? DEFAULT_EXCLUSION_REASON : reason?.trim()] as const,
  );
  setLabels(core, dataset, trimmed, EXCLUSIONS_COLUMN);
}

/** The number of records that were excluded or restored since `run` started. */
export function countExclusionChanges(
  project: Pick<Project, 'annotations'>,
  run: Pick<Run, 'dataset' | 'annotations'>,
): number {
  const [current, trained] = [getAnnotations(project, run.dataset), run.annotations].map(getExclusions);
  return current === trained ? 0 : xor([...current.keys()], [...trained.keys()]).length;
}

export function undoAnnotation({ getProject, updateProject }: WorkspaceCore): void {
  const { annotations, undoStack, redoStack } = getProject();
  const previous = undoStack.at(-1);
  if (previous)
    updateProject({ annotations: previous, undoStack: undoStack.slice(0, -1), redoStack: [...redoStack, annotations] });
}

export function redoAnnotation({ getProject, updateProject }: WorkspaceCore): void {
  const { annotations, undoStack, redoStack } = getProject();
  const next = redoStack.at(-1);
  if (next)
    updateProject({ annotations: next, undoStack: [...undoStack, annotations], redoStack: redoStack.slice(0, -1) });
}

/** What a run is given: every label correction and exclusion, no audit, and if `recipe` is passed, the relevance of its targets. */
export function selectTrainingAnnotations(annotations: Annotations, recipe?: Recipe): Annotations {
  const targetColumns = recipe?.job === 'attributes' ? [TERMS_COLUMN, ...recipe.labels.columns] : [];
  return new Map(
    [...annotations].flatMap(([column, { labels, relevance }]) => {
      const trained = new Map([...relevance].filter(([, { size }]) => size > 0 && targetColumns.includes(column)));
      return labels.size + trained.size > 0 ? [[column, { labels, relevance: trained, audits: new Map() }]] : [];
    }),
  );
}

export { getExclusions } from '../dataset/annotations.ts';
export { countTrainedAnnotations } from '../pipeline/run.ts';

/** The number of annotations that differ from those that `run` was trained on. */
export function countUntrainedChanges(project: Pick<Project, 'annotations'>, run: Run): number {
  return countExclusionChanges(project, run) + countLabelChanges(project, run);
}

function countLabelChanges(project: Pick<Project, 'annotations'>, run: Run): number {
  const { dataset, records, recordIndices, model } = run;
  if (run.result.job !== 'attributes') {
    const labels = getLabelEdits(project, dataset);
    return records.filter(({ label }, row) => label !== getLabel(dataset.records[recordIndices[row]], labels)).length;
  }
  return sum(
    getOutputKeys(model).map(({ column, value }) => {
      const [current, trained] = [getAnnotations(project, dataset), run.annotations].map(
        (annotations) => annotations.get(column)?.relevance.get(value) ?? new Map<string, boolean>(),
      );
      const recordIds = new Set([...current.keys(), ...trained.keys()]);
      return [...recordIds].filter((id) => current.get(id) !== trained.get(id)).length;
    }),
  );
}

/** The annotations of the records `from`, each under the id of its match in `to`. */
export function transferAnnotations(
  annotations: Annotations,
  from: readonly DataRecord[],
  to: readonly DataRecord[],
  { keepsOriginals = false } = {},
): Annotations {
  const matches = alignRecords(from, to);
  const newIds = new Map(from.map(({ id }, index) => [id, to[matches[index]]?.id]));
  const transferById = <Value>(byId: ReadonlyMap<string, Value>) => {
    const transferred = new Map(keepsOriginals ? byId : []);
    for (const [id, value] of byId) {
      const newId = newIds.get(id);
      if (newId !== undefined) transferred.set(newId, value);
    }
    return transferred;
  };
  const transferByValue = (relevance: Relevance) =>
    new Map([...relevance].map(([value, byId]) => [value, transferById(byId)]));
  return new Map(
    [...annotations].map(([column, { labels, relevance, audits }]) => [
      column,
      { labels: transferById(labels), relevance: transferByValue(relevance), audits: transferByValue(audits) },
    ]),
  );
}
