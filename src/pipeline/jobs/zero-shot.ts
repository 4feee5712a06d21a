// The parts of a categories job whose classes are described by their names.
import { normaliseLabel } from '../../dataset/labels.ts';
import type { Examples } from '../../learn/learner.ts';
import { fitCentres } from '../../learn/neighbours/embedding.ts';
import { argMax, sigmoid, sum } from '../../math/arrays.ts';
import { getRows, type Matrix } from '../../math/matrix.ts';
import type { PipelineContext } from '../context.ts';
import { describeOutputs, listNamePrompts } from '../descriptions.ts';
import { TEXT_MODEL_ID } from '../presets/pretrained.ts';
import type { TrainingInput } from './job.ts';

/** The typed names in their order, then the other labels. A label's spelling replaces that of an equal name. */
export function listDescribedClasses(classNames: readonly string[], labels: readonly string[]): string[] {
  const spellings = new Map([...classNames.toReversed(), ...labels].map((name) => [normaliseLabel(name), name]));
  const names = classNames.filter((name) => name.trim()).map((name) => spellings.get(normaliseLabel(name)) ?? name);
  const classes = [...new Set([...names, ...labels])];
  if (classes.length > 0) return classes;
  throw new Error('Sorting by class names needs at least one name. Type the names on the Categories screen.');
}

/** Undefined unless the text model is one of the features. */
export async function describeClasses(
  context: PipelineContext,
  classes: readonly string[],
  { extractors, features }: TrainingInput,
): Promise<Examples['descriptions']> {
  const feature = extractors.findIndex(({ settings }) => settings.kind === TEXT_MODEL_ID);
  if (feature < 0) return undefined;
  const [centre] = fitCentres([features[feature]]);
  return { ...(await describeOutputs(context, classes.map(listNamePrompts))), feature, centre };
}

/** 1 where "none of these", which has the probability that the classes leave, is likelier than the best class. */
export function flagUndescribedRows(scores: Matrix): Uint8Array {
  return Uint8Array.from(getRows(scores), (row) => {
    const probabilities = row.map(sigmoid);
    return Number(1 - sum(probabilities) > probabilities[argMax(probabilities)]);
  });
}
