// Finds the words of the descriptions that the images predict.
import { estimateWordVisibility, type WordVisibility } from '../../learn/landmarks/visibility.ts';
import { computeCorrelation, findIndices, takeElements } from '../../math/arrays.ts';
import { getRows, stackRows } from '../../math/matrix.ts';
import { createRandom } from '../../math/random.ts';
import { takeFeatureRows } from '../../math/vectors.ts';
import { fitRecordTokeniser } from '../../text/fit-tokeniser.ts';
import { findFrequentWords } from '../../text/frequent-words.ts';
import { countPositives, mineWeakLabels } from '../../text/weak-labels.ts';
import type { EngineDataset } from '../context.ts';
import type { RecipeFor } from '../recipe.ts';
import { type DiscoveredTerm, isTextExtractor } from '../run.ts';
import { flagDescriptiveWords } from './descriptive-words.ts';
import type { TrainingInput } from './job.ts';

export interface Discovery {
  /** The most visible first. */
  readonly words: readonly DiscoveredTerm[];
  /** The best of them, without those that select the same images as a better one. */
  readonly terms: readonly string[];
}

export const NO_DISCOVERY: Discovery = { words: [], terms: [] };
export const MIN_CLEAR_VISIBILITY = 0.25;

const SAMPLE_SIZE = 4000;
const CANDIDATE_COUNT = 300;
const MAX_WORD_COUNT = 60;
const MAX_TERM_COUNT = 12;
/** A word in nearly every description discriminates between no images. */
const MAX_DOCUMENT_FRACTION = 0.9;
/** Of the sample. The visibility of a rarer word is mostly noise. */
const MIN_DOCUMENT_FRACTION = 0.01;
/** Two words whose scores correlate more than this would show the same gallery. */
const MAX_CORRELATION = 0.75;
/** Records that share a longer description are one product, whose words would predict themselves. */
const MAX_GENERIC_TEXT_LENGTH = 60;

/** Records with text, in random order, one for each group and product. */
function sampleDescribedRows({ records, groups }: TrainingInput, seed: number): number[] {
  const seenKeys = new Set<number | string>();
  const describedRows = createRandom(seed, 3).shuffle(findIndices(records, ({ text }) => text));
  const distinctRows = describedRows.filter((rowIndex) => {
    const { text = '' } = records[rowIndex];
    const isRepeat = seenKeys.has(groups[rowIndex]) || (text.length > MAX_GENERIC_TEXT_LENGTH && seenKeys.has(text));
    seenKeys.add(groups[rowIndex]).add(text);
    return !isRepeat;
  });
  return distinctRows.slice(0, SAMPLE_SIZE);
}

function selectTerms(rankedWords: readonly (WordVisibility & { term: string })[]): string[] {
  const visibleWords = rankedWords.filter(({ visibility }) => visibility >= MIN_CLEAR_VISIBILITY);
  const selected: (typeof rankedWords)[number][] = [];
  for (const word of visibleWords.length > 0 ? visibleWords : rankedWords) {
    if (selected.length === MAX_TERM_COUNT) break;
    if (selected.every(({ scores }) => computeCorrelation(scores, word.scores) < MAX_CORRELATION)) selected.push(word);
  }
  return selected.map(({ term }) => term);
}

export async function discoverTerms(
  dataset: EngineDataset,
  input: TrainingInput,
  { labels, seed }: RecipeFor<'attributes'>,
): Promise<Discovery> {
  const texts = input.records.map(({ text = '' }) => text);
  const sampleRows = sampleDescribedRows(input, seed);
  const features = input.features.filter((_, index) => !isTextExtractor(input.extractors[index]));
  if (sampleRows.length === 0 || features.length === 0) return NO_DISCOVERY;

  const settings = { ...labels, mining: 'aware' } as const;
  const tokeniser = await fitRecordTokeniser(dataset.records);
  const sampleTexts = takeElements(texts, sampleRows);
  const candidates = findFrequentWords(sampleTexts, labels.synonyms, CANDIDATE_COUNT, tokeniser);
  const weakLabels = mineWeakLabels(sampleTexts, candidates, settings, tokeniser);
  const minCount = Math.max(labels.minExamples, MIN_DOCUMENT_FRACTION * sampleRows.length);
  const counts = countPositives(weakLabels);
  const frequentIndices = findIndices(
    counts,
    (count) => count >= minCount && count <= MAX_DOCUMENT_FRACTION * sampleRows.length,
  );
  const isDescriptive = flagDescriptiveWords(
    dataset,
    takeElements(input.records, sampleRows),
    candidates,
    weakLabels,
    tokeniser,
  );
  const descriptiveIndices = frequentIndices.filter((index) => isDescriptive[index]);
  // Where the texts have only brands and class names, those are better than no terms.
  const wordIndices = descriptiveIndices.length > 0 ? descriptiveIndices : frequentIndices;
  if (wordIndices.length === 0) return NO_DISCOVERY;
  const wordLabels = stackRows(getRows(weakLabels).map((row) => Float32Array.from(wordIndices, (index) => row[index])));
  const rankedWords = estimateWordVisibility(takeFeatureRows(features, sampleRows), wordLabels)
    .map((estimate, index) => ({ ...estimate, term: candidates[wordIndices[index]] }))
    .sort((a, b) => b.visibility - a.visibility)
    .slice(0, MAX_WORD_COUNT);

  const rankedTerms = rankedWords.map(({ term }) => term);
  const totalCounts = countPositives(mineWeakLabels(texts, rankedTerms, settings, tokeniser));
  return {
    words: rankedWords.map(({ term, visibility }, index) => ({ term, visibility, count: totalCounts[index] })),
    terms: selectTerms(rankedWords),
  };
}
