import { Button, Progress } from '@mantine/core';
import { IconCompass } from '@tabler/icons-react';
import { type ReactNode, useEffect, useRef } from 'react';
import type { Dataset } from '../../dataset/dataset.ts';
import type { JobRun } from '../../pipeline/run.ts';
import { getNeighbourRun } from '../../workspace/explore/neighbours.ts';
import { EmptyState } from '../components/EmptyState.tsx';
import { Panel } from '../components/Panel.tsx';
import { dispatch, useIsBusy, useProject, workspace } from '../store.ts';

interface Props {
  dataset: Dataset;
  children: (run: JobRun<'similar'>) => ReactNode;
}

/** Starts the neighbour run when it is first needed, after any task in progress. */
export function WithNeighbours({ dataset, children }: Props) {
  const run = useProject((project) => getNeighbourRun(project, dataset));
  return run ? children(run) : <PendingNeighbours dataset={dataset} />;
}

function PendingNeighbours({ dataset }: Omit<Props, 'children'>) {
  const isBusy = useIsBusy();
  const progress = useProject(({ task }) => task?.stages.at(-1));
  const hasStarted = useRef(false);
  useEffect(
    () =>
      workspace.store.subscribe((_, { project }) => {
        // A user who cancels a task does not want another to replace it.
        if (project?.task?.controller.signal.aborted) hasStarted.current = true;
      }),
    [],
  );
  useEffect(() => {
    // Starting would also dismiss the error of a failed run.
    if (isBusy || hasStarted.current || workspace.getProject().taskError !== undefined) return;
    hasStarted.current = true;
    dispatch(workspace.findNeighbours(dataset));
  }, [isBusy, dataset]);

  const action = (
    <Button
      variant={isBusy ? 'default' : 'filled'}
      onClick={() => (isBusy ? workspace.cancelTask() : dispatch(workspace.findNeighbours(dataset)))}
    >
      {isBusy ? 'Stop' : 'Find similar images'}
    </Button>
  );
  const bar = isBusy && (
    <Progress
      mt="md"
      transitionDuration={0}
      size="sm"
      aria-label="Progress towards similar images"
      value={progress?.total ? (100 * progress.done) / progress.total : 0}
    />
  );
  return (
    <Panel fill>
      <EmptyState
        title={isBusy ? 'Comparing the images' : 'See which images look alike'}
        icon={IconCompass}
        actions={action}
      >
        The images are compared once, by what they show. Your results stay as they are.
        {bar}
      </EmptyState>
    </Panel>
  );
}
