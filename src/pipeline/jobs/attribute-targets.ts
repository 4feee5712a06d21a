// The training labels of an attribute recipe: one target for the mined terms, and one for each table column.
import { type Annotations, getColumnAnnotations, type Relevance, TERMS_COLUMN } from '../../dataset/annotations.ts';
import { normaliseLabel } from '../../dataset/labels.ts';
import { type DataRecord, getCellValues } from '../../dataset/record.ts';
import { ANNOTATED } from '../../learn/learner.ts';
import { findIndices, takeElements } from '../../math/arrays.ts';
import { getColumn, getRow, getRows, type Matrix, takeRows } from '../../math/matrix.ts';
import type { LabelSettings } from '../../text/label-settings.ts';
import { normaliseTerm, type Tokeniser } from '../../text/tokeniser.ts';
import { countPositives, getColourFamily, mineWeakLabels } from '../../text/weak-labels.ts';
import { splitWords } from '../../text/words.ts';
import type { PipelineContext } from '../context.ts';
import type { Target } from '../run.ts';
import { listTargetValues } from '../target-values.ts';

export interface LabelledTarget extends Target {
  /** records x values, from the text alone. */
  readonly weakLabels: Matrix;
  /** records x values, as `Examples.targets`. */
  readonly labels: Matrix;
  /** The records about which something is known. The others are left out of training. */
  readonly trainingRows: readonly number[];
}

export interface TargetRequest {
  /** The dataset's records to label. */
  readonly recordIndices: readonly number[];
  readonly settings: LabelSettings;
  readonly tokeniser: Tokeniser;
  readonly annotations: Annotations;
}

/** Returns, for each value of `target`, the reason why it cannot be learnt, if any. */
type ValueCheck = (target: LabelledTarget, trainingLabels: Matrix) => (string | undefined)[];

export const hasLabel = (row: Float32Array): boolean => row.some((label) => label !== 0);

/** The first spelling of each term, as it was typed. Blank terms are dropped. */
export function deduplicateTerms(terms: readonly string[], { mining }: LabelSettings, tokeniser: Tokeniser): string[] {
  const typedTerms = terms.map((term) => term.trim()).filter(Boolean);
  const getKey = (term: string) =>
    (mining === 'aware' ? normaliseTerm(term, tokeniser) : splitWords(term).join(' ')) || term;
  return Array.from(Map.groupBy(typedTerms, getKey).values(), ([first]) => first);
}

/** A copy, which the caller may change. */
async function getWeakLabels(
  { cache, dataset }: PipelineContext,
  { recordIndices, settings, tokeniser }: TargetRequest,
  values: readonly string[],
): Promise<Matrix> {
  const key = cache.computeKey(
    'weak labels',
    dataset.revision,
    values,
    settings.mining,
    settings.synonyms,
    tokeniser.settings,
  );
  const texts = dataset.records.map(({ text }) => text);
  return takeRows(
    await cache.getOrCompute(key, () => mineWeakLabels(texts, values, settings, tokeniser), false),
    recordIndices,
  );
}

/** Overwrites `labels`. A value that is annotated as relevant rules out the values of other `families`. */
function applyRelevance(
  labels: Matrix,
  records: readonly DataRecord[],
  values: readonly string[],
  relevance: Relevance,
  families: readonly (string | undefined)[],
): void {
  const relevanceByValue = values.map((value) => relevance.get(value));
  if (!relevanceByValue.some(Boolean)) return;
  records.forEach(({ id }, rowIndex) => {
    const annotations = relevanceByValue.map((annotationsById) => annotationsById?.get(id));
    const relevantFamilies = families.filter((family, output) => family && annotations[output]);
    annotations.forEach((isRelevant, output) => {
      const isRuledOut =
        families[output] && relevantFamilies.length > 0 && !relevantFamilies.includes(families[output]);
      if (isRelevant !== undefined) getRow(labels, rowIndex)[output] = isRelevant ? ANNOTATED : -ANNOTATED;
      else if (isRuledOut) getRow(labels, rowIndex)[output] = -1;
    });
  });
}

/** Drops the values that fail a check, and labels again, because a value's labels can depend on the other values. */
async function labelLearnableValues(
  values: readonly string[],
  labelValues: (values: readonly string[]) => Promise<LabelledTarget>,
  checks: readonly ValueCheck[],
) {
  const notices: string[] = [];
  let target = await labelValues(values);
  for (const check of checks) {
    const reasons = check(target, takeRows(target.labels, target.trainingRows));
    notices.push(
      ...target.values.flatMap((value, output) =>
        reasons[output] ? `“${value}” is left out: ${reasons[output]}.` : [],
      ),
    );
    if (reasons.some(Boolean)) target = await labelValues(target.values.filter((_, output) => !reasons[output]));
  }
  return { target, notices };
}

