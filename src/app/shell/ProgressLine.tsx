import { Text } from '@mantine/core';
import type { Progress } from '../../pipeline/run.ts';
import { getSelectedRuns } from '../../workspace/history.ts';
import { formatInteger } from '../format.ts';
import { useIsBusy, useProject } from '../store.ts';
import classes from './shell.module.css';

/** The first steps include warming up, and would forecast minutes for what takes seconds. */
const STEPS_BEFORE_FORECAST = 200;

function formatDuration(seconds: number): string {
  return seconds < 90 ? `${Math.ceil(seconds)} s` : `${Math.round(seconds / 60)} min`;
}

export function formatProgress({ done, total, secondsLeft }: Progress): string {
  const hasForecast = done >= Math.min(total / 10, STEPS_BEFORE_FORECAST);
  const parts = [
    total > 0 && `${formatInteger(done)} of ${formatInteger(total)}`,
    hasForecast && secondsLeft && `${formatDuration(secondsLeft)} left`,
  ];
  return parts.filter(Boolean).join(' · ');
}

/** The task's progress, or else the selected runs. Nothing here animates, because the workers need the cores. */
export function ProgressLine() {
  const isBusy = useIsBusy();
  const progress = useProject(({ task }) => task?.stages.at(-1));
  const runNumbers = useProject((project) => getSelectedRuns(project).map(({ number }) => number));
  const percent = progress?.total ? (100 * progress.done) / progress.total : undefined;
  return (
    <div className={classes.progress}>
      <Text size="xs" fw={600} truncate role="status">
        {isBusy && (progress?.stage ?? 'Starting')}
      </Text>
      <Text size="xs" c="dimmed" truncate>
        {progress && formatProgress(progress)}
        {!isBusy &&
          runNumbers.length > 0 &&
          `${runNumbers.length > 1 ? 'Runs' : 'Run'} ${new Intl.ListFormat('en-GB').format(runNumbers.map(String))}`}
      </Text>
      {isBusy && (
        <div
          role="progressbar"
          aria-label="Progress of this stage"
          aria-valuenow={percent && Math.round(percent)}
          style={{ width: `${Math.max(2, percent ?? 0)}%` }}
        />
      )}
    </div>
  );
}
