// Explains a score by ablation: remove a word or hide a window, then extract and score again. It suits any learner.
// A pretrained model is too slow for that, so its embedding is pooled again without the window's patches.
import { rankByScore } from '../../evaluate/ranking.ts';
import { range, sum, takeElements } from '../../math/arrays.ts';
import { createZeroMatrix, getRow, type Matrix } from '../../math/matrix.ts';
import { takeVectors, type Vectors } from '../../math/vectors.ts';
import { encodeTexts, getLexiconTokeniser } from '../../text/lexicon.ts';
import { EXACT_TOKENISER } from '../../text/tokeniser.ts';
import type { RgbaImage } from '../../vision/image.ts';
import { scoreModel } from '../classifiers.ts';
import type { PipelineContext } from '../context.ts';
import type { ExtractorInput } from '../extractors/extractor.ts';
import { getDescriptorKey } from '../extractors/local.ts';
import { describeImage } from '../extractors/registry.ts';
import { transformInputs } from '../features/extract-features.ts';
import { isPretrainedFeature } from '../presets/pretrained.ts';
import { type FittedExtractor, isLocalExtractor, isTextExtractor, loadModelTokenisers, type Model } from '../run.ts';
import {
  computeBorderColour,
  createGrid,
  embedWithoutWindows,
  fillWindow,
  type Grid,
  listWindows,
  removeDescriptors,
} from './occlusion.ts';

/** These bound the work, by a coarser grid or by ablating only the highest-weighted words of a very long text. */
const MAX_ENCODED_DESCRIPTORS = 1.5e6;
const MAX_ENCODED_TOKENS = 1e6;
const MAX_WORDS = 400;
const GRID_SIZE = { min: 6, max: 14, maxWithPixels: 9 };

/** An effect is the score's decrease when the word or window is removed: above 0, it supports that output. */
export interface Explanation {
  /** For each output. */
  readonly scores: Float32Array;
  /** Absent unless the model reads both images and text, and the text has words of its lexicon. */
  readonly withoutText?: Float32Array;
  readonly words: readonly string[];
  /** words x outputs */
  readonly wordEffects: Matrix;
  /** Its effects are cells x outputs. Absent where the model reads only text. */
  readonly heatmap?: Grid & { readonly effects: Matrix };
}

type Context = Pick<PipelineContext, 'registry' | 'encoders'>;

/** The words of `text` that the model knows, as `text` spells them, and `text` without each of them. */
function ablateWords({ extractors }: Model, text: string) {
  const lexicons = extractors.filter(isTextExtractor).map(({ state }) => state);
  const { splitWords, getKey } = lexicons.length > 0 ? getLexiconTokeniser(lexicons[0]) : EXACT_TOKENISER;
  const tokens = splitWords(text);
  const spellingsByKey = Map.groupBy(tokens, (token) => getKey(token));
  const lexiconWords = lexicons.flatMap((lexicon) => {
    const [{ indices, values }] = encodeTexts(lexicon, [text]).rows;
    return takeElements(lexicon.words, takeElements(indices, rankByScore(values)));
  });
  const maxCount = Math.min(MAX_WORDS, Math.ceil(MAX_ENCODED_TOKENS / (tokens.length + 1)));
  const words = [...new Set(lexiconWords.map((word) => spellingsByKey.get(getKey(word))?.[0] ?? word))].slice(
    0,
    maxCount,
  );
  const removeWord = (word: string) => tokens.filter((token) => getKey(token) !== getKey(word)).join(' ');
  return { words, ablatedTexts: words.map(removeWord) };
}

