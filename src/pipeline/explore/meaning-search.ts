// Scores every record of a dataset against a phrase, with the text model.
import { computeBackgroundLogits } from '../../learn/descriptions.ts';
import { dotFloats } from '../../math/arrays.ts';
import { getRows } from '../../math/matrix.ts';
import type { PipelineContext } from '../context.ts';
import { describeOutputs, type MatchThreshold } from '../descriptions.ts';
import { embedImages } from '../features/embedding-pass.ts';
import { listImagePaths } from '../features/extract-features.ts';
import { TEXT_MODEL_ID } from '../presets/pretrained.ts';

/** Strict, because most images are expected not to match, and often none does. */
const SEARCH_THRESHOLD: MatchThreshold = { margin: 2, minLogit: -10 };

/** One entry for each readable image. It refers to the cached embeddings, and copies none. */
export interface MeaningIndex {
  readonly recordIndices: readonly number[];
  readonly embeddings: readonly Float32Array[];
  readonly backgroundLogits: Float32Array;
}

/** Embeds the images that are not cached, and loads the text encoder, so that the first query is as fast as the rest. */
export async function createMeaningIndex(context: PipelineContext): Promise<MeaningIndex> {
  const { records } = context.dataset;
  const settings = { kind: TEXT_MODEL_ID } as const;
  const pass = await embedImages(context, settings, listImagePaths(records));
  const getRow = pass.createRowGetter({ settings, state: undefined });
  const entries = records.flatMap(({ images }, recordIndex) =>
    images
      .filter((path) => pass.getError(path) === undefined)
      .map((path) => ({ recordIndex, embedding: getRow(path) as Float32Array })),
  );
  const embeddings = entries.map(({ embedding }) => embedding);
  const { background } = await describeOutputs(context, [], SEARCH_THRESHOLD);
  await context.encoders.getTextEncoder();
  const vectors = { kind: 'dense', width: background.weights.cols, rows: embeddings } as const;
  return {
    recordIndices: entries.map(({ recordIndex }) => recordIndex),
    embeddings,
    backgroundLogits: computeBackgroundLogits(background, vectors),
  };
}

/** For each phrase and record, the log-odds that its best image shows the phrase. -Infinity without an image. */
export async function scorePhrases(
  context: PipelineContext,
  { recordIndices, embeddings, backgroundLogits }: MeaningIndex,
  phrases: readonly string[],
): Promise<Float32Array[]> {
  const { weights } = await describeOutputs(
    context,
    phrases.map((phrase) => [phrase]),
  );
  return getRows(weights).map((phraseWeights) => {
    const scores = new Float32Array(context.dataset.records.length).fill(-Infinity);
    recordIndices.forEach((recordIndex, index) => {
      const score = dotFloats(embeddings[index], phraseWeights) - backgroundLogits[index];
      scores[recordIndex] = Math.max(scores[recordIndex], score);
    });
    return scores;
  });
}
