/**
 * Detects images unlike the training images. For each feature, an image's distance from a sample of reference images is
 * the part of it that they cannot reconstruct in a Gaussian kernel's space (Kemmler, Rodner and Denzler 2010):
 *
 *   residual(x) = 1 - k(x)' (K + ridge I)^-1 k(x)
 *
 * Its excess runs from 0, for a typical held-out training image, to 1, for a vector orthogonal to every reference. The
 * largest excess counts, since features notice different images: colour a landscape among products, and shape a blank.
 */
import { range, splitIntoChunks, takeElements } from '../math/arrays.ts';
import type { Random } from '../math/random.ts';
import { type ByteVectors, type Features, getRowCount, isEmptyRow, type Row, type Vectors } from '../math/vectors.ts';
import {
  COLUMN_RUN_LENGTH,
  computeResiduals,
  listReducedRows,
  reduceRows,
  type ResidualRequest,
  type Residuals,
} from './novelty-residuals.ts';

/** A row that scores above this is "none of these". */
export const NOVELTY_THRESHOLD = 0.5;

const MIN_GROUP_COUNT = 5;
const MAX_REFERENCE_COUNT = 512;
const MAX_CALIBRATION_COUNT = 2500;
/** A longer vector is sampled at random columns, which nearly preserves its cosines. */
const MAX_FEATURE_WIDTH = 4096;
/** Bounds the size of the references, in bytes each. */
const MAX_TOTAL_WIDTH = 9000;
/** Bounds the reduced rows that are in memory at a time. */
const BATCH_SIZE = 8192;

const TYPICAL_QUANTILE = 0.8;
/** About 1% of the training images would be flagged. */
const THRESHOLD_QUANTILE = 0.988;
/** A few images do not show the tail, so the threshold is at least this over the square root of their count. */
const SMALL_SAMPLE_FACTOR = 4;
/** Below 1, so that a blank image is flagged however few or varied the training images are. */
const MAX_THRESHOLD = 0.9;
/** Of the unrelated residual to the typical one, for where a few references hardly reconstruct anything. */
const MIN_RESIDUAL_RATIO = 1.08;

interface FeatureReferences {
  /** The columns of the feature that are compared. */
  readonly columns: Uint32Array;
  /** Unit vectors. */
  readonly references: ByteVectors;
}

/** The residuals at which the excess is 0 and 1. */
interface ResidualRange {
  readonly typical: number;
  readonly unrelated: number;
}

/** Plain data. */
export interface NoveltyDetector {
  readonly features: readonly (FeatureReferences & ResidualRange)[];
  /** The excess that scores `NOVELTY_THRESHOLD`. */
  readonly threshold: number;
}

const findImageRows = (features: Features) =>
  range(getRowCount(features)).filter((row) => features.some(({ rows }) => !isEmptyRow(rows[row])));

function getQuantile(values: ArrayLike<number>, fraction: number): number {
  return Float64Array.from(values).sort()[Math.min(Math.floor(fraction * values.length), values.length - 1)];
}

/** For each row, the largest excess of its features. `residuals` is features x rows. */
function computeMaxExcesses(ranges: readonly ResidualRange[], residuals: readonly (readonly number[])[]): number[] {
  return residuals[0].map((_, row) =>
    Math.max(
      ...ranges.map(({ typical, unrelated }, feature) => (residuals[feature][row] - typical) / (unrelated - typical)),
    ),
  );
}

function sampleColumns({ kind, width }: Vectors, maxWidth: number, random: Random): Uint32Array {
  const runLength = kind === 'bytes' ? COLUMN_RUN_LENGTH : 1;
  const runs = random.shuffle(range(width / runLength), Math.floor(maxWidth / runLength));
  return Uint32Array.from(runs.flatMap((run) => range(runLength).map((offset) => run * runLength + offset))).sort();
}

/** Undefined with too few distinct images. It uses one row of each group, and no row without an image. */
function selectReferences(imageFeatures: Features, groups: Int32Array, random: Random) {
  if (imageFeatures.length === 0) return undefined;
  const rowsByGroup = Map.groupBy(findImageRows(imageFeatures), (row) => groups[row]);
  const rows = random.shuffle([...rowsByGroup.values()], MAX_CALIBRATION_COUNT).map(([row]) => row);
  if (rows.length < MIN_GROUP_COUNT) return undefined;

  const longFeatureCount = imageFeatures.filter(({ width }) => width > MAX_TOTAL_WIDTH / imageFeatures.length).length;
  const maxWidth = Math.min(MAX_FEATURE_WIDTH, Math.floor(MAX_TOTAL_WIDTH / longFeatureCount));
  const features = imageFeatures.map((vectors): FeatureReferences => {
    const columns = sampleColumns(vectors, maxWidth, random);
    const reduced = reduceRows(vectors, rows.slice(0, MAX_REFERENCE_COUNT), columns);
    const referenceRows = listReducedRows(reduced).map(({ bytes, scale }) => ({ bytes: bytes.slice(), scale }));
    return { columns, references: { kind: 'bytes', width: reduced.width, rows: referenceRows } };
  });
  return { features, calibrationRows: rows.slice(MAX_REFERENCE_COUNT) };
}

