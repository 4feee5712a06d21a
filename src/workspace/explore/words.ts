// The visual and written words that discriminate a run's classes or terms, computed on a stratified sample.
import type { Dataset } from '../../dataset/dataset.ts';
import { compareNaturally } from '../../dataset/labels.ts';
import type { DataRecord } from '../../dataset/record.ts';
import { findIndices, range, takeElements } from '../../math/arrays.ts';
import { createRandom } from '../../math/random.ts';
import { isJobRun, isLocalExtractor, type Run, type TaskOptions } from '../../pipeline/run.ts';
import { loadRecordTokeniser } from '../../text/dataset-tokeniser.ts';
import { getEngineOptions } from '../engine-calls.ts';
import { findWeakPositives } from '../metrics/rankings.ts';
import type { WorkspaceCore } from '../store.ts';

const MAX_GROUPS = 200;
const MIN_SAMPLED_IMAGES = 300;
const SAMPLED_IMAGES_PER_GROUP = 6;
const SAMPLED_TEXTS = 4000;

export type Vocabulary = ReturnType<typeof listVocabularies>[number];

export function listVocabularies(run: Run) {
  return run.model.extractors.filter(isLocalExtractor).map((extractor, index) => ({
    key: `${run.id} ${index}`,
    extractor,
    recipe: run.model.recipe,
  }));
}

/** Rows by name: each term's weak positives, or each class's training records. */
function groupRows(run: Run): Map<string, number[]> {
  const { records, model, applied } = run;
  if (isJobRun(run, 'attributes'))
    return new Map(model.outputs.map((name, output) => [name, findWeakPositives(run, output)]));
  const labelled = findIndices(
    records,
    ({ label, split }) => label !== undefined && (applied || (split !== 'test' && split !== 'validation')),
  );
  const classes = [...Map.groupBy(labelled, (row) => records[row].label ?? '')];
  const largest = classes.sort((a, b) => b[1].length - a[1].length).slice(0, MAX_GROUPS);
  return new Map(largest.sort((a, b) => compareNaturally(a[0], b[0])));
}

export interface GroupSample {
  /** In random order. */
  readonly records: readonly DataRecord[];
  readonly names: readonly string[];
  /** For each of `names`, indices into `records`. */
  readonly groups: readonly number[][];
}

/** Draws equally from each group. Terms do not cover all records, so those are drawn from too, for comparison. */
export function sampleGroups(run: Run, kind: 'images' | 'texts'): GroupSample {
  const rowsByName = groupRows(run);
  const groups = [...rowsByName.values()];
  const size =
    kind === 'texts' ? SAMPLED_TEXTS : Math.max(MIN_SAMPLED_IMAGES, SAMPLED_IMAGES_PER_GROUP * groups.length);
  const strata =
    run.result.job === 'attributes' || groups.length === 0 ? [...groups, range(run.records.length)] : groups;
  const random = createRandom(1);
  const drawn = strata.flatMap((rows) => random.shuffle(rows, Math.ceil(size / strata.length)));
  const sampledRows = random.shuffle([...new Set(drawn)]);
  const indexByRow = new Map(sampledRows.map((row, index) => [row, index]));
  return {
    records: takeElements(run.records, sampledRows),
    names: [...rowsByName.keys()],
    groups: groups.map((rows) => rows.flatMap((row) => indexByRow.get(row) ?? [])),
  };
}

/** A patch's `imageIndex` refers to `sampleGroups(run, 'images').records`. */
export function collectVisualWords(core: WorkspaceCore, run: Run, vocabulary: Vocabulary, options?: TaskOptions) {
  const { records, groups } = sampleGroups(run, 'images');
  const { extractor, recipe } = vocabulary;
  const paths = records.map(({ images }) => images[0]);
  return core.platform.engine.collectVisualWords(
    { paths, extractor, maxSide: recipe.maxSide, seed: recipe.seed, groups },
    getEngineOptions(run.dataset, options),
  );
}

export function rankTextWords(core: WorkspaceCore, run: Run) {
  const { records, groups } = sampleGroups(run, 'texts');
  return core.platform.backgroundEngine.rankTextWords({ texts: records.map(({ text }) => text), groups });
}

/** The tokeniser for the languages of the dataset's text. */
export function loadDatasetTokeniser({ platform }: WorkspaceCore, { records }: Dataset) {
  return loadRecordTokeniser(records, (sample) => platform.files.detectLanguages({ sample }));
}
