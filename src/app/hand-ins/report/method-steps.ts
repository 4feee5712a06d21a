// A run's method in words. The classic steps have their own text; any other uses its settings' description.
import type { LearnerSettings } from '../../../pipeline/classifiers.ts';
import type { Codebook, LocalFeatureSettings } from '../../../pipeline/extractors/registry.ts';
import { type FittedExtractor, isLocalExtractor, isTextExtractor, type Model } from '../../../pipeline/run.ts';
import type { LabelSettings } from '../../../text/label-settings.ts';
import { listSections } from '../../../workspace/settings/sections.ts';
import { formatCount, formatInteger, formatPercent } from '../../format.ts';

interface Step {
  readonly title: string;
  readonly text: string;
}

const SCALINGS = {
  none: 'left as they are',
  l1: 'scaled to sum to 1',
  l2: 'scaled to unit length',
  'square-root': 'scaled to sum to 1 and square-rooted',
};

function describeLabels({ mining, columns }: LabelSettings): string {
  const cellRule =
    columns.length > 0
      ? `A filled cell of ${columns.map((name) => `“${name}”`).join(' or ')} labels its image, and an empty one is unknown. `
      : '';
  const textRule =
    mining === 'exact'
      ? 'An image trains if its description holds exactly one of the terms, as a whole word in any letter case. It is a positive example of that term and a negative one of the others. All other images are the test set.'
      : 'A description that mentions a term or one of its synonyms makes its image an example. Negations, and mentions of a part or of other variants, are set aside.';
  return cellRule + textRule;
}

function describeExtractor(extractor: FittedExtractor): string | undefined {
  if (isTextExtractor(extractor)) {
    const { state: lexicon, settings } = extractor;
    return `Descriptions are lower-cased and split into words${lexicon.tokeniser ? ', and the inflected forms of a word count as one' : ''}. The lexicon holds the ${formatCount(lexicon.words.length, 'word')} seen at least ${formatCount(settings.minCount, 'time')} in training.`;
  }
  const { settings } = extractor;
  switch (settings.kind) {
    case 'hsv':
      return `A joint histogram of hue, saturation and value, with ${settings.bins} bins a channel and ${formatInteger(settings.bins ** 3)} in all, that sums to 1.`;
    case 'dense-sift':
      return `A descriptor every ${settings.step} pixels, of 4 × 4 cells that are ${settings.binSize} pixels wide and hold 8 orientations, at ${formatCount(settings.scales, 'scale')}.`;
    case 'keypoint-sift':
      return 'A descriptor of 128 values at each extremum of the difference of Gaussians of the grey image (Lowe, 2004).';
    default:
      return undefined;
  }
}

function describeEncoding({
  settings: { encoding },
  state: codebook,
}: FittedExtractor<LocalFeatureSettings, Codebook>): string | undefined {
  if (encoding.kind !== 'histogram') return undefined;
  const words = formatCount(codebook.words.rows, 'visual word');
  const origin = encoding.vocabulary
    ? `A vocabulary of ${words} was imported.`
    : `k-means finds ${words} among at most ${formatInteger(encoding.sampleSize)} descriptors, drawn at random from the training images.`;
  const pyramid = encoding.levels > 1 ? `, in a spatial pyramid of ${encoding.levels} levels` : '';
  return `${origin} Each descriptor counts for its nearest word${pyramid}, and the counts are ${SCALINGS[encoding.scaling]}.`;
}

function describeLearner(learner: LearnerSettings, output: string): string | undefined {
  switch (learner.kind) {
    case 'naive-bayes':
      return `Multinomial, with a uniform prior, scored by sums of logarithms. P(word | class) = (s + its count in the class) / (s × vocabulary size + all counts in the class), with s = ${learner.smoothing}.`;
    case 'kernel-svm':
      return `One SVM with the ${learner.kernel.replace('rbf', 'RBF')} kernel for each ${output}, against the other training images. A stratified ${formatPercent(learner.holdOut)} is held out to search the grid for the best accuracy; ties go to the smallest values, C first. The SVM is then trained on all training images, and Platt’s sigmoid, fitted to five-fold cross-validated decisions, gives probabilities.`;
    case 'linear-svm':
      return `One SVM for each ${output} against all the rest, trained in the primal. It minimises ½ Σ max(0, 1 − y(w·x + b))² + ½ λ|w|², with λ = ${learner.lambda} and a free bias.`;
    case 'normal-bayes':
      return `A mean and a full covariance for each ${output}; the highest density wins, with no prior. ${learner.shrinkage === 'none' ? 'Eigenvalues are floored at 2⁻²³.' : 'Each covariance is shrunk towards a blend of the pooled one and a scaled identity, by amounts that are cross-validated on the training images.'}`;
    default:
      return undefined;
  }
}

/** Features that the data did not allow are left out, as the run left them out. */
export function listMethodSteps({ recipe, extractors, predictionsFile }: Model): Step[] {
  if (predictionsFile)
    return [{ title: 'Predictions', text: `They were made elsewhere, and read from ${predictionsFile}.` }];
  if (recipe.job === 'similar' || recipe.job === 'fill') return [];
  const sections = listSections({ ...recipe, features: extractors.map(({ settings }) => settings) });
  const createStep = (path: string, text?: string): Step => {
    const { title, description = '' } = sections.find((section) => section.path.join('.') === path)!;
    return { title, text: text ?? description };
  };
  return [
    ...(recipe.job === 'attributes' ? [createStep('labels', describeLabels(recipe.labels))] : []),
    ...extractors.flatMap((extractor, index) => [
      createStep(`features.${index}`, describeExtractor(extractor)),
      ...(isLocalExtractor(extractor) ? [createStep(`features.${index}.encoding`, describeEncoding(extractor))] : []),
    ]),
    createStep('learner', describeLearner(recipe.learner, recipe.job === 'attributes' ? 'term' : 'class')),
  ];
}
