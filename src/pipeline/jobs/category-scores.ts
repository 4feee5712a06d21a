// The scores of a categories model and of its comparisons, none of them by a model that saw the record's group.
import { difference } from 'es-toolkit';
import type { DataRecord } from '../../dataset/record.ts';
import type { Examples, Fitted, ScoreScale } from '../../learn/learner.ts';
import { NOVELTY_THRESHOLD } from '../../learn/novelty.ts';
import { argMaxFloats, findIndices, mean, range, takeElements } from '../../math/arrays.ts';
import { detachBuffer } from '../../math/buffer-pool.ts';
import { createZeroMatrix, getRow, getRows, type Matrix, putRows, takeRows } from '../../math/matrix.ts';
import { type Features, getRowCount, takeFeatureRows } from '../../math/vectors.ts';
import { encodeTexts } from '../../text/lexicon.ts';
import { type Classifier, crossValidate, fitClassifier, scoreClassifier } from '../classifiers.ts';
import type { RecipeFor } from '../recipe.ts';
import { type FittedExtractor, isTextExtractor, type Variant } from '../run.ts';

/** Below 1, so that the classes keep their order. */
const MAX_NOVELTY = 0.99;
/** Above this count of records x classes, a comparison such as "Image only" has its predictions, but no scores. */
const MAX_COMPARISON_SCORE_COUNT = 5_000_000;

export function findImageFeatures(extractors: readonly FittedExtractor[]): number[] {
  return findIndices(extractors, (extractor) => !isTextExtractor(extractor));
}

/** `features`, with the text of `records` in place of that which they were extracted from. */
export function replaceTextFeatures(
  features: Features,
  extractors: readonly FittedExtractor[],
  records: readonly DataRecord[],
): Features {
  const texts = records.map(({ text }) => text);
  return extractors.map((extractor, index) =>
    isTextExtractor(extractor) ? encodeTexts(extractor.state, texts) : features[index],
  );
}

/** In place: multiplies each row's probabilities by 1 - its novelty. */
export function discountNovelRows(scores: Matrix, scale: ScoreScale, novelties: ArrayLike<number>): void {
  for (const rowIndex of findIndices(novelties, (novelty) => novelty > 0)) {
    const [row, novelty] = [getRow(scores, rowIndex), Math.min(novelties[rowIndex], MAX_NOVELTY)];
    const marginShift = novelty * (Math.max(row[argMaxFloats(row)], 0) + 1);
    // The odds of p (1 - n) are (1 - n) / (n + exp(-s)), where s is the log-odds of p.
    const discountLogOdds = (logOdds: number) =>
      Math.log1p(-novelty) +
      Math.min(logOdds, 0) -
      Math.log(novelty * Math.exp(Math.min(logOdds, 0)) + Math.exp(-Math.max(logOdds, 0)));
    row.set(row.map((score) => (scale === 'margin' ? score - marginShift : discountLogOdds(score))));
  }
}

export function flagNovelRows(novelties: ArrayLike<number>): Uint8Array {
  return Uint8Array.from(novelties, (novelty) => Number(novelty > NOVELTY_THRESHOLD));
}

function countAbove(values: Float32Array, threshold: number): number {
  let count = 0;
  for (let index = 0; index < values.length; index++) count += Number(values[index] > threshold);
  return count;
}

export function createVariant(
  name: string,
  scores: Matrix,
  classIndices: Int32Array,
  evaluated: readonly number[],
): Variant {
  const ranks = evaluated.map((rowIndex) => {
    const row = getRow(scores, rowIndex);
    return 1 + countAbove(row, row[classIndices[rowIndex]]);
  });
  const predicted = Int32Array.from(getRows(scores), (row) => (Number.isNaN(row[0]) ? -1 : argMaxFloats(row)));
  return { name, predicted, meanRank: mean(ranks) };
}

export interface ScoringInput {
  readonly recipe: RecipeFor<'categories'>;
  readonly extractors: readonly FittedExtractor[];
  readonly features: Features;
  /** Those of `features` with the text of some labelled rows removed, if a `TextMask` has any `textlessIds`. */
  readonly textless?: { readonly features: Features; readonly rows: ReadonlySet<number> };
  readonly trainingRows: readonly number[];
  readonly examples: Examples;
  readonly mainFit: Fitted<Classifier>;
  readonly mustCrossValidate: boolean;
}

function hasNaN(values: Float32Array): boolean {
  for (let index = 0; index < values.length; index++) if (Number.isNaN(values[index])) return true;
  return false;
}

function selectExampleFeatures(examples: Examples, featureIndices: readonly number[]): Examples {
  const { features, featureNames, validation } = examples;
  return {
    ...examples,
    features: takeElements(features, featureIndices),
    featureNames: featureNames && takeElements(featureNames, featureIndices),
    validation: validation && selectExampleFeatures(validation, featureIndices),
  };
}

/**
 * Yields records x classes for each variant, the recipe's own model first, so that only one need be in memory. Training
 * rows are NaN unless cross-validated.
 */
