// Attributes: learn terms from the descriptions and values from table columns, and rank the records by each.
import { type Annotations, getColumnAnnotations, TERMS_COLUMN } from '../../dataset/annotations.ts';
import type { DataRecord } from '../../dataset/record.ts';
import { takeExamples, type Tuning } from '../../learn/learner.ts';
import { prepareWeakExamples } from '../../learn/sampling.ts';
import { findIndices, range, takeElements } from '../../math/arrays.ts';
import { getColumn, getRows, type Matrix } from '../../math/matrix.ts';
import { createRandom } from '../../math/random.ts';
import { fitRecordTokeniser } from '../../text/fit-tokeniser.ts';
import { getTokeniser } from '../../text/load-tokeniser.ts';
import { BASIC_TOKENISER, type Tokeniser, TOKENISER_VERSION } from '../../text/tokeniser.ts';
import { mineWeakLabels } from '../../text/weak-labels.ts';
import { concatenateColumns, fitClassifier, getLearner, scoreClassifier } from '../classifiers.ts';
import type { PipelineContext } from '../context.ts';
import { getExtractorHash } from '../features/image-pass.ts';
import { isCourseRecipe } from '../presets.ts';
import type { RecipeFor } from '../recipe.ts';
import { type FittedTarget, getOutputKeys } from '../run.ts';
import { type Discovery, discoverTerms, MIN_CLEAR_VISIBILITY, NO_DISCOVERY } from './attribute-discovery.ts';
import {
  deduplicateTerms,
  hasLabel,
  labelColumn,
  type LabelledTarget,
  labelTerms,
  type TargetRequest,
} from './attribute-targets.ts';
import { type Job, listImageHashes, type TrainingInput, type TrainingOutput } from './job.ts';

type AttributeRecipe = RecipeFor<'attributes'>;

/** The course trains on the records whose text has exactly one of the terms, and ranks the others. */
function usesCourseRule({ column }: LabelledTarget, { mining }: AttributeRecipe['labels']): boolean {
  return mining === 'exact' && column === TERMS_COLUMN;
}

async function selectTokeniser(
  { dataset }: PipelineContext,
  { mining }: AttributeRecipe['labels'],
): Promise<Tokeniser> {
  return mining === 'aware' ? fitRecordTokeniser(dataset.records) : BASIC_TOKENISER;
}

function createNoTargetError(records: readonly DataRecord[], columns: readonly string[], notices: readonly string[]) {
  const reasons = notices.slice(0, 5).join(' ') || 'No word is frequent enough in the descriptions.';
  if (columns.length > 0) return new Error(`No column can be learnt. ${reasons}`);
  return new Error(
    records.some(({ text }) => text)
      ? `No term can be learnt. ${reasons} Type terms that the descriptions use, or mark a few images that show one.`
      : 'These images have no descriptions to learn attributes from. Add text files or a table, or type a term and mark a few images that show it.',
  );
}

/** The terms first, then each column. Throws if nothing can be learnt. */
async function labelTargets(context: PipelineContext, request: TargetRequest, terms: readonly string[]) {
  const columns = [...new Set(request.settings.columns)];
  const labelled: { target?: LabelledTarget; notices: string[] }[] = await Promise.all([
    ...(terms.length > 0 ? [labelTerms(context, request, terms)] : []),
    ...columns.map((columnName) => labelColumn(context, request, columnName)),
  ]);
  const notices = labelled.flatMap((entry) => entry.notices);
  const targets = labelled.flatMap(({ target }) => (target?.values.length ? target : []));
  if (targets.length === 0) throw createNoTargetError(context.dataset.records, columns, notices);
  return { targets, notices };
}

async function getDiscovery(
  context: PipelineContext,
  input: TrainingInput,
  recipe: AttributeRecipe,
): Promise<Discovery> {
  const { labels, maxSide, seed } = recipe;
  if (labels.mining === 'exact' && labels.terms.length > 0) return NO_DISCOVERY;
  const { cache, clock, dataset } = context;
  clock.begin('Looking for visible words');
  const extractors = input.extractors.map((extractor) => [
    extractor.settings,
    getExtractorHash(context, extractor, maxSide),
  ]);
  const { synonyms, minExamples } = labels;
  const key = cache.computeKey(
    'discovery',
    TOKENISER_VERSION,
    dataset.revision,
    input.skipped,
    extractors,
    synonyms,
    minExamples,
    seed,
  );
  return cache.getOrCompute(key, () => discoverTerms(dataset, input, recipe));
}

