// Searches a dataset by words, classes and attributes.
import { compareNaturally } from '../../dataset/labels.ts';
import { type Annotations, getColumnAnnotations } from '../../dataset/annotations.ts';
import { alignRecords, findRecordIndex } from '../../dataset/record.ts';
import { findIndices } from '../../math/arrays.ts';
import type { Condition, LearnedNames } from '../../pipeline/explore/query.ts';
import { searchRecords } from '../../pipeline/explore/search.ts';
import { createColumnViews } from '../../pipeline/fill/cells.ts';
import { getOutputKeys, type JobKind } from '../../pipeline/run.ts';
import type { Tokeniser } from '../../text/tokeniser.ts';
import type { Prediction } from './explanations.ts';
import { getAlignedScores, type Scope } from './scope.ts';

export { describeQuery, formatQuery, parseQuery, toggleCondition } from '../../pipeline/explore/query.ts';
export { createPhraseMatcher } from '../../pipeline/explore/search.ts';

/** A name that is both a class and an attribute means the class. */
export function listLearnedNames({ dataset, categories, attributes, getLabel }: Scope): LearnedNames {
  const labels = dataset.records.flatMap((_, recordIndex) => getLabel(recordIndex) ?? []);
  const classes = [...new Set([...labels, ...(categories?.model.outputs ?? [])])].sort(compareNaturally);
  return { classes, attributes: attributes?.model.outputs.filter((name) => !classes.includes(name)) ?? [] };
}

/** Looks up a record's given and filled values. A given label is searched as its class instead. */
function createValueLookup({ dataset, fill }: Scope, annotations: Annotations) {
  const { records, columns, labelColumn } = dataset;
  const views = fill ? createColumnViews(fill, annotations) : [];
  const fillIndices = fill ? alignRecords(records, fill.dataset.records) : [];
  const columnIndices = findIndices(columns, ({ name, role }) => role === 'target' && name !== labelColumn);
  return (recordIndex: number) => [
    ...columnIndices.map((columnIndex) => records[recordIndex].cells[columnIndex]),
    ...(fillIndices[recordIndex] >= 0 ? views.map((view) => view.getCell(fillIndices[recordIndex]).value) : []),
  ];
}

/** Lists the matching records that have an image. An annotation takes precedence over a score. */
export function searchScope(
  scope: Scope,
  annotations: Annotations,
  conditions: readonly Condition[],
  meaningScores?: ReadonlyMap<string, Float32Array>,
  tokeniser?: Tokeniser,
) {
  const { dataset, attributes, getLabel, getPrediction } = scope;
  const { records } = dataset;
  function getScores(name: string): Float32Array {
    const output = attributes?.model.outputs.indexOf(name) ?? -1;
    if (!attributes || output < 0) return new Float32Array(records.length);
    const scores = getAlignedScores(dataset, attributes, output);
    const { column, value } = getOutputKeys(attributes.model)[output];
    const { audits, relevance } = getColumnAnnotations(annotations, column);
    for (const [id, isRelevant] of [...(audits.get(value) ?? []), ...(relevance.get(value) ?? [])])
      scores[findRecordIndex(records, id)] = isRelevant ? Infinity : -Infinity;
    return scores;
  }
  const getClass = (recordIndex: number) => getLabel(recordIndex) ?? getPrediction(recordIndex);
  const getValues = conditions.some(({ kind }) => kind === 'text' || kind === 'meaning')
    ? createValueLookup(scope, annotations)
    : undefined;
  const getMeaningScores = (phrase: string) => meaningScores?.get(phrase);
  const { order, probabilities } = searchRecords(
    { records, getScores, getMeaningScores, getClass, getValues, tokeniser },
    conditions,
  );
  return { order: order.filter((recordIndex) => records[recordIndex].images.length > 0), probabilities };
}

/** Of one record's `predictions`, best first, the one that a search for `conditions` found it by. */
export function findSearchedPrediction(predictions: readonly Prediction[], conditions: readonly Condition[]) {
  const findMatch = (kind: Condition['kind'], job: JobKind) =>
    predictions.find(
      ({ run, name }) =>
        run.result.job === job &&
        conditions.some((condition) => condition.kind === kind && condition.name === name && !condition.negated),
    );
  // Attributes decide the rank, and a class only filters.
  return findMatch('attribute', 'attributes') ?? findMatch('class', 'categories');
}