function* scoreVariants(input: ScoringInput): Generator<{ name: string; scores: Matrix }> {
  const { recipe, extractors, features, textless, trainingRows, examples, mainFit, mustCrossValidate } = input;
  const { learner, seed, evaluation } = recipe;
  const [allIndices, imageIndices] = [range(extractors.length), findImageFeatures(extractors)];
  const textIndices = findIndices(extractors, isTextExtractor);
  const hasBothSources = imageIndices.length > 0 && textIndices.length > 0;
  const otherRows = difference(range(getRowCount(features)), trainingRows);

  function computeScores(model: Classifier, scoredFeatures: Features, outOfFoldScores?: Matrix): Matrix {
    const scores = createZeroMatrix(getRowCount(features), examples.targets.cols);
    scores.data.fill(NaN);
    if (otherRows.length > 0) {
      const otherScores = scoreClassifier(model, takeFeatureRows(scoredFeatures, otherRows));
      putRows(scores, otherRows, otherScores);
      detachBuffer(otherScores.data.buffer);
    }
    if (outOfFoldScores) putRows(scores, trainingRows, outOfFoldScores);
    return scores;
  }

  /** A learner that samples its examples has no out-of-fold scores for some. */
  const getCompleteScores = (fit?: Fitted<Classifier>) =>
    fit?.outOfFoldScores && getRows(fit.outOfFoldScores).some(hasNaN) ? undefined : fit?.outOfFoldScores;

  function scoreFeatures(featureIndices: readonly number[]): Matrix {
    const selected = selectExampleFeatures(examples, featureIndices);
    const fit =
      featureIndices === allIndices
        ? mainFit
        : (mainFit.selectFeatures?.(featureIndices) ?? fitClassifier(selected, learner, seed));
    const outOfFoldScores =
      getCompleteScores(fit) ?? (mustCrossValidate ? crossValidate(selected, learner, seed) : undefined);
    const scores = computeScores(fit.model, takeElements(features, featureIndices), outOfFoldScores);
    if (fit !== mainFit) detachBuffer(outOfFoldScores?.data.buffer);
    return scores;
  }

  function scoreWithoutText({ features: scoredFeatures, rows }: NonNullable<ScoringInput['textless']>): Matrix {
    // A learner with `selectFeatures` scores a row without text as its fit on the images does.
    const imageScores = hasBothSources ? getCompleteScores(mainFit.selectFeatures?.(imageIndices)) : undefined;
    const fullScores = getCompleteScores(mainFit);
    if (!imageScores || !fullScores) {
      const trainingFeatures = takeFeatureRows(scoredFeatures, trainingRows);
      const outOfFoldScores = mustCrossValidate ? crossValidate(examples, learner, seed, trainingFeatures) : undefined;
      return computeScores(mainFit.model, scoredFeatures, outOfFoldScores);
    }
    const scores = computeScores(mainFit.model, scoredFeatures, fullScores);
    const exampleIndices = findIndices(trainingRows, (row) => rows.has(row));
    putRows(scores, takeElements(trainingRows, exampleIndices), takeRows(imageScores, exampleIndices));
    return scores;
  }

  const comparisons = Object.entries({
    ...(textless && { 'Image and text': allIndices }),
    'Image only': imageIndices,
    'Text only': textIndices,
  });
  yield textless
    ? { name: 'Like the unlabelled', scores: scoreWithoutText(textless) }
    : { name: hasBothSources ? 'Image and text' : 'This recipe', scores: scoreFeatures(allIndices) };
  if (!hasBothSources || !evaluation.compareSources || examples.descriptions) return;
  for (const [name, featureIndices] of comparisons) yield { name, scores: scoreFeatures(featureIndices) };
}

interface VariantOptions {
  readonly classIndices: Int32Array;
  readonly evaluated: readonly number[];
  /** Their scores become NaN. */
  readonly unscoredRows: readonly number[];
  readonly scale: ScoreScale;
  /** Called after the first scores, so that the pool can compute the novelties until then. */
  readonly getNovelties: () => Promise<ArrayLike<number>>;
}

/** `scores` are those of the first variant. It frees the targets and the out-of-fold scores of `input`. */
export async function computeVariants(input: ScoringInput, options: VariantOptions) {
  const { classIndices, evaluated, unscoredRows, scale, getNovelties } = options;
  const variants: Variant[] = [];
  let main = { scores: createZeroMatrix(0, 0), crossValidated: false };
  for (const { name, scores } of scoreVariants(input)) {
    const isMain = variants.length === 0;
    if (isMain)
      main = { scores, crossValidated: input.trainingRows.some((row) => !Number.isNaN(getRow(scores, row)[0])) };
    for (const rowIndex of unscoredRows) getRow(scores, rowIndex).fill(NaN);
    discountNovelRows(scores, scale, await getNovelties());
    const variant = createVariant(name, scores, classIndices, evaluated);
    const retainsScores = !isMain && scores.data.length <= MAX_COMPARISON_SCORE_COUNT;
    variants.push(retainsScores ? { ...variant, scores } : variant);
    if (!isMain && !retainsScores) detachBuffer(scores.data.buffer);
  }
  for (const matrix of [input.examples.targets, input.mainFit.outOfFoldScores]) detachBuffer(matrix?.data.buffer);
  return { ...main, variants };
}
