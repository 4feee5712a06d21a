import type { FeatureSettings } from '../extractors/registry.ts';
import type { RecipeFor } from '../recipe.ts';
import { EVALUATION, KEYPOINT_SIFT, type Preset } from './preset.ts';

const COMMON = { seed: 1, maxSide: 640 };
const GRID = [0.01, 0.1, 1, 10, 100, 1000];

function createKeypointHistogram(scaling: 'none' | 'l1'): FeatureSettings {
  return {
    ...KEYPOINT_SIFT,
    encoding: {
      kind: 'histogram',
      words: 1000,
      images: 2000,
      perImage: 100_000,
      sampleSize: 100_000,
      levels: 1,
      scaling,
    },
  };
}

function createDenseHistogram(scaling: 'l2' | 'square-root'): FeatureSettings {
  return {
    ...{
      kind: 'dense-sift',
      binSize: 4,
      step: 8,
      scales: 1,
      zoom: 1,
      root: false,
      fast: false,
      mirror: false,
      minContrast: 0,
    },
    encoding: { kind: 'histogram', words: 200, images: 500, perImage: 400, sampleSize: 60_000, levels: 1, scaling },
  };
}

function createTermSvmRecipe(id: string, feature: FeatureSettings, terms: string[]): RecipeFor<'attributes'> {
  return {
    ...{ id, job: 'attributes', ...COMMON, features: [feature] },
    learner: { kind: 'kernel-svm', kernel: 'rbf', c: GRID, gamma: GRID, holdOut: 0.3 },
    labels: { terms, columns: [], mining: 'exact', synonyms: [], minExamples: 5 },
  };
}

export const COURSE_PRESETS = {
  'bags-bayes': {
    title: 'Naive Bayes on words and pictures',
    summary: 'Counts of 1,000 SIFT words and of the description’s words, alone and together.',
    course: true,
    recipe: {
      ...{ id: 'bags-bayes', job: 'categories', ...COMMON },
      features: [createKeypointHistogram('none'), { kind: 'text', minCount: 5, weighting: 'counts', stemming: false }],
      learner: { kind: 'naive-bayes', smoothing: 1 },
      evaluation: { ...EVALUATION, split: 'by-number' },
    },
  },
  'colour-svm': {
    title: 'Colour attributes',
    summary: 'An RBF SVM for each colour term, on HSV histograms labelled by the descriptions.',
    course: true,
    recipe: createTermSvmRecipe('colour-svm', { kind: 'hsv', bins: 10 }, ['black', 'brown', 'red', 'silver', 'gold']),
  },
  'shape-svm': {
    title: 'Shape attributes',
    summary: 'An RBF SVM for each term that you type, on histograms of 1,000 SIFT words.',
    course: true,
    recipe: createTermSvmRecipe('shape-svm', createKeypointHistogram('l1'), [
      'pleated',
      'beaded',
      'chain',
      'bow',
      'woven',
    ]),
  },
  'scenes-bow': {
    title: 'Scene recognition',
    summary: 'Linear SVMs on 200 dense SIFT words. It adds L2 normalisation, and shows the figure without it too.',
    course: true,
    recipe: {
      ...{ id: 'scenes-bow', job: 'categories', ...COMMON, features: [createDenseHistogram('l2')] },
      learner: { kind: 'linear-svm', lambda: 0.1 },
      evaluation: { ...EVALUATION, compareTextbook: true },
    },
  },
  'normal-bayes': {
    title: 'A Gaussian for each class',
    summary:
      'Normal Bayes on 200 dense SIFT words. It adds square roots and shrinkage, and shows the textbook figure too.',
    course: true,
    recipe: {
      ...{ id: 'normal-bayes', job: 'categories', ...COMMON, features: [createDenseHistogram('square-root')] },
      learner: { kind: 'normal-bayes', shrinkage: 'tuned' },
      evaluation: { ...EVALUATION, compareTextbook: true },
    },
  },
} satisfies Record<string, Preset>;
