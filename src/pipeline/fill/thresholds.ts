/**
 * The lowest thresholds at which the filled cells meet each target precision.
 *
 *   estimate = the filled gaps' mean confidence + the mean of (correct - confidence) over the samples above the threshold
 *
 * The second term is taken for each pattern, and weighted by the pattern's fraction of the filled gaps. So the estimate
 * follows gaps that are harder than the examples, or have fewer inputs.
 */
import { computeWilsonInterval } from '../../evaluate/interval.ts';
import { range, sum } from '../../math/arrays.ts';
import { countOccurrences } from '../../text/words.ts';
import { type CurvePoint, UNREACHABLE_THRESHOLD } from './result.ts';

/** A value that is more likely wrong than right is never filled. */
export const MIN_THRESHOLD = 0.5;
/** In standard errors: the estimate must exceed the target by this margin, for a one-sided confidence of 70%. */
const MARGIN_SCORE = 0.52;
/** The margin is at most this fraction of the allowed errors, so that a few examples still fill the surest cells. */
const MAX_MARGIN_FRACTION = 0.5;
/**
 * Half of a pattern's samples, up to this count, shrink the second term towards 0: the confidences are calibrated on
 * all of them, and vary less than it does.
 */
const MAX_PSEUDO_SAMPLE_COUNT = 150;
/** The second term is averaged over this many thresholds on each side, so that a run of errors does not decide. */
const SMOOTHING_RADIUS = 10;

const PRECISIONS = range(100).map((step) => (100 + step) / 200);
/** Even steps in log-odds, from `MIN_THRESHOLD` to 0.9997. */
const THRESHOLDS = range(161).map((step) => Math.fround(1 / (1 + Math.exp(-step / 20))));

/** The first candidate of a gap or of a calibration sample. */
export interface Prediction {
  readonly patternIndex: number;
  readonly confidence: number;
  readonly isMined: boolean;
}

export interface Sample extends Prediction {
  readonly isCorrect: boolean;
  readonly weight: number;
  readonly groupSize: number;
}

/** Sums over one stratum, which is a pattern and a source. Entry `level` covers the confidences from that threshold up. */
function createStratum(sampleCount: number) {
  const createSums = () => new Float64Array(THRESHOLDS.length + 1);
  const sums = {
    count: createSums(),
    confidence: createSums(),
    weight: createSums(),
    squaredWeight: createSums(),
    residual: createSums(),
  };
  return { sums, pseudoCount: Math.min(sampleCount / 2, MAX_PSEUDO_SAMPLE_COUNT) };
}

type Stratum = ReturnType<typeof createStratum>;

function accumulateStrata(gaps: readonly Prediction[], samples: readonly Sample[]) {
  const sampleCounts = countOccurrences(samples.map(({ patternIndex }) => patternIndex));
  const strata = { mined: new Map<number, Stratum>(), predicted: new Map<number, Stratum>() };
  function locate({ patternIndex, confidence, isMined }: Prediction): [Stratum, level: number] {
    const strataByPattern = isMined ? strata.mined : strata.predicted;
    const stratum = strataByPattern.get(patternIndex) ?? createStratum(sampleCounts.get(patternIndex) ?? 0);
    strataByPattern.set(patternIndex, stratum);
    return [stratum, THRESHOLDS.findLastIndex((threshold) => confidence >= threshold)];
  }
  for (const gap of gaps.filter(({ confidence }) => confidence >= MIN_THRESHOLD)) {
    const [{ sums }, level] = locate(gap);
    sums.count[level]++;
    sums.confidence[level] += gap.confidence;
  }
  for (const sample of samples.filter(({ confidence }) => confidence >= MIN_THRESHOLD)) {
    const [{ sums }, level] = locate(sample);
    sums.weight[level] += sample.weight;
    // The members of a group are not independent.
    sums.squaredWeight[level] += sample.weight ** 2 * sample.groupSize;
    sums.residual[level] += sample.weight * (Number(sample.isCorrect) - sample.confidence);
  }
  const [mined, predicted] = [[...strata.mined.values()], [...strata.predicted.values()]];
  for (const sums of [...mined, ...predicted].flatMap((stratum) => Object.values(stratum.sums)))
    for (let level = THRESHOLDS.length - 1; level >= 0; level--) sums[level] += sums[level + 1];
  return { mined, predicted };
}

/** Sums over the filled gaps. `errorScale` is that of 1 / sqrt(the effective sample size), as patterns share examples. */
interface Totals {
  readonly count: number;
  readonly correctCount: number;
  readonly errorScale: number;
}

function sumTotals(totals: readonly Totals[]): Totals {
  const sumField = (field: keyof Totals) => sum(totals.map((entry) => entry[field]));
  return { count: sumField('count'), correctCount: sumField('correctCount'), errorScale: sumField('errorScale') };
}

function computeTotals({ sums, pseudoCount }: Stratum, level: number): Totals {
  const { count, confidence, weight, squaredWeight, residual } = sums;
  const sampleSize = weight[level] && weight[level] ** 2 / squaredWeight[level];
  const sumNearLevel = (values: Float64Array) =>
    sum(values.subarray(Math.max(level - SMOOTHING_RADIUS, 0), level + SMOOTHING_RADIUS + 1));
  const correction =
    sampleSize && ((sumNearLevel(residual) / sumNearLevel(weight)) * sampleSize) / (sampleSize + pseudoCount);
  return {
    count: count[level],
    correctCount: Math.min(confidence[level] + count[level] * correction, count[level]),
    errorScale: count[level] / Math.sqrt(sampleSize + 1),
  };
}

function meetsTarget({ count, correctCount, errorScale }: Totals, precision: number): boolean {
  const margin = MARGIN_SCORE * Math.sqrt(precision * (1 - precision)) * errorScale;
  return correctCount >= precision * count + Math.min(margin, MAX_MARGIN_FRACTION * (1 - precision) * count);
}

/** One point for each precision of the slider, and one for `targetPrecision`. */
export function computeCurve(
  gaps: readonly Prediction[],
  samples: readonly Sample[],
  targetPrecision: number,
): CurvePoint[] {
  const strata = accumulateStrata(gaps, samples);
  const levels = range(THRESHOLDS.length + 1);
  const [mined, predicted] = [strata.mined, strata.predicted].map((sourceStrata) =>
    levels.map((level) => sumTotals(sourceStrata.map((stratum) => computeTotals(stratum, level)))),
  );
  const precisions = [...new Set([...PRECISIONS, targetPrecision])].sort((a, b) => a - b);
  return precisions.map((precision) => {
    // The last level fills nothing, which meets any target.
    const getMinedLevel = (start: number) =>
      mined.findIndex((totals, level) => level >= start && meetsTarget(totals, precision));
    const getTotals = (level: number) => sumTotals([predicted[level], mined[getMinedLevel(level)]]);
    const level = levels.findIndex((candidate) => meetsTarget(getTotals(candidate), precision));
    const { count, correctCount, errorScale } = getTotals(level);
    const estimate = count && correctCount / count;
    // The filled cells are themselves a sample of what the model would do.
    const trialCount = count && 1 / ((errorScale / count) ** 2 + 1 / count);
    return {
      precision,
      threshold: THRESHOLDS[level] ?? UNREACHABLE_THRESHOLD,
      minedThreshold: THRESHOLDS[getMinedLevel(level)] ?? UNREACHABLE_THRESHOLD,
      coverage: count && count / gaps.length,
      estimate,
      ...computeWilsonInterval(estimate * trialCount, trialCount),
    };
  });
}
