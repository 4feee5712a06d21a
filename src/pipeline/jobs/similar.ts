// Each record's nearest neighbours. It needs neither labels nor text.
import { embedFeatures, fitCentres } from '../../learn/neighbours/embedding.ts';
import { buildNeighbourGraph } from '../../learn/neighbours/neighbour-graph.ts';
import { createRandom } from '../../math/random.ts';
import { type Features, getRowCount } from '../../math/vectors.ts';
import type { PipelineContext } from '../context.ts';
import type { RecipeFor } from '../recipe.ts';
import type { Job, JobOutput } from './job.ts';

const NEIGHBOUR_COUNT = 20;

function findNeighbours(
  { clock }: PipelineContext,
  features: Features,
  { seed, rerank }: RecipeFor<'similar'>,
): JobOutput {
  const rowCount = getRowCount(features);
  const advance = clock.begin('Finding neighbours', rowCount);
  const vectors = embedFeatures(features, fitCentres(features));
  const graph = buildNeighbourGraph(vectors, NEIGHBOUR_COUNT, createRandom(seed), {
    rerank,
    onProgress: (fraction) => advance(Math.floor(fraction * rowCount)),
  });
  const similarities = graph.similarities.map((cosine) => Math.min(cosine, 1));
  return { result: { job: 'similar', ...graph, similarities }, notices: [] };
}

export const similarJob: Job<RecipeFor<'similar'>> = {
  plan: (context, recipe) => ({
    needsGroups: false,
    split: () => ({
      imageRecords: context.dataset.records,
      textRecords: context.dataset.records,
      train: ({ features, records }) => ({
        ...findNeighbours(context, features, recipe),
        model: { targets: [], outputs: [] },
        splits: records.map(({ split }) => split),
      }),
    }),
  }),
  apply: (context, { model, features }) => findNeighbours(context, features, model.recipe as RecipeFor<'similar'>),
};
