// Divides the training of a categories model between the engine and the pool. No result depends on the pool's size.
import { difference } from 'es-toolkit';
import type { Examples } from '../../learn/learner.ts';
import { fitAndScoreNovelty, type NoveltyDetector } from '../../learn/novelty.ts';
import { range, takeElements } from '../../math/arrays.ts';
import { multiplyByteRowsInParts } from '../../math/byte-products.ts';
import { createRandom } from '../../math/random.ts';
import { takeFeatureRows } from '../../math/vectors.ts';
import { fitClassifier, getLearner } from '../classifiers.ts';
import type { PipelineContext } from '../context.ts';
import { getExtractorHash } from '../features/image-pass.ts';
import type { RecipeFor } from '../recipe.ts';
import { findImageFeatures } from './category-scores.ts';
import type { TrainingInput } from './job.ts';

/** Each part returns a whole matrix, so more parts cost more in copying than they save. */
const MAX_GRAM_PART_COUNT = 4;

/** `novelties` has an entry for each record, which is 0 for a training record. */
type Novelty = { readonly detector: NoveltyDetector; readonly novelties: Float32Array } | undefined;
type DetectNovelty = () => Promise<Novelty>;

/** Returns the function that fits a detector on `trainingRows` and scores the other rows, if there are enough images. */
export async function prepareNovelty(
  context: PipelineContext,
  { seed, maxSide }: RecipeFor<'categories'>,
  { features, extractors, groups, images, recordIndices }: TrainingInput,
  trainingRows: readonly number[],
): Promise<DetectNovelty> {
  const { cache, dataset, pool } = context;
  const featureIndices = findImageFeatures(extractors);
  const trainingGroups = Int32Array.from(takeElements(groups, trainingRows));
  const key = cache.computeKey(
    'category-novelty',
    seed,
    // The revision covers imported embeddings.
    dataset.revision,
    takeElements(extractors, featureIndices).map((extractor) => getExtractorHash(context, extractor, maxSide)),
    images.map((recordImages) => recordImages.map(({ contentHash }) => contentHash).join()).join(' '),
    ...[recordIndices, trainingRows].map((indices) => Int32Array.from(indices)),
    trainingGroups,
  );
  const cachedNovelty = await cache.get<NonNullable<Novelty>>(key, false);

  return async () => {
    if (cachedNovelty) return cachedNovelty;
    const imageFeatures = takeElements(features, featureIndices);
    const otherRows = difference(range(groups.length), trainingRows);
    // One core is left to the engine, which trains meanwhile.
    const maxWorkerCount = Math.max(pool.size - 1, 1);
    const result = await fitAndScoreNovelty(
      {
        imageFeatures: takeFeatureRows(imageFeatures, trainingRows),
        groups: trainingGroups,
        scoredFeatures: takeFeatureRows(imageFeatures, otherRows),
      },
      createRandom(seed, 5),
      (request) => pool.computeResiduals({ ...request, maxWorkerCount }),
    );
    if (!result) return undefined;
    const novelty = { detector: result.detector, novelties: new Float32Array(groups.length) };
    otherRows.forEach((rowIndex, index) => (novelty.novelties[rowIndex] = result.novelties[index]));
    cache.put(key, novelty, false);
    return novelty;
  };
}

/** The pool first computes the learner's Gram matrices, and then the novelties while this thread fits the learner. */
export async function fitWithPool(
  { pool, signal }: PipelineContext,
  { learner, seed }: RecipeFor<'categories'>,
  examples: Examples,
  detectNovelty?: DetectNovelty,
) {
  const partCount = Math.min(pool.size, MAX_GRAM_PART_COUNT);
  const preparation =
    partCount > 1
      ? getLearner(learner).prepare?.(examples, (vectors) =>
          multiplyByteRowsInParts(vectors, partCount, (inputs) => pool.sumByteProducts({ inputs })),
        )
      : undefined;
  const pendingNovelty = detectNovelty?.();
  // If the fit throws, nothing awaits the novelties.
  pendingNovelty?.catch(() => undefined);
  await preparation;
  signal?.throwIfAborted();
  return { mainFit: fitClassifier(examples, learner, seed), pendingNovelty };
}
