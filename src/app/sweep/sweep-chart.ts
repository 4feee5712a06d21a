import { scaleLinear } from 'd3-scale';
import { range } from '../../math/arrays.ts';
import type { Sweep } from '../../storage/project.ts';
import type { LineChart } from '../charts/line-chart.ts';
import { formatPercent } from '../format.ts';

/** Wide enough for every round tick to be a whole percentage. */
const MIN_SCORE_RANGE = 0.05;

/** The values are spaced evenly, since they usually grow by a factor. */
export function createSweepChart({ title, metric, points }: Sweep): LineChart {
  const scores = points.map(({ score }) => score);
  const low = Math.min(...scores, 1 - MIN_SCORE_RANGE);
  const [min, max] = scaleLinear([low, Math.max(...scores, low + MIN_SCORE_RANGE)], [0, 1])
    .nice(5)
    .domain();
  return {
    title: `${metric} by ${title}`,
    x: {
      title,
      domain: [-0.5, points.length - 0.5],
      ticks: range(points.length),
      format: (index) => `${points[index].value}`,
    },
    y: { title: metric, domain: [min, max], format: (score) => formatPercent(score) },
    series: [{ name: metric, points: scores.map((score, index) => [index, score]) }],
    formatPoint: (score) => formatPercent(score, 1),
  };
}
