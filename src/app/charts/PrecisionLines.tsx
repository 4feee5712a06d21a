import { memo, useCallback, useMemo, useRef, useState } from 'react';
import { loadOnDemand } from '../on-demand.tsx';
import { useElementWidth } from '../use-element-width.ts';
import { computeLineChartLayout } from './line-chart.ts';
import { LinePlot } from './LinePlot.tsx';
import type { PrecisionPlot } from './precision-charts.ts';

interface Props {
  plot: PrecisionPlot;
  plotHeight: number;
  onHighlight?: (rank: number | undefined) => void;
}

const PrecisionCursor = loadOnDemand(async () => (await import('./PrecisionCursor.tsx')).PrecisionCursor);

/** Recharts takes longer to start than the rest of the screen, so its cursor waits for the pointer or the focus. */
export const PrecisionLines = memo(function PrecisionLines({ plot, plotHeight, onHighlight }: Props) {
  const { ref, width } = useElementWidth();
  const plotRef = useRef<SVGSVGElement>(null);
  const [cursorState, setCursorState] = useState<'absent' | 'requested' | 'mounted'>('absent');
  const layout = useMemo(() => computeLineChartLayout(plot, { width, plotHeight }), [plot, width, plotHeight]);
  const label = `${plot.title}. The arrow keys move along it.`;
  const requestCursor = () => setCursorState((state) => (state === 'absent' ? 'requested' : state));
  const surfaceRef = useCallback((surface: SVGSVGElement | null) => {
    if (!surface) return;
    // After Recharts has subscribed to its events.
    if (document.activeElement === plotRef.current) requestAnimationFrame(() => surface.focus());
    setCursorState('mounted');
  }, []);
  return (
    <div ref={ref} style={{ position: 'relative', minHeight: plotHeight }} onPointerEnter={requestCursor}>
      {width > 0 && (
        <svg
          ref={plotRef}
          width={width}
          height={layout.height}
          display="block"
          onFocus={requestCursor}
          {...(cursorState === 'mounted'
            ? { 'aria-hidden': true, tabIndex: -1 }
            : { role: 'application', 'aria-label': label, tabIndex: 0 })}
        >
          <LinePlot chart={plot} layout={layout} />
          {plot.curves.every(({ points }) => points.length === 0) && (
            <text x="55%" y="36%" textAnchor="middle" fill="var(--ink-soft)" fontSize={13}>
              Judge some images to draw the curve
            </text>
          )}
        </svg>
      )}
      {width > 0 && cursorState !== 'absent' && (
        <PrecisionCursor {...{ plot, layout, label, surfaceRef, onHighlight }} />
      )}
    </div>
  );
});
