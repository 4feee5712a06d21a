// Cancellable work whose progress and error are part of the workspace's state.
import type { Progress, TaskOptions } from '../pipeline/run.ts';
import type { Task, WorkspaceCore } from './store.ts';

export type TaskContext = Required<TaskOptions>;

/** Must not change the state once its signal is aborted. */
export type TaskFunction<Result> = (context: TaskContext) => Promise<Result>;

/** Rendering takes CPU time from the workers, so progress within a stage is published at most this often. */
const PROGRESS_INTERVAL_MS = 250;

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Calls `publish` with the task while `work` runs, then without it. Publishes nothing after an abort. */
export async function trackWork<Result>(
  work: TaskFunction<Result>,
  publish: (task: Task | undefined, error?: string) => void,
): Promise<Result> {
  const controller = new AbortController();
  const { signal } = controller;
  let stages: Progress[] = [];
  let publishedAt = 0;
  let isSettled = false;

  function onProgress(progress: Progress) {
    const isThrottled =
      stages.at(-1)?.stage === progress.stage && performance.now() - publishedAt < PROGRESS_INTERVAL_MS;
    if (isThrottled || isSettled || signal.aborted) return;
    publishedAt = performance.now();
    stages = [...stages.filter(({ stage }) => stage !== progress.stage), progress];
    publish({ controller, stages });
  }

  publish({ controller, stages });
  let errorMessage: string | undefined;
  try {
    return await work({ signal, onProgress });
  } catch (error) {
    errorMessage = getErrorMessage(error);
    throw error;
  } finally {
    isSettled = true;
    if (!signal.aborted) publish(undefined, errorMessage);
  }
}

/**
 * Runs `work` in place of the open project's task. If it is a run, the project records that until it ends.
 * An earlier interrupted run stays pending until a run succeeds or is cancelled.
 */
export function runTask<Result>(
  core: WorkspaceCore,
  work: TaskFunction<Result>,
  { isRun = false } = {},
): Promise<Result> {
  cancelTask(core);
  const wasPending = core.getProject().hasPendingRun;
  return trackWork(work, (task, taskError) => {
    const hasPendingRun = task !== undefined || (taskError !== undefined && wasPending);
    core.updateProject({ task: task && { ...task, isRun }, taskError, ...(isRun && { hasPendingRun }) });
  });
}

/** Also dismisses the last task's error. */
export function cancelTask({ getProject, updateProject }: WorkspaceCore): void {
  const { task } = getProject();
  task?.controller.abort();
  updateProject({ task: undefined, taskError: undefined, ...(task?.isRun && { hasPendingRun: false }) });
}

/** Runs `work` in place of any other import. The open project stays as it is until `work` replaces it. */
export function runImport<Result>(core: WorkspaceCore, stage: string, work: TaskFunction<Result>): Promise<Result> {
  cancelImport(core);
  return trackWork(
    (context) => {
      context.onProgress({ stage, done: 0, total: 0 });
      return work(context);
    },
    (importTask, importError) => core.store.setState({ importTask, importError }),
  );
}

/** Also dismisses the last import's error. */
export function cancelImport({ store }: WorkspaceCore): void {
  store.getState().importTask?.controller.abort();
  store.setState({ importTask: undefined, importError: undefined });
}
