import { useEffect } from 'react';
import type { JobRun } from '../../pipeline/run.ts';
import { getPendingBaseline } from '../../workspace/baselines.ts';
import { useIsBusy, useProject, workspace } from '../store.ts';

/** Computes the run's pending baseline while no task needs the cores, and names it until it has joined the run. */
export function usePendingBaseline(run: JobRun<'categories'>): { name: string; error?: string } | undefined {
  const isBusy = useIsBusy();
  const error = useProject(({ baselineErrors }) => baselineErrors.get(run.id));
  useEffect(() => {
    const controller = new AbortController();
    if (!isBusy) void workspace.addBaseline(run, controller.signal);
    return () => controller.abort();
  }, [run, isBusy]);
  const baseline = getPendingBaseline(run);
  return baseline && { name: baseline.name, error };
}