const createRequest = ({ columns, references }: FeatureReferences, vectors: Vectors, rows: readonly number[]) => ({
  references,
  inputs: reduceRows(vectors, rows, columns),
});

/** `calibrations` has each feature's residuals of the calibration rows. */
function calibrateDetector(
  references: readonly FeatureReferences[],
  calibrations: readonly Residuals[],
): NoveltyDetector {
  const residuals = calibrations.map(({ ofReferences, ofInputs }) => [...ofReferences, ...ofInputs]);
  const features = references.map((featureReferences, feature) => {
    const typical = getQuantile(residuals[feature], TYPICAL_QUANTILE);
    const unrelated = Math.max(calibrations[feature].orthogonal, typical * MIN_RESIDUAL_RATIO);
    return { ...featureReferences, typical, unrelated };
  });
  const threshold = Math.max(
    getQuantile(computeMaxExcesses(features, residuals), THRESHOLD_QUANTILE),
    SMALL_SAMPLE_FACTOR / Math.sqrt(calibrations[0].ofReferences.length),
  );
  return { features, threshold: Math.min(threshold, MAX_THRESHOLD) };
}

/** `residuals` is features x `rows`. The other rows, up to `rowCount`, score 0. */
function convertToNovelties(
  { features, threshold }: NoveltyDetector,
  residuals: readonly (readonly number[])[],
  rows: readonly number[],
  rowCount: number,
): Float32Array {
  const scores = new Float32Array(rowCount);
  const halfWidth = Math.min(threshold / 3, 1 - threshold);
  computeMaxExcesses(features, residuals).forEach((excess, index) => {
    scores[rows[index]] = Math.min(Math.max(NOVELTY_THRESHOLD * (1 + (excess - threshold) / halfWidth), 0), 1);
  });
  return scores;
}

/** Undefined with too few distinct images. */
export function fitNoveltyDetector(
  imageFeatures: Features,
  groups: Int32Array,
  random: Random,
): NoveltyDetector | undefined {
  const selection = selectReferences(imageFeatures, groups, random);
  if (!selection) return undefined;
  const calibrations = selection.features.map((references, feature) =>
    computeResiduals(createRequest(references, imageFeatures[feature], selection.calibrationRows)),
  );
  return calibrateDetector(selection.features, calibrations);
}

/** For each row, from 0 (typical of the training images, or without an image) to 1 (unlike any of them). */
export function scoreNovelty(detector: NoveltyDetector, imageFeatures: Features): Float32Array {
  const rows = findImageRows(imageFeatures);
  const residuals = detector.features.map((references, feature) =>
    splitIntoChunks(rows, BATCH_SIZE).flatMap((batch) => [
      ...computeResiduals(createRequest(references, imageFeatures[feature], batch)).ofInputs,
    ]),
  );
  return convertToNovelties(detector, residuals, rows, getRowCount(imageFeatures));
}

/**
 * `fitNoveltyDetector`, then `scoreNovelty` of `scoredFeatures`, with the products left to `requestResiduals`. Each
 * feature's first request is made before this function returns, so the caller can do other work meanwhile.
 */
export async function fitAndScoreNovelty(
  { imageFeatures, groups, scoredFeatures }: { imageFeatures: Features; groups: Int32Array; scoredFeatures: Features },
  random: Random,
  requestResiduals: (request: ResidualRequest) => Promise<Residuals>,
) {
  const selection = selectReferences(imageFeatures, groups, random);
  if (!selection) return undefined;
  const { features, calibrationRows } = selection;
  const scoredRows = findImageRows(scoredFeatures);
  const results = await Promise.all(
    features.map(async (references, feature) => {
      const rows = [
        ...takeElements<Row>(imageFeatures[feature].rows, calibrationRows),
        ...takeElements<Row>(scoredFeatures[feature].rows, scoredRows),
      ];
      const vectors = { ...imageFeatures[feature], rows } as Vectors;
      const [firstBatch = [], ...otherBatches] = splitIntoChunks(range(rows.length), BATCH_SIZE);
      const first = await requestResiduals(createRequest(references, vectors, firstBatch));
      const residuals = [...first.ofInputs];
      for (const batch of otherBatches)
        residuals.push(...(await requestResiduals(createRequest(references, vectors, batch))).ofInputs);
      const ofInputs = Float64Array.from(residuals.slice(0, calibrationRows.length));
      return { calibration: { ...first, ofInputs }, scored: residuals.slice(calibrationRows.length) };
    }),
  );
  const detector = calibrateDetector(
    features,
    results.map(({ calibration }) => calibration),
  );
  const residuals = results.map(({ scored }) => scored);
  return { detector, novelties: convertToNovelties(detector, residuals, scoredRows, getRowCount(scoredFeatures)) };
}
