// Fits one feature's discriminant on every split, and weighs its two parts by their out-of-fold likelihood.
import { dotFloats, mean, range, splitIntoChunks, takeElements } from '../../math/arrays.ts';
import { detachBuffer } from '../../math/buffer-pool.ts';
import { getRows } from '../../math/matrix.ts';
import { createRowCache } from '../../math/row-cache.ts';
import { takeVectors, type Vectors } from '../../math/vectors.ts';
import {
  createBlock,
  type FeatureFit,
  type FeatureFitOptions,
  findExampleRows,
  lacksText,
} from '../svm/feature-fit.ts';
import { fitFusion, type GetMargins } from '../svm/fusion.ts';
import type { Split } from '../svm/nested-folds.ts';
import { computeMeanRow } from '../../math/row-means.ts';
import {
  combineParts,
  compareRows,
  computeDiscriminantMargins,
  type Discriminant,
  fitClassModel,
  type PartWeights,
} from './discriminant.ts';
import { fitSubspace, projectOnSubspace, type Subspace } from './subspace.ts';

/** Limits the examples x classes that the parts' weights are fitted on. */
const MAX_TUNING_MARGIN_COUNT = 1_000_000;
const SCALE_SAMPLE_SIZE = 100;
/** Bounds the margins that are held while the shortlists are chosen. */
const BATCH_SIZE = 1024;

/** Every comparison of a row with a class costs one multiplication for each dimension, so more classes get fewer. */
const selectDimensionCount = (classCount: number) => (classCount > 600 ? 96 : 160);

interface Projection {
  readonly maxDimensionCount: number;
  readonly centre: Float32Array;
  readonly subspace: Subspace;
  readonly coordinates: readonly Float32Array[];
}

/** They depend on no label or setting. */
const projections = createRowCache<Projection>();

function getProjection(vectors: Vectors, classCount: number): Projection {
  const [cached, maxDimensionCount] = [projections.get(vectors.rows), selectDimensionCount(classCount)];
  if (cached?.maxDimensionCount === maxDimensionCount) return cached;
  const rows = range(vectors.rows.length).filter((row) => !lacksText(vectors, row));
  const centre = computeMeanRow(vectors, rows);
  const subspace = fitSubspace(takeVectors(vectors, rows), centre, maxDimensionCount);
  return projections.set(vectors.rows, {
    maxDimensionCount,
    centre,
    subspace,
    coordinates: projectOnSubspace(subspace, vectors),
  });
}

/** One over the root mean square of the entries, or 0 if they are all 0. */
function computeInverseScale(rows: readonly Float32Array[]): number {
  const meanSquare = mean(rows.map((row) => dotFloats(row, row) / row.length));
  return meanSquare > 0 ? meanSquare ** -0.5 : 0;
}

export function fitDiscriminantFeature(
  vectors: Vectors,
  { folds, validation }: FeatureFitOptions,
): FeatureFit<Discriminant> {
  const { classes, groups, classWeights, fullSplit, outerSplits } = folds;
  const { centre, subspace, coordinates } = getProjection(vectors, classWeights.length);
  const rowsByClass = Map.groupBy(findExampleRows(vectors, classes), (row) => classes[row]);

  function fitSplit({ exampleWeights }: Split) {
    const classRows = classWeights.map((_, output) => {
      const rows = (rowsByClass.get(output) ?? []).filter((row) => exampleWeights[row] > 0);
      return { rows, groupCount: new Set(takeElements(groups, rows)).size };
    });
    return fitClassModel({ vectors, centre, coordinates }, classRows);
  }

  // Only the small parts of each fold's model are retained.
  const heldOutFolds = outerSplits.map((split) => {
    const model = fitSplit(split);
    const rows = splitIntoChunks(split.testRows, BATCH_SIZE).flatMap((batch) =>
      compareRows(model, takeVectors(vectors, batch), takeElements(coordinates, batch)),
    );
    if (model.means.kind === 'bytes') for (const { bytes } of model.means.rows) detachBuffer(bytes.buffer);
    return { hyperplanes: model.hyperplanes, rows };
  });
  function createGetter(fold: number, weights: PartWeights): GetMargins {
    const { hyperplanes, rows } = heldOutFolds[fold];
    return (indices) => combineParts(hyperplanes, takeElements(rows, indices), weights);
  }

  const samples = heldOutFolds.map(({ rows }) => rows.slice(0, SCALE_SAMPLE_SIZE));
  const subspaceScale = computeInverseScale(
    samples.flatMap(({ length }, fold) => getRows(createGetter(fold, [1, 0])(range(length)))),
  );
  const residualScale = computeInverseScale(samples.flat().map(({ residuals }) => residuals));
  const blocks = outerSplits.map((split, fold) => {
    const parts = [createGetter(fold, [subspaceScale, 0]), createGetter(fold, [0, residualScale])];
    return createBlock(classes, split, parts, (row) => !lacksText(vectors, row));
  });
  const prior = { featureWeights: [2, 1], classWeights, groupCounts: fullSplit.groupCounts, isFixed: false };
  const { weights } = fitFusion(blocks, prior, MAX_TUNING_MARGIN_COUNT).fusion;
  const partWeights = [weights[0] * subspaceScale, weights[1] * residualScale] as const;

  const model = { ...fitSplit(fullSplit), subspace, partWeights };
  return {
    model,
    // The margins are calibrated already.
    priorWeight: 1,
    likelihoods: [],
    outerMargins: outerSplits.map((_, fold) => createGetter(fold, partWeights)),
    validationMargins:
      validation && ((rows) => computeDiscriminantMargins(model, takeVectors(validation.vectors, rows))),
  };
}
