import { Button } from '@mantine/core';
import { IconHistory } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { findLatestRun } from '../../workspace/history.ts';
import { EmptyState } from '../components/EmptyState.tsx';
import { useProject, workspace } from '../store.ts';

/** For a screen whose job has no selected run: the way to its latest one, or `children` if there is none. */
export function UnselectedRun({ job, children }: { job: 'categories' | 'attributes'; children: ReactNode }) {
  const run = useProject((project) => findLatestRun(project, job));
  if (!run) return children;
  return (
    <EmptyState
      title={`The ${job} are in run ${run.number}`}
      icon={IconHistory}
      actions={<Button onClick={() => workspace.selectRun(run)}>Show run {run.number}</Button>}
    >
      The current results come from another recipe. Show that run to see its {job} again; nothing is lost.
    </EmptyState>
  );
}
