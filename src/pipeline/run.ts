// A run is an immutable value. Every screen and every download is a function of one.
import { type Annotations, getColumnAnnotations, getLabel } from '../dataset/annotations.ts';
import type { Dataset } from '../dataset/dataset.ts';
import type { DataRecord, SkippedFile, Split } from '../dataset/record.ts';
import type { ScoreScale, Tuning } from '../learn/learner.ts';
import type { NoveltyDetector } from '../learn/novelty.ts';
import { sum } from '../math/arrays.ts';
import type { Matrix } from '../math/matrix.ts';
import type { Lexicon } from '../text/lexicon.ts';
import { loadTokeniser } from '../text/load-tokeniser.ts';
import type { TokeniserSettings } from '../text/tokeniser.ts';
import type { Classifier } from './classifiers.ts';
import type { Codebook, FeatureSettings, LocalFeatureSettings, TextSettings } from './extractors/registry.ts';
import type { FillModel } from './fill/model.ts';
import type { FillResult } from './fill/result.ts';
import type { Recipe } from './recipe.ts';

/** An extractor's settings, with the state that `fit` learned: a codebook, a lexicon, or none. */
export interface FittedExtractor<Settings = FeatureSettings, State = unknown> {
  readonly settings: Settings;
  readonly state: State;
}

export function isTextExtractor(extractor: FittedExtractor): extractor is FittedExtractor<TextSettings, Lexicon> {
  return extractor.settings.kind === 'text';
}

/** Whether it encodes local descriptors with a codebook. */
export function isLocalExtractor(
  extractor: FittedExtractor,
): extractor is FittedExtractor<LocalFeatureSettings, Codebook> {
  return 'encoding' in extractor.settings;
}

/** A column to learn. Categories are a target, and so are the terms that are mined from text. */
export interface Target {
  readonly column: string;
  readonly kind: 'single-label' | 'multi-label';
  readonly values: readonly string[];
}

export interface FittedTarget extends Target {
  /** Has one output for each of `values`. */
  readonly classifier: Classifier;
}

/** Everything needed to score new records, preprocessing included. Plain data. */
export interface Model {
  readonly recipe: Recipe;
  /** One for each of the recipe's features that the data allowed. */
  readonly extractors: readonly FittedExtractor[];
  /** Empty for `similar`, which learns no labels, and for `fill`. */
  readonly targets: readonly FittedTarget[];
  /** A unique name for each value of each target, in order: the value, or `value (column)` where two are equal. */
  readonly outputs: readonly string[];
  /** What an attributes model finds its terms with. Absent for exact mining and in version 1. */
  readonly tokeniser?: TokeniserSettings;
  /** Present if the recipe's job is `fill`. */
  readonly fill?: FillModel;
  /** Finds images that are unlike all of a categories model's training images. Course and version 1 models have none. */
  readonly noveltyDetector?: NoveltyDetector;
  /** Content hashes of the images that the classifiers were trained on. Absent where that was not recorded. */
  readonly trainingImageHashes?: readonly string[];
  /** The table that the scores were read from. There is then no extractor and no classifier, and `recipe` says nothing. */
  readonly predictionsFile?: string;
}

/** Loads the tokenisers that scoring with `model` needs in this thread. */
export async function loadModelTokenisers({ tokeniser, extractors, fill }: Model): Promise<void> {
  const lexicons = [
    ...extractors.filter(isTextExtractor).map(({ state }) => state),
    ...(fill?.columns.flatMap(({ fields }) => fields.map(({ lexicon }) => lexicon)) ?? []),
  ];
  for (const settings of [tokeniser, ...lexicons.map((lexicon) => lexicon.tokeniser)]) await loadTokeniser(settings);
}

/** Throws if one of `models` stands for a table of predictions. */
export function validateTrainedModels(models: readonly Model[]): void {
  const fileName = models.find(({ predictionsFile }) => predictionsFile !== undefined)?.predictionsFile;
  if (fileName !== undefined)
    throw new Error(`This run was opened from ${fileName}, so it has predictions but no model.`);
}

/** The column and the value that an output of a model stands for. */
export interface OutputKey {
  readonly column: string;
  readonly value: string;
}

/** Indexed like `model.outputs`. */
export function getOutputKeys({ targets }: Pick<Model, 'targets'>): OutputKey[] {
  return targets.flatMap(({ column, values }) => values.map((value) => ({ column, value })));
}

/** A pretrained model, and the backend that embedded a run's images with it. */
export interface PretrainedModelUse {
  readonly id: string;
  readonly revision: string;
  readonly backend: string;
}

/** What the engine computes, and what is stored. Every index and matrix row refers to `recordIndices`, except in a `FillResult`. */
export interface RunData<Result extends JobResult = JobResult> {
  readonly model: Model;
  /** Absent where it used none. */
  readonly pretrainedModels?: readonly PretrainedModelUse[];
  /** The model was trained by another run. */
  readonly applied: boolean;
  /** The label corrections that it used, and the relevance annotations that it trained on. */
  readonly annotations: Annotations;
  /** Ascending indices of the dataset's records that have a readable image. */
  readonly recordIndices: Int32Array;
  /** In an applied run, `train` marks the records whose images the model was trained on. */
  readonly splits: readonly (Split | undefined)[];
  /** The images that could not be read or decoded. */
  readonly skipped: readonly SkippedFile[];
  /** Groups of two or more records with near-identical images. */
  readonly duplicates: readonly (readonly number[])[];
  /** Records with the same number show one product. Absent in version 1 runs: use `getGroups`. */
  readonly groups?: Int32Array;
  /** Of the images, text, labels, given splits and trained annotations. Absent in version 1 runs. */
  readonly dataHash?: string;
  readonly notices: readonly string[];
  readonly timings: readonly StageTime[];
  readonly result: Result;
}

