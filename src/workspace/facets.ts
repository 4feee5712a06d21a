// The sets of records that the Data screen counts and filters by.
import { escapeRegExp } from 'es-toolkit';
import { type ColumnAnnotations, type Exclusions, getLabel } from '../dataset/annotations.ts';
import type { Dataset } from '../dataset/dataset.ts';
import { compareNaturally } from '../dataset/labels.ts';
import { alignRecords, type DataRecord } from '../dataset/record.ts';
import { findIndices, range } from '../math/arrays.ts';
import type { Run } from '../pipeline/run.ts';
import type { Project } from '../storage/project.ts';
import { createInflectionMatcher } from '../text/inflection-search.ts';
import { BASIC_TOKENISER } from '../text/tokeniser.ts';
import { findSourceRuns, getSelectedRuns } from './history.ts';

export interface Facet {
  /** Its value in a URL. */
  readonly id: string;
  readonly name: string;
  /** Indices into the dataset's records, in display order. */
  readonly members: readonly number[];
}

type LabelEdits = ColumnAnnotations['labels'];

const omitEmpty = (facets: Facet[]) => facets.filter(({ members }) => members.length > 0);

/** Whether a count of its records is also a count of its images. */
export function hasOneImagePerRecord({ records, images }: Dataset): boolean {
  return records.length === images.length && records.every((record) => record.images.length === 1);
}

/** The run that the project's own data is described by: a selected one, or the source of the applied ones. */
export function findDescribingRun(project: Project): Run | undefined {
  const runs = [getSelectedRuns(project), findSourceRuns(project)]
    .map((candidates) => candidates.filter(({ dataset }) => dataset.id === project.dataset.id))
    .find(({ length }) => length > 0);
  // Of two runs with a split, the one that the top bar's recipe names.
  return (
    runs?.find((run) => run.model.recipe.id === project.recipeId && hasOwnSplit(run)) ??
    runs?.find(({ result }) => result.job === 'categories') ??
    runs?.find(hasOwnSplit) ??
    runs?.at(-1)
  );
}

/** Categories make a split, and so does a course attribute recipe, which ranks only what it did not train on. */
export function hasOwnSplit({ result, records }: Run): boolean {
  return result.job === 'categories' || (result.job === 'attributes' && result.ranked.length < records.length);
}

export function listClassFacets(records: readonly DataRecord[], labels: LabelEdits): Facet[] {
  const groups = Map.groupBy(range(records.length), (index) => getLabel(records[index], labels) ?? '');
  const names = [...groups.keys()].filter(Boolean).sort(compareNaturally);
  if (names.length === 0) return [];
  return omitEmpty([...names, ''].map((id) => ({ id, name: id || 'No label', members: groups.get(id) ?? [] })));
}

/** The split that `run` used, or without one, the split that came with the files. */
export function listSplitFacets(records: readonly DataRecord[], run?: Run): Facet[] {
  const ranked = run?.result.job === 'attributes' ? new Set(run.result.ranked) : undefined;
  const runSplits = ranked ? run?.records.map((_, row) => (ranked.has(row) ? 'test' : 'train')) : run?.splits;
  const splits = run
    ? Array.from(alignRecords(records, run.records), (row) => runSplits?.[row])
    : records.map(({ split }) => split);
  const groups = Map.groupBy(range(records.length), (index) => splits[index]);
  if (!groups.has('train') && !groups.has('test')) return [];
  return omitEmpty([
    { id: 'train', name: 'Training', members: groups.get('train') ?? [] },
    { id: 'validation', name: 'Validation', members: groups.get('validation') ?? [] },
    { id: 'test', name: ranked ? 'Ranked' : 'Test', members: groups.get('test') ?? [] },
    { id: 'neither', name: 'Neither', members: groups.get(undefined) ?? [] },
  ]);
}

/** Records that may need attention. Duplicates are ordered by group. */
export function listWarningFacets({ records, table }: Dataset, run?: Run, exclusions?: Exclusions): Facet[] {
  const recordIndices = run?.duplicates.length ? alignRecords(run.records, records) : [];
  const duplicates = (run?.duplicates ?? []).flatMap((rows) => {
    const included = rows.filter((row) => !exclusions?.has(run!.records[row].id));
    return included.length > 1 ? included.map((row) => recordIndices[row]) : [];
  });
  const pathsWithoutRow = new Set(table?.imagesWithoutRow);
  const withoutRow = findIndices(records, ({ images }) => pathsWithoutRow.has(images[0]));
  const withoutText = findIndices(records, ({ text }) => !text);
  return omitEmpty([
    { id: 'no-image', name: 'Without an image', members: findIndices(records, ({ images }) => images.length === 0) },
    { id: 'no-text', name: 'Without text', members: withoutText.length < records.length ? withoutText : [] },
    { id: 'no-row', name: 'Without a row in the table', members: withoutRow },
    { id: 'duplicates', name: 'Duplicates', members: duplicates.filter((index) => index >= 0) },
  ]);
}

/** `facets` without the excluded records, which `listExclusionFacets` lists instead. */
export function removeExcludedMembers(
  facets: Facet[],
  records: readonly DataRecord[],
  exclusions: Exclusions,
): Facet[] {
  if (exclusions.size === 0) return facets;
  const isIncluded = (index: number) => !exclusions.has(records[index].id);
  return omitEmpty(facets.map((facet) => ({ ...facet, members: facet.members.filter(isIncluded) })));
}

/** Empty if no record is excluded. */
export function listExclusionFacets(records: readonly DataRecord[], exclusions: Exclusions): Facet[] {
  return omitEmpty([
    { id: 'excluded', name: 'Excluded', members: findIndices(records, ({ id }) => exclusions.has(id)) },
  ]);
}

/** The records that are in every one of `facets`, and whose id, paths, label or text contain each word of `query`, or an inflection. */
export function filterRecords(
  records: readonly DataRecord[],
  labels: LabelEdits,
  facets: readonly Facet[],
  query: string,
  tokeniser = BASIC_TOKENISER,
): readonly number[] {
  const otherFacets = facets.slice(1).map(({ members }) => new Set(members));
  // A pattern ignores case without a lower-case copy of every text.
  const patterns = query
    .normalize('NFC')
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => ({
      pattern: new RegExp(escapeRegExp(word), 'i'),
      matchInflection: createInflectionMatcher(word, tokeniser),
    }));
  const isMatch = (record: DataRecord, { pattern, matchInflection }: (typeof patterns)[number]) =>
    [record.text, record.id, getLabel(record, labels), ...record.images].some((text) => text && pattern.test(text)) ||
    matchInflection?.(record.text);
  return (facets.at(0)?.members ?? range(records.length)).filter(
    (index) =>
      otherFacets.every((members) => members.has(index)) &&
      patterns.every((pattern) => isMatch(records[index], pattern)),
  );
}
