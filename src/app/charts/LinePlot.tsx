// The one drawing of a line chart. It needs no DOM, so screens, saved files and the report all use it.
import {
  computeLineChartLayout,
  LEGEND_LINE_WIDTH,
  type LineChart,
  type LineChartLayout,
  type LineChartSize,
  STROKES,
} from './line-chart.ts';

/** Unlike `dominant-baseline`, an offset centres text in every program that reads SVG. */
const CENTRED = { dy: '0.35em' };

export function ChartTitle({ text }: { text: string }) {
  return (
    <text y={14} fontSize={13} fontWeight={600} fill="var(--ink)" textAnchor="start">
      {text}
    </text>
  );
}

export function LinePlot({ chart, layout }: { chart: LineChart; layout: LineChartLayout }) {
  const { series, formatPoint } = chart;
  const { title, legend, height, left, right, top, bottom, x, y } = layout;
  const getStroke = (index: number) => ({ strokeWidth: 1.6, ...STROKES[index % STROKES.length] });
  return (
    <g fontSize={11} fill="var(--ink-soft)" textAnchor="middle">
      {title !== undefined && <ChartTitle text={title} />}
      {legend.map((entry, index) => (
        <g key={index} transform={`translate(${entry.x} ${entry.y})`}>
          <line x2={LEGEND_LINE_WIDTH} {...getStroke(index)} />
          <text x={LEGEND_LINE_WIDTH + 6} {...CENTRED} textAnchor="start" fill="var(--ink)">
            {entry.text}
          </text>
        </g>
      ))}
      {y.ticks.map((tick) => (
        <g key={tick} transform={`translate(0 ${y.scale(tick)})`}>
          <line x1={left} x2={right} stroke="var(--line)" />
          <text x={left - 6} {...CENTRED} textAnchor="end">
            {chart.y.format(tick)}
          </text>
        </g>
      ))}
      {x.ticks.map((tick) => (
        <g key={tick} transform={`translate(${x.scale(tick)} ${bottom})`}>
          <line y2={4} stroke="var(--ink-soft)" />
          <text y={16}>{chart.x.format(tick)}</text>
        </g>
      ))}
      <line x1={left} x2={right} y1={bottom} y2={bottom} stroke="var(--ink-soft)" />
      <text x={(left + right) / 2} y={height - 4}>
        {chart.x.title}
      </text>
      <text transform={`translate(11 ${(top + bottom) / 2}) rotate(-90)`}>{chart.y.title}</text>
      {series.map(({ points }, index) => (
        <g key={index}>
          <polyline
            points={points.map((point) => `${x.scale(point[0])},${y.scale(point[1])}`).join(' ')}
            fill="none"
            strokeLinejoin="round"
            {...getStroke(index)}
          />
          {(formatPoint !== undefined || points.length === 1) &&
            points.map((point) => (
              <g key={point[0]} transform={`translate(${x.scale(point[0])} ${y.scale(point[1])})`}>
                <circle r={3.5} fill={getStroke(index).stroke} />
                {formatPoint && (
                  <text
                    y={-9}
                    fill="var(--ink)"
                    fontWeight={600}
                    stroke="var(--surface)"
                    strokeWidth={4}
                    paintOrder="stroke"
                  >
                    {formatPoint(point[1])}
                  </text>
                )}
              </g>
            ))}
        </g>
      ))}
    </g>
  );
}

export function LineChartSvg({ chart, ...size }: { chart: LineChart } & LineChartSize) {
  const layout = computeLineChartLayout(chart, size);
  const { width, height } = layout;
  return (
    <svg {...{ width, height }} viewBox={`0 0 ${width} ${height}`} role="img" aria-label={chart.title}>
      <LinePlot {...{ chart, layout }} />
    </svg>
  );
}

/** At the size of a saved file. */
export function renderLineChartFile(chart: LineChart) {
  return <LineChartSvg chart={chart} width={520} plotHeight={300} isStandalone />;
}
