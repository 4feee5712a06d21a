// The names of a column's values as evidence, through the text model. They need no example.
import { type Descriptions, scoreDescriptions } from '../../learn/descriptions.ts';
import { argMax, mean } from '../../math/arrays.ts';
import { getRows } from '../../math/matrix.ts';
import { projectFeatures } from '../../math/products.ts';
import { type Features, takeVectors, type Vectors } from '../../math/vectors.ts';
import type { PipelineContext } from '../context.ts';
import { describeOutputs, listNamePrompts } from '../descriptions.ts';
import { TEXT_MODEL_ID } from '../presets/pretrained.ts';
import type { FittedExtractor } from '../run.ts';
import type { ColumnModel } from './model.ts';
import type { ImageInputs } from './sources.ts';

/** Each takes the text encoder a fifth of a second. The rarer values get a margin of 0. */
const MAX_DESCRIBED_VALUE_COUNT = 50;
/** Gives the logits the scale of the other sources' margins. */
const MARGIN_SCALE = 0.25;

export function findTextModelEmbeddings(
  extractors: readonly FittedExtractor[],
  features: Features,
): Vectors | undefined {
  return features[extractors.findIndex(({ settings }) => settings.kind === TEXT_MODEL_ID)];
}

/** `values` are sorted by frequency. Undefined where there are none. */
export async function describeValues(
  context: PipelineContext,
  values: readonly string[],
): Promise<Descriptions | undefined> {
  if (values.length === 0) return undefined;
  return describeOutputs(context, values.slice(0, MAX_DESCRIBED_VALUE_COUNT).map(listNamePrompts));
}

/** For each of `recordIndices`, the margins of the described values, about their mean. */
export function scoreValueNames({ weights }: Descriptions, embeddings: Vectors, recordIndices: readonly number[]) {
  return getRows(projectFeatures([takeVectors(embeddings, recordIndices)], weights)).map((logits) => {
    const meanLogit = mean(logits);
    return logits.map((logit) => MARGIN_SCALE * (logit - meanLogit));
  });
}

/** Whether the column's candidates come from the names of its values, and nothing has measured their precision yet. */
export function hasOnlySuggestions({ descriptions, sampling, reason }: ColumnModel): boolean {
  return descriptions !== undefined && reason !== undefined && !sampling.isRandom;
}

/** 1 for "none of these". Too few examples cannot tell what is unusual, so until then no name must fit the image. */
export function flagNovelRecords(model: ColumnModel, { embeddings, hasImage, isNovel }: ImageInputs): Uint8Array {
  if (!model.descriptions || !embeddings || !hasOnlySuggestions(model)) return isNovel;
  const rows = getRows(scoreDescriptions(model.descriptions, embeddings));
  return Uint8Array.from(rows, (row, recordIndex) => Number(hasImage(recordIndex) && row[argMax(row)] < 0));
}
