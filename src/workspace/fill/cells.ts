// Reading and checking the cells of a fill run.
import {
  type Annotations,
  type ColumnAnnotations,
  getColumnAnnotations,
  getExclusions,
} from '../../dataset/annotations.ts';
import { normaliseLabel } from '../../dataset/labels.ts';
import { hashString } from '../../dataset/split.ts';
import { findIndices } from '../../math/arrays.ts';
import { type ColumnView, createColumnView } from '../../pipeline/fill/cells.ts';
import { splitCell, VALUE_SEPARATOR } from '../../pipeline/fill/columns.ts';
import { type FillColumnResult, getPrecision } from '../../pipeline/fill/result.ts';
import type { JobRun } from '../../pipeline/run.ts';
import { getAnnotations, updateColumns } from '../annotating.ts';
import type { WorkspaceCore } from '../store.ts';

export type FillRun = JobRun<'fill'>;
export { type ColumnView, getPrecision };
export { isNovelCell, listCandidates } from '../../pipeline/fill/cells.ts';

export const SPOT_CHECK_SIZE = 30;

const latestViews = new WeakMap<FillColumnResult, { inputs: readonly unknown[]; view: ColumnView }>();

/** A column's view is the same object for as long as its cells are, so that a change to one redraws no other. */
export function getColumnViews(run: FillRun, annotations: Annotations, precision = getPrecision(run)): ColumnView[] {
  return run.result.columns.map((result) => {
    const inputs = [annotations.get(result.column), getExclusions(annotations), precision];
    const latest = latestViews.get(result);
    if (latest?.inputs.every((input, index) => input === inputs[index])) return latest.view;
    const view = createColumnView(run, result, annotations, precision);
    latestViews.set(result, { inputs, view });
    return view;
  });
}

/** The column's values, then any that were typed since it was trained. */
function listColumnValues({ column, values, isMultiLabel }: FillColumnResult, annotations: Annotations) {
  const typed = [...getColumnAnnotations(annotations, column).labels.values()];
  return [...new Set([...values, ...typed.flatMap((cell) => splitCell(cell, isMultiLabel))])];
}

/** Returns a function that writes typed text as the column already spells it. */
function createSpellingNormaliser(result: FillColumnResult, annotations: Annotations): (text: string) => string {
  const spellings = new Map(
    listColumnValues(result, annotations)
      .toReversed()
      .map((value) => [normaliseLabel(value), value]),
  );
  return (text) => {
    const values = splitCell(text, result.isMultiLabel).map((value) => {
      if (!spellings.has(normaliseLabel(value))) spellings.set(normaliseLabel(value), value);
      return spellings.get(normaliseLabel(value));
    });
    return [...new Set(values)].join(VALUE_SEPARATOR);
  };
}

export interface CellEdit {
  readonly column: string;
  /** An index into the records of the run's dataset. */
  readonly recordIndex: number;
  /** An empty string clears the cell. `undefined` takes the check back. */
  readonly value: string | undefined;
}

function removeAudits(audits: ColumnAnnotations['audits'], recordIds: ReadonlySet<string>) {
  return new Map(
    Array.from(audits, ([value, byId]) => [value, new Map([...byId].filter(([id]) => !recordIds.has(id)))]),
  );
}

/** One undo step. Checked cells train, and no later run changes them. */
export function checkCells(core: WorkspaceCore, run: FillRun, edits: readonly CellEdit[]): void {
  const annotations = getAnnotations(core.getProject(), run.dataset);
  const getRecordId = ({ recordIndex }: CellEdit) => run.dataset.records[recordIndex].id;
  const changes = run.result.columns.flatMap((result) => {
    const own = edits.filter(({ column }) => column === result.column);
    if (own.length === 0) return [];
    const normaliseSpelling = createSpellingNormaliser(result, annotations);
    const current = getColumnAnnotations(annotations, result.column);
    const labels = new Map(current.labels);
    for (const edit of own) {
      if (edit.value === undefined) labels.delete(getRecordId(edit));
      else labels.set(getRecordId(edit), normaliseSpelling(edit.value));
    }
    const restoredIds = new Set(own.filter(({ value }) => value === undefined).map(getRecordId));
    return [[result.column, { labels, audits: removeAudits(current.audits, restoredIds) }] as const];
  });
  if (changes.length > 0) updateColumns(core, run.dataset, new Map(changes));
}

/** A simple random sample of a column's filled or suggested cells. Those that were answered stay in it. */
export function drawSpotCheck({ dataset, model }: FillRun, view: ColumnView, annotations: Annotations): number[] {
  const { audits } = getColumnAnnotations(annotations, view.result.column);
  const answeredIds = new Set([...audits.values()].flatMap((byId) => [...byId.keys()]));
  const answered = findIndices(dataset.records, ({ id }, index) => answeredIds.has(id) && !view.isExcluded(index));
  const drawn = findIndices(
    dataset.records,
    ({ id }, index) => (view.getCell(index).state === 'filled' || view.getSuggestion(index)) && !answeredIds.has(id),
  )
    .map((index) => ({ index, hash: hashString(dataset.records[index].id, model.recipe.seed) }))
    .sort((a, b) => a.hash - b.hash)
    .slice(0, Math.max(0, SPOT_CHECK_SIZE - answered.length));
  return [...drawn.map(({ index }) => index), ...answered];
}

/** Records whether the filled value of each cell was right. The answers never train, so their estimate stays independent. */
export function answerSpotCheck(core: WorkspaceCore, run: FillRun, edits: readonly CellEdit[]): void {
  const annotations = getAnnotations(core.getProject(), run.dataset);
  const view = getColumnViews(run, annotations).find(({ result }) => result.column === edits.at(0)?.column);
  if (!view) return;
  const { column } = view.result;
  const normaliseSpelling = createSpellingNormaliser(view.result, annotations);
  const recordIds = edits.map(({ recordIndex }) => run.dataset.records[recordIndex].id);
  const audits = removeAudits(getColumnAnnotations(annotations, column).audits, new Set(recordIds));
  edits.forEach(({ recordIndex, value }, index) => {
    const filledValue = view.getCandidates(recordIndex).at(0)?.value;
    if (value === undefined || filledValue === undefined) return;
    const addAudit = (auditedValue: string, isCorrect: boolean) =>
      audits.set(
        auditedValue,
        (audits.get(auditedValue) ?? new Map<string, boolean>()).set(recordIds[index], isCorrect),
      );
    addAudit(filledValue, false);
    if (normaliseSpelling(value)) addAudit(normaliseSpelling(value), true);
  });
  updateColumns(core, run.dataset, new Map([[column, { audits }]]));
}