export interface Run<Result extends JobResult = JobResult> extends RunData<Result> {
  readonly id: string;
  /** From 1. Never changed or reused within a project. */
  readonly number: number;
  /** When it finished, in milliseconds since 1970. */
  readonly time: number;
  /** The revision that it describes: the project's data, or a directory that a model was applied to. */
  readonly dataset: Dataset;
  /** Derived by `getRunRecords`. */
  readonly records: readonly DataRecord[];
  /** Its recipe was planned from the data, not chosen. */
  readonly isAutomatic: boolean;
  /** The run whose model was applied, if it belongs to the same project. */
  readonly sourceRunId?: string;
}

/** The records as the run saw them: with its label corrections and splits, and without unreadable images. */
export function getRunRecords(
  { records, labelColumn }: Pick<Dataset, 'records' | 'labelColumn'>,
  { recordIndices, splits, skipped, annotations }: RunData,
): DataRecord[] {
  const { labels } = getColumnAnnotations(annotations, labelColumn);
  const skippedPaths = new Set(skipped.map(({ path }) => path));
  return Array.from(recordIndices, (recordIndex, rowIndex) => {
    const record = records[recordIndex];
    const [label, split] = [getLabel(record, labels), splits[rowIndex]];
    const images = record.images.filter((path) => !skippedPaths.has(path));
    const isUnchanged = label === record.label && split === record.split && images.length === record.images.length;
    return isUnchanged ? record : { ...record, label, split, images };
  });
}

/** The number of relevance annotations that `run` was trained on. */
export function countTrainedAnnotations({ annotations, model }: RunData): number {
  return sum(getOutputKeys(model).map(({ column, value }) => annotations.get(column)?.relevance.get(value)?.size ?? 0));
}

/** A version 1 run knows only its near-duplicates. */
export function getGroups({ groups, duplicates, records }: Pick<Run, 'groups' | 'duplicates' | 'records'>): Int32Array {
  if (groups) return groups;
  const duplicateGroups = Int32Array.from(records.keys());
  for (const rows of duplicates) for (const rowIndex of rows) duplicateGroups[rowIndex] = rows[0];
  return duplicateGroups;
}

export type JobResult = CategoryResult | AttributeResult | SimilarResult | FillResult;
export type JobKind = JobResult['job'];
export type JobRun<Kind extends JobKind> = Run<Extract<JobResult, { job: Kind }>>;
export type ScoredRun = Run<CategoryResult | AttributeResult>;

export function isJobRun<Kind extends JobKind>(run: Run, job: Kind): run is JobRun<Kind> {
  return run.result.job === job;
}

interface Scores {
  /** records x outputs */
  readonly scores: Matrix;
  readonly scale: ScoreScale;
  /** A tuning's `output` indexes the model's `outputs`. */
  readonly tunings: readonly Tuning[];
}

export interface CategoryResult extends Scores {
  readonly job: 'categories';
  /** If true, training records have out-of-fold scores, except in a class with one group. The others' are NaN. */
  readonly crossValidated: boolean;
  /** The labelled records that the headline metric is computed on; see `selectEvaluatedRows`. May be empty. */
  readonly evaluated: readonly number[];
  /** The labelled records of each split that a metric may count. Absent in applied and version 1 runs. */
  readonly scoredRows?: Readonly<Record<Split, readonly number[]>>;
  /** 1 where the record's image is out of distribution ("none of these"). Its `scores` are already lowered. */
  readonly isNovel?: Uint8Array;
  /** The model first, then its comparisons: image only, text only, or the baseline. */
  readonly variants: readonly Variant[];
}

export interface Variant {
  readonly name: string;
  /** Each record's best output, or -1 where it has no scores. */
  readonly predicted: Int32Array;
  /** Of the true class, from 1, over the evaluated records. */
  readonly meanRank: number;
  /** Absent in the first variant, whose scores are the result's, where there are millions, and in version 1 runs. */
  readonly scores?: Matrix;
}

export interface AttributeResult extends Scores {
  readonly job: 'attributes';
  /** The records that the rankings list: the test set of a course recipe, otherwise all. */
  readonly ranked: readonly number[];
  /** records x outputs, mined from the text alone. Above 0 is positive, below 0 is negative, 0 is no mention. */
  readonly weakLabels: Matrix;
  /**
   * records x outputs, for metrics: scores by models that were not trained on the record's group, and NaN where there
   * are none. Absent in applied and version 1 runs.
   */
  readonly heldOutScores?: Matrix;
  /** Frequent words, the most visible first. Empty for the course recipes. */
  readonly discovered: readonly DiscoveredTerm[];
}

export interface DiscoveredTerm {
  readonly term: string;
  /** The number of descriptions that contain it. */
  readonly count: number;
  /** How well the images alone predict the word out of sample, from 0 (chance) to 1. */
  readonly visibility: number;
}

export interface SimilarResult {
  readonly job: 'similar';
  /** Neighbours per record: 20, or fewer in a smaller dataset. */
  readonly count: number;
  /** records x count, nearest first. */
  readonly neighbours: Int32Array;
  /** records x count cosine similarities. */
  readonly similarities: Float32Array;
}

export interface StageTime {
  readonly stage: string;
  readonly seconds: number;
}

export interface Progress {
  /** Shown to the user, such as "Describing images". */
  readonly stage: string;
  /** Within this stage. A `total` of 0 means that its length is unknown. */
  readonly done: number;
  readonly total: number;
  readonly secondsLeft?: number;
}

export interface TaskOptions {
  /** Aborting rejects the call with the signal's reason. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}