/** The whole image, then the image without each window: its descriptors are removed, and its pixels are filled. */
function occludeImage(
  { registry }: Context,
  extractors: readonly FittedExtractor[],
  image: RgbaImage,
  hasWindows: boolean,
) {
  const localSettings = new Map(
    extractors.filter(isLocalExtractor).map(({ settings }) => [getDescriptorKey(settings), settings]),
  );
  const described = Array.from(
    localSettings,
    ([key, settings]) => [key, describeImage(registry, settings, image)] as const,
  );
  const readsPixels = !extractors.every(isLocalExtractor);
  const budgetSize = Math.sqrt(MAX_ENCODED_DESCRIPTORS / (sum(described.map(([, { count }]) => count)) + 1));
  const maxSize = readsPixels ? GRID_SIZE.maxWithPixels : GRID_SIZE.max;
  const grid = createGrid(image, Math.max(GRID_SIZE.min, Math.min(budgetSize, maxSize)));
  const borderColour = computeBorderColour(image);
  // Getters, so that only one window's copy of the pixels and descriptors is in memory at a time.
  const occluded = (hasWindows ? listWindows(grid) : []).map((bounds): ExtractorInput => ({
    get image() {
      return readsPixels ? fillWindow(image, bounds, borderColour) : image;
    },
    get descriptors() {
      return Object.fromEntries(described.map(([key, descriptors]) => [key, removeDescriptors(descriptors, bounds)]));
    },
  }));
  return { grid, inputs: [{ image, descriptors: Object.fromEntries(described) }, ...occluded] };
}

/** For each row of `ablated`, `scores` minus that row. */
function computeEffects(scores: Float32Array, ablated: Matrix): Matrix {
  const effects = createZeroMatrix(ablated.rows, ablated.cols);
  for (let row = 0; row < ablated.rows; row++)
    getRow(effects, row).set(getRow(ablated, row).map((score, outputIndex) => scores[outputIndex] - score));
  return effects;
}

export async function explainPrediction(
  context: Context,
  model: Model,
  image: RgbaImage,
  text = '',
  /** Where the image's own embeddings are looked up. They stay the same in every window. */
  source: Pick<ExtractorInput, 'images' | 'embeddings'> = {},
): Promise<Explanation> {
  const textExtractors: FittedExtractor[] = model.extractors.filter(isTextExtractor);
  const imageExtractors = model.extractors.filter((extractor) => !textExtractors.includes(extractor));
  const occludedExtractors = imageExtractors.filter(({ settings }) => !isPretrainedFeature(settings));
  const { grid, inputs } = occludeImage(context, occludedExtractors, image, imageExtractors.length > 0);
  await loadModelTokenisers(model);
  const { words, ablatedTexts } = ablateWords(model, text);
  const texts = [text, '', ...ablatedTexts];

  const occludedFeatures = await transformInputs(
    context,
    occludedExtractors,
    inputs.map((input) => Object.assign(input, source)),
  );
  const imageFeatures: Vectors[] = [];
  for (const extractor of imageExtractors) {
    const { settings } = extractor;
    imageFeatures.push(
      isPretrainedFeature(settings)
        ? await embedWithoutWindows(await context.encoders.getImageEncoder(settings), image, grid)
        : occludedFeatures[occludedExtractors.indexOf(extractor)],
    );
  }
  const textFeatures = await transformInputs(
    context,
    textExtractors,
    texts.map((variant) => ({ text: variant })),
  );
  /** Each pair is an index into `inputs` and an index into `texts`. */
  const scorePairs = (pairs: readonly (readonly [number, number])[]) => {
    if (pairs.length === 0 || model.targets.length === 0) return createZeroMatrix(pairs.length, model.outputs.length);
    const [imageRows, textRows] = [0, 1].map((side) => pairs.map((pair) => pair[side]));
    const features = model.extractors.map((extractor) =>
      textExtractors.includes(extractor)
        ? takeVectors(textFeatures[textExtractors.indexOf(extractor)], textRows)
        : takeVectors(imageFeatures[imageExtractors.indexOf(extractor)], imageRows),
    );
    return scoreModel(model, features);
  };

  const scores = scorePairs([[0, 0]]).data;
  const wordEffects = computeEffects(scores, scorePairs(words.map((_, wordIndex) => [0, wordIndex + 2])));
  if (imageExtractors.length === 0) return { scores, words, wordEffects };
  const windowScores = scorePairs(range(inputs.length - 1).map((windowIndex) => [windowIndex + 1, 0]));
  return {
    scores,
    words,
    wordEffects,
    heatmap: { ...grid, effects: computeEffects(scores, windowScores) },
    withoutText: words.length > 0 ? scorePairs([[0, 1]]).data : undefined,
  };
}
