// A line chart as data, and its layout.
import { scaleLinear } from 'd3-scale';

export interface Axis {
  readonly title: string;
  readonly domain: readonly [min: number, max: number];
  readonly format: (value: number) => string;
  /** By default, round values of `domain`. */
  readonly ticks?: readonly number[];
  readonly isInteger?: boolean;
}

interface Series {
  readonly name: string;
  readonly points: readonly (readonly [x: number, y: number])[];
}

export interface LineChart {
  readonly title: string;
  readonly x: Axis;
  readonly y: Axis;
  readonly series: readonly Series[];
  /** Marks each point, and labels it with this text. */
  readonly formatPoint?: (y: number) => string;
}

export interface LineChartSize {
  readonly width: number;
  /** Without the title and the legend, which add to it. */
  readonly plotHeight: number;
  /** For a file or a report, which has no heading or tab around the chart to say what it shows. */
  readonly isStandalone?: boolean;
}

/** They differ in pattern as well as colour, and read on a light or a dark page. */
export const STROKES = [
  { stroke: 'var(--accent)', strokeWidth: 2.25 },
  { stroke: 'var(--wrong)', strokeDasharray: '6 3' },
  { stroke: '#3b7dd8', strokeDasharray: '2 2' },
  { stroke: '#a67c00', strokeDasharray: '8 2 2 2' },
  { stroke: '#9b59b6' },
  { stroke: '#808080', strokeDasharray: '4 4' },
  { stroke: '#d1498f', strokeDasharray: '11 3' },
  { stroke: '#4f9627', strokeDasharray: '6 2 2 2 2 2' },
];

export const TITLE_HEIGHT = 26;
export const LEGEND_LINE_WIDTH = 22;
const LEGEND_ROW_HEIGHT = 17;
const MARGIN = { left: 54, right: 18, top: 10, bottom: 38 };
const POINT_LABEL_HEIGHT = 12;
const MIN_TICK_SPACING = { x: 64, y: 36 };
const MAX_TICK_COUNT = 5;
/** In ems. Text cannot be measured where the report is rendered, so these err on the wide side. */
const CHARACTER_WIDTHS = { latin: 0.6, other: 1 };

export function estimateTextWidth(text: string, fontSize: number): number {
  const wideCount = text.match(/[\u2e80-\uffff]/g)?.length ?? 0;
  return fontSize * (wideCount * CHARACTER_WIDTHS.other + (text.length - wideCount) * CHARACTER_WIDTHS.latin);
}

/** A title is 13 pixels and bold, which is about as wide as regular text of this size. */
export const TITLE_MEASURING_SIZE = 14.5;

function truncateText(text: string, fontSize: number, maxWidth: number): string {
  const fraction = maxWidth / estimateTextWidth(text, fontSize);
  const characters = Array.from(text);
  return fraction >= 1 ? text : `${characters.slice(0, Math.floor(fraction * characters.length) - 1).join('')}…`;
}

function layOutAxis({ domain, ticks, isInteger }: Axis, range: readonly [number, number], minSpacing: number) {
  const scale = scaleLinear(domain, range);
  const tickCount = Math.min(MAX_TICK_COUNT, Math.abs(range[1] - range[0]) / minSpacing);
  return {
    scale: (value: number) => Math.round(scale(value) * 10) / 10,
    ticks: ticks ?? scale.ticks(Math.max(2, tickCount)).filter((tick) => !isInteger || Number.isInteger(tick)),
  };
}

export type LineChartLayout = ReturnType<typeof computeLineChartLayout>;

export function computeLineChartLayout(chart: LineChart, { width, plotHeight, isStandalone }: LineChartSize) {
  const [left, right] = [MARGIN.left, width - MARGIN.right];
  const cursor = { x: left, y: isStandalone ? TITLE_HEIGHT : 0 };
  const legend = (isStandalone || chart.series.length > 1 ? chart.series : []).map(({ name }) => {
    const text = truncateText(name, 11, width - left - LEGEND_LINE_WIDTH - 6);
    const entryWidth = LEGEND_LINE_WIDTH + 6 + estimateTextWidth(text, 11);
    if (cursor.x > left && cursor.x + entryWidth > width) [cursor.x, cursor.y] = [left, cursor.y + LEGEND_ROW_HEIGHT];
    const entry = { text, x: cursor.x, y: cursor.y + LEGEND_ROW_HEIGHT / 2 };
    cursor.x += entryWidth + 12;
    return entry;
  });
  const headerHeight = cursor.y + (legend.length > 0 ? LEGEND_ROW_HEIGHT : 0);
  const height = headerHeight + plotHeight;
  const [top, bottom] = [
    headerHeight + MARGIN.top + (chart.formatPoint ? POINT_LABEL_HEIGHT : 0),
    height - MARGIN.bottom,
  ];
  return {
    ...{ width, height, left, right, top, bottom, legend },
    title: isStandalone ? truncateText(chart.title, TITLE_MEASURING_SIZE, width) : undefined,
    x: layOutAxis(chart.x, [left, right], MIN_TICK_SPACING.x),
    y: layOutAxis(chart.y, [bottom, top], MIN_TICK_SPACING.y),
  };
}
