import { Stack } from '@mantine/core';
import { useElementSize } from '@mantine/hooks';
import { IconChartLine } from '@tabler/icons-react';
import type { ScoredRun } from '../../pipeline/run.ts';
import type { Sweep } from '../../storage/project.ts';
import { getSweeps } from '../../workspace/sweeps.ts';
import { ChartFrame, toPercentCell } from '../charts/ChartFrame.tsx';
import { LineChartSvg, renderLineChartFile } from '../charts/LinePlot.tsx';
import { EmptyState } from '../components/EmptyState.tsx';
import { SideBySide } from '../components/Screen.tsx';
import { useProject } from '../store.ts';
import { createSweepChart } from './sweep-chart.ts';
import { SweepForm } from './SweepForm.tsx';

export function SweepView({ run }: { run: ScoredRun }) {
  const sweeps = getSweeps(
    useProject((project) => ({ sweeps: project.sweeps })),
    run,
  );
  if (run.applied) {
    return (
      <EmptyState title="A sweep trains again" icon={IconChartLine}>
        These results come from a model that was applied to another folder. Go back to the training data to sweep a
        setting.
      </EmptyState>
    );
  }
  return (
    <SideBySide narrow side={<SweepForm run={run} />}>
      <Stack gap={12} style={{ overflowY: 'auto' }}>
        {sweeps.map((sweep) => (
          <SweepChart key={sweep.path.join()} sweep={sweep} />
        ))}
        {sweeps.length === 0 && (
          <EmptyState title="How much does a setting matter?" icon={IconChartLine}>
            Choose one, such as the vocabulary size or C, and start the sweep. Its chart appears here and in the report.
          </EmptyState>
        )}
      </Stack>
    </SideBySide>
  );
}

function SweepChart({ sweep }: { sweep: Sweep }) {
  const { ref, width } = useElementSize<HTMLDivElement>();
  const { title, metric, points } = sweep;
  const chart = createSweepChart(sweep);
  return (
    <ChartFrame
      title={`${metric} against ${title}`}
      help="Pick a value here, and then run with it to get its figure on the test set."
      renderFile={() => renderLineChartFile(chart)}
      getTable={() => [[title, `${metric} (%)`], ...points.map(({ value, score }) => [value, toPercentCell(score)])]}
    >
      <div ref={ref}>{width > 0 && <LineChartSvg chart={chart} width={width} plotHeight={300} />}</div>
    </ChartFrame>
  );
}