function fitTarget(
  target: LabelledTarget,
  { features, extractors, groups }: TrainingInput,
  { learner, seed, labels: settings }: AttributeRecipe,
) {
  const { labels, trainingRows } = target;
  const isCourseRule = usesCourseRule(target, settings);
  const allExamples = {
    features,
    featureNames: extractors.map((extractor) => extractor.settings.kind),
    targets: labels,
    // The course counts every copy of an image.
    groups: isCourseRule ? Int32Array.from(range(labels.rows)) : groups,
  };
  const examples = takeExamples(allExamples, trainingRows);
  const prepared = isCourseRule ? examples : prepareWeakExamples(examples, getLearner(learner), createRandom(seed, 4));
  const fit = fitClassifier(prepared, learner, seed);
  // The rows of a sample do not correspond to `trainingRows`, and the course's folds ignore the groups.
  return prepared === examples && !isCourseRule ? fit : { ...fit, outOfFoldScores: undefined };
}

/**
 * records x values: a trained row's out-of-fold score. A row without one keeps its score, unless a label in its group
 * trained that value, and then gets NaN.
 */
function computeHeldOutScores(
  { labels, trainingRows }: LabelledTarget,
  groups: Int32Array,
  scores: Matrix,
  outOfFoldScores?: Matrix,
): Matrix {
  const { cols } = scores;
  const data = scores.data.slice();
  for (const output of range(cols)) {
    const outOfFold = outOfFoldScores && getColumn(outOfFoldScores, output);
    const trainedIndices = findIndices(trainingRows, (_, index) => !outOfFold || !Number.isNaN(outOfFold[index]));
    const labelledRows = takeElements(trainingRows, trainedIndices).filter((row) => labels.data[row * cols + output]);
    const seenGroups = new Set(takeElements(groups, labelledRows));
    for (const row of findIndices(groups, (group) => seenGroups.has(group))) data[row * cols + output] = NaN;
    if (outOfFold) for (const index of trainedIndices) data[trainingRows[index] * cols + output] = outOfFold[index];
  }
  return { ...scores, data };
}

/** A mined term keeps its name. A column's value that another target also has gets the column's name. */
function createOutputNames(targets: readonly FittedTarget[]): string[] {
  const outputKeys = getOutputKeys({ targets });
  const keysByValue = Map.groupBy(outputKeys, ({ value }) => value);
  return outputKeys.map(({ column, value }) =>
    column === TERMS_COLUMN || keysByValue.get(value)?.length === 1 ? value : `${value} (${column})`,
  );
}

