// Precision by rank and precision against recall, for any number of rankings.
import {
  computePrecisionCurve,
  computePrecisionRecallCurve,
  getPrecision,
  type PrecisionPoint,
  type RankedRelevance,
} from '../../evaluate/ranking.ts';
import { formatInteger, formatPercent } from '../format.ts';
import type { Axis, LineChart } from './line-chart.ts';

export interface NamedRanking {
  readonly name: string;
  readonly relevance: RankedRelevance;
}

export interface PrecisionCurve {
  readonly name: string;
  /** By ascending `x`, which is the rank or the recall. */
  readonly points: readonly (PrecisionPoint & { readonly x: number })[];
}

export interface PrecisionPlot extends LineChart {
  readonly curves: readonly PrecisionCurve[];
}

const MAX_DRAWN_POINTS = 1000;

const createPercentAxis = (title: string): Axis => ({ title, domain: [0, 1], format: (value) => formatPercent(value) });

/** At most about `maxCount` evenly spaced `points`, with the first and the last. */
export function samplePoints<Point>(points: readonly Point[], maxCount: number): Point[] {
  const step = Math.ceil(points.length / maxCount);
  return points.filter((_, index) => index === 0 || (index + 1) % step === 0 || index === points.length - 1);
}

export function createPrecisionPlot(title: string, rankings: readonly NamedRanking[], depth: number): PrecisionPlot {
  const curves = rankings.map(({ name, relevance }) => ({
    name,
    points: computePrecisionCurve(relevance.slice(0, depth)).map((point) => ({ ...point, x: point.k })),
  }));
  const rankCount = Math.max(1, ...rankings.map(({ relevance }) => Math.min(depth, relevance.length)));
  return {
    title,
    x: { title: 'Rank k', domain: [0, rankCount], format: formatInteger, isInteger: true },
    y: createPercentAxis('Precision@k'),
    curves,
    series: curves.map(({ name, points }) => ({
      name,
      points: samplePoints(points, MAX_DRAWN_POINTS).map((point) => [point.x, getPrecision(point)]),
    })),
  };
}

/** Drawn in steps, so that the area under a curve is its average precision. */
export function createPrecisionRecallPlot(title: string, rankings: readonly NamedRanking[]): PrecisionPlot {
  const curves = rankings.map(({ name, relevance }) => ({
    name,
    points: computePrecisionRecallCurve(relevance).map((point, _, { length }) => ({
      ...point,
      x: point.relevantCount / length,
    })),
  }));
  return {
    title,
    x: createPercentAxis('Recall'),
    y: createPercentAxis('Precision'),
    curves,
    series: curves.map(({ name, points }) => ({
      name,
      points: samplePoints(points, MAX_DRAWN_POINTS / 2).flatMap((point, index, drawn) =>
        [drawn[index - 1]?.x ?? 0, point.x].map((recall) => [recall, getPrecision(point)] as const),
      ),
    })),
  };
}
