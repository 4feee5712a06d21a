// How much a run relied on pretrained models, and whether one would help it.
import { sum } from '../../math/arrays.ts';
import { isCourseRecipe } from '../../pipeline/presets.ts';
import { isPretrainedFeature, listPretrainedModels } from '../../pipeline/presets/pretrained.ts';
import { getOutputKeys, isTextExtractor, type JobRun, type Model, type Run } from '../../pipeline/run.ts';
import type { PretrainedModelId } from '../../pretrained/catalogue.ts';

/** Past this many examples of a class or a value, a model adds little for the time that it takes. */
const MAX_FEW_EXAMPLE_COUNT = 150;

/** `modelId` is absent for all other features together. */
export interface FeatureFraction {
  readonly modelId?: PretrainedModelId;
  readonly fraction: number;
}

/** `weights` are indexed like `extractors`. */
function sumWeights(extractors: Model['extractors'], weights: readonly number[]): FeatureFraction[] {
  const entries = extractors.map(({ settings }, index) => ({
    modelId: isPretrainedFeature(settings) ? settings.kind : undefined,
    weight: weights[index],
  }));
  const total = sum(entries.map(({ weight }) => weight)) || 1;
  return Array.from(
    Map.groupBy(entries, ({ modelId }) => modelId),
    ([modelId, members]) => ({ modelId, fraction: sum(members.map(({ weight }) => weight)) / total }),
  ).sort((a, b) => b.fraction - a.fraction);
}

/** The features' weights for one of `model.outputs`, largest first. Undefined if the learner does not weigh them. */
export function getOutputFractions(model: Model, output: number): FeatureFraction[] | undefined {
  const { column, value } = getOutputKeys(model)[output];
  const { classifier, values } = model.targets.find((target) => target.column === column)!;
  if (classifier.kind === 'fused-svm') return sumWeights(model.extractors, classifier.model.fusionWithText.weights);
  if (classifier.kind !== 'kernel-ridge') return undefined;
  return sumWeights(model.extractors, classifier.model.outputModels[values.indexOf(value)].featureWeights);
}

/** The same for the image features of a filled column. Undefined if it has no examples. */
export function getColumnFractions({ extractors, fill }: Model, columnIndex: number): FeatureFraction[] | undefined {
  const { patterns = [], reason } = fill?.columns[columnIndex] ?? {};
  const imageExtractors = extractors.filter((extractor) => !isTextExtractor(extractor));
  const pattern = patterns.find(({ weights }) => weights.slice(0, imageExtractors.length).some(Boolean));
  return pattern && reason === undefined ? sumWeights(imageExtractors, pattern.weights) : undefined;
}

/** Whether running again with a pretrained model is possible, and would be the first time. */
export function canAddModel({ applied, model }: Run): boolean {
  return !applied && !isCourseRecipe(model.recipe) && listPretrainedModels(model.recipe).length === 0;
}

export const areExamplesFew = (exampleCount: number): boolean => exampleCount < MAX_FEW_EXAMPLE_COUNT;

/** The training examples of the median class. */
export function countTypicalExamples({ records }: JobRun<'categories'>): number {
  const trainingRecords = records.filter(({ split, label }) => split === 'train' && label !== undefined);
  const counts = Int32Array.from(Map.groupBy(trainingRecords, ({ label }) => label).values(), ({ length }) => length);
  return counts.sort()[(counts.length - 1) >> 1] ?? 0;
}
