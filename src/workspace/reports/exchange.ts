// Files that are exchanged with other tools: LIBSVM models, and OpenCV vocabularies in both directions.
import { isEqual } from 'es-toolkit';
import { hasLibsvmKernel } from '../../formats/libsvm.ts';
import { getRows, type Matrix } from '../../math/matrix.ts';
import type { Recipe } from '../../pipeline/recipe.ts';
import { isLocalExtractor, type Run } from '../../pipeline/run.ts';
import { collectBlob, type ExportedFile } from '../exports.ts';
import { withSetting } from '../recipes.ts';

/** Whether `exportFeatures` can write the run's classifiers as LIBSVM models. */
export function hasLibsvmModels({ model: { targets } }: Run): boolean {
  return (
    targets.length > 0 &&
    targets.every(({ classifier }) => classifier.kind === 'kernel-svm' && hasLibsvmKernel(classifier.model))
  );
}

export interface SiftVocabulary {
  readonly kind: 'dense-sift' | 'keypoint-sift';
  /** In the recipe's `features`. */
  readonly featureIndex: number;
  readonly words: Matrix;
  readonly isImported: boolean;
}

/** One for each SIFT feature that is encoded as a histogram of words. */
export function listSiftVocabularies({ model: { recipe, extractors } }: Run): SiftVocabulary[] {
  return extractors.filter(isLocalExtractor).flatMap(({ settings, state }) => {
    const { kind, encoding } = settings;
    const featureIndex = recipe.features.findIndex((other) => isEqual(other, settings));
    if ((kind !== 'dense-sift' && kind !== 'keypoint-sift') || encoding.kind !== 'histogram' || featureIndex < 0)
      return [];
    return { kind, featureIndex, words: state.words, isImported: encoding.vocabulary !== undefined };
  });
}

export async function exportVocabulary({ words }: SiftVocabulary): Promise<ExportedFile> {
  const { serialiseVocabulary } = await import('../../formats/opencv-vocabulary.ts');
  return { name: 'vocabulary.yml', blob: await collectBlob(serialiseVocabulary(words), 'application/yaml') };
}

/** `recipe` with the words in `file` as that feature's vocabulary. Without `file`, k-means finds them again. */
export async function withVocabularyFile(recipe: Recipe, featureIndex: number, file?: File): Promise<Recipe> {
  const { MAX_VOCABULARY_BYTES, readVocabulary } = await import('../../formats/opencv-vocabulary.ts');
  if (file && file.size > MAX_VOCABULARY_BYTES)
    throw new Error(`${file.name} is over ${MAX_VOCABULARY_BYTES / 1e6} MB, too large to be a vocabulary.`);
  const words = file && getRows(readVocabulary(file.name, await file.text())).map((word) => Array.from(word));
  return withSetting(recipe, ['features', `${featureIndex}`, 'encoding', 'vocabulary'], words);
}
