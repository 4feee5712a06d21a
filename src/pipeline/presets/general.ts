// The recipes for general use.
import { COLOUR_SYNONYMS } from '../../text/colours.ts';
import type { FeatureSettings } from '../extractors/registry.ts';
import { EVALUATION, type Preset } from './preset.ts';

const ROOT_SIFT = { kind: 'dense-sift', root: true, fast: true, mirror: true, minContrast: 0.02 } as const;
const FISHER = { kind: 'fisher', images: 300, perImage: 400, position: 0.15, regions: 'bands' } as const;
const FINE_FISHER = { ...FISHER, words: 256, dimensions: 32, softness: 1, sampleSize: 100_000 };

const COLOUR_PATCHES: FeatureSettings = {
  ...{ kind: 'colour-patches', cells: 40 },
  encoding: { ...FISHER, words: 32, dimensions: 16, softness: 0, sampleSize: 20_000 },
};
const OTHER_FEATURES: FeatureSettings[] = [
  COLOUR_PATCHES,
  { kind: 'texture', version: 2 },
  { kind: 'shape', version: 2 },
  { kind: 'text', minCount: 2, weighting: 'tf-idf', stemming: true },
];
const LEARNER = { kind: 'fused-svm' as const, costs: [1, 8], folds: 5, balance: 0.5 };

const QUICK_SIFT: FeatureSettings = {
  ...{ ...ROOT_SIFT, binSize: 7, step: 7, scales: 5, zoom: 1 },
  encoding: { ...FISHER, words: 80, dimensions: 48, softness: 1, sampleSize: 30_000 },
};

export const CLASSIFY: Preset = {
  title: 'Sort into categories',
  summary: 'Learns your classes from the pictures and their text, quickly.',
  course: false,
  recipe: {
    ...{ id: 'classify', job: 'categories', seed: 1, maxSide: 320 },
    features: [QUICK_SIFT, ...OTHER_FEATURES],
    learner: LEARNER,
    evaluation: EVALUATION,
  },
};

export const CLASSIFY_BEST: Preset = {
  title: 'Sort into categories, at best',
  summary: 'The same with fine, middling and coarse detail each described apart: more accurate, and far slower.',
  course: false,
  recipe: {
    ...{ id: 'classify-best', job: 'categories', seed: 1, maxSide: 320 },
    features: [
      { ...ROOT_SIFT, binSize: 4, step: 6, scales: 2, zoom: 2, encoding: FINE_FISHER },
      { ...ROOT_SIFT, binSize: 4, step: 4, scales: 2, zoom: 1, encoding: FINE_FISHER },
      { ...ROOT_SIFT, binSize: 9, step: 3, scales: 4, zoom: 1, encoding: FINE_FISHER },
      ...OTHER_FEATURES,
    ],
    learner: LEARNER,
    evaluation: EVALUATION,
  },
};

export const ZERO_SHOT: Preset = {
  title: 'Sort by class names',
  summary: 'Sorts the images into classes that you name, with no examples. It needs the pretrained model SigLIP.',
  course: false,
  recipe: {
    ...{ id: 'zero-shot', job: 'categories', seed: 1, maxSide: 320 },
    features: [{ kind: 'siglip-base' }],
    learner: { kind: 'zero-shot', classNames: [] },
    evaluation: EVALUATION,
  },
};

/** It reads the text itself, since each column hides other words. */
export const FILL: Preset = {
  title: 'Fill in',
  summary: 'Fills the gaps in your sheet’s columns from the pictures, the text and the rest of each row.',
  course: false,
  recipe: {
    ...{ id: 'fill', job: 'fill', seed: 1, maxSide: 320 },
    features: [
      QUICK_SIFT,
      COLOUR_PATCHES,
      { kind: 'colour', version: 2 },
      { kind: 'texture', version: 2 },
      { kind: 'shape', version: 2 },
    ],
    precision: 0.9,
    columns: [],
    newColumns: [],
  },
};

export const ATTRIBUTES: Preset = {
  title: 'Learn attributes',
  summary: 'Learns words from the descriptions, and ranks every image by each.',
  course: false,
  recipe: {
    id: 'attributes',
    job: 'attributes',
    seed: 1,
    maxSide: 320,
    features: [
      { kind: 'colour', version: 2 },
      { kind: 'texture', version: 2 },
      { kind: 'shape', version: 2 },
    ],
    learner: { kind: 'kernel-ridge', ridges: [0.2, 0.7, 2.5], landmarks: 384, maxExamples: 6000, markWeight: 4 },
    labels: {
      terms: [],
      columns: [],
      mining: 'aware',
      synonyms: COLOUR_SYNONYMS.map(({ term, words }) => ({ term, words: [...words] })),
      minExamples: 5,
    },
  },
};

/** Another view of the same object has its parts elsewhere, so position has no weight. */
const UNPOSITIONED_FISHER = {
  ...({ kind: 'fisher', words: 128, position: 0, regions: 'whole' } as const),
  ...{ images: 150, perImage: 400, sampleSize: 20_000 },
};

export const SIMILAR: Preset = {
  title: 'Find similar images',
  summary: 'Finds each image’s nearest neighbours by texture, colour and detail. It needs no labels and no text.',
  course: false,
  recipe: {
    ...{ id: 'similar', job: 'similar', seed: 1, maxSide: 400, rerank: true },
    features: [
      {
        ...{ ...ROOT_SIFT, binSize: 6, step: 6, scales: 5, zoom: 1 },
        encoding: { ...UNPOSITIONED_FISHER, dimensions: 32, softness: 0 },
      },
      { kind: 'colour-patches', cells: 48, encoding: { ...UNPOSITIONED_FISHER, dimensions: 16, softness: 1 } },
    ],
  },
};
