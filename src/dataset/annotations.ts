// What a person has said about records. An annotation belongs to a record and a column.
import type { DataRecord } from './record.ts';

/** By value, then by record id: whether the record has that value. */
export type Relevance = ReadonlyMap<string, ReadonlyMap<string, boolean>>;

export interface ColumnAnnotations {
  /** By record id: the value that replaces a single-label cell. An empty string clears the cell. */
  readonly labels: ReadonlyMap<string, string>;
  /** On records that the person or a review queue chose. Retraining learns from them. */
  readonly relevance: Relevance;
  /** On records that were sampled at random. Never trained on, so that estimates can rest on them. */
  readonly audits: Relevance;
}

/** By column name. */
export type Annotations = ReadonlyMap<string, ColumnAnnotations>;

/** The column of the terms that are mined from the text. No table column has an empty name. */
export const TERMS_COLUMN = '';

/** Its `labels` are the exclusions, which are thus undone, saved and passed to runs like any other annotation. */
export const EXCLUSIONS_COLUMN = '\0exclusions';

export const NO_ANNOTATIONS: Annotations = new Map();
const NO_COLUMN_ANNOTATIONS: ColumnAnnotations = { labels: new Map(), relevance: new Map(), audits: new Map() };

export function getColumnAnnotations(annotations: Annotations, column: string): ColumnAnnotations {
  return annotations.get(column) ?? NO_COLUMN_ANNOTATIONS;
}

/** The record's label after the corrections in `labels`. */
export function getLabel({ id, label }: DataRecord, labels: ColumnAnnotations['labels']): string | undefined {
  return (labels.get(id) ?? label) || undefined;
}

/** Whether a person said that the record has `value`, in a review or in an audit. */
export function getRelevance(
  { relevance, audits }: ColumnAnnotations,
  value: string,
  recordId: string,
): boolean | undefined {
  return relevance.get(value)?.get(recordId) ?? audits.get(value)?.get(recordId);
}

/** By record id: why the record stays out of training, metrics and exports. */
export type Exclusions = ReadonlyMap<string, string>;

export function getExclusions(annotations: Annotations): Exclusions {
  return getColumnAnnotations(annotations, EXCLUSIONS_COLUMN).labels;
}