async function trainTargets(
  context: PipelineContext,
  recipe: AttributeRecipe,
  annotations: Annotations,
  input: TrainingInput,
): Promise<TrainingOutput> {
  const { labels: settings } = recipe;
  const { recordIndices, records } = input;
  const discovery = await getDiscovery(context, input, recipe);
  const tokeniser = await selectTokeniser(context, settings);
  const givenTerms = deduplicateTerms(settings.terms, settings, tokeniser);
  const usesDiscovery = givenTerms.length === 0 && settings.columns.length === 0;
  const { relevance } = getColumnAnnotations(annotations, TERMS_COLUMN);
  const annotatedTerms = [...relevance.keys()].filter((term) => relevance.get(term)?.size);
  const defaultTerms = deduplicateTerms(
    [...(usesDiscovery ? discovery.terms : []), ...annotatedTerms],
    settings,
    tokeniser,
  );

  context.clock.begin('Training');
  const terms = givenTerms.length > 0 ? givenTerms : defaultTerms;
  const { targets: labelledTargets, notices } = await labelTargets(
    context,
    { recordIndices, settings, tokeniser, annotations },
    terms,
  );
  if (usesDiscovery && discovery.words[0]?.visibility < MIN_CLEAR_VISIBILITY)
    notices.unshift('No frequent word is clearly visible in these pictures, so the rankings may be poor.');
  const targets: FittedTarget[] = [];
  const tunings: Tuning[] = [];
  const fits = labelledTargets.map((target) => fitTarget(target, input, recipe));
  for (const [index, target] of labelledTargets.entries()) {
    const fit = fits[index];
    const offset = getOutputKeys({ targets }).length;
    for (const tuning of fit.tunings ?? [])
      tunings.push(tuning.output === undefined ? tuning : { ...tuning, output: offset + tuning.output });
    targets.push({ column: target.column, kind: target.kind, values: target.values, classifier: fit.model });
  }

  context.clock.begin('Scoring');
  const weakLabels = concatenateColumns(
    labelledTargets.map((target) => target.weakLabels),
    records.length,
  );
  const scores = fits.map(({ model }) => scoreClassifier(model, input.features));
  const getHeldOutScores = (target: LabelledTarget, index: number) =>
    computeHeldOutScores(target, input.groups, scores[index], fits[index].outOfFoldScores);
  const [firstTarget] = labelledTargets;
  const trainingRows = labelledTargets.flatMap((target) => target.trainingRows);
  return {
    model: {
      targets,
      outputs: createOutputNames(targets),
      trainingImageHashes: listImageHashes(input, trainingRows),
      ...(tokeniser.settings && { tokeniser: tokeniser.settings }),
    },
    splits: records.map(({ split }) => split),
    notices,
    result: {
      job: 'attributes',
      scores: concatenateColumns(scores, records.length),
      // A course ranks only its test set, and counts every image in it.
      ...(!(isCourseRecipe(recipe) && usesCourseRule(firstTarget, settings)) && {
        heldOutScores: concatenateColumns(labelledTargets.map(getHeldOutScores), records.length),
      }),
      scale: getLearner(recipe.learner).scale,
      tunings,
      ranked: findIndices(
        getRows(firstTarget.weakLabels),
        (row) => !usesCourseRule(firstTarget, settings) || !hasLabel(row),
      ),
      weakLabels,
      discovered: discovery.words,
    },
  };
}

/** Validates the terms and columns before any image is read. Returns the records that extractors may learn from. */
async function findFittingRecords(
  context: PipelineContext,
  { labels: settings }: AttributeRecipe,
  annotations: Annotations,
) {
  const { records } = context.dataset;
  const tokeniser = await selectTokeniser(context, settings);
  const terms = deduplicateTerms(settings.terms, settings, tokeniser);
  const mayDiscoverTerms = settings.columns.length === 0 && records.some(({ text }) => text);
  const { relevance } = getColumnAnnotations(annotations, TERMS_COLUMN);
  if (terms.length === 0 && (mayDiscoverTerms || relevance.size > 0)) return records;
  context.clock.begin('Reading the descriptions');
  const { targets } = await labelTargets(
    context,
    { recordIndices: range(records.length), settings, tokeniser, annotations },
    terms,
  );
  const labelledRows = usesCourseRule(targets[0], settings)
    ? findIndices(getRows(targets[0].weakLabels), hasLabel)
    : [];
  return labelledRows.length > 0 ? takeElements(records, labelledRows) : records;
}

export const attributesJob: Job<AttributeRecipe> = {
  async plan(context, recipe, annotations) {
    const records = await findFittingRecords(context, recipe, annotations);
    return {
      needsGroups: false,
      split: () => ({
        imageRecords: records,
        textRecords: records,
        train: (input) => trainTargets(context, recipe, annotations, input),
      }),
    };
  },

  apply(_, { model, records, scores }) {
    const { labels, learner } = model.recipe as AttributeRecipe;
    const texts = records.map(({ text }) => text);
    const weakLabels = model.targets.map(({ values }) =>
      mineWeakLabels(texts, values, labels, getTokeniser(model.tokeniser)),
    );
    return {
      notices: [],
      result: {
        job: 'attributes',
        scores,
        scale: getLearner(learner).scale,
        tunings: [],
        ranked: range(records.length),
        weakLabels: concatenateColumns(weakLabels, records.length),
        discovered: [],
      },
    };
  },
};
