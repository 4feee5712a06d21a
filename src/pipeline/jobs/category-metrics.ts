// The accuracies of a categories run, for the screen and for results.json. The page imports this file, so it loads no learner.
import type { Split } from '../../dataset/record.ts';
import {
  type Accuracy,
  computeAccuracy,
  countClasses,
  encodeLabels,
  isImbalanced,
  type SampleDesign,
} from '../../evaluate/confusion.ts';
import { range } from '../../math/arrays.ts';
import { isCourseRecipe } from '../presets.ts';
import { getGroups, type JobRun } from '../run.ts';

type CategoryRun = JobRun<'categories'>;

export const METRIC_NAMES = { accuracy: 'Accuracy', 'balanced-accuracy': 'Balanced accuracy' } as const;

export function getSampleDesign(run: CategoryRun, rows: readonly number[]): Required<SampleDesign> {
  const isCrossValidated = !run.applied && rows.some((row) => run.records[row].split === 'train');
  return { groups: getGroups(run), isCrossValidated };
}

/** Balanced accuracy leads if the classes are imbalanced, among the evaluated records or all. A course defines its own metric. */
function selectMetric({ records, model, result }: CategoryRun): Accuracy['metric'] {
  const groundTruth = encodeLabels(records, model.outputs);
  const [evaluatedSizes, sizes] = [result.evaluated, range(records.length)].map((rows) =>
    countClasses(groundTruth, rows, model.outputs.length),
  );
  const hasImbalance = isImbalanced(evaluatedSizes) || isImbalanced(sizes.filter((_, index) => evaluatedSizes[index]));
  return hasImbalance && !isCourseRecipe(model.recipe) ? 'balanced-accuracy' : 'accuracy';
}

/** The accuracy of each variant, and the first variant's on each split. That of `train` is cross-validated. */
export function evaluateCategories(run: CategoryRun) {
  const { evaluated, variants, scoredRows } = run.result;
  const groundTruth = encodeLabels(run.records, run.model.outputs);
  const metric = selectMetric(run);
  const evaluate = (predicted: Int32Array, rows: readonly number[]) =>
    computeAccuracy(groundTruth, predicted, rows, getSampleDesign(run, rows), metric);
  const splits: Partial<Record<Split, Accuracy>> = Object.fromEntries(
    Object.entries(scoredRows ?? {}).flatMap(([split, rows]) =>
      rows.length > 0 ? [[split, evaluate(variants[0].predicted, rows)]] : [],
    ),
  );
  return {
    groundTruth,
    metric,
    design: getSampleDesign(run, evaluated),
    accuracies: variants.map(({ predicted }) => evaluate(predicted, evaluated)),
    splits,
  };
}
