import { getFileName } from '../dataset/paths.ts';
import type { DataRecord } from '../dataset/record.ts';
import type { Interval } from '../evaluate/interval.ts';
import { toDisplayScore } from '../evaluate/ranking.ts';
import type { ScoreScale } from '../learn/learner.ts';

export { formatCount, formatInteger } from '../dataset/limits.ts';

const MISSING_VALUE = '–';

export function formatDecimal(value: number, digits = 2): string {
  return Number.isFinite(value) ? value.toFixed(digits) : MISSING_VALUE;
}

export function formatPercent(fraction: number, digits = 0): string {
  return Number.isFinite(fraction) ? `${formatDecimal(fraction * 100, digits)}%` : MISSING_VALUE;
}

export function formatPercentRange({ low, high }: Interval, digits = 0): string {
  return `${formatDecimal(low * 100, digits)} to ${formatPercent(high, digits)}`;
}

/** A probability in per cent, or a margin as it is. */
export function formatScore(score: number, scale: ScoreScale): string {
  return scale === 'log-odds' ? formatPercent(toDisplayScore(score, scale)) : formatDecimal(score);
}

/** The file name of its first image, or else its id. */
export function getRecordName({ id, images }: DataRecord): string {
  return images.length > 0 ? getFileName(images[0]) : id;
}