/** In aware mining, a description that does not mention a term is a weak negative for it. */
export function labelTerms(context: PipelineContext, request: TargetRequest, terms: readonly string[]) {
  const { mining, minExamples } = request.settings;
  const isAware = mining === 'aware';
  const records = takeElements(context.dataset.records, request.recordIndices);
  const { relevance } = getColumnAnnotations(request.annotations, TERMS_COLUMN);
  const hasNoText = !records.some(({ text }) => text);

  async function labelValues(values: readonly string[]): Promise<LabelledTarget> {
    const weakLabels = await getWeakLabels(context, request, values);
    const labels = { ...weakLabels, data: weakLabels.data.slice() };
    applyRelevance(
      labels,
      records,
      values,
      relevance,
      isAware ? values.map((value) => getColourFamily(value, request.tokeniser)) : [],
    );
    const trainingRows = findIndices(
      getRows(labels),
      (row, rowIndex) => hasLabel(row) || (isAware && (hasNoText || records[rowIndex].text)),
    );
    return { column: TERMS_COLUMN, kind: 'multi-label', values, weakLabels, labels, trainingRows };
  }

  // One positive annotation is enough.
  const checkPositives: ValueCheck = (_, labels) =>
    countPositives(labels).map((count, output) => {
      if (count >= minExamples || getColumn(labels, output).includes(ANNOTATED)) return undefined;
      const subject =
        count === 0
          ? 'no description says'
          : count === 1
            ? 'only 1 description says'
            : `only ${count} descriptions say`;
      return `${subject} it ${isAware ? 'of the pictured thing' : 'without another of the terms'}, and ${minExamples} are needed`;
    });
  const checkNegatives: ValueCheck = ({ values }, labels) =>
    values.map((_, output) => {
      if (getColumn(labels, output).some((label) => label < 0 || (label === 0 && isAware))) return undefined;
      return isAware ? 'every image has it' : 'exact mining needs a second term to tell it from';
    });
  return labelLearnableValues(terms, labelValues, [checkPositives, checkNegatives]);
}

/** A record's label is its annotation, else its cell, else its text's weak label. With none, it is unknown. */
export async function labelColumn(context: PipelineContext, request: TargetRequest, columnName: string) {
  const { dataset } = context;
  const columnIndex = dataset.columns.findIndex(({ name }) => name === columnName);
  if (columnIndex < 0) return { notices: [`The column “${columnName}” is left out: the table has no such column.`] };
  const column = dataset.columns[columnIndex];
  const records = takeElements(dataset.records, request.recordIndices);
  const { labels: editedCells, relevance } = getColumnAnnotations(request.annotations, columnName);

  async function labelValues(values: readonly string[]): Promise<LabelledTarget> {
    const weakLabels = await getWeakLabels(context, request, values);
    const labels = { ...weakLabels, data: weakLabels.data.slice() };
    const valueKeys = values.map(normaliseLabel);
    getRows(labels).forEach((row, rowIndex) => {
      const { id, cells } = records[rowIndex];
      const cellKeys = getCellValues(editedCells.get(id) ?? cells[columnIndex], column).map(normaliseLabel);
      const positiveLabel = editedCells.has(id) ? ANNOTATED : 1;
      if (cellKeys.length > 0) row.set(valueKeys.map((key) => (cellKeys.includes(key) ? positiveLabel : -1)));
      else if (!column.isMultiLabel && row.some((label) => label > 0)) row.set(row.map((label) => label || -1));
    });
    applyRelevance(labels, records, values, relevance, column.isMultiLabel ? [] : values);
    const kind = column.isMultiLabel ? 'multi-label' : 'single-label';
    return {
      column: columnName,
      kind,
      values,
      weakLabels,
      labels,
      trainingRows: findIndices(getRows(labels), hasLabel),
    };
  }

  const checkContrast: ValueCheck = (_, labels) =>
    countPositives(labels).map((count) => {
      if (count > 0 && count < labels.rows) return undefined;
      return `${count === 0 ? 'no row with an image' : 'every filled row'} has it in the column “${columnName}”`;
    });
  const { minExamples } = request.settings;
  const values = listTargetValues(dataset, columnName, minExamples);
  if (values.length > 0) return labelLearnableValues(values, labelValues, [checkContrast]);
  return { notices: [`The column “${columnName}” is left out: none of its values is in ${minExamples} rows or more.`] };
}
